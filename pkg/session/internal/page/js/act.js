// Prepares targets for trusted input, and does the few things that input
// cannot: picking an option, setting a date, attaching a file.

/** The element that the action is aimed at. @type {Element | undefined} */
let subject;

/**
 * Runs a step of an action on the element with an id.
 * @param {number} id @param {boolean} verified whether Go has just read the page again
 * @param {(el: Element) => Reach} step @returns {Reach}
 */
function withTarget(id, verified, step) {
  if (id && mutated && !verified) return { changed: true };
  const el = id ? elementOfId.get(id) : document.documentElement;
  if (!el?.isConnected) return { stale: true };
  arm();
  subject = el;
  return step(el);
}

/** The boxes of a phrase inside el. @param {Element} el @param {string} phrase @returns {DOMRect[] | undefined} */
function boxesOfPhrase(el, phrase) {
  const wanted = phrase.toLowerCase();
  const texts = document.createTreeWalker(shadowOf(el) ?? el, NodeFilter.SHOW_TEXT);
  /** @type {DOMRect[] | undefined} */
  let partial;
  while (texts.nextNode()) {
    const node = /** @type {Text} */ (texts.currentNode);
    const at = wanted ? node.data.toLowerCase().indexOf(wanted) : -1;
    range.selectNodeContents(node);
    if (at >= 0) {
      range.setStart(node, Math.min(at, node.length));
      range.setEnd(node, Math.min(at + wanted.length, node.length));
      if (range.getClientRects().length) return [...range.getClientRects()];
    } else if (!partial && node.data.trim() && wanted.includes(squeeze(node.data).toLowerCase()) && range.getClientRects().length) {
      partial = [...range.getClientRects()];
    }
  }
  return partial;
}

/** Finds a point that hits el, scrolling only if it must. @param {Element} el @param {string} phrase @param {boolean} mayScroll @returns {Reach} */
function reach(el, phrase, mayScroll) {
  const attempt = () => {
    const boxes = phrase ? boxesOfPhrase(el, phrase) : undefined;
    const owner = boxes && elementAt({ x: boxes[0].x + boxes[0].width / 2, y: boxes[0].y + boxes[0].height / 2 });
    // The words may be a link or button inside the passage.
    return aim(owner && holds(el, owner) ? (subject = owner) : el, viewportArea(), boxes);
  };
  let { spot, cover } = attempt();
  const scrolled = !spot && mayScroll;
  for (const block of scrolled ? /** @type {const} */ (["center", "end", "start"]) : []) {
    facesOf(el)[0].scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const next = attempt();
    cover ??= next.cover;
    if ((spot = next.spot)) break;
  }
  if (!spot) return { refused: cover && !holds(cover, el) ? `it is covered by ${describeElement(cover)}` : "it is hidden, or takes no pointer input" };
  const { width, height } = el.getBoundingClientRect();
  return { ...spot, width, height, scrolled };
}

/** @param {Element} el @returns {Reach} */
function reachEnabled(el) {
  if (isDisabled(el)) return { refused: "it is disabled" };
  // A native field that a widget stands in for has no place to be hit.
  const { width, height } = el.getBoundingClientRect();
  return width <= 2 || height <= 2 ? {} : reach(el, "", true);
}

/** @param {number} id @param {boolean} verified @param {string} phrase @param {"click" | "hover" | "stay"} purpose @returns {Reach} */
function locate(id, verified, phrase, purpose) {
  return withTarget(id, verified, (el) => {
    if (purpose === "click" && isDisabled(el)) return { refused: "it is disabled" };
    const found = reach(el, phrase, purpose !== "stay");
    return found.refused ? found : { ...found, watched: expectPointer(/** @type {Spot} */ (found), purpose === "click") };
  });
}

/** Turns a point in a child frame into one in this document. @param {string} frameId @param {number} x @param {number} y @returns {Reach} */
function through(frameId, x, y) {
  const frame = [...elementOfId.values()].find((el) => frameIdOf.get(el) === frameId);
  if (!frame?.isConnected) return { stale: true };
  const origin = frameOrigin(frame);
  const spot = { x: origin.x + x * origin.scale, y: origin.y + y * origin.scale }, hit = elementAt(spot);
  return hit === frame ? spot : { refused: hit ? `it is covered by ${describeElement(hit)}` : "it is out of view" };
}

/** Brings a target to the middle of the view, through every frame. @param {number} id @param {boolean} verified @returns {Reach} */
function reveal(id, verified) {
  return withTarget(id, verified, (el) => {
    facesOf(el)[0].scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return {};
  });
}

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

/** Says what has the focus here; stale if that is a frame or another document. @returns {Reach} */
function atFocus() {
  const el = focusedElement();
  if (!el || !document.hasFocus() || el.matches("iframe,frame")) return { stale: true };
  return { password: isPassword(el), note: el === document.body && !isEditor(el) ? "no field had the focus" : "" };
}

