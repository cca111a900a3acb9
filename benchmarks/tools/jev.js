// jev-mcp in the text form, given each journey in one call.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from './connection.js';

/** The peers record nothing, so this is the like of them. */
export const unrecorded = { recordVideo: false, stepPictures: false };

/** Writes a settings file that has some settings changed from their defaults, and returns its path. */
export function settings(bench, changed) {
  const path = join(bench.home, 'config.json');
  const typesafe = { baseUrl: bench.model.url, apiKey: 'for-the-loopback-model' };
  writeFileSync(path, JSON.stringify({ policy: 'typesafe', typesafe, browser: { path: bench.browser }, ...changed }));
  return path;
}

/** @param {import('../journeys.js').Step} step */
const actionOf = ({ act, name, text, submit }) => ({ type: act === 'check' ? 'click' : act, target: name, text, submit: submit || undefined });

function lineOf({ type, target, text, submit }) {
  const args = [target, text, submit && { submit }].filter(Boolean);
  return `${type}(${args.map((arg) => JSON.stringify(arg)).join(', ')});`;
}

/** What each form adds to the goal. With only a goal, the real typesafe chooser asks the instant model. */
const forms = {
  plan: (journey) => ({ plan: journey.steps.map(actionOf) }),
  script: (journey) => ({ script: journey.steps.map(actionOf).map(lineOf).join('\n') }),
  goal: () => ({}),
};

export const jev = (form, changed = unrecorded) => async (bench) => {
  const server = await connect(bench, bench.binary, ['--results', 'text'], { JEV_MCP_CONFIG: settings(bench, changed) });
  return {
    server,
    pids: () => [server.pid],
    close: () => server.call('jev_stop', {}).finally(server.close),
    /** @param {import('../journeys.js').Journey} journey */
    async run(journey, session) {
      const requests = bench.model.play(journey);
      const verify = [`text-contains:${journey.done}`, ...(journey.doneURL ? [`url-contains:${journey.doneURL}`] : [])];
      const text = await server.call('jev_run', { url: bench.site.url + journey.start, goal: journey.goal, verify, session, ...forms[form](journey) });
      if (!text.startsWith('verified')) throw new Error(text);
      return { requests, planPath: text.match(/\/\S+\.json/)?.[0] };
    },
  };
};
