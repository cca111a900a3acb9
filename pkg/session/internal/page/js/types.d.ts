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
  /** A link's address. */ h?: string;
  view?: boolean;
  value?: string;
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
  labels: Record<number, string>;
  texts: string[];
  /** Id, heading level and group of each passage in turn. */
  passages: number[];
  /** By passage, the part in view; "" stands for all of it. */
  shown: Record<number, string>;
  controls: WireControl[];
  forms: WireForm[];
  panes: WirePane[];
  frames: WireFrame[];
  notes: string[];
  scrolled: boolean;
  /** How many elements may hold a closed shadow root. */
  suspects: number;
}

/** What an element inherits during the walk. */
interface Scope {
  /** The block that text here belongs to. */
  block: Element;
  group: number;
  heading: number;
  /** What is in view, for boxes in the flow and for absolute ones. */
  clip: Area;
  absoluteClip: Area;
  /** The block is known to be out of view. */
  off: boolean;
  fixed: boolean;
  visible: boolean;
  transparent: boolean;
  preformatted: boolean;
  pointer: boolean;
  inert: boolean;
  /** Under aria-hidden: text is seen, but is not part of a name. */
  muted: boolean;
  /** Inside a control or a control's label. */
  inControl: boolean;
  /** Inside a list or table that listens for its rows' clicks. */
  delegated: boolean;
}

/** A control during the walk. */
interface Found {
  wire: WireControl;
  el: Element;
  scope: Scope;
  /** The text just before the control in its passage. */
  before: string;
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
  /** The document will see the pointer arrive at that point. */
  watched?: boolean;
  /** The pointer, or its click, did not reach the target. */
  missed?: boolean;
  /** How a field takes its text. */
  entry?: "keys" | "set" | "arrows";
  password?: boolean;
  value?: string;
  note?: string;
}
