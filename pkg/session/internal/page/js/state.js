// What the isolated world keeps for one document: ids, shadow roots, and
// whether anything changed since the page was last read.

/** Bits of a listener report; hook.js has the same. */
const HEARS_CLICK = 1, HEARS_DOUBLE = 2, HEARS_HOVER = 4, HEARS_KEYS = 8, HOSTS_CLOSED = 16, HEARS_PRESS = 32, HEARS_DROP = 64, OBSERVED = 128, HEARS_WHEEL = 256;
/** A control's abilities, as observe.Ability numbers them. */
const CAN_CLICK = 1, CAN_TYPE = 2, CAN_SELECT = 4, CAN_HOVER = 8, CAN_DOUBLE = 16, CAN_UPLOAD = 32, CAN_DRAG = 64, CAN_DROP = 128;

/** @type {WeakMap<Element, number>} */
const idOfElement = new WeakMap();
let lastId = 0;
/** The elements of the last reading. @type {Map<number, Element>} */
let elementOfId = new Map();
/** The controls of the last reading. @type {Map<Element, WireControl>} */
let wireOf = new Map();
/** The elements with listeners at the last reading. @type {Map<EventTarget, number>} */
let heard = new Map();
/** Elements that were examined for a closed root, and what was found. @type {WeakMap<Element, ShadowRoot | null>} */
const closedRootOf = new WeakMap();
/** Elements still to be examined. @type {Element[]} */
let suspects = [];
/** The shadow roots of the last reading. @type {ShadowRoot[]} */
let shadowRoots = [];
/** The browser's ids for frame elements. @type {WeakMap<Element, string>} */
const frameIdOf = new WeakMap();
/** Fields that have held a password, even if they now show it. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();
/** Our own cursor and click marks. @type {HTMLElement | undefined} */
let markLayer;

let mutated = true;
let restyled = true;
let hookAnswer = 0;

// One change is all that matters, so the observer then stops costing anything.
const mutations = new MutationObserver((records) => {
  if (records.every((r) => r.addedNodes[0] === markLayer && markLayer)) return;
  mutated = true;
  mutations.disconnect();
});

/** @param {Element} el @returns {number} */
function idOf(el) {
  let id = idOfElement.get(el);
  if (id === undefined) idOfElement.set(el, (id = ++lastId));
  elementOfId.set(id, el);
  return id;
}

/** Whether the last reading found an element to be a control with an ability. @param {Element} el @param {number} ability @returns {boolean} */
function isAble(el, ability) {
  return ((wireOf.get(el)?.a ?? 0) & ability) !== 0;
}

/** Has an observer hear of every change to the document and its shadow roots. @param {MutationObserver} observer */
function observeAll(observer) {
  for (const root of [document, ...shadowRoots]) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @param {Element} el @returns {ShadowRoot | null} */
function shadowOf(el) {
  return el.shadowRoot ?? closedRootOf.get(el) ?? null;
}

/** The parent in the tree as it is drawn. @param {Node} node @returns {Element | null} */
function drawnParent(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  for (const slot of shadowOf(parent)?.querySelectorAll("slot") ?? []) {
    if (slot.assignedNodes().includes(node)) return slot;
  }
  return parent;
}

/** @returns {number} */
function countElements() {
  return document.getElementsByTagName("*").length;
}

/** Counting an element's children takes as long as they are many. @param {Element | null | undefined} el @returns {boolean} */
function hasOneChild(el) {
  return Boolean(el?.firstElementChild) && el?.firstElementChild === el?.lastElementChild;
}

/** @param {Element} outer @param {Node | null} node @returns {boolean} */
function holds(outer, node) {
  while (node && !outer.contains(node)) node = drawnParent(node);
  return node !== null;
}

/** @param {Event} event */
function onHookAnswer(event) {
  hookAnswer = /** @type {CustomEvent<number>} */ (event).detail;
  const target = event.composedPath()[0];
  // Seen from outside a closed root, everything in it is its host.
  if (target instanceof Element && (hookAnswer & HOSTS_CLOSED || !closedRootOf.get(target))) {
    heard.set(target, (heard.get(target) ?? 0) | hookAnswer);
  }
}

/** @param {"arm" | "listeners" | "timers" | "polls" | "animations"} question @returns {number} */
function askHook(question) {
  hookAnswer = Infinity;
  addEventListener("jev-answer", onHookAnswer, true);
  dispatchEvent(new CustomEvent("jev-question", { detail: question }));
  return hookAnswer;
}

function onRestyle() {
  restyled = true;
}

/** Starts watching a root for whatever could change a reading. @param {Document | ShadowRoot} root */
function watch(root) {
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["scroll", "input", "focusin", "focusout", "toggle", "load", "transitionend", "animationend"]) {
    root.addEventListener(type, onRestyle, { capture: true, passive: true });
  }
}

/** Records what Go found in the first suspects. @param {number} examined @param {ShadowRoot[]} roots */
function adoptRoots(examined, ...roots) {
  for (const el of suspects.splice(0, examined)) closedRootOf.set(el, null);
  for (const root of roots) {
    closedRootOf.set(root.host, root);
    root.addEventListener("jev-answer", onHookAnswer, true);
    mutated = true;
  }
}

/** Makes each run of whitespace one space. @param {string} text @returns {string} */
function collapse(text) {
  // A lone space, which most are, is left unmatched.
  return text.replace(/[\u00ad\u200b\ufeff]/g, "").replace(/\s{2,}|[^\S ]/g, " ");
}

/** @param {string} text @returns {string} */
function squeeze(text) {
  return collapse(text).trim();
}

/** Cuts between characters. @param {string} text @param {number} limit @returns {string} */
function cut(text, limit) {
  if (text.length <= limit) return text;
  return text.slice(0, (text.charCodeAt(limit - 1) & 0xfc00) === 0xd800 ? limit - 1 : limit);
}
