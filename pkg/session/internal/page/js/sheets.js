// What the style sheets tell sooner than asking every element would: what
// hovering reveals, and where a style draws words.

/** @typedef {{host: string, revealed: string}} HoverRule */
/** @typedef {{size: number, hovers: HoverRule[], drawn: string[], unread: boolean}} SheetFacts */

const PSEUDO = /::(?:before|after)/g;
/** The content of a pseudo-element that draws nothing, or only an icon font's glyph. */
const NO_WORDS = /^(?:|none|normal|"[\s\u200b\ue000-\uf8ff]*"|.* \/ "")$/;

/** @type {WeakMap<CSSStyleSheet, SheetFacts>} */
const factsOfSheet = new WeakMap();
/** The elements of this reading that appear when they or their host are hovered. @type {Set<Element>} */
let revealedByHover = new Set();
/** The elements of this reading whose ::before or ::after may hold words. @type {Set<Element>} */
let drawnOn = new Set();
/** Whether a sheet from another origin leaves those two incomplete. */
let sheetsUnread = false;

/** @param {CSSStyleDeclaration} style @returns {boolean} */
function mayReveal({ display, visibility, opacity, position, left }) {
  return Boolean((display && display !== "none") || visibility === "visible" || (opacity && opacity !== "0") || position || left);
}

/** @param {string} selector @returns {boolean} */
function isSelector(selector) {
  return CSS.supports(`selector(${selector})`);
}

/** @param {string} selectors @param {CSSStyleDeclaration} style @param {SheetFacts} facts */
function learnFromRule(selectors, style, facts) {
  const hovers = selectors.includes(":hover") && mayReveal(style);
  const draws = selectors.includes("::") && !NO_WORDS.test(style.content);
  if (!hovers && !draws) return;
  for (const selector of selectors.split(/,(?![^(]*\))/)) {
    const owner = selector.replace(PSEUDO, ":is(*)");
    const revealed = selector.replace(/(?<!\\):hover/g, ":is(*)");
    const parts = selector.match(/^([^(]+?):hover([^\s>+~]*)[\s>+~]/);
    const host = parts ? parts[1] + parts[2] : "";
    if (owner !== selector) {
      if (draws && isSelector(owner)) facts.drawn.push(owner);
    } else if (hovers && revealed !== selector && isSelector(revealed)) {
      facts.hovers.push({ host: isSelector(host) ? host : "", revealed });
    }
  }
}

/** @param {CSSRuleList} rules @param {string} outer the selectors that the rules are nested in @param {SheetFacts} facts */
function learnFromRules(rules, outer, facts) {
  for (let i = 0; i < rules.length; i++) {
    const rule = rules[i];
    if (rule instanceof CSSStyleRule) {
      const selectors = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
      if (selectors.includes(":")) learnFromRule(selectors, rule.style, facts);
      learnFromRules(rule.cssRules, selectors, facts);
    } else if (rule instanceof CSSGroupingRule) {
      learnFromRules(rule.cssRules, outer, facts);
    } else if (rule instanceof CSSImportRule && rule.styleSheet) {
      const { hovers, drawn, unread } = factsOf(rule.styleSheet);
      facts.hovers.push(...hovers);
      facts.drawn.push(...drawn);
      facts.unread ||= unread;
    } else if (outer && "style" in rule) {
      learnFromRule(outer, /** @type {CSSStyleDeclaration} */ (rule.style), facts);
    }
  }
}

/** @param {CSSStyleSheet} sheet @returns {SheetFacts} */
function factsOf(sheet) {
  try {
    let facts = factsOfSheet.get(sheet);
    if (facts?.size !== sheet.cssRules.length) {
      facts = { size: sheet.cssRules.length, hovers: [], drawn: [], unread: false };
      learnFromRules(sheet.cssRules, "", facts);
      factsOfSheet.set(sheet, facts);
    }
    return facts;
  } catch {
    return { size: 0, hovers: [], drawn: [], unread: true };
  }
}

/** Marks as hoverable what hides words or a button until then. @param {Document | ShadowRoot} root @param {HoverRule[]} rules */
function markHoverHosts(root, rules) {
  for (const el of root.querySelectorAll(rules.map((rule) => rule.revealed).join())) {
    const worth = HAS_WORD.test(el.textContent ?? "") || el.matches("button,:has(button,img,svg)");
    if (!worth || (el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && el.getBoundingClientRect().right >= 0)) continue;
    revealedByHover.add(el);
    const hosts = rules.filter((rule) => rule.host && el.matches(rule.revealed)).map((rule) => rule.host).join();
    const host = hosts && (el.parentElement?.closest(hosts) ?? el.previousElementSibling?.closest(hosts));
    if (host) heard.set(host, (heard.get(host) ?? 0) | HEARS_HOVER);
  }
}

/** @param {Document | ShadowRoot} root */
function readSheets(root) {
  const all = [...root.styleSheets, ...root.adoptedStyleSheets].map(factsOf);
  const hovers = all.flatMap((facts) => facts.hovers);
  const drawn = all.flatMap((facts) => facts.drawn);
  sheetsUnread ||= all.some((facts) => facts.unread);
  if (hovers.length) markHoverHosts(root, hovers);
  if (drawn.length) for (const el of root.querySelectorAll(drawn.join())) drawnOn.add(el);
}
