// One pass over the tree as it is drawn, which yields the page's passages,
// groups and controls. Its cost is linear in the page.

const MAX_CONTROLS = 100000;
const MAX_TEXT = 8 << 20;
const MAX_DEPTH = 600;

const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "defs", "metadata"]);
const PHRASING = new Set(["span", "code", "em", "strong", "b", "i", "u", "small", "sub", "sup", "cite", "abbr", "kbd", "var", "time", "mark"]);
/** The attributes that the walk asks any element for. One query is quicker than asking each. */
const MARKS = "[role],[aria-hidden],[inert],[aria-label],[aria-labelledby],[aria-modal],[aria-haspopup],[contenteditable],[draggable]";
const CHILDLESS = new Set(["select", "textarea", "input", "img", "canvas", "video", "audio", "object", "iframe", "frame", "progress", "meter"]);
const PICTURES = new Set(["img", "svg", "canvas", "video", "progress", "meter"]);

/** The elements of this reading that match MARKS. @type {Set<Element>} */
let markedElements = new Set();
/** The elements of this reading that a caller's selectors match, with the numbers of those. @type {Map<Element, number[]>} */
let selected = new Map();

class Walk {
  constructor() {
    /** @type {Snapshot} */
    this.snap = {
      title: cut(document.title, 2000), groups: [BOX, -1, 0, 0], details: {}, texts: [], passages: [], shown: {}, runs: [], pictures: [], matches: [],
      controls: [], forms: [], panes: [], frames: [], notes: [], scrolled: scrollY > 0, origin: siteOrigin, back: false, revision: 0, suspects: 0,
    };
    this.flow = new Flow(this.snap);
    /** @type {Found[]} */
    this.found = [];
    /** The pieces of rows that were walked ahead of their turn. @type {Set<Element>} */
    this.walked = new Set();
    this.elements = 0;
    /** How many of those did more than style their text. */
    this.boxes = 0;
    this.depth = 0;
    this.truncated = false;
    /** Positioned boxes in view, which may cover controls. @type {{el: Element, box: DOMRect, fixed: boolean}[]} */
    this.overlays = [];
    /** How many times a control has been compared with one of those. */
    this.pairs = 0;
    /** @type {{el: Element, group: number}[]} */
    this.panes = [];
    /** @type {{el: Element, scope: Scope, group: number, passage: number, control: number}[]} */
    this.frames = [];
  }

  /** @param {Element} el @param {Scope} scope */
  child(el, scope) {
    if (this.depth > MAX_DEPTH || this.found.length >= MAX_CONTROLS || this.flow.size > MAX_TEXT) {
      this.truncated = true;
      return;
    }
    this.depth++;
    this.element(el, scope);
    this.depth--;
  }

  /** @param {Element} el @param {string} tag @param {Scope} scope */
  children(el, tag, scope) {
    const root = shadowOf(el), assigned = tag === "slot" ? /** @type {HTMLSlotElement} */ (el).assignedNodes() : undefined;
    if (root) enterRoot(root);
    else if (mayHostClosedRoot(el, tag)) suspects.push(el);
    const ordered = scope.grid?.pieces.size ? inGridOrder(el) : undefined;
    if (tag === "details" && !el.hasAttribute("open")) {
      const summary = el.querySelector(":scope > summary");
      if (summary) this.child(summary, scope);
    } else if (assigned?.length) {
      for (const node of assigned) this.node(node, scope);
    } else if (ordered) {
      for (const child of ordered) this.child(child, scope);
    } else if ((scope.off || scope.whole) && !root && !el.firstElementChild) {
      // Text nodes are needed only to tell what part is in view.
      this.flow.say(el, el.textContent ?? "", scope);
    } else {
      for (let node = (root ?? el).firstChild; node; node = node.nextSibling) this.node(node, scope);
    }
  }

  /** @param {Node} node @param {Scope} scope */
  node(node, scope) {
    const type = node.nodeType;
    if (type === 1) this.child(/** @type {Element} */ (node), scope);
    else if (type === 3) this.flow.say(node, /** @type {Text} */ (node).data, scope);
  }

