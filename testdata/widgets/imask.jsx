import IMask from "imask";
import { root, report } from "./shell.js";

const masks = {};

function field(label, options, value = "") {
  const row = root.appendChild(document.createElement("p"));
  row.innerHTML = `<label>${label} <input value="${value}"></label>`;
  masks[label.toLowerCase()] = IMask(row.querySelector("input"), options);
}

const phone = { mask: "+{1} (000) 000-0000", lazy: false };
const money = { mask: Number, thousandsSeparator: ",", radix: ".", scale: 2 };
const date = { mask: Date, lazy: false };
field("Phone", phone);
field("Fax", phone, "+1 (202) 555-0199");
field("Amount", money);
field("Limit", money, "9,999.99");
field("Birthday", date);
field("Expiry", date, "31.12.2024");

report(() => Object.fromEntries(Object.entries(masks).map(([name, mask]) => [name, mask.value])));
