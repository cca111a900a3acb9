// Reads the error that a development server draws over a page that does not compile or has thrown.

const MAX_OVERLAY = 2000;
/** What a compiler draws around the line that it quotes. */
const BOX_DRAWING = /[\u2500-\u257f]+/g;

/** @returns {string} the error with its file first, or "" */
function overlayError() {
  return cut(squeeze((viteError() || webpackError()).replace(BOX_DRAWING, " ")), MAX_OVERLAY);
}

/** @returns {string} */
function viteError() {
  const root = document.querySelector("vite-error-overlay")?.shadowRoot;
  const part = (/** @type {string} */ name) => root?.querySelector(`[part=${name}]`)?.textContent ?? "";
  return `${part("file")} ${part("message-body")} ${part("frame")}`.trim();
}

/** It shows warnings in the same way, and those are no error. @returns {string} */
function webpackError() {
  const frame = document.querySelector("iframe[id^=webpack-dev-][id$=overlay]");
  const text = frame instanceof HTMLIFrameElement && frame.checkVisibility() ? frame.contentDocument?.body?.innerText ?? "" : "";
  const start = text.search(/^\s*ERROR\b/m);
  return start < 0 ? "" : text.slice(start);
}
