// Watches trusted pointer input arrive. The browser routes it by where things
// were last drawn, so it may reach another element, or another document.

/** Where the pointer is expected, if the target is in this document. @type {Spot | undefined} */
let aimed;
let arrived = false;
/** Set while a click is on its way, to this document or to another. */
let guarding = false;
/** What the click met instead of its target, if anything. */
let intercepted = "";

function listenForPointer() {
  addEventListener("pointermove", noteArrival, { capture: true, passive: true });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"]) {
    addEventListener(type, guardClick, true);
  }
}
// Ours come before any of the page's, which therefore never see a swallowed click.
listenForPointer();

/**
 * Starts to watch for the pointer at a spot on subject.
 * @param {Spot} spot @param {boolean} click
 * @returns {boolean} false if input there goes to an embedded document
 */
function expectPointer(spot, click) {
  if (elementAt(spot)?.matches("iframe,frame,object,embed")) return false;
  listenForPointer(); // document.open() drops listeners.
  aimed = spot;
  guarding = click;
  return true;
}

/** Withholds the next click here, as it is meant for another document. */
function expectNoClick() {
  releasePointer();
  listenForPointer();
  guarding = true;
}

/** @param {PointerEvent} event */
function noteArrival(event) {
  if (!aimed || !subject || !event.isTrusted) return;
  const at = { x: event.clientX, y: event.clientY };
  // A frame that is skewed or zoomed gets the pointer a little off.
  arrived = Math.hypot(at.x - aimed.x, at.y - aimed.y) < 2 || operates(subject, elementAt(at));
}

/** @returns {Reach} */
function pointerArrival() {
  return { missed: !arrived };
}

/** Swallows a click that does not begin on its target. @param {Event} event */
function guardClick(event) {
  if (!event.isTrusted || !(event instanceof MouseEvent)) return;
  if (guarding && (aimed || event.type === "pointerdown")) {
    guarding = false;
    const hit = elementAt({ x: event.clientX, y: event.clientY });
    if (!aimed) intercepted = "another frame";
    else if (!subject || !operates(subject, hit)) intercepted = hit ? describeElement(hit) : "nothing";
  }
  if (intercepted) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** Ends the watch, and says whether a click missed its target and what was swallowed. @returns {Reach} */
function releasePointer() {
  const outcome = { missed: Boolean(aimed && (guarding || intercepted)), refused: intercepted };
  aimed = undefined;
  arrived = guarding = false;
  intercepted = "";
  return outcome;
}
