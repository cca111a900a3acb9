// Finds where trusted input reaches a target, and scrolls to it.

/** The element that the action is aimed at. @type {Element | undefined} */
let subject;
/** The element that could last not be reached, with the time and where it was left. @type {{el: Element, at: number, top: number} | undefined} */
let blocked;

/**
 * Runs a step of an action on the element with an id.
 * @param {number} id @param {boolean} verified whether Go has just read the page again
 * @param {(el: Element) => Reach} step @returns {Reach}
 */
function withTarget(id, verified, step) {
  const el = id ? elementOfId.get(id) : document.documentElement;
  if (!verified) doubted = undefined;
  if (id && mutated && !verified) {
    doubted = el && { el, landmarks: [] };
    return { changed: true };
  }
  if (!el?.isConnected) return { stale: true };
  arm();
  subject = el;
  const before = boxOf(el);
  const result = step(el);
  const box = boxOf(el);
  return { ...result, box: subject === el ? box : boxOf(subject ?? el), moved: box.x !== before.x || box.y !== before.y };
}

/** Where a person sees an element. @param {Element} el @returns {Box} */
function boxOf(el) {
  const { x, y, width, height } = (facesOf(el)[0] ?? el).getBoundingClientRect();
  return { x, y, width, height, scrollY };
}

/** The boxes of a phrase inside el. @param {Element} el @param {string} phrase @returns {DOMRect[] | undefined} */
function boxesOfPhrase(el, phrase) {
  const wanted = phrase.toLowerCase();
  // The same letters may also be part of a longer address or code.
  const standingAlone = new RegExp(`(?<=^|[\\s("'])${wanted.replace(/[^\w\s\P{ASCII}]/gu, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}`)}(?=[)"'.,:;!?]*(?:\\s|$))`);
  const texts = document.createTreeWalker(shadowOf(el) ?? el, NodeFilter.SHOW_TEXT);
  /** @type {{fit: number, boxes?: DOMRect[]}} */
  let best = { fit: 0 };
  while (best.fit < 3 && texts.nextNode()) {
    const node = /** @type {Text} */ (texts.currentNode);
    const text = node.data.toLowerCase();
    const alone = text.search(standingAlone);
    const at = alone >= 0 ? alone : text.indexOf(wanted);
    range.selectNodeContents(node);
    if (at >= 0) {
      range.setStart(node, Math.min(at, node.length));
      range.setEnd(node, Math.min(at + wanted.length, node.length));
    }
    const isPiece = text.trim() !== "" && wanted.includes(squeeze(text));
    const fit = alone >= 0 ? 3 : isPiece ? 2 : at >= 0 ? 1 : 0;
    if (fit > best.fit && range.getClientRects().length) best = { fit, boxes: [...range.getClientRects()] };
  }
  return best.boxes;
}

/** Finds a point that hits el, scrolling only if it must. @param {Element} el @param {string} phrase @returns {Reach} */
function reach(el, phrase) {
  const attempt = () => {
    const boxes = phrase ? boxesOfPhrase(el, phrase) : undefined;
    const owner = boxes && elementAt(centreOf(boxes[0]));
    // The words may be a link or button inside the passage.
    return aim(owner && holds(el, owner) ? (subject = owner) : el, viewportArea(), boxes);
  };
  let { spot, cover } = attempt();
  // Scrolling again would keep a list from ever coming to rest.
  const isAwaited = blocked?.el === el && performance.now() - blocked.at < 200 && blocked.top === el.getBoundingClientRect().top;
  const scrolled = !spot && !isAwaited;
  for (const block of scrolled ? /** @type {const} */ (["center", "end", "start", "center"]) : []) {
    facesOf(el)[0].scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const next = attempt();
    cover ??= next.cover;
    if ((spot = next.spot)) break;
  }
  blocked = spot ? undefined : { el, at: performance.now(), top: el.getBoundingClientRect().top };
  if (!spot) return { covered: true, refused: cover && !holds(cover, el) ? `it is covered by ${describeElement(cover)}` : "it is hidden, or takes no pointer input" };
  const { width, height } = el.getBoundingClientRect();
  return { ...spot, width, height, scrolled };
}

/** @param {Element} el @returns {Reach} */
function reachEnabled(el) {
  if (isDisabled(el)) return { refused: "it is disabled" };
  // A native field that a widget stands in for has no place to be hit.
  const { width, height } = el.getBoundingClientRect();
  return width <= 2 || height <= 2 ? {} : reach(el, "");
}

/** @param {number} id @param {boolean} verified @param {string} phrase @param {Purpose} purpose @param {boolean} again @returns {Reach} */
function locate(id, verified, phrase, purpose, again) {
  return withTarget(id, verified, (el) => {
    if (purpose === "click" && isDisabled(el)) return { refused: "it is disabled" };
    const handle = purpose === "drag" ? handleOf(el) : undefined;
    let found = handle && reach(handle, "");
    if (found && !found.refused) subject = handle;
    else found = reach(el, phrase);
    return found.refused ? found : { ...found, watched: expectPointer(/** @type {Spot} */ (found), purpose, again) };
  });
}

/**
 * Turns a point in a child frame into one in this document.
 * @param {string} frameId @param {number} x @param {number} y @param {boolean} dragging whether what is dragged may lie over it
 * @returns {Reach}
 */
function through(frameId, x, y, dragging) {
  const frame = frameWithId(frameId);
  if (!frame?.isConnected) return { stale: true };
  const place = () => {
    const origin = frameOrigin(frame);
    return { x: origin.x + x * origin.scale, y: origin.y + y * origin.scale };
  };
  if (dragging && !elementAt(place())) frame.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const hit = elementAt(place());
  if (hit === frame || dragging) return place();
  return { covered: hit !== null, refused: hit ? `it is covered by ${describeElement(hit)}` : "it is out of view" };
}

/** @param {string} frameId @returns {Element | undefined} */
function frameWithId(frameId) {
  return [...elementOfId.values()].find((el) => frameIdOf.get(el) === frameId);
}

/** Turns a box in a child frame into one in this document. @param {string} frameId @param {Box} box @returns {Reach} */
function boxThrough(frameId, box) {
  const frame = frameWithId(frameId);
  if (!frame?.isConnected) return { stale: true };
  const { x, y, scale } = frameOrigin(frame);
  return { box: { x: x + box.x * scale, y: y + box.y * scale, width: box.width * scale, height: box.height * scale, scrollY } };
}

/** Brings a target to the middle of the view, through every frame. @param {number} id @param {boolean} verified @returns {Reach} */
function reveal(id, verified) {
  return withTarget(id, verified, (el) => {
    facesOf(el)[0].scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return {};
  });
}

/** Scrolls the pane that is or holds the target; with no target, the page or else its largest pane. @param {number} id @param {boolean} verified @param {number} left @param {number} top @returns {Reach} */
function scrollPane(id, verified, left, top) {
  return withTarget(id, verified, (el) => {
    const first = id || pageScrolls() ? el : lastPanes[0] ?? el;
    const pane = first !== document.documentElement && scrollsAlong(first, !top) ? first : paneAround(first, !top);
    const moved = scrollBox(pane, left, top) || ((!pane || pane === document.body) && scrollBox(document.scrollingElement, left, top));
    return moved ? {} : { note: "nothing scrolled: it is at its end" };
  });
}

/** @param {string} selector @returns {Reach} */
function matchesSelector(selector) {
  try {
    return { value: String(document.querySelector(selector) !== null) };
  } catch {
    return { refused: "it is not a valid CSS selector" };
  }
}
