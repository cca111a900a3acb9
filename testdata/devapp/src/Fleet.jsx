import { useList } from "./api.js";
import Table from "./Table.jsx";

export function Couriers() {
  const columns = { Courier: (c) => c.name, Zone: (c) => c.zone, Shift: (c) => c.shift, Stops: (c) => c.stops };
  return <Table className="roster" list={useList("couriers")} columns={columns} />;
}

export function Depots() {
  const { rows, error } = useList("depots");
  if (error) return <p role="alert">{error.message}</p>;
  return rows.map((depot) => (
    <section className="card" key={depot.name}>
      <h2>{depot.name}</h2>
      <p>{depot.address}</p>
      <p className="hours">{depot.hours}</p>
    </section>
  ));
}
