// Finds what makes a page scroll sideways. It follows the overflow down the tree, past the
// boxes that are only stretched, to the one that a rule or its content keeps wide.

/** How many elements a reading may search. A limit in time would make its note differ from one reading to the next. */
const NOTE_STEPS = 500;
const MAX_CAUSES = 3;
const REPLACED = "img,svg,video,canvas,iframe,embed,object,input,select,textarea";

/** Whether the page is written from right to left, and so overflows on the left. @returns {boolean} */
function runsLeftward() {
  return getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
}

/** How far the page scrolls sideways. On a phone innerWidth grows with the content, and clientWidth does not. @returns {number} */
function sidewaysScroll() {
  const { scrollWidth, clientWidth } = pageScroller();
  const overflows = scrollWidth > clientWidth + 1 && !/hidden|clip/.test(getComputedStyle(viewportStyler()).overflowX);
  return overflows ? scrollWidth - clientWidth : 0;
}

/** A box's sides, measured from the edge at which the page's lines start. @param {Area} box @returns {{near: number, far: number}} */
function sidesOf({ left, right }) {
  if (!runsLeftward()) return { near: left + scrollX, far: right + scrollX };
  const start = document.documentElement.getBoundingClientRect().right;
  return { near: start - right, far: start - left };
}

/** How far an element reaches, with what spills from it. @param {Element} el @returns {number} */
function farEndOf(el) {
  const { near, far } = sidesOf(el.getBoundingClientRect());
  const spills = el.scrollWidth > el.clientWidth && !clipsContent(el, getComputedStyle(el));
  return spills ? Math.max(far, near + el.scrollWidth) : far;
}

/** The nodes that are laid out in an element. @param {Element} el @returns {Node[]} */
function laidOutIn(el) {
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  const nodes = assigned.length ? assigned : [...(shadowOf(el) ?? el).childNodes];
  return nodes.flatMap((node) => {
    if (!(node instanceof Element)) return node instanceof Text ? [node] : [];
    const { display, position } = getComputedStyle(node);
    if (display === "contents") return laidOutIn(node);
    return display === "none" || position === "fixed" ? [] : [node];
  });
}

/** @param {number} length @returns {string} */
function inPixels(length) {
  return `${Math.round(length)} px`;
}

/** The rule of an element's own that takes it past a limit. @param {Element} el @param {number} limit @returns {Reason | undefined} */
function ownExcess(el, limit) {
  const style = getComputedStyle(el), box = el.getBoundingClientRect(), parent = drawnParent(el);
  const { near, far } = sidesOf(box), around = sidesOf((parent ?? el).getBoundingClientRect());
  // The typed map has a length as it was written, where the style has what layout made of it.
  const written = (/** @type {string} */ property) => String(el.computedStyleMap().get(property));
  const isFixed = (/** @type {string} */ property) => /^[\d.]+px$/.test(written(property)) && parseFloat(written(property)) >= parseFloat(style.width) - 1;
  const wide = `is ${inPixels(box.width)} wide`, padded = style.boxSizing === "content-box" && parseFloat(style.width) < box.width - 1;
  const padding = padded && far - box.width + parseFloat(style.width) <= limit ? ["box-sizing", "padding-left", "padding-right"] : [];
  const how = padding.length ? `${wide}, as content-box adds its padding and border to its width` : wide;
  const isPlaced = style.position === "absolute" || style.transform !== "none" || style.translate !== "none" ||
    (style.position === "relative" && parseFloat(style.left) !== 0);
  const fitsInPlace = around.near + parseFloat(getComputedStyle(parent ?? el).paddingInlineStart) + box.width <= limit;
  const leavesParent = far > around.far + 1;
  // It only follows the far edge of a parent that something else has stretched.
  if (fitsInPlace && !leavesParent) return undefined;
  if (isPlaced && fitsInPlace) return because(`is placed out to ${inPixels(far)}`, el, [...PLACING, "width"]);
  // The width of a small box is not why it stands where it does.
  if (box.width + parseFloat(style.marginInlineStart) < pageScroller().clientWidth / 4) return undefined;
  if (isFixed("min-width")) return because(how, el, ["min-width", ...padding]);
  if (isFixed("flex-basis") && style.flexShrink === "0") return because(`${wide} and cannot shrink`, el, ["flex-basis", "flex-shrink"]);
  const margins = near - around.near > 1 && fitsInPlace ? ["margin-left", "margin-right"] : [];
  const shrink = style.flexShrink === "0" ? ["flex-shrink"] : [];
  const isSized = isFixed("width") || (leavesParent && written("width") !== "auto" && !/table/.test(style.display));
  const unbounded = el.matches(REPLACED) && style.maxWidth === "none" ? ", with no max-width" : "";
  if (isSized) return because(how + unbounded, el, ["width", ...padding, ...margins, ...shrink]);
  if (unbounded && written("width") === "auto") return because(wide + unbounded, el, []);
  const margin = runsLeftward() ? "margin-left" : "margin-right", pull = parseFloat(style.getPropertyValue(margin));
  return leavesParent && pull < 0 && far + pull <= limit ? because("is widened by a negative margin", el, [margin]) : undefined;
}

