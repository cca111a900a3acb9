// Watches trusted pointer input arrive. The browser routes it by where things
// were last drawn, so it may reach another element, or another document.

/** How many texts of a row say which row it is. */
const MAX_LANDMARKS = 24;

const BUTTONS = "a[href],button,input,[role=button]";

/** The pointer input that is on its way, to this document or to another. @type {Press | undefined} */
let press;
/** The target that Go is reading the page again for, and its row's texts at that reading. @type {{el: Element, landmarks: string[]} | undefined} */
let doubted;
/** Its row's texts when a target was last aimed at. @type {string[]} */
let lastLandmarks = [];
/** A target whose own label changed under the pointer. If it changes back once the pointer has left, that was hovering. @type {Element | undefined} */
let relabelled;

// The browser makes no click on what was taken out of the page during the press, even if it was put back.
const removals = new MutationObserver(noteRemovals);

/** @param {MutationRecord[]} records */
function noteRemovals(records) {
  const el = press?.aim?.el;
  if (press && el) press.moved ||= records.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(el)));
}

function listenForPointer() {
  addEventListener("pointermove", noteArrival, { capture: true, passive: true });
  addEventListener("change", onFocusLeaving, true);
  addEventListener("blur", onFocusLeaving, true);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"]) {
    addEventListener(type, guardPress, true);
  }
}
// Ours come before any of the page's, which therefore never see a swallowed event.
listenForPointer();

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The first texts and values that are drawn in a node. @param {Node} node @param {number} limit @param {string[]} [texts] @returns {string[]} */
function textsIn(node, limit, texts = []) {
  const isValue = node instanceof HTMLInputElement && node.type !== "password";
  const text = (isValue ? node.value : node.nodeValue)?.trim();
  if (text) texts.push(text);
  const children = [...(node instanceof Element && shadowOf(node)?.childNodes) || [], ...node.childNodes];
  for (const child of children) {
    if (texts.length < limit) textsIn(child, limit, texts);
  }
  return texts;
}

/** The texts that say what an element is, and in which row. @param {Element} el @param {number} limit @returns {string[]} */
function landmarksOf(el, limit) {
  return textsIn(rowOf(el) ?? el, limit, [el.ariaLabel ?? ""]);
}

/** The landmarks that are gone. @param {NonNullable<Press["aim"]>} aim @returns {string[]} */
function lostLandmarks({ el, landmarks }) {
  const present = landmarksOf(el, 4 * MAX_LANDMARKS);
  return landmarks.filter((text) => !present.includes(text));
}

/**
 * Starts to watch for the pointer at a spot on subject.
 * @param {Spot} spot @param {Purpose} purpose
 * @param {boolean} again whether this action has aimed before. Go found the row the same both times, so a text that differs is no landmark.
 * @returns {boolean} false if input there goes to an embedded document
 */
function expectPointer(spot, purpose, again) {
  const el = subject;
  const hit = elementAt(spot);
  if (!el || !hit || hit.matches("iframe,frame,object,embed")) return false;
  listenForPointer(); // document.open() drops listeners.
  const present = doubted?.el === el ? doubted.landmarks : landmarksOf(el, MAX_LANDMARKS);
  const label = textsIn(el, MAX_LANDMARKS, [el.ariaLabel ?? ""]);
  const lasts = (/** @type {string} */ text) => lastLandmarks.includes(text) && !(relabelled === el && label.includes(text));
  const landmarks = again ? present.filter(lasts) : present;
  relabelled = again ? relabelled : undefined;
  lastLandmarks = present;
  doubted = undefined;
  press = { purpose, aim: { el, spot, hit, landmarks, label }, presses: 0, obstacle: "" };
  return true;
}

/** Withholds the next press here, as it is meant for another document. */
function expectNoPress() {
  listenForPointer();
  press = { purpose: "click", presses: 0, obstacle: "" };
}

/** @param {PointerEvent} event */
function noteArrival(event) {
  if (!press?.aim || !event.isTrusted) return;
  const { el, spot } = press.aim;
  const at = { x: event.clientX, y: event.clientY };
  // A frame that is skewed or zoomed gets the pointer a little off.
  press.arrived = Math.hypot(at.x - spot.x, at.y - spot.y) < 2 || operates(el, elementAt(at));
}

/** @returns {Reach} */
function pointerArrival() {
  return { missed: !press?.arrived };
}

/** Says why the button must not go down on hit, or returns "". @param {Press} press @param {Element | null} hit @returns {string} */
function obstacleTo({ aim, presses }, hit) {
  if (!aim) return "another frame came under the pointer";
  const { el } = aim;
  // The first click of two may redraw its target, or put an editor in it.
  if (presses > 0 && (holds(el, hit) || (!el.isConnected && hit?.textContent === aim.hit.textContent))) return "";
  // What has appeared inside a box since it was read may be a control of its own.
  const known = hit !== null && (holds(hit, aim.hit) || el.matches("a[href],button"));
  if (!known || !operates(el, hit)) return `${hit ? describeElement(hit) : "nothing"} came under the pointer`;
  const lost = lostLandmarks(aim);
  if (!lost.length) return "";
  if (!lost.every((text) => aim.label.includes(text))) return "its row changed as the pointer arrived";
  relabelled = el;
  return "its label changed as the pointer arrived";
}

