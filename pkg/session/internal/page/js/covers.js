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
  // What is seen to cover a part leaves the rest to be clicked, and a line's middle need not be where its words are.
  const anySpotWillDo = holds(hit, el) || !isInvisible(hit, el) || getComputedStyle(el).display === "inline";
  const isReached = holds(el, hit) || operates(el, hit) || (anySpotWillDo && aim(el, view).spot);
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

/** Whether a person sees nothing of what takes an element's click. @param {Element} hit @param {Element} el @returns {boolean} */
function isInvisible(hit, el) {
  if (!hit.checkVisibility(SEEN)) return true;
  const pseudo = coveringPseudo(hit, el);
  if (pseudo) return !hasBackground(getComputedStyle(hit, pseudo));
  const lineage = lineageOf(hit), parts = lineage.slice(0, lineage.indexOf(coverAround(hit, el)) + 1);
  return !wordsBox(hit) && !parts.some(drawsItsBox);
}

/** @param {Element} el @returns {boolean} */
function drawsItsBox(el) {
  const style = getComputedStyle(el);
  return el instanceof SVGElement || el.matches(REPLACED) || hasBackground(style) || style.backdropFilter !== "none";
}

/** A pseudo-element is hit as its owner, which then holds the control or lies elsewhere. @param {Element} hit @param {Element} el @returns {string | undefined} */
function coveringPseudo(hit, el) {
  const isElsewhere = !isMoved(hit) && !hasSpot(hit.getBoundingClientRect(), centreOf(el.getBoundingClientRect()));
  return holds(hit, el) || isElsewhere ? placedPseudo(hit) : undefined;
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

/** Whether a click on one element goes where a click on the other would. @param {Element} hit @param {Element} el @returns {boolean} */
function doesTheSame(hit, el) {
  if (el instanceof HTMLAnchorElement) return hit.closest("a")?.href === el.href;
  const [one, other] = [hit.closest("button,input"), el].map((button) => /** @type {HTMLButtonElement | null} */ (button));
  const bothSubmit = one?.type === "submit" && other?.type === "submit" && one.form !== null && one.form === other.form;
  return bothSubmit && fills(el, one) && fills(one, el);
}

/** Whether the page means something to lie on a control. @param {Element} hit @param {Element} el @param {Element[]} layers @returns {boolean} */
function coversOnPurpose(hit, el, layers) {
  const cover = coverAround(hit, el), above = layers.filter((layer) => !holds(layer, el));
  if (above.some((layer) => holds(cover, layer) || holds(layer, cover) || fillsView(cover) || layer.matches(":modal"))) return true;
  if (doesTheSame(hit, el)) return true;
  if (isInvisible(hit, el)) return false;
  // A dialog with no role is known by the controls on its backdrop.
  if (fillsView(cover)) return [...wireOf.keys()].some((other) => isPinned(other) && aim(other, viewportArea()).spot);
  const isDropdown = Boolean(cover.querySelector(LAYERS) ?? cover.parentElement?.querySelector(":scope > [aria-expanded=true]"));
  // A floating label, or the face that a widget draws on its field.
  const isFace = el.matches("input,select,textarea") && isField(/** @type {WireControl} */ (wireOf.get(el))) &&
    lineageOf(el).slice(1, 3).some((up) => up === drawnParent(cover) && up.clientHeight < 3 * el.clientHeight);
  return isDropdown || isFace;
}

/** Whether a control's style refuses the pointer. @param {Element} el @returns {boolean} */
function refusesPointer(el) {
  const refuses = (/** @type {Element} */ part) => getComputedStyle(part).pointerEvents === "none";
  return refuses(el) && [...labelsOf(el), ...el.children].every(refuses);
}

/** @param {Element} el @returns {Citation} */
function citePointer(el) {
  return cite(el, ["pointer-events"]);
}

/** @param {Element} hit @param {Element} el @returns {Finding} */
function describeCover(hit, el) {
  const cover = coverAround(hit, el), faded = lineageOf(hit).find((up) => getComputedStyle(up).opacity === "0");
  const pseudo = coveringPseudo(hit, el);
  const unseen = isInvisible(hit, el) ? `, which is invisible${faded ? "" : " there"} but takes the clicks` : "";
  const placing = [...PLACING, "z-index", ...(isMoved(cover) || pseudo ? [] : ["margin-top", "margin-left"])];
  // A control that lies behind its own parent was put there by its z-index.
  const rules = [pseudo ? cite(hit, placing, pseudo) : cite(cover, faded === cover ? [...placing, "opacity"] : placing), cite(el, ["z-index"])];
  if (faded && faded !== cover) rules.push(cite(faded, ["opacity"]));
  return { text: `covered by ${pseudo ? tagOf(hit) + pseudo : mention(cover)}${unseen}`, rules };
}

/** The boxes that may lie on a control, each where it is once the page is scrolled to its end. @returns {{el: Element, box: Area}[]} */
function possibleCovers() {
  const { scrollHeight, clientHeight, scrollTop } = pageScroller();
  const mayCover = (/** @type {Element} */ el) => {
    const style = getComputedStyle(el);
    return /absolute|fixed/.test(style.position) && style.pointerEvents !== "none" && el.checkVisibility({ visibilityProperty: true });
  };
  return [...everyElement("*")].filter(mayCover).map((el) => {
    const { x, y, width, height } = el.getBoundingClientRect();
    const shift = getComputedStyle(el).position === "fixed" ? scrollHeight - clientHeight - scrollTop : 0;
    return { el, box: new DOMRect(x, y + shift, width, height) };
  });
}

/** Whether scrolling moves a control and not what lies on it. @param {Element} el @param {Element} hit @returns {boolean} */
function scrollsUnder(el, hit) {
  if (fillsView(coverAround(hit, el))) return false;
  const leavesBehind = (/** @type {Element} */ pane) => pane.scrollHeight > pane.clientHeight + 4 && (!holds(pane, hit) || isPinned(hit));
  return (isPinned(hit) && !isPinned(el)) || clippersOf(el).some(leavesBehind);
}

/** Whether a person is meant to use a control. @param {Element} el @returns {boolean} */
function isOffered(el) {
  return !isSwitchedOff(el) && !whyUnseen(el) && el.closest("[aria-hidden=true]") === null;
}

/** Whether a control that refuses the pointer has a reason to. @param {Element} el @param {Element[]} layers @returns {boolean} */
function refusesOnPurpose(el, layers) {
  const passesClicksOn = lineageOf(el).slice(1).some((up) => wireOf.has(up) && !refusesPointer(up));
  return passesClicksOn || el.matches("[tabindex='-1'],[readonly],[aria-current],[aria-selected=true]") || layers.some((layer) => !holds(layer, el));
}

/** Each control that is covered by mistake, with what its click hits. @param {Element[]} controls @param {Element[]} layers @returns {{el: Element, hit: Element}[]} */
function coveredAmong(controls, layers) {
  const covers = possibleCovers(), covered = [];
  let trials = layers.length ? 0 : MAX_TRIALS;
  for (const el of controls) {
    if (outOfTime()) break;
    const now = hitInstead(el), box = el.getBoundingClientRect();
    const mayBeCovered = !now.inView && covers.some((cover) => hasSpot(cover.box, centreOf(box)) && !holds(cover.el, el) && !holds(el, cover.el));
    if (!(now.hit || mayBeCovered) || !isOffered(el)) continue;
    const mayComeFree = now.hit !== undefined && scrollsUnder(el, now.hit);
    if (now.hit && mayComeFree && isPinned(now.hit) && canScrollPast(box)) continue;
    // The page hears of any scroll, so only a control that something may lie on is scrolled to.
    const needsTrial = mayComeFree || mayBeCovered;
    if (needsTrial && trials-- <= 0) continue;
    const hit = needsTrial ? hitOnceScrolledTo(el) : now.hit;
    if (hit && !coversOnPurpose(hit, el, layers)) covered.push({ el, hit });
  }
  return covered;
}

/** @returns {Finding[]} */
function findCovered() {
  const layers = openLayers();
  const controls = [...wireOf.keys()].filter((el) => wireOf.get(el)?.r !== "text");
  const { taking = [], inert = [] } = Object.groupBy(controls, (el) => (refusesPointer(el) ? "inert" : "taking"));
  const refusing = inert.filter((el) => !outOfTime() && isOffered(el) && !refusesOnPurpose(el, layers));
  const covered = coveredAmong(taking, layers);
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
