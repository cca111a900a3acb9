// The accessible name of an element, as Chromium computes it. The browser's own
// computation builds its whole tree for each question, at 5 to 250 ms a control.

/** Far above what is shown, so that a secret in a name is redacted whole. */
const MAX_NAME = 400;
const HAS_WORD = /[\p{L}\p{N}]/u;
/** What holds other things, and so gives no words to the name of a control around it. */
const CONTAINERS = "nav,main,aside,dialog,script,style,noscript,template,[role=menu],[role=menubar],[role=group],[role=tree],[role=dialog],[role=tablist],[role=toolbar],[role=status],[role=alert]";

/** How many elements of a reading are asked for their ::before and ::after, which is slow, where the sheets do not tell. */
const MAX_PSEUDOS = 1000;
let pseudosLeft = 0;

/** Labels by the field that they name, for this reading. Asking each field would scan the page each time. @type {Map<Element, HTMLLabelElement[]>} */
let labelsByField = new Map();

/** A label may also be for a widget, which the browser does not count. @param {HTMLLabelElement} label @returns {Element | null} */
function fieldOf(label) {
  return standInFor(label.control) ?? label.control ?? /** @type {Document} */ (label.getRootNode()).getElementById(label.htmlFor);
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

/** Puts a name on one line, without the glyphs of icon fonts. @param {string | null | undefined} text @returns {string} */
function tidyName(text) {
  return text ? cut(squeeze(text.replace(/[\ue000-\uf8ff]/g, " ")), MAX_NAME) : "";
}

/** @param {Element} el @param {string} pseudo @returns {string} */
function drawnText(el, pseudo) {
  const { content, display } = getComputedStyle(el, pseudo);
  if (display === "none") return "";
  // After a slash comes the alternative text.
  const parts = Array.from(content.match(/url\(.*?\)|"(?:\\.|[^"\\])*"|\//g) ?? []);
  const text = parts.slice(parts.indexOf("/") + 1).filter((part) => part[0] === '"').map((part) => part.slice(1, -1)).join("")
    .replace(/\\(?:([\da-f]+) ?|(.))/g, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)));
  return display === "inline" || !text ? text : ` ${text} `;
}

/** The words of an element's children, and those that its style draws. @param {Element} el @param {Naming} naming @returns {string} */
function contentText(el, naming) {
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  const root = shadowOf(el);
  let text = "";
  if (!assigned.length && !root && !el.firstElementChild) text = el.textContent ?? "";
  else {
    for (const child of assigned.length ? assigned : (root ?? el).childNodes) {
      if (text.length > 4 * MAX_NAME && squeeze(text).length > MAX_NAME) break;
      if (child.nodeType === 3) text += /** @type {Text} */ (child).data;
      else if (child.nodeType === 1) text += childText(/** @type {Element} */ (child), naming);
    }
  }
  return drawnOn.has(el) || (sheetsUnread && pseudosLeft-- > 0) ? drawnText(el, "::before") + text + drawnText(el, "::after") : text;
}

/** @param {Element} el @param {Naming} naming @returns {string} */
function childText(el, naming) {
  const tag = el.localName;
  if (el === naming.subject || tag === "br" || tag === "wbr" || SKIPPED.has(tag)) return " ";
  const style = getComputedStyle(el), display = style.display;
  if (!naming.hidden && (display === "none" || style.visibility !== "visible")) return "";
  const inline = display === "inline" || display === "contents";
  if (PHRASING.has(tag) && !markedElements.has(el)) {
    const words = contentText(el, naming) || (el.getAttribute("title") ?? "");
    return inline ? words : ` ${words} `;
  }
  if (!naming.hidden && el.ariaHidden === "true") return "";
  const given = givenText(el, naming);
  if (given !== undefined) return ` ${given} `;
  const text = !naming.referred && el.matches(CONTAINERS) ? " " : contentText(el, naming);
  if (!text.trim() && el.hasAttribute("title")) return ` ${el.getAttribute("title")} `;
  return inline ? text : ` ${text} `;
}

/** What stands for an element in a name, in place of its content. @param {Element} el @param {Naming} naming @returns {string | undefined} */
function givenText(el, naming) {
  const role = widgetRole(el, el.localName, el.getAttribute("role"));
  const isField = VALUE_ROLES.has(role) || role === "select";
  if (isField && el !== naming.subject) return naming.fields ? valueOf(el) ?? contentText(el, naming) : "";
  return (naming.referred ? "" : referredTexts(el).join(" ").trim()) || el.ariaLabel?.trim() || markupText(el);
}

/** The name that HTML or SVG gives an element, other than by a label. @param {Element} el @returns {string | undefined} */
function markupText(el) {
  if (el instanceof HTMLImageElement) return /^(?:none|presentation)$/.test(el.role ?? "") ? "" : el.getAttribute("alt") ?? el.title;
  if (el instanceof SVGElement) return el.querySelector(":scope > title")?.textContent || undefined;
  if (el instanceof HTMLInputElement) return el.type === "image" ? el.alt || el.value : captionOf(el);
  return undefined;
}

/** The words of an element that names or describes another. @param {Element} el @param {Element} [subject] @returns {string} */
function labelText(el, subject) {
  const hidden = !el.checkVisibility({ visibilityProperty: true }) || el.closest("[aria-hidden=true]") !== null;
  const naming = { subject, hidden, referred: true, fields: subject !== undefined };
  return givenText(el, naming) || contentText(el, naming) || (el.getAttribute("title") ?? "");
}

/** The texts that aria-labelledby refers to. @param {Element} el @returns {string[]} */
function referredTexts(el) {
  const parts = el.hasAttribute("aria-labelledby") ? el.ariaLabelledByElements ?? [] : [];
  return parts.map((part) => (part === el && !el.ariaLabel && labelledName(el)) || labelText(part, el));
}

/** The name from aria-labelledby or aria-label. @param {Element} el @returns {string} */
function ariaName(el) {
  return markedElements.has(el) ? tidyName(referredTexts(el).join(" ")) || tidyName(el.ariaLabel) : "";
}

/** @param {Element} el @returns {string} */
function labelledName(el) {
  return labelsByField.has(el) ? tidyName(labelsOf(el).map((label) => labelText(label, el)).join(" ")) : "";
}

/** @param {Element} el @param {string} role @returns {string} */
function accessibleName(el, role) {
  // A combobox that is named by its own value goes by the label of the select that it is drawn for.
  const lent = role === "combobox" && labelsOf(el).some((label) => standInFor(label.control)) ? labelledName(el) : "";
  const name = lent || ariaName(el) || labelledName(el) || (role === "link" ? "" : tidyName(markupText(el)));
  if (name) return name;
  const isField = VALUE_ROLES.has(role) || role === "select";
  const content = isField ? "" : contentText(el, { subject: el, hidden: false, referred: false, fields: WIDGET_ROLES.has(role) });
  return tidyName(content) || tidyName(el.getAttribute("title")) || tidyName(el.getAttribute("placeholder")) || tidyName(el.getAttribute("aria-placeholder"));
}
