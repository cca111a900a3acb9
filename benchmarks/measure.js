// The measurements. Each returns samples, and leaves medians and verdicts to the report.
import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { firstClick, growth, journeys } from './journeys.js';
import { pss } from './memory.js';
import { root } from './setup.js';
import { jev, settings } from './tools/jev.js';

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

/**
 * Times opening a large page, and each step on it, from one question to the model to the next.
 * Each sample has a process of its own, so that the memory it adds is that page's alone.
 */
export async function stepGrowth(bench, rounds) {
  const sizes = [3500, 7000, 17500, 35000].map((elements) => ({ elements, opens: [], steps: [], memory: [] }));
  for (let i = 0; i < rounds; i++) {
    for (const size of sizes) {
      await using(jev(false), bench, async (tool) => {
        await mustTravel(tool, firstClick, bench.site);
        const before = pss(tool.pids());
        const { began, requests } = await mustTravel(tool, growth(size.elements), bench.site);
        size.opens.push(requests[0].at - began);
        size.steps.push(...requests.slice(1).map((request, n) => request.at - requests[n].at));
        size.memory.push(pss(tool.pids()) - before);
      });
    }
  }
  return sizes;
}

/** Times whole commands that replay copies of the plan that the wizard's run saved. */
export async function replay(bench, rounds, copies = 16) {
  const wizard = journeys.find((journey) => journey.name === 'wizard');
  const { planPath } = await using(jev(false), bench, (tool) => mustTravel(tool, wizard, bench.site));
  const files = Array.from({ length: copies }, (_, i) => join(bench.home, `plan-${i}.json`));
  for (const file of files) copyFileSync(planPath, file);
  const env = { PATH: process.env.PATH, HOME: bench.home, JEV_MCP_CONFIG: settings(bench, false) };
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

/** Runs the Go benchmarks for what cannot be seen from outside, and returns samples by "Name unit". */
export async function internals(bench, rounds) {
  const names = ['ObserveFirst', 'ObserveAgain', 'FullAXTree', 'Step'];
  const args = ['test', '-run', '^$', '-bench', `^Benchmark(${names.join('|')})$`, '-benchtime', '5x', './pkg/session'];
  const samples = {};
  for (let i = 0; i < rounds; i++) {
    const { stdout } = await exec('go', args, { cwd: root, env: { ...process.env, JEV_MCP_BROWSER: bench.browser } })
      .catch((error) => Promise.reject(new Error(`${error.message}${error.stdout}`)));
    for (const [, name, figures] of stdout.matchAll(/^Benchmark(\w+)(?:-\d+)?\s+\d+\s+(.+)$/gm)) {
      for (const [, value, unit] of figures.matchAll(/([\d.]+) (\S+)/g)) (samples[`${name} ${unit}`] ??= []).push(Number(value));
    }
  }
  const missing = names.filter((name) => !samples[`${name} ns/op`]);
  if (missing.length > 0) throw new Error(`pkg/session reported no benchmark for ${missing.join(', ')}`);
  return samples;
}
