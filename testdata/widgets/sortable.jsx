import Sortable from "sortablejs";
import { root, report } from "./shell.js";

root.innerHTML = `<style>
  main { display: grid; grid-template-columns: repeat(4, 240px); gap: 8px 32px; }
  ul { margin: 0; padding: 0; list-style: none; }
  li { padding: 10px; border: 1px solid #bbb; background: white; }
  .handle { margin-right: 8px; cursor: grab; }
  .sortable-ghost { opacity: 0.4; }
  #playlist { height: 250px; overflow: auto; }
</style>`;

const lists = {};
report(() => Object.fromEntries(Object.entries(lists).map(([id, list]) => [id, list.toArray()])));

function list(title, names, options) {
  const id = title.toLowerCase();
  const handle = (name) => (options.handle ? `<span class="handle" role="button" aria-label="Move ${name}">☰</span>` : "");
  const rows = names.map((name) => `<li data-id="${name}">${handle(name)}${name}</li>`).join("");
  root.insertAdjacentHTML("beforeend", `<section><h3>${title}</h3><ul id="${id}">${rows}</ul></section>`);
  lists[id] = Sortable.create(document.getElementById(id), { animation: 150, ...options });
}

list("Letters", ["Alpha", "Bravo", "Charlie", "Delta", "Echo"], {});
list("Planets", ["Mercury", "Venus", "Earth", "Mars", "Jupiter"], { animation: 300 });
list("Backlog", ["Design", "Build", "Test"], { group: "board" });
list("Finished", ["Research", "Budget", "Hire"], { group: "board" });
list("Fruits", ["Apple", "Banana", "Cherry", "Date"], { delay: 200 });
list("Chapters", ["Intro", "Method", "Results", "Summary"], { handle: ".handle" });
list("Metals", ["Iron", "Copper", "Silver", "Gold"], { forceFallback: true });
list("Playlist", Array.from({ length: 40 }, (_, i) => `Track ${i + 1}`), {});
