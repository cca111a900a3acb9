// The tree of boxes that hold a page's passages: rows, cards, sections and landmarks.

/** Group kinds, as read.go numbers them. */
const BOX = 0, ROW = 1, CELL = 2, TABLE = 3, ITEM = 4, LIST = 5, CARD = 6, SECTION = 7, NAV = 8, MODAL = 9, CODE = 10, FRAME = 11;
/** By tag or role. @type {Map<string | null, number>} */
const KINDS = new Map(/** @type {[number, string][]} */ ([
  [ROW, "tr row"], [CELL, "td th cell gridcell columnheader rowheader"], [TABLE, "table grid treegrid"],
  [ITEM, "li listitem"], [LIST, "ul ol list menu listbox"], [CARD, "article"], [NAV, "nav navigation"],
  [SECTION, "section form fieldset main aside header footer details region group radiogroup tabpanel search banner contentinfo complementary"],
  [MODAL, "dialog alertdialog"], [CODE, "pre"], [FRAME, "iframe frame"],
]).flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind])));
/** The parts of a page that the outline knows, as observe.Group names them, by tag or role. @type {Map<string | null, string>} */
const PARTS = new Map([
  "main", "nav navigation menubar", "header banner", "footer contentinfo", "aside complementary", "form", "table grid treegrid",
  "dialog alertdialog", "alert", "menu listbox",
].flatMap((names) => names.split(" ").map((name) => [name, names.split(" ")[0]])));
const LEGENDS = new Map([["fieldset", "legend"], ["table", "caption"], ["details", "summary"]]);
const MAX_SPAN = 1000;
const TABLE_PARTS = "table,tr,td,th,[role=table],[role$=grid],[role=row],[role$=cell],[role=columnheader],[role=rowheader]";

/** @param {Element} el @param {string} tag @param {string | null} role @returns {number} */
function kindOf(el, tag, role) {
  const byRole = role === null ? undefined : KINDS.get(role);
  // Some grids give a cell's content the cell's role again.
  const around = byRole === CELL ? el.parentElement?.closest(TABLE_PARTS) : null;
  if (around && KINDS.get(around.role ?? around.localName) === CELL) return BOX;
  return byRole ?? KINDS.get(tag) ?? (markedElements.has(el) && el.hasAttribute("aria-modal") ? MODAL : BOX);
}

/** @param {Element} el @param {string} tag @param {string | null} role @returns {number} 0 for what is no heading */
function headingLevel(el, tag, role) {
  if (tag.length === 2 && tag >= "h1" && tag <= "h6") return Number(tag[1]);
  return role === "heading" ? Math.min(6, Number(el.ariaLevel) || 2) : 0;
}

/** Starts a group, and makes it that of scope. @param {Snapshot} snap @param {Element} el @param {string} tag @param {number} kind @param {string | null} role @param {Scope} scope */
function openGroup(snap, el, tag, kind, role, scope) {
  const parent = scope.group;
  scope.block = el;
  scope.group = snap.groups.length / 4;
  snap.groups.push(kind, parent, snap.texts.length, 0);
  scope.heading = headingLevel(el, tag, role) || scope.heading;
  if (kind === CELL) return placeCell(snap, el, scope);
  if (kind === TABLE) scope.grid = newGrid(el, scope.clip);
  if (kind === TABLE && role) snap.details[scope.group] = { columns: Number(el.ariaColCount) | 0, rows: Number(el.ariaRowCount) | 0 };
  if (kind === ROW && scope.grid) startRow(scope.grid, el);
  if (kind === ROW && scope.grid?.heads) snap.details[scope.group] = { heads: true };
  if (kind === ROW && el.parentElement?.localName === "tfoot") snap.details[scope.group] = { foots: true };

  let part = kind === MODAL ? "dialog" : PARTS.get(role) ?? (kind === BOX ? undefined : PARTS.get(tag));
  // Within an article or a section, a header or footer is that one's own.
  if (scope.sectioned && role === null && (part === "header" || part === "footer")) {
    snap.groups[4 * scope.group] = BOX;
    return;
  }
  scope.sectioned ||= kind === CARD || kind === MODAL || tag === "section" || part === "main";
  if (!part && (kind === BOX || kind === CODE)) return;
  const legend = LEGENDS.has(tag) ? el.querySelector(`:scope > ${LEGENDS.get(tag)}`) : null;
  const label = ariaName(el) || tidyName(legend ? labelText(legend) : kind === FRAME ? el.getAttribute("title") : "");
  if (label || part) snap.details[scope.group] = { ...snap.details[scope.group], label, part, id: part ? idOf(el) : 0 };
}

/** @param {Element} table @param {Area} clip @returns {Grid} */
function newGrid(table, clip) {
  const own = (/** @type {string} */ selector) => (table.role ? [...table.querySelectorAll(selector)] : [])
    .filter((el) => el.closest("[role=grid],[role=treegrid],[role=table]") === table);
  const pieces = Map.groupBy(own("[role=row][aria-rowindex]"), (row) => row.ariaRowIndex ?? "");
  // The numbers skip the columns that are hidden or not drawn.
  const numbers = new Set(own("[aria-colindex]").map((cell) => Number(cell.ariaColIndex)));
  const columns = new Map([...numbers].sort((a, b) => a - b).map((number, i) => [String(number), i]));
  return { headers: [], busy: [], next: 0, cells: 0, heads: false, clip, pieces, columns };
}

