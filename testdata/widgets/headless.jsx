import { Combobox, ComboboxButton, ComboboxInput, ComboboxOption, ComboboxOptions, Field, Label, Listbox, ListboxButton, ListboxOption, ListboxOptions, Menu, MenuButton, MenuItem, MenuItems } from "@headlessui/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { root, report } from "./shell.js";
import "./headless.css";

const state = { priority: "Normal", days: ["Monday"], assignee: "Ada Byrne", part: null, action: null, open: false };
report(() => state);

function useValue(key) {
  const [value, setValue] = useState(state[key]);
  return { value, onChange: (next) => setValue((state[key] = next)) };
}

function Pick({ label, field, names, multiple }) {
  const bound = useValue(field);
  return (
    <Field>
      <Label>{label}</Label>
      <Listbox {...bound} multiple={multiple}>
        {({ open }) => {
          if (field === "priority") state.open = open;
          return (
            <>
              <ListboxButton>{[bound.value].flat().join(", ") || "None"}</ListboxButton>
              <ListboxOptions anchor="bottom start" className="panel">
                {names.map((name) => <ListboxOption key={name} value={name} className="item">{name}</ListboxOption>)}
              </ListboxOptions>
            </>
          );
        }}
      </Listbox>
    </Field>
  );
}

function Search({ label, field, names, virtual }) {
  const [query, setQuery] = useState("");
  const found = names.filter((name) => name.toLowerCase().includes(query.toLowerCase()));
  const option = (name) => <ComboboxOption key={name} value={name} className="item">{name}</ComboboxOption>;
  return (
    <Field>
      <Label>{label}</Label>
      <Combobox {...useValue(field)} virtual={virtual ? { options: found } : undefined} onClose={() => setQuery("")}>
        <ComboboxInput displayValue={(name) => name ?? ""} onChange={(event) => setQuery(event.target.value)} />
        {virtual && <ComboboxButton>▾</ComboboxButton>}
        <ComboboxOptions anchor="bottom start" className="panel">
          {virtual ? (row) => option(row.option) : found.map(option)}
        </ComboboxOptions>
      </Combobox>
    </Field>
  );
}

createRoot(root).render(
  <>
    <Pick label="Priority" field="priority" names={["Low", "Normal", "High", "Urgent"]} />
    <Pick label="Delivery days" field="days" names={["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]} multiple />
    <Search label="Assignee" field="assignee" names={["Ada Byrne", "Bruno Costa", "Ines Duarte", "Marta Lindqvist", "Omar Haddad"]} />
    <Search label="Spare part" field="part" names={Array.from({ length: 1000 }, (_, i) => `Part ${i + 1}`)} virtual />
    <Menu>
      <MenuButton>Options</MenuButton>
      <MenuItems anchor="bottom start" className="panel">
        {["Share", "Export", "Print"].map((name) => (
          <MenuItem key={name}><button className="item" onClick={() => { state.action = name; }}>{name}</button></MenuItem>
        ))}
      </MenuItems>
    </Menu>
  </>,
);
