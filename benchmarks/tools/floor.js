// The floor: a bare browser that loads and lays out each page of a journey, with no looks, clicks or waits.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

export async function floor(bench) {
  const profile = mkdtempSync(join(bench.home, 'profile'));
  const args = ['--headless', '--remote-debugging-pipe', '--window-size=1280,720', `--user-data-dir=${profile}`];
  const browser = spawn(bench.browser, args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'], env: { HOME: bench.home } });
  const exited = once(browser, 'exit');
  const messages = new EventEmitter();
  let pending = '';
  browser.stdio[4].setEncoding('utf8').on('data', (data) => {
    const parts = (pending + data).split('\0');
    pending = parts.pop();
    for (const message of parts.map((part) => JSON.parse(part))) messages.emit(String(message.id ?? message.method), message);
  });
  const next = async (name) => (await once(messages, name, { signal: AbortSignal.timeout(60_000) }))[0];
  let id = 0;
  const post = (method, params, sessionId) => browser.stdio[3].write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
  async function send(method, params, sessionId) {
    post(method, params, sessionId);
    const { result, error } = await next(String(id));
    if (error || result.errorText) throw new Error(`${method}: ${error?.message ?? result.errorText}`);
    return result;
  }

  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  await send('Page.enable', {}, sessionId);
  return {
    loadsOnly: true,
    pids: () => [browser.pid],
    async close() {
      post('Browser.close');
      await exited;
    },
    async run(journey) {
      for (const path of journey.record.filter((entry) => !/^\/(record|slow)\b/.test(entry))) {
        await Promise.all([next('Page.loadEventFired'), send('Page.navigate', { url: bench.site.url + path }, sessionId)]);
        await send('Runtime.evaluate', { expression: 'document.documentElement.offsetHeight' }, sessionId);
      }
    },
  };
}
