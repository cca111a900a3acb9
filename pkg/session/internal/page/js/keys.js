// Keeps typed keys in their field. They are sent all at once, so this counts those that
// were taken and swallows the rest as soon as the focus leaves or the page rewrites the text.

/** Timers up to this long, after a key or the focus, are those that put the caret in its place. */
const CARET_TIMER = 50;
const MAX_CARET_FRAMES = 10;
/** A field no wider than this may be one box of a code. */
const MAX_BOX_WIDTH = 80;
const MAX_BOXES = 16;
const PRESSED_BY_SPACE = "button,summary,[type=button],[type=submit],[type=reset],[type=image],[type=checkbox],[type=radio],[type=file]," +
  "[role=button],[role=checkbox],[role=radio],[role=switch],[role^=menuitem],[role=option],[role=tab]";

/** The keys that are on their way, to this document or to another. @type {Typing | undefined} */
let typing;
/** The fields that the last text went into. @type {Element[]} */
let typedInto = [];

function listenForKeys() {
  for (const type of ["keydown", "keypress", "keyup", "beforeinput", "textInput", "input"]) addEventListener(type, guardKey, true);
}
listenForKeys();

/** Starts to keep keys in a field or, with none, out of this document. @param {Element} [field] */
function expectKeys(field) {
  listenForKeys(); // document.open() drops listeners.
  typing = { field, taken: 0, halted: !field };
  typedInto = field ? [field] : [];
}

function releaseKeys() {
  typing = undefined;
}

/** @param {Element | null | undefined} el @returns {el is HTMLInputElement | HTMLTextAreaElement} */
function isNativeField(el) {
  return el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;
}

/** The row of boxes, for a character each, that a field is one of, or else the field alone. @param {Element} el @returns {Element[]} */
function boxesAround(el) {
  const isBox = (/** @type {Element} */ box) => box instanceof HTMLInputElement && /^(?:text|tel|number|password)$/.test(box.type) &&
    (box.maxLength === 1 || box.offsetWidth <= MAX_BOX_WIDTH) && box.value.length <= 1 &&
    standsBeside(box.getBoundingClientRect(), el.getBoundingClientRect());
  let holder = isBox(el) ? el.parentElement : null;
  for (let level = 0; holder && level < 4; level++, holder = holder.parentElement) {
    if (holder.getElementsByTagName("input")[2 * MAX_BOXES]) break;
    const fields = [...holder.querySelectorAll("input")].filter((field) => field.checkVisibility(SEEN));
    const isCode = fields.every(isBox) && (fields.length > 3 || fields.every((box) => box.maxLength === 1));
    if (fields.length > 1) return isCode ? fields : [el];
  }
  return [el];
}

/** Whether a field was drawn in the place of one that is gone. @param {Element} gone @param {Element} now @returns {boolean} */
function succeeds(gone, now) {
  const shares = (/** @type {string} */ name) => gone.hasAttribute(name) && gone.getAttribute(name) === now.getAttribute(name);
  return !gone.isConnected && gone.localName === now.localName && ["id", "name", "aria-label", "placeholder"].some(shares);
}

/** Reports whether the focus is still in the field, and follows it to the field's next box or its new copy. @param {Typing} typing @returns {boolean} */
function followFocus(typing) {
  const { field } = typing;
  const now = focusedElement();
  if (!field || !now) return false;
  if (holds(field, now)) return true;
  const boxes = boxesAround(now);
  if (succeeds(field, now)) {
    subject = now;
    typedInto = [now];
  } else if (boxes.includes(field) && boxes.indexOf(now) === boxes.indexOf(field) + 1) {
    /** @type {HTMLInputElement} */ (now).select();
  } else return false;
  typing.field = now;
  return true;
}

/** @param {Event} event */
function guardKey(event) {
  if (!typing || !event.isTrusted) return;
  const { field } = typing;
  if (event.type === "input") {
    typing.plain = isNativeField(field) ? field.value : undefined;
    return;
  }
  if (event instanceof KeyboardEvent && event.type === "keydown" && !typing.halted) {
    typing.writes = !event.ctrlKey && !event.metaKey && (event.key === "Unidentified" || [...event.key].length === 1);
    const rewritten = typing.writes && typing.taken > 0 && isNativeField(field) && field.value !== typing.plain;
    const presses = event.key === " " && focusedElement()?.matches(PRESSED_BY_SPACE) === true;
    typing.halted = rewritten || presses || !followFocus(typing);
    typing.taken += typing.writes && !typing.halted ? 1 : 0;
    typing.plain = undefined;
    if (typing.field && typing.writes && !typing.halted && !typedInto.includes(typing.field)) typedInto.push(typing.field);
  } else if (event.type !== "keyup" && !typing.halted && !followFocus(typing)) {
    // The key's own handler moved the focus, before its character was written.
    typing.halted = true;
    typing.taken -= typing.writes ? 1 : 0;
  }
  if (typing.halted) swallow(event);
}

/** Lets the page draw, and put its caret where it wants it. @returns {Promise<Reach>} */
async function awaitCaret() {
  await nextFrame();
  for (let frames = 1; frames < MAX_CARET_FRAMES && askHook("timers") <= CARET_TIMER; frames++) await nextFrame();
  return {};
}

/**
 * Says how many keys were taken since it was last asked, and where the focus is if it has left.
 * @param {boolean} pause whether the page gets time before more keys come
 * @returns {Promise<Reach>}
 */
async function keysTaken(pause) {
  const counted = typing;
  if (!counted) return { stale: true };
  if (pause || counted.halted) await awaitCaret();
  const { taken } = counted;
  const stays = followFocus(counted);
  const now = focusedElement();
  Object.assign(counted, { taken: 0, halted: !stays });
  const holder = !now || now === document.body ? "the page" : describeBox(now);
  if (!stays) return { taken, note: `the focus moved to ${holder}` };
  return { taken, note: taken === 0 && now?.matches(PRESSED_BY_SPACE) ? `a space would press ${holder}, which has the focus` : "" };
}

/** Treats the boxes of the reached code as password fields, since no single character of a secret can be redacted. */
function hideBoxes() {
  for (const box of subject ? boxesAround(subject) : []) passwordFields.add(box);
}
