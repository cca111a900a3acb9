// What the page scripts hand to Go. read.go and document.go mirror these.

interface Area { left: number; top: number; right: number; bottom: number }
interface Spot { x: number; y: number }

// These two are observe.Option and observe.Form, by their names in Go.
interface WireOption { Caption: string; Group: string; Disabled: boolean; Selected: boolean }
interface WireForm { Action: string; Method: string; Submit: string; Fields: string[]; Passwords: number }

/** A control. The keys that every control has are short, as a page can hold tens of thousands. */
interface WireControl {
  /** The id within this document. */ i: number;
  /** Role. */ r: string;
  /** Name. */ n: string;
  /** Abilities. */ a: number;
  /** Group. */ g: number;
  /** Passage. */ p: number;
  /** A link's address, from its path on if that is enough. */ h?: string;
  view?: boolean;
  value?: string;
  placeholder?: string;
  aliases?: string[];
  style?: string;
  at?: Spot;
  focused?: boolean;
  states?: string[];
  options?: WireOption[];
  field?: string;
  /** One more than the index of the control's form. */
  form?: number;
  cover?: string;
  disabled?: boolean;
  password?: boolean;
  guessed?: boolean;
  submits?: boolean;
}

interface WirePane { id: number; name: string; up: boolean; down: boolean }

/** An embedded document, and where its content belongs in the parent's. */
interface WireFrame {
  /** The browser's id for the frame, or "" if Go has not named it yet. */
  frame: string;
  /** The value of its mark. */
  mark: number;
  /** Where its content starts in the parent's viewport. */
  origin: Spot;
  group: number;
  passage: number;
  control: number;
  /** The part of the frame that is in view, in the frame's coordinates. */
  clip: Area;
  cover: string;
}

interface Snapshot {
  title: string;
  /** Kind, parent, first passage and end passage of each group in turn. */
  groups: number[];
  /** By group, what is known of a few. */
  details: Record<number, { label?: string; part?: string; id?: number; column?: number; columns?: number; rows?: number; heads?: boolean; foots?: boolean }>;
  texts: string[];
  /** Id, heading level and group of each passage in turn. */
  passages: number[];
  /** By passage, the part in view; "" stands for all of it. */
  shown: Record<number, string>;
  /** Each stretch between two block edges: its group, passage or -1, and flags, then the kind, value and offset of each mark in it. */
  runs: number[][];
  /** What an address that begins with "/" leaves out. */
  origin: string;
  pictures: { text: string; at?: Spot }[];
  matches: { id: number; selectors: number[] }[];
  controls: WireControl[];
  forms: WireForm[];
  panes: WirePane[];
  frames: WireFrame[];
  notes: string[];
  scrolled: boolean;
  back: boolean;
  busy?: boolean;
  /** The error that a development server has drawn over the page. */
  overlay?: string;
  revision: number;
  /** How many elements may hold a closed shadow root. */
  suspects: number;
}

/** What an element inherits during the walk. */
interface Scope {
  /** The block that text here belongs to. */
  block: Element;
  group: number;
  heading: number;
  /** Inside an article, a section or the main content. */
  sectioned: boolean;
  grid: Grid | undefined;
  column: number;
  /** The words over that column. */
  header: string;
  /** The parent lays its children out in a flex box or a grid. */
  arranges: boolean;
  preformatted: boolean;
  /** Inside an SVG whose shapes are told apart. */
  drawing: boolean;
  /** What is in view: of the document, for boxes in the flow, and for absolute ones. */
  view: Area;
  clip: Area;
  absoluteClip: Area;
  /** What scrolling can bring into view, for boxes in the flow and for absolute ones. */
  reach: Area;
  absoluteReach: Area;
  /** The block is known to be out of view, or to be in view with all that is in its flow. */
  off: boolean;
  whole: boolean;
  /** The element whose children have passed the bottom of the view. */
  passed: Node | null;
  fixed: boolean;
  visible: boolean;
  /** Faded, shrunk or clipped to nothing, which nothing inside can undo. */
  transparent: boolean;
  /** Out of the reach of scrolling, from where a positioned box can return. */
  away: boolean;
  /** Text is pushed far to the left, so that a picture can stand for it. */
  indented: boolean;
  /** The font's size is 0. */
  tiny: boolean;
  /** Hovering may show what is transparent here. */
  revealable: boolean;
  cursor: string;
  inert: boolean;
  /** Inside a control or a control's label. */
  inControl: boolean;
  /** The control whose words these are. */
  owner: Element | undefined;
  /** What is listened for on behalf of the rows here, and the list that does so. */
  delegated: number;
  list: Element | undefined;
}

/** A table during the walk. */
interface Grid {
  /** By column, its header and how many more rows a cell above takes. */
  headers: string[];
  busy: number[];
  /** The current row's next free column, how many cells it has had, and whether they are headers. */
  next: number;
  cells: number;
  heads: boolean;
  /** What is in view of it, and by number the elements that each row is drawn in. */
  clip: Area;
  pieces: Map<string, Element[]>;
  /** The place of each column that is drawn, by its number. */
  columns: Map<string, number>;
}

