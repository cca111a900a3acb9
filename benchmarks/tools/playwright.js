// Playwright MCP at its best: one script for each journey, which returns only the evidence.
import { join } from 'node:path';
import { peer } from '../setup.js';
import { connect } from './connection.js';

const quote = JSON.stringify;

/** @param {import('../journeys.js').Step} step */
function linesOf({ act, role, name, text, submit }) {
  const control = `await page.getByRole(${quote(role)}, { name: ${quote(name)}, exact: true }).first()`;
  const call = { click: 'click()', check: 'check()', type: `fill(${quote(text)})`, select: `selectOption(${quote(text)})` }[act];
  return [`${control}.${call};`, ...(submit ? [`await page.keyboard.press('Enter');`] : [])];
}

/** @param {import('../journeys.js').Journey} journey */
function scriptOf(journey, site) {
  const arrival = [
    `await page.getByText(${quote(journey.done)}).first().waitFor();`,
    ...(journey.doneURL ? [`await page.waitForURL((url) => url.href.includes(${quote(journey.doneURL)}), { waitUntil: 'commit' });`] : []),
  ];
  return [
    'async (page) => {',
    `await page.goto(${quote(site.url + journey.start)}, { waitUntil: 'domcontentloaded' });`,
    ...journey.steps.flatMap(linesOf),
    ...(journey.endsAtClick ? [] : arrival),
    'return page.url();',
    '}',
  ].join('\n');
}

export function playwright() {
  const { dir, manifest } = peer('@playwright/mcp');
  const cli = join(dir, Object.values(manifest.bin)[0]);
  // By default it pauses 500 ms after each call, takes a snapshot, and repeats the code in its result.
  const tuning = ['--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'];
  return async (bench) => {
    const server = await connect(bench, process.execPath, [cli, '--headless', '--isolated', '--executable-path', bench.browser, '--viewport-size', '1280x720', ...tuning]);
    return {
      server,
      pids: () => [server.pid],
      close: server.close,
      run: async (journey) => void (await server.call('browser_run_code_unsafe', { code: scriptOf(journey, bench.site) })),
    };
  };
}
