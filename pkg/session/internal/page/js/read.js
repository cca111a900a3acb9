// Reads the document: runs the walk, then works out what is in view, what is
// covered and what scrolls.

/** A page with fewer elements is read afresh every time, which also catches changes that raise no event. */
const SMALL_PAGE = 3000;
const MAX_PANES = 8;
/** How many pairs of a control and a positioned box a reading compares, as each may need the browser to test all the boxes. */
const MAX_PAIRS = 1_000_000;

/** What the last reading of a large page depended on; "" after a small one. */
let lastStamp = "";
/** The fields of the last reading, whose values a script can change unseen. @type {Element[]} */
let lastFields = [];

/** The caller's selectors, for this reading. @type {string[]} */
let selectors = [];
/** How many readings found the document changed. */
let revision = 0;

/** @param {Area} view @returns {string} */
function stampOf(view) {
  const { scrollWidth, scrollHeight } = document.documentElement;
  return JSON.stringify([view, selectors, scrollX, scrollY, scrollWidth, scrollHeight, location.href,
    lastFields.map((el) => [valueOf(el), /** @type {HTMLInputElement} */ (el).checked])]);
}

/** @param {Document | ShadowRoot} root */
function enterRoot(root) {
  if (root instanceof ShadowRoot) {
    shadowRoots.push(root);
    addStyled(root);
  }
  watch(root);
  hearAnimations(root);
  for (const el of root.querySelectorAll(MARKS)) markedElements.add(el);
  selectors.forEach((selector, i) => {
    for (const match of root.querySelectorAll(selector)) {
      const el = standInFor(match) ?? match;
      selected.set(el, [...(selected.get(el) ?? []), i]);
    }
  });
  indexLabels(root);
  readSheets(root);
}

/**
 * Returns the document's Snapshot as JSON, or "" if the last one still holds.
 * @param {Area | null} clip the part of a frame that its parent shows
 * @param {boolean} held whether Go still has the last one
 * @param {string[] | null} wanted valid selectors, whose matches are marked
 * @returns {string}
 */
function read(clip, held, wanted) {
  selectors = wanted ?? [];
  const view = clip ? overlap(clip, viewportArea()) : viewportArea();
  if (doubted) doubted.landmarks = landmarksOf(doubted.el, MAX_LANDMARKS);
  if (held && !mutated && !restyled && lastStamp && lastStamp === stampOf(view)) return "";
  elementOfId = new Map();
  wireOf = new Map();
  labelsByField = new Map();
  heard = new Map();
  selected = new Map();
  markedElements = new Set();
  droppedElements = new Set();
  revealedByHover = new Set();
  drawnOn = new Set();
  sheetsUnread = false;
  ruleCount = 0;
  shadowRoots = [];
  suspects = [];
  askHook("listeners");
  enterRoot(document);
  styled = findStyled();
  pseudosLeft = MAX_PSEUDOS;
  if (mutated) revision++;
  mutated = restyled = false;

  const walk = new Walk(), { snap } = walk, top = document.documentElement;
  if (!top) return encode(snap);
  const reach = scrollableArea(document.scrollingElement ?? top, viewportArea(), getComputedStyle(document.body ?? top), 1);
  /** @type {Scope} */
  const scope = {
    block: top, group: 0, heading: 0, sectioned: false, grid: undefined, column: -1, header: "", arranges: false, preformatted: false, drawing: false,
    view, clip: view, absoluteClip: view, reach, absoluteReach: reach, off: false, whole: false, passed: null, fixed: false, visible: true, transparent: false, away: false, indented: false, tiny: false, revealable: false,
    cursor: "auto", inert: false, inControl: false, owner: undefined, delegated: 0, list: undefined,
  };
  walk.child(top, scope);
  walk.flow.flush(scope);
  snap.groups[3] = snap.texts.length;
  const wall = findWall(walk);
  finishFrames(walk, finishControls(walk, wall), wall);
  finishPanes(walk, view, wall, Boolean(clip));
  if (walk.truncated) snap.notes.push("the page is too large or too deeply nested, and part of it was not read");
  if (walk.pairs > MAX_PAIRS) snap.notes.push("so many boxes are in view that some covered controls may not be marked so");
  if (!clip) snap.notes.push(...overflowNote());
  snap.revision = revision;
  snap.back = !clip && canGoBack();
  snap.busy = !clip && showsLoading();
  snap.overlay = clip ? "" : overlayError();
  snap.suspects = suspects.length;
  lastFields = walk.found.filter((f) => f.el.localName !== "a").map((f) => f.el);
  lastStamp = walk.elements < SMALL_PAGE ? "" : stampOf(view);
  return encode(snap);
}

