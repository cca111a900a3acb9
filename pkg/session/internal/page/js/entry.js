// Says how a field takes text, prepares it, and reads it back.

/** @returns {Element | null} */
function focusedElement() {
  let el = document.activeElement;
  while (el && shadowOf(el)?.activeElement) el = shadowOf(el)?.activeElement ?? null;
  return el;
}

/** @param {Element} el @returns {boolean} whether el took the focus */
function takeFocus(el) {
  for (let up = /** @type {Element | null} */ (el); up && up !== document.body; up = drawnParent(up)) {
    /** @type {HTMLElement} */ (up).focus({ preventScroll: true });
    if (holds(up, focusedElement())) return true;
  }
  return el === document.body;
}

/** @param {number} id @param {boolean} verified @returns {Reach} */
function focusOn(id, verified) {
  return withTarget(id, verified, (el) => {
    const found = reachEnabled(el);
    return found.refused || takeFocus(el) ? found : { refused: "it does not take the keyboard focus" };
  });
}

/** @param {Element} el @returns {Reach["entry"]} */
function entryOf(el) {
  if (editsText(el) || isCaretField(el)) return "drawn";
  if (el instanceof HTMLInputElement) return el.type === "range" || FORMATS[el.type] ? "set" : "keys";
  if (isSegment(el)) return "segments";
  if (isEditor(el)) return "editor";
  return el.hasAttribute("aria-valuenow") ? "arrows" : "keys";
}

/** @param {Element} el @returns {Reach} */
function describeField(el) {
  const oneLine = el instanceof HTMLInputElement || el.ariaMultiLine === "false" || el.role === "searchbox";
  const boxes = boxesAround(el);
  return { entry: entryOf(el), password: isPassword(el), oneLine, boxes: boxes.length > 1 ? boxes.length - boxes.indexOf(el) : 0 };
}

/** Takes what has the focus here as the field; stale if that is a frame or another document. @returns {Reach} */
function atFocus() {
  const el = focusedElement();
  if (!el || !document.hasFocus() || el.matches("iframe,frame")) return { stale: true };
  subject = el;
  expectKeys(el);
  return { ...describeField(el), note: el === document.body && !isEditor(el) ? "no field had the focus" : "" };
}

/** @param {Element} el */
function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Says why an input that takes only one form of value does not take a text, or returns "". @param {HTMLInputElement} input @param {string} text @returns {string} */
function misfit(input, text) {
  const type = input.type === "range" ? "number" : input.type;
  const format = type === "number" ? "a number" : FORMATS[type];
  if (!format || !text) return "";
  const probe = Object.assign(document.createElement("input"), { type, value: text });
  const fits = type === "color" ? /^#[\da-f]{6}$/i.test(text) : probe.value !== "";
  return fits ? "" : `the value must be valid and written as ${format}`;
}

/** Says how a field takes text, or why it cannot, and changes nothing. @param {number} id @param {boolean} verified @param {string} text @returns {Reach} */
function inspectField(id, verified, text) {
  return withTarget(id, verified, (el) => {
    if (el.matches("[readonly]:is(input,textarea)")) return { refused: `it is read-only${opensOnClick(el) ? "; click it to pick a value" : ""}` };
    if (!(abilitiesOf(el, widgetRole(el, el.localName, el.getAttribute("role"))) & CAN_TYPE)) return { refused: "it is not a text field" };
    const field = describeField(el);
    const refused = el instanceof HTMLInputElement ? misfit(el, text.trim()) : "";
    if (refused) return { refused };
    if (field.entry === "arrows" && !Number.isFinite(Number(text.trim() || NaN))) return { refused: "the value must be a number" };
    const parts = field.entry === "segments" ? planSegments(el, text) : {};
    return parts.refused ? parts : { ...reachEnabled(el), ...field, ...parts };
  });
}

/** Focuses the inspected field, and selects its content or sets its value. @param {Reach["entry"]} entry @param {string} text @returns {Promise<Reach>} */
async function beginEntry(entry, text) {
  const el = subject;
  if (!el?.isConnected) return { stale: true };
  takeFocus(el);
  expectKeys(el);
  // A mask moves the caret a moment after the focus comes.
  if (askHook("timers") <= CARET_TIMER) await awaitCaret();
  if (!typing || !followFocus(typing)) return { refused: "it does not take the keyboard focus" };
  const { field } = typing;
  if (field instanceof HTMLInputElement && entry === "set") {
    field.value = text.trim();
    announce(field);
  } else if (isNativeField(field) && entry === "keys") field.select();
  return { value: isPassword(el) ? "" : cut(valueOf(el) ?? "", 1) };
}

/** Sends the field a paste of a text, or a copy, as the browser would. The value is what the clipboard then holds. @param {"paste" | "copy"} type @param {string} text @returns {Reach} */
function offerClipboard(type, text) {
  if (!typing || !followFocus(typing)) return { stale: true };
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const ignored = focusedElement()?.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return { missed: ignored, value: type === "copy" ? cut(clipboardData.getData("text/plain"), MAX_VALUE) : "" };
}

/** Reads back the field that was typed into. A password is compared here, and stays here. @param {string} [typed] @returns {Reach} */
function readBack(typed) {
  if (!subject?.isConnected) return { stale: true };
  if (isSegment(subject)) return readSegments();
  const fields = typedInto.length > 1 ? typedInto : [subject];
  const value = fields.map((el) => (isNativeField(el) ? el.value : el.ariaValueNow ?? valueOf(el) ?? "")).join("");
  if (fields.some(isPassword)) return { same: value === typed, password: true };
  return { value: cut(value, MAX_VALUE) };
}