/** Why the text of an element passes a limit, if it could not have wrapped. @param {Element} el @param {Text} node @param {number} limit @returns {Reason | undefined} */
function textExcess(el, node, limit) {
  range.selectNodeContents(node);
  const box = range.getBoundingClientRect();
  if (!box.width || sidesOf(box).far <= limit) return undefined;
  // A short word or line is only the last straw.
  const isShort = (/** @type {number} */ width) => width < pageScroller().clientWidth / 2;
  if (getComputedStyle(el).textWrapMode === "nowrap") {
    return { ...because(`has a line of ${inPixels(box.width)} that may not wrap`, el, ["text-wrap-mode"]), weak: isShort(box.width) };
  }
  const block = lineageOf(el).find((up) => getComputedStyle(up).display !== "inline") ?? el;
  const room = limit - sidesOf(block.getBoundingClientRect()).near - parseFloat(getComputedStyle(block).paddingInlineStart);
  for (const word of node.data.slice(0, 20000).matchAll(/[^\s-]{8,}/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const [{ width } = { width: 0 }, nextLine] = range.getClientRects();
    if (nextLine || !width || width <= room) continue;
    return { ...because(`has a word of ${inPixels(width)} that cannot break, with no overflow-wrap: anywhere`, el, []), weak: isShort(width) };
  }
  return undefined;
}

/** Why an element keeps its children side by side, if it does. @param {Element} el @param {Element[]} children @returns {Reason | undefined} */
function rowExcess(el, children) {
  const style = getComputedStyle(el), count = children.length;
  if (count < 2) return undefined;
  if (style.display === "table-row") return because(`has ${count} columns that do not fit, and is in no scroller`, el.closest("table") ?? el, []);
  if (style.display.endsWith("grid") && style.gridTemplateColumns.includes(" ")) return because("has columns that do not fit", el, ["grid-template-columns", "grid-auto-columns", "column-gap"]);
  if (style.display.endsWith("flex") && style.flexDirection.startsWith("row") && style.flexWrap === "nowrap") {
    return because(`has ${count} items in a row that neither shrink enough nor wrap`, el, ["display", "flex-wrap", "column-gap"]);
  }
  const isLine = style.textWrapMode === "nowrap" && children.every((child) => getComputedStyle(child).display.startsWith("inline"));
  return isLine ? because(`has ${count} items on a line that may not wrap`, el, ["text-wrap-mode"]) : undefined;
}

/** Why what is in an element passes a limit. @param {Element} el @param {number} limit @returns {Reason[]} */
function contentExcess(el, limit) {
  const nodes = laidOutIn(el), children = nodes.filter((node) => node instanceof Element);
  const inFlow = children.filter((child) => getComputedStyle(child).position !== "absolute");
  const excess = inFlow.reduce((most, child) => Math.max(most, sidesOf(child.getBoundingClientRect()).far - limit), 0);
  const tracks = String(el.computedStyleMap().get("grid-template-columns"));
  const hasFixedTracks = getComputedStyle(el).display.endsWith("grid") && /[1-9][\d.]*(?:px|%)/.test(tracks);
  const columns = hasFixedTracks && excess > 0 ? because("has columns that do not fit", el, ["grid-template-columns", "column-gap"]) : undefined;
  const row = excess > 0 ? rowExcess(el, inFlow) ?? columns : undefined;
  if (!row) {
    const inText = nodes.flatMap((node) => (node instanceof Text && textExcess(el, node, limit)) || []);
    return [...inText, ...children.flatMap((child) => excessOf(child, limit))];
  }
  // In a row the last item sticks out, whichever is at fault. One that takes most of the room is.
  const widthOf = (/** @type {Element} */ child) => child.getBoundingClientRect().width;
  const room = limit + excess - sidesOf(el.getBoundingClientRect()).near;
  const large = inFlow.filter((child) => widthOf(child) > room / 2);
  const inside = large.flatMap((child) => excessOf(child, sidesOf(child.getBoundingClientRect()).far - excess));
  return inside.some((reason) => !reason.weak) ? inside.map((reason) => ({ ...reason, pushes: true })) : [{ ...row, weak: !hasFixedTracks }];
}

/** Why an element, or something in it, passes a limit. It finds nothing in one that is only stretched. @param {Element} el @param {number} limit @returns {Reason[]} */
function excessOf(el, limit) {
  const style = getComputedStyle(el), { far } = sidesOf(el.getBoundingClientRect());
  // An inline box does not tell what spills from it.
  const mayHideSpill = style.display === "inline" && el.childElementCount > 0;
  if ((farEndOf(el) <= limit && !mayHideSpill) || outOfTime()) return [];
  const sticksOut = far > limit, own = sticksOut ? ownExcess(el, limit) : undefined;
  if (own) return [own];
  const scrollsItself = clipsContent(el, style) && el.scrollWidth > el.clientWidth + 1;
  const inset = sticksOut ? parseFloat(style.paddingInlineEnd) + parseFloat(style.borderInlineEndWidth) : 0;
  const reasons = scrollsItself || el.matches(REPLACED) ? [] : contentExcess(el, limit - inset);
  const pseudo = !reasons.length && farEndOf(el) > Math.max(far, limit) ? placedPseudo(el) : undefined;
  if (pseudo) return [{ ...because(`has a ${pseudo} that sticks out`, el, [...PLACING, "width"]), pseudo }];
  const parent = drawnParent(el);
  if (!sticksOut || !parent || far <= sidesOf(parent.getBoundingClientRect()).far + 1) return reasons;
  if (!reasons.length) {
    const { width } = el.getBoundingClientRect();
    return [{ ...because(`is ${inPixels(width)} wide and sticks out of its parent`, el, ["width", "min-width", "text-wrap-mode"]), weak: true }];
  }
  const isItem = /flex|grid/.test(getComputedStyle(parent).display) && style.minWidth === "auto";
  // Letting the item shrink is no cure for what has a width of its own.
  return reasons.map((reason) => (isItem && !/width|flex|columns/.test(reason.properties.join()) ? { ...reason, item: el } : reason));
}

/** The ::before or ::after of an element that is laid over other things. @param {Element} el @returns {string | undefined} */
function placedPseudo(el) {
  return ["::after", "::before"].find((pseudo) => {
    const { content, position, display } = getComputedStyle(el, pseudo);
    return content !== "none" && display !== "none" && /absolute|fixed/.test(position);
  });
}

/** The causes of the page's overflow, one for each kind of element. @returns {Reason[]} */
function overflowCauses() {
  const limit = pageScroller().clientWidth + 0.5;
  let reasons = excessOf(document.documentElement, limit);
  // An absolute box is no part of the overflow of the parents that do not hold it.
  for (const el of reasons.length ? [] : everyElement("*")) {
    const isLoose = getComputedStyle(el).position === "absolute" && farEndOf(el) > limit && !clippersOf(el).length;
    if (isLoose) reasons.push(...excessOf(el, limit));
  }
  // The weak ones are dropped if another accounts for most of the distance.
  const strong = reasons.filter((reason) => !reason.weak), halfway = limit + sidewaysScroll() / 2;
  if (strong.some(({ el, pushes }) => pushes || farEndOf(el) > halfway)) reasons = strong;
  reasons.sort((a, b) => farEndOf(b.el) - farEndOf(a.el));
  const kinds = Map.groupBy(reasons, ({ el, properties }) => tagOf(el) + properties);
  return Array.from(kinds.values(), ([widest]) => widest).slice(0, MAX_CAUSES);
}

/** Names what makes the page wider than the viewport. @returns {string[]} */
function overflowNote() {
  if (!sidewaysScroll()) return [];
  const { scrollWidth, clientWidth } = pageScroller();
  const names = searchFor(SEARCH_TIME, overflowCauses, NOTE_STEPS).map(({ el }) => describeBox(el));
  return [`the page overflows the ${clientWidth} px width, to ${scrollWidth} px${names.length ? `: ${names.join(", ")}` : ""}`];
}

/** @returns {Finding[]} */
function findOverflow() {
  const distance = sidewaysScroll();
  if (!distance) return [];
  const lead = `scrolls sideways by ${inPixels(distance)} at a width of ${inPixels(pageScroller().clientWidth)}`;
  const findings = overflowCauses().map(({ text, el, properties, pseudo, item }, i) => {
    const held = item ? `; ${item === el ? "it" : tagOf(item)} is a flex or grid item, which needs min-width: 0 to shrink` : "";
    return { text: `${i ? "also too wide" : lead}: ${mention(el)} ${text}${held}`, rules: [cite(el, properties, pseudo)] };
  });
  return findings.length ? findings : [{ text: `${lead}; the cause was not found` }];
}
