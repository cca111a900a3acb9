/**
 * Runs in the page's own world. It finishes the caller's code, and writes its value as JSON that is readable and bounded.
 * @type {(value: any, isWrapped: boolean, source: string, el: Element | undefined) => Promise<{json: string, truthy: boolean, cut: boolean}>}
 */
async (value, isWrapped, source, el) => {
  const MAX_TEXT = 20000, MAX_ITEMS = 1000, MAX_DEPTH = 12, MAX_MARKUP = 300;
  /** About how many more characters may be written. */
  let left = 100000;
  let isCut = false;
  /** @type {Set<object>} */
  const ancestors = new Set();

  /** @param {string} text @param {number} limit @returns {string} */
  const cut = (text, limit) => (text.length > limit ? `${text.slice(0, limit)}… (${text.length} characters)` : text);

  /** @template T @param {Iterable<T>} items @param {number} count @param {(item: T) => string} write @param {(rest: string) => string} writeRest @returns {string} */
  const list = (items, count, write, writeRest) => {
    const written = [];
    for (const item of items) {
      if (written.length === MAX_ITEMS || left <= 0) {
        isCut = true;
        return [...written, writeRest(`"${count - written.length} more"`)].join(",");
      }
      written.push(write(item));
    }
    return written.join(",");
  };

  /** Says in words what has no form in JSON. @param {any} v @returns {string | undefined} */
  const describe = (v) => {
    isCut ||= typeof v === "string" && v.length > MAX_TEXT;
    if (typeof v === "string") return cut(v, MAX_TEXT);
    if (typeof v === "function") return `[function ${v.name}]`;
    if (typeof v === "bigint") return `${v}n`;
    if (v === undefined) return "[undefined]";
    if (typeof v === "symbol" || (typeof v === "number" && !Number.isFinite(v))) return String(v);
    if (typeof v !== "object" || v === null) return undefined;
    const tag = Object.prototype.toString.call(v).slice(8, -1);
    if (tag === "Window" || tag === "Promise" || tag.endsWith("Document")) return `[${tag}]`;
    if (typeof v.nodeType === "number" && v.cloneNode) return cut(String(v.outerHTML ?? v.textContent).replace(/\s+/g, " "), MAX_MARKUP);
    if (tag === "Error" || tag === "DOMException" || tag === "RegExp") return String(v);
    if (tag === "ArrayBuffer") return `[ArrayBuffer of ${v.byteLength} bytes]`;
    if (ancestors.has(v)) return "[circular]";
    return ancestors.size === MAX_DEPTH ? "[too deep]" : undefined;
  };

  /** @param {any} v @returns {string} */
  const writeObject = (v) => {
    if (typeof v.toJSON === "function") return write(() => v.toJSON());
    const isList = Symbol.iterator in v && !(v instanceof CSSStyleDeclaration) && typeof (v.length ?? v.size) === "number";
    const isMap = Symbol.iterator in v && v.get && v.has;
    if (isList && !isMap) return `[${list(v, v.length ?? v.size, (item) => write(() => item), (rest) => rest)}]`;
    /** @type {[unknown, () => unknown][]} */
    const members = [];
    if (isMap) {
      for (const [key, item] of v) members.push([key, () => item]); // A Map, Headers or a form's data.
    } else {
      // The browser's own objects keep their fields on their prototypes, beside their methods.
      for (const key in v) if (Object.hasOwn(v, key) || !(v instanceof Storage || Object.getOwnPropertyDescriptor(Object.getPrototypeOf(v), key)?.value)) members.push([key, () => v[key]]);
    }
    return `{${list(members, members.length, ([key, get]) => `${write(() => String(key))}:${write(get)}`, (rest) => `"…":${rest}`)}}`;
  };

  /** @param {() => any} get @returns {string} */
  const write = (get) => {
    let v, words;
    try {
      v = get();
      words = describe(v);
      if (words === undefined && typeof v === "object" && v !== null) {
        ancestors.add(v);
        try {
          left -= 2;
          return writeObject(v);
        } finally {
          ancestors.delete(v);
        }
      }
    } catch (error) {
      words = `[${error}]`;
    }
    const json = JSON.stringify(words?.toWellFormed() ?? v);
    left -= json.length;
    return json;
  };

  let result = await (isWrapped ? value.call(el, el) : value);
  // Only a function that the caller wrote out is called, and not one that the code names.
  const isWritten = typeof result === "function" && /^(?:[\s();]|\/\/.*|\/\*[^]*?\*\/)*$/.test(source.replace(Function.prototype.toString.call(result), ""));
  if (isWritten) result = await result.call(el, el);
  const json = result === undefined ? "undefined" : write(() => result);
  return { json, truthy: Boolean(result), cut: isCut };
}
