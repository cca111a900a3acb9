// What Go may call. The object lives in the isolated world, out of the page's reach.

/** @param {string} frameId @param {Element} el */
function nameFrame(frameId, el) {
  frameIdOf.set(el, frameId);
  restyled = true;
}

/** @param {number} limit @returns {Element[]} */
function listSuspects(limit) {
  return suspects.slice(0, limit);
}

/** @param {number[]} ids @returns {(Element | undefined)[]} */
function elementsOf(ids) {
  return ids.map((id) => elementOfId.get(id));
}

/** Returns a time zone's name in its proper case, or none if it has no name. @param {string} timeZone @returns {Reach} */
function nameTimeZone(timeZone) {
  try {
    const name = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    return /^[+-]/.test(name) ? {} : { value: name };
  } catch {
    return {};
  }
}

Object.assign(globalThis, {
  jev: {
    read, nameFrame, listSuspects, adoptRoots, elementsOf, matchesSelector, nameTimeZone,
    arm, locate, through, boxThrough, reveal, scrollPane, pointerArrival, pressArrival, expectNoPress, releasePointer,
    focusOn, atFocus, inspectField, beginEntry, offerClipboard, readBack, enterSegment, checkSegment,
    expectKeys, releaseKeys, keysTaken, awaitCaret, hideBoxes,
    pick, inspectPicker, listOptions, leavePicker, beginSweep, sweepOn, endLane,
    markDestination, markRow, markPlace, locateDestination, awaitDrag, inspectUpload, attachFile, expectFile, takesFile, dropFile,
    choose, chooseHidden, chosen, frameChosen,
    findFaults, describeSubject, citedElement, listLonghands,
    settle, downloadBegan, forgetDownloads, awaitChange, pause, showPointer, hideMarks,
  },
});
