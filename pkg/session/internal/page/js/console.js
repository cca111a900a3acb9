// Runs in the page's own world, before its scripts. Every console message passes
// through the browser's one main process, so a page that floods its console would
// slow every session. Past an allowance its messages are left out. Until then the
// page calls the native methods, so a message keeps its place in the source.
(() => {
  /** Each method may log BURST messages at once, and PER_SECOND from then on. */
  const BURST = 10000, PER_SECOND = 50;
  // A popup's first window is reused for its first page.
  if (Object.getOwnPropertyDescriptor(console, "log")?.get) return;
  const { warn } = console, now = performance.now.bind(performance);

  for (const name of /** @type {const} */ (["log", "info", "debug", "warn", "error", "trace", "table", "dir"])) {
    /** @type {(...args: any[]) => void} */
    const native = console[name];
    let current = native, allowance = BURST, last = now(), warned = false;

    const allowed = () => {
      const time = now();
      allowance = Math.min(BURST, allowance + (time - last) / 1000 * PER_SECOND);
      last = time;
      if (allowance < 1) return false;
      allowance--;
      return true;
    };
    /** What the page gets during a flood, and may keep. @param {unknown[]} args */
    const limited = (...args) => {
      if (allowed()) return native(...args);
      if (!warned) warn(`jev-mcp: this page floods its console, so only ${PER_SECOND} calls of console.${name} a second are kept`);
      warned = true;
    };
    Object.defineProperty(console, name, {
      configurable: true,
      enumerable: true,
      // What the page has put in its place is the page's own business.
      get: () => (current !== native || allowed() ? current : limited),
      set: (replacement) => { current = replacement; },
    });
  }
})();
