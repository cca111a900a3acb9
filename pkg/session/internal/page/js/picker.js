// Finds the options of a select, a combobox, a listbox or a menu. Go opens it, and clicks one.

const OPTION_ROLES = /^(?:option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const OPTION_LISTS = "[role=listbox],[role=menu],[role=menubar],[role=tree]";
const OPENERS = "[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[aria-autocomplete],[popovertarget],summary";

/** A box that is taller than this is more than a field with its tags. */
const MAX_FRAME_HEIGHT = 160;

/** The widget that is being picked from, the controls that the page had before, and the words that it showed. @type {{el: Element, before: Set<Element>, shown: Set<string>} | undefined} */
let picker;

/** Picks an option of the reached select. @param {number} index @param {string} caption @returns {Reach} */
function pick(index, caption) {
  if (!(subject instanceof HTMLSelectElement)) return { refused: "it is not a select" };
  const option = subject.options[index];
  if (!option || cut(squeeze(option.label), MAX_NAME).toWellFormed() !== caption) return { stale: true };
  if (option.matches(":disabled")) return { refused: "that option is disabled" };
  option.selected = true;
  announce(subject);
  return {};
}

/** The box that is drawn as a combobox, with its value or its tags. @param {Element} el @returns {Element} */
function frameOf(el) {
  if (!isNativeField(el)) return el;
  let up = /** @type {Element | null} */ (el);
  for (let level = 0; up && level < 5; level++, up = drawnParent(up)) {
    const holdsMore = up.getBoundingClientRect().height > MAX_FRAME_HEIGHT || up.querySelectorAll("input:not([type=hidden],[aria-hidden])").length > 1;
    if (holdsMore) return level > 1 ? drawnParent(el) ?? el : el;
    const style = getComputedStyle(up);
    if (parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none") return up;
  }
  return drawnParent(el) ?? el;
}

/** The values that a combobox shows as chosen. What is typed in it is not one yet. @param {Element} el @returns {Set<string>} */
function valuesShownBy(el) {
  const values = el instanceof HTMLInputElement && el.readOnly ? [el.value] : [];
  const texts = document.createTreeWalker(frameOf(el), NodeFilter.SHOW_TEXT);
  while (wireOf.get(el)?.a && /** @type {number} */ (wireOf.get(el)?.a) & CAN_SELECT && texts.nextNode()) {
    const holder = texts.currentNode.parentElement;
    const isValue = holder?.checkVisibility(SEEN) && !holder.closest(`label,legend,[class*=placeholder i],${OPTION_LISTS}`);
    if (isValue) values.push(texts.currentNode.nodeValue ?? "");
  }
  return new Set(values.flatMap((value) => [value, ...value.split(/[,;] /)]).map(squeeze).filter(Boolean));
}

/** @param {Element} el @returns {boolean} */
function saysThatItOpens(el) {
  const isPicker = isNativeField(el) && el.readOnly && opensOnClick(el);
  return isPicker || partsOfPicker(el).some((part) => part.matches(`${OPENERS},${OPTION_LISTS}`));
}

/** Takes a target as the widget to pick from, and changes nothing. @param {number} id @param {boolean} verified @returns {Reach} */
function inspectPicker(id, verified) {
  return withTarget(id, verified, (el) => {
    // A button need not say that it opens a menu.
    const mayOpen = saysThatItOpens(el) || (wireOf.get(el)?.r === "button" && !submitsForm(el));
    if (!mayOpen) return { refused: "it is no select, combobox, listbox or menu; click it, then click the option" };
    if (isDisabled(el)) return { refused: "it is disabled" };
    picker = { el, before: new Set(wireOf.keys()), shown: valuesShownBy(el) };
    return {};
  });
}

/** The elements that make up a widget, any of which may say what it opens. @param {Element} el @returns {Element[]} */
function partsOfPicker(el) {
  const around = el.parentElement?.closest("[role=combobox]");
  return [el, ...around ? [around] : [], ...el.querySelectorAll("[role=combobox],input")];
}

/** The lists that a widget is, holds, or says that it opens. @param {Element} el @returns {Element[]} */
function listsOf(el) {
  if (el.matches(OPTION_LISTS)) return [el];
  const root = /** @type {Document} */ (el.getRootNode());
  const ids = partsOfPicker(el).flatMap((part) => ["aria-controls", "aria-owns", "popovertarget"].flatMap((name) => part.getAttribute(name)?.split(/\s+/) ?? []));
  return [...ids.flatMap((id) => root.getElementById(id) ?? []), ...el.querySelectorAll(OPTION_LISTS)];
}

/** Whether a list lies over the page, as one does that can be closed. @param {Element} option @param {Element} el @returns {boolean} */
function floats(option, el) {
  for (let up = option.closest(OPTION_LISTS) ?? drawnParent(option); up && !holds(up, el); up = drawnParent(up)) {
    if (/absolute|fixed/.test(getComputedStyle(up).position)) return true;
  }
  return false;
}

/** Whether an option is part of the widget's value, so that a click might take it out. @param {Element} option @param {WireControl} wire @param {Set<string>} shown @param {Element | undefined} search @returns {boolean} */
function isChosen(option, wire, shown, search) {
  if (option.ariaChecked === "true") return true;
  const selected = option.ariaSelected === "true";
  if (shown.has(wire.n)) return selected || isMarkedChosen(option);
  // Some lists call the option that the keys have reached the selected one.
  const highlighted = search?.ariaActiveDescendantElement === option;
  return selected && !highlighted && option.closest("[aria-multiselectable=true]") !== null;
}

/** Lists the widget's options among the controls of the last reading. @returns {Picker} */
function listOptions() {
  if (!picker) return { options: [], shown: [] };
  const { el, before, shown } = picker;
  const lists = listsOf(el);
  const frame = frameOf(el);
  const announced = saysThatItOpens(el);
  const controls = [...wireOf].filter(([control]) => control !== el);
  const listed = controls.filter(([control]) => lists.some((list) => holds(list, control)));
  const brought = controls.filter(([control]) => !before.has(control));
  const isOption = (/** @type {[Element, WireControl]} */ [, wire]) => OPTION_ROLES.test(wire.r);
  const isPressed = (/** @type {[Element, WireControl]} */ [control, wire]) => 
    announced && wire.a & CAN_CLICK && !VALUE_ROLES.has(wire.r) && !wire.guessed && !holds(frame, control);
  // A list that lacks the roles is known by what opening it brought up.
  const ways = [listed.filter(isOption), brought.filter(isOption), listed.filter(isPressed), brought.filter(isPressed)];
  const options = ways.find((found) => found.length) ?? [];
  const fields = [...partsOfPicker(el), ...[...listed, ...brought].map(([control]) => control)];
  const search = fields.find((field) => /^(?:combobox|searchbox|textbox)$/.test(wireOf.get(field)?.r ?? "") &&
    /** @type {number} */ (wireOf.get(field)?.a) & CAN_TYPE && !field.matches("[aria-readonly=true],[inputmode=none]") && (field === el || field === focusedElement() || !before.has(field)));
  const first = options[0]?.[0];
  const expanded = partsOfPicker(el).some((part) => part.ariaExpanded === "true" && part.isConnected && popupShows(part));
  const standing = el.matches(OPTION_LISTS) || (first !== undefined && before.has(first) && !floats(first, el));
  const hasRoles = options.some(isOption);
  const pane = first && paneAround(first);
  return {
    options: options.slice(0, MAX_OPTIONS).map(([option, wire]) => ({
      id: wire.i,
      Caption: wire.n,
      Group: groupOfOption(option),
      Disabled: wire.disabled === true,
      Selected: isChosen(option, wire, shown, search),
      opens: option.matches("[aria-haspopup]:not([aria-haspopup=false])"),
    })),
    shown: [...shown],
    search: search && wireOf.get(search)?.i,
    query: search && valueOf(search),
    pane: pane && !holds(pane, el.parentElement) ? idOf(pane) : 0,
    // Once a widget says that it is closed, what has come up is the work of the option.
    open: !standing && (expanded || (hasRoles && !el.hasAttribute("aria-expanded") && el.isConnected)),
    standing,
    announced,
    pending: askHook("timers") <= LONG_TIMER || showsLoading(),
  };
}

/** @param {Element} option @returns {string} */
function groupOfOption(option) {
  const group = option.closest("[role=group]");
  return group?.closest(OPTION_LISTS) ? ariaName(group) : "";
}
