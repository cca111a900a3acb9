import { useState } from "react";
import { createRoot } from "react-dom/client";
import {
  DndContext, DragOverlay, KeyboardSensor, PointerSensor, closestCenter, useDraggable, useDroppable, useSensor, useSensors,
} from "@dnd-kit/core";
import { SortableContext, arrayMove, sortableKeyboardCoordinates, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { root, report } from "./shell.js";

const card = { boxSizing: "border-box", width: 200, padding: 10, border: "1px solid #bbb", background: "white", touchAction: "none" };

const state = {};
report(() => state);

function Item({ id, overlay }) {
  const { attributes, listeners, setNodeRef, transform, transition, isDragging } = useSortable({ id });
  const style = { ...card, transform: CSS.Transform.toString(transform), transition, opacity: overlay && isDragging ? 0.4 : 1 };
  return <div ref={setNodeRef} style={style} {...attributes} {...listeners}>{id}</div>;
}

function List({ title, start, activationConstraint, overlay, height }) {
  const [items, setItems] = useState(start);
  const [held, setHeld] = useState(null);
  const sensors = useSensors(
    useSensor(PointerSensor, { activationConstraint }),
    useSensor(KeyboardSensor, { coordinateGetter: sortableKeyboardCoordinates }),
  );
  state[title.toLowerCase()] = items;
  const end = ({ active, over }) => {
    setHeld(null);
    if (over) setItems(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)));
  };
  return (
    <section>
      <h3>{title}</h3>
      <DndContext sensors={sensors} collisionDetection={closestCenter} onDragStart={(e) => setHeld(e.active.id)} onDragEnd={end}>
        <div style={height && { height, width: 220, overflow: "hidden auto" }}>
          <SortableContext items={items} strategy={verticalListSortingStrategy}>
            {items.map((id) => <Item key={id} id={id} overlay={overlay} />)}
          </SortableContext>
        </div>
        {overlay && <DragOverlay>{held && <div style={card}>{held}</div>}</DragOverlay>}
      </DndContext>
    </section>
  );
}

function Invoice() {
  const { attributes, listeners, setNodeRef, transform } = useDraggable({ id: "Invoice" });
  return <div ref={setNodeRef} style={{ ...card, transform: CSS.Translate.toString(transform) }} {...attributes} {...listeners}>Invoice</div>;
}

function Tray({ id, children }) {
  const { setNodeRef, isOver } = useDroppable({ id });
  return (
    <div ref={setNodeRef} style={{ width: 220, height: 120, marginBottom: 40, border: "1px dashed #999", background: isOver ? "#cde" : "none" }}>
      <p>{id}</p>
      {children}
    </div>
  );
}

function Filing() {
  const [tray, setTray] = useState(null);
  state.tray = tray;
  return (
    <section style={{ paddingBottom: 400 }}>
      <h3>Filing</h3>
      <DndContext onDragEnd={({ over }) => setTray(over?.id ?? null)}>
        {!tray && <Invoice />}
        <div style={{ height: 1800 }} />
        {["Pending", "Paid", "Disputed"].map((id) => <Tray key={id} id={id}>{tray === id && <Invoice />}</Tray>)}
      </DndContext>
    </section>
  );
}

createRoot(root).render(
  <div style={{ display: "flex", gap: 48 }}>
    <List title="Letters" start={["Alpha", "Bravo", "Charlie", "Delta", "Echo"]} activationConstraint={{ delay: 250, tolerance: 5 }} />
    <List title="Planets" start={["Mercury", "Venus", "Earth", "Mars", "Jupiter"]} activationConstraint={{ distance: 10 }} overlay />
    <List title="Playlist" start={Array.from({ length: 40 }, (_, i) => `Track ${i + 1}`)} height={300} overlay />
    <Filing />
  </div>,
);
