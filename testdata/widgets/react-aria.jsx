import { useState } from "react";
import { createRoot } from "react-dom/client";
import {
  Button, ComboBox, DateField, DateInput, DateSegment, DropZone, FileTrigger, GridList, GridListItem, I18nProvider, Input,
  Label, ListBox, ListBoxItem, ListLayout, Popover, Select, SelectValue, Slider, SliderOutput, SliderThumb, SliderTrack,
  Text, TimeField, Virtualizer, useDragAndDrop, useListData,
} from "react-aria-components";
import { root, report } from "./shell.js";

const css = `
  main { display: grid; grid-template-columns: repeat(3, 280px); gap: 32px; padding: 24px; align-items: start; }
  .react-aria-Label { display: block; margin-bottom: 4px; }
  .react-aria-Popover { width: 220px; background: white; box-shadow: 0 2px 12px #0006; }
  .react-aria-ListBox, .react-aria-GridList { max-height: inherit; overflow: auto; border: 1px solid #999; }
  .react-aria-Popover .react-aria-ListBox { height: auto; max-height: 300px; }
  .react-aria-ListBoxItem, .react-aria-GridListItem { box-sizing: border-box; height: 32px; padding: 6px; }
  .react-aria-ListBoxItem[data-selected] { background: #cde; }
  .react-aria-ListBoxItem[data-disabled] { color: #aaa; }
  .react-aria-DateInput { width: 160px; padding: 6px; border: 1px solid #999; }
  .react-aria-DateSegment[data-placeholder] { color: #777; }
  .react-aria-SliderTrack { height: 20px; background: #ddd; }
  .react-aria-SliderThumb { top: 50%; width: 20px; height: 20px; border-radius: 50%; background: #36c; }
  .react-aria-DropZone { padding: 32px; border: 1px dashed #999; }
  .react-aria-DropIndicator[data-drop-target], .react-aria-DropZone[data-drop-target] { outline: 1px solid #36c; }
`;
const items = (...names) => names.map((id) => ({ id }));
const option = ({ id }) => <ListBoxItem>{id}</ListBoxItem>;
const segment = (s) => <DateSegment segment={s} />;
const accounts = Array.from({ length: 1000 }, (_, i) => ({ id: `Account ${i + 1}` }));
const animals = items("Cat", "Dog", "Koala", "Panda");
const fruits = items("Apple", "Banana", "Grapefruit", "Grape", "Mango");
const days = items("Monday", "Tuesday", "Wednesday", "Thursday");

let state;
report(() => ({ ...state, open: !!document.querySelector(".react-aria-Popover") }));

function Choice({ label, children, ...rest }) {
  return (
    <Select {...rest}>
      <Label>{label}</Label>
      <Button><SelectValue /> <span aria-hidden>▼</span></Button>
      <Popover>{children}</Popover>
    </Select>
  );
}

function App() {
  const [animal, setAnimal] = useState(null);
  const [fruit, setFruit] = useState("Apple");
  const [chosen, setChosen] = useState(new Set(["Monday"]));
  const [account, setAccount] = useState(null);
  const [date, setDate] = useState(null);
  const [time, setTime] = useState(null);
  const [opacity, setOpacity] = useState(20);
  const [picked, setPicked] = useState(null);
  const [dropped, setDropped] = useState(null);
  const list = useListData({ initialItems: items("Alpha", "Bravo", "Charlie", "Delta", "Echo") });
  const { dragAndDropHooks } = useDragAndDrop({
    getItems: (keys) => [...keys].map((key) => ({ "text/plain": key })),
    onReorder: ({ target, keys }) => list[target.dropPosition === "before" ? "moveBefore" : "moveAfter"](target.key, keys),
  });
  state = {
    animal, fruit, days: [...chosen], account, date: date?.toString() ?? null, time: time?.toString() ?? null, opacity,
    picked, dropped, order: list.items.map((i) => i.id),
  };

  const pick = async ([f]) => setPicked({ name: f.name, text: await f.text() });
  const drop = async (e) => {
    const f = e.items.find((i) => i.kind === "file");
    if (f) setDropped({ name: f.name, text: await f.getText() });
  };

  return (
    <I18nProvider locale="en-US">
      <style>{css}</style>
      <Choice label="Animal" value={animal} onChange={setAnimal} disabledKeys={["Koala"]}>
        <ListBox items={animals}>{option}</ListBox>
      </Choice>
      <ComboBox value={fruit} onChange={setFruit} defaultItems={fruits}>
        <Label>Fruit</Label>
        <Input />
        <Button>▼</Button>
        <Popover><ListBox>{option}</ListBox></Popover>
      </ComboBox>
      <Choice label="Ledger" value={account} onChange={setAccount}>
        <Virtualizer layout={ListLayout} layoutOptions={{ rowSize: 32 }}>
          <ListBox items={accounts}>{option}</ListBox>
        </Virtualizer>
      </Choice>
      <DateField value={date} onChange={setDate}>
        <Label>Due date</Label>
        <DateInput>{segment}</DateInput>
      </DateField>
      <TimeField value={time} onChange={setTime}>
        <Label>Start time</Label>
        <DateInput>{segment}</DateInput>
      </TimeField>
      <Slider value={opacity} onChange={setOpacity}>
        <Label>Opacity</Label>
        <SliderOutput />
        <SliderTrack><SliderThumb /></SliderTrack>
      </Slider>
      <div>
        <p id="days">Days</p>
        <ListBox aria-labelledby="days" items={days} selectionMode="multiple" selectedKeys={chosen} onSelectionChange={setChosen}>
          {option}
        </ListBox>
      </div>
      <div>
        <p id="queue">Queue</p>
        <GridList aria-labelledby="queue" items={list.items} dragAndDropHooks={dragAndDropHooks}>
          {({ id }) => <GridListItem textValue={id}><Button slot="drag">≡</Button> <span>{id}</span></GridListItem>}
        </GridList>
      </div>
      <DropZone onDrop={drop}><Text slot="label">Drop a receipt here</Text></DropZone>
      <div><FileTrigger onSelect={pick}><Button>Choose a photo</Button></FileTrigger></div>
    </I18nProvider>
  );
}

createRoot(root).render(<App />);
