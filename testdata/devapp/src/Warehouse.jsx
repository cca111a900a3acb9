import { useList } from "./api.js";
import Table from "./Table.jsx";

const formatDay = (date) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "long" });

export function Parcels() {
  const columns = { Parcel: (p) => p.id, Contents: (p) => p.contents, Weight: (p) => `${p.weight.value} kg` };
  return <Table list={useList("parcels")} columns={columns} />;
}

export function Pickups() {
  const columns = { Customer: (p) => p.customer, Day: (p) => formatDay(p.date), Slot: (p) => p.slot };
  return <Table list={useList("pickups")} columns={columns} />;
}
