// What every page here shares. A page draws itself into root, and tells `report` how to read its library's own state.

document.body.style.font = "14px sans-serif";
export const root = document.body.appendChild(document.createElement("main"));

/** The test asks by an event, since it cannot see the page's variables. */
export function report(state) {
  document.addEventListener("report", () => {
    document.documentElement.dataset.state = JSON.stringify(state());
  });
}
