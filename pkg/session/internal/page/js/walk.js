// One pass over the tree as it is drawn, which yields the page's passages,
// groups and controls. Its cost is linear in the page.

const MAX_CONTROLS = 100000;
const MAX_TEXT = 8 << 20;
const MAX_DEPTH = 600;
/** A clickable box with more passages than this is a region that listens for its children. */
const MAX_CLICKABLE_PASSAGES = 3;

/** Group kinds, as read.go numbers them. */
const BOX = 0, ROW = 1, CELL = 2, TABLE = 3, ITEM = 4, LIST = 5, CARD = 6, SECTION = 7, NAV = 8, MODAL = 9, CODE = 10, FRAME = 11;
/** By tag or role. @type {Map<string | null, number>} */
const KINDS = new Map(/** @type {[number, string][]} */ ([
  [ROW, "tr row"], [CELL, "td th cell gridcell columnheader rowheader"], [TABLE, "table grid treegrid"],
  [ITEM, "li listitem"], [LIST, "ul ol list menu listbox"], [CARD, "article"], [NAV, "nav navigation"],
  [SECTION, "section form fieldset main aside header footer details region group radiogroup tabpanel search"],
  [MODAL, "dialog alertdialog"], [CODE, "pre"], [FRAME, "iframe frame"],
]).flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind])));
const ITEM_ROLES = /^(?:tab|menuitem|option|treeitem)$/;
const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "defs", "metadata"]);
const PHRASING = new Set(["span", "code", "em", "strong", "b", "i", "u", "small", "sub", "sup", "cite", "abbr", "kbd", "var", "time", "mark"]);
/** The attributes that the walk asks any element for. One query is quicker than asking each. */
const MARKS = "[role],[aria-hidden],[inert],[aria-label],[aria-modal],[contenteditable],img[alt]";
const CHILDLESS = new Set(["select", "textarea", "input", "img", "canvas", "video", "audio", "object", "iframe", "frame"]);

/** The elements of this reading that match MARKS. @type {Set<Element>} */
let markedElements = new Set();

class Walk {
  /** @param {Area} view */
  constructor(view) {
    this.view = view;
    /** @type {Snapshot} */
    this.snap = {
      title: cut(document.title, 2000), groups: [BOX, -1, 0, 0], labels: {}, texts: [], passages: [], shown: {},
      controls: [], forms: [], panes: [], frames: [], notes: [], scrolled: scrollY > 0, suspects: 0,
    };
    /** @type {Found[]} */
    this.found = [];
    /** The passage that is being gathered, its text nodes if they may be in view, and where its last control ended. */
    this.text = "";
    /** @type {Text[]} */
    this.nodes = [];
    this.lastControlEnd = 0;
    /** Text that can name the controls that are open. @type {string[]} */
    this.spoken = [];
    this.naming = 0;
    this.textSize = 0;
    this.elements = 0;
    this.depth = 0;
    this.truncated = false;
    /** Positioned boxes in view, which may cover controls. @type {{el: Element, box: DOMRect, fixed: boolean}[]} */
    this.overlays = [];
    /** @type {{el: Element, group: number}[]} */
    this.panes = [];
    /** @type {{el: Element, scope: Scope, group: number, passage: number, control: number}[]} */
    this.frames = [];
  }

  /** Ends the passage that is being gathered. @param {Scope} scope */
  flush(scope) {
    if (!this.text) return;
    const tidy = scope.preformatted ? (/** @type {string} */ text) => text.replace(/^\s*\n|\s+$/g, "") : squeeze;
    const text = tidy(this.text), { snap, nodes } = this;
    if (text) {
      if (!scope.off) {
        const range = new Range();
        const oneTree = nodes.length > 0 && nodes[0].getRootNode() === nodes[nodes.length - 1].getRootNode();
        if (oneTree) {
          range.setStartBefore(nodes[0]);
          range.setEndAfter(nodes[nodes.length - 1]);
        }
        const box = (oneTree ? range : scope.block).getBoundingClientRect();
        if (meets(box, scope.clip)) {
          const spills = text.length > 400 && (box.top < scope.clip.top || box.bottom > scope.clip.bottom);
          snap.shown[snap.texts.length] = spills ? tidy(textInView(nodes, scope.clip)) : "";
        }
      }
      snap.texts.push(text);
      snap.passages.push(idOf(scope.block), scope.heading, scope.group);
      this.textSize += text.length;
    }
    this.text = "";
    this.lastControlEnd = nodes.length = 0;
  }

