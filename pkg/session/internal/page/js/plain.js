// Tells from the style sheets which elements do no more than style their text.
// Highlighted code is mostly such spans, and the walk can take their text whole
// instead of asking for each one's computed style. It reads the same either way.

const PHRASING = new Set(["span", "code", "em", "strong", "b", "i", "u", "small", "sub", "sup", "cite", "abbr", "kbd", "var", "time", "mark"]);
/** Elements that draw their children themselves, and the displays under which those stay inline. */
const FLOW_TAGS = new Set([...PHRASING, ..."a p div pre li dt dd td th h1 h2 h3 h4 h5 h6 blockquote".split(" ")]);
const FLOW_DISPLAYS = new Set(["block", "inline", "inline-block", "list-item", "table-cell", "flow-root"]);
/**
 * Declarations that can hide an inline element, give it a box of its own or make it look clickable.
 * Under content-visibility, an animation is not listed until its element's style is asked for.
 */
const TELLING = /(?:^|; )(?:-webkit-)?(?:display|visibility|cursor|float|position|writing-mode|appearance|animation|animation-name|all):/;
/** What the browser's own sheet, or the element itself, may style so. */
const SELF_STYLED = ["[style]", "[hidden]", "[popover]"];

/** A selector list with brackets, escapes or namespaces. It is not taken apart, and is slower to match. */
const INTRICATE = /[[(\\|]/, INTRICATE_COST = 10;

/** With fewer spans, the sheets cost more than they save. */
const MIN_SPANS = 1000;
/** What each span may cost: rules read, elements that they match, and elements tried against a simple selector. */
const RULES_PER_SPAN = 0.25, MATCHES_PER_SPAN = 0.25, TRIES_PER_SPAN = 250;

/**
 * The selectors by which the document's sheets may tell on a phrasing element.
 * It returns undefined if they cannot all be known.
 * @param {number} budget how many rules to read
 * @returns {Set<string> | undefined}
 */
function tellingSelectors(budget) {
  /** @type {Set<string>} */
  const selectors = new Set();
  /** @param {CSSRuleList} list @param {boolean} relative whether its selectors depend on the rule around them @returns {boolean} */
  const collect = (list, relative) => (budget -= list.length) >= 0 && Array.from(list).every((rule) => {
    if (rule instanceof CSSImportRule) return !rule.styleSheet || collect(rule.styleSheet.cssRules, /\bscope\b/.test(rule.cssText));
    const { style, selectorText, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    if (style && TELLING.test(style.cssText) && !(rule instanceof CSSKeyframeRule || rule instanceof CSSPageRule)) {
      if (relative || !selectorText) return false;
      if (INTRICATE.test(selectorText)) selectors.add(selectorText);
      else for (const selector of selectorText.split(", ")) if (mayMatchPhrasing(selector)) selectors.add(selector);
    }
    return !cssRules?.length || collect(cssRules, relative || rule instanceof CSSStyleRule || rule instanceof CSSScopeRule);
  });
  const whole = [...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => collect(sheet.cssRules, false));
  return whole ? selectors : undefined;
}

/** Whether a phrasing child of el is inline, with el's look, unless a rule says otherwise. @param {Element} el @param {string} tag @param {string} display */
function flows(el, tag, display) {
  return FLOW_TAGS.has(tag) && FLOW_DISPLAYS.has(display) && !markedElements.has(el);
}

/** @param {string} selector @returns {boolean} */
function mayMatchPhrasing(selector) {
  const subject = selector.slice(selector.lastIndexOf(" ") + 1), tag = subject.toLowerCase().match(/^[a-z][\w-]*/)?.[0];
  return !subject.includes("::") && (!tag || PHRASING.has(tag));
}

/** A form's field can hide the property of the same name. @param {Element} el @returns {Element | null} */
function parentOf(el) {
  return Reflect.get(Node.prototype, "parentElement", el);
}

/**
 * Finds the elements of the document's own tree that are, or hold, more than
 * styled text. Each maps to whether it holds another such element.
 * @param {Iterable<EventTarget>} known those with listeners, marks or shadow roots
 * @returns {Map<EventTarget, boolean> | undefined} undefined if every element has to be asked
 */
function findNotable(known) {
  const spans = document.getElementsByTagName("span").length;
  if (spans < MIN_SPANS) return undefined;
  /** @type {Map<EventTarget, boolean>} */
  const notable = new Map();
  /** @param {EventTarget | null | undefined} el */
  const note = (el) => {
    if (!(el instanceof Element) || notable.has(el)) return;
    notable.set(el, false);
    for (let up = parentOf(el); up && !notable.get(up); up = parentOf(up)) notable.set(up, true);
  };
  try {
    const selectors = tellingSelectors(spans * RULES_PER_SPAN);
    if (!selectors) return undefined;
    const passes = [...selectors].reduce((sum, selector) => sum + (INTRICATE.test(selector) ? INTRICATE_COST : 1), 0);
    if (passes * document.getElementsByTagName("*").length > spans * TRIES_PER_SPAN) return undefined;
    let budget = spans * MATCHES_PER_SPAN;
    for (const selector of [...SELF_STYLED, ...selectors]) {
      const matches = document.querySelectorAll(selector);
      if ((budget -= matches.length) < 0) return undefined;
      matches.forEach(note);
    }
  } catch {
    return undefined; // A sheet from another origin cannot be read, nor a selector with a namespace asked.
  }
  document.querySelectorAll(`:not(${[...PHRASING]})`).forEach(note);
  for (const el of known) note(el);
  for (const { effect } of document.getAnimations()) note(/** @type {KeyframeEffect | null} */ (effect)?.target);
  return notable;
}
