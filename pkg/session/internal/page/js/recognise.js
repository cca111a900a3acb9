// Which elements are controls: native ones, ARIA widgets, and what a script,
// a cursor or a listening list makes one.

/** A clickable box with more passages than this is a region that listens for its children. */
const MAX_CLICKABLE_PASSAGES = 3;
const ITEM_ROLES = /^(?:tab|menuitem|option|treeitem)$/;
const GRABS = /^(?:move|grab|all-scroll)$/;
const DRAG_CLASS = /(?:^|[\s_-])(?:draggable|(?:drag|sortable)[_-]?handle)(?:\s|$)/i;
/** The root of a framework listens for all of these, whatever its page does. */
const HEARS_ALL = HEARS_DOUBLE | HEARS_HOVER | HEARS_KEYS | HEARS_DROP;

/** The elements of this reading that only seemed to be controls. @type {Set<Element>} */
let droppedElements = new Set();

/** What an element that is no widget can do by its own listeners and looks. @param {Element} el @param {number} bits @param {Scope} outer @param {Scope} scope @returns {number} */
function gesturesOf(el, bits, outer, scope) {
  const grabbed = scope.cursor !== outer.cursor && GRABS.test(scope.cursor);
  const drags = grabbed || (markedElements.has(el) && el.matches("[draggable=true],[aria-roledescription$=able]")) ||
    ((bits | outer.delegated) & HEARS_PRESS && DRAG_CLASS.test(el.getAttribute("class") ?? ""));
  return (drags ? CAN_DRAG : 0) | (bits & HEARS_DROP ? CAN_DROP : 0) | (bits & HEARS_DOUBLE ? CAN_DOUBLE : 0) | (bits & HEARS_HOVER ? CAN_HOVER : 0);
}

/** What a row can do because something around it listens. @param {Element} el @param {number} kind @param {Scope} outer @returns {number} */
function delegatedTo(el, kind, { delegated, list, drawing }) {
  const isRow = kind === ROW || kind === ITEM || el.parentElement === list || (drawing && el.matches(SHAPES));
  if (!delegated || !isRow) return 0;
  const sorts = delegated & HEARS_PRESS && el.parentElement === list;
  return (delegated & HEARS_CLICK && list ? CAN_CLICK : 0) | (delegated & HEARS_DOUBLE ? CAN_DOUBLE : 0) | (sorts ? CAN_DRAG : 0);
}

/** Whether a box that listens stands for its rows. @param {Element} el @param {string} tag @param {number} kind @param {number} bits @param {Scope} scope @returns {boolean} */
function listensForRows(el, tag, kind, bits, scope) {
  if (kind === LIST || kind === TABLE || tag === "tbody" || (tag === "svg" && scope.drawing)) return true;
  const first = el.firstElementChild;
  const sorts = bits & HEARS_PRESS && bits & HEARS_DROP;
  return Boolean(sorts || bits & HEARS_DOUBLE) && first !== null && isAlike(first, first.nextElementSibling) && !PHRASING.has(first.localName);
}

/**
 * Says what control an element is, if any, and notes in scope what that means for its content.
 * @param {Element} el @param {string} tag @param {string | null} role @param {number} kind @param {number} bits
 * @param {Scope} outer @param {Scope} scope
 * @returns {{role: string, can: number, weak: boolean} | undefined} weak says that only its list listens
 */