  /** @param {string} text @param {Scope} scope */
  say(text, scope) {
    if (!scope.visible) return;
    if (!scope.transparent) this.text += text;
    if (this.naming && !scope.muted) this.spoken.push(text);
  }

  /** @param {Node} node @param {Scope} scope */
  child(node, scope) {
    const type = node.nodeType;
    if (type === 3) {
      const text = /** @type {Text} */ (node);
      this.say(text.data, scope);
      if (!scope.off && scope.visible) this.nodes.push(text);
    } else if (type === 1) {
      if (this.depth > MAX_DEPTH || this.found.length >= MAX_CONTROLS || this.textSize > MAX_TEXT) {
        this.truncated = true;
        return;
      }
      this.depth++;
      this.element(/** @type {Element} */ (node), scope);
      this.depth--;
    }
  }

  /** @param {Element} el @param {string} tag @param {Scope} scope */
  children(el, tag, scope) {
    if (tag === "slot" && /** @type {HTMLSlotElement} */ (el).assignedNodes().length) {
      for (const node of /** @type {HTMLSlotElement} */ (el).assignedNodes()) this.child(node, scope);
    } else if (tag === "details" && !el.hasAttribute("open")) {
      const summary = el.querySelector(":scope > summary");
      if (summary) this.child(summary, scope);
    } else {
      const root = shadowOf(el);
      if (root) enterRoot(root);
      else if (mayHostClosedRoot(el, tag)) suspects.push(el);
      // Text nodes are needed only to tell what is in view.
      if (scope.off && !root && !el.firstElementChild) this.say(el.textContent ?? "", scope);
      else for (let node = (root ?? el).firstChild; node; node = node.nextSibling) this.child(node, scope);
    }
  }

