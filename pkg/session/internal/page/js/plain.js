// Asking for computed styles is most of what a walk costs. On a large page, an element
// out of view is not asked if no rule that could hide, move or restack it applies to it.

/** The properties that the walk reads, as a rule declares them. A font's size matters only if it may be 0. */
const TELLING = /(?:^|[\s;])(?:(?:all|display|visibility|opacity|cursor|position|float|transform|translate|scale|clip-path|content-visibility|text-indent|writing-mode|overflow(?:-[xy])?):|white-space[-\w]*: (?:pre|break|var)|font(?:-size)?:[^;]*(?:(?<![\d.])0[a-z%]*(?![\d.])|\())/;
/** The elements that the browser's own styles leave so, unless they have one of these attributes. */
const PLAIN_TAGS = /^(?:span|a|code|em|strong|b|i|sub|sup|cite|p|div|li|ul|ol|dl|dt|dd|td|th|tr|tbody|thead|table|h[1-6]|section|article|blockquote|pre)$/;
const STYLING_ATTRIBUTES = "[style],[hidden],[popover],[align]";

/** @type {WeakMap<CSSStyleSheet, {size: number, selectors: string[]}>} */
const tellingOfSheet = new WeakMap();
/** The elements of this reading that must be asked, or undefined if all must. @type {Set<Element> | undefined} */
let styled;

/** @param {CSSStyleSheet} sheet @returns {string[]} */
function tellingSelectors(sheet) {
  let known = tellingOfSheet.get(sheet);
  if (known?.size !== sheet.cssRules.length) {
    /** @type {string[]} */
    const selectors = [];
    visitRules(sheet.cssRules, "", (list, { style }) => {
      if (TELLING.test(style.cssText)) selectors.push(...split(list).filter((selector) => !selector.includes("::") && isSelector(selector)));
    });
    known = { size: sheet.cssRules.length, selectors };
    tellingOfSheet.set(sheet, known);
  }
  return known.selectors;
}

/** Reading a rule costs about what asking an element does. @returns {boolean} */
function isWorthMatching() {
  const elements = countElements();
  return elements > 1000 && elements > ruleCount;
}

/** Finds the elements that must be asked. It comes after the document's sheets have been read. @returns {Set<Element> | undefined} */
function findStyled() {
  if (sheetsUnread || !isWorthMatching()) return undefined;
  const animations = listAnimations();
  if (!animations) return undefined;
  const selectors = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(tellingSelectors);
  // Matching very many would take longer than asking.
  if (selectors.length > 1000) return undefined;
  const found = new Set([STYLING_ATTRIBUTES, ...selectors].flatMap((selector) => [...document.querySelectorAll(selector)]));
  for (const { effect } of animations) {
    if (effect instanceof KeyframeEffect && effect.target) found.add(effect.target);
  }
  return found;
}

/** A shadow root's own sheets may style all that is in it, or is slotted into it. @param {ShadowRoot} root */
function addStyled(root) {
  for (const el of styled ? [...root.querySelectorAll("*"), ...root.host.children] : []) styled?.add(el);
}

/** Whether an element is known to look as the browser's defaults and its parent make it. @param {Element} el @param {string} tag @returns {boolean} */
function isPlain(el, tag) {
  return styled !== undefined && !styled.has(el) && PLAIN_TAGS.test(tag) && shadowOf(el) === null;
}
