// Finds the options of a select, a combobox, a listbox or a menu. Go opens it, and clicks one.

const OPTION_ROLES = /^(?:option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const OPTION_LISTS = "[role=listbox],[role=menu],[role=menubar],[role=tree]";
const OPENERS = "[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[aria-autocomplete],[popovertarget],summary";

/** A box that is taller than this is more than a field with its tags. */
const MAX_FRAME_HEIGHT = 160;

/**
 * The widget that is being picked from, with what was there before it was opened: the page's controls, the
 * values that it showed, its text, and a sign of loading. list is the first that it was seen to open.
 * @type {{el: Element, before: Set<Element>, shown: string[], text: string, loading: boolean, list?: Element | null} | undefined}
 */
let picker;
/** The field that was last taken to filter it. @type {Element | undefined} */
let searched;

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

/** The values that a combobox shows as chosen. What is typed in it is not one yet. @param {Element} el @returns {string[]} */
function valuesShownBy(el) {
  if (!isAble(el, CAN_SELECT)) return [];
  const values = el instanceof HTMLInputElement && el.readOnly ? [el.value] : [];
  const texts = document.createTreeWalker(frameOf(el), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const holder = texts.currentNode.parentElement;
    const isValue = holder?.checkVisibility(SEEN) && !holder.closest(`label,legend,[class*=placeholder i],${OPTION_LISTS}`);
    if (isValue) values.push(texts.currentNode.nodeValue ?? "");
  }
  return values.map(squeeze).filter(Boolean);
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
    picker = { el, before: new Set(wireOf.keys()), shown: valuesShownBy(el), text: valueOf(el) ?? "", loading: showsLoading() };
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
  if (!el.isConnected) return [];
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

/** Whether an option is part of the widget's value, so that a click might take it out. @param {Element} option @param {string} caption @param {boolean} several whether others are selected too @returns {boolean} */
function isChosen(option, caption, several) {
  if (option.ariaChecked === "true" || option.matches("input:checked") || option.querySelector("input:checked")) return true;
  const selected = option.ariaSelected === "true";
  const isShown = picker?.shown.some((value) => value === caption || value.split(/[,;] /).includes(caption));
  if (isShown) return selected || isMarkedChosen(option);
  // Some lists that are searched call the option that the keys have reached the selected one.
  const focused = focusedElement();
  const highlighted = isNativeField(focused) && !focused.readOnly && focused.ariaActiveDescendantElement === option;
  const isMeant = picker?.text === caption || option.closest("[aria-multiselectable=true]") !== null;
  return selected && (several || (isMeant && !highlighted));
}

/** The field that filters a widget: its own, or an empty one that it brought up for the purpose. @param {Element} el @param {Element[]} brought @returns {Element | undefined} */
function searchFieldOf(el, brought) {
  const takesText = (/** @type {Element} */ field) => {
    const wire = wireOf.get(field);
    return wire !== undefined && (wire.a & CAN_TYPE) !== 0 && /^(?:combobox|searchbox|textbox)$/.test(wire.r) && !field.matches("[aria-readonly=true],[inputmode=none]");
  };
  const own = partsOfPicker(el).find((part) => takesText(part) && (part === el || part === focusedElement()));
  const isForSearch = (/** @type {Element} */ field) => field === searched || (!valueOf(field) && (field === focusedElement() || wireOf.get(field)?.r !== "textbox"));
  searched = own ?? brought.find((field) => takesText(field) && isForSearch(field));
  return searched;
}

/** The dialog, drawer or popover around an element, which Escape might close. @param {Element | null} el @returns {Element | undefined} */
function layerAround(el) {
  for (let up = el; up; up = drawnParent(up)) {
    if (up.matches(`${DIALOGS},[popover]`) || getComputedStyle(up).position === "fixed") return up;
  }
  return undefined;
}

/** Whether the widget's own list is open, with nothing that an option has opened in front of it. @param {Element} el @param {Element | undefined} first option @returns {boolean} */
function isOpen(el, first) {
  const layer = layerAround(focusedElement());
  const isBehind = layer !== undefined && layer.matches(DIALOGS) && !holds(layer, el) && !(first && holds(layer, first));
  const isCovered = first !== undefined && Boolean(wireOf.get(first)?.cover) && layer !== undefined && !holds(layer, first) && !holds(layer, el);
  if (!el.isConnected || isBehind || isCovered) return false;
  if (partsOfPicker(el).some((part) => part.ariaExpanded === "true" && popupShows(part))) return true;
  return !el.hasAttribute("aria-expanded") && first !== undefined && Boolean(picker?.list) && first.closest(OPTION_LISTS) === picker?.list;
}

/** Lists the widget's options among the controls of the last reading. @returns {Picker} */
function listOptions() {
  if (!picker) return { options: [], shown: [] };
  const { el, before, shown } = picker;
  const lists = listsOf(el);
  const frame = frameOf(el);
  const announced = saysThatItOpens(el);
  const controls = [...wireOf.keys()].filter((control) => control !== el);
  const listed = controls.filter((control) => lists.some((list) => holds(list, control)));
  const brought = controls.filter((control) => !before.has(control));
  const wire = (/** @type {Element} */ control) => /** @type {WireControl} */ (wireOf.get(control));
  const isOption = (/** @type {Element} */ control) => OPTION_ROLES.test(wire(control).r);
  const isPressed = (/** @type {Element} */ control) => {
    const { a: can, r: role, guessed } = wire(control);
    return announced && can & CAN_CLICK && !VALUE_ROLES.has(role) && !guessed && !holds(frame, control);
  };
  // A list that lacks the roles is known by what opening it brought up.
  const ways = [listed.filter(isOption), brought.filter(isOption), listed.filter(isPressed), brought.filter(isPressed)];
  const options = ways.find((found) => found.length) ?? [];
  const first = options.at(0);
  picker.list ??= first?.closest(OPTION_LISTS);
  const search = searchFieldOf(el, announced || first ? [...listed, ...brought] : []);
  const standing = el.matches(OPTION_LISTS) || (first !== undefined && before.has(first) && !floats(first, el));
  const several = options.filter((option) => option.ariaSelected === "true").length > 1;
  const pane = first && paneAround(first);
  return {
    options: options.slice(0, MAX_OPTIONS).map((option) => ({
      id: wire(option).i,
      Caption: wire(option).n,
      Group: groupOfOption(option),
      Disabled: wire(option).disabled === true,
      Selected: isChosen(option, wire(option).n, several),
      marked: option.ariaSelected === "true",
      opens: option.matches("[aria-haspopup]:not([aria-haspopup=false])"),
    })),
    shown,
    search: search && wire(search).i,
    query: search && valueOf(search),
    pane: pane && !holds(pane, el.parentElement) ? idOf(pane) : 0,
    open: !standing && isOpen(el, first),
    standing,
    announced,
    // A list that has covered its own widget is a layer of its own, and Escape closes the top one.
    layered: layerAround(el) !== undefined && aim(el, viewportArea()).spot !== undefined,
    pending: askHook("timers") <= LONG_TIMER || (!picker.loading && showsLoading()),
  };
}

function leavePicker() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement) focused.blur();
}

/** @param {Element} option @returns {string} */
function groupOfOption(option) {
  const group = option.closest("[role=group]");
  return group?.closest(OPTION_LISTS) ? ariaName(group) : "";
}