  /** @param {Element} el @param {Scope} outer */
  element(el, outer) {
    const tag = el.localName, { flow, snap } = this;
    if (SKIPPED.has(tag) || el === markLayer) return;
    this.elements++;
    if (tag === "br") {
      if (outer.preformatted) flow.raw += "\n";
      else flow.flush(outer);
      return;
    }
    const marked = markedElements.has(el), bits = heard.size ? (heard.get(el) ?? 0) & ~(OBSERVED | HEARS_WHEEL) : 0;
    const matches = selected.size ? selected.get(el) : undefined;
    const off = outer.off || (outer.passed !== null && outer.passed === el.parentNode);
    const plain = off && outer.cursor !== "" && showsText(outer) && isPlain(el, tag);
    // Most elements of a large page only style their text.
    const phrasing = PHRASING.has(tag) && !marked && !bits && !matches && !drawnOn.has(el) && !isCellIcon(el, tag, outer);
    if (phrasing && plain && !outer.arranges) {
      this.children(el, tag, outer);
      return;
    }
    const style = getComputedStyle(el), display = style.display;
    if (display === "none") {
      // A button or drop zone often stands in for a hidden file input.
      if (tag === "input" && el.matches("[type=file]") && !labelsOf(el).length && isSeen(outer)) this.standIn(el, outer);
      return;
    }
    const visible = plain || style.visibility === "visible", faded = !plain && display !== "contents" && style.opacity === "0", tiny = !plain && style.fontSize === "0px";
    const cursor = plain || outer.inControl ? outer.cursor : style.cursor;
    if (phrasing && display === "inline" && !faded && visible === outer.visible && tiny === outer.tiny && cursor === outer.cursor) {
      this.children(el, tag, outer);
      return;
    }
    const serial = ++this.boxes;
    const role = marked ? el.getAttribute("role") : null;
    if (role === "row" && this.walked.has(el)) return;
    const inline = (display === "inline" && tag !== "svg") || display === "contents";
    const stacks = !inline && !display.startsWith("inline") && display !== "math" && display !== "ruby";
    const block = stacks || role === "alert" || tag === "iframe" || headingLevel(el, tag, role) > 0;
    const scope = { ...outer, visible, tiny, cursor, off };
    if (marked && el.hasAttribute("inert")) scope.inert = true;
    if (bits & HEARS_HOVER && (bits & HEARS_ALL) !== HEARS_ALL) scope.revealable = true;
    if (outer.transparent && el.matches(":popover-open,:modal")) scope.transparent = false;
    if (faded && awaitsScroll(el, style)) {
      scope.reach = EVERYWHERE;
    } else if (faded) {
      scope.transparent = true;
      scope.revealable ||= sheetsUnread || revealedByHover.has(el);
    }
    if (tag === "svg") scope.drawing = !outer.inControl && isDrawing(el);
    const scrolls = !inline && !plain && tag !== "html" && this.place(el, tag, style, scope);
    if (stacks && scope.off && !off && !outer.arranges && leadsBelow(el, outer.clip)) outer.passed = el.parentNode;
    const beside = stacks ? outer.arranges || (display === "table-cell" && !outer.grid) || (!plain && isTakenOut(style)) : block || !inline;
    if (display !== "contents") scope.arranges = display.endsWith("flex") || display.endsWith("grid");

    const kind = block ? kindOf(el, tag, role) : -1;
    if (block) flow.flush(outer);
    else if (!inline) flow.raw += " ";
    flow.sideways ||= beside;
    const start = { found: this.found.length, passages: snap.texts.length, run: snap.runs.length };
    if (block) openGroup(snap, el, tag, kind, role, scope);
    if (kind === CODE || (block && !plain && tag !== "td" && el.hasAttributes() && /^(?:preserve|break-spaces)$/.test(style.whiteSpaceCollapse))) scope.preformatted = true;

    const control = tag === "label" && this.label(/** @type {HTMLLabelElement} */ (el), scope) ? undefined : recognise(el, tag, role, kind, bits, outer, scope);
    const match = matches && (control || isSeen(scope)) ? this.openMatch(el, matches, scope) : undefined;
    const found = control && this.open(el, control, scope);
    if (found && found.wire.a & CAN_CLICK) scope.owner = el;
    if (inline || plain || style.contentVisibility !== "hidden") this.content(el, tag, role, scope, found);
    if (kind === ROW && scope.grid) this.restOfRow(el, scope, scope.grid);
    // Most controls are links that hold only words, which are then their name.
    const onlyWords = tag === "a" && serial === this.boxes && !marked && !drawnOn.has(el) && !(sheetsUnread && pseudosLeft > 0);
    if (found) this.close(found, scope, onlyWords);
    if (match) this.closeMatch(el, match, scope);

    if (block) flow.flush(scope);
    else if (!inline) flow.raw += " ";
    flow.sideways ||= beside;
    if ((found && found.wire.r !== "link") || scope.list === el) this.judge(found, this.found.slice(start.found + (found ? 1 : 0)).filter((f) => !f.dropped), snap.texts.length - start.passages, kind, outer, scope);
    if (block) closeGroup(snap, el, kind, scope, { operable: this.found.length > start.found, scrolls, firstRun: start.run });
  }

