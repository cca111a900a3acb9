// Evaluated in the page's world with the console's helpers in scope; see hook.js.
// @ts-expect-error getEventListeners exists only there.
window[Symbol.for("jev")]?.(getEventListeners)
