// Picks the very element that evaluate, inspect or screenshot is about.

/**
 * The reading knows words by their block, and an element by the control that fills it.
 * @param {number} id @param {boolean} verified @param {string} phrase @param {string} selector @returns {Reach}
 */
function choose(id, verified, phrase, selector) {
  return withTarget(id, verified, (el) => {
    subject = selector ? el.closest(selector) ?? el : innermostWith(el, phrase.toLowerCase());
    return {};
  });
}

/** @param {Element} el @param {string} words @returns {Element} */
function innermostWith(el, words) {
  const holders = words ? [...el.children].filter((child) => child.checkVisibility() && squeeze(child.textContent ?? "").toLowerCase().includes(words)) : [];
  return holders.length ? innermostWith(holders[0], words) : el;
}

/** @param {string} selector @param {number} index @returns {Reach} */
function chooseHidden(selector, index) {
  subject = document.querySelectorAll(selector)[index];
  return subject ? {} : { refused: `no element matches at index ${index}` };
}

/** @returns {Element | undefined} */
function chosen() {
  return subject;
}

/** Brings the subject into view for its picture, and returns its box. @returns {Reach} */
function frameChosen() {
  if (!subject?.isConnected) return { stale: true };
  subject.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = subject.getBoundingClientRect();
  return subject.checkVisibility(SEEN) && width >= 1 && height >= 1 ? { x, y, width, height } : { refused: "it is not drawn; inspect says why" };
}
