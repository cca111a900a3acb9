// Tells Go of each alert, status and toast as it comes into sight, since one may be
// gone again before the page is next read.

const MESSAGES = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],[class*=toast i],[class*=snackbar i]," +
  ".alert,.notice,.notification,.flash,.message,.messagelist,.success,.error,.errornote,.errorlist,#message";
/** A longer text is a part of the page, unless it is an alert. */
const MAX_MESSAGE = 300, MAX_ALERT = 20000;
/** How many changes are looked at in one go, and how many messages may wait to come into sight. */
const MAX_CHANGES = 200, MAX_WAITING = 50;
/** How long after an action the page is watched, and how long a message may take to fade in. */
const WATCH_FOR = 30000, FADE_IN = 1000;

/** What each message said when it was last seen. @type {WeakMap<Element, string>} */
const lastSaid = new WeakMap();
/** The messages that may have changed, each with the time at which it did. @type {Map<Element, number>} */
const waitingMessages = new Map();
let messageTimer = 0, watchTimer = 0;

const messageWatcher = new MutationObserver((records) => {
  for (const { target, addedNodes, type } of records.slice(-MAX_CHANGES)) {
    const changed = target instanceof Element ? target : target.parentElement;
    const message = changed?.closest(MESSAGES);
    if (message) expectMessage(message);
    for (const node of type === "attributes" && hasOneChild(changed) ? [changed] : addedNodes) {
      if (node instanceof Element) expectMessagesIn(node);
    }
  }
});

/** @param {Element} el */
function expectMessage(el) {
  if (waitingMessages.size < MAX_WAITING) waitingMessages.set(el, performance.now());
  messageTimer ||= setTimeout(tellMessages, 0);
}

/** @param {Element} el */
function expectMessagesIn(el) {
  if (waitingMessages.size === MAX_WAITING) return;
  if (el.matches(MESSAGES)) expectMessage(el);
  if (el.firstElementChild) el.querySelectorAll(MESSAGES).forEach(expectMessage);
}

/** Returns what a person can read in a message, or "". @param {Element} el @returns {string} */
function wordsOfMessage(el) {
  if (!(el instanceof HTMLElement) || !el.checkVisibility(SEEN) || el.querySelector("input,select,textarea,table")) return "";
  const { width, height, right, left } = el.getBoundingClientRect();
  if (width <= 2 || height <= 2 || right <= 0 || left >= innerWidth) return "";
  // Some apps make each tag and badge a status.
  if (el.role === "status" && getComputedStyle(el).display.startsWith("inline") && document.querySelectorAll("[role=status]").length > 2) return "";
  const text = squeeze(el.innerText);
  return text.length <= (el.role === "alert" ? MAX_ALERT : MAX_MESSAGE) ? text : "";
}

/** Tells of the waiting messages that are in sight, and looks again soon at the others. */
function tellMessages() {
  clearTimeout(messageTimer);
  for (const [el, since] of waitingMessages) {
    const text = wordsOfMessage(el);
    if (text && text !== lastSaid.get(el)) Reflect.get(globalThis, "jevMessage")?.(text.toWellFormed());
    lastSaid.set(el, text);
    if (text || !el.isConnected || !el.textContent?.trim() || performance.now() - since > FADE_IN) waitingMessages.delete(el);
  }
  messageTimer = waitingMessages.size ? setTimeout(tellMessages, 50) : 0;
}

function watchMessages() {
  const attributeFilter = ["class", "style", "hidden", "open"];
  for (const root of [document, ...shadowRoots]) messageWatcher.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
  clearTimeout(watchTimer);
  watchTimer = setTimeout(() => messageWatcher.disconnect(), WATCH_FOR);
}

document.addEventListener("DOMContentLoaded", () => {
  if (document.body) expectMessagesIn(document.body);
  watchMessages();
});
