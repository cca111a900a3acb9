/**
 * Gives a script its functions, runs it, and tells how it ended. Go has put ask and end into the global object.
 * @type {(first: string, outOfMemory: string) => void}
 */
((first, outOfMemory) => {
  const MAX_VALUE = 1 << 20, MAX_CALL = 15 << 20, MAX_LOGS = 100, MAX_LOG = 2000;
  const global = /** @type {Record<string, any>} */ (globalThis);
  const { ask, end } = global, { parse, stringify } = JSON, compile = eval;
  delete global.ask;
  delete global.end;
  const { source, functions, runs } = /** @type {{source: string, functions: string[], runs: boolean}} */ (parse(first));
  const lastLine = source.split("\n").length;

  const USE_FUNCTIONS = 'call the actions as functions: navigate(url), click("Save"), type("Email", "a@b.c"), read("main"), table()';
  const USE_EVALUATE = "a script runs outside the page; write read(target), find(words), table(target) or evaluate(() => document.title)";
  /** What to write in place of each name that other tools have. @type {[string, string][]} */
  const HABITS = [
    ["page browser context locator cy driver jev", `there is no such object; ${USE_FUNCTIONS}`],
    ["document window location navigator localStorage sessionStorage getComputedStyle $ $$", USE_EVALUATE],
    ["fetch XMLHttpRequest WebSocket", 'a script has no network; write evaluate(() => fetch("/api").then(r => r.json())) on your own app'],
    ["setTimeout setInterval sleep delay", 'write wait(500), or wait("text-contains:Done")'],
    ["URL URLSearchParams Intl", "a script has only the language itself; use a regular expression, encodeURIComponent or evaluate"],
    ["require process Buffer std os", "a script has no modules, files or environment"],
  ];

  /** The line of the script in a stack. The engine calls what it compiled "<input>". @param {unknown} error @returns {number} */
  const lineOf = (error) => Math.min(Number(/<input>:(\d+)/.exec(error instanceof Error ? error.stack ?? "" : "")?.[1] ?? 0), lastLine);

  /** Keeps what JSON would drop. @param {string} _ @param {unknown} value @returns {unknown} */
  const plain = (_, value) => {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    const hasNoForm = typeof value === "bigint" || value instanceof Error || (typeof value === "number" && !Number.isFinite(value));
    return hasNoForm ? String(value) : value;
  };

  /** @param {unknown} value @returns {string} */
  const show = (value) => (typeof value === "string" ? value : stringify(value, plain) ?? String(value));

  /** What find has returned, which stands for its id. @type {WeakSet<object>} */
  const hits = new WeakSet();

  /** An argument that is undefined must not vanish, or a step would act without its within. @param {string} key @param {unknown} value @returns {unknown} */
  const argument = (key, value) => {
    if (value instanceof RegExp) throw new TypeError("an action takes words, and no regular expression");
    if (value instanceof Object && hits.has(value)) return /** @type {{id: string}} */ (value).id;
    return typeof value === "function" ? String(value) : plain(key, value) ?? null;
  };

  /** The errors that steps threw. @type {WeakSet<object>} */
  const ofSteps = new WeakSet();

  let hasFailed = false;

  /** @param {unknown} text */
  const checkSize = (text) => {
    if (typeof text === "string" && text.length > MAX_CALL) throw new RangeError(`the arguments are over the limit of ${MAX_CALL >> 20} MB`);
  };

  /** A page's value has words for what JSON lacks. @param {string} _ @param {unknown} value @returns {unknown} */
  const withUndefined = (_, value) => (value === "[undefined]" ? undefined : value);

  /** @param {string} name @param {unknown[]} args @returns {any} */
  const call = (name, args) => {
    if (hasFailed) throw new Error("the script has failed"); // Another of its async functions is still going.
    args.forEach(checkSize); // This is quicker than writing them out first.
    const message = stringify({ function: name, arguments: args, line: lineOf(new Error()) }, argument);
    checkSize(message);
    const reply = parse(ask(message), name === "evaluate" ? withUndefined : undefined);
    if (!reply.error) return reply.value;
    const error = new Error(reply.error);
    ofSteps.add(error);
    throw error;
  };

  /** @param {string} name @returns {string} */
  const bare = (name) => name.toLowerCase().replace(/[\s_-]/g, "");

  /**
   * Makes rows whose columns are found whatever their case and spacing. One that is not there is told of, once.
   * @param {{columns: string[], rows: string[][], links: string[], moreColumns: boolean}} table @returns {Record<string, string>[]}
   */
  const rowsOf = ({ columns, rows, links, moreColumns }) => {
    const advice = moreColumns ? ". The grid has more than it draws; try viewport(2560, 1600)" : "";
    const known = new Set(["then", "toJSON"]);
    /** A column under a group's header answers to its own name too, if no other has it. @param {string} key @returns {string | undefined} */
    const columnOf = (key) => {
      const ending = columns.filter((name) => name.toLowerCase().endsWith(` ${key.toLowerCase()}`));
      return columns.find((name) => bare(name) === bare(key)) ?? (ending.length === 1 ? ending[0] : undefined);
    };
    /** @param {string} link @returns {ProxyHandler<Record<string | symbol, any>>} */
    const lenient = (link) => ({
      get(row, key) {
        if (typeof key === "symbol" || key in row || known.has(key)) return row[key];
        const column = columnOf(key);
        if (column !== undefined) return row[column];
        if (key === "href") return link || undefined;
        known.add(key);
        call("note", [`a row has no column ${stringify(key)}; it has ${stringify(columns)}${advice}`]);
        return undefined;
      },
    });
    return rows.map((cells, at) => new Proxy(Object.fromEntries(columns.map((name, i) => [name, cells[i]])), lenient(links[at])));
  };

  /** A function's second argument is its own, as data, unless it holds the action's fields. @param {unknown[]} args @returns {unknown} */
  const evaluate = (...args) => {
    const [code, given, ...rest] = args;
    const keys = given instanceof Object ? Object.keys(given) : [];
    const areFields = keys.length > 0 && keys.every((key) => /^(target|within|index|ms)$/.test(key));
    if (typeof code !== "function" || given === undefined || areFields) return call("evaluate", args);
    return call("evaluate", [`(${code})(JSON.parse(${stringify(stringify(given, plain))}))`, ...rest]);
  };

  /** @param {unknown[]} args @returns {object[]} */
  const find = (...args) => {
    const found = call("find", args);
    for (const hit of found) hits.add(hit);
    return found;
  };

  const define = () => {
    for (const name of functions) {
      const act = (/** @type {unknown[]} */ ...args) => call(name, args);
      global[name] = global[name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase())] = act;
    }
    global.table = (/** @type {unknown[]} */ ...args) => rowsOf(call("table", args));
    Object.assign(global, { evaluate, find });
    let logs = 0;
    const log = (/** @type {unknown[]} */ ...parts) => {
      if (logs++ < MAX_LOGS) call("log", [parts.map(show).join(" ").slice(0, MAX_LOG)]);
      if (logs === MAX_LOGS + 1) call("note", [`only the first ${MAX_LOGS} calls of console.log are kept`]);
    };
    global.console = { log, info: log, warn: log, error: log, debug: log };
  };

  /** @param {string} message @returns {string} what to write instead, or "" */
  const adviceFor = (message) => {
    const [, missing] = /^'?([\w$]+)'? is not defined/.exec(message) ?? [];
    const [, shadowed] = /^'?(\w+)'? is not initialized/.exec(message) ?? [];
    if (missing) return HABITS.find(([names]) => names.split(" ").includes(missing))?.[1] ?? `the functions are ${functions.join(", ")} and console.log`;
    if (message === "not a function") return `the functions return plain data, with no methods of their own; ${USE_FUNCTIONS}`;
    return functions.includes(shadowed) ? `a variable hides the function ${shadowed}; give it another name` : "";
  };

  /** @param {unknown} thrown @returns {string} */
  const describe = (thrown) => {
    try {
      return show(thrown);
    } catch {
      return "an object that has no form in JSON";
    }
  };

  /** @param {unknown} error */
  const fail = (error) => {
    if (hasFailed) return;
    hasFailed = true;
    const message = error instanceof Error ? error.message : "";
    const fromStep = error instanceof Error && ofSteps.has(error);
    let text = fromStep ? message : [error instanceof Error ? String(error) : `it threw ${describe(error)}`, adviceFor(message)].filter(Boolean).join(": ");
    // With no memory left for an error, the engine throws null.
    if (error === null || message === "out of memory") text = outOfMemory;
    if (message === "stack overflow") text = "it is nested too deeply, past the limit of its stack; is a recursion endless?";
    end(stringify({ error: text.slice(0, MAX_LOG), line: lineOf(error), fromStep }));
  };

  /** @param {unknown} value */
  const succeed = (value) => {
    const text = value === undefined ? undefined : show(value);
    if (text && text.length > MAX_VALUE) throw new RangeError(`it returned ${text.length} characters, and the limit is ${MAX_VALUE}; return only what you need`);
    end(stringify({ value: text }));
  };

  /** The script begins on the first line of each form, so that its lines keep their numbers. @returns {() => Promise<unknown>} */
  const parseScript = () => {
    const expression = `(async () => (${source.replace(/[\s;]+$/, "")}\n))`, body = `(async () => {${source}\n})`;
    const isExpression = !syntaxErrorOf(expression);
    const error = isExpression ? undefined : syntaxErrorOf(body);
    if (error?.stack?.includes(`<input>:${lastLine + 1}`)) error.message = "it ends too soon; is a bracket not closed?";
    if (error) throw error;
    return () => compile(isExpression ? expression : body)();
  };

  /** Parses code, and runs none of it. @param {string} code @returns {Error | undefined} */
  const syntaxErrorOf = (code) => {
    try {
      compile(`throw undefined;${code}`);
    } catch (error) {
      return /** @type {Error | undefined} */ (error);
    }
  };

  /** The promises that were rejected and have no handler. rejections.go has the engine tell of them. @type {Set<Promise<unknown>>} */
  const unhandled = new Set();
  Object.defineProperty(Promise.prototype, "toggleUnhandled", {
    value() {
      if (!unhandled.delete(this)) unhandled.add(this);
    },
  });
  Object.defineProperty(Promise, "failIfUnhandled", { value: () => void unhandled.values().next().value?.catch(fail) });

  /** A script that is one function is called, with what stands for a page. @param {unknown} value @returns {unknown} */
  const callIfFunction = (value) => {
    const refuse = () => { throw new TypeError(`there is no page object; ${USE_FUNCTIONS}`); };
    return typeof value === "function" ? value(new Proxy({}, { get: refuse })) : value;
  };

  try {
    const script = parseScript();
    if (!runs) return succeed(undefined);
    define();
    script().then(callIfFunction).then(succeed).catch(fail);
  } catch (error) {
    fail(error);
  }
})
