import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import { root, report } from "./shell.js";

const cities = ["Bergen", "Cork", "Ghent", "Lyon", "Porto", "Turin"];
const people = ["Grace Okafor", "Graham Stone", "Lena Fischer", "Mateo Silva", "Priya Nair"];
root.style.cssText = "display: grid; gap: 24px; width: 420px";
root.innerHTML = `
  <div><label for="city">City</label>
  <select id="city">${cities.map((name) => `<option${name === "Cork" ? " selected" : ""}>${name}</option>`).join("")}</select></div>
  <div><label for="reviewers">Reviewers</label>
  <select id="reviewers" multiple placeholder="Search people"></select></div>`;

const city = new TomSelect("#city", {});
const reviewers = new TomSelect("#reviewers", {
  load(query, done) {
    const found = people.filter((name) => name.toLowerCase().includes(query.toLowerCase()));
    setTimeout(() => done(found.map((name) => ({ value: name, text: name }))), 700);
  },
});
report(() => ({ city: city.getValue(), reviewers: reviewers.getValue() }));
