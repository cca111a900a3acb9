// What a control is, what it holds, and what state it is in.

const MAX_VALUE = 200000;
const MAX_OPTIONS = 10000;
const MAX_ADDRESS = 2000;
const siteOrigin = location.origin, sitePrefix = `${siteOrigin}/`;

const WIDGET_ROLES = new Set((
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
  "combobox textbox searchbox slider spinbutton"
).split(" "));
/** Roles whose inner text is a value, not a name. */
const VALUE_ROLES = new Set(["combobox", "textbox", "searchbox", "slider", "spinbutton"]);
/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio",
  range: "slider", number: "spinbutton", search: "searchbox", file: "file", hidden: "",
};
/** Inputs that ignore typed text, and the form in which their value is set. @type {Record<string, string | undefined>} */
const FORMATS = {
  date: "YYYY-MM-DD", time: "HH:MM", month: "YYYY-MM", week: "YYYY-Www", "datetime-local": "YYYY-MM-DDTHH:MM", color: "#rrggbb",
};

/** @param {Element} el @returns {el is HTMLElement} */
function isEditor(el) {
  return el instanceof HTMLElement && el.isContentEditable && !el.parentElement?.isContentEditable;
}

/** Whether an element takes text that a script draws, as a code editor does. @param {Element} el @returns {boolean} */
function editsText(el) {
  return Boolean(Reflect.get(el, "editContext"));
}

