// Gathers what the walk meets, in reading order: it cuts text into passages, notes
// where controls and pictures stand in them, and tells which share a line on screen.

/** Kinds of mark, as spans.go numbers them. */
const CONTROL_START = 0, CONTROL_END = 1, MATCH_START = 2, MATCH_END = 3, PICTURE = 4, EMBED = 5;
/** Flags of a run. */
const JOINS_LINE = 1, IN_VIEW = 2;

/** The one range that measures text. The document keeps each up to date, so many would be slow. */
const range = new Range();

/** The boxes of a node, one for each line that it is on. @param {Node} node @returns {DOMRect[]} */
function lineBoxes(node) {
  if (node instanceof Element && (CHILDLESS.has(node.localName) || !node.textContent?.trim() || isEditor(node))) return [...node.getClientRects()];
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** @param {DOMRect | undefined} a @param {DOMRect | undefined} b @returns {boolean} */
function shareLine(a, b) {
  return a !== undefined && b !== undefined && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.height, b.height) / 2;
}

/** @param {Piece} piece @returns {boolean} */
function isInk(piece) {
  return piece.text === "" || piece.text.trim() !== "";
}

class Flow {
  /** @param {Snapshot} snap */
  constructor(snap) {
    this.snap = snap;
    /** All that was met. @type {Piece[]} */
    this.pieces = [];
    /** Where in pieces the run that is being gathered starts, and where the one before did. */
    this.start = 0;
    this.lastStart = 0;
    /** The run's text up to its last mark, and what came after that with its whitespace as written. */
    this.text = "";
    this.raw = "";
    /** The kind, value and offset of each of the run's marks in turn. @type {number[]} */
    this.marks = [];
    /** The run holds something other than text that takes room. */
    this.solid = false;
    /** Since the last run a box began or ended that can stand beside another. */
    this.sideways = false;
    this.size = 0;
  }

  /** @param {Node} node @param {string} text @param {Scope} scope */
  say(node, text, scope) {
    if (!text || !showsText(scope)) return;
    this.raw += text;
    this.pieces.push({ node, text, owner: scope.owner, run: this.snap.runs.length });
  }

  /** Adds something that takes room but has no text. @param {Element} el @param {Element | undefined} owner */
  stand(el, owner) {
    this.solid = true;
    this.pieces.push({ node: el, text: "", owner, run: this.snap.runs.length });
  }

  /** Moves raw into text, as the page shows it. @param {Scope} scope */
  tidy(scope) {
    const { raw, text } = this;
    if (!raw) return;
    this.raw = "";
    if (scope.preformatted) {
      this.text += text.trim() ? raw : raw.replace(/^\s*\n/, "");
      return;
    }
    // Some editors indent with spaces that do not break.
    const indent = text === "" && raw.startsWith("\u00a0\u00a0") ? raw.search(/[^\u00a0]/) : 0;
    const words = collapse(raw);
    if (indent > 0) this.text = " ".repeat(indent);
    this.text += words[0] === " " && (text === "" || text.endsWith(" ")) ? words.slice(1) : words;
  }

  /** @param {number} kind @param {number} value @param {Scope} scope */
  mark(kind, value, scope) {
    this.tidy(scope);
    const last = this.snap.runs.at(-1);
    const ends = kind === CONTROL_END || kind === MATCH_END;
    if (ends && last && !this.text && !this.marks.length) last.push(kind, value, this.snap.texts[last[1]]?.length ?? 0);
    else this.marks.push(kind, value, this.text.length);
  }

  /** The words that were met since a place in pieces. @param {number} from @returns {string} */
  wordsSince(from) {
    const { pieces } = this;
    let text = "";
    for (let i = from; i < pieces.length && text.length < 8 * MAX_NAME; i++) {
      text += i > from && pieces[i].run !== pieces[i - 1].run ? ` ${pieces[i].text}` : pieces[i].text || " ";
    }
    return tidyName(text);
  }

  /** Ends the run that is being gathered. A control that has only begun goes with the next. @param {Scope} scope */
  flush(scope) {
    this.tidy(scope);
    const { snap, pieces } = this, text = this.text.trimEnd();
    this.text = "";
    if (!text && !this.solid) return;
    const passage = text ? snap.texts.length : -1;
    if (text) {
      if (scope.whole) snap.shown[passage] = "";
      else if (!scope.off) this.noteShown(text, scope);
      snap.texts.push(text);
      snap.passages.push(idOf(scope.block), scope.heading, scope.group);
      this.size += text.length;
    }
    const flags = (this.sideways && !scope.preformatted && this.joinsLine() ? JOINS_LINE : 0) | (scope.off ? 0 : IN_VIEW);
    snap.runs.push([scope.group, passage, flags].concat(this.marks));
    this.marks.length = 0;
    this.solid = this.sideways = false;
    this.lastStart = this.start;
    this.start = pieces.length;
  }

  /** Whether the run begins on the line on which the one before it ends. @returns {boolean} */
  joinsLine() {
    const before = this.pieces.slice(this.lastStart, this.start).findLast(isInk);
    const first = this.pieces.slice(this.start).find(isInk);
    return before !== undefined && first !== undefined && shareLine(lineBoxes(before.node).at(-1), lineBoxes(first.node)[0]);
  }

  /** Notes how much of the run is in view. @param {string} text @param {Scope} scope */
  noteShown(text, scope) {
    const nodes = this.pieces.slice(this.start).filter(isInk).map((piece) => piece.node);
    const oneTree = nodes.length > 0 && nodes[0].getRootNode() === nodes[nodes.length - 1].getRootNode();
    if (oneTree) {
      range.setStartBefore(nodes[0]);
      range.setEndAfter(nodes[nodes.length - 1]);
    }
    const box = (oneTree ? range : scope.block).getBoundingClientRect();
    if (!meets(box, scope.clip)) return;
    const spills = text.length > 400 && (box.top < scope.clip.top || box.bottom > scope.clip.bottom);
    const texts = spills ? this.pieces.slice(this.start).map((piece) => piece.node).filter((node) => node instanceof Text) : [];
    const part = textInView(texts, scope.clip);
    this.snap.shown[this.snap.texts.length] = scope.preformatted ? part.replace(/^\s*\n|\s+$/g, "") : squeeze(part);
  }
}
