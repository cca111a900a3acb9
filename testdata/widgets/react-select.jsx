import { createRoot } from "react-dom/client";
import { useState } from "react";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { root, report } from "./shell.js";

const options = (...labels) => labels.map((label) => ({ label, value: label.toLowerCase() }));
const cities = options("Lima", "Lisbon", "London", "Oslo", "Paris");
const findCities = (text, done) => {
  setTimeout(() => done(cities.filter((c) => c.value.includes(text.toLowerCase()))), 800);
};

const state = {};
const open = new Set();
report(() => ({ ...state, open: open.size > 0 }));

function Field({ as: Widget = Select, label, start = null, ...rest }) {
  const id = label.toLowerCase();
  const [value, setValue] = useState(start);
  state[id] = rest.isMulti ? value.map((o) => o.label) : (value?.label ?? null);
  return (
    <div>
      <label htmlFor={id}>{label}</label>
      <Widget inputId={id} value={value} onChange={setValue} onMenuOpen={() => open.add(id)} onMenuClose={() => open.delete(id)} {...rest} />
    </div>
  );
}

const flavours = options("Dark chocolate", "Chocolate", "Lemon", "Vanilla");
const colours = options("Red", "Green", "Blue", "Yellow");

createRoot(root).render(
  <div style={{ display: "grid", gridTemplateColumns: "360px 360px", gap: 32, padding: 24 }}>
    <Field label="Flavour" options={flavours} start={flavours[3]} />
    <Field label="Priority" options={options("Low", "Normal", "Urgent")} isSearchable={false} />
    <Field label="Colours" options={colours} start={[colours[0]]} isMulti />
    <Field label="City" as={AsyncSelect} loadOptions={findCities} />
    <Field label="Tag" as={CreatableSelect} options={options("Bug", "Feature", "Question")} />
    <div style={{ height: 70, overflow: "hidden" }}>
      <Field label="Team" options={options("Design", "Sales", "Support")} menuPortalTarget={document.body} />
    </div>
  </div>,
);