  /** @param {Element} el @param {Scope} outer */
  element(el, outer) {
    const tag = el.localName;
    if (SKIPPED.has(tag) || el === markLayer) return;
    this.elements++;
    if (tag === "br") {
      if (outer.preformatted) this.text += "\n";
      else this.flush(outer);
      if (this.naming) this.spoken.push(" ");
      return;
    }
    const style = getComputedStyle(el), display = style.display;
    if (display === "none") {
      // A button or drop zone often stands in for a hidden file input.
      if (el.matches("input[type=file]") && !labelsOf(el).length) this.close(this.open(el, "file", outer), "");
      return;
    }
    const visible = style.visibility === "visible", pointer = style.cursor === "pointer", marked = markedElements.has(el);
    const bits = heard.size ? heard.get(el) ?? 0 : 0;
    // Most elements of a large page only style their text.
    if (display === "inline" && !marked && !bits && visible === outer.visible && pointer === outer.pointer && PHRASING.has(tag)) {
      this.children(el, tag, outer);
      return;
    }
    const role = marked ? el.getAttribute("role") : null;
    const inline = display === "inline" || display === "contents";
    const block = !inline && !display.startsWith("inline") && display !== "math" && display !== "ruby";
    const scope = { ...outer, visible, pointer };
    if (marked) {
      if (el.getAttribute("aria-hidden") === "true") scope.muted = true;
      if (el.hasAttribute("inert")) scope.inert = true;
    }
    if (!inline && !this.place(el, tag, style, scope)) return;

    const kind = block || tag === "iframe" ? kindOf(el, tag, role) : -1;
    if (kind >= 0) this.openGroup(el, tag, kind, role, outer, scope);
    else if (!inline) this.text += " ";
    if (kind === CODE || (block && tag !== "td" && el.hasAttributes() && style.whiteSpaceCollapse === "preserve")) scope.preformatted = true;
    if (this.naming && !inline) this.spoken.push(" ");

    const found = scope.visible ? this.recognise(el, tag, role, kind, bits, outer, scope) : undefined;
    const mark = { spoken: this.spoken.length, found: this.found.length, passages: this.snap.texts.length };
    const alias = this.naming && marked ? el.getAttribute("aria-label") ?? (tag === "img" ? el.getAttribute("alt") : null) : null;
    if (alias && !scope.muted && scope.visible) {
      this.spoken.push(` ${alias} `);
      scope.muted = true;
    }
    if (found) this.naming++;

    if (tag === "input") this.say(captionOf(el), scope);
    else if (kind === FRAME && scope.visible) {
      this.frames.push({ el, scope, group: scope.group, passage: this.snap.texts.length, control: this.found.length });
    } else if (!CHILDLESS.has(tag) && !(found && found.wire.a & CAN_TYPE && isEditor(el))) this.children(el, tag, scope);

    if (kind >= 0) this.flush(scope);
    else if (!inline) this.text += " ";
    if (found) {
      const content = squeeze(this.spoken.slice(mark.spoken).join(""));
      if (--this.naming === 0) this.spoken.length = 0;
      this.close(found, content);
      if (found.wire.r === "clickable" || found.wire.r === "text") this.vet(found, kind, outer, mark);
      else if (ITEM_ROLES.test(found.wire.r)) this.absorb(found, mark);
    }
    if (this.naming && !inline) this.spoken.push(" ");
    if (scope.delegated && !outer.delegated) {
      const rows = this.found.slice(mark.found);
      if (rows.some((row) => !row.weak && !row.dropped)) for (const row of rows) row.dropped ||= row.weak;
    }
    if (kind >= 0) this.closeGroup(el, kind, outer, scope, mark);
  }

  /**
   * Works out what of a box can be in view. It returns false for one that is
   * collapsed to nothing.
   * @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style @param {Scope} scope
   */
  place(el, tag, style, scope) {
    if (tag === "html") return true;
    const position = style.position;
    if (position === "fixed") {
      scope.fixed = true;
      scope.clip = scope.absoluteClip = this.view;
    } else if (position === "absolute") scope.clip = scope.absoluteClip;
    const overflow = style.overflowY;
    // The body's overflow belongs to the viewport unless the root has its own.
    const clips = overflow !== "visible" && (tag !== "body" || getComputedStyle(document.documentElement).overflowY !== "visible");
    if (!scope.off || clips || position === "fixed" || position === "absolute") {
      const box = el.getBoundingClientRect();
      if (clips && (box.height === 0 || box.width === 0) && !CHILDLESS.has(tag) && position !== "absolute" && !el.querySelector("[style*=fixed],dialog[open]")) return false;
      scope.off = !meets(box, scope.clip) && (clips || !meets({
        left: box.left, top: box.top, right: box.left + Math.max(el.scrollWidth, 1), bottom: box.top + Math.max(el.scrollHeight, 1),
      }, scope.clip));
      if (clips) scope.clip = overlap(scope.clip, box);
      if (clips && overflow !== "hidden" && overflow !== "clip" && el.scrollHeight > el.clientHeight + 4 && !CHILDLESS.has(tag) && scope.visible) {
        this.panes.push({ el, group: this.snap.groups.length / 4 });
      }
      if (!scope.off && style.opacity === "0") scope.transparent = true;
      if (!scope.off && position !== "static" && position !== "relative") this.overlays.push({ el, box, fixed: position !== "absolute" });
    }
    if (position !== "static") scope.absoluteClip = scope.clip;
    return el.getAttribute("hidden") !== "until-found";
  }

