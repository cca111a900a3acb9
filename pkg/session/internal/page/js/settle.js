// Says whether the work that an action caused in this document has ended.
// Go tracks requests and navigations; this tracks timers, loading and downloads that have yet to begin.

/** Timers up to this long are always waited for: debounces, staged renders. */
const SHORT_TIMER = 700;
/** Longer ones only while the page shows that it is working, so that a toast's timer costs nothing. */
const LONG_TIMER = 3000;
/** How long after parsing a page's images may hold back its load event. */
const LOAD_GRACE = 400;
const WORKING_TEXT = /\b(?:loading|please wait|redirecting|one moment)\b|\p{L}(?:…|\.\.\.)\s*$/imu;

const MARKED_BUSY = "[aria-busy=true],progress:not([value]),[role=progressbar]:not([aria-valuenow])";
const WORK_SIGNS = `${MARKED_BUSY},[class*=spinner],[class*=skeleton]`;

let parsedAt = document.readyState === "loading" ? Infinity : 0;
let scrolling = false;
document.addEventListener("DOMContentLoaded", () => { parsedAt = performance.now(); });
addEventListener("scroll", () => { scrolling = true; }, { capture: true, passive: true });

/** Marks the start of an action: whatever is already running is not its doing. */
function arm() {
  askHook("arm");
  forgetAnimations();
  subject = undefined;
  releasePointer();
  releaseKeys();
  forgetPolls();
  forgetDownloads();
  watchMessages();
  restyled = true;
}

/** @returns {boolean} */
function showsWork() {
  if (subject?.isConnected && isDisabled(subject)) return true;
  const signs = document.querySelectorAll(WORK_SIGNS);
  if (Array.from(signs).some((el) => el.checkVisibility())) return true;
  return !document.querySelector("a[href],button,input,select,textarea,iframe") && !subject ||
    (countElements() < SMALL_PAGE && WORKING_TEXT.test(document.body?.innerText ?? ""));
}

/** Whether a sign of loading is in view in the content. One that has only its class to say so must move. @returns {boolean} */
function showsLoading() {
  return Array.from(document.querySelectorAll(WORK_SIGNS)).slice(0, 50).some((el) =>
    el.checkVisibility(SEEN) && !el.closest("nav,aside,header,footer") && meets(el.getBoundingClientRect(), viewportArea()) &&
    (el.matches(MARKED_BUSY) || isMoving(el)));
}

/** @returns {string} what is still going on, or "" */
function pendingWork() {
  if (document.readyState !== "complete" && performance.now() - parsedAt < LOAD_GRACE) return "the page is loading";
  if (awaitsDownload()) return "a download";
  const timer = askHook("timers");
  if (awaitsPoll() || timer <= SHORT_TIMER || (timer <= LONG_TIMER && showsWork())) return "a timer";
  const refresh = document.querySelector("head > meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
  if (/^\s*[012]\s*[;,]/.test(refresh) && performance.now() - parsedAt < LONG_TIMER) return "a redirect";
  return isAnimating() || scrolling ? "an animation" : "";
}

/** Resolves after the next frame, or after a while in a document that draws none. @returns {Promise<void>} */
function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve, 0);
    });
  });
}

/**
 * Reports pending work.
 * @param {boolean} draw whether to let a frame pass first
 * @returns {Promise<Reach>}
 */
async function settle(draw) {
  scrolling = false;
  const frames = crowd ? FRAMES_TO_EVENT : 1;
  for (let i = 0; draw && i < frames; i++) await nextFrame();
  tellMessages();
  return { note: pendingWork() };
}

/** Resolves at the next change to the document, or after a time. @param {number} ms @returns {Promise<Reach>} */
function awaitChange(ms) {
  return new Promise((resolve) => {
    const done = () => {
      changes.disconnect();
      clearTimeout(timer);
      resolve({});
    };
    const changes = new MutationObserver(done), timer = setTimeout(done, mutated ? 0 : ms);
    observeAll(changes);
  });
}

/** Resolves after a time, if the page lets timers run. @param {number} ms @returns {Promise<Reach>} */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms, {}));
}
