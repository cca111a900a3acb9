// Turns samples into Markdown tables. A row is left out if what it needs was not run.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg, machine, totalmem, type } from 'node:os';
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
    bytes: { label: 'bytes returned to the host', unit: '', of: total('bytes'), served: true },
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

function limitRow(label, got, unit, must, aim) {
  return [label, figure(got, unit), figure(must, unit), figure(aim, unit), verdict(got <= must, got <= aim)];
}

function ratioRow(label, ours, theirs, unit, must, aim) {
  const ratio = theirs / ours;
  const got = Number.isFinite(ratio) ? `${figure(ratio, 'x')}: ${figure(ours, unit)} against ${figure(theirs, unit)}` : 'failed';
  return [label, got, figure(must, 'x'), figure(aim, 'x'), verdict(ratio >= must, ratio >= aim)];
}

function targetRows(tools, all, names) {
  const ours = tools.find((tool) => tool.name === 'jev');
  if (!ours) return [];
  const peers = tools.filter((tool) => tool.kind === 'peer');
  function against(label, measure, must, aim, among = peers) {
    const [best] = among.filter((tool) => Number.isFinite(value(tool, measure))).sort((a, b) => value(a, measure) - value(b, measure));
    return best ? [ratioRow(`${label}, against ${best.label}`, value(ours, measure), value(best, measure), measure.unit, must, aim)] : [];
  }
  // The pick of "Built-in Types" is the one made on library/index.html.
  const indexRequest = (round) => round.trips.docs.requests?.find((request) => request.wanted === 'Built-in Types')?.bytes;
  return [
    ...against('all journeys', all.all, 2, 3),
    ...names.flatMap((name) => against(name, all[name], 1, 1.5)),
    ...against('process start to first click done', all.start, 1, 1.3),
    ...against('memory with the browser', all.memory, 1 / 1.1, 1),
    limitRow('tool list', value(ours, all.toolList), ' bytes', 9000, 7000),
    ...(names.includes('docs') ? [limitRow('System One request on `library/index.html`', median(ours.rounds.map(indexRequest)), ' bytes', 16_000, 8000)] : []),
  ];
}

function internalRows(samples) {
  const ms = (name) => median(samples[`${name} ns/op`]) / 1e6;
  const observing = (when) => `observing \`library/stdtypes.html\` ${when}, against \`Accessibility.getFullAXTree\``;
  return [
    ratioRow(observing('the first time'), ms('ObserveFirst'), ms('FullAXTree'), ' ms', 8, 15),
    ratioRow(observing('again'), ms('ObserveAgain'), ms('FullAXTree'), ' ms', 30, 60),
    limitRow('protocol round trips in a small-page step', median(samples['Step trips/op']), '', 6, 4),
  ];
}

function growthTable(sizes) {
  return table(['elements', 'opening the page', 'a step on it', 'against the smallest', 'memory (PSS) added'], sizes.map(({ elements, opens, steps, memory }) => [
    figure(elements), figure(median(opens), ' ms'), figure(median(steps), ' ms'), figure(median(steps) / median(sizes[0].steps), 'x'), figure(median(memory), ' MB'),
  ]));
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
    `Medians of ${rounds} interleaved round${rounds === 1 ? '' : 's'}, with no model time. A ratio above 1x is in jev-mcp's favour.`,
    `The late page waits ${slowMs} ms for each of three replies, which the floor does not.`,
    `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()} ${machine()}, load average ${figure(loadavg()[0])}.`,
    `${version}; Node.js ${process.versions.node}; ${peers}.`,
  ].join('\n');
}

export function report(results) {
  const { tools, names, failures } = results;
  const all = measures(names);
  const targets = [...targetRows(tools, all, names), ...(results.internals ? internalRows(results.internals) : [])];
  return [
    targets.length > 0 && `## Targets\n\n${table(['', 'measured', 'must reach', 'aim', 'verdict'], targets)}`,
    tools.length > 0 && `## Side by side\n\n${toolTable(tools, all)}`,
    results.growth && `## A step as the page grows\n\n${growthTable(results.growth)}`,
    results.replay && `## Replay\n\n${replayTable(results.replay)}`,
    failures.length > 0 && `## Failures\n\n${failures.map((failure) => `- ${failure.replaceAll(/\s+/g, ' ')}`).join('\n')}`,
    method(results),
  ].filter(Boolean).join('\n\n');
}
