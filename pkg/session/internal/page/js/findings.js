// What inspect hands to Go: sentences, and the properties whose rules Go is to look up for each.

/** How long one check may take, in milliseconds. */
const SEARCH_TIME = 1000;
/** How many findings of one kind are told, and how many elements each names. */
const MAX_FINDINGS = 4, MAX_NAMED = 3;

/** The elements whose rules are asked for. @type {Element[]} */
let citedElements = [];
/** When the running check must end, how many more elements it may look at, and whether a check was cut short. */
let searchEnds = Infinity, stepsLeft = Infinity, searchWasCut = false;

/** Counts a step, and says whether the search must end. @returns {boolean} */
function outOfTime() {
  const isLate = stepsLeft-- <= 0 || performance.now() > searchEnds;
  searchWasCut ||= isLate;
  return isLate;
}

/** @template T @param {number} ms @param {() => T} search @param {number} [steps] @returns {T} */
function searchFor(ms, search, steps = Infinity) {
  searchEnds = performance.now() + ms;
  stepsLeft = steps;
  return search();
}

/** Asks for the declarations that win some longhands. @param {Element} el @param {string[]} properties @param {string} [pseudo] @returns {Citation} */
function cite(el, properties, pseudo = "") {
  if (!citedElements.includes(el)) citedElements.push(el);
  return { element: citedElements.indexOf(el), properties, pseudo: pseudo.replace("::", "") };
}

/** @param {number} index @returns {Element} */
function citedElement(index) {
  return citedElements[index];
}

/** A control by its id, which Go puts in place of the number between the NULs, and anything else by its tag and words. @param {Element} el @returns {string} */
function mention(el) {
  const wire = wireOf.get(el);
  if (!wire) return el.checkVisibility() ? describeBox(el) : tagOf(el);
  return `[\0${wire.i}\0] ${wire.guessed ? tagOf(el) : `${wire.r} '${firstWords(wire.n)}'`}`;
}

/** @param {Element[]} elements @returns {string} */
function mentionAll(elements) {
  const named = new Set(elements.slice(0, MAX_NAMED).map(mention));
  const rest = elements.length - named.size;
  return [...named].join(", ") + (rest ? ` and ${rest} more` : "");
}

/** Tells the first few of some causes, and counts the rest. @template T @param {Iterable<T>} causes @param {string} kind @param {(cause: T) => Finding} tell @returns {Finding[]} */
function tellSome(causes, kind, tell) {
  const all = [...causes], findings = all.slice(0, MAX_FINDINGS).map(tell);
  if (all.length > MAX_FINDINGS) findings.push({ text: `${kind}: ${all.length - MAX_FINDINGS} more` });
  return findings;
}

/** An element and those that it is drawn in, from the inside out. @param {Element} el @returns {Element[]} */
function lineageOf(el) {
  const lineage = [];
  for (let up = /** @type {Element | null} */ (el); up; up = drawnParent(up)) lineage.push(up);
  return lineage;
}

/** The elements of the document and its shadow roots, for as long as there is time. @param {string} selector @returns {Generator<Element>} */
function* everyElement(selector) {
  for (const root of [document, ...shadowRoots]) {
    for (const el of root.querySelectorAll(selector)) {
      if (outOfTime()) return;
      yield el;
    }
  }
}

/** The longhands of every shorthand, alias and logical property, by their physical names. @returns {Record<string, string[]>} */
function listLonghands() {
  const { style } = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
  const [start, end] = runsLeftward() ? ["right", "left"] : ["left", "right"];
  /** @type {Record<string, string>} */
  const physical = { "inline-start": start, "inline-end": end, "block-start": "top", "block-end": "bottom", "inline-size": "width", "block-size": "height" };
  /** @type {Record<string, string[]>} */
  const table = {};
  for (const key in style) {
    const name = key.replace(/^webkit|[A-Z]/g, (part) => `-${part.toLowerCase()}`);
    style.cssText = `${name}: inherit`;
    const longhands = Array.from(style, (longhand) => longhand.replace(/(?:inset-)?((?:inline|block)-(?:start|end|size))/, (_, side) => physical[side]));
    if (longhands.length && longhands.join() !== name) table[name] = longhands;
  }
  return table;
}
