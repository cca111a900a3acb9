import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { root, report } from "./shell.js";

const pickers = {};

function picker(label, options) {
  const row = root.appendChild(document.createElement("p"));
  row.innerHTML = `<label>${label} <input></label>`;
  pickers[label.toLowerCase()] = flatpickr(row.querySelector("input"), { defaultDate: "2031-03-10", ...options });
}

picker("Arrival", {});
picker("Departure", { allowInput: true });
picker("Payment", { altInput: true });
picker("Reminder", { altInput: true, altFormat: "d/m/Y", allowInput: true });

const chosen = (p) => p.selectedDates.map((d) => p.formatDate(d, "Y-m-d")).join();
report(() => ({
  ...Object.fromEntries(Object.entries(pickers).map(([name, p]) => [name, chosen(p)])),
  open: Object.values(pickers).some((p) => p.isOpen),
}));
