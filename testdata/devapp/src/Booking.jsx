import { useState } from "react";
import { request } from "./api.js";

export default function Booking() {
  const [message, setMessage] = useState("");

  function submit(event) {
    event.preventDefault();
    const body = JSON.stringify(Object.fromEntries(new FormData(event.currentTarget)));
    request("bookings", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((booking) => setMessage(`Booked as ${booking.id}`), (error) => setMessage(error.message))
      .then(() => setTimeout(() => setMessage(""), 5000));
  }

  return (
    <form className="card booking" onSubmit={submit}>
      <label>Customer <input name="customer" required /></label>
      <label>Address <input name="address" required /></label>
      <button>Book delivery</button>
      <div className={message ? "toast shown" : "toast"} role="status">{message}</div>
    </form>
  );
}
