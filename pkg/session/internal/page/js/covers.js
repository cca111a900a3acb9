// Finds the controls that a click cannot reach, and what is in the way.

const LAYERS = `${DIALOGS},[role=menu],[role=listbox],[role=tooltip],:popover-open`;
/** How many controls may be scrolled to, to see what lies on them. */
const MAX_TRIALS = 30;

/** @param {Element} el @returns {boolean} */
function isPinned(el) {
  return lineageOf(el).some((up) => /fixed|sticky/.test(getComputedStyle(up).position));
}

/** What a click on the middle of an element's visible part hits instead of it. @param {Element} el @returns {{hit?: Element, inView: boolean}} */
function hitInstead(el) {
  if (!meets(facesOf(el)[0].getBoundingClientRect(), viewportArea())) return { inView: false };
  const view = clippersOf(el).reduce((area, clipper) => overlap(area, clipper.getBoundingClientRect()), viewportArea());
  const box = [...facesOf(el)[0].getClientRects()].find((line) => hasSpot(view, centreOf(line)));
  const hit = box && elementAt(centreOf(box));
  if (!hit) return { inView: false };
  // What is seen to cover a part leaves the rest to be clicked.
  const isReached = holds(el, hit) || operates(el, hit) || ((holds(hit, el) || !isInvisible(hit)) && aim(el, view).spot);
  return { hit: isReached ? undefined : hit, inView: true };
}

/** Scrolls to an element, looks, and scrolls back before the page can draw. @param {Element} el @returns {Element | undefined} */
function hitOnceScrolledTo(el) {
  const places = [...lineageOf(el), pageScroller()].map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { hit } = hitInstead(el);
  for (const { pane, left, top } of places) {
    if (pane.scrollLeft !== left || pane.scrollTop !== top) pane.scrollTo({ left, top, behavior: "instant" });
  }
  return hit;
}

/** The box that was put in the way: the outermost positioned one that holds what was hit, and not the control. @param {Element} hit @param {Element} el @returns {Element} */
function coverAround(hit, el) {
  const apart = lineageOf(hit).filter((up) => !holds(up, el));
  return apart.findLast((up) => /absolute|fixed|sticky/.test(getComputedStyle(up).position)) ?? apart.find(isMoved) ?? hit;
}

/** Whether a person sees nothing of what takes the click. @param {Element} hit @returns {boolean} */
function isInvisible(hit) {
  if (!hit.checkVisibility(SEEN)) return true;
  const layers = lineageOf(hit), placed = layers.findIndex(isMoved), pseudo = placedPseudo(hit);
  if (pseudo) return !hasBackground(getComputedStyle(hit, pseudo)) && !hasBackground(getComputedStyle(hit));
  const draws = (/** @type {Element} */ up) => up instanceof SVGElement || up.matches(REPLACED) || hasBackground(getComputedStyle(up)) || getComputedStyle(up).backdropFilter !== "none";
  return !wordsBox(hit) && !layers.slice(0, Math.max(placed, 0) + 1).some(draws);
}

/** @param {Element} el @returns {boolean} */
function fillsView(el) {
  const { width, height } = el.getBoundingClientRect(), { clientWidth, clientHeight } = pageScroller();
  return width >= 0.9 * clientWidth && height >= 0.8 * clientHeight && isPinned(el);
}

/** The dialogs, menus and tooltips that are open above the page. @returns {Element[]} */
function openLayers() {
  const floats = (/** @type {Element} */ el) => lineageOf(el).slice(0, 5).some((up) => /absolute|fixed/.test(getComputedStyle(up).position));
  return [...everyElement(LAYERS)].filter((el) => floats(el) && !whyUnseen(el));
}

/** Whether the page means something to lie on a control. @param {Element} hit @param {Element} el @param {Element[]} layers @returns {boolean} */
function coversOnPurpose(hit, el, layers) {
  const cover = coverAround(hit, el), above = layers.filter((layer) => !holds(layer, el));
  if (above.some((layer) => holds(cover, layer) || holds(layer, cover) || fillsView(cover) || layer.matches(":modal"))) return true;
  if (el instanceof HTMLAnchorElement && hit.closest("a")?.href === el.href) return true;
  if (isInvisible(hit)) return false;
  // A dialog with no role is known by the controls on its backdrop.
  if (fillsView(cover)) return [...wireOf.keys()].some((other) => isPinned(other) && aim(other, viewportArea()).spot);
  const isDropdown = Boolean(cover.parentElement?.querySelector(":scope > [aria-expanded=true]"));
  // A floating label, or the face that a widget draws on its field.
  const isFace = el.matches("input,select,textarea") && isField(/** @type {WireControl} */ (wireOf.get(el))) &&
    lineageOf(el).slice(1, 3).some((up) => up === drawnParent(cover) && up.clientHeight < 3 * el.clientHeight);
  return isDropdown || isFace;
}

