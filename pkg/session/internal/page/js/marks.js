// The cursor and click marks of a recording. They live in a closed root that
// the walk skips, and take no pointer input.

const RING_TIME = 400;

/** @type {ShadowRoot | undefined} */
let markRoot;
/** @type {HTMLElement | undefined} */
let cursorMark;

/** @param {ShadowRoot} root @param {string} css @returns {HTMLElement} */
function addMark(root, css) {
  const mark = root.appendChild(document.createElement("div"));
  mark.style.cssText = `position:fixed;left:0;top:0;pointer-events:none;box-sizing:border-box;${css}`;
  return mark;
}

/** @param {number} x @param {number} y @param {boolean} cursor @param {boolean} click */
function showPointer(x, y, cursor, click) {
  if (!markLayer || !markRoot) {
    markLayer = document.createElement("div");
    markLayer.style.cssText = "all:initial!important;position:fixed!important;pointer-events:none!important;z-index:2147483647!important";
    markRoot = markLayer.attachShadow({ mode: "closed" });
  }
  if (!markLayer.isConnected) document.documentElement.append(markLayer);
  const translate = `${x}px ${y}px`;
  if (click) {
    const ring = addMark(markRoot, `width:40px;height:40px;margin:-20px;border-radius:50%;border:3px solid #f43f5e;background:#f43f5e40;translate:${translate}`);
    // It stands still, as the browser would draw and record the whole page again for each frame of a movement.
    setTimeout(() => ring.remove(), RING_TIME);
  }
  if (cursor) {
    cursorMark ??= addMark(markRoot, "width:14px;height:21px;background:#111;clip-path:polygon(0 0,100% 62%,56% 64%,76% 95%,58% 100%,40% 70%,0 88%)");
    cursorMark.style.translate = translate;
  }
}

/** Takes the marks out of a picture, or puts them back. @param {boolean} hidden @returns {Reach} */
function hideMarks(hidden) {
  for (const mark of markRoot?.querySelectorAll("div") ?? []) mark.hidden = hidden;
  return {};
}
