// The measurements. Each returns samples, and leaves medians and verdicts to the report.
import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { firstClick, growth, journeys, spinner } from './journeys.js';
import { kinds } from './large.js';
import { cpuTime, pss } from './processes.js';
import { jev, settings, unrecorded } from './tools/jev.js';
import { playwright } from './tools/playwright.js';

export const idleMs = 20_000;
export const sessionCount = 8;
const named = (name) => journeys.find((journey) => journey.name === name);
const exec = promisify(execFile);

async function using(start, bench, use) {
  const tool = await start(bench);
  try {
    return await use(tool);
  } finally {
    await tool.close();
  }
}

/** Times one journey, and then checks it against the site's record. A failure is a result. */
async function travel(tool, journey, site, began = performance.now()) {
  site.forget();
  const before = { ...tool.server?.spent };
  try {
    const details = await tool.run(journey);
    const ms = performance.now() - began;
    if (!tool.loadsOnly) await site.expect(journey.record);
    const spent = tool.server && { calls: tool.server.spent.calls - before.calls, bytes: tool.server.spent.bytes - before.bytes };
    return { ms, began, ...spent, ...details };
  } catch (error) {
    return { error: error.message };
  }
}

async function mustTravel(tool, journey, site) {
  const result = await travel(tool, journey, site);
  if (result.error) throw new Error(`${journey.name}: ${result.error}`);
  return result;
}

/** One round of one tool: a new process, its first click, and then each journey. */
export function round(start, bench, chosen) {
  const began = performance.now();
  return using(start, bench, async (tool) => {
    const trips = { start: await travel(tool, firstClick, bench.site, began) };
    const memory = () => (trips.start.error ? undefined : pss(tool.pids()));
    const memoryAtStart = memory();
    for (const journey of chosen) trips[journey.name] = await travel(tool, journey, bench.site);
    return { trips, memoryAtStart, memory: memory(), toolList: await tool.server?.toolListBytes() };
  });
}

/** Times each step on large pages, from one question to the model to the next. Each page has a process of its own. */
export async function stepGrowth(bench, rounds) {
  const pages = bench.kinds.flatMap((kind) => kinds[kind].sizes.map((size) => ({ kind, size, steps: [] })));
  for (let i = 0; i < rounds; i++) {
    for (const { kind, size, steps } of pages) {
      const { requests } = await using(jev('goal'), bench, (tool) => mustTravel(tool, growth(kind, size), bench.site));
      steps.push(...requests.slice(1).map((request, n) => request.at - requests[n].at));
    }
  }
  return pages;
}

/** Returns the percentage of a core that the server and its browser take, from the moment that a call leaves them on a spinner. */
export async function idle(bench, rounds) {
  const forms = [true, false].map((recording) => ({ recording, shares: [] }));
  for (let i = 0; i < Math.min(rounds, 3); i++) {
    for (const { recording, shares } of forms) {
      await using(jev('plan', recording ? {} : unrecorded), bench, async (tool) => {
        await mustTravel(tool, spinner, bench.site);
        const before = cpuTime(tool.pids());
        await delay(idleMs);
        shares.push((100 * (cpuTime(tool.pids()) - before)) / idleMs);
      });
    }
  }
  return forms;
}

/** Returns the memory of several sessions in one server, and of as many Playwright MCP servers. Each has done TodoMVC. */
export async function sessions(bench, rounds) {
  const todomvc = named('todomvc');
  const startPeer = playwright();
  const ours = (recording) => using(jev('plan', recording ? {} : unrecorded), bench, async (tool) => {
    for (let n = 0; n < sessionCount; n++) await mustTravel({ ...tool, run: (journey) => tool.run(journey, `user-${n}`) }, todomvc, bench.site);
    return pss(tool.pids());
  });
  const theirs = (pids = []) => using(startPeer, bench, async (tool) => {
    await mustTravel(tool, todomvc, bench.site);
    const all = [...pids, ...tool.pids()];
    return all.length < sessionCount ? theirs(all) : pss(all);
  });
  const memory = { recording: [], plain: [], peer: [] };
  for (let i = 0; i < Math.min(rounds, 3); i++) {
    memory.recording.push(await ours(true));
    memory.plain.push(await ours(false));
    memory.peer.push(await theirs());
  }
  return memory;
}

/** Times whole commands that replay copies of the plan that the wizard's run saved. */
export async function replay(bench, rounds, copies = 16) {
  const wizard = named('wizard');
  const { planPath } = await using(jev('plan'), bench, (tool) => mustTravel(tool, wizard, bench.site));
  const files = Array.from({ length: copies }, (_, i) => join(bench.home, `plan-${i}.json`));
  for (const file of files) copyFileSync(planPath, file);
  const env = { PATH: process.env.PATH, HOME: bench.home, JEV_MCP_CONFIG: settings(bench, unrecorded) };
  const results = [...new Set([1, 2, 4, availableParallelism()])].map((jobs) => ({ jobs, copies, times: [] }));
  for (let i = 0; i < rounds; i++) {
    for (const { jobs, times } of results) {
      bench.site.forget();
      const began = performance.now();
      await exec(bench.binary, ['run', '--jobs', String(jobs), ...files.flatMap((file) => ['--task-file', file])], { env, cwd: bench.home });
      times.push(performance.now() - began);
      await bench.site.expect(files.flatMap(() => wizard.record), { inOrder: false });
    }
  }
  return results;
}
