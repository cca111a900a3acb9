import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { root, report } from "./shell.js";

ModuleRegistry.registerModules([AllCommunityModule]);
root.innerHTML = `<h3>Orders</h3><div id="orders" style="height: 340px"></div><h3>Sales</h3><div id="sales" style="height: 230px"></div>
  <h3>Staff</h3><div id="staff" style="height: 300px"></div>`;

const opened = [];
const edits = [];

function editButton({ data }) {
  const button = document.createElement("button");
  button.textContent = "Edit";
  button.onclick = () => opened.push(data.order);
  return button;
}

createGrid(root.querySelector("#orders"), {
  columnDefs: [{ field: "order" }, { field: "note", editable: true }, { headerName: "Actions", cellRenderer: editButton }],
  rowData: Array.from({ length: 5000 }, (_, i) => ({ order: `Order ${i + 1}`, note: `Note ${i + 1}` })),
  onCellValueChanged: ({ data }) => edits.push([data.order, data.note]),
});

const weeks = Array.from({ length: 40 }, (_, i) => i + 1);
const sales = createGrid(root.querySelector("#sales"), {
  columnDefs: weeks.map((w) => ({ field: `w${w}`, headerName: `Week ${w}` })),
  rowData: [3, 1, 2].map((n) => Object.fromEntries(weeks.map((w) => [`w${w}`, n * 1000 + w]))),
});

createGrid(root.querySelector("#staff"), {
  columnDefs: [
    { field: "name", pinned: "left", filter: true, floatingFilter: true },
    { headerName: "Hours", children: [{ field: "may" }, { field: "june" }] },
  ],
  rowData: [{ name: "Zed", may: 5, june: 6 }, { name: "Amy", may: null, june: 8 }],
  rowSelection: { mode: "multiRow" },
});

report(() => ({ opened, edits, sort: sales.getColumnState().filter((c) => c.sort).map((c) => [c.colId, c.sort]) }));
