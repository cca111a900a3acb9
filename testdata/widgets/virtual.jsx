import { useRef } from "react";
import { createRoot } from "react-dom/client";
import { useVirtualizer } from "@tanstack/react-virtual";
import { root, report } from "./shell.js";

const opened = [];
report(() => ({ opened }));

function App() {
  const pane = useRef(null);
  const rows = useVirtualizer({ count: 2000, getScrollElement: () => pane.current, estimateSize: () => 36 });
  return (
    <>
      <h3>Orders</h3>
      <div ref={pane} style={{ width: 480, height: 400, overflow: "auto", border: "1px solid #999" }}>
        <div style={{ position: "relative", height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ key, index, size, start }) => (
            <div key={key} style={{ position: "absolute", top: 0, width: "100%", height: size, transform: `translateY(${start}px)` }}>
              <span>Order {index + 1}</span> <button onClick={() => opened.push(index + 1)}>Edit</button>
            </div>
          ))}
        </div>
      </div>
    </>
  );
}

createRoot(root).render(<App />);