/** A text that the walk met or, with no text, something else that takes room. */
interface Piece { node: Node; text: string; owner: Element | undefined; run: number }

/** How a name is being computed. */
interface Naming {
  /** The element that is being named. */
  subject: Element | undefined;
  /** The text comes from a hidden label, so hidden parts count. */
  hidden: boolean;
  /** The text comes from a label or a reference, so no further one is followed. */
  referred: boolean;
  /** A field in the text stands as its value. */
  fields: boolean;
}

/** A control during the walk. */
interface Found {
  wire: WireControl;
  el: Element;
  scope: Scope;
  /** Its place among those found. */
  index: number;
  /** Its pieces, and the run that it begins in. */
  from: number;
  to: number;
  run: number;
  /** The words that are seen in it. */
  words: string;
  /** Offered only because its list or table has a listener. */
  weak: boolean;
  dropped: boolean;
}

/** The answer to a request to reach or prepare a target. */
interface Reach {
  /** The page changed since it was read, so Go must look again first. */
  changed?: boolean;
  stale?: boolean;
  refused?: string;
  x?: number;
  y?: number;
  width?: number;
  height?: number;
  scrolled?: boolean;
  /** Where the target now is, and whether the call moved it there. */
  box?: Box;
  moved?: boolean;
  /** The document will see the pointer arrive at that point. */
  watched?: boolean;
  /** What was looked for is not there: the pointer on its target, a taker for a paste or a file, a pane to scroll. */
  missed?: boolean;
  /** The target's label changed as the pointer arrived. */
  relabelled?: boolean;
  /** What stands in its way may go. */
  covered?: boolean;
  /** How a field takes its text. An editor is "drawn" if its text is not in the page. */
  entry?: "keys" | "set" | "arrows" | "editor" | "drawn" | "segments";
  oneLine?: boolean;
  /** How many boxes of a code there are from the field on. */
  boxes?: number;
  /** What to type into each segment. */
  parts?: string[];
  /** How many keys reached the field. */
  taken?: number;
  /** The field holds what was typed, whatever value says. */
  same?: boolean;
  /** An upload's target must be clicked to ask for the file; it lies in a drop zone. */
  asks?: boolean;
  zone?: boolean;
  /** How far past a place a drag must go. */
  lead?: Spot;
  password?: boolean;
  value?: string;
  note?: string;
}

interface Box extends Spot {
  width: number;
  height: number;
  /** How far the document was scrolled when the box was there. */
  scrollY: number;
}

type Purpose = "click" | "drag" | "hover";

/** Pointer input on its way. It has no aim in a document that must not get it. */
interface Press {
  purpose: Purpose;
  /** The target, the point on it, what lay at that point, and the texts of its row and of itself. */
  aim?: { el: Element; spot: Spot; hit: Element; landmarks: string[]; label: string[] };
  arrived?: boolean;
  /** How often the button went down on the target, and why it was kept from doing so again. */
  presses: number;
  obstacle: string;
  /** What the last press was on, and its events. */
  pressed?: Element;
  downs?: MouseEvent[];
  /** The press took the focus from a field. */
  blurred?: boolean;
  released?: boolean;
  /** The target was taken out of the page while the button was down. */
  moved?: boolean;
  /** It came up on a row with other words, or on a button that can get no click. */
  recycled?: boolean;
  /** The button came up on the target, too. */
  completed?: boolean;
  clicked?: boolean;
}

/** Keys on their way. They have no field in a document that must not get them. */
interface Typing {
  field: Element | undefined;
  taken: number;
  halted: boolean;
  /** The last key is one that writes, and so counts as taken. */
  writes?: boolean;
  /** The field's value as the last key left it, before the page could rewrite it. */
  plain?: string;
}

/** A pane that is being scrolled through, in one direction. */
interface Lane {
  pane: Element;
  across: boolean;
  /** Where it stood before. */
  home: number;
  /** How often it was scrolled, and how often in a row to no effect. */
  moves: number;
  idle: number;
  /** Scrolling has made it draw other rows. */
  changed: boolean;
  /** The time and its words at the last scroll. */
  since: number;
  words: string;
  /** How often the page has been read since. */
  readings: number;
}

/** A combobox, listbox or menu as it stands. picker.go mirrors it. */
interface Picker {
  /** Selected says that an option is part of the value, marked that the page calls it selected, and opens that it leads to a submenu. */
  options: (WireOption & { id: number; marked: boolean; opens: boolean })[];
  /** The values that it showed before it was opened. */
  shown: string[];
  /** The field that filters it, and that field's text. */
  search?: number;
  query?: string;
  /** What scrolls its options. */
  pane?: number;
  open?: boolean;
  /** Its options are always there. */
  standing?: boolean;
  /** Its markup says that it is such a widget. */
  announced?: boolean;
  /** It is in a dialog, which Escape might close along with it. */
  layered?: boolean;
  /** More options may be on their way. */
  pending?: boolean;
}
