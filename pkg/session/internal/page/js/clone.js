// The values of IndexedDB, as Playwright's storage state writes those that JSON cannot hold.

/** @type {Record<string, unknown>} */
const NAMED_VALUES = { undefined: undefined, null: null, NaN: NaN, Infinity: Infinity, "-Infinity": -Infinity, "-0": -0 };

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
const TYPED_ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array, ui32: Uint32Array,
  f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};

/** The class of each kind of container, by its letter. @type {Record<string, new () => any>} */
const VALUE_CONTAINERS = { a: Array, o: Object, m: Map, s: Set };

/** @param {string} base64 */
function bufferOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)).buffer;
}

/** @param {ArrayBufferView} view */
function base64Of(view) {
  let text = "";
  for (const byte of new Uint8Array(view.buffer, view.byteOffset, view.byteLength)) text += String.fromCharCode(byte);
  return btoa(text);
}

/**
 * Reads both forms of a container: {o: [{k, v}], id}, and the later ["o", k, v], whose id is its place among the containers.
 * It throws on what it does not know.
 * @param {any} code @param {Map<number, unknown>} made @returns {any}
 */
function decodeValue(code, made = new Map()) {
  if (code === null || typeof code !== "object") return code;
  const isList = Array.isArray(code);
  const kind = isList ? code[0] : Object.keys(code).find((key) => key !== "id");
  const body = isList ? code.slice(1) : code[kind];
  switch (kind) {
    case "ref": return made.get(body);
    case "v": return NAMED_VALUES[body];
    case "d": return new Date(body ?? NaN);
    case "bi": return BigInt(body);
    case "r": return new RegExp(body.p, body.f);
    case "e": return Object.assign(new Error(body.m), { name: body.n, stack: body.s });
    case "ab": return bufferOf(body.b);
    case "ta": return new TYPED_ARRAYS[body.k](bufferOf(body.b));
  }
  const container = new VALUE_CONTAINERS[kind]();
  made.set(isList ? made.size + 1 : code.id, container);
  const isKeyed = kind === "o" || kind === "m";
  const parts = isKeyed && !isList ? body.flatMap((/** @type {any} */ pair) => [pair.k, pair.v]) : body;
  const values = parts.map((/** @type {any} */ part) => decodeValue(part, made));
  for (let i = 0; i < values.length; i += isKeyed ? 2 : 1) {
    if (kind === "a") container.push(values[i]);
    if (kind === "s") container.add(values[i]);
    if (kind === "m") container.set(values[i], values[i + 1]);
    if (kind === "o") Object.defineProperty(container, values[i], { value: values[i + 1], enumerable: true, configurable: true });
  }
  return container;
}

/**
 * Writes containers in the earlier form, which every Playwright reads. It throws on what has no form, such as a Blob or a CryptoKey.
 * It tells weigh of each part before the work on it, so that weigh can throw on a value that is too large.
 * @param {any} value @param {(bytes: number) => void} weigh @param {Map<unknown, number>} ids @returns {unknown}
 */
function encodeValue(value, weigh, ids = new Map()) {
  weigh(value instanceof ArrayBuffer || ArrayBuffer.isView(value) ? value.byteLength : 1);
  const name = Object.keys(NAMED_VALUES).find((key) => Object.is(NAMED_VALUES[key], value));
  if (name) return { v: name };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) return { ab: { b: base64Of(new Uint8Array(value)) } };
  if (ids.has(value)) return { ref: ids.get(value) };
  const prototype = Object.getPrototypeOf(value);
  const typed = Object.keys(TYPED_ARRAYS).find((key) => TYPED_ARRAYS[key].prototype === prototype);
  if (typed) return { ta: { b: base64Of(value), k: typed } };
  const kind = Object.keys(VALUE_CONTAINERS).find((key) => VALUE_CONTAINERS[key].prototype === prototype);
  if (!kind) throw new TypeError("no form");
  const id = ids.size + 1;
  ids.set(value, id);
  if (kind === "a" || kind === "s") return { [kind]: Array.from(value, (item) => encodeValue(item, weigh, ids)), id };
  const pairs = kind === "m" ? [...value] : Object.entries(value);
  return { [kind]: pairs.map(([k, v]) => ({ k: encodeValue(k, weigh, ids), v: encodeValue(v, weigh, ids) })), id };
}
