// Scrolls through a list that draws only the rows in view, a stretch at a time. Go reads the page in between.

/** Rows further apart than this, in pixels, have undrawn ones between them. */
const MAX_ROW_GAP = 100;
/** How long a screen may stay blank or keep changing before it is passed over. */
const MAX_SCREEN_WAIT = 1000;

/** A pane that draws nothing new for this many moves has drawn all that it has. */
const MAX_IDLE_MOVES = 3;

/** The panes still to scroll through, the present one first. @type {Lane[]} */
let lanes = [];

/** @param {Element} el @param {boolean} across @returns {boolean} */
function scrollsAlong(el, across) {
  const style = getComputedStyle(el);
  const room = across ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  return room > 1 && letsScroll(el, across ? style.overflowX : style.overflowY);
}

/** The nearest box around an element that scrolls, other than the page. @param {Element} el @param {boolean} [across] @returns {Element | undefined} */
function paneAround(el, across = false) {
  for (let up = drawnParent(el); up && up !== document.documentElement; up = drawnParent(up)) {
    if (scrollsAlong(up, across)) return up;
  }
  return undefined;
}

/**
 * Measures a lane, from the start of its view: the view's size, how far its content goes each way,
 * the stretches that the last reading found something in, and some of their words.
 * @param {Lane} lane @returns {{size: number, start: number, end: number, drawn: [number, number][], words: string}}
 */
function measure({ pane, across }) {
  const isPage = pane === document.scrollingElement;
  const view = isPage ? viewportArea() : pane.getBoundingClientRect();
  const size = across ? pane.clientWidth : pane.clientHeight;
  const length = across ? pane.scrollWidth : pane.scrollHeight;
  const scrolled = across ? pane.scrollLeft : pane.scrollTop;
  const start = scrolled < 0 || getComputedStyle(pane).flexDirection === "column-reverse" ? size - length - scrolled : -scrolled;
  const inside = [...elementOfId.values()].filter((el) => el !== pane && (isPage || holds(pane, el)));
  const boxes = inside.map((el) => el.getBoundingClientRect());
  const spans = boxes.map((box) => (across ? [box.left - view.left, box.right - view.left] : [box.top - view.top, box.bottom - view.top]));
  /** @type {[number, number][]} */
  const drawn = [];
  for (const [from, to] of spans.filter(([from, to]) => to > from && to - from < size).sort((a, b) => a[0] - b[0])) {
    const last = drawn.at(-1);
    if (last && from - last[1] <= MAX_ROW_GAP) last[1] = Math.max(last[1], to);
    else drawn.push([from, to]);
  }
  return { size, start, end: start + length, drawn, words: inside.map((el) => cut(el.textContent ?? "", 40)).join() };
}

/** Whether a lane has something drawn in view, and a stretch out of view with nothing. @param {Lane} lane @returns {boolean} */
function isWindowed(lane) {
  const { size, start, end, drawn } = measure(lane);
  const edges = [start, ...drawn.flat(), end];
  const widest = Math.max(...edges.map((edge, i) => (i % 2 && (edge <= 0 || edge > size) ? edge - edges[i - 1] : 0)));
  const least = lane.pane === document.scrollingElement ? size : MAX_ROW_GAP;
  return widest > least && drawn.some(([from, to]) => Math.min(to, size) - Math.max(from, 0) > size / 3);
}

/** @param {Element} pane @param {boolean} across @returns {Lane} */
function newLane(pane, across) {
  return { pane, across, home: across ? pane.scrollLeft : pane.scrollTop, moves: 0, idle: 0, changed: false, words: "", since: 0, readings: 0 };
}

/** Whether nothing lies over a pane, as far as it is in view. @param {Element} pane @returns {boolean} */
function isUncovered(pane) {
  if (!meets(pane.getBoundingClientRect(), viewportArea())) return true;
  const { cover } = aim(pane, viewportArea());
  return !cover || holds(pane, cover);
}

/** Chooses what to scroll through: the pane with an id, or else those that seem to hold more than they draw. @param {number} id @returns {Reach} */
function beginSweep(id) {
  const named = elementOfId.get(id);
  if (named) {
    lanes = [newLane(named, false)];
    return {};
  }
  const down = [...lastPanes.filter(isUncovered), ...pageScrolls() && document.scrollingElement ? [document.scrollingElement] : []];
  const cells = [document, ...shadowRoots].flatMap((root) => [...root.querySelectorAll("[role=grid],[role=treegrid]")]).flatMap((grid) => [...grid.querySelectorAll("[role=gridcell]")].slice(0, 50));
  const sideways = new Set(cells.flatMap((cell) => paneAround(cell, true) ?? []));
  lanes = [...[...sideways].filter(isUncovered).map((pane) => newLane(pane, true)), ...down.map((pane) => newLane(pane, false))].filter(isWindowed);
  return { missed: lanes.length === 0 };
}

/** @param {Element | null | undefined} box @param {number} left @param {number} top @returns {boolean} whether it moved */
function scrollBox(box, left, top) {
  if (!box) return false;
  const { scrollLeft, scrollTop } = box;
  box.scrollBy({ left, top, behavior: "instant" });
  return box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
}

/** @param {Lane} lane @param {number} distance @returns {boolean} whether it moved */
function scrollLane({ pane, across }, distance) {
  return across ? scrollBox(pane, distance, 0) : scrollBox(pane, 0, distance);
}

/** Shows the next stretch that has not been read, or gives the present one time to be drawn. It misses once all have been shown. @returns {Promise<Reach>} */
async function sweepOn() {
  const lane = lanes[0];
  if (!lane) return { missed: true };
  const { size, start, end, drawn, words } = measure(lane);
  const here = drawn.find(([from, to]) => from < size / 2 && to > size / 2);
  const isLast = end <= size + 1;
  const awaited = (!here || isLast) && askHook("timers") <= SHORT_TIMER;
  const unfinished = (mutated && lane.readings < 3) || awaited || (!here && lane.changed) || showsLoading();
  if (lane.moves > 0 && unfinished && performance.now() - lane.since < MAX_SCREEN_WAIT) {
    lane.readings++;
    // Reading is the slow part, so it waits for something new.
    do await nextFrame();
    while (!mutated && askHook("timers") <= SHORT_TIMER && performance.now() - lane.since < MAX_SCREEN_WAIT);
    return {};
  }
  const isNew = lane.moves > 0 && words !== lane.words;
  lane.changed ||= isNew;
  lane.idle = isNew ? 0 : lane.idle + 1;
  const distance = lane.moves === 0 && start < 0 ? start : Math.max(here?.[1] ?? 0, size) - Math.min(size / 5, MAX_ROW_GAP);
  Object.assign(lane, { moves: lane.moves + 1, since: performance.now(), readings: 1, words });
  if (lane.idle > MAX_IDLE_MOVES || !scrollLane(lane, distance)) return endLane();
  await nextFrame();
  return { scrolled: true };
}

/** Puts the present pane back where it was. @returns {Promise<Reach>} */
async function endLane() {
  const lane = lanes.shift();
  if (lane) scrollLane(lane, lane.home - (lane.across ? lane.pane.scrollLeft : lane.pane.scrollTop));
  await nextFrame();
  return {};
}
