// Shows the picture and the markup that the server sends. The server has escaped all that a page wrote.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The id of the radio button that the reader last picked. */
let picked = "follow";

/**
 * Makes a node's children like those of a fresh one. What is the same stays, with the reader's
 * focus, selection and scrolling, and what the reader has opened stays open.
 * @param {Node} old @param {Node} fresh
 */
function morph(old, fresh) {
  let next = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    const twin = twinOf(node, next, old);
    if (!twin) {
      old.insertBefore(node, next);
      continue;
    }
    while (next && next !== twin) next = removed(next);
    next = twin.nextSibling;
    if (twin.isEqualNode(node)) continue;
    if (twin instanceof Element && node instanceof Element) {
      copyAttributes(twin, node);
      morph(twin, node);
    } else {
      twin.nodeValue = node.nodeValue;
    }
  }
  while (next) next = removed(next);
}

/** The child of parent that a fresh node stands for. @param {Node} node @param {ChildNode | null} next @param {Node} parent */
function twinOf(node, next, parent) {
  const id = idOf(node);
  const twin = id ? document.getElementById(id) : next;
  return twin?.parentNode === parent && twin.nodeName === node.nodeName && idOf(twin) === id ? twin : null;
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");

/** Removes a node, and returns the one after it. @param {ChildNode} node */
function removed(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}

/** @param {Element} to @param {Element} from */
function copyAttributes(to, from) {
  for (const name of new Set([...to.getAttributeNames(), ...from.getAttributeNames()])) {
    const value = from.getAttribute(name);
    if (name === "open" || value === to.getAttribute(name)) continue;
    if (value === null) to.removeAttribute(name);
    else to.setAttribute(name, value);
  }
}

/** @param {Record<string, string>} parts the markup of each element that has changed, by its id */
function draw(parts) {
  const hadFocus = document.activeElement?.id === picked;
  const template = document.createElement("template");
  for (const [id, markup] of Object.entries(parts)) {
    template.innerHTML = markup;
    morph(byId(id), template.content);
  }
  // A step stays picked when a newer run moves its own down the page.
  const radio = /** @type {HTMLInputElement} */ (document.getElementById(picked) ?? byId("follow"));
  if (radio.checked) return;
  radio.checked = true;
  radio.closest("details")?.setAttribute("open", "");
  if (hadFocus) radio.focus();
}

/** Says that the page is no longer kept up to date. @param {"stopped" | "gone"} label @param {string} why */
function cutOff(label, why) {
  document.body.classList.add("cut-off");
  byId("screen").replaceChildren(Object.assign(byId("label"), { className: `pill ${label}`, textContent: label }), ` ${why}`);
}

/** @type {EventSource | undefined} */
let events;

// A hidden tab disconnects, so that the driven browser stops taking pictures.
function connect() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("view");
  events.onopen = () => document.body.classList.remove("cut-off");
  events.onerror = () => cutOff("gone", "The server does not answer. What is shown may be out of date.");
  events.addEventListener("parts", (event) => draw(JSON.parse(event.data)));
  events.addEventListener("frame", (event) => {
    const jpeg = JSON.parse(event.data);
    Object.assign(byId("frame"), jpeg ? { src: `data:image/jpeg;base64,${jpeg}`, hidden: false } : { hidden: true });
  });
  events.addEventListener("end", () => {
    events?.close();
    document.removeEventListener("visibilitychange", connect);
    cutOff("stopped", "This view was closed.");
  });
}

document.addEventListener("change", (event) => {
  picked = /** @type {HTMLElement} */ (event.target).id;
});
document.addEventListener("visibilitychange", connect);
connect();

export {};
