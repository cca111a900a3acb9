import { total } from "./cart.js";

const button = document.body.appendChild(document.createElement("button"));
button.textContent = "Total";
button.onclick = () => total(undefined);
