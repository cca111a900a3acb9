import { DragDropContext, Draggable, Droppable } from "@hello-pangea/dnd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { root, report } from "./shell.js";

const titles = { todo: "To do", done: "Done" };
let state = { todo: ["Alpha", "Bravo", "Charlie", "Delta", "Echo"], done: ["Xray", "Yankee", "Zulu"] };
report(() => state);

function Board() {
  const [lists, setLists] = useState(state);
  function onDragEnd({ source, destination }) {
    if (!destination) return;
    const next = structuredClone(lists);
    next[destination.droppableId].splice(destination.index, 0, ...next[source.droppableId].splice(source.index, 1));
    setLists((state = next));
  }
  const card = (name, index) => (
    <Draggable key={name} draggableId={name} index={index}>
      {({ innerRef, draggableProps, dragHandleProps }) => (
        <div ref={innerRef} {...draggableProps} {...dragHandleProps} style={{ padding: 16, marginBottom: 8, background: "white", ...draggableProps.style }}>{name}</div>
      )}
    </Draggable>
  );
  return (
    <DragDropContext onDragEnd={onDragEnd}>
      {Object.entries(lists).map(([id, names]) => (
        <section key={id}>
          <h3>{titles[id]}</h3>
          <Droppable droppableId={id}>
            {({ innerRef, droppableProps, placeholder }) => (
              <div ref={innerRef} {...droppableProps} style={{ width: 240, minHeight: 340, padding: 8, background: "#ddd" }}>{names.map(card)}{placeholder}</div>
            )}
          </Droppable>
        </section>
      ))}
    </DragDropContext>
  );
}
root.style.cssText = "display: flex; gap: 32px";
createRoot(root).render(<Board />);
