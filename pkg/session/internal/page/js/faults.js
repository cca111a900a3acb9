// What inspect says of a whole document.

/** A request is slow from this many milliseconds on. */
const SLOW_REQUEST = 1000;
const MAX_SLOW = 3;

/** @param {Element} el @param {WireControl} wire @returns {string} */
function whyNameless(el, wire) {
  if (isField(wire)) return "no label or aria-label";
  return el.querySelector("img:not([alt])") ? "its image has no alt" : "no text or aria-label";
}

/** @returns {Finding[]} */
function findNameless() {
  const nameless = [];
  for (const [el, wire] of wireOf) {
    const needsName = wire.r === "link" || wire.r === "button" || isField(wire);
    if (!wire.guessed || !needsName || outOfTime()) continue;
    // Whatever words it shows tell a person what it is.
    const hasWords = isField(wire) ? Boolean(wire.placeholder || tooltipOf(el)) : HAS_WORD.test(el.textContent ?? "");
    const wrapsField = el.querySelector("input") !== null;
    const isAside = wrapsField || el.closest("[aria-hidden=true]") !== null || isEditor(el) || isCaretField(el);
    if (!hasWords && !isAside && !whyUnseen(el)) nameless.push({ el, why: whyNameless(el, wire) });
  }
  const causes = Map.groupBy(nameless, ({ why }) => why);
  return Array.from(causes, ([why, group]) => ({ text: `nameless, ${why}: ${mentionAll(group.map(({ el }) => el))}` }));
}

/** @returns {PerformanceResourceTiming[]} */
function timedRequests() {
  return /** @type {PerformanceResourceTiming[]} */ (["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type)));
}

/** @returns {Finding[]} */
function findBrokenImages() {
  const requests = timedRequests();
  const images = /** @type {HTMLImageElement[]} */ ([...everyElement("img")]);
  const isPixel = (/** @type {HTMLImageElement} */ img) => /^[01]$/.test(img.getAttribute("width") ?? "");
  const broken = images.filter((img) => img.complete && !img.naturalWidth && img.currentSrc && img.checkVisibility(SEEN) && !isPixel(img));
  const users = new Map(Array.from(Map.groupBy(broken, (img) => img.currentSrc), ([address, group]) => [address, mentionAll(group)]));
  for (const { name, initiatorType, responseStatus } of requests) {
    if (initiatorType === "css" && responseStatus >= 400 && /\.(?:png|jpe?g|gif|svg|webp|avif)(?:\?|$)/.test(name)) users.set(name, "in a style");
  }
  return tellSome(users, "broken images", ([address, user]) => ({
    text: `broken image, ${user}`,
    request: { address: cut(address, MAX_ADDRESS), broken: true, status: requests.findLast(({ name }) => name === address)?.responseStatus ?? 0 },
  }));
}

/** @returns {Finding[]} */
function findSlowRequests() {
  const timeOf = (/** @type {PerformanceResourceTiming} */ request) => request.responseEnd - request.startTime;
  const seconds = (/** @type {number} */ ms) => `${(ms / 1000).toFixed(1)} s`;
  const slow = timedRequests().filter((request) => {
    const { initiatorType, responseStart, startTime, encodedBodySize } = request;
    // A stream answers at once and then stays open, with little to say.
    const isStream = /^(?:other|fetch|xmlhttprequest)$/.test(initiatorType) && responseStart - startTime < SLOW_REQUEST && encodedBodySize < 100_000 &&
      (responseStart > 0 || initiatorType === "other") && !/json|html/.test(Reflect.get(request, "contentType") ?? "");
    return timeOf(request) >= SLOW_REQUEST && !isStream && !/^(?:video|audio|beacon)$/.test(initiatorType);
  });
  const byPath = Map.groupBy(slow.sort((a, b) => timeOf(b) - timeOf(a)), ({ name }) => name.split("?")[0]);
  return [...byPath.values()].slice(0, MAX_SLOW).map(([request, ...alike]) => {
    const { startTime, requestStart, responseStart, responseEnd, encodedBodySize } = request;
    /** @type {[number, string][]} */
    const stages = [
      [requestStart - startTime, "before it was sent"],
      [responseStart - requestStart, "waiting for the server"],
      [responseEnd - responseStart, `receiving ${Math.ceil(encodedBodySize / 1024)} KB`],
    ];
    const [, longest] = stages.sort(([a], [b]) => b - a)[0];
    // Another origin's server need not tell its stages.
    const cause = responseStart ? `, mostly ${longest}` : "";
    const again = alike.length ? `, and ${alike.length} more like it` : "";
    return { text: `slow request, ${seconds(timeOf(request))}${cause}${again}`, request: { address: cut(request.name, MAX_ADDRESS) } };
  });
}

/** @param {boolean} framed whether this is a frame, which may be meant to scroll @returns {Finding[]} */
function findFaults(framed) {
  citedElements = [];
  searchWasCut = false;
  if (!document.documentElement) return [];
  const checks = [...(framed ? [] : [findOverflow]), findCovered, findFaintText, findBrokenImages, findNameless, findSlowRequests];
  const findings = checks.flatMap((check) => searchFor(SEARCH_TIME, check));
  return searchWasCut ? [...findings, { text: "the page is too large for all of it to be checked" }] : findings;
}
