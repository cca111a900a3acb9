// Widgets of one library in the dialogs of another, which Escape would close too.
import { Button, Dialog, Menu, MenuItem } from "@mui/material";
import { Dialog as Sheet } from "radix-ui";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import Select from "react-select";
import { root, report } from "./shell.js";

const state = {};
report(() => state);
const options = (...labels) => labels.map((label) => ({ label, value: label }));

function App() {
  const [sizing, setSizing] = useState(false);
  const [painting, setPainting] = useState(false);
  const [asking, setAsking] = useState(false);
  const [anchor, setAnchor] = useState(null);
  const [colours, setColours] = useState([]);
  Object.assign(state, { sizing, painting, asking, colours: colours.map((colour) => colour.value) });
  const watch = { onMenuOpen: () => (state.open = true), onMenuClose: () => (state.open = false) };
  return (
    <>
      <Button onClick={() => setSizing(true)}>Resize</Button>
      <Dialog open={sizing} onClose={() => setSizing(false)}>
        <div style={{ width: 300, height: 300 }}><Select aria-label="Size" options={options("Small", "Medium")} {...watch} /></div>
      </Dialog>
      <Sheet.Root open={painting} onOpenChange={setPainting}>
        <Sheet.Trigger>Paint</Sheet.Trigger>
        <Sheet.Portal>
          <Sheet.Content style={{ position: "fixed", top: 50, left: 400, width: 300, height: 300, background: "white" }}>
            <Sheet.Title>Paint it</Sheet.Title>
            <Select aria-label="Colours" isMulti closeMenuOnSelect={false} options={options("Red", "Blue")} onChange={setColours} {...watch} />
          </Sheet.Content>
        </Sheet.Portal>
      </Sheet.Root>
      <Button aria-haspopup="true" aria-expanded={anchor ? "true" : undefined} onClick={(event) => setAnchor(event.currentTarget)}>Actions</Button>
      <Menu open={Boolean(anchor)} anchorEl={anchor} onClose={() => setAnchor(null)}>
        <MenuItem onClick={() => setAsking(true)}>Delete</MenuItem>
      </Menu>
      <Dialog open={asking} onClose={() => setAsking(false)}>Are you sure? <Button>Yes</Button></Dialog>
    </>
  );
}

createRoot(root).render(<App />);