  /** @param {Element} el @param {string} tag @param {number} kind @param {string | null} role @param {Scope} outer @param {Scope} scope */
  openGroup(el, tag, kind, role, outer, scope) {
    this.flush(outer);
    const { groups, labels, texts } = this.snap;
    scope.block = el;
    scope.group = groups.length / 4;
    groups.push(kind, outer.group, texts.length, 0);
    if (tag.length === 2 && tag >= "h1" && tag <= "h6") scope.heading = Number(tag[1]);
    else if (role === "heading") scope.heading = Math.min(6, Number(el.getAttribute("aria-level")) || 2);
    if (kind !== BOX && kind !== CELL && kind !== CODE) {
      const legend = tag === "fieldset" || tag === "table" ? el.querySelector(":scope > :is(legend,caption)") : null;
      const label = ariaName(el) || squeeze(legend ? labelText(legend) : kind === FRAME ? el.getAttribute("title") ?? "" : "");
      if (label) labels[scope.group] = cut(label, MAX_NAME);
    }
  }

  /** @param {Element} el @param {number} kind @param {Scope} outer @param {Scope} scope @param {{found: number}} mark */
  closeGroup(el, kind, outer, scope, mark) {
    const { groups, passages, texts } = this.snap, at = 4 * scope.group;
    const count = texts.length - groups[at + 2];
    const operable = this.found.length > mark.found || this.found.at(-1)?.el === el;
    groups[at + 3] = texts.length;
    if (kind !== BOX) return;
    if (operable) {
      if (count > 0 && (isAlike(el, el.previousElementSibling) || isAlike(el, el.nextElementSibling))) groups[at] = CARD;
    } else if (count <= 1 && groups.length === at + 4 && this.panes.at(-1)?.el !== el) {
      // A plain box around one passage adds nothing to the tree.
      groups.length = at;
      if (count) passages[passages.length - 1] = outer.group;
    }
  }

  /**
   * Starts a control if el is one.
   * @param {Element} el @param {string} tag @param {string | null} role @param {number} kind @param {number} bits
   * @param {Scope} outer @param {Scope} scope
   * @returns {Found | undefined}
   */
  recognise(el, tag, role, kind, bits, outer, scope) {
    const field = tag === "label" ? fieldOf(/** @type {HTMLLabelElement} */ (el)) : null;
    if (field) {
      // A styled checkbox hides its input and draws its label.
      if (field.matches("[type=checkbox],[type=radio],[type=file]") && !field.checkVisibility({ visibilityProperty: true }) &&
        labelsOf(field).find((label) => label.checkVisibility()) === el) {
        this.close(this.open(field, widgetRole(field, "input", field.getAttribute("role")), scope), "");
      }
      scope.inControl = true;
      return undefined;
    }
    const widget = widgetRole(el, tag, role);
    const pointed = scope.pointer && !outer.pointer && !outer.inControl;
    const weak = outer.delegated && (kind === ROW || kind === ITEM) && !pointed && !(bits & HEARS_CLICK);
    if (!widget) {
      if (!bits && !pointed && !weak) return undefined;
      if (kind === LIST || kind === TABLE || tag === "tbody") {
        // These stand for their rows.
        if (pointed) scope.pointer = false;
        if (bits & HEARS_CLICK) scope.delegated = true;
        return undefined;
      }
      if (tag === "html" || tag === "body") scope.pointer = false;
      if (tag === "html" || tag === "body" || (outer.inControl && el.closest("a[href],button,label,summary"))) return undefined;
    }
    const keyed = bits & HEARS_KEYS && /** @type {HTMLElement} */ (el).tabIndex >= 0 && kind !== CODE;
    const clicks = pointed || weak || keyed || bits & HEARS_CLICK;
    const extra = (bits & HEARS_DOUBLE ? CAN_DOUBLE : 0) | (bits & HEARS_HOVER && !(widget && (tag === "input" || tag === "select")) ? CAN_HOVER : 0);
    if (!widget && !clicks && !extra) return undefined;
    const found = this.open(el, widget || (clicks ? "clickable" : "text"), scope);
    found.wire.a = (widget || clicks ? found.wire.a : 0) | extra;
    found.weak = weak && !widget;
    if (widget || pointed) scope.inControl = true;
    return found;
  }