  /** Places a box, and notes it if it scrolls or may cover others. @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style @param {Scope} scope @returns {boolean} whether it scrolls */
  place(el, tag, style, scope) {
    const { box, position, scrolls } = place(el, tag, style, scope);
    if (box && !scope.off && position !== "static" && position !== "relative") this.overlays.push({ el, box, fixed: position !== "absolute" });
    const isPane = scrolls && !CHILDLESS.has(tag) && isSeen(scope);
    if (isPane) this.panes.push({ el, group: this.snap.groups.length / 4 });
    return isPane;
  }

  /** @param {Element} el @param {string} tag @param {string | null} role @param {Scope} scope @param {Found | undefined} found */
  content(el, tag, role, scope, found) {
    const { flow, snap } = this, seen = isSeen(scope);
    const isShape = scope.drawing && !scope.inControl && !found && el.matches(SHAPES);
    const isIcon = !found && isCellIcon(el, tag, scope);
    if (seen && (isShape || isIcon || PICTURES.has(tag) || role === "img" || role === "progressbar")) {
      const text = isShape ? looksOf(el) : describePicture(el, tag, role) || (isIcon ? describeIcon(el) : "");
      if (text) {
        flow.mark(PICTURE, snap.pictures.push({ text, at: isShape ? middleOf(el) : undefined }) - 1, scope);
        flow.stand(el, scope.owner);
      }
    }
    if (tag === "input") {
      flow.say(el, captionOf(el), scope);
    } else if (tag === "iframe" || tag === "frame") {
      if (!seen) return;
      flow.mark(EMBED, this.frames.length, scope);
      flow.stand(el, undefined);
      this.frames.push({ el, scope, group: scope.group, passage: snap.texts.length, control: this.found.length });
    } else if (!CHILDLESS.has(tag) && !(found && found.wire.a & CAN_TYPE && isEditor(el))) this.children(el, tag, scope);
  }

  /** Walks the other pieces of a row, which a grid with pinned columns draws in panes of their own. @param {Element} row @param {Scope} scope @param {Grid} grid */
  restOfRow(row, scope, grid) {
    for (const piece of grid.pieces.get(row.ariaRowIndex ?? "") ?? []) {
      if (piece === row || !piece.checkVisibility(SEEN)) continue;
      this.walked.add(piece);
      this.children(piece, piece.localName, { ...scope, whole: false, clip: grid.clip, absoluteClip: grid.clip });
    }
  }

  /** Gives a label's words to its field, and reports whether it has one. @param {HTMLLabelElement} label @param {Scope} scope @returns {boolean} */
  label(label, scope) {
    const field = fieldOf(label);
    if (!field) return false;
    // A styled checkbox hides its input and draws its label.
    const styled = field.matches("[type=checkbox],[type=radio],[type=file]") && !field.checkVisibility({ visibilityProperty: true });
    if (styled && isSeen(scope) && labelsOf(field).find((other) => other.checkVisibility()) === label) this.standIn(field, scope);
    scope.inControl = true;
    scope.owner = field;
    return true;
  }

  /** Adds an input that is not drawn, where something else is drawn for it. @param {Element} input @param {Scope} scope */
  standIn(input, scope) {
    const role = widgetRole(input, "input", input.getAttribute("role")), matches = selected.get(input);
    const match = matches && this.openMatch(input, matches, scope);
    this.close(this.open(input, { role, can: abilitiesOf(input, role), weak: false }, scope), scope, false);
    if (match) this.closeMatch(input, match, scope);
  }

