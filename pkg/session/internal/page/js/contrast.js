// Works out the colours in which text is drawn, and finds what is hard to read.

/** Text below this ratio is hard for anyone to read. Many sound designs are below WCAG's 4.5. */
const MIN_CONTRAST = 2;
/** How many faint texts are checked for something else that is drawn behind them. */
const MAX_FAINT = 300;
const PICTURE_TAGS = "img,svg,video,canvas,iframe,embed,object";

/** Red, green and blue, each multiplied by the alpha that follows them, from 0 to 1. @typedef {number[]} Paint */
/** @typedef {{el: Element, box: DOMRect, ink: Paint, ground: Paint, ratio: number, backer?: Element, faders: Element[]}} Contrast */

/** @type {Map<string, Paint>} */
const paints = new Map();

/** @param {string} colour @returns {Paint} */
function paintOf(colour) {
  const known = paints.get(colour);
  if (known) return known;
  const [r, g, b, alpha] = Array.from(pixelOf(colour), (part) => part / 255);
  const paint = [r * alpha, g * alpha, b * alpha, alpha];
  if (paints.size < 1000) paints.set(colour, paint);
  return paint;
}

/** @param {Paint} top @param {Paint} below @returns {Paint} */
function paintOver(top, below) {
  return top.map((part, i) => part + below[i] * (1 - top[3]));
}

/** @param {Paint} paint @returns {string} */
function hexOf(paint) {
  return `#${paint.slice(0, 3).map((part) => Math.round(255 * part).toString(16).padStart(2, "0")).join("")}`;
}

/** Relative luminance, as WCAG defines it. @param {Paint} paint @returns {number} */
function luminanceOf(paint) {
  const [r, g, b] = paint.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

/** Whether the browser draws a page with no background on dark grey. @returns {boolean} */
function canvasIsDark() {
  const { colorScheme } = getComputedStyle(document.documentElement);
  const schemes = colorScheme === "normal" ? document.head?.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "" : colorScheme;
  return schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
}

/** The box of the first words that an element itself draws or, for a field, will draw. @param {Element} el @returns {DOMRect | undefined} */
function wordsBox(el) {
  if (el instanceof SVGElement) return undefined;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement) {
    return /^(?:checkbox|radio|range|color|image|file)$/.test(el.type) ? undefined : el.getBoundingClientRect();
  }
  const nodes = el instanceof HTMLSlotElement ? el.assignedNodes() : (shadowOf(el) ?? el).childNodes;
  const words = Array.prototype.find.call(nodes, (node) => node instanceof Text && HAS_WORD.test(node.data));
  if (!words) return undefined;
  range.selectNodeContents(words);
  return range.getClientRects()[0];
}

/** Lays the text's colour on each background around it. There is no answer over a picture, or under a filter. @param {Element} el @param {DOMRect} box @returns {Contrast | undefined} */
function contrastOf(el, box) {
  let ink = paintOf(getComputedStyle(el).webkitTextFillColor), ground = paintOf("transparent"), spot = centreOf(box);
  /** @type {Element | undefined} */
  let backer;
  const faders = [];
  if (!ink[3]) return undefined;
  for (const up of lineageOf(el)) {
    const style = getComputedStyle(up), fill = paintOf(style.backgroundColor), opacity = Number(style.opacity);
    if (/invert|brightness|contrast|url/.test(style.filter) || style.mixBlendMode !== "normal") return undefined;
    const hasPicture = style.backgroundImage !== "none" && !isIconBackground(style);
    // What is scrolled away will be seen within its scroller.
    if (style.overflowX !== "visible" && !hasSpot(up.getBoundingClientRect(), spot)) spot = centreOf(up.getBoundingClientRect());
    const showsThrough = ground[3] < 1 && (fill[3] > 0 || hasPicture);
    if (showsThrough && (up.matches("html,body") || hasSpot(up.getBoundingClientRect(), spot))) {
      if (hasPicture) return undefined;
      [ink, ground] = [paintOver(ink, fill), paintOver(ground, fill)];
      backer ??= up;
    }
    if (opacity < 1) {
      [ink, ground] = [ink, ground].map((paint) => paint.map((part) => part * opacity));
      faders.push(up);
    }
  }
  // A frame shows its parent through it.
  if (ground[3] < 1 && window !== top) return undefined;
  const canvas = paintOf(canvasIsDark() ? "#121212" : "white");
  [ink, ground] = [paintOver(ink, canvas), paintOver(ground, canvas)];
  const [dark, light] = [luminanceOf(ink), luminanceOf(ground)].sort((a, b) => a - b);
  return { el, box, ink, ground, ratio: (light + 0.05) / (dark + 0.05), backer, faders };
}