  /** @param {Element} el @param {string} role @param {Scope} scope @returns {Found} */
  open(el, role, scope) {
    const wire = { i: idOf(el), r: role, n: "", a: role === "link" ? CAN_CLICK : abilitiesOf(el, role), g: scope.group, p: this.snap.texts.length };
    const found = { wire, el, scope, before: role === "link" ? "" : this.text.slice(this.lastControlEnd), weak: false, dropped: false };
    this.found.push(found);
    return found;
  }

  /** @param {Found} found @param {string} content the text drawn inside the control */
  close(found, content) {
    const { el, wire } = found;
    if (VALUE_ROLES.has(wire.r)) {
      if (content) wire.value = cut(content, MAX_NAME);
      content = "";
    } else if (/^(?:treeitem|menuitem|text|clickable)$/.test(wire.r)) {
      // The items of an open submenu are no part of their parent's name.
      const inner = this.found.slice(this.found.lastIndexOf(found) + 1).find((f) => !f.dropped && f.wire.n && f.el.closest("ul,[role=group],[role=menu]") !== el.closest("ul,[role=group],[role=menu]"));
      if (inner) content = content.split(` ${inner.wire.n}`)[0];
    }
    wire.n = givenName(el, content || (VALUE_ROLES.has(wire.r) || el instanceof HTMLSelectElement ? "" : squeeze(labelText(el)))).replace(/[\ue000-\uf8ff]/g, "").trim();
    this.lastControlEnd = this.text.length;
  }

  /** Makes one control of a tab or menu item and the link in it, which takes the click. @param {Found} found @param {{found: number}} mark */
  absorb({ wire }, mark) {
    const inner = this.found[mark.found];
    if (inner?.wire.n !== wire.n || inner.wire.r !== "link") return;
    wire.i = inner.wire.i;
    inner.dropped = true;
  }

  /**
   * Drops an element that a script or a cursor made look like a control, if it
   * only wraps the real ones.
   * @param {Found} found @param {number} kind @param {Scope} outer @param {{found: number, passages: number}} mark
   */
  vet(found, kind, outer, mark) {
    const { wire, scope, el } = found;
    const inner = this.found.slice(mark.found).filter((f) => !f.dropped);
    const row = kind === ROW || kind === ITEM;
    // What is done to the inner of two with one name reaches the outer too.
    const same = inner.find((f) => f.wire.n === wire.n && (f.wire.a & CAN_CLICK || f.wire.r === "text"));
    if (same && !found.weak) {
      same.wire.a |= wire.a;
      if (same.wire.r === "text") same.wire.r = wire.r;
    }
    const pointed = scope.pointer && !outer.pointer;
    const large = this.snap.texts.length - mark.passages > MAX_CLICKABLE_PASSAGES;
    const box = el.getBoundingClientRect();
    const wraps = inner.length > 0 && (wire.a & CAN_CLICK) !== 0;
    found.dropped = same !== undefined || box.width * box.height === 0 || (!pointed && (found.weak ? wraps : !row && (large || wraps)));
  }
}

/** @param {Element} el @param {string} tag @param {string | null} role @returns {number} */
function kindOf(el, tag, role) {
  return (role === null ? undefined : KINDS.get(role)) ?? KINDS.get(tag) ?? (markedElements.has(el) && el.hasAttribute("aria-modal") ? MODAL : BOX);
}

/** Whether two boxes look like entries of one list. @param {Element} a @param {Element | null} b @returns {boolean} */
function isAlike(a, b) {
  return b !== null && a.localName === b.localName && a.localName !== "p" && a.classList[0] === b.classList[0] &&
    a.firstElementChild?.localName === b.firstElementChild?.localName && a.lastElementChild?.localName === b.lastElementChild?.localName;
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
