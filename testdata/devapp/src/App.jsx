import { useSyncExternalStore } from "react";
import Booking from "./Booking.jsx";
import Deliveries from "./Deliveries.jsx";
import { Couriers, Depots } from "./Fleet.jsx";
import Invoices from "./Invoices.jsx";
import Report from "./Report.jsx";
import { Parcels, Pickups } from "./Warehouse.jsx";

const screens = { Deliveries, Couriers, Depots, Parcels, Pickups, Invoices, Report, Booking };
const href = (name) => `#/${name.toLowerCase()}`;

function subscribe(notify) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export default function App() {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const names = Object.keys(screens);
  const current = names.find((name) => href(name) === hash) ?? names[0];
  const Screen = screens[current];
  return (
    <>
      <header>
        <strong>Parcelwick Dispatch</strong>
        <nav>
          {names.map((name) => (
            <a key={name} href={href(name)} aria-current={name === current ? "page" : undefined}>{name}</a>
          ))}
        </nav>
      </header>
      <main>
        <h1>{current}</h1>
        <Screen />
      </main>
    </>
  );
}
