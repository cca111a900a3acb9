// Hands a file to a file input or a drop zone.

/** @param {Element} el @returns {HTMLInputElement | undefined} */
function soleFileInput(el) {
  const inputs = el.matches("input[type=file]") ? [el] : el.querySelectorAll("input[type=file]");
  return inputs.length === 1 ? /** @type {HTMLInputElement} */ (inputs[0]) : undefined;
}

/** The file input that an element is, holds or labels. @param {Element} el @returns {HTMLInputElement | undefined} */
function ownFileInput(el) {
  return soleFileInput(el.closest("label")?.control ?? el);
}

/** Reaches a target. It misses if only a click can tell which input it stands for. @param {number} id @param {boolean} verified @returns {Reach} */
function inspectUpload(id, verified) {
  return withTarget(id, verified, (el) => {
    if (isDisabled(el)) return { refused: "it is disabled" };
    const can = wireOf.get(el)?.a ?? 0;
    const leaves = submitsForm(el) || Boolean(wireOf.get(el)?.h);
    const isClicked = !ownFileInput(el) && (can & CAN_CLICK) !== 0 && !leaves;
    if (!isClicked) facesOf(el)[0].scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return { missed: isClicked };
  });
}

/** @param {string} name @param {string} type @param {string} base64 @returns {DataTransfer} */
function transferOf(name, type, base64) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name, { type }));
  return dataTransfer;
}

/**
 * Attaches a file to the input that asked for one or, with none, to the input that the
 * target stands for. It misses if there is no such input.
 * @param {string} name @param {string} type @param {string} base64 @param {Element} [asking] @returns {Reach}
 */
function attachFile(name, type, base64, asking) {
  const el = asking ?? subject;
  if (!el || (!asking && !el.isConnected)) return { stale: true };
  let isZone = false;
  for (let up = /** @type {Element | null} */ (el), level = 0; up && level < 3; up = drawnParent(up), level++) {
    isZone ||= ((wireOf.get(up)?.a ?? 0) & CAN_DROP) !== 0 && !soleFileInput(up);
  }
  const input = ownFileInput(el) ?? (isZone ? undefined : soleFileInput(el.parentElement ?? el));
  if (!input) return { missed: true };
  if (isDisabled(input)) return { refused: "it is disabled" };
  input.files = transferOf(name, type, base64).files;
  announce(input);
  return {};
}

/** The last time that the browser dragged a file over this document. @type {DragEvent | undefined} */
let lastDragOver;
/** The reading of the file that it dropped. @type {Promise<unknown> | undefined} */
let fileRead;

/** Watches a file come over the page, and keeps the browser from opening one that the page leaves to it. */
function expectFile() {
  lastDragOver = fileRead = undefined;
  const signal = AbortSignal.timeout(LONG_TIMER);
  addEventListener("dragover", (event) => { lastDragOver = event; }, { capture: true, signal });
  addEventListener("drop", (event) => { fileRead = event.dataTransfer?.files[0]?.arrayBuffer(); }, { capture: true, signal });
  addEventListener("drop", (event) => event.preventDefault(), { signal });
}

/** Says whether the page wants the file. After the drop, it takes as long as the page does to read it. @returns {Promise<Reach>} */
async function takesFile() {
  if (fileRead) await fileRead.then(nextFrame, nextFrame);
  return { missed: !lastDragOver?.defaultPrevented };
}

/** Drops a file on the target without the browser's help. @param {string} name @param {string} type @param {string} base64 @returns {Reach} */
function dropFile(name, type, base64) {
  const dataTransfer = transferOf(name, type, base64);
  const send = (/** @type {string} */ kind) => subject?.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  return { missed: ["dragenter", "dragover", "drop"].map(send).every(Boolean) };
}
