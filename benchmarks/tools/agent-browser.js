// agent-browser, the peer that starts fastest and takes the least memory. Its host drives it one step a call.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer } from '../setup.js';
import { connect } from './connection.js';
import { drive } from './host.js';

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
    const call = async (name, input) => void (await server.call(`agent_browser_${name}`, input));
    async function fill({ act, ref, text, submit }) {
      const selector = `@${ref}`;
      if (act === 'type') await call('fill', { selector, text });
      else if (act === 'select') await call('select', { selector, values: [text] });
      else await call('check', { selector });
      if (submit) await call('press', { key: 'Enter' });
    }
    /** @type {import('./host.js').Hands} */
    const hands = {
      ref: /\bref=(\w+)/,
      open: (url) => call('open', { url }),
      async look(step) {
        // It does not wait after a click, and a snapshot of half a large page would be wasted.
        if (step.page) await call('wait_for_load', { state: 'domcontentloaded' });
        // Controls and headings alone: its smallest snapshot that has the refs.
        return server.call('agent_browser_snapshot', { interactive: true });
      },
      waitFor: (text) => call('wait_for_text', { text }),
      click: (step) => call('click', { selector: `@${step.ref}` }),
      fill,
    };
    return {
      server,
      run: (journey) => drive(hands, journey, bench.site),
      pids: () => [server.pid, Number(readFileSync(join(bench.home, 'default.pid'), 'utf8'))],
      close: () => call('close', {}).finally(server.close),
    };
  };
}
