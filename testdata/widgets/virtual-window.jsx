import { createRoot } from "react-dom/client";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { root, report } from "./shell.js";

const heading = 60;
const opened = [];
report(() => ({ opened }));

function App() {
  const rows = useWindowVirtualizer({ count: 2000, estimateSize: () => 40, overscan: 5, scrollMargin: heading });
  return (
    <>
      <h3 style={{ height: heading, margin: 0 }}>Tickets</h3>
      <div style={{ position: "relative", height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ key, index, size, start }) => (
          <div key={key} style={{ position: "absolute", top: 0, width: "100%", height: size, transform: `translateY(${start - heading}px)` }}>
            <span>Ticket {index + 1}</span> <button onClick={() => opened.push(index + 1)}>Open</button>
          </div>
        ))}
      </div>
    </>
  );
}

document.body.style.marginTop = 0;
createRoot(root).render(<App />);
