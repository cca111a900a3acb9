// What the style sheets tell sooner than asking every element would: what
// hovering reveals, and where a style draws words.

/** @typedef {{host: string, revealed: string}} HoverRule */
/** @typedef {{size: number, hovers: HoverRule[], drawn: string[], rules: number, unread: boolean}} SheetFacts */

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
let ruleCount = 0;

/** @param {CSSStyleDeclaration} style @returns {boolean} */
function mayReveal({ display, visibility, opacity, position, left }) {
  return Boolean((display && display !== "none") || visibility === "visible" || (opacity && opacity !== "0") || position || left);
}

/** Splits a list of selectors, as the browser finds the matches of each far sooner than those of all. @param {string} selectors @returns {string[]} */
function split(selectors) {
  const parts = [""];
  let depth = 0;
  for (const token of selectors.match(/\\.|"(?:\\.|[^"\\])*"|[(),]|[^\\"(),]+/g) ?? []) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** @param {string} selector @returns {boolean} */
function isSelector(selector) {
  return CSS.supports(`selector(${selector})`);
}

/** @param {string} selectors @param {{style: CSSStyleDeclaration}} rule @param {SheetFacts} facts */
function learnFromRule(selectors, rule, facts) {
  facts.rules++;
  const hovers = selectors.includes(":hover") && mayReveal(rule.style);
  const draws = selectors.includes("::") && !NO_WORDS.test(rule.style.content);
  if (!hovers && !draws) return;
  for (const selector of split(selectors)) {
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

/**
 * Calls visit with each block of declarations. It throws if that cannot be done for all, as in a sheet from another origin.
 * @param {CSSRuleList} rules @param {string} outer the selectors that the rules are nested in
 * @param {(selectors: string, rule: {style: CSSStyleDeclaration}) => void} visit
 */
function visitRules(rules, outer, visit) {
  for (let i = 0; i < rules.length; i++) {
    const rule = rules[i];
    if (rule instanceof CSSStyleRule) {
      const selectors = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
      visit(selectors, rule);
      visitRules(rule.cssRules, selectors, visit);
    } else if (rule instanceof CSSScopeRule) {
      throw new Error("scoped selectors cannot be matched from outside");
    } else if (rule instanceof CSSGroupingRule) {
      visitRules(rule.cssRules, outer, visit);
    } else if (rule instanceof CSSImportRule && rule.styleSheet) {
      visitRules(rule.styleSheet.cssRules, "", visit);
    } else if (outer && "style" in rule) {
      visit(outer, /** @type {{style: CSSStyleDeclaration}} */ (rule));
    }
  }
}

/** @param {CSSStyleSheet} sheet @returns {SheetFacts} */
function factsOf(sheet) {
  try {
    let facts = factsOfSheet.get(sheet);
    if (facts?.size !== sheet.cssRules.length) {
      /** @type {SheetFacts} */
      const learnt = { size: sheet.cssRules.length, hovers: [], drawn: [], rules: 0, unread: false };
      visitRules(sheet.cssRules, "", (selectors, rule) => learnFromRule(selectors, rule, learnt));
      facts = learnt;
      factsOfSheet.set(sheet, facts);
    }
    return facts;
  } catch {
    return { size: 0, hovers: [], drawn: [], rules: 0, unread: true };
  }
}

/** Marks as hoverable what hides words or a button until then. @param {Document | ShadowRoot} root @param {HoverRule} rule */
function markHoverHosts(root, rule) {
  for (const el of root.querySelectorAll(rule.revealed)) {
    const worth = HAS_WORD.test(el.textContent ?? "") || el.matches("button,:has(button,img,svg)");
    if (!worth || (el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && el.getBoundingClientRect().right >= 0)) continue;
    revealedByHover.add(el);
    const host = rule.host && (el.parentElement?.closest(rule.host) ?? el.previousElementSibling?.closest(rule.host));
    if (host) heard.set(host, (heard.get(host) ?? 0) | HEARS_HOVER);
  }
}

/** @param {Document | ShadowRoot} root */
function readSheets(root) {
  for (const { hovers, drawn, rules, unread } of [...root.styleSheets, ...root.adoptedStyleSheets].map(factsOf)) {
    sheetsUnread ||= unread;
    ruleCount += rules;
    for (const rule of hovers) markHoverHosts(root, rule);
    for (const selector of drawn) {
      for (const el of root.querySelectorAll(selector)) drawnOn.add(el);
    }
  }
}