  /** @param {Element} el @param {number[]} selectors @param {Scope} scope @returns {{index: number, from: number, found: number}} */
  openMatch(el, selectors, scope) {
    const index = this.snap.matches.push({ id: idOf(el), selectors }) - 1;
    this.flow.mark(MATCH_START, index, scope);
    return { index, from: this.flow.pieces.length, found: this.found.length };
  }

  /** @param {Element} el @param {{index: number, from: number, found: number}} match @param {Scope} scope */
  closeMatch(el, { index, from, found }, scope) {
    // A box that one control fills stands for that control.
    const sole = this.found.length === found + 1 ? this.found[found] : undefined;
    if (sole && !sole.dropped && fills(sole.el, el)) this.snap.matches[index].id = sole.wire.i;
    if (this.flow.pieces.length === from || this.flow.marks.length) this.flow.stand(el, undefined);
    this.flow.mark(MATCH_END, index, scope);
  }

  /** @param {Element} el @param {{role: string, can: number, weak: boolean}} control @param {Scope} scope @returns {Found} */
  open(el, { role, can, weak }, scope) {
    const { flow, snap } = this, index = this.found.length;
    const wire = { i: idOf(el), r: role, n: "", a: can, g: scope.group, p: snap.texts.length };
    const found = { wire, el, scope, index, from: flow.pieces.length, to: 0, run: snap.runs.length, words: "", weak, dropped: false };
    this.found.push(found);
    flow.mark(CONTROL_START, index, scope);
    return found;
  }

  /** @param {Found} found @param {Scope} scope @param {boolean} onlyWords */
  close(found, scope, onlyWords) {
    const { flow } = this, { el, wire } = found;
    found.words = flow.wordsSince(found.from);
    if (!found.words && found.run === this.snap.runs.length) flow.stand(el, el);
    found.to = flow.pieces.length;
    flow.mark(CONTROL_END, found.index, scope);
    if (onlyWords && found.words && wire.r === "link") {
      wire.n = found.words;
      return;
    }
    // The browser names no plain box, and a person goes by the words in it.
    const plain = wire.r === "clickable" || wire.r === "text";
    const title = plain && !HAS_WORD.test(found.words) ? tidyName(el.getAttribute("title")) : "";
    wire.n = (plain && (ariaName(el) || title || found.words)) || accessibleName(el, wire.r);
  }

  /**
   * Settles, once its content is known, whether an element or the rows that it listens for are controls.
   * @param {Found | undefined} found @param {Found[]} inner @param {number} passages @param {number} kind @param {Scope} outer @param {Scope} scope
   */
  judge(found, inner, passages, kind, outer, scope) {
    if (scope.list !== outer.list && inner.some((row) => !row.weak && row.wire.a & CAN_CLICK)) {
      for (const row of inner) if (row.weak) demote(row, ~CAN_CLICK);
    }
    if (!found) return;
    const { wire, el } = found, plain = wire.r === "clickable" || wire.r === "text";
    if (plain || ITEM_ROLES.test(wire.r)) {
      // The items of an open submenu are no part of their parent's name.
      const menu = "ul,[role=group],[role=menu]";
      const item = inner.find((f) => f.wire.n && f.el.closest(menu) !== el.closest(menu));
      if (item && (kind === ITEM || !plain)) wire.n = wire.n.split(` ${item.wire.n}`)[0];
    }
    if (plain) vet(found, inner, passages, kind, outer);
    else if (ITEM_ROLES.test(wire.r)) absorb(found, inner[0]);
  }
}

/** Whether a box is out of the flow, and so may stand beside its neighbours. @param {CSSStyleDeclaration} style @returns {boolean} */
function isTakenOut(style) {
  return style.float !== "none" || style.position === "absolute";
}

/**
 * A closed root shows only to the protocol, so Go is asked about the likely
 * hosts: those that the hook saw get one and, for roots written in the markup,
 * custom elements and boxes that have a size but no children.
 * @param {Element} el @param {string} tag @returns {boolean}
 */
function mayHostClosedRoot(el, tag) {
  if (heard.size && (heard.get(el) ?? 0) & HOSTS_CLOSED) return true;
  if (tag.includes("-")) return !closedRootOf.has(el);
  return (tag === "div" || tag === "section" || tag === "article") && !el.firstElementChild && !closedRootOf.has(el) &&
    !el.textContent?.trim() && el.clientHeight > 0;
}
