// What to call a control that has no accessible name, and what else one goes by.

/** Parts of class names and ids that say nothing about purpose. */
const NOISE = new Set((
  "a active bi btn button clickable control corner all default disabled el fa fab far fas flex focus glyphicon hover i icon icons " +
  "img inline is item js large lg link lucide material md mdi ng only outline outlined primary rounded secondary sm small solid space state svg " +
  "ui widget wrapper xs png jpg gif webp scope binding ember view pristine untouched valid"
).split(" "));
const TOOLTIPS = ["title", "placeholder", "aria-placeholder", "data-placeholder", "alt", "data-tooltip", "data-bs-original-title"];
const DIALOGS = "dialog,[role$=dialog],[aria-modal]";
const TICKS = /^(?:checkbox|radio|switch)$/;
/** How far above a field its label may end, in pixels. */
const LABEL_GAP = 40;

/** The telling words of an identifier such as "fa-trash-can" or "closeButton". @param {string | null | undefined} identifier @returns {string} */
function wordsOf(identifier) {
  const words = (identifier ?? "").split(/\s+/).filter((token) => !/\d|[:[]/.test(token))
    .flatMap((token) => token.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^\p{L}]+/u));
  return [...new Set(words)].filter((word) => word.length > 1 && !NOISE.has(word)).slice(0, 3).join(" ");
}

/** @param {Element} el @returns {string} */
function fileWords(el) {
  return wordsOf(el.getAttribute("src")?.match(/^(?!data:)(?:.*\/)?([^/.?]+)/)?.[1].replace(/[\d@]+x?/g, ""));
}

/** @typedef {(part: Element) => string | null | undefined} NameSource */

/** Where an icon says what it shows. @type {NameSource[]} */
const ICON_SOURCES = [
  (part) => part.querySelector("title")?.textContent ?? part.getAttribute("title"),
  (part) => wordsOf(part.getAttribute("data-icon")),
  (part) => part.localName === "use" ? wordsOf((part.getAttribute("href") ?? part.getAttribute("xlink:href"))?.split("#")[1]) : "",
  fileWords,
  (part) => part.localName === "svg" ? wordsOf(part.id) : "",
  (part) => wordsOf(part.getAttribute("class")?.match(/\b(?:icon|fa|bi|mdi|glyphicon|lucide)-\S+/g)?.join(" ")),
];
/** What only a programmer sees. @type {NameSource[]} */
const MARKUP_SOURCES = [
  (part) => wordsOf(part.id),
  (part) => wordsOf(part.getAttribute("data-testid") ?? part.getAttribute("data-action") ?? part.getAttribute("name")),
  (part) => wordsOf(part.getAttribute("class")),
];

/** @param {Element} el @param {NameSource[]} sources @returns {string} */
function nameFrom(el, sources) {
  const parts = [el, ...Array.prototype.slice.call(el.querySelectorAll("svg,use,img,i,span"), 0, 4)];
  for (const source of sources) {
    for (const part of parts) {
      const name = tidyName(source(part));
      if (name) return name;
    }
  }
  return "";
}

/** @param {Element} el @returns {string} */
function tooltipOf(el) {
  return TOOLTIPS.map((attribute) => tidyName(el.getAttribute(attribute))).find((text) => HAS_WORD.test(text)) ?? "";
}

/**
 * The words next to a control that are no other control's, as far as their passage goes.
 * @param {Found} found @param {Piece[]} pieces @param {1 | -1} step
 * @returns {{text: string, node: Node, near: boolean} | undefined} near says that they are in the control's own passage
 */
function wordsBeside(found, pieces, step) {
  const edge = step < 0 ? found.from : found.to - 1;
  let text = "";
  /** @type {Piece | undefined} */
  let first;
  for (let i = edge + step; pieces[i] && text.length <= MAX_NAME; i += step) {
    const piece = pieces[i], { owner } = piece;
    const taken = owner !== undefined && !holds(owner, found.el) && !droppedElements.has(owner);
    if (taken || !piece.text || (first && piece.run !== first.run)) break;
    if (piece.text.trim()) first ??= piece;
    if (first) text = step < 0 ? piece.text + text : text + piece.text;
  }
  text = squeeze(text).replace(/\s*:$/, "");
  return first && HAS_WORD.test(text) ? { text, node: first.node, near: first.run === pieces[edge]?.run } : undefined;
}

