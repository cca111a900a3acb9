// Measures jev-mcp against its peers, and prints Markdown tables. Progress goes to stderr.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { journeys } from './journeys.js';
import { kinds } from './large.js';
import { idle, replay, round, sessions, stepGrowth } from './measure.js';
import { startModel } from './model.js';
import { report } from './report.js';
import { browserScript, build } from './setup.js';
import { startSite } from './site.js';
import { agentBrowser } from './tools/agent-browser.js';
import { floor } from './tools/floor.js';
import { jev } from './tools/jev.js';
import { playwright } from './tools/playwright.js';

// prepare installs what a tool needs, outside the timing, and returns the function that starts it.
const allTools = [
  { name: 'plan', label: 'by plan', kind: 'ours', prepare: () => jev('plan') },
  { name: 'script', label: 'by script', kind: 'ours', prepare: () => jev('script') },
  { name: 'goal', label: 'by goal', kind: 'ours', prepare: () => jev('goal') },
  { name: 'pictures', label: 'by plan, with step pictures', kind: 'ours', prepare: () => jev('plan', { recordVideo: false }) },
  { name: 'default', label: 'by plan, default settings', kind: 'ours', prepare: () => jev('plan', {}) },
  { name: 'playwright', label: 'Playwright MCP', kind: 'peer', prepare: playwright },
  { name: 'agent-browser', label: 'agent-browser', kind: 'peer', prepare: agentBrowser },
  { name: 'floor', label: 'only loading the pages', kind: 'floor', prepare: () => floor },
];
const extras = [
  { name: 'growth', measure: stepGrowth },
  { name: 'idle', measure: idle },
  { name: 'sessions', measure: sessions },
  { name: 'replay', measure: replay },
];
const allKinds = Object.keys(kinds).map((name) => ({ name }));
const allParts = [{ name: 'journeys' }, ...extras];
const namesOf = (list) => list.map((item) => item.name);

const usage = `Usage: benchmarks/run.sh [flags]

  --parts LIST     of ${namesOf(allParts)}; default: all, or only journeys with --tools or --journeys
  --tools LIST     of ${namesOf(allTools)}
  --journeys LIST  of ${namesOf(journeys)}
  --kinds LIST     for growth, of ${namesOf(allKinds)}
  --rounds N       default 5
  --browser PATH   default: JEV_MCP_BROWSER, or chromium-headless-shell
  --binary PATH    measure this jev-mcp instead of building one
  --json PATH      also write every sample there
  --verbose        show each call, its time and the start of its result

It runs on Linux. The peers are installed into jev-mcp-bench in your cache folder.
It exits 1 if jev-mcp got a journey wrong or something could not be measured. A missed target is only reported.`;

function choose(all, list) {
  const wanted = list?.split(',') ?? namesOf(all);
  const unknown = wanted.find((name) => !namesOf(all).includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${namesOf(all)}`);
  return all.filter((item) => wanted.includes(item.name));
}

function readFlags() {
  const strings = ['parts', 'tools', 'journeys', 'kinds', 'rounds', 'browser', 'binary', 'json'].map((name) => [name, { type: 'string' }]);
  const { values } = parseArgs({ options: { ...Object.fromEntries(strings), verbose: { type: 'boolean' }, help: { type: 'boolean' } } });
  const rounds = Number(values.rounds ?? 5);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1');
  const parts = namesOf(choose(allParts, values.parts ?? (values.tools || values.journeys ? 'journeys' : undefined)));
  const tools = parts.includes('journeys') ? choose(allTools, values.tools) : [];
  return { ...values, rounds, parts, tools, journeys: choose(journeys, values.journeys), kinds: namesOf(choose(allKinds, values.kinds)) };
}

async function measure(flags, shared, dir) {
  const tools = flags.tools.map((tool) => ({ ...tool, start: tool.prepare(), rounds: [] }));
  const results = { tools, names: namesOf(flags.journeys), rounds: flags.rounds, browser: shared.browser, failures: [] };
  function benchFor(name) {
    const home = join(dir, 'homes', name);
    mkdirSync(home, { recursive: true });
    return { ...shared, home };
  }
  function fail(what, message, isOurs = true) {
    results.failures.push(`${what}: ${message}`);
    if (isOurs) process.exitCode = 1;
  }
  for (let i = 0; i < flags.rounds; i++) {
    // The order turns, so that no tool is always first.
    for (const tool of [...tools.slice(i % tools.length), ...tools.slice(0, i % tools.length)]) {
      const what = `${tool.label}, round ${i + 1}`;
      try {
        const result = await round(tool.start, benchFor(tool.name), flags.journeys);
        tool.rounds.push(result);
        const trips = Object.entries(result.trips);
        for (const [name, { error }] of trips) if (error) fail(`${what}, ${name}`, error, tool.kind !== 'peer');
        console.error(`${what}: ${trips.map(([name, trip]) => `${name} ${trip.error ? 'failed' : Math.round(trip.ms)}`).join(', ')}`);
      } catch (error) {
        fail(what, error.message);
      }
    }
  }
  for (const extra of extras.filter(({ name }) => flags.parts.includes(name))) {
    console.error(extra.name);
    results[extra.name] = await extra.measure(benchFor(extra.name), flags.rounds).catch((error) => fail(extra.name, error.message));
  }
  return results;
}

async function main(flags) {
  const dir = mkdtempSync(join(tmpdir(), 'jev-bench-'));
  const [site, model] = await Promise.all([startSite(), startModel()]);
  try {
    const binary = flags.binary ? resolve(flags.binary) : build(dir);
    const browser = browserScript(dir, flags.browser ?? (process.env.JEV_MCP_BROWSER || 'chromium-headless-shell'));
    const results = await measure(flags, { site, model, binary, browser, kinds: flags.kinds, verbose: flags.verbose }, dir);
    if (flags.json) writeFileSync(flags.json, JSON.stringify(results, null, 1));
    console.log(report(results));
  } finally {
    site.close();
    model.close();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

let flags;
try {
  flags = readFlags();
} catch (error) {
  console.error(`${error.message}\n\n${usage}`);
  process.exit(2);
}
if (flags.help) console.log(usage);
else await main(flags);
