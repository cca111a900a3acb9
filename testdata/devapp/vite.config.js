import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const data = {
  deliveries: [
    { id: "PW-1041", customer: "Alder Books", status: "Delivered", address: "4 Mill Lane", courier: { name: "Bike 1" } },
    { id: "PW-1042", customer: "Birch Bakery", status: "In transit", address: "18 Quay Road", courier: { name: "Van 2" } },
    { id: "PW-1043", customer: "Cedar Clinic", status: "Booked", address: "7 Orchard Row", courier: null },
    { id: "PW-1044", customer: "Dune Surf Shop", status: "Booked", address: "92 Beach Street", courier: { name: "Van 3" } },
  ],
  couriers: [
    { name: "Bike 1", zone: "Old Town", shift: "07:00–15:00", stops: 14 },
    { name: "Van 2", zone: "Harbour", shift: "08:00–16:00", stops: 22 },
    { name: "Van 3", zone: "Westfield", shift: "12:00–20:00", stops: 17 },
  ],
  depots: [
    { name: "North depot", address: "1 Foundry Way", hours: "Open 06:00–20:00, Monday to Saturday" },
    { name: "Harbour depot", address: "Pier 6", hours: "Open 07:00–18:00, Monday to Friday" },
  ],
  parcels: [
    { id: "P-501", contents: "Paperbacks", weight: { value: 4.2, unit: "kg" } },
    { id: "P-502", contents: "Cake tins", weight: { value: 1.8, unit: "kg" } },
    { id: "P-503", contents: "Bandages", weight: { value: 750, unit: "g" } },
  ],
  invoices: [
    { number: "INV-201", customer: "Alder Books", amount: 84.5, status: "Paid" },
    { number: "INV-202", customer: "Elm, Fir and Company", amount: 312, status: "Due" },
    { number: "INV-203", customer: "Cedar Clinic", amount: 46.2, status: "Paid" },
  ],
  pickups: [
    { customer: "Birch Bakery", date: "2031-03-12", slot: "Morning" },
    { customer: "Dune Surf Shop", date: "2031-03-14", slot: "Afternoon" },
  ],
  report: { delivered: 412, onTimePercent: 96, returned: 7 },
  bookings: [],
};

function api() {
  return {
    name: "dispatch-api",
    configureServer(server) {
      server.middlewares.use("/api", async (req, res) => {
        const send = (status, body) => {
          res.writeHead(status, { "Content-Type": "application/json" });
          res.end(JSON.stringify(body));
        };
        const name = req.url.split("?")[0].slice(1);
        if (req.method === "GET" && Object.hasOwn(data, name)) return send(200, data[name]);
        if (req.method !== "POST" || name !== "bookings") return send(404, { error: "Not found" });
        try {
          let text = "";
          for await (const chunk of req) text += chunk;
          const { customer, address } = JSON.parse(text);
          if (!customer || !address) return send(422, { error: "Customer and address are required" });
          const booking = { id: `BK-${301 + data.bookings.length}`, customer, address };
          data.bookings.push(booking);
          send(201, booking);
        } catch {
          send(400, { error: "Invalid JSON" });
        }
      });
    },
  };
}

export default defineConfig({
  plugins: [react(), api()],
  cacheDir: ".vite",
  optimizeDeps: { include: ["react", "react-dom/client", "react/jsx-runtime", "react/jsx-dev-runtime"] },
});
