// Runs in the page's own world, before its scripts. It reports what an isolated
// world cannot see: which elements have listeners or observers, which timers an action
// started, and which requests come from other timers. It holds no secret and only describes the page, so
// a page that tampers with it gains nothing that it could not do with its markup.
(() => {
  // A popup's first window is reused for its first page.
  if (Symbol.for("jev") in window) return;
  const { setTimeout: nativeSet, clearTimeout: nativeClear, setInterval: nativeInterval, CustomEvent: Signal } = window;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const source = Function.prototype.toString;
  const postTask = /** @type {any} */ (window).scheduler.postTask.bind(/** @type {any} */ (window).scheduler);

  /** A chain of timers longer than this is a loop. */
  const MAX_DEPTH = 3;
  const BACKGROUND = Infinity;
  /** The longest animation that is waited for; animations.js has the same. */
  const MAX_ANIMATION = 1000;
  /** Bits of a listener report; state.js has the same. @type {Record<string, number>} */
  const LISTENS = {
    click: 1, mousedown: 1 | 32, mouseup: 1, pointerdown: 1 | 32, pointerup: 1, drop: 64, dragover: 64,
    dblclick: 2, mouseenter: 4, mouseover: 4, pointerenter: 4, pointerover: 4, keydown: 8, wheel: 256,
  };
  const CLOSED_HOST = 16, OBSERVED = 128;

  /** By id, the delays of the timers that the current action, or the page's loading, caused. @type {Map<number, number>} */
  const caused = new Map();
  /** How often each kind of timer has fired since the action began. @type {Map<string, number>} */
  const fired = new Map();
  /**
   * Work that goes on step by step with no delay: frames, as before a menu fades in, and timers of 0 ms or
   * messages, as in a queue of templates. An action may cause so many steps, or none while a chain that outran its last share goes on.
   * @typedef {{asked: Set<number>, left: number, most: number}} Chain
   */
  const frames = /** @type {Chain} */ ({ asked: new Set(), left: 10, most: 30 });
  const jobs = /** @type {Chain} */ ({ asked: new Set(), left: 100, most: 100 });
  /** An interval up to this long may be how a page notices that its data has changed. */
  const QUICK_POLL = 150;
  /** The ids of those. @type {Set<number>} */
  const polls = new Set();
  /** How often all of them have run, and those that have yet to in this turn. */
  let turns = 0, duePolls = new Set(polls);
  /** The depth of the timer that is running, or 0. */
  let depth = 0;
  /** Whether that timer would have run whatever was done to the page. */
  let routine = false;
  /** @type {WeakMap<Element, ShadowRoot>} */
  const closedRoots = new WeakMap();
  /** @type {((target: EventTarget) => object) | undefined} */
  let listenersOf;

  /**
   * Runs a timer's callback under its depth. The mark outlives the callback's
   * microtasks, so that a loop around `await sleep()` is seen as a chain. Go finds this name in the stack of a request.
   * @param {number} level @param {boolean} anyway @param {Function} callback @param {unknown[]} args
   */
  function jevTimer(level, anyway, callback, args) {
    depth = level;
    routine = anyway;
    postTask(() => {
      depth = 0;
      routine = false;
    }, { priority: "user-blocking" });
    callback.apply(window, args);
  }

  /** Go finds this name in the stack of a request. @template T @param {() => T} send @returns {T} */
  function jevRoutine(send) {
    return send();
  }

  /** @template T @param {() => T} send @returns {T} */
  function sendMarked(send) {
    return routine && !window.event ? jevRoutine(send) : send();
  }

  /** @param {TimerHandler} callback @param {number} [delay] @param {unknown[]} args @returns {number} */
  window.setTimeout = function setTimeout(callback, delay, ...args) {
    if (typeof callback !== "function") return nativeSet(callback, delay, ...args);
    const ms = Number(delay) || 0;
    const text = source.call(callback);
    const kind = ms + text.slice(0, 200);
    const byInput = window.event instanceof UIEvent && window.event.isTrusted;
    // Every `await sleep()` has the same native callback, so those may repeat.
    const repeats = (fired.get(kind) ?? 0) >= (text.endsWith("[native code] }") ? MAX_DEPTH : 1);
    const level = byInput ? 1 : repeats ? BACKGROUND : depth + 1;
    const id = nativeSet(() => {
      const ours = caused.delete(id);
      jobs.left -= jobs.asked.delete(id) ? 1 : 0;
      if (fired.size < 1000) fired.set(kind, ours ? (fired.get(kind) ?? 0) + 1 : BACKGROUND);
      jevTimer(ours ? level : BACKGROUND, !ours && !byInput, callback, args);
    }, delay);
    if (level <= MAX_DEPTH && caused.size < 1000) caused.set(id, ms);
    if (ms <= 1 && jobs.asked.size < 1000) jobs.asked.add(id);
    return id;
  };

  /** @param {TimerHandler} callback @param {number} [delay] @param {unknown[]} args @returns {number} */
  window.setInterval = function setInterval(callback, delay, ...args) {
    if (typeof callback !== "function") return nativeInterval(callback, delay, ...args);
    const id = nativeInterval(() => {
      duePolls.delete(id);
      if (polls.has(id) && !duePolls.size) {
        turns++;
        duePolls = new Set(polls);
      }
      jevTimer(BACKGROUND, true, callback, args);
    }, delay);
    if ((Number(delay) || 0) <= QUICK_POLL && polls.size < 1000) polls.add(id);
    return id;
  };

  /** The two share their ids, so either may clear a timeout. @param {number} [id] */
  window.clearTimeout = window.clearInterval = function clearTimeout(id) {
    for (const ids of [caused, jobs.asked, polls, duePolls]) ids.delete(Number(id));
    nativeClear(id);
  };

  const { requestAnimationFrame: nativeFrame, cancelAnimationFrame: nativeCancel } = window;
  let lastFrame = 0;

  /** @param {FrameRequestCallback} callback @returns {number} */
  window.requestAnimationFrame = function requestAnimationFrame(callback) {
    if (typeof callback !== "function") return nativeFrame(callback);
    const id = nativeFrame((time) => {
      frames.asked.delete(id);
      frames.left -= time === lastFrame ? 0 : 1;
      lastFrame = time;
      callback(time);
    });
    if (frames.asked.size < 1000) frames.asked.add(id);
    return id;
  };

  /** @param {number} id */
  window.cancelAnimationFrame = function cancelAnimationFrame(id) {
    frames.asked.delete(id);
    nativeCancel(id);
  };

  // A framework posts itself an empty message to go on drawing in the next task. Ours comes just after it.
  const nativePost = /** @type {Function} */ (MessagePort.prototype.postMessage);
  const echo = new MessageChannel();
  let lastEcho = 0;
  echo.port1.onmessage = ({ data: id }) => {
    jobs.left -= jobs.asked.delete(id) ? 1 : 0;
  };
  /** @this {MessagePort} @param {unknown[]} args */
  MessagePort.prototype.postMessage = function postMessage(...args) {
    nativePost.apply(this, args);
    if (args[0] || jobs.asked.size >= 1000) return;
    jobs.asked.add(--lastEcho); // No timer has an id below 0.
    nativePost.call(echo.port2, lastEcho);
  };

  // The browser leaves a no-store reply open until the page reads it, which a
  // page that only checks the status never does. Reading a copy lets it end.
  const nativeFetch = window.fetch;
  /** @param {Parameters<typeof nativeFetch>} args @returns {Promise<Response>} */
  window.fetch = function fetch(...args) {
    return sendMarked(() => nativeFetch(...args)).then((reply) => {
      if (/no-store/i.test(reply.headers.get("cache-control") ?? "")) {
        postTask(() => reply.bodyUsed || reply.body?.locked || reply.clone().body?.pipeTo(new WritableStream())).catch(() => {});
      }
      return reply;
    });
  };

  const nativeSend = XMLHttpRequest.prototype.send;
  /** @this {XMLHttpRequest} @param {Parameters<typeof nativeSend>} args */
  XMLHttpRequest.prototype.send = function send(...args) {
    sendMarked(() => nativeSend.apply(this, args));
  };

  const nativeAttach = Element.prototype.attachShadow;
  /** @this {Element} @param {ShadowRootInit} init */
  Element.prototype.attachShadow = function attachShadow(init) {
    const root = nativeAttach.call(this, init);
    if (root.mode === "closed") closedRoots.set(this, root);
    return root;
  };

  /** The animations that scripts have made since the action began. They raise no event as they begin. @type {Animation[]} */
  let scripted = [];
  const nativeAnimate = Element.prototype.animate;
  /** @this {Element} @param {Parameters<typeof nativeAnimate>} args */
  Element.prototype.animate = function animate(...args) {
    const animation = nativeAnimate.apply(this, args);
    if (scripted.length < 1000) scripted.push(animation);
    return animation;
  };

  /** The elements whose coming into view the page waits for. @type {WeakSet<Element>} */
  const observed = new WeakSet();
  const nativeObserve = IntersectionObserver.prototype.observe;
  /** @this {IntersectionObserver} @param {Element} target */
  IntersectionObserver.prototype.observe = function observe(target) {
    nativeObserve.call(this, target);
    observed.add(target);
  };

  /** @param {EventTarget} target @param {number} detail */
  function answer(target, detail) {
    dispatch.call(target, new Signal("jev-answer", { detail, composed: true }));
  }

  /** The key under which React keeps an element's handlers, as it listens only at its root. @type {string | undefined} */
  let handlersKey;

  /** @param {Element} el @returns {number} */
  function delegatedBits(el) {
    const handlers = handlersKey && Reflect.get(el, handlersKey);
    return handlers ? (handlers.onDoubleClick ? LISTENS.dblclick : 0) | (handlers.onDrop ? LISTENS.drop : 0) : 0;
  }

  /** @param {Document | ShadowRoot} root @param {(target: EventTarget) => object} read */
  function reportListeners(root, read) {
    const all = root.querySelectorAll("*");
    for (let i = 0; i < all.length; i++) {
      const el = all[i];
      const closed = closedRoots.get(el), inner = closed ?? el.shadowRoot;
      let bits = (closed ? CLOSED_HOST : 0) | (observed.has(el) ? OBSERVED : 0);
      // A click is how a person opens a picker that waits for the focus.
      for (const type in read(el)) bits |= LISTENS[type === "focus" && el.localName === "input" ? "click" : type] ?? 0;
      if (bits & LISTENS.drop) handlersKey ??= Object.keys(el.firstElementChild ?? el).find((key) => key.startsWith("__reactProps"));
      bits |= delegatedBits(el);
      if (bits) answer(el, bits);
      if (inner) reportListeners(inner, read);
    }
  }

  /** @param {Event} event */
  function onQuestion(event) {
    const question = /** @type {CustomEvent<string>} */ (event).detail;
    if (question === "arm") {
      caused.clear();
      fired.clear();
      scripted = [];
      for (const chain of [frames, jobs]) chain.left = chain.asked.size && chain.left <= 0 ? 0 : chain.most;
    } else if (question === "polls") {
      answer(window, polls.size ? turns : Infinity);
    } else if (question === "animations") {
      // No answer means that none is running.
      if (scripted.some((a) => a.playState === "running" && Number(a.effect?.getComputedTiming().endTime) <= MAX_ANIMATION)) answer(window, 1);
    } else if (question === "listeners") {
      if (!listenersOf) return;
      reportListeners(document, listenersOf);
      const hearsScroll = "scroll" in listenersOf(window) || "scroll" in listenersOf(document);
      if (hearsScroll && document.documentElement) answer(document.documentElement, OBSERVED);
    } else {
      // The shortest delay among the caused timers that are still to fire.
      let shortest = [frames, jobs].some((chain) => chain.left > 0 && chain.asked.size) ? 0 : Infinity;
      for (const delay of caused.values()) shortest = Math.min(shortest, delay);
      answer(window, shortest);
    }
  }

  listen.call(window, "jev-question", onQuestion);
  // Go lends the console's getEventListeners. document.open() drops listeners,
  // so ours is added again then.
  Object.defineProperty(window, Symbol.for("jev"), {
    value: (/** @type {typeof listenersOf} */ read) => {
      listenersOf = read;
      listen.call(window, "jev-question", onQuestion);
    },
  });
})();
