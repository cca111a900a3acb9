// Says where a drag must end. Things move out of its way, so it aims at the place that its destination had.

/** The longest that a page may want the button held before a drag begins, and its longest delay after a move. */
const MAX_HOLD = 1000, MAX_MOVE_TIMER = 300;
/** How far past the middle of a row the pointer goes, since a list reorders only then. */
const MAX_LEAD = 8;

/** @type {{el: Element, row?: Element, list?: Element, offset?: Spot, lead?: Spot} | undefined} */
let destination;

/** The icon by which an element's row is dragged, if it has one. @param {Element} el @returns {Element | undefined} */
function handleOf(el) {
  const row = rowOf(el, true) ?? el;
  const isHandle = (/** @type {Element} */ part) => isAble(part, CAN_DRAG) && !HAS_WORD.test(part.textContent ?? "");
  const handles = [...row.querySelectorAll("*")].filter(isHandle);
  const isGrabbed = GRABS.test(getComputedStyle(el).cursor) || el.matches("[draggable=true]");
  return handles.length === 1 && !isGrabbed && !isHandle(el) ? handles[0] : undefined;
}

/** Takes the reached element as the destination. */
function markDestination() {
  destination = subject && { el: subject };
}

/** Waits for the timers that the press or a move started, and for things to stop moving. @param {boolean} holding @returns {Promise<Reach>} */
async function awaitDrag(holding) {
  // What the browser will drag needs no holding, and may take that for a long press.
  const isReady = () => holding && subject?.closest("[draggable=true]");
  const longest = holding ? MAX_HOLD : MAX_MOVE_TIMER;
  const until = performance.now() + MAX_HOLD + 100;
  do await nextFrame();
  while (performance.now() < until && !isReady() && (askHook("timers") <= longest || isAnimating()));
  return {};
}

/** Where a box's content starts, in the viewport. @param {Element} box @returns {Spot} */
function contentOrigin(box) {
  const { left, top } = box.getBoundingClientRect();
  return box === document.scrollingElement ? { x: left, y: top } : { x: left - box.scrollLeft, y: top - box.scrollTop };
}

/** The way to go past the middle of a row for the dragged one to take its place. @param {Element} row @returns {Spot} */
function leadInto(row) {
  const box = row.getBoundingClientRect();
  const neighbour = [row.previousElementSibling, row.nextElementSibling].find((other) => isAlike(row, other));
  const sideways = neighbour && standsBeside(neighbour.getBoundingClientRect(), box) && Math.abs(neighbour.getBoundingClientRect().left - box.left) > box.width / 2;
  const source = subject?.isConnected && row.parentElement?.contains(subject) ? subject : undefined;
  const sign = source && row.compareDocumentPosition(source) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1;
  return sideways ? { x: sign * Math.min(box.width / 5, MAX_LEAD), y: 0 } : { x: 0, y: sign * Math.min(box.height / 5, MAX_LEAD) };
}

/** Notes the destination's row and the way into it, while the dragged one is still in its list. */
function markRow() {
  const row = destination?.el.isConnected ? rowOf(destination.el, true) : undefined;
  if (destination && row) Object.assign(destination, { row, lead: leadInto(row) });
}

/** Notes the destination's place in its list, once the drag has begun and before the pointer comes near. */
function markPlace() {
  const { el, row, lead } = destination ?? {};
  if (!destination || !el?.isConnected || !row?.parentElement) return;
  const origin = contentOrigin(row.parentElement);
  const { left, width } = el.getBoundingClientRect();
  const box = row.getBoundingClientRect();
  // In a tall box, such as a column, the words are the place. In a row, its middle is.
  const { top, height } = lead?.x || box.height > innerHeight / 3 ? el.getBoundingClientRect() : box;
  Object.assign(destination, { list: row.parentElement, offset: { x: left + width / 2 - origin.x, y: top + height / 2 - origin.y } });
}

/** @returns {Spot | undefined} */
function placeOfDestination() {
  const { el, list, offset } = destination ?? {};
  if (list?.isConnected && offset) {
    const origin = contentOrigin(list);
    return { x: origin.x + offset.x, y: origin.y + offset.y };
  }
  const box = el?.isConnected ? el.getBoundingClientRect() : undefined;
  return box?.width ? centreOf(box) : undefined;
}

/** Brings the place away from the edges of each pane around it, where a page scrolls by itself, and returns it. @returns {Reach} */
function locateDestination() {
  const inner = destination?.list ?? destination?.el;
  if (!inner || !placeOfDestination()) return { stale: true };
  for (let pane = /** @type {Element | null} */ (inner); pane; pane = drawnParent(pane)) {
    const isPage = pane === document.scrollingElement;
    const view = isPage ? viewportArea() : pane.getBoundingClientRect();
    const { x, y } = /** @type {Spot} */ (placeOfDestination());
    const excess = (/** @type {number} */ at, /** @type {number} */ from, /** @type {number} */ to) => {
      const offCentre = at - (from + to) / 2;
      return Math.abs(offCentre) > (to - from) / 4 ? offCentre : 0;
    };
    const left = isPage || scrollsAlong(pane, true) ? excess(x, view.left, view.right) : 0;
    const top = isPage || scrollsAlong(pane, false) ? excess(y, view.top, view.bottom) : 0;
    if (left || top) pane.scrollBy({ left, top, behavior: "instant" });
  }
  return { ...placeOfDestination(), lead: destination?.lead };
}
