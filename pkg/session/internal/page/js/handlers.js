/**
 * Runs in the page's own world, where frameworks keep the handlers that their one listener calls.
 * It returns the JSON of what each handler is for, and then the handlers.
 * @type {(this: Element, listenersOf: (target: EventTarget) => Record<string, {listener: any}[]>) => unknown[]}
 */
(function (listenersOf) {
  const MAX_HANDLERS = 8;
  /** An ancestor that listens for more kinds of events is a framework's root. */
  const MAX_TYPES = 20;
  /** What an ancestor is likely to hear on an element's behalf. */
  const DELEGATED = "form" in this ? /^(?:on)?(?:click|submit|change|input)$/i : /^(?:on)?click$/i;
  /** React listens for these on the element itself, whether or not it has a handler. */
  const REACTS_OWN = /^(?:invalid|load|error|toggle|beforetoggle|cancel|close)$/;
  const target = this;

  /** @param {any} node @returns {[string, any][]} */
  function reactHandlers(node) {
    const props = node[Object.keys(node).find((key) => key.startsWith("__reactProps")) ?? ""];
    return Object.entries(props ?? {}).filter(([name]) => /^on[A-Z]/.test(name));
  }

  /** Svelte and Solid keep a delegated handler under its event's name. @param {any} node @returns {[string, any][]} */
  function keptHandlers(node) {
    return Object.keys(node).filter((key) => /^(?:__|\$\$)[a-z]+$/.test(key) && `on${key.slice(2)}` in node).map((key) => [key.slice(2), node[key]]);
  }

  /** @param {any} node @returns {[string, any][]} */
  function listenedHandlers(node) {
    const listeners = Object.entries(listenersOf(node));
    if (node !== target && listeners.length > MAX_TYPES && node instanceof Element) return [];
    const isReacts = Object.keys(node).some((key) => key.startsWith("__reactProps"));
    const jQuery = Reflect.get(window, "jQuery")?._data?.(node);
    const isBroad = node !== target && (node === document || node.matches("html,body"));
    return listeners.flatMap(([type, list]) => list.flatMap(({ listener }) => {
      if (isReacts && (REACTS_OWN.test(type) || listener === node.onclick)) return [];
      if (listener !== jQuery?.handle) return isBroad ? [] : [listener.value ?? listener.handleEvent ?? listener]; // Vue's has a value.
      const isForTarget = (/** @type {any} */ { selector }) => (selector ? jQueryMatches(node, selector) : !isBroad);
      return (jQuery.events?.[type] ?? []).filter(isForTarget).map((/** @type {any} */ { handler }) => handler);
    }).map((handler) => /** @type {[string, any]} */ ([type, handler])));
  }

  /** @param {Node} node @param {string} selector @returns {boolean} */
  function jQueryMatches(node, selector) {
    return Array.from(Reflect.get(window, "jQuery")(node).find(selector)).some((match) => /** @type {Node} */ (match).contains(target));
  }

  const found = [];
  for (let node = /** @type {any} */ (target); node; node = node.parentNode?.host ?? node.parentNode) {
    for (const [type, handler] of [...reactHandlers(node), ...keptHandlers(node), ...listenedHandlers(node)]) {
      if (typeof handler !== "function" || (node !== target && !DELEGATED.test(type))) continue;
      const on = node === target ? "" : (node.localName ?? "document") + (node.getAttribute?.("id") ? `#${node.getAttribute("id")}` : "");
      found.push({ handler, label: { type, on, name: String(handler.name).replace(/^(?:bound )+/, "") } });
    }
  }
  // A click or a change says more than the many events of a pointer's way.
  found.sort((a, b) => Number(DELEGATED.test(b.label.type)) - Number(DELEGATED.test(a.label.type)));
  const kept = found.slice(0, MAX_HANDLERS);
  return [JSON.stringify({ handlers: kept.map(({ label }) => label), more: found.length - kept.length }), ...kept.map(({ handler }) => handler)];
})
