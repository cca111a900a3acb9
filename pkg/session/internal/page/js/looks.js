// Words for what has none: pictures, and things that differ only in colour and shape.

/** Each hue's name, with the angle at which it ends. @type {[number, string][]} */
const HUES = [[15, "red"], [45, "orange"], [70, "yellow"], [165, "green"], [200, "cyan"], [255, "blue"], [295, "purple"], [345, "pink"], [361, "red"]];
const SHAPES = "circle,ellipse,rect,polygon";
/** A drawing with more shapes than this is a chart or an illustration, and a smaller one than that an icon. */
const MAX_SHAPES = 40, MIN_DRAWING = 64;

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let palette;

/** Any CSS colour as red, green, blue and alpha, from 0 to 255. @param {string} colour @returns {Iterable<number>} */
function pixelOf(colour) {
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette || !CSS.supports("color", colour)) return [0, 0, 0, 0];
  palette.reset();
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  return palette.getImageData(0, 0, 1, 1).data;
}

/** The plain name of any CSS colour, or "" if it is transparent. @param {string} colour @returns {string} */
function colourName(colour) {
  const [r, g, b, alpha] = pixelOf(colour);
  const most = Math.max(r, g, b), least = Math.min(r, g, b), light = (most + least) / 510;
  if (alpha < 64) return "";
  if (most - least < 24) return light < 0.15 ? "black" : light > 0.9 ? "white" : "grey";
  const angle = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180 / Math.PI + 360) % 360;
  const hue = HUES.find(([end]) => angle < end)?.[1] ?? "";
  if (hue === "orange" && light < 0.4) return "brown";
  return light < 0.22 ? `dark ${hue}` : light > 0.78 ? `light ${hue}` : hue;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {string} */
function shapeOf(el, style) {
  if (el instanceof SVGPolygonElement) return el.points.length === 3 ? "triangle" : "polygon";
  if (el instanceof SVGElement && !el.matches(SHAPES)) return "shape";
  const { width, height } = el.getBoundingClientRect();
  const even = Math.abs(width - height) <= 0.1 * width;
  const radius = style.borderTopLeftRadius;
  const round = el.matches("circle,ellipse") || parseFloat(radius) >= (radius.endsWith("%") ? 50 : Math.max(width, height) / 2);
  if (round) return even ? "circle" : "oval";
  return even ? "square" : "rectangle";
}

/** @param {Element} el @returns {boolean} */
function drawsIcon(el) {
  const { backgroundImage, maskImage } = getComputedStyle(el);
  return backgroundImage !== "none" || maskImage !== "none" || ["::before", "::after"].some((pseudo) => /^(?!none|"")/.test(getComputedStyle(el, pseudo).content));
}

/** Whether an element with no words draws anything. @param {Element} el @returns {boolean} */
function drawsAnything(el) {
  const parts = [el, ...Array.prototype.slice.call(el.querySelectorAll("*"), 0, 12)].filter((part) => part.checkVisibility(SEEN));
  return parts.some((part) => part instanceof SVGElement || CHILDLESS.has(part.localName) || drawsIcon(part) || looksOf(part) !== "" || part.clientTop > 0);
}

/** The colour and shape of an element that is only a patch of colour, or "". @param {Element} el @returns {string} */
function looksOf(el) {
  if (el.childElementCount === 1) return el instanceof SVGSVGElement && !el.firstElementChild?.matches(SHAPES) ? "" : looksOf(el.children[0]);
  const style = getComputedStyle(el);
  const unstyledButton = style.borderTopStyle === "outset" && style.backgroundColor === "rgb(239, 239, 239)";
  if (el.childElementCount || drawsIcon(el) || unstyledButton) return "";
  const written = el.getAttribute("fill") ?? /** @type {HTMLElement} */ (el).style.backgroundColor;
  const colour = el instanceof SVGElement ? colourName(style.fill) || colourName(style.stroke) : colourName(style.backgroundColor);
  return colour && `${/^(?!none|inherit|currentcolor)[a-z]+$/.test(written) ? written : colour} ${shapeOf(el, style)}`;
}

/** @param {Element} el @returns {Spot} */
function middleOf(el) {
  const { x, y, width, height } = el.getBoundingClientRect();
  return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
}

/** Whether an SVG is a few shapes that a person could tell apart. @param {Element} svg @returns {boolean} */
function isDrawing(svg) {
  const { width, height } = svg.getBoundingClientRect();
  return Math.min(width, height) >= MIN_DRAWING && !pictureName(svg) && !svg.querySelector("path") && svg.querySelectorAll(SHAPES).length <= MAX_SHAPES;
}

/** @param {Element} el @returns {string} */
function pictureName(el) {
  return ariaName(el) || tidyName(markupText(el));
}

/** What to say of an element that is a picture, or "". @param {Element} el @param {string} tag @param {string | null} role @returns {string} */
function describePicture(el, tag, role) {
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return el.hasAttribute("value") ? `${tag}: ${el.value} of ${el.max}` : tag;
  if (role === "progressbar") return el.ariaValueNow ? `progress: ${tidyName(valueOf(el))}` : "progress";
  const { width, height } = el.getBoundingClientRect();
  if (width * height <= 1 || el.ariaHidden === "true") return "";
  const large = Math.min(width, height) >= MIN_DRAWING;
  const name = pictureName(el) || (large && !el.hasAttribute("alt") ? fileWords(el) : "");
  if (tag === "canvas" || tag === "video") return large ? tag + (name && `: ${name}`) : "";
  return name && `image: ${name}`;
}

/** Whether an element is an icon in a table's cell, where it often is the only sign of a state. @param {Element} el @param {string} tag @param {Scope} scope @returns {boolean} */
function isCellIcon(el, tag, scope) {
  return (tag === "svg" || tag === "i") && scope.header !== "" && !scope.inControl && !el.textContent?.trim() && !el.parentElement?.matches("[role=img][aria-label]");
}

/** @param {Element} el @returns {string} */
function describeIcon(el) {
  const colour = colourName(getComputedStyle(el).color);
  const words = nameFrom(el, ICON_SOURCES) || (/grey|black|white/.test(colour) ? "" : colour);
  return words && `icon: ${words}`;
}
