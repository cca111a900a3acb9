import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/dropdown/dropdown.js";
import "@shoelace-style/shoelace/dist/components/menu/menu.js";
import "@shoelace-style/shoelace/dist/components/menu-item/menu-item.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/range/range.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import { root, report } from "./shell.js";

const items = (tag, names) => names.map((name) => `<${tag} value="${name.toLowerCase()}">${name}</${tag}>`).join("");
root.style.cssText = "display: grid; gap: 24px; width: 420px; padding: 16px";
root.innerHTML = `
  <sl-select id="shipping" label="Shipping" value="standard">${items("sl-option", ["Standard", "Express", "Overnight", "Pickup"])}</sl-select>
  <sl-select id="colours" label="Colours" value="red" multiple clearable>${items("sl-option", ["Red", "Green", "Blue", "Yellow"])}</sl-select>
  <sl-range id="opacity" label="Opacity" min="0" max="100" value="40"></sl-range>
  <sl-dropdown>
    <sl-button slot="trigger" caret>Arrange</sl-button>
    <sl-menu>${items("sl-menu-item", ["Group", "Flip", "Rotate"])}</sl-menu>
  </sl-dropdown>`;

let action = null;
root.querySelector("sl-menu").addEventListener("sl-select", (event) => { action = event.detail.item.value; });
const value = (id) => document.getElementById(id).value;
report(() => ({ shipping: value("shipping"), colours: [...value("colours")].sort(), opacity: value("opacity"), action }));
