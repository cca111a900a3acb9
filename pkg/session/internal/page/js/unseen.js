// Says why one element is not seen. The walk decides the same for all of them, and keeps no reasons.

const PLACING = ["position", "top", "right", "bottom", "left", "transform", "translate"];

/** The boxes that clip an element. A positioned one escapes those that do not hold it. @param {Element} el @returns {Element[]} */
function clippersOf(el) {
  const clippers = [];
  let { position } = getComputedStyle(el);
  for (const up of lineageOf(el).slice(1)) {
    const style = getComputedStyle(up);
    const holdsAll = style.transform !== "none" || style.translate !== "none";
    const escapes = !holdsAll && (position === "fixed" || (position === "absolute" && style.position === "static"));
    if (escapes) continue;
    position = style.position;
    if (clipsContent(up, style)) clippers.push(up);
  }
  return clippers;
}

/** The element whose overflow is the viewport's. @returns {Element} */
function viewportStyler() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" ? document.body ?? root : root;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
function clipsContent(el, style) {
  const clips = style.overflowX !== "visible" || /paint|strict|content/.test(style.contain);
  return clips && !/^(?:inline|contents)$/.test(style.display) && el !== document.documentElement && el !== viewportStyler();
}

/** @param {string} text @param {Element} el @param {string[]} properties @returns {Reason} */
function because(text, el, properties) {
  return { text, el, properties };
}

/** What an element does that hides it and all inside it. @param {Element} el @param {Element} inner @returns {Reason | undefined} */
function hidingBy(el, inner) {
  const style = getComputedStyle(el);
  if (style.display === "none") return because("has display: none", el, ["display"]);
  if (style.opacity === "0") return because("has opacity: 0", el, ["opacity"]);
  if (clipsAll(style.clipPath) || (style.position === "absolute" && clipsAll(style.clip))) return because("is clipped to nothing", el, ["clip", "clip-path"]);
  if (el === inner || inner.checkVisibility()) return undefined;
  if (style.contentVisibility === "hidden") return because("has content-visibility: hidden", el, ["content-visibility"]);
  return el.matches("details:not([open])") ? because("is closed", el, []) : undefined;
}

/** @param {Element} el @param {DOMRect} [box] the part of it that matters @returns {Reason | undefined} */
function whyUnseen(el, box = el.getBoundingClientRect()) {
  if (el.matches("input[type=hidden i]")) return because("is a hidden input", el, []);
  const lineage = lineageOf(el), style = getComputedStyle(el);
  const hidden = lineage.map((up) => hidingBy(up, el)).findLast(Boolean);
  if (hidden) return hidden;
  if (style.visibility !== "visible") {
    const shown = lineage.findIndex((up) => getComputedStyle(up).visibility === "visible");
    return because(`has visibility: ${style.visibility}`, lineage[shown - 1] ?? document.documentElement, ["visibility"]);
  }
  if (style.display === "contents") return undefined;
  if (!el.checkVisibility()) return because("is not drawn by its parent", el, []);
  if (box.width <= 1 && box.height <= 1 || !box.width || !box.height) {
    return because("has no size", el, ["width", "height", "max-width", "max-height", "transform", "scale"]);
  }
  /** What scrolling must reach: the box, and then each scroller around it. */
  let sought = box;
  for (const clipper of clippersOf(el)) {
    const frame = clipper.getBoundingClientRect(), scrolls = /auto|scroll/.test(getComputedStyle(clipper).overflow);
    const isCut = Math.min(frame.width, frame.height) <= 1 || (!scrolls && !meets(frame, sought));
    if (isCut) return because("cuts it off", clipper, ["overflow-x", "overflow-y", "width", "height", "max-height"]);
    if (scrolls) sought = frame;
  }
  const isFixed = lineage.some((up) => getComputedStyle(up).position === "fixed");
  const reach = isFixed ? viewportArea() : scrollableArea(pageScroller(), viewportArea(), getComputedStyle(viewportStyler()), 1);
  if (meets(sought, reach)) return undefined;
  return because("lies off the page", lineage.find(isMoved) ?? el, [...PLACING, "margin-left", "margin-top", "text-indent"]);
}

/** @param {Element} el @returns {boolean} */
function isMoved(el) {
  const { position, transform, translate } = getComputedStyle(el);
  return position !== "static" || transform !== "none" || translate !== "none";
}

/** @returns {Element} */
function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** Whether something is out of use on purpose, by its markup or by the name of a class. @param {Element} el @returns {boolean} */
function isSwitchedOff(el) {
  const label = el.closest("label");
  const isOff = (/** @type {Element} */ up) => up.matches("[inert]") || [...up.classList].some((name) => /^[\w-]*disabled$/i.test(name));
  const parts = lineageOf(el).filter((up) => up !== document.body && up !== document.documentElement);
  return parts.some((up) => isDisabled(up) || isOff(up)) || Boolean(label?.control && isDisabled(label.control));
}
