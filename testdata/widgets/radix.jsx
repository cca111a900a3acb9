import { useState } from "react";
import { createRoot } from "react-dom/client";
import { DropdownMenu as Menu, Select, Slider } from "radix-ui";
import { root, report } from "./shell.js";

const css = `
  .row { display: flex; gap: 12px; align-items: center; margin: 32px; }
  .popup { min-width: 160px; padding: 4px; overflow: hidden; background: white; box-shadow: 0 2px 12px #0006; }
  .item { position: relative; padding: 6px 24px; outline: none; user-select: none; }
  .item[data-highlighted] { background: #cde; }
  .item[data-disabled] { color: #aaa; pointer-events: none; }
  .tick { position: absolute; left: 6px; }
  .more { height: 24px; text-align: center; }
  .slider { position: relative; display: flex; align-items: center; width: 200px; height: 20px; touch-action: none; user-select: none; }
  .track { position: relative; flex-grow: 1; height: 4px; background: #ccc; }
  .range { position: absolute; height: 100%; background: #36c; }
  .thumb { display: block; width: 20px; height: 20px; border-radius: 50%; background: #36c; }
`;
const rooms = Array.from({ length: 60 }, (_, i) => `Room ${i + 1}`);

let state;
report(() => state);

function App() {
  const [room, setRoom] = useState("Room 2");
  const [listOpen, setListOpen] = useState(false);
  const [menuOpen, setMenuOpen] = useState(false);
  const [grid, setGrid] = useState(false);
  const [rulers, setRulers] = useState(true);
  const [action, setAction] = useState(null);
  const [budget, setBudget] = useState(500);
  state = { room, grid, rulers, action, budget, open: listOpen || menuOpen };

  const item = (name) => <Menu.Item className="item" onSelect={() => setAction(name)}>{name}</Menu.Item>;
  const tick = (name, checked, set) => (
    <Menu.CheckboxItem className="item" checked={checked} onCheckedChange={set}>
      <Menu.ItemIndicator className="tick" aria-hidden>✓</Menu.ItemIndicator>
      {name}
    </Menu.CheckboxItem>
  );

  return (
    <>
      <style>{css}</style>
      <div className="row">
        <label htmlFor="room">Meeting room</label>
        <Select.Root value={room} onValueChange={setRoom} onOpenChange={setListOpen}>
          <Select.Trigger id="room"><Select.Value /> <Select.Icon /></Select.Trigger>
          <Select.Portal>
            <Select.Content className="popup">
              <Select.ScrollUpButton className="more">▲</Select.ScrollUpButton>
              <Select.Viewport>
                {rooms.map((r) => (
                  <Select.Item key={r} value={r} className="item" disabled={r === "Room 4"}>
                    <Select.ItemText>{r}</Select.ItemText>
                    <Select.ItemIndicator className="tick">✓</Select.ItemIndicator>
                  </Select.Item>
                ))}
              </Select.Viewport>
              <Select.ScrollDownButton className="more">▼</Select.ScrollDownButton>
            </Select.Content>
          </Select.Portal>
        </Select.Root>
      </div>
      <div className="row">
        <Menu.Root onOpenChange={setMenuOpen}>
          <Menu.Trigger>Options</Menu.Trigger>
          <Menu.Portal>
            <Menu.Content className="popup" sideOffset={4}>
              {item("Print")}
              {tick("Show grid", grid, setGrid)}
              {tick("Show rulers", rulers, setRulers)}
              <Menu.Sub>
                <Menu.SubTrigger className="item">Export</Menu.SubTrigger>
                <Menu.Portal>
                  <Menu.SubContent className="popup">{item("As PDF")}{item("As CSV")}</Menu.SubContent>
                </Menu.Portal>
              </Menu.Sub>
            </Menu.Content>
          </Menu.Portal>
        </Menu.Root>
      </div>
      <div className="row">
        <span>Budget</span>
        <Slider.Root className="slider" max={5000} value={[budget]} onValueChange={([v]) => setBudget(v)}>
          <Slider.Track className="track"><Slider.Range className="range" /></Slider.Track>
          <Slider.Thumb className="thumb" aria-label="Budget" />
        </Slider.Root>
      </div>
    </>
  );
}

createRoot(root).render(<App />);