/** Whether a background is one small picture, such as the arrow of a select. @param {CSSStyleDeclaration} style @returns {boolean} */
function isIconBackground(style) {
  return style.backgroundRepeat === "no-repeat" && /^(?:[\d.]+px ?|auto ?)+$/.test(style.backgroundSize) && parseFloat(style.backgroundSize) <= 32;
}

/** @param {CSSStyleDeclaration} style @returns {boolean} */
function hasBackground(style) {
  return style.backgroundImage !== "none" || paintOf(style.backgroundColor)[3] > 0;
}

/** Every box that is filled with a colour or a picture. @returns {{el: Element, box: DOMRect}[]} */
function filledBoxes() {
  const filled = [...everyElement("*")].filter((el) => (el.matches(PICTURE_TAGS) || hasBackground(getComputedStyle(el))) && el.checkVisibility(SEEN));
  return filled.map((el) => ({ el, box: el.getBoundingClientRect() }));
}

/** Whether more is drawn at a text than its ancestors' backgrounds: an outline, a pseudo-element or another box. @param {Contrast} contrast @param {ReturnType<typeof filledBoxes>} filled @returns {boolean} */
function hasOtherGround({ el, box, backer }, filled) {
  const style = getComputedStyle(el), lineage = lineageOf(el), spot = centreOf(box);
  if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  const inner = backer ? lineage.slice(0, lineage.indexOf(backer) + 1) : lineage;
  const hasLayer = (/** @type {Element} */ up) => ["::before", "::after"].some((pseudo) => {
    const layer = getComputedStyle(up, pseudo);
    return layer.content !== "none" && layer.position !== "static" && hasBackground(layer) && parseFloat(layer.height) >= box.height / 2;
  });
  return inner.some(hasLayer) || filled.some((other) => hasSpot(other.box, spot) && !lineage.includes(other.el) && (!backer || holds(backer, other.el)));
}

/** @param {Contrast} contrast @returns {string} */
function describeContrast({ ink, ground, ratio }) {
  return `${hexOf(ink)} on ${hexOf(ground)}, contrast ${(Math.floor(10 * ratio) / 10).toFixed(1)}`;
}

/** The rules behind a text's background and fading. @param {Contrast} contrast @returns {Citation[]} */
function citeGround({ backer, faders }) {
  const ground = backer ? cite(backer, ["background-color"]) : cite(document.documentElement, ["color-scheme"]);
  return [ground, ...faders.slice(0, 2).map((el) => cite(el, ["opacity"]))];
}

/** Whether text is what a widget shows in place of a value, or until one is typed. @param {Element} el @returns {boolean} */
function isHint(el) {
  return el.matches("[class*=placeholder i]:not(input,textarea),[data-placeholder]:not(input,textarea),:has(> input[aria-expanded=true])") ||
    (el instanceof HTMLInputElement && el.ariaExpanded === "true" && !el.value);
}

/** @returns {Finding[]} */
function findFaintText() {
  /** @type {Contrast[]} */
  const faint = [];
  for (const el of everyElement("body, body *, :host *")) {
    const box = wordsBox(el), contrast = box && contrastOf(el, box);
    if (!contrast || contrast.ratio >= MIN_CONTRAST || whyUnseen(el, box) || isSwitchedOff(el) || isHint(el)) continue;
    const isFading = contrast.faders.some((fader) => fader.getAnimations().some((animation) => animation.playState === "running"));
    if (!isFading) faint.push(contrast);
    if (faint.length === MAX_FAINT) break;
  }
  // The rest must not be cut short, or it would let false alarms through.
  const filled = faint.length ? searchFor(Infinity, filledBoxes) : [];
  const sure = faint.filter((contrast) => !hasOtherGround(contrast, filled)).sort((a, b) => a.ratio - b.ratio);
  const causes = Map.groupBy(sure, ({ ink, ground }) => hexOf(ink) + hexOf(ground));
  return tellSome(causes.values(), "hard to read", (texts) => ({
    text: `hard to read, ${describeContrast(texts[0])}: ${mentionAll(texts.map(({ el }) => el))}`,
    rules: [cite(texts[0].el, ["color", "-webkit-text-fill-color"]), ...citeGround(texts[0])],
  }));
}
