// The one rule of what a person can see, or reach by scrolling. The walk applies
// it, so it holds alike for the outline, for targets and for text checks.

/** @type {Area} */
const EVERYWHERE = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };
/** @type {Area} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const SEEN = { visibilityProperty: true, opacityProperty: true };

/** @param {Scope} scope @returns {boolean} */
function isSeen(scope) {
  return scope.visible && !scope.transparent && !scope.away;
}

/**
 * What scrolling a box can bring into view: all but what lies before its start.
 * @param {Element} el @param {Area} box @param {CSSStyleDeclaration} style @param {number} scale @returns {Area}
 */
function scrollableArea(el, box, style, scale) {
  const flipped = /^matrix\((?:-|(?:[^,]+, ){3}-)/.test(style.transform);
  const startsElsewhere = flipped || style.direction === "rtl" || style.writingMode === "vertical-rl" || style.flexDirection.endsWith("reverse");
  return startsElsewhere ? EVERYWHERE : { ...EVERYWHERE, left: box.left - scale * el.scrollLeft, top: box.top - scale * el.scrollTop };
}

/** A box with the content that spills from it. @param {Element} el @param {DOMRect} box @param {boolean} clips @returns {Area} */
function withSpill(el, { left, top, right, bottom }, clips) {
  if (clips) return { left, top, right, bottom };
  return { left, top, right: Math.max(right, left + Math.max(el.scrollWidth, 1)), bottom: Math.max(bottom, top + Math.max(el.scrollHeight, 1)) };
}

/** Whether a clip or clip-path leaves nothing of a box. @param {string} shape @returns {boolean} */
function clipsAll(shape) {
  const [, kind, terms] = shape.match(/^(\w+)\((.*?)(?: round .*)?\)/) ?? [];
  const lengths = terms?.split(/,? /) ?? [];
  const [top, right = top, bottom = top, left = right] = lengths.map((term) => kind === "inset" && !term.endsWith("%") ? 0 : parseFloat(term));
  switch (kind) {
    case "rect": return right - left <= 1 || bottom - top <= 1;
    case "inset": return top + bottom >= 100 || left + right >= 100;
    case "circle": case "ellipse": return top === 0;
    case "polygon": return [0, 1].some((axis) => lengths.every((term, i) => i % 2 !== axis || term === lengths[axis]));
    default: return false;
  }
}

/**
 * Works out how much of a box shows, and what of it is in view. It returns the
 * box if it had to be measured.
 * @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style @param {Scope} scope
 * @returns {{box?: DOMRect, position: string, scrolls: boolean}}
 */
function place(el, tag, style, scope) {
  const { position, overflowY: overflow } = style;
  const transformed = style.transform !== "none" || style.scale !== "none" || style.translate !== "none";
  const laidOut = /** @type {HTMLElement} */ (el);
  // A transformed ancestor holds a fixed box as it does an absolute one.
  if (position === "fixed" && !laidOut.offsetParent) {
    scope.fixed = true;
    scope.clip = scope.absoluteClip = scope.view;
    scope.reach = scope.absoluteReach = viewportArea();
  } else if (position === "absolute" || position === "fixed") {
    scope.clip = scope.absoluteClip;
    scope.reach = scope.absoluteReach;
  }
  const { clipPath, textIndent } = style;
  scope.indented = textIndent !== "0px" && parseFloat(textIndent) < -500;
  if ((clipPath !== "none" && clipsAll(clipPath)) || (position === "absolute" && clipsAll(style.clip))) scope.transparent = true;
  // The body's overflow belongs to the viewport unless the root has its own.
  const clips = overflow !== "visible" && (tag !== "body" || getComputedStyle(document.documentElement).overflowY !== "visible");
  const moved = transformed || position !== "static";
  // What is in a box that is out of reach may be moved back.
  const mayLeave = moved || scope.away;
  if ((scope.off || scope.whole) && !clips && !mayLeave) return { position, scrolls: false };

  const box = el.getBoundingClientRect();
  const extent = withSpill(el, box, clips);
  if (mayLeave) scope.away = !meets(extent, scope.reach);
  const flattened = transformed && ((box.width === 0 && laidOut.offsetWidth > 0) || (box.height === 0 && laidOut.offsetHeight > 0));
  if (flattened) scope.transparent = true;
  scope.off = !meets(extent, scope.clip);
  scope.whole = !clips && encloses(scope.clip, extent);
  if (clips) {
    scope.away ||= box.width <= 1 || box.height <= 1;
    scope.reach = scope.away ? NOWHERE : scrollableArea(el, box, style, box.height / laidOut.offsetHeight || 1);
    scope.clip = overlap(scope.clip, box);
  }
  if (moved) {
    scope.absoluteClip = scope.clip;
    scope.absoluteReach = scope.reach;
  }
  const scrolls = clips && letsScroll(el, overflow) && el.scrollHeight > el.clientHeight + 4;
  return { box, position, scrolls };
}

/** Whether a person can scroll a box: the browser does it, or a script at the turn of the wheel. @param {Element} el @param {string} overflow @returns {boolean} */
function letsScroll(el, overflow) {
  return overflow === "auto" || overflow === "scroll" || (overflow === "hidden" && ((heard.get(el) ?? 0) & HEARS_WHEEL) !== 0);
}

/** Whether the page waits for an element to come into view or, for the root, listens for scrolling. @param {Element} el @returns {boolean} */
function isObserved(el) {
  return ((heard.get(el) ?? 0) & OBSERVED) !== 0;
}

/**
 * Whether a transparent box is one that fades in once it is scrolled to: the page observes it or,
 * since a page that only listens for scrolling does not say what for, it is set aside or is a section.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean}
 */
function awaitsScroll(el, style) {
  const setAside = style.transform !== "none" || style.translate !== "none";
  const expected = isObserved(el) || (isObserved(document.documentElement) && (setAside || el.childElementCount > 1));
  if (!expected || !/^(?:static|relative)$/.test(style.position)) return false;
  const box = el.getBoundingClientRect();
  return box.height > 0 && (box.top >= innerHeight || box.bottom <= 0);
}

/** @param {Scope} scope @returns {boolean} */
function showsText(scope) {
  return isSeen(scope) && !scope.tiny && !scope.indented;
}

/** @param {Element} label @returns {boolean} */
function labelIsSeen(label) {
  const { width, height, right } = label.getBoundingClientRect();
  return label.checkVisibility(SEEN) && width > 2 && height > 2 && right + scrollX > 0;
}

/** Whether a box lies over most of its parent. @param {Element} el @returns {boolean} */
function overlaysParent(el) {
  const parent = el.parentElement;
  return parent !== null && getComputedStyle(el).position === "absolute" && fills(el, parent);
}

/** Whether an element is the speck at a code editor's caret that takes the keys. @param {Element} el @returns {boolean} */
function isCaretField(el) {
  const takesKeys = editsText(el) || (el instanceof HTMLTextAreaElement && !el.readOnly && el.tabIndex >= 0);
  const box = takesKeys ? el.getBoundingClientRect() : undefined;
  const isSpeck = box !== undefined && (box.width <= 2 || (box.width <= 30 && getComputedStyle(el).opacity === "0"));
  return isSpeck && box.left + scrollX >= 0 && getComputedStyle(el).position === "absolute";
}

/** The combobox that is drawn for a select that only the form uses. @param {Element | null} el @returns {Element | undefined} */
function standInFor(el) {
  const hidden = el instanceof HTMLSelectElement ? el.closest("[aria-hidden=true]") : null;
  if (!hidden || /** @type {HTMLElement} */ (el).tabIndex >= 0) return undefined;
  const combobox = "[role=combobox],[aria-haspopup=listbox]";
  const beside = [hidden.nextElementSibling, hidden.previousElementSibling].map((other) => (other?.matches(combobox) ? other : other?.querySelector(combobox)));
  return beside.find(Boolean) ?? undefined;
}

/**
 * Whether a person can use a control that is not itself seen: one that hovering
 * reveals, or one that hides behind or over the widget drawn for it.
 * @param {Element} el @param {string} role @param {Scope} outer @param {Scope} scope @returns {boolean}
 */
function servesUnseen(el, role, outer, scope) {
  if (standInFor(el) || (role === "textbox" && el.matches("[aria-hidden=true][tabindex='-1']"))) return false;
  if (!scope.away && (scope.revealable || (role && isSeen(outer) && overlaysParent(el)))) return true;
  if (role === "textbox" && isSeen(outer) && (isCaretField(el) || el.matches("input[autocomplete=one-time-code]"))) return true;
  if (!el.matches("input,select,textarea") || role === "button") return false;
  if (role === "slider" && thumbOf(el) !== el) return thumbOf(el).checkVisibility(SEEN);
  if (role === "file" || labelsOf(el).some(labelIsSeen) || el === focusedElement()) return true;
  return isSeen(outer) && !/^(?:textbox|searchbox|spinbutton)$/.test(role);
}

/** Whether a box and the last of its siblings lie below a view, one under the other, so that those between need no measuring. @param {Element} el @param {Area} view @returns {boolean} */
function leadsBelow(el, view) {
  const box = el.getBoundingClientRect();
  const last = box.top > view.bottom ? el.parentElement?.lastElementChild?.getBoundingClientRect() : undefined;
  return last !== undefined && last.top > box.top && last.left === box.left && getComputedStyle(el).position === "static";
}