/** Whether words tell a person what to do, rather than name a field. @param {string} text @returns {boolean} */
function isSentence(text) {
  const words = text.split(" ").length;
  return text.length > 120 || words > 8 || (words > 3 && /[.!。]$/.test(text));
}

/** @param {Area} words @param {Area} field @returns {boolean} */
function standsBeside(words, field) {
  return words.top < field.bottom && words.bottom > field.top;
}

/** @param {Area} words @param {Area} field @returns {boolean} */
function standsJustAbove(words, field) {
  return words.top < field.top && field.top - words.bottom < LABEL_GAP;
}

/** The label that stands by a field: before or above it, and after a checkbox. @param {Found} found @param {Piece[]} pieces @returns {{text: string, near: boolean} | undefined} */
function labelBeside(found, pieces) {
  const ticks = TICKS.test(found.wire.r);
  const box = found.el.getBoundingClientRect();
  const sides = ticks ? [wordsBeside(found, pieces, 1), wordsBeside(found, pieces, -1)] : [wordsBeside(found, pieces, -1)];
  const fitting = sides.filter((words) => {
    const line = words && lineBoxes(words.node).at(-1);
    if (!line || (ticks ? words.text.length > 120 : isSentence(words.text))) return false;
    return words.near || standsBeside(line, box) || (!ticks && standsJustAbove(line, box) && line.left < box.right);
  });
  return fitting.find((words) => words?.near) ?? fitting[0];
}

/** @param {WireControl} wire @returns {boolean} */
function isField(wire) {
  return TICKS.test(wire.r) || VALUE_ROLES.has(wire.r) || wire.r === "select" || wire.r === "file";
}

