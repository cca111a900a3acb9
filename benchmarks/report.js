// Turns samples into Markdown tables. A row is left out if what it needs was not run.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg, machine, totalmem, type } from 'node:os';
import { kinds } from './large.js';
import { idleMs, sessionCount } from './measure.js';
import { peerVersions } from './setup.js';
import { slowMs } from './site.js';

/** The median, or NaN unless there are samples and each is a number: a journey that failed once has no time. */
function median(samples) {
  if (!samples?.length || !samples.every(Number.isFinite)) return NaN;
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const figure = (n, unit = '') => (Number.isFinite(n) ? `${n.toLocaleString('en', { maximumFractionDigits: n < 10 ? 2 : n < 100 ? 1 : 0 })}${unit}` : 'failed');
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
const verdict = (must, aim) => (aim ? 'aim met' : must ? 'target met' : '**missed**');

/** What is measured of each tool. `of` reads one round. */
function measures(names) {
  const total = (key) => (round) => sum(names.map((name) => round.trips[name][key]));
  return {
    ...Object.fromEntries(names.map((name) => [name, { label: name, unit: ' ms', of: (round) => round.trips[name].ms }])),
    all: { label: 'all journeys', unit: ' ms', of: total('ms') },
    calls: { label: 'tool calls', unit: '', of: total('calls'), served: true },
    bytes: { label: 'bytes returned', unit: '', of: total('bytes'), served: true },
    start: { label: 'process start to first click done', unit: ' ms', of: (round) => round.trips.start.ms },
    memoryAtStart: { label: 'memory (PSS) after that click', unit: ' MB', of: (round) => round.memoryAtStart },
    memory: { label: 'memory (PSS) after the journeys', unit: ' MB', of: (round) => round.memory },
    toolList: { label: 'tool list', unit: ' bytes', of: (round) => round.toolList, served: true },
  };
}

const value = (tool, measure) => median(tool.rounds.map(measure.of));

function toolTable(tools, all) {
  const cell = (tool, measure) => (measure.served && tool.kind === 'floor' ? '' : figure(value(tool, measure), measure.unit));
  return table(['', ...tools.map((tool) => tool.label)], Object.values(all).map((measure) => [measure.label, ...tools.map((tool) => cell(tool, measure))]));
}

/** A row whose figure must stay under a limit. */
function limitRow(label, got, unit, must, aim, detail = '') {
  return [label, figure(got, unit) + detail, figure(must, unit), figure(aim, unit), verdict(got <= must, got <= aim)];
}

const versus = (ours, theirs, unit) => `: ${figure(ours, unit)} against ${figure(theirs, unit)}`;

/** A row whose figure must be so many times better than a peer's. */
function ratioRow(label, ours, theirs, unit, must, aim) {
  const ratio = theirs / ours;
  return [label, figure(ratio, 'x') + versus(ours, theirs, unit), figure(must, 'x'), figure(aim, 'x'), verdict(ratio >= must, ratio >= aim)];
}

function journeyRows(tools, all, names) {
  const [plan, script, goal, pictures, byDefault] = ['plan', 'script', 'goal', 'pictures', 'default'].map((name) => tools.find((tool) => tool.name === name));
  const peers = tools.filter((tool) => tool.kind === 'peer');
  function against(label, ours, measure, must, aim) {
    const [best] = peers.filter((tool) => Number.isFinite(value(tool, measure))).sort((a, b) => value(a, measure) - value(b, measure));
    return ours && best && ratioRow(`${label}, against ${best.label}`, value(ours, measure), value(best, measure), measure.unit, must, aim);
  }
  const forms = [plan, script, goal].filter(Boolean);
  const mostBytes = Math.max(...forms.flatMap((tool) => names.map((name) => median(tool.rounds.map((round) => round.trips[name].bytes)))));
  function costOfDefaults(label, without) {
    if (!byDefault || !without) return undefined;
    const [on, off] = [byDefault, without].map((tool) => value(tool, all.all));
    return limitRow(`default settings, against ${label}`, on / off, 'x', 1.1, 1, versus(on, off, ' ms'));
  }
  return [
    against('all journeys by plan', plan, all.all, 1.5, 1.8),
    against('the same with step pictures', pictures, all.all, 1.5, 1.8),
    against('the same with default settings', byDefault, all.all, 1.5, 1.8),
    against('all journeys by goal', goal, all.all, 1.2, 1.5),
    ...names.map((name) => against(`${name} by plan`, plan, all[name], 1, 1.3)),
    forms.length > 0 && limitRow('the longest result of a verified journey', mostBytes, ' bytes', 700, 300),
    against('process start to first click done', plan, all.start, 1, 1.5),
    against('memory after that click', plan, all.memoryAtStart, 1 / 1.1, 1),
    against('memory after the journeys', plan, all.memory, 1 / 1.1, 1),
    costOfDefaults('video off', pictures),
    costOfDefaults('video and step pictures off', plan),
  ];
}

function growthRows(pages) {
  return Object.entries(Object.groupBy(pages, (page) => page.kind)).map(([kind, [small, large]]) => {
    const [before, after] = [small, large].map((page) => median(page.steps));
    const label = `a step among ${figure(large.size)} ${kinds[kind].unit}, against ${figure(small.size)}`;
    return limitRow(label, after / before, 'x', 15, 10, versus(after, before, ' ms'));
  });
}

const recordingOrNot = (recording) => (recording ? 'default settings' : 'recording nothing');

function idleRows(forms) {
  return forms.map(({ recording, shares }) => limitRow(`share of a core in ${idleMs / 1000} idle seconds on a spinner, ${recordingOrNot(recording)}`, median(shares), '%', 10, 2));
}

function sessionRows({ recording, plain, peer }) {
  const label = (isRecording) => `memory of ${sessionCount} sessions, ${recordingOrNot(isRecording)}, against ${sessionCount} Playwright MCP servers`;
  return [recording, plain].map((ours) => ratioRow(label(ours === recording), median(ours), median(peer), ' MB', 3, 5));
}

function replayTable(results) {
  return table(['`--jobs`', `${results[0].copies} replays of the wizard`, 'plans a second'], results.map(({ jobs, copies, times }) => [
    jobs, figure(median(times), ' ms'), figure((copies * 1000) / median(times)),
  ]));
}

function method({ browser, rounds }) {
  const version = execFileSync(browser, ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim();
  const peers = Object.entries(peerVersions).map((peer) => peer.join(' ')).join(', ');
  return [
    `Medians of ${rounds} interleaved round${rounds === 1 ? '' : 's'}, with no model time.`,
    `The late page waits ${slowMs} ms for each of three replies, which the floor does not.`,
    `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()} ${machine()}, load average ${figure(loadavg()[0])}.`,
    `${version}; Node.js ${process.versions.node}; ${peers}.`,
  ].join('\n');
}

export function report(results) {
  const { tools, names, failures } = results;
  const all = measures(names);
  const targets = [
    ...journeyRows(tools, all, names),
    ...growthRows(results.growth ?? []),
    ...idleRows(results.idle ?? []),
    ...(results.sessions ? sessionRows(results.sessions) : []),
  ].filter(Boolean);
  return [
    targets.length > 0 && `## Targets\n\n${table(['', 'measured', 'must reach', 'aim', 'verdict'], targets)}`,
    tools.length > 0 && `## Side by side\n\n${toolTable(tools, all)}`,
    results.replay && `## Replay\n\n${replayTable(results.replay)}`,
    failures.length > 0 && `## Failures\n\n${failures.map((failure) => `- ${failure.replaceAll(/\s+/g, ' ')}`).join('\n')}`,
    method(results),
  ].filter(Boolean).join('\n\n');
}
