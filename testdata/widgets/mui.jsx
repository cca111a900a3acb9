import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import {
  Autocomplete, Button, Dialog, DialogActions, DialogContent, DialogTitle, FormControl, InputLabel, Menu, MenuItem,
  Select, Slider, TextField, Typography,
} from "@mui/material";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { root, report } from "./shell.js";

const countries = ["Chile", "Equatorial Guinea", "France", "Guinea-Bissau", "Guinea", "Japan", "Peru"];
const people = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Hedy Lamarr"];
const clipped = { position: "absolute", width: 1, height: 1, overflow: "hidden", clipPath: "inset(50%)" };

let state;
report(() => ({ ...state, open: !!document.querySelector("[role=listbox], [role=menu], .MuiAutocomplete-popper") }));

function Choice({ label, options, disabled, onChange, ...rest }) {
  return (
    <FormControl fullWidth>
      <InputLabel id={`${label}-label`}>{label}</InputLabel>
      <Select labelId={`${label}-label`} label={label} onChange={(e) => onChange(e.target.value)} {...rest}>
        {options.map((o) => <MenuItem key={o} value={o} disabled={o === disabled}>{o}</MenuItem>)}
      </Select>
    </FormControl>
  );
}

function Reviewers({ value, onChange }) {
  const [options, setOptions] = useState([]);
  const timer = useRef();
  return (
    <Autocomplete
      multiple
      options={options}
      loading={options.length === 0}
      value={value}
      onChange={(_, v) => onChange(v)}
      onOpen={() => (timer.current = setTimeout(() => setOptions(people), 900))}
      onClose={() => {
        clearTimeout(timer.current);
        setOptions([]);
      }}
      renderInput={(params) => <TextField {...params} label="Reviewers" />}
    />
  );
}

function App() {
  const [size, setSize] = useState("Small");
  const [toppings, setToppings] = useState(["Olives"]);
  const [country, setCountry] = useState("France");
  const [reviewers, setReviewers] = useState([]);
  const [anchor, setAnchor] = useState(null);
  const [action, setAction] = useState(null);
  const [volume, setVolume] = useState(30);
  const [date, setDate] = useState(dayjs("2024-12-31"));
  const [dialog, setDialog] = useState(false);
  const [draft, setDraft] = useState("Post");
  const [carrier, setCarrier] = useState("Post");
  const [file, setFile] = useState(null);
  state = { size, toppings, country, reviewers, action, volume, date: date?.format("YYYY-MM-DD") ?? null, dialog, carrier, file };

  const act = (name) => {
    setAction(name);
    setAnchor(null);
  };
  const save = () => {
    setCarrier(draft);
    setDialog(false);
  };
  const attach = async ({ target: { files: [f] } }) => setFile({ name: f.name, text: await f.text() });

  return (
    <div style={{ display: "grid", gridTemplateColumns: "360px 360px", gap: 32, padding: 24, alignItems: "start" }}>
      <Choice label="Size" options={["Small", "Medium", "Large", "Huge"]} disabled="Huge" value={size} onChange={setSize} />
      <Choice label="Toppings" multiple options={["Basil", "Olives", "Onion", "Peppers"]} value={toppings} onChange={setToppings} />
      <Autocomplete
        options={countries}
        value={country}
        onChange={(_, v) => setCountry(v)}
        renderInput={(params) => <TextField {...params} label="Country" />}
      />
      <Reviewers value={reviewers} onChange={setReviewers} />
      <div>
        <Button
          id="actions"
          aria-haspopup="true"
          aria-controls={anchor ? "actions-menu" : undefined}
          aria-expanded={anchor ? "true" : undefined}
          onClick={(e) => setAnchor(e.currentTarget)}
        >
          Actions
        </Button>
        <Menu id="actions-menu" anchorEl={anchor} open={!!anchor} onClose={() => setAnchor(null)} slotProps={{ list: { "aria-labelledby": "actions" } }}>
          {["Rename", "Duplicate", "Archive"].map((a) => <MenuItem key={a} onClick={() => act(a)}>{a}</MenuItem>)}
        </Menu>
      </div>
      <div>
        <Typography id="volume">Volume</Typography>
        <Slider aria-labelledby="volume" value={volume} onChange={(_, v) => setVolume(v)} />
      </div>
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker label="Start date" value={date} onChange={setDate} />
      </LocalizationProvider>
      <Button variant="outlined" onClick={() => setDialog(true)}>Edit shipping</Button>
      <Dialog open={dialog} onClose={() => setDialog(false)} fullWidth>
        <DialogTitle>Shipping</DialogTitle>
        <DialogContent dividers>
          <Choice label="Carrier" options={["Post", "Courier", "Freight"]} value={draft} onChange={setDraft} />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setDialog(false)}>Cancel</Button>
          <Button onClick={save}>Save</Button>
        </DialogActions>
      </Dialog>
      <Button component="label" role={undefined} tabIndex={-1} variant="contained">
        Attach
        <input type="file" style={clipped} onChange={attach} />
      </Button>
    </div>
  );
}

createRoot(root).render(<App />);
