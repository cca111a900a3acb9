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

/** Returns the proportional set size, in MB, of the processes and their descendants, which must include a browser's. */
export function pss(pids) {
  const all = [...new Set(pids.flatMap(family))];
  const read = (pid, file) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'), '');
  if (!all.some((pid) => read(pid, 'cmdline').includes('--type=renderer'))) throw new Error('the browser is not among the processes measured');
  return all.reduce((sum, pid) => sum + Number(read(pid, 'smaps_rollup').match(/^Pss:\s+(\d+)/m)?.[1] ?? 0), 0) / 1024;
}
