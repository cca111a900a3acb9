// A date or a time that is drawn as a row of spin buttons, one for each of its parts.

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)$/;

/** The segments that the text goes into, in the order of typing, each with its part of it. @type {[Element, string][]} */
let segmentTexts = [];

/** @param {Element} el @returns {boolean} */
function isSegment(el) {
  return el.role === "spinbutton" && !isNativeField(el) && (isEditor(el) || segmentsAround(el).length > 1);
}

/** @param {Element} el @returns {Element[]} */
function segmentsAround(el) {
  return [...el.closest("[role=group]")?.querySelectorAll("[role=spinbutton]:not(input)") ?? [el]];
}

/** Puts the three segments of a date in the order year, month, day, which their limits tell in any language. @param {Element[]} three @returns {(Element | undefined)[]} */
function inISOOrder(three) {
  const upTo = (/** @type {number} */ least, /** @type {number} */ most) => three.find((el) => Number(el.ariaValueMax) >= least && Number(el.ariaValueMax) <= most);
  return [upTo(1000, Infinity), upTo(12, 12), upTo(28, 31)];
}

/** Deals a text out to the segments from el on, and returns what to type into each. @param {Element} el @param {string} text @returns {Reach} */
function planSegments(el, text) {
  const all = segmentsAround(el);
  const left = all.slice(all.indexOf(el));
  const shape = squeeze(el.parentElement?.closest("[role=group]")?.textContent ?? "");
  const misfit = { refused: `the text does not fit its parts; write it as the field does (${cut(shape, 40)}), or a date as YYYY-MM-DD` };
  segmentTexts = text ? [] : left.map((segment) => [segment, ""]);
  for (const word of text.replace(/(?<=\d)T(?=\d)/, " ").match(/\d{4}-\d\d-\d\d|\d+|\p{L}+/gu) ?? []) {
    const date = word.match(ISO_DATE)?.slice(1);
    const segments = date ? inISOOrder(left.splice(0, 3)) : [left.shift()];
    for (const [i, segment] of segments.entries()) {
      if (!segment) return misfit;
      segmentTexts.push([segment, date?.[i] ?? word]);
    }
  }
  // After a time of 24 hours, the one segment that is left is AM or PM.
  const time = text.match(/\d+(?::\d\d)+\s*$/)?.[0].split(":");
  const hour = time && left.length === 1 && !/\d/.test(left[0].textContent ?? "") ? segmentTexts.at(-time.length) : undefined;
  if (hour) {
    segmentTexts.push([left[0], Number(hour[1]) < 12 ? "AM" : "PM"]);
    hour[1] = String(Number(hour[1]) % 12 || 12);
  }
  return segmentTexts.length ? { parts: segmentTexts.map(([, part]) => part) } : misfit;
}

/** Gives a planned segment the keys. @param {number} index @returns {Promise<Reach>} */
function enterSegment(index) {
  const [segment] = segmentTexts[index];
  takeFocus(segment);
  expectKeys(segment);
  return awaitCaret();
}

/** Whether a segment shows its part. @param {[Element, string]} planned @returns {boolean} */
function segmentHolds([segment, part]) {
  const shown = squeeze(segment.textContent ?? "").replace(/\p{Cf}/gu, "");
  if (!part) return !/\d/.test(shown);
  if (/\d/.test(part)) return Number(part) === Number(/\d/.test(shown) ? shown : segment.ariaValueNow ?? NaN);
  return shown.toLowerCase().startsWith(part.toLowerCase());
}

/** @param {number} index @returns {Reach} */
function checkSegment(index) {
  return { same: segmentHolds(segmentTexts[index]) };
}

/** @returns {Reach} */
function readSegments() {
  const segments = subject ? segmentsAround(subject) : [];
  range.setStartBefore(segments[0]);
  range.setEndAfter(segments[segments.length - 1]);
  return { value: squeeze(range.toString().replace(/\p{Cf}/gu, "")), same: segmentTexts.every(segmentHolds) };
}