/** Names a control that the page left nameless. @param {Found} found @param {Piece[]} pieces @returns {string} */
function guessName(found, pieces) {
  const { el, wire, scope: { header } } = found;
  if (!isField(wire)) {
    const named = found.words || tooltipOf(el) || nameFrom(el, ICON_SOURCES);
    const looks = named ? "" : looksOf(el);
    if (looks) wire.at = middleOf(el);
    return named || looks || header || nameFrom(el, MARKUP_SOURCES) || (wire.h?.match(/([^/#?]+)\/?(?:[?#].*)?$/)?.[1].slice(0, 60) ?? "");
  }
  const label = labelBeside(found, pieces);
  const swatch = wire.r === "radio" && labelsOf(el).length ? looksOf(labelsOf(el)[0]) : "";
  const shown = wire.a & CAN_TYPE ? "" : found.words;
  return tooltipOf(el) || swatch || (label?.near ? label.text : header || label?.text) || wire.placeholder || shown ||
    (wire.r === "radio" && wordsOf(el.getAttribute("value"))) || wordsOf(el.getAttribute("name")?.replace(/.*\d\W*/, "")) || nameFrom(el, [...ICON_SOURCES, ...MARKUP_SOURCES.slice(0, 2)]);
}

/**
 * The text nearest to a nameless field, whatever it says. Saved plans name fields by it.
 * @param {Found} found @param {Walk} walk @returns {string}
 */
function nearestText(found, { snap, flow }) {
  const { el, wire } = found, ticks = TICKS.test(wire.r);
  const box = (isCaretField(el) ? editorAround(el) : el).getBoundingClientRect();
  /** @param {number} index @returns {string} */
  const passage = (index) => {
    const text = snap.texts[index] ?? "";
    const block = text.length <= 120 ? elementOfId.get(snap.passages[3 * index])?.getBoundingClientRect() : undefined;
    if (!block) return "";
    return standsBeside(block, box) || (!ticks && standsJustAbove(block, box)) ? text : "";
  };
  const before = wordsBeside(found, flow.pieces, -1), lead = before?.near ? before.text.slice(-120) : "";
  const candidates = [ticks ? passage(wire.p) : "", lead, passage(wire.p - 1)];
  return candidates.find((text) => HAS_WORD.test(text))?.replace(/\s*:$/, "") ?? "";
}

/** @param {Element} caret @returns {Element} */
function editorAround(caret) {
  let editor = caret;
  while (editor.parentElement && editor.clientWidth < 100) editor = editor.parentElement;
  return editor;
}

/** The other words that a control goes by, the most telling first. @param {Found} found @param {Walk} walk @returns {string[]} */
function aliasesOf(found, walk) {
  const { el, wire, words } = found;
  /** @type {string[]} */
  const aliases = [];
  const isCell = KINDS.get(el.role ?? el.localName) === CELL;
  const unhelpful = wire.guessed ? !isField(wire) || wire.a & CAN_TYPE : !HAS_WORD.test(wire.n) && !isCell;
  if (unhelpful) aliases.push(tooltipOf(el), nameFrom(el, [...ICON_SOURCES, ...MARKUP_SOURCES]));
  if (isField(wire) || el.hasAttribute("aria-haspopup")) aliases.push(...referredTexts(el).map(tidyName), wire.placeholder ?? "");
  if (!VALUE_ROLES.has(wire.r)) aliases.push(words);
  if (wire.r === "clickable" && el.firstElementChild) aliases.push(accessibleName(el, wire.r));
  if (wire.guessed && isField(wire)) aliases.push(nearestText(found, walk));
  const isNamedByValue = wire.r === "combobox" && wire.n === wire.value;
  if (isNamedByValue || (wire.a & CAN_TYPE && isCaretField(el))) aliases.push(nearestText(found, walk));
  // The label of a field in parts names the first, which takes the text of them all.
  const parts = wire.a & CAN_TYPE ? partsOfField(el) : [];
  const whole = parts.length ? labelOfParts(el) || (parts[0] === el ? nearestText(found, walk) : "") : "";
  if (whole && parts[0] === el) {
    aliases.push(whole);
    wire.states = [...wire.states ?? [], `takes all of ${whole.replace(/\s*:$/, "")}`];
  }
  const isFirsts = (/** @type {string} */ alias) => alias === whole && parts[0] !== el;
  return aliases.filter((alias, i) => alias && alias !== wire.n && aliases.indexOf(alias) === i && !isFirsts(alias));
}

/** The segments of the date, or the boxes of the code, that a field is one of. @param {Element} el @returns {Element[]} */
function partsOfField(el) {
  const segments = isSegment(el) ? segmentsAround(el) : [];
  if (segments.length > 1) return segments;
  const takesOne = el instanceof HTMLInputElement && (el.maxLength === 1 || el.size === 1) && el.role !== "combobox";
  const boxes = takesOne ? boxesAround(el) : [];
  return boxes.length > 3 ? boxes : [];
}

/** @param {Element} el @returns {string} */
function labelOfParts(el) {
  const group = el.closest("[role=group],fieldset");
  const legend = group?.querySelector(":scope > legend");
  return group ? ariaName(group) || labelledName(group) || tidyName(legend && labelText(legend)) : "";
}

/** An element's tag and first words. Whole words only, so that no secret is cut in two. @param {Element} el @returns {string} */
function describeBox(el) {
  const text = ariaName(el) || (el === document.body || el === document.documentElement ? "" : squeeze(labelText(el)));
  return tagOf(el) + (text ? ` '${firstWords(text)}'` : "");
}

/** @param {Element} el @returns {string} */
function tagOf(el) {
  return cut(el.localName + (el.id ? `#${el.id}` : el.classList.length ? `.${el.classList[0]}` : ""), 80);
}

/** @param {string} text @returns {string} */
function firstWords(text) {
  return text.length > 60 ? text.slice(0, 61).replace(/\s*\S*$/, "…") : text;
}

/** Describes what is in the way: the dialog or banner around el, or else el. @param {Element} el @returns {string} */
function describeElement(el) {
  for (let up = /** @type {Element | null} */ (el); up; up = drawnParent(up)) {
    if (up.matches(DIALOGS) || getComputedStyle(up).position === "fixed") return describeBox(up);
  }
  return describeBox(el);
}