/** The browser tells a page only of the pages before it that are on its own site. @returns {boolean} */
function canGoBack() {
  const fromElsewhere = document.referrer !== "" && !document.referrer.startsWith(location.origin) && history.length > 1;
  return Reflect.get(globalThis, "navigation")?.canGoBack || fromElsewhere;
}

/**
 * One character past ASCII nearly doubles the time that the protocol takes over
 * a string, so those are escaped unless there are many.
 * @param {Snapshot} snap @returns {string}
 */
function encode(snap) {
  // As text, the runs are decoded several times as fast.
  const json = JSON.stringify({ ...snap, runs: snap.runs.join(";") });
  if (new TextEncoder().encode(json).length > 1.05 * json.length) return json;
  return json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @typedef {{el: Element, name: string, modal: boolean} | undefined} Wall */

/** Finds the modal dialog or backdrop that stands before the whole page. @param {Walk} walk @returns {Wall} */
function findWall({ overlays }) {
  const modal = overlays.findLast(({ el }) => el.matches("dialog:modal"));
  if (modal) return { el: modal.el, name: describeElement(modal.el), modal: true };
  const backdrop = overlays.findLast(({ el, box, fixed }) =>
    fixed && box.width >= 0.95 * innerWidth && box.height >= 0.95 * innerHeight && !(Number(getComputedStyle(el).zIndex) < 0) &&
    [0.03, 0.97].every((f) => holds(el, elementAt({ x: f * innerWidth, y: f * innerHeight }))));
  return backdrop && { el: backdrop.el, name: describeElement(backdrop.el), modal: false };
}

/** What stands before something that is out of view. @param {Wall} wall @param {Element} el @param {Scope} scope @returns {string} */
function behindWall(wall, el, scope) {
  if (wall && (wall.modal ? !holds(wall.el, el) : !scope.fixed)) return wall.name;
  return scope.inert ? wall?.name ?? "another part of the page" : "";
}

/**
 * Adds state and position to the controls, and returns for each index into
 * walk.found the number of controls kept before it.
 * @param {Walk} walk @param {Wall} wall @returns {number[]}
 */
function finishControls(walk, wall) {
  const { snap } = walk;
  /** @type {Map<HTMLFormElement, number>} */
  const forms = new Map();
  /** @param {HTMLFormElement} form */
  const formNumber = (form) => forms.get(form) ?? /** @type {number} */ (forms.set(form, snap.forms.push(describeForm(form))).get(form));
  const kept = [], focused = document.hasFocus() ? focusedElement() : null;
  // A widget's label listens for a click only to pass it on.
  const widgets = walk.found.filter(({ wire, el }) => markedElements.has(el) && (isField(wire) || wire.a & CAN_SELECT));
  const labels = new Set(widgets.flatMap(({ el }) => el.ariaLabelledByElements ?? []));
  for (const found of walk.found) {
    kept.push(snap.controls.length);
    found.dropped ||= found.wire.r === "clickable" && labels.has(found.el);
    if (found.dropped || !placeControl(found, walk, wall)) continue;
    const { wire, el } = found;
    readState(found, formNumber);
    if (!wire.n) {
      wire.n = guessName(found, walk.flow.pieces);
      wire.guessed = true;
    }
    const plainLink = wire.r === "link" && wire.n === found.words && HAS_WORD.test(wire.n);
    const aliases = plainLink ? [] : aliasesOf(found, walk);
    if (aliases.length) wire.aliases = aliases;
    if (el === focused || (wire.a & CAN_TYPE && holds(el, focused))) wire.focused = true;
    snap.controls.push(wire);
    wireOf.set(el, wire);
  }
  kept.push(snap.controls.length);
  for (const run of snap.runs) {
    for (let i = 3; i < run.length; i += 3) {
      const index = run[i + 1];
      if (run[i] <= CONTROL_END) run[i + 1] = kept[index + 1] > kept[index] ? kept[index] : -1;
    }
  }
  return kept;
}

/** Sets whether a control is in view or covered. It returns false for one that nobody can see. @param {Found} found @param {Walk} walk @param {Wall} wall */
function placeControl({ wire, el, scope }, walk, wall) {
  if (wire.r === "file" && !labelsOf(el).length && !el.checkVisibility()) return true;
  const box = scope.off && wire.n ? undefined : facesOf(el)[0].getBoundingClientRect();
  if (box && box.width * box.height === 0 && !el.firstElementChild && !isCaretField(el)) return false;
  let cover = "";
  if (!box || !meets(box, scope.clip)) cover = behindWall(wall, el, scope);
  else if (wall || scope.transparent || scope.inert || mayBeCovered(el, box, walk)) {
    const { spot, cover: on } = aim(el, scope.clip);
    const isDecoy = (scope.transparent && !isField(wire)) || el.matches("[aria-hidden=true][readonly]");
    if (!spot && isDecoy) return false;
    if (!isSeen(scope) && !spot && !labelsOf(el).length && !wall) return true;
    // What lies under a sticky bar can be scrolled out from under it.
    const bar = on && !wall && !scope.fixed && walk.overlays.some((o) => o.fixed && holds(o.el, on)) && canScrollPast(box);
    if (!spot && !bar) cover = behindWall(wall, el, scope) || (on && !holds(on, el) ? describeElement(on) : "");
    if (spot || !bar) wire.view = true;
  } else wire.view = true;
  if (cover) wire.cover = cover;
  return true;
}

/** Whether a positioned box meets a control. Past MAX_PAIRS that is left for an action to find. @param {Element} el @param {DOMRect} box @param {Walk} walk @returns {boolean} */
function mayBeCovered(el, box, walk) {
  walk.pairs += walk.overlays.length;
  return walk.pairs <= MAX_PAIRS && walk.overlays.some((o) => meets(o.box, box) && !holds(o.el, el));
}

/** Whether the page can move a box toward the middle of the viewport. @param {DOMRect} box @returns {boolean} */
function canScrollPast(box) {
  return box.top < innerHeight / 2 ? scrollY > 0 : scrollY + innerHeight < document.documentElement.scrollHeight - box.height;
}

/** @param {Walk} walk @param {number[]} kept @param {Wall} wall */
function finishFrames(walk, kept, wall) {
  for (const [mark, { el, scope, group, passage, control }] of walk.frames.entries()) {
    const box = el.getBoundingClientRect();
    if (box.width <= 2 || box.height <= 2) continue;
    const seen = overlap(box, scope.clip), { x, y, scale } = frameOrigin(el);
    const { spot, cover } = aim(el, scope.clip);
    walk.snap.frames.push({
      frame: frameIdOf.get(el) ?? "", mark, group, passage, control: kept[control], origin: { x: Math.round(x), y: Math.round(y) },
      clip: { left: (seen.left - x) / scale, top: (seen.top - y) / scale, right: (seen.right - x) / scale, bottom: (seen.bottom - y) / scale },
      cover: spot ? "" : behindWall(wall, el, scope) || (cover ? describeElement(cover) : ""),
    });
    idOf(el);
  }
}

/** @param {Element} el @returns {{up: boolean, down: boolean}} */
function roomToScroll(el) {
  const room = el.scrollHeight - el.clientHeight;
  // A reversed column, as chats use, counts from its end.
  const top = getComputedStyle(el).flexDirection === "column-reverse" ? el.scrollTop + room : el.scrollTop;
  return { up: top > 1, down: top < room - 1 };
}

/** Whether a person can scroll the document itself. @returns {boolean} */
function pageScrolls() {
  const root = getComputedStyle(document.documentElement).overflowY;
  const overflow = root === "visible" && document.body ? getComputedStyle(document.body).overflowY : root;
  const { up, down } = roomToScroll(document.scrollingElement ?? document.documentElement);
  return overflow !== "hidden" && overflow !== "clip" && (up || down);
}

/** The panes of the last reading, largest first. @type {Element[]} */
let lastPanes = [];

/** @param {Walk} walk @param {Area} view @param {Wall} wall @param {boolean} framed */
function finishPanes({ snap, panes }, view, wall, framed) {
  if (pageScrolls()) snap.panes.push({ id: framed ? idOf(document.documentElement) : 0, name: "", ...roomToScroll(document.scrollingElement ?? document.documentElement) });
  /** @param {{el: Element}} pane */
  const size = ({ el }) => el.clientWidth * el.clientHeight * (meets(el.getBoundingClientRect(), view) ? 1000 : 1);
  const largest = panes.filter(({ el }) => !wall?.modal || holds(wall.el, el)).sort((a, b) => size(b) - size(a)).slice(0, MAX_PANES);
  lastPanes = largest.map(({ el }) => el);
  for (const { el, group } of largest) {
    const name = ariaName(el) || wordsOf(el.id) || (/^(?:main|nav|aside|dialog)$/.test(el.localName) ? el.localName : "") ||
      wordsOf(el.getAttribute("class")) || cut(snap.texts[snap.groups[4 * group + 2]] ?? "", MAX_NAME);
    snap.panes.push({ id: idOf(el), name, ...roomToScroll(el) });
    snap.scrolled ||= el.scrollTop > 0;
  }
}
