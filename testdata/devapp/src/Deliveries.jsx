import { useState } from "react";
import { useList } from "./api.js";
import Table from "./Table.jsx";

export default function Deliveries() {
  const list = useList("deliveries");
  const [details, setDetails] = useState(null);

  function showDetails(delivery) {
    setDetails({ id: delivery.id, address: delivery.address, courier: delivery.courier.name });
  }

  const columns = {
    Number: (d) => d.id,
    Customer: (d) => d.customer,
    Status: (d) => d.status,
    Action: (d) => <button aria-label={`Details for ${d.id}`} onClick={() => showDetails(d)}>Details</button>,
  };
  return (
    <>
      <Table list={list} columns={columns} />
      {details && (
        <section className="card">
          <h2>Delivery {details.id}</h2>
          <p>Address: {details.address}</p>
          <p>Courier: {details.courier}</p>
        </section>
      )}
    </>
  );
}
