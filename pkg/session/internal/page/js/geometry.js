// Where things are, and what a pointer would hit there.

/** @returns {Area} */
function viewportArea() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** @param {Area} a @param {Area} b @returns {Area} */
function overlap(a, b) {
  return { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

/** @param {Area} a @param {Area} b @returns {boolean} */
function meets(a, b) {
  return Math.max(a.left, b.left) < Math.min(a.right, b.right) && Math.max(a.top, b.top) < Math.min(a.bottom, b.bottom);
}

/** @param {Area} outer @param {Area} inner @returns {boolean} */
function encloses(outer, inner) {
  return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right && outer.bottom >= inner.bottom;
}

/** Whether an element takes up most of another. @param {Element} inner @param {Element} outer @returns {boolean} */
function fills(inner, outer) {
  const box = outer.getBoundingClientRect(), shared = overlap(inner.getBoundingClientRect(), box);
  return meets(shared, box) && 2 * (shared.right - shared.left) * (shared.bottom - shared.top) > box.width * box.height;
}

/** @param {Area} box @param {Spot} spot @returns {boolean} */
function hasSpot(box, { x, y }) {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

/** @param {DOMRect} box @returns {Spot} */
function centreOf(box) {
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/** @param {Spot} spot @returns {Element | null} */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (;;) {
    const inner = hit && shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit) return hit;
    hit = inner;
  }
}

/** The elements that a person clicks to operate el: itself and its labels. @param {Element} el @returns {Element[]} */
function facesOf(el) {
  const isInput = el instanceof HTMLInputElement;
  if (isInput && el.type === "range") return [thumbOf(el)];
  const isCombobox = isInput && el.role === "combobox";
  if (!isCombobox && !labelsByField.has(el)) return [el];
  const box = el.getBoundingClientRect();
  const tiny = box.width <= (isCombobox ? 8 : 2) || box.height <= 2 || box.right < -1000;
  // A label only focuses a combobox. It is the box around it that opens it.
  if (isCombobox) return tiny ? [frameOf(el), ...labelsOf(el)] : [el, frameOf(el)];
  return tiny ? labelsOf(el) : [el, ...labelsOf(el)];
}

/** A slider itself or, if it is clipped away, the thumb that is drawn around it. @param {Element} slider @returns {Element} */
function thumbOf(slider) {
  const isClipped = (/** @type {Element} */ el) => [getComputedStyle(el).clip, getComputedStyle(el).clipPath].some(clipsAll);
  const hidden = [slider.parentElement, slider].find((el) => el && isClipped(el));
  return hidden?.parentElement ?? slider;
}

/** Whether something inside el is a control of its own. One that el is named after is a part of it. @param {Element} inner @param {Element} el @returns {boolean} */
function standsApart(inner, el) {
  if (inner.matches("a[href],button,input,select,textarea") && !WIDGET_ROLES.has(el.role ?? "")) return true;
  const wire = wireOf.get(inner);
  if (!wire || !(wire.a & CAN_CLICK) || isField(wire) || el.matches("a[href],button")) return false;
  const name = wireOf.get(el)?.n ?? squeeze(el.textContent ?? "");
  return !wire.n || !name.startsWith(wire.n);
}

/** Whether a click on hit operates el, and not some other control inside it. @param {Element} el @param {Element | null} hit @returns {boolean} */
function operates(el, hit) {
  const faces = [el, ...facesOf(el), ...labelsOf(el)];
  // Text that is slotted into a control is hit as the host that owns it.
  if (hit && shadowOf(hit) && holds(hit, el) && el.querySelector("slot")) return true;
  for (let up = hit; up; up = drawnParent(up)) {
    if (faces.includes(up)) return true;
    if (standsApart(up, el)) return false;
  }
  return false;
}

/**
 * Finds a point in view that hits el. A link that wraps has several boxes, and
 * the middle of all of them may lie between its lines.
 * @param {Element} el @param {Area} view @param {Iterable<DOMRect>} [boxes]
 * @returns {{spot?: Spot, cover?: Element}}
 */
function aim(el, view, boxes) {
  /** @type {Element | undefined} */
  let cover;
  const areas = [...(boxes ?? facesOf(el).flatMap((face) => [...face.getClientRects(), ...Array.from(face.children, (c) => c.getBoundingClientRect()).slice(0, 2)]))]
    .filter((box) => meets(box, view)).slice(0, 6).map((box) => overlap(box, view));
  for (const [fx, fy] of [[0.5, 0.5], [0.15, 0.2], [0.85, 0.8], [0.15, 0.8], [0.85, 0.2]]) {
    for (const area of areas) {
      const spot = { x: area.left + fx * (area.right - area.left), y: area.top + fy * (area.bottom - area.top) };
      const hit = elementAt(spot);
      if (operates(el, hit)) return { spot };
      cover ??= hit ?? undefined;
    }
  }
  return { cover };
}

/** Where a frame's content starts in its parent, and its scale. @param {Element} frame @returns {Spot & {scale: number}} */
function frameOrigin(frame) {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** The part of a long passage that is in view. @param {Text[]} nodes @param {Area} view @returns {string} */
function textInView(nodes, view) {
  /** The first offset whose line meets a test that holds from some line on. @param {Text} node @param {(box: DOMRect) => boolean} test */
  const search = (node, test) => {
    let low = 0, high = node.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setStart(node, middle);
      range.setEnd(node, Math.min(middle + 8, node.length));
      const box = range.getClientRects()[0];
      if (box && test(box)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  let text = "";
  for (const node of nodes) {
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (box.top >= view.bottom) break;
    if (box.bottom <= view.top) continue;
    const from = box.top < view.top ? search(node, (line) => line.bottom > view.top) : 0;
    text += node.data.slice(from, box.bottom > view.bottom ? search(node, (line) => line.top >= view.bottom) : undefined);
  }
  return text;
}
