// The peers, each with the settings and calls that serve it best.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer } from '../setup.js';
import { connect } from './connection.js';
import { drive } from './host.js';

const valueOf = (step) => (step.act === 'check' ? 'true' : step.text);
const running = (server, hands, site) => ({ server, pids: () => [server.pid], close: server.close, run: (journey) => drive(hands, journey, site) });

function script(name) {
  const { dir, manifest } = peer(name);
  return join(dir, manifest.bin[name] ?? Object.values(manifest.bin)[0]);
}

/** With searches, the host calls browser_find with each control's name instead of reading the page. */
export function playwright(searches) {
  const cli = script('@playwright/mcp');
  // By default it pauses 500 ms after each action, and writes a snapshot to a file that the host would have to read anyway.
  const tuning = ['--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'];
  return async (bench) => {
    const server = await connect(bench, process.execPath, [cli, '--headless', '--isolated', '--executable-path', bench.browser, '--viewport-size', '1280x720', ...tuning]);
    const call = async (name, input) => void (await server.call(`browser_${name}`, input));
    return running(server, {
      ref: /\[ref=(\w+)\]/,
      searches,
      open: (url) => call('navigate', { url }),
      look: async (step) => (await (searches ? server.call('browser_find', { text: `${step.role} "${step.name}"`, maxResults: 1 }) : server.call('browser_snapshot', {}))).text,
      waitFor: (text) => call('wait_for', { text }),
      click: (step) => call('click', { target: step.ref }),
      submit: (step) => call('type', { target: step.ref, text: step.text, submit: true }),
      fill: (steps) => call('fill_form', { fields: steps.map((s) => ({ target: s.ref, name: s.name, type: s.role, value: valueOf(s) })) }),
    }, bench.site);
  };
}

export function devtools() {
  const cli = script('chrome-devtools-mcp');
  return async (bench) => {
    const args = [cli, '--headless', '--isolated', '-e', bench.browser, '--viewport', '1280x720', '--no-usage-statistics', '--no-performance-crux'];
    const server = await connect(bench, process.execPath, args, { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' });
    const call = async (name, input) => (await server.call(name, { pageId: 1, ...input })).text;
    return running(server, {
      ref: /uid=(\w+)/,
      open: (url) => call('navigate_page', { url }),
      look: () => call('take_snapshot', {}),
      waitFor: (text) => call('wait_for', { text: [text] }),
      click: (step, includeSnapshot) => call('click', { uid: step.ref, includeSnapshot }),
      async submit(step) {
        if (/\bfocused\b/.test(step.line)) return call('type_text', { text: step.text, submitKey: 'Enter' });
        await call('fill', { uid: step.ref, value: step.text });
        return call('press_key', { key: 'Enter' });
      },
      fill: (steps) => call('fill_form', { elements: steps.map((s) => ({ uid: s.ref, value: valueOf(s) })) }),
    }, bench.site);
  };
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
    const call = async (name, input) => void (await server.call(`agent_browser_${name}`, input));
    async function fill(steps) {
      for (const { act, ref, text } of steps) {
        const selector = `@${ref}`;
        if (act === 'type') await call('fill', { selector, text });
        else if (act === 'select') await call('select', { selector, values: [text] });
        else await call('check', { selector });
      }
    }
    return {
      ...running(server, {
        ref: /\bref=(\w+)/,
        open: (url) => call('open', { url }),
        async look(step) {
          // It does not wait after a click, and a snapshot of half a large page would be wasted.
          if (step.page) await call('wait_for_load', { state: 'domcontentloaded' });
          // Controls and headings alone: its smallest snapshot that has the refs.
          return (await server.call('agent_browser_snapshot', { interactive: true })).text;
        },
        waitFor: (text) => call('wait_for_text', { text }),
        click: (step) => call('click', { selector: `@${step.ref}` }),
        submit: (step) => fill([step]).then(() => call('press', { key: 'Enter' })),
        fill,
      }, bench.site),
      pids: () => [server.pid, Number(readFileSync(join(bench.home, 'default.pid'), 'utf8'))],
      close: () => call('close', {}).finally(server.close),
    };
  };
}