/** Whether a control's style refuses the pointer. @param {Element} el @returns {boolean} */
function refusesPointer(el) {
  return [el, ...labelsOf(el), ...el.children].every((part) => getComputedStyle(part).pointerEvents === "none");
}

/** @param {Element} el @returns {Citation} */
function citePointer(el) {
  return cite(el, ["pointer-events"]);
}

/** @param {Element} hit @param {Element} el @returns {Finding} */
function describeCover(hit, el) {
  const cover = coverAround(hit, el), faded = lineageOf(hit).find((up) => getComputedStyle(up).opacity === "0");
  const pseudo = holds(hit, el) || !meets(hit.getBoundingClientRect(), el.getBoundingClientRect()) && !isMoved(hit) ? placedPseudo(hit) : undefined;
  const unseen = isInvisible(hit) ? ", which is invisible but takes the clicks" : "";
  const placing = [...PLACING, "z-index", ...(isMoved(cover) || pseudo ? [] : ["margin-top", "margin-left"])];
  // A control that lies behind its own parent was put there by its z-index.
  const rules = [pseudo ? cite(hit, placing, pseudo) : cite(cover, faded === cover ? [...placing, "opacity"] : placing), cite(el, ["z-index"])];
  if (faded && faded !== cover) rules.push(cite(faded, ["opacity"]));
  return { text: `covered by ${pseudo ? tagOf(hit) + pseudo : mention(cover)}${unseen}`, rules };
}

/** The boxes that may lie on a control, each where it is once the page is scrolled to its end. @returns {{el: Element, box: Area}[]} */
function possibleCovers() {
  const { scrollHeight, clientHeight, scrollTop } = pageScroller();
  const placed = [...everyElement("*")].filter((el) => /absolute|fixed/.test(getComputedStyle(el).position) || (getComputedStyle(el).position === "relative" && placedPseudo(el)));
  return placed.filter((el) => el.checkVisibility({ visibilityProperty: true }) && getComputedStyle(el).pointerEvents !== "none").map((el) => {
    const { x, y, width, height } = el.getBoundingClientRect();
    const shift = getComputedStyle(el).position === "fixed" ? scrollHeight - clientHeight - scrollTop : 0;
    return { el, box: new DOMRect(x, y + shift, width, height) };
  });
}

/** @returns {Finding[]} */
function findCovered() {
  const layers = openLayers(), covers = possibleCovers();
  /** @type {{el: Element, hit: Element}[]} */
  const covered = [];
  /** @type {Element[]} */
  const refusing = [];
  let trials = MAX_TRIALS;
  const isMeant = (/** @type {Element} */ el) => isSwitchedOff(el) || Boolean(whyUnseen(el)) || el.closest("[aria-hidden=true]") !== null;
  for (const [el, wire] of wireOf) {
    if (outOfTime()) break;
    if (wire.r === "text") continue;
    if (refusesPointer(el)) {
      const isAside = el.matches("[tabindex='-1'],[readonly],[aria-current],[aria-selected=true]") || layers.some((layer) => !holds(layer, el));
      if (!isAside && !isMeant(el)) refusing.push(el);
      continue;
    }
    let { hit, inView } = hitInstead(el);
    const box = el.getBoundingClientRect();
    const isUnderBar = hit !== undefined && isPinned(hit) && !isPinned(el) && !fillsView(coverAround(hit, el));
    const mayBeCovered = !inView && covers.some((cover) => hasSpot(cover.box, centreOf(box)) && !holds(cover.el, el) && !holds(el, cover.el));
    if (!(hit || mayBeCovered) || isMeant(el) || (hit && coversOnPurpose(hit, el, layers))) continue;
    // The page hears of any scroll, so only a control that something may lie on is scrolled to.
    if (isUnderBar && canScrollPast(box)) continue;
    if (isUnderBar || mayBeCovered) hit = trials-- > 0 && !layers.length ? hitOnceScrolledTo(el) : undefined;
    if (hit && !coversOnPurpose(hit, el, layers)) covered.push({ el, hit });
  }
  const byCover = Map.groupBy(covered, ({ el, hit }) => tagOf(coverAround(hit, el)));
  const byRefuser = Map.groupBy(refusing, (el) => tagOf(lineageOf(el).findLast((up) => getComputedStyle(up).pointerEvents === "none") ?? el));
  return [
    ...tellSome(byCover.values(), "covered", (group) => {
      const { text, rules } = describeCover(group[0].hit, group[0].el);
      return { text: `${text}: ${mentionAll(group.map(({ el }) => el))}`, rules };
    }),
    ...tellSome(byRefuser.values(), "takes no clicks", (group) => ({ text: `takes no clicks: ${mentionAll(group)}`, rules: [citePointer(group[0])] })),
  ];
}
