// What a tool's processes take of the machine.
import { readdirSync, readFileSync } from 'node:fs';

// A process can end while it is being read.
function attempt(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function family(pid) {
  const threads = attempt(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => attempt(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'), '').match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => family(Number(child)))];
}

const read = (pid, file) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'), '');

/** Sums a figure over the processes and their descendants, which must include a browser's. */
function total(pids, figureOf) {
  const all = [...new Set(pids.flatMap(family))];
  if (!all.some((pid) => read(pid, 'cmdline').includes('--type=renderer'))) throw new Error('the browser is not among the processes measured');
  return all.reduce((sum, pid) => sum + figureOf(pid), 0);
}

/** Returns the proportional set size, in MB. */
export const pss = (pids) => total(pids, (pid) => Number(read(pid, 'smaps_rollup').match(/^Pss:\s+(\d+)/m)?.[1] ?? 0)) / 1024;

/** Returns the processor time used so far, in ms. Linux counts it in hundredths of a second. */
export const cpuTime = (pids) => total(pids, (pid) => {
  const [user, system] = read(pid, 'stat').replace(/^.*\) /s, '').split(' ').slice(11, 13);
  return 10 * (Number(user ?? 0) + Number(system ?? 0));
});
