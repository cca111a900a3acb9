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

/** The file input next to an element, unless that has a name of its own. @param {Element} el @returns {HTMLInputElement | undefined} */
function fileInputBeside(el) {
  const input = soleFileInput(el.parentElement ?? el);
  return input && !accessibleName(input, "file") ? input : undefined;
}

/** Whether an element is, or lies just inside, a box that listens for a drop. @param {Element} el @returns {boolean} */
function isInDropZone(el) {
  const parent = drawnParent(el);
  return [el, parent, parent && drawnParent(parent)].some((up) => up && isAble(up, CAN_DROP));
}

/** Reaches a target, and says whether only a click can tell which input it stands for. @param {number} id @param {boolean} verified @returns {Reach} */
function inspectUpload(id, verified) {
  return withTarget(id, verified, (el) => {
    if (isDisabled(el)) return { refused: "it is disabled" };
    // A button beside an input that a person sees is there to send it.
    const sends = submitsForm(el) || Boolean(wireOf.get(el)?.h) || fileInputBeside(el)?.checkVisibility(SEEN) === true;
    const asks = !ownFileInput(el) && isAble(el, CAN_CLICK) && !sends;
    if (!asks) facesOf(el)[0].scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return { asks, zone: isInDropZone(el) };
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
  const beside = submitsForm(el) ? soleFileInput(el.parentElement ?? el) : fileInputBeside(el);
  const input = ownFileInput(el) ?? (isInDropZone(el) ? undefined : beside);
  if (!input) return { missed: true };
  if (isDisabled(input)) return { refused: "it is disabled" };
  input.files = transferOf(name, type, base64).files;
  announce(input);
  return {};
}

/** The last time that the browser dragged a file over this document. @type {DragEvent | undefined} */
let lastDragOver;
/** Whether anything short of the document itself wanted it. */
let isWantedThere = false;
/** The reading of the file that it dropped. @type {Promise<unknown> | undefined} */
let fileRead;

/** Watches a file come over the page, and keeps the browser from opening one that the page leaves to it. */
function expectFile() {
  lastDragOver = fileRead = undefined;
  isWantedThere = true;
  const signal = AbortSignal.timeout(LONG_TIMER);
  addEventListener("dragover", (event) => { lastDragOver = event; }, { capture: true, signal });
  document.documentElement.addEventListener("dragover", (event) => { isWantedThere = event.defaultPrevented; }, { signal });
  addEventListener("drop", (event) => { fileRead = event.dataTransfer?.files[0]?.arrayBuffer(); }, { capture: true, signal });
  addEventListener("drop", (event) => event.preventDefault(), { signal });
}

/** Says whether the page wants the file. After the drop, it takes as long as the page does to read it. @returns {Promise<Reach>} */
async function takesFile() {
  if (fileRead) await fileRead.then(nextFrame, nextFrame);
  return { missed: !lastDragOver?.defaultPrevented, note: isWantedThere ? "" : "it is no drop zone, so the file was dropped on the page, which may ignore it" };
}

/** Drops a file on the target without the browser's help. @param {string} name @param {string} type @param {string} base64 @returns {Reach} */
function dropFile(name, type, base64) {
  const dataTransfer = transferOf(name, type, base64);
  const send = (/** @type {string} */ kind) => subject?.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  return { missed: ["dragenter", "dragover", "drop"].map(send).every(Boolean) };
}