/** A grid moves its rows and cells into their order on screen, and leaves the markup as it was. @param {Element} el @returns {Element[] | undefined} */
function inGridOrder(el) {
  const first = el.firstElementChild;
  const number = first?.role === "row" ? "aria-rowindex" : "aria-colindex";
  if (!first?.hasAttribute(number)) return undefined;
  const placeOf = (/** @type {Element} */ child) => Number(child.getAttribute(number) ?? Infinity);
  return [...el.children].sort((a, b) => placeOf(a) - placeOf(b) || 0);
}

/** @param {Grid} grid @param {Element} row */
function startRow(grid, row) {
  grid.busy = grid.busy.map((rows) => rows - 1);
  grid.next = grid.cells = 0;
  const isBelowHead = row.parentElement?.previousElementSibling?.localName === "thead";
  grid.heads = row.querySelector(isBelowHead ? ":scope > td" : ":scope > td:not(:empty,thead > * > *),[role=cell],[role=gridcell]") === null;
  grid.heads ||= isFilterRow(grid, row);
}

/** A grid's row of filters has plain cells, but ends the box of headers, and the data comes after. @param {Grid} grid @param {Element} row @returns {boolean} */
function isFilterRow(grid, row) {
  if (row.nextElementSibling?.role === "row" || !grid.pieces.has(String(Number(row.ariaRowIndex) + 1))) return false;
  return Boolean(row.previousElementSibling?.querySelector("[role=columnheader]")) && !row.textContent?.trim();
}

/** Finds a cell's column, past the cells that span it. @param {Snapshot} snap @param {Element} el @param {Scope} scope */
function placeCell(snap, el, scope) {
  const { grid } = scope, cell = /** @type {HTMLTableCellElement} */ (el);
  if (!grid) return;
  while (grid.busy[grid.next] > 0) grid.next++;
  const numbered = grid.columns.size ? grid.columns.get(el.ariaColIndex ?? "") : undefined;
  if (numbered !== undefined) grid.next = Math.max(numbered, grid.cells);
  scope.column = grid.next;
  scope.header = grid.heads ? "" : grid.headers[grid.next] ?? "";
  if (scope.column !== grid.cells++) snap.details[scope.group] = { column: scope.column };
  const columns = Math.min(cell.colSpan ?? (Number(el.ariaColSpan) | 0 || 1), MAX_SPAN), rows = rowSpanOf(cell);
  if (columns > 1 || rows > 1) snap.details[scope.group] = { ...snap.details[scope.group], columns, rows };
  for (let i = 0; i < columns; i++) grid.busy[grid.next++] = rows;
}

/** A span ends with its section, and one of 0 reaches there. @param {HTMLTableCellElement} cell @returns {number} */
function rowSpanOf(cell) {
  const row = cell.parentElement, section = row?.parentElement;
  if (cell.rowSpan === 1 || !(row instanceof HTMLTableRowElement && section instanceof HTMLTableSectionElement)) {
    return cell.rowSpan ?? Number(cell.ariaRowSpan) | 0;
  }
  return Math.min(cell.rowSpan || Infinity, section.rows.length - row.sectionRowIndex);
}

/**
 * Ends the group of scope.
 * @param {Snapshot} snap @param {Element} el @param {number} kind @param {Scope} scope
 * @param {{operable: boolean, scrolls: boolean, firstRun: number}} content
 */
function closeGroup(snap, el, kind, scope, { operable, scrolls, firstRun }) {
  const { groups, passages, texts, runs } = snap, at = 4 * scope.group;
  const parent = groups[at + 1], count = texts.length - groups[at + 2];
  groups[at + 3] = texts.length;
  if (kind === CELL && count && scope.grid?.heads) {
    for (let column = scope.column; column < scope.grid.next; column++) scope.grid.headers[column] = tidyName(texts[groups[at + 2]]);
  }
  if (kind !== BOX) return;
  if (operable) {
    if (count > 0 && (isAlike(el, el.previousElementSibling) || isAlike(el, el.nextElementSibling))) groups[at] = CARD;
  } else if (count <= 1 && groups.length === at + 4 && !scrolls && !snap.details[scope.group]) {
    // A plain box around one passage adds nothing to the tree.
    groups.length = at;
    if (count) passages[passages.length - 1] = parent;
    for (let i = firstRun; i < runs.length; i++) runs[i][0] = parent;
  }
}

/** Whether two boxes look like entries of one list. @param {Element} a @param {Element | null} b @returns {boolean} */
function isAlike(a, b) {
  return b !== null && a.localName === b.localName && a.localName !== "p" && a.classList[0] === b.classList[0] &&
    a.firstElementChild?.localName === b.firstElementChild?.localName && a.lastElementChild?.localName === b.lastElementChild?.localName;
}

/**
 * The row, item or card that an element stands in.
 * @param {Element} el @param {boolean} [bare] whether it may hold no other words than those of el
 * @returns {Element | undefined}
 */
function rowOf(el, bare = false) {
  /** @type {Element | undefined} */
  let alike;
  // Reading a large box's text is slow, so only a likely row is asked.
  const tells = (/** @type {Element} */ box) => bare || box.textContent !== el.textContent;
  for (let up = /** @type {Element | null} */ (el); up && up !== document.body; up = drawnParent(up)) {
    const kind = KINDS.get(up.role ?? up.localName);
    if (kind === ROW) return up;
    if ((kind === ITEM || kind === CARD) && tells(up)) return alike ?? up;
    const isRepeated = isAlike(up, up.previousElementSibling) || isAlike(up, up.nextElementSibling);
    if (!alike && isRepeated && kind !== CELL && !PHRASING.has(up.localName) && tells(up)) alike = up;
    if (kind !== undefined && kind !== CELL && kind !== ITEM && alike) break;
  }
  return alike;
}
