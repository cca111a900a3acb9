// agent-browser, the peer that starts fastest and takes the least memory, driven one step a call by a flawless host that takes no time.
//
// The host acts only on refs that it has been shown, and saves every call that it can: it keeps a snapshot until a click,
// and ends by waiting for the expected text rather than reading the last page.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer } from '../setup.js';
import { connect } from './connection.js';

const lookLimitMs = 60_000;
const refPattern = /\bref=(\w+)/;

/** @param {string} snapshot @param {import('../journeys.js').Step} step @returns {string|undefined} */
function refIn(snapshot, step) {
  if (step.page && !snapshot.includes(`heading "${step.page}`)) return undefined;
  const line = snapshot.split('\n').find((l) => l.includes(`${step.role} "${step.name}"`) && refPattern.test(l));
  return line?.match(refPattern)[1];
}

/** @param {(name: string, input: object) => Promise<string>} call @param {import('../journeys.js').Journey} journey */
async function drive(call, journey, site) {
  let snapshot = '';
  async function find(step) {
    const deadline = performance.now() + lookLimitMs;
    for (let looks = 0; !refIn(snapshot, step); looks++) {
      if (performance.now() > deadline) throw new Error(`never saw ${step.role} "${step.name}"`);
      if (looks > 0 && step.act === 'click') await call('wait_for_text', { text: step.name });
      // It does not wait after a click, and a snapshot of half a large page would be wasted.
      if (step.page) await call('wait_for_load', { state: 'domcontentloaded' });
      // Controls and headings alone: its smallest snapshot that has the refs.
      snapshot = await call('snapshot', { interactive: true });
    }
    return `@${refIn(snapshot, step)}`;
  }

  await call('open', { url: site.url + journey.start });
  for (const step of journey.steps) {
    const selector = await find(step);
    if (step.act === 'type') await call('fill', { selector, text: step.text });
    else if (step.act === 'select') await call('select', { selector, values: [step.text] });
    else await call(step.act, { selector });
    if (step.submit) await call('press', { key: 'Enter' });
    if (step.act === 'click') snapshot = '';
  }
  if (!journey.endsAtClick) await call('wait_for_text', { text: journey.done });
}

export function agentBrowser() {
  const binary = join(peer('agent-browser').dir, 'bin', `agent-browser-linux-${process.arch}`);
  chmodSync(binary, 0o755);
  return async (bench) => {
    const server = await connect(bench, binary, ['mcp'], {
      AGENT_BROWSER_EXECUTABLE_PATH: bench.browser,
      AGENT_BROWSER_SOCKET_DIR: bench.home,
      // Its daemon outlives the server, and this ends it if the benchmark is interrupted.
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '120000',
    });
    const call = (name, input) => server.call(`agent_browser_${name}`, input);
    return {
      server,
      run: (journey) => drive(call, journey, bench.site),
      pids: () => [server.pid, Number(readFileSync(join(bench.home, 'default.pid'), 'utf8'))],
      close: () => call('close', {}).finally(server.close),
    };
  };
}
