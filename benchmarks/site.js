// The loopback site of all the journeys. It records what was done to it, and that alone decides whether a tool got a journey right.
import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { large } from './large.js';

export const slowMs = 150;
const folders = {
  docs: '/usr/share/doc/python3.11/html',
  todomvc: join(import.meta.dirname, '../node_modules/todomvc/examples/backbone'),
  pages: join(import.meta.dirname, 'pages'),
};
const types = { '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml', '.png': 'image/png' };

const page = (title, body) => `<!doctype html><meta charset="utf-8"><title>${title}</title><h1>${title}</h1>${body}`;

function wizard(last, step) {
  const next = `<a href="${step + 1}">Go to step ${step + 1}</a>`;
  return page(`Step ${step} of ${last}`, step < last ? next : '<p>The wizard is complete</p>');
}

async function content(pathname) {
  const [, section, ...rest] = pathname.split('/');
  if (section === 'wizard') return wizard(Number(rest[0]), Number(rest[1]));
  if (section === 'large') return page('Entries', large(rest[0], Number(rest[1])));
  if (section === 'slow') return delay(slowMs, 'ready');
  if (section === 'record') return '';
  const file = await readFile(join(folders[section], ...rest));
  return pathname === '/todomvc/index.html' ? `${file}<script src="/pages/todomvc-record.js"></script>` : file;
}

/** Serves handler on loopback. */
export async function listen(handler) {
  const server = createServer({ noDelay: true, keepAliveTimeout: 600_000 }, handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export async function startSite() {
  let record = [];
  const changes = new EventEmitter();
  const server = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://site');
    const asset = !['', '.html'].includes(extname(pathname));
    if (!asset) {
      record.push(`${request.url} ${await text(request)}`.trim());
      changes.emit('recorded');
    }
    try {
      const body = await content(pathname);
      // A page that came from the cache would not be recorded.
      response.writeHead(200, {
        'content-type': types[extname(pathname)] ?? 'text/html; charset=utf-8',
        'cache-control': asset ? 'max-age=3600' : 'no-store',
      });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  return {
    ...server,
    forget: () => { record = []; },
    /** Throws unless the record since forget is want. A page's last report may still be on its way. */
    async expect(want, { inOrder = true } = {}) {
      const signal = AbortSignal.timeout(2000);
      while (record.length < want.length && !signal.aborted) await once(changes, 'recorded', { signal }).catch(() => {});
      const [got, wanted] = [record, want].map((list) => JSON.stringify(inOrder ? list : list.toSorted()));
      if (got !== wanted) throw new Error(`the site recorded ${got}, not ${wanted}`);
    },
  };
}