/** Says whether the button went down on the target, and leaves the guard in place. @returns {Reach} */
function pressArrival() {
  return { missed: press?.aim !== undefined && press.presses === 0 };
}

/** Lets a press through to its target, and to nothing else. @param {Event} event */
function guardPress(event) {
  if (!press || press.purpose === "hover" || !event.isTrusted || !(event instanceof MouseEvent)) return;
  const begins = event.type === "pointerdown" || (press.aim !== undefined && press.presses === 0);
  if (begins && !press.obstacle) beginPress(press, event);
  if (press.obstacle) swallow(event);
  else if (event.type === "mousedown") press.downs?.push(event);
  else if (!begins && press.purpose === "click") guardRelease(press, event);
  else if (event.type === "click") swallow(event); // A drag is no click, wherever it ends.
}

/** @param {Press} press @param {MouseEvent} event */
function beginPress(press, event) {
  const hit = elementAt({ x: event.clientX, y: event.clientY });
  press.obstacle = obstacleTo(press, hit);
  if (press.obstacle || !hit) return;
  press.presses++;
  // Text that is slotted into a control is hit as the host around it.
  const pressed = press.aim && holds(hit, press.aim.el) && shadowOf(hit) ? press.aim.el : hit;
  Object.assign(press, { pressed, downs: [event], completed: false, clicked: false });
  holdPointer(press);
  removals.observe(document, { subtree: true, childList: true });
}

/** With the pointer captured, the browser sends the release and the click to what was pressed, wherever that has moved. @param {Press} press */
function holdPointer({ purpose, pressed, downs }) {
  const down = downs?.[0];
  if (purpose !== "click" || !pressed?.isConnected || !(down instanceof PointerEvent)) return;
  for (let up = /** @type {Element | null} */ (pressed); up; up = drawnParent(up)) {
    if (up.hasPointerCapture(down.pointerId)) return;
  }
  pressed.setPointerCapture(down.pointerId);
}

/** Notes that the press, once the page had heard it, took the focus from a field. @param {Event} event */
function onFocusLeaving(event) {
  const isHeard = press?.downs?.every((down) => down.eventPhase === Event.NONE);
  if (!press?.aim || !isHeard || press.released || !event.isTrusted || !isUsable(press.aim.el)) return;
  press.blurred = true;
  holdPointer(press); // The page may have let it go.
}

/** @param {Element} el @returns {boolean} */
function isUsable(el) {
  return el.isConnected && !isDisabled(el);
}

/** Keeps the end of a click from whatever has taken its target's place. @param {Press} press @param {MouseEvent} event */
function guardRelease(press, event) {
  const { aim, pressed } = press;
  const target = event.composedPath()[0];
  // After the click come those that it causes, as a label's does.
  if (!aim || !pressed || !(target instanceof Element) || (press.clicked && event.type === "click")) return;
  // A field or a combobox changes what is around it as it takes the focus.
  if (event.type === "pointerup" && press.presses === 1 && !VALUE_ROLES.has(wireOf.get(aim.el)?.r ?? "")) {
    // The press may change the label of its own target, but leaving a field may not.
    const isAnother = lostLandmarks(aim).some((text) => press.blurred || !aim.label.includes(text));
    noteRemovals(removals.takeRecords());
    press.recycled = aim.el.isConnected && (isAnother || (press.moved && aim.el.matches(BUTTONS)));
  }
  press.released = true;
  if (event instanceof PointerEvent && target.hasPointerCapture(event.pointerId)) press.pressed = target;
  const inClosedRoot = shadowOf(target) !== null && holds(target, pressed);
  const isOwn = target === press.pressed || inClosedRoot || facesOf(aim.el).some((face) => holds(face, target));
  if (isOwn && !press.recycled) {
    press.clicked ||= event.type === "click";
    press.completed ||= isUsable(aim.el);
    return;
  }
  swallow(event);
  // The page must still hear that the button came up.
  const hearer = pressed.isConnected && !press.recycled ? pressed : document.documentElement;
  if (event.type.endsWith("up")) hearer.dispatchEvent(new PointerEvent(event.type, event));
}

/** Ends the watch, and says whether the press missed its target and why any of it was withheld. @returns {Reach} */
function releasePointer() {
  const ended = press;
  press = undefined;
  removals.disconnect();
  if (!ended || ended.purpose === "hover") return {};
  const { aim, obstacle, presses, downs = [] } = ended;
  mutated ||= obstacle !== ""; // Hovering changes a page without changing its markup.
  if (!aim || obstacle || presses === 0) return { missed: aim !== undefined && presses === 0, refused: obstacle, relabelled: relabelled !== undefined };
  if (ended.completed || ended.purpose !== "click" || downs[0].button !== 0) return {};
  // What does nothing until it is clicked has had no input.
  const hearsPress = ((heard.get(aim.el) ?? 0) & HEARS_PRESS) !== 0 || OPTION_ROLES.test(aim.el.role ?? "");
  const isRedrawn = !isUsable(aim.el) && aim.el.matches(BUTTONS);
  if (ended.blurred && presses === 1 && !hearsPress && (ended.recycled || isRedrawn)) return { missed: true, refused: "leaving the field changed it" };
  // What acts on the press alone usually says so.
  const isHandled = downs.some((down) => down.defaultPrevented) || aim.el.matches("select,[role=option]");
  return isHandled && !ended.recycled ? {} : { note: "it changed or went away while the button was down, so it got a press and no click" };
}