function recognise(el, tag, role, kind, bits, outer, scope) {
  const widget = widgetRole(el, tag, role);
  if (!isSeen(scope) && !(scope.visible && servesUnseen(el, widget, outer, scope))) return undefined;
  if (widget === "textbox" && outer.inControl && el.ariaReadOnly === "true" && !isNativeField(el)) return undefined; // A combobox's value.
  const own = (bits & HEARS_ALL) === HEARS_ALL ? 0 : bits;
  const gestures = gesturesOf(el, own, outer, scope);
  if (widget) {
    scope.inControl = true;
    const native = tag === "input" || tag === "select" || tag === "textarea";
    const abilities = widget === "link" ? CAN_CLICK : abilitiesOf(el, widget);
    const inherited = outer.delegated & HEARS_DOUBLE && ITEM_ROLES.test(widget) ? CAN_DOUBLE : 0;
    return { role: widget, can: abilities | (native ? gestures & CAN_DOUBLE : (gestures & ~CAN_DROP) | inherited), weak: false };
  }
  const pointed = scope.cursor === "pointer" && outer.cursor !== "pointer" && !outer.inControl;
  const delegated = delegatedTo(el, kind, outer);
  if (!bits && !pointed && !gestures && !delegated) return undefined;
  const whole = tag === "html" || tag === "body" || own !== bits;
  const forRows = !whole && listensForRows(el, tag, kind, bits, scope);
  if (whole || forRows) {
    // A pointer cursor that is inherited from here marks the children.
    if (pointed) scope.cursor = "";
    if (forRows && bits & (HEARS_CLICK | HEARS_DOUBLE)) Object.assign(scope, { delegated: outer.delegated | bits, list: el });
    return forRows && gestures & CAN_DROP ? { role: "text", can: CAN_DROP, weak: false } : undefined;
  }
  if (outer.inControl && el.closest("a[href],button,label,summary")) return undefined;
  if (kind !== ROW && kind !== ITEM) scope.delegated |= bits & HEARS_DOUBLE;
  const keyed = bits & HEARS_KEYS && /** @type {HTMLElement} */ (el).tabIndex >= 0 && kind !== CODE;
  const clicks = pointed || keyed || bits & HEARS_CLICK ? CAN_CLICK : 0;
  const can = clicks | gestures | delegated;
  if (pointed) scope.inControl = true;
  return can ? { role: can & CAN_CLICK ? "clickable" : "text", can, weak: !clicks && (delegated & CAN_CLICK) !== 0 } : undefined;
}

/** @param {Found} found */
function drop(found) {
  found.dropped = true;
  droppedElements.add(found.el);
}

/** Takes a click from something that only seemed to take one. What else it can do stays, if that is worth a control. @param {Found} found @param {number} kept */
function demote(found, kept) {
  found.wire.a &= kept;
  found.wire.r = "text";
  found.weak = false;
  if (found.wire.a) droppedElements.add(found.el);
  else drop(found);
}

/** Makes one control of a tab or menu item and the link in it, which takes the click. @param {Found} found @param {Found | undefined} inner */
function absorb({ wire }, inner) {
  if (inner?.wire.n !== wire.n || inner.wire.r !== "link") return;
  wire.i = inner.wire.i;
  inner.dropped = true;
}

/**
 * Drops an element that a script or a cursor made look like a control, if it
 * only wraps the real ones.
 * @param {Found} found @param {Found[]} inner the controls in it @param {number} passages how many it holds @param {number} kind @param {Scope} outer
 */
function vet(found, inner, passages, kind, outer) {
  const { wire, scope, el } = found;
  // What is done to the inner of two with one name reaches the outer too.
  const same = inner.find((f) => (f.wire.n === wire.n || (f.words && f.words === found.words)) && (f.wire.a & CAN_CLICK || f.wire.r === "text"));
  if (same) {
    same.wire.a |= found.weak ? wire.a & ~CAN_CLICK : wire.a;
    if (same.wire.a & CAN_CLICK && same.wire.r === "text") same.wire.r = "clickable";
  }
  const { width, height } = el.getBoundingClientRect();
  const pointed = scope.cursor === "pointer" && outer.cursor !== "pointer";
  const row = kind === ROW || kind === ITEM;
  const wraps = inner.length > 0 && (wire.a & CAN_CLICK) !== 0;
  const fillsPage = width * height > 0.6 * innerWidth * innerHeight;
  // The box that is drawn for a checkbox is no second control, and a listener on what draws nothing is the page's own affair.
  const idle = !wire.n && (el.previousElementSibling?.matches("[type=checkbox],[type=radio]") || (!pointed && !el.id && !drawsAnything(el)));
  const emptied = !found.words && el.querySelector("[role=row]") !== null;
  if (same || idle || emptied || width * height === 0) drop(found);
  else if (pointed) return;
  else if (found.weak && wraps) demote(found, ~CAN_CLICK);
  else if (!found.weak && !row && (wraps || passages > MAX_CLICKABLE_PASSAGES)) demote(found, fillsPage ? 0 : CAN_DRAG | CAN_DROP);
}
