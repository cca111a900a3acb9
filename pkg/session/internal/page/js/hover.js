// Finds the elements whose hovering reveals something, from the style sheets.

/** @typedef {{host: string, revealed: string}} HoverRule */

/** @type {WeakMap<CSSStyleSheet, {size: number, rules: HoverRule[]}>} */
const hoverRulesOf = new WeakMap();

/** @param {CSSRuleList} list @param {HoverRule[]} into @returns {HoverRule[]} */
function collectHoverRules(list, into) {
  for (const rule of list) {
    if (rule instanceof CSSImportRule && rule.styleSheet) into.push(...hoverRules(rule.styleSheet));
    else if (!(rule instanceof CSSStyleRule)) {
      if (rule instanceof CSSGroupingRule) collectHoverRules(rule.cssRules, into);
    } else if (rule.selectorText.includes(":hover") && (rule.style.display || rule.style.visibility) && rule.style.display !== "none") {
      for (const selector of rule.selectorText.split(/,(?![^(]*\))/)) {
        const parts = selector.match(/^(.+?):hover([^\s>+~]*)([\s>+~].+)$/);
        if (parts) into.push({ host: parts[1] + parts[2], revealed: parts[1] + parts[2] + parts[3] });
      }
    }
  }
  return into;
}

/** @param {CSSStyleSheet} sheet @returns {HoverRule[]} */
function hoverRules(sheet) {
  try {
    let known = hoverRulesOf.get(sheet);
    if (known?.size !== sheet.cssRules.length) {
      hoverRulesOf.set(sheet, (known = { size: sheet.cssRules.length, rules: collectHoverRules(sheet.cssRules, []) }));
    }
    return known.rules;
  } catch {
    return []; // A sheet from another origin cannot be read.
  }
}

/** Marks as hoverable what hides words or a button until then. @param {Document | ShadowRoot} root */
function markHoverHosts(root) {
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    for (const rule of hoverRules(sheet)) {
      if (!CSS.supports(`selector(${rule.revealed})`) || !CSS.supports(`selector(${rule.host})`)) continue;
      for (const el of root.querySelectorAll(rule.revealed)) {
        const worth = HAS_WORD.test(el.textContent ?? "") || el.matches("button,:has(button,img,svg)");
        if (!worth || el.checkVisibility({ visibilityProperty: true })) continue;
        const host = el.parentElement?.closest(rule.host) ?? el.previousElementSibling?.closest(rule.host);
        if (host) heard.set(host, (heard.get(host) ?? 0) | HEARS_HOVER);
      }
    }
  }
}
