// What inspect says of one element.

/** @param {Element} el @returns {string} */
function describePlace(el) {
  const style = getComputedStyle(el), { x, y, width, height } = el.getBoundingClientRect();
  const named = mention(el), name = named.includes(tagOf(el)) ? named : `${named} (${tagOf(el)})`;
  if (!el.getClientRects().length) return name;
  const tidy = (/** @type {number} */ length) => Number(length.toFixed(1));
  const facts = [`${tidy(width)}×${tidy(height)} px at (${tidy(x)}, ${tidy(y)})`, style.display];
  if (style.position !== "static") facts.push(style.position);
  for (const property of ["margin", "padding", "border-width"]) {
    const value = style.getPropertyValue(property);
    if (value !== "0px") facts.push(`${property} ${value}`);
  }
  const holdsMore = el.clientWidth > 0 && (el.scrollWidth > el.clientWidth + 1 || el.scrollHeight > el.clientHeight + 4);
  if (holdsMore && !el.matches("input")) facts.push(`content ${el.scrollWidth}×${el.scrollHeight} px, overflow ${style.overflow}`);
  if (isDisabled(el)) facts.push("disabled");
  return `${name}: ${facts.join(", ")}`;
}

/** The font and colours of the first words in an element. @param {Element} el @returns {Finding[]} */
function describeText(el) {
  const parts = [el, ...Array.prototype.slice.call((shadowOf(el) ?? el).querySelectorAll("*"), 0, 50)];
  const writer = parts.find((part) => wordsBox(part)), box = writer && wordsBox(writer);
  if (!writer || !box?.width) return [];
  const { fontSize, fontWeight, fontFamily, color } = getComputedStyle(writer), contrast = contrastOf(writer, box);
  const lead = `text${writer === el ? "" : ` of ${tagOf(writer)}`}: ${fontSize} ${fontWeight} ${fontFamily.split(",")[0]}`;
  if (!contrast || hasOtherGround(contrast, filledBoxes())) return [{ text: `${lead}, ${color}, on no plain background, so its contrast is not known` }];
  const rules = [cite(writer, ["color", "font-size", "font-family"]), ...citeGround(contrast)];
  return [{ text: `${lead}, ${describeContrast(contrast)}`, rules }];
}

/** What keeps a person from seeing or clicking an element. @param {Element} el @returns {Finding[]} */
function describeObstacle(el) {
  const unseen = whyUnseen(el);
  if (unseen) return [{ text: `not seen: ${unseen.el === el ? "it" : `its ancestor ${tagOf(unseen.el)}`} ${unseen.text}`, rules: [cite(unseen.el, unseen.properties)] }];
  if (refusesPointer(el)) return [{ text: "takes no clicks", rules: [citePointer(el)] }];
  const now = hitInstead(el), hit = now.inView ? now.hit : hitOnceScrolledTo(el);
  if (hit) return [describeCover(hit, el)];
  return [{ text: now.inView ? "nothing covers it" : "out of view; nothing covers it once it is scrolled to" }];
}

/** Its place, its obstacle and any text, in that order. It is the first of the cited elements. @returns {Finding[]} */
function describeSubject() {
  const el = subject;
  if (!el?.isConnected) return [];
  citedElements = [el];
  return searchFor(SEARCH_TIME, () => [{ text: describePlace(el) }, ...describeObstacle(el), ...describeText(el)]);
}
