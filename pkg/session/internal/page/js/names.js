// What to call an element: the name that the page gives it or, failing that,
// one guessed from its icon or the text nearby.

/** Far above what is shown, so that a secret in a name is redacted whole. */
const MAX_NAME = 400;
const HAS_WORD = /[\p{L}\p{N}]/u;
/** Parts of class names and ids that say nothing about purpose. */
const NOISE = new Set((
  "a active bi btn button clickable control corner all default disabled el fa fab far fas flex focus glyphicon hover i icon icons " +
  "img inline is item js large lg link lucide material md mdi ng only outline outlined primary rounded secondary sm small solid space state svg " +
  "ui widget wrapper xs png jpg gif webp scope binding ember view pristine untouched valid"
).split(" "));

/** The text of an element that names another, without the fields in it. @param {Node} node @returns {string} */
function labelText(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("input,select,textarea,script,style,[contenteditable]")) return " ";
  const given = node.getAttribute("aria-label") ?? node.getAttribute("alt");
  if (given) return ` ${given} `;
  const children = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : (shadowOf(node) ?? node).childNodes;
  let text = "";
  for (const child of children) {
    const display = child instanceof Element ? getComputedStyle(child).display : "inline";
    if (display === "inline" && child.nodeName !== "BR") text += labelText(child);
    else if (display !== "none") text += ` ${labelText(child)} `;
  }
  return text;
}

/** The name from aria-labelledby or aria-label. @param {Element} el @returns {string} */
function ariaName(el) {
  const by = el.hasAttribute("aria-labelledby") ? el.ariaLabelledByElements : null;
  return squeeze(by?.map(labelText).join(" ") ?? "") || squeeze(el.getAttribute("aria-label") ?? "");
}

/** Labels by the field that they name, for this reading. Asking each field would scan the page each time. @type {Map<Element, HTMLLabelElement[]>} */
let labelsByField = new Map();

/** A label may also be for a widget, which the browser does not count. @param {HTMLLabelElement} label @returns {Element | null} */
function fieldOf(label) {
  return label.control ?? /** @type {Document} */ (label.getRootNode()).getElementById(label.htmlFor);
}

/** @param {Document | ShadowRoot} root */
function indexLabels(root) {
  for (const label of root.querySelectorAll("label")) {
    const field = fieldOf(label);
    if (field) labelsByField.set(field, [...labelsOf(field), label]);
  }
}

/** @param {Element} el @returns {HTMLLabelElement[]} */
function labelsOf(el) {
  return labelsByField.get(el) ?? [];
}

/**
 * The name that the page gives a control.
 * @param {Element} el @param {string} content the text drawn inside it, if that can name it
 * @returns {string}
 */
function givenName(el, content) {
  let name = ariaName(el);
  if (!name && labelsByField.has(el)) name = squeeze(labelsOf(el).map(labelText).join(" "));
  name ||= content;
  // A symbol alone, such as "×", gives way to a tooltip's words.
  for (const attribute of ["title", "placeholder", "aria-placeholder", "data-placeholder", "alt", "data-tooltip", "data-bs-original-title"]) {
    if (HAS_WORD.test(name)) break;
    name = squeeze(el.getAttribute(attribute) ?? "") || name;
  }
  return cut(name, MAX_NAME);
}

/** The telling words of an identifier such as "fa-trash-can" or "closeButton". @param {string | null} identifier @returns {string} */
function wordsOf(identifier) {
  const words = (identifier ?? "").split(/\s+/).filter((token) => !/\d|[:[]/.test(token))
    .flatMap((token) => token.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^\p{L}]+/u));
  return [...new Set(words)].filter((word) => word.length > 1 && !NOISE.has(word)).slice(0, 3).join(" ");
}

