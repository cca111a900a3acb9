// Says whether an action has set something moving that will soon stop.
//
// The browser sorts all of a page's animations whenever any are asked for, which takes seconds
// for thousands. So a crowded page is not asked: its animations are known by their events.

const MAX_ANIMATION = 1000;
/** A page with more animations than this is crowded. */
const MAX_LISTED = 500;
/** An animation's event comes once the compositor has started it, up to so many frames after its style was set. */
const FRAMES_TO_EVENT = 4;
/** The properties whose transitions only tint something, as hover effects do. */
const TINTS = /color|shadow|outline|decoration|filter|fill|stroke/;

/** Some of the animations that made the page crowded, or undefined if it is not. @type {Animation[] | undefined} */
let crowd;
/** The elements on which an animation has ended since that crowd was listed. @type {WeakSet<EventTarget>} */
let stilled = new WeakSet();
/** @type {WeakSet<Animation>} */
let oldAnimations = new WeakSet();
/** On a crowded page, the animations of styles that began since the action and have not ended. @type {{target: EventTarget | null, name: string, since: number}[]} */
let begun = [];
let wasAnimating = false;

/** Returns the page's animations, or undefined if it is crowded. It stays so until half of that crowd has gone. @returns {Animation[] | undefined} */
function listAnimations() {
  if (crowd && 2 * crowd.filter(goesOn).length > crowd.length) return undefined;
  /** @type {Animation[]} */
  const all = [];
  const isCrowded = [document, ...shadowRoots].some((root) => all.push(...root.getAnimations().slice(0, MAX_LISTED + 1)) > MAX_LISTED);
  crowd = isCrowded ? all : undefined;
  stilled = new WeakSet();
  return isCrowded ? undefined : all;
}

/** Whether one of the crowd goes on. Asking that of a style's animation is slow on such a page, so events tell. @param {Animation} animation @returns {boolean} */
function goesOn(animation) {
  const target = animation.effect instanceof KeyframeEffect ? animation.effect.target : null;
  if (!target?.isConnected) return false;
  if (animation instanceof CSSAnimation || animation instanceof CSSTransition) return !stilled.has(target);
  return animation.playState === "running" || animation.effect?.getComputedTiming().progress !== null;
}

/** @param {Event} event */
function onAnimationEvent(event) {
  if (!crowd) return;
  const { target, type } = event;
  if (target && /(?:end|cancel)$/.test(type)) stilled.add(target);
  const isTransition = event instanceof TransitionEvent;
  const name = isTransition ? event.propertyName : /** @type {AnimationEvent} */ (event).animationName;
  begun = begun.filter((other) => other.target !== target || other.name !== name);
  const begins = type === "animationstart" || (type === "transitionrun" && !TINTS.test(name));
  if (begins) begun = [...begun.slice(-MAX_LISTED), { target, name, since: performance.now() }];
}

/** @param {Document | ShadowRoot} root */
function hearAnimations(root) {
  for (const type of ["animationstart", "animationend", "animationcancel", "transitionrun", "transitionend", "transitioncancel"]) {
    root.addEventListener(type, onAnimationEvent, { capture: true, passive: true });
  }
}

/** Takes what is already moving to be no action's doing. */
function forgetAnimations() {
  oldAnimations = new WeakSet(listAnimations());
  begun = [];
  wasAnimating = false;
}

/** It says so once more after the last has stopped, as the page hears of that only in the next frame. @returns {boolean} */
function isAnimating() {
  const was = wasAnimating;
  wasAnimating = hasNewAnimation();
  return was || wasAnimating;
}

/** @returns {boolean} */
function hasNewAnimation() {
  const wasCrowded = Boolean(crowd), all = listAnimations();
  // The action that crowds a page has set hundreds of things moving, whose events were not kept.
  if (!all && !wasCrowded) begun = [{ target: null, name: "", since: performance.now() }];
  if (!all) return begun.some(({ since }) => performance.now() - since < MAX_ANIMATION) || Number.isFinite(askHook("animations"));
  return all.some((a) => !oldAnimations.has(a) && a.playState === "running" && Number(a.effect?.getComputedTiming().endTime) <= MAX_ANIMATION &&
    !(a instanceof CSSTransition && TINTS.test(a.transitionProperty)));
}

/** Whether an element, or something in it, is moving. @param {Element} el @returns {boolean} */
function isMoving(el) {
  if (!crowd) return el.getAnimations({ subtree: true }).some((a) => a.playState === "running");
  return [el, ...el.querySelectorAll("*")].some((part) => [null, "::before", "::after"].some((pseudo) => getComputedStyle(part, pseudo).animationName !== "none"));
}
