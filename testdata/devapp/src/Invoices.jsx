import { useList } from "./api.js";
import Table from "./Table.jsx";

const columns = {
  Invoice: (i) => i.number,
  Customer: (i) => i.customer,
  Amount: (i) => i.amount.toFixed(2),
  Status: (i) => i.status,
};

function exportCsv(invoices) {
  const rows = [Object.keys(columns), ...invoices.map((i) => Object.values(columns).map((cell) => cell(i)))];
  const csv = rows.map((row) => row.join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  link.download = "invoices.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export default function Invoices() {
  const list = useList("invoices");
  return (
    <>
      <Table list={list} columns={columns} />
      <button disabled={!list.rows.length} onClick={() => exportCsv(list.rows)}>Export CSV</button>
    </>
  );
}