/** A name from an icon's title, file, symbol or class, or the control's own markup. @param {Element} el @returns {string} */
function iconName(el) {
  const parts = [el, ...Array.prototype.slice.call(el.querySelectorAll("svg,use,img,i,span"), 0, 4)];
  /** @type {((part: Element) => string | null | undefined)[]} */
  const sources = [
    (part) => squeeze(part.querySelector("title")?.textContent ?? part.getAttribute("title") ?? ""),
    (part) => wordsOf(part.getAttribute("data-icon")),
    (part) => part.localName === "use" ? wordsOf((part.getAttribute("href") ?? part.getAttribute("xlink:href"))?.split("#")[1] ?? "") : "",
    (part) => wordsOf(part.getAttribute("src")?.match(/^(?!data:)(?:.*\/)?([^/.?]+)/)?.[1].replace(/[\d@]+x?/g, "") ?? ""),
    (part) => wordsOf(part.getAttribute("class")?.match(/\b(?:icon|fa|bi|mdi|glyphicon|lucide)-\S+/g)?.join(" ") ?? ""),
    (part) => wordsOf(part.id),
    (part) => wordsOf(part.getAttribute("data-testid") ?? part.getAttribute("data-action") ?? part.getAttribute("name")),
    (part) => ["::before", "::after"].map((pseudo) => getComputedStyle(part, pseudo).content.match(/^"(.*\p{L}.*)"$/u)?.[1]).find(Boolean),
    (part) => wordsOf(part.getAttribute("class")),
  ];
  for (const source of sources) {
    for (const part of parts) {
      const name = source(part);
      if (name) return cut(name, MAX_NAME);
    }
  }
  return "";
}

/**
 * Names a control that the page left nameless. A field's label comes before
 * it, and a checkbox's after it.
 * @param {Found} found @param {Snapshot} snap
 * @returns {string}
 */
function guessName({ el, wire, before }, snap) {
  const ticks = wire.r === "checkbox" || wire.r === "radio" || wire.r === "switch";
  if (!ticks && !(wire.a & (CAN_TYPE | CAN_SELECT | CAN_UPLOAD))) {
    return iconName(el) || (wire.h?.match(/([^/#?]+)\/?(?:[?#].*)?$/)?.[1].slice(0, 60) ?? "");
  }
  /** @param {number} index @returns {string} */
  const near = (index) => {
    const block = elementOfId.get(snap.passages[3 * index]);
    const text = snap.texts[index] ?? "";
    if (!block || text.length > 120 || !HAS_WORD.test(text)) return "";
    const a = el.getBoundingClientRect(), b = block.getBoundingClientRect();
    const beside = b.top < a.bottom && b.bottom > a.top;
    return beside || (!ticks && b.top < a.top && a.top - b.bottom < 40) ? text : "";
  };
  const lead = squeeze(before).slice(-120);
  const sibling = el.nextSibling instanceof Text && el.nextSibling.data.trim() ? el.nextSibling : el.nextElementSibling;
  const trail = ticks && sibling ? cut(squeeze(labelText(sibling)), 120) : "";
  const candidates = ticks ? [trail, near(wire.p), lead, near(wire.p - 1)] : [lead, near(wire.p - 1)];
  const name = candidates.find((text) => HAS_WORD.test(text)) ?? "";
  return name.replace(/\s*:$/, "") || wordsOf(el.getAttribute("name")) || iconName(el);
}

/** An element's tag and first words. Whole words only, so that no secret is cut in two. @param {Element} el @returns {string} */
function describeBox(el) {
  const text = ariaName(el) || (el === document.body || el === document.documentElement ? "" : squeeze(labelText(el)));
  const tag = el.localName + (el.id ? `#${el.id}` : el.classList.length ? `.${el.classList[0]}` : "");
  const start = text.length > 60 ? text.slice(0, 61).replace(/\s*\S*$/, "…") : text;
  return cut(tag, 80) + (start ? ` '${start}'` : "");
}

/** Describes what is in the way: the dialog or banner around el, or else el. @param {Element} el @returns {string} */
function describeElement(el) {
  for (let up = /** @type {Element | null} */ (el); up; up = drawnParent(up)) {
    if (up.matches("dialog,[role$=dialog],[aria-modal]") || getComputedStyle(up).position === "fixed") return describeBox(up);
  }
  return describeBox(el);
}
