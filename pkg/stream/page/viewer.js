// Draws the events of the live view. All that a page wrote is set as text.

/**
 * @typedef {{step: number, operation: string, target?: string, probability?: number,
 *   status: string, latencyMs: number, reason?: string}} Step
 * @typedef {{goal: string, status: string, message: string, steps: Step[] | null}} Progress
 * @typedef {{timestamp: string, type: string, level: string, text: string, url?: string}} LogEntry
 */

const maxLogs = 500;

/** The colour of each status and log level. @type {Record<string, string | undefined>} */
const tones = {
  running: "busy", attempted: "busy",
  verified: "good", executed: "good",
  done_unverified: "open", needs_decision: "open", needs_review: "open", uncertain: "open", paused: "open",
  stale: "open", warn: "open", warning: "open",
  check_failed: "bad", blocked: "bad", step_limit: "bad", evaluation_limit: "bad", interrupted: "bad",
  refused: "bad", error: "bad",
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {(string | Node)[]} children */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {string} id @param {string} text @param {string} [tone] */
function say(id, text, tone = "") {
  const element = byId(id);
  // Writing the same text again would drop the reader's selection.
  if (element.textContent !== text) element.textContent = text;
  Object.assign(element, { className: tone, hidden: !text });
}

/**
 * Keeps a list at its end, unless the reader has scrolled back.
 * @param {string} id @param {(list: HTMLElement) => void} change
 */
function follow(id, change) {
  const list = byId(id);
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
  change(list);
  if (atEnd) list.scrollTop = list.scrollHeight;
}

/** @param {Step} step */
function stepRow(step) {
  const facts = [step.status === "decision" ? "picked" : step.status, step.latencyMs > 0 && `decided in ${step.latencyMs} ms`, step.reason];
  const row = make("li", tones[step.status] ?? "",
    make("span", "number", String(step.step)),
    make("div", "",
      make("p", "operation", step.operation.replaceAll("_", " ")),
      make("p", "", step.target ?? ""),
      make("p", "facts", facts.filter(Boolean).join(" · "))));
  if (step.probability !== undefined) {
    const share = `${Math.round(step.probability * 100)}%`;
    row.appendChild(make("p", "odds", share)).style.setProperty("--share", share);
  }
  return row;
}

/** @param {LogEntry} entry */
function logRow(entry) {
  const time = new Date(entry.timestamp).toTimeString().slice(0, 8);
  const row = make("li", tones[entry.level] ?? "plain", make("time", "", time), make("span", "", entry.type), make("span", "", entry.text));
  row.title = entry.url ?? "";
  return row;
}

const handlers = {
  /** @param {string} jpeg in base 64 */
  frame(jpeg) {
    Object.assign(byId("frame"), { src: `data:image/jpeg;base64,${jpeg}`, hidden: false });
  },
  /** @param {{url: string, title: string}} page */
  page({ url, title }) {
    say("url", url);
    say("title", title);
  },
  /** @param {Progress} progress */
  run({ goal, status, message, steps }) {
    say("goal", goal || (status ? "Running a plan" : "No run yet"));
    say("status", status.replaceAll("_", " "), tones[status]);
    follow("steps", (list) => {
      say("message", message, tones[status]);
      list.replaceChildren(...(steps ?? []).map(stepRow));
    });
  },
  /** @param {LogEntry[]} entries */
  logs(entries) {
    follow("logs", (list) => {
      list.append(...entries.map(logRow));
      while (list.childElementCount > maxLogs) list.firstElementChild?.remove();
    });
  },
};

/** @type {EventSource | undefined} */
let events;

// A hidden tab disconnects, so that the driven browser stops taking pictures.
function connect() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("events");
  events.onopen = () => {
    say("connection", "live", "good");
    byId("logs").replaceChildren();
  };
  events.onerror = () => say("connection", "disconnected", "bad");
  for (const [name, handle] of Object.entries(handlers)) {
    events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  }
}

document.addEventListener("visibilitychange", connect);
connect();

export {};