/** @param {Element} el @returns {boolean} */
function isPassword(el) {
  if (el instanceof HTMLInputElement && (el.type === "password" || (/-password\b/.test(el.autocomplete) && el.role !== "combobox") ||
    getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none")) passwordFields.add(el);
  return passwordFields.has(el);
}

/**
 * The role of a native control or an ARIA widget, or "".
 * @param {Element} el @param {string} tag @param {string | null} role
 * @returns {string}
 */
function widgetRole(el, tag, role) {
  if (tag === "input" && el instanceof HTMLInputElement && (el.type === "file" || el.type === "hidden")) return INPUT_ROLES[el.type] ?? "";
  if (role && WIDGET_ROLES.has(role)) return role;
  switch (tag) {
    case "a": return el.hasAttribute("href") ? "link" : "";
    case "button": case "summary": return "button";
    case "select": return "select";
    case "textarea": return "textbox";
    case "input": return INPUT_ROLES[/** @type {HTMLInputElement} */ (el).type] ?? (el.hasAttribute("list") ? "combobox" : "textbox");
    case "div": case "canvas": return editsText(el) || (markedElements.has(el) && isEditor(el)) ? "textbox" : "";
    default: return (tag === "body" || el.hasAttribute("contenteditable")) && isEditor(el) ? "textbox" : "";
  }
}

/** @param {Element} el @returns {boolean} */
function isDisabled(el) {
  return el.matches(":disabled,[aria-disabled=true],[aria-disabled=true] *");
}

/** An editor's text, a line for each of its blocks. innerText would double the breaks of paragraphs and of empty lines. @param {HTMLElement} el @returns {string} */
function editorText(el) {
  const isBlock = (/** @type {Node} */ node) => node instanceof HTMLElement && /^(?:block|list-item)$/.test(getComputedStyle(node).display);
  const nodes = [...el.childNodes].filter((node) => node instanceof Element || node.textContent?.trim());
  if (!nodes.some(isBlock)) return el.innerText.replace(/\n$/, "");
  // The browser leaves the first line of a plain editor outside any block.
  const pieces = nodes.map((node, i) => {
    const text = !(node instanceof HTMLElement) ? node.textContent : isBlock(node) ? editorText(node) : node.innerText;
    return i > 0 && (isBlock(node) || isBlock(nodes[i - 1])) ? `\n${text}` : text;
  });
  return pieces.join("");
}

/** The words that a widget draws in place of a value, if those are all that it shows. @param {Element} el @returns {string} */
function placeholderIn(el) {
  const marked = "[class*=placeholder i],[id*=placeholder i],[data-placeholder='']";
  const words = squeeze(el.textContent ?? "");
  const drawn = el.matches(marked) && !isEditor(el) ? el : el.querySelector(marked);
  const all = drawn !== null && squeeze(drawn.textContent ?? "") === words && !(drawn instanceof HTMLElement && drawn.isContentEditable);
  return all || words === el.getAttribute("aria-placeholder") || words === el.getAttribute("data-placeholder") ? words : "";
}

/** A field's content, or undefined if it is no field. @param {Element} el @returns {string | undefined} */
function valueOf(el) {
  if (el instanceof HTMLSelectElement) return Array.from(el.selectedOptions, (option) => squeeze(option.label)).join(", ");
  if (el instanceof HTMLInputElement) {
    return isPassword(el) || /^(?:button|submit|reset|image|checkbox|radio|file|hidden)$/.test(el.type) ? undefined : el.value;
  }
  if (isCaretField(el)) return ""; // It holds only what is near the caret. The editor draws its text as the page's own.
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (isEditor(el)) return placeholderIn(el) ? "" : editorText(el).replace(/\u00a0/g, " ").replace(/[\u200b\ufeff]/g, "").replace(/\n+$/, "");
  if (editsText(el)) return Reflect.get(el, "editContext").text;
  return el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow") ?? undefined;
}

/** Whether a field opens a picker. @param {Element} el @returns {boolean} */
function opensOnClick(el) {
  return el.role === "combobox" || el.hasAttribute("aria-haspopup") || ((heard.get(el) ?? 0) & HEARS_CLICK) !== 0;
}

/** @param {Element} el @param {string} role @returns {number} */
function abilitiesOf(el, role) {
  if (el instanceof HTMLSelectElement) return CAN_SELECT;
  if (role === "file") return CAN_UPLOAD;
  const selects = markedElements.has(el) && (el.role === "combobox" || el.ariaHasPopup === "listbox") ? CAN_SELECT : 0;
  if (el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && VALUE_ROLES.has(role))) {
    // Pickers are often read-only.
    if (el.readOnly) return selects | CAN_CLICK;
    return selects | (role === "combobox" || opensOnClick(el) ? CAN_TYPE | CAN_CLICK : CAN_TYPE);
  }
  const takesText = VALUE_ROLES.has(role) && (isEditor(el) || editsText(el) || el.hasAttribute("aria-valuenow") || isSegment(el));
  return selects | (takesText ? CAN_TYPE : CAN_CLICK);
}

/** @param {Element} el @returns {string[]} */
function statesOf(el) {
  const states = [];
  const input = el instanceof HTMLInputElement ? el : null;
  const checked = input && /^(?:checkbox|radio)$/.test(input.type)
    ? (input.indeterminate ? "mixed" : String(input.checked)) : el.getAttribute("aria-checked");
  if (checked) states.push(checked === "true" ? "checked" : checked === "mixed" ? "partly checked" : "unchecked");
  const details = el.localName === "summary" && el.parentElement instanceof HTMLDetailsElement ? el.parentElement : null;
  const expanded = details ? String(details.open) : el.getAttribute("aria-expanded");
  if (expanded) states.push(expanded === "true" && (details || popupShows(el)) ? "expanded" : "collapsed");
  if (el.getAttribute("aria-pressed") === "true") states.push("pressed");
  if (el.getAttribute("aria-selected") === "true") states.push("selected");
  if ((el.getAttribute("aria-current") ?? "false") !== "false") states.push("current");
  if (el.matches(":required,[aria-required=true]")) states.push("required");
  if (el.matches("input[readonly],textarea[readonly],[aria-readonly=true]")) states.push("read-only");
  if (input && FORMATS[input.type]) states.push(`format ${FORMATS[input.type]}`);
  if (input?.type === "range") states.push(`${input.min || 0} to ${input.max || 100}`);
  else if (el.hasAttribute("aria-valuemax")) states.push(`${el.getAttribute("aria-valuemin") ?? 0} to ${el.getAttribute("aria-valuemax")}`);
  const problem = problemOf(el);
  if (problem !== undefined) states.push(problem ? `invalid: ${cut(problem, MAX_NAME)}` : "invalid");
  return states;
}

/** Whether what a control opens is drawn, where the page says what that is. Pages forget to take aria-expanded back. @param {Element} el @returns {boolean} */
function popupShows(el) {
  const named = el.ariaControlsElements ?? [];
  const popups = named.length ? named : [el.querySelector("[role=menu]") ?? el.nextElementSibling].filter((next) => next?.matches("[role=menu],[role=listbox]"));
  return popups.length === 0 || popups.some((popup) => popup?.checkVisibility(SEEN) || popup?.firstElementChild?.checkVisibility(SEEN));
}

/** The classes and inline styles of a control, its item and its first parts, but for those that follow the pointer. @param {Element} el @returns {string} */
function styleOf(el) {
  const parent = el.parentElement, inner = el.firstElementChild;
  const item = parent && (hasOneChild(parent) || parent.localName === "li") ? parent : null;
  const parts = [el, item, inner, inner?.nextElementSibling, inner?.firstElementChild];
  const tokens = parts.flatMap((part) => part ? [...part.classList, (part.getAttribute("style") ?? "").replace(/\s/g, "")] : []);
  return cut(tokens.filter((token) => token && !/focus|hover|ripple/i.test(token)).join(" "), MAX_NAME);
}

/** Whether a class marks a control, or the item that it fills, as the chosen one. @param {Element} el @returns {boolean} */
function isMarkedChosen(el) {
  const parent = el.parentElement;
  const classes = `${el.getAttribute("class")} ${parent?.localName === "li" || hasOneChild(parent) ? parent?.getAttribute("class") : ""}`;
  return /(?:^|\s)(?![^\s]*(?:\b(?:no|not|non|un|has)[-_]|:))(?:\S*[-_])?(?:active|selected|current|checked|chosen|ticked|toggled)(?:\s|$)/.test(classes);
}

/** What a person is told is wrong with a field; undefined if nothing is. @param {Element} el @returns {string | undefined} */
function problemOf(el) {
  const field = /** @type {HTMLInputElement} */ (el);
  if (field.willValidate && !field.validity.valid && (!field.validity.valueMissing || el.matches(":user-invalid"))) {
    // The browser's message can quote the value or its length.
    return isPassword(el) ? "" : field.validationMessage;
  }
  if ((el.getAttribute("aria-invalid") ?? "false") === "false") return undefined;
  return squeeze((el.ariaErrorMessageElements ?? el.ariaDescribedByElements ?? []).map((part) => labelText(part)).join(" "));
}

/** @param {Element} el @returns {boolean} */
function submitsForm(el) {
  return (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && el.form !== null && /^(?:submit|image)$/.test(el.type);
}

/** The caption of an input that is a button. @param {Element} el @returns {string} */
function captionOf(el) {
  if (!(el instanceof HTMLInputElement) || INPUT_ROLES[el.type] !== "button") return "";
  return squeeze(el.value) || (el.type === "submit" ? "Submit" : el.type === "reset" ? "Reset" : "");
}

/** @param {HTMLFormElement} form @returns {WireForm} */
function describeForm(form) {
  // A field named "action" or "elements" hides the form's own property.
  /** @param {string} key @returns {any} */
  const own = (key) => Reflect.get(HTMLFormElement.prototype, key, form);
  const elements = /** @type {HTMLInputElement[]} */ (Array.from(own("elements")));
  const submit = elements.find(submitsForm);
  const fields = elements.filter((el) => el.matches("select,textarea,input") && !captionOf(el) && el.checkVisibility());
  return {
    Action: cut(own("action"), MAX_ADDRESS),
    Method: own("method"),
    Submit: submit ? accessibleName(submit, "button") : "",
    Fields: fields.slice(0, 100).map((el) => cut(squeeze(`${el.type} ${el.name || el.id} ${el.getAttribute("autocomplete") ?? ""}`), 100)),
    Passwords: fields.filter(isPassword).length,
  };
}

/**
 * Fills in a control's state.
 * @param {Found} found
 * @param {(form: HTMLFormElement) => number} formNumber
 */
function readState({ wire, el, words }, formNumber) {
  const chosen = !isField(wire) && isMarkedChosen(el);
  if (wire.view) wire.style = styleOf(el);
  if (el instanceof HTMLAnchorElement && el.hasAttribute("href")) {
    // A script's link has no address that says where it leads.
    const href = el.href;
    if (!href.endsWith("#") && !href.startsWith("javascript:")) wire.h = cut(href.startsWith(sitePrefix) ? href.slice(siteOrigin.length) : href, MAX_ADDRESS);
    // Most controls of a large page are links with no state to ask about.
    if (!chosen && !el.getAttributeNames().some((name) => name.startsWith("aria-"))) return;
  }
  const drawn = VALUE_ROLES.has(wire.r) && !el.matches("input,textarea") ? placeholderIn(el) : "";
  const placeholder = isField(wire) ? tidyName(drawn || el.getAttribute("placeholder")) : "";
  if (placeholder) wire.placeholder = placeholder;
  const value = valueOf(el) ?? (VALUE_ROLES.has(wire.r) && !drawn ? words : "");
  if (value) wire.value = cut(value, MAX_VALUE);
  const states = statesOf(el);
  if (chosen && !states.some((state) => /checked|selected|current|pressed|expanded/.test(state))) states.push("marked");
  if (value.length > MAX_VALUE) states.push(`only the first ${MAX_VALUE} characters were read`);
  if (el instanceof HTMLSelectElement && el.multiple) states.push("multiple");
  if (el instanceof HTMLSelectElement && el.length > MAX_OPTIONS) states.push(`only the first ${MAX_OPTIONS} options were read`);
  if (states.length) wire.states = states;
  if (isDisabled(el)) wire.disabled = true;
  if (isPassword(el)) wire.password = true;
  if (submitsForm(el)) wire.submits = true;
  const field = el.getAttribute("name");
  if (field) wire.field = cut(field, MAX_NAME);
  const form = /** @type {HTMLInputElement} */ (el).form ?? el.closest("form");
  if (form instanceof HTMLFormElement) wire.form = formNumber(form);
  if (el instanceof HTMLSelectElement) {
    wire.options = Array.from(el.options).slice(0, MAX_OPTIONS).map((option) => ({
      Caption: cut(squeeze(option.label), MAX_NAME),
      Group: option.parentElement instanceof HTMLOptGroupElement ? cut(option.parentElement.label, MAX_NAME) : "",
      Disabled: option.matches(":disabled") || Boolean(option.hidden),
      Selected: option.selected,
    }));
  }
}