/** @param {Element} el */
function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Says how a field takes text, or why it cannot, and changes nothing. @param {number} id @param {boolean} verified @param {string} text @returns {Reach} */
function inspectField(id, verified, text) {
  return withTarget(id, verified, (el) => {
    const input = el instanceof HTMLInputElement ? el : null;
    if (el.matches("[readonly]:is(input,textarea)")) return { refused: "it is read-only" };
    if (!(abilitiesOf(el, widgetRole(el, el.localName, el.getAttribute("role"))) & CAN_TYPE)) return { refused: "it is not a text field" };
    const format = input?.type === "range" || input?.type === "number" ? "a number" : FORMATS[input?.type ?? ""];
    const arrows = !input && !isEditor(el) && el.hasAttribute("aria-valuenow");
    if (input && format && text) {
      const probe = Object.assign(document.createElement("input"), { type: input.type === "range" ? "number" : input.type, value: text });
      if (!probe.value || (input.type === "color" && !/^#[\da-f]{6}$/i.test(text))) return { refused: `the value must be valid and written as ${format}` };
    } else if (arrows && !Number.isFinite(parseFloat(text))) return { refused: "the value must be a number" };
    return { ...reachEnabled(el), entry: editsText(el) || isCaretField(el) ? "editor" : arrows ? "arrows" : format && input?.type !== "number" ? "set" : "keys", password: isPassword(el) };
  });
}

/** Focuses the inspected field, and selects its content or sets its value. @param {Reach["entry"]} entry @param {string} text @returns {Reach} */
function beginEntry(entry, text) {
  const el = subject;
  if (!el?.isConnected) return { stale: true };
  if (!takeFocus(el) || !holds(el, focusedElement())) return { refused: "it does not take the keyboard focus" };
  if (el instanceof HTMLInputElement && entry === "set") {
    el.value = text;
    announce(el);
  } else if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) el.select();
  else if (entry === "keys") getSelection()?.selectAllChildren(el);
  return {};
}

/** Offers text to the reached editor as a paste, which it takes as it is. The value says whether it did. @param {string} text @returns {Reach} */
function paste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const declined = subject?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return { value: String(declined === false) };
}

/** Reads back the field that was typed into. @returns {Reach} */
function readBack() {
  if (!subject?.isConnected) return { stale: true };
  return { value: cut(subject.getAttribute("aria-valuenow") ?? valueOf(subject) ?? "", MAX_VALUE) };
}

/** Picks an option of the reached select. @param {number} index @param {string} caption @returns {Reach} */
function pick(index, caption) {
  if (!(subject instanceof HTMLSelectElement)) return { refused: "it is not a select" };
  const option = subject.options[index];
  if (!option || cut(squeeze(option.label), MAX_NAME).toWellFormed() !== caption) return { stale: true };
  if (option.matches(":disabled")) return { refused: "that option is disabled" };
  option.selected = true;
  announce(subject);
  return {};
}

/**
 * Attaches a file to the reached input, or to the one input that the target
 * stands for, or else drops it on the target.
 * @param {string} name @param {string} type @param {string} base64 @returns {Reach}
 */
function upload(name, type, base64) {
  const el = subject;
  if (!el?.isConnected) return { stale: true };
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name, { type }));
  const near = el.matches("input[type=file]") ? [el] : (el.parentElement ?? el).querySelectorAll("input[type=file]");
  if (near.length === 1 && near[0] instanceof HTMLInputElement) {
    if (isDisabled(near[0])) return { refused: "it is disabled" };
    near[0].files = dataTransfer.files;
    announce(near[0]);
    return {};
  }
  const declined = ["dragenter", "dragover", "drop"]
    .map((kind) => el.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true, composed: true })));
  return declined.every(Boolean) ? { refused: "it is not a file input and takes no dropped file" } : {};
}

/** Scrolls the pane that is or holds the target; with no target, the page or else its largest pane. @param {number} id @param {boolean} verified @param {number} left @param {number} top @returns {Reach} */
function scrollPane(id, verified, left, top) {
  return withTarget(id, verified, (el) => {
    /** @param {Element} box */
    const scrolls = (box) => /auto|scroll/.test(getComputedStyle(box).overflow) && (top ? box.scrollHeight > box.clientHeight + 1 : box.scrollWidth > box.clientWidth + 1);
    let pane = /** @type {Element | null} */ (id || pageScrolls() ? el : lastPanes[0] ?? el);
    while (pane && (!scrolls(pane) || pane === document.documentElement)) pane = drawnParent(pane);
    /** @param {Element | null} box */
    const move = (box) => {
      if (!box) return false;
      const { scrollLeft, scrollTop } = box;
      box.scrollBy({ left, top, behavior: "instant" });
      return box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
    };
    return move(pane) || ((!pane || pane === document.body) && move(document.scrollingElement)) ? {} : { note: "nothing scrolled: it is at its end" };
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
