// jev-mcp, given each journey as one goal, with its real typesafe chooser talking to the instant model.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from './connection.js';

/** Writes the settings file, with video and step pictures both on or off and all else at its default, and returns its path. */
export function settings(bench, recording) {
  const path = join(bench.home, 'config.json');
  const typesafe = { baseUrl: bench.model.url, apiKey: 'for-the-loopback-model' };
  const pictures = { recordVideo: recording, stepPictures: recording };
  writeFileSync(path, JSON.stringify({ policy: 'typesafe', typesafe, browser: { path: bench.browser }, ...pictures }));
  return path;
}

export const jev = (recording) => async (bench) => {
  const server = await connect(bench, bench.binary, [], { JEV_MCP_CONFIG: settings(bench, recording) });
  return {
    server,
    pids: () => [server.pid],
    close: () => server.call('jev_stop', {}).finally(server.close),
    /** @param {import('../journeys.js').Journey} journey */
    async run(journey) {
      const requests = bench.model.play(journey);
      const verify = [`text-contains:${journey.done}`, ...(journey.doneURL ? [`url-contains:${journey.doneURL}`] : [])];
      const { structured } = await server.call('jev_run', { url: bench.site.url + journey.start, goal: journey.goal, verify });
      if (structured.status !== 'verified') throw new Error(`${structured.status}: ${structured.message}`);
      return { requests, planPath: structured.planPath };
    },
  };
};
