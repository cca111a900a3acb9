// Gets ready what is measured: the binary, the peers and the browser.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

export const root = join(import.meta.dirname, '..');
export const peerVersions = { '@playwright/mcp': '0.0.86', 'agent-browser': '0.41.2' };
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'jev-mcp-bench');
const loud = { cwd: root, stdio: ['ignore', 2, 2] };

export function build(dir) {
  const binary = join(dir, 'jev-mcp');
  execFileSync('go', ['build', '-o', binary, './cmd/jev-mcp'], loud);
  return binary;
}

/** Returns a peer's folder and manifest, installing it outside the repository if need be. */
export function peer(name) {
  const dir = join(cache, 'node_modules', name);
  const manifest = () => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  if (!existsSync(dir) || manifest().version !== peerVersions[name]) {
    mkdirSync(cache, { recursive: true });
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--save-exact', '--loglevel=error'];
    execFileSync('npm', ['install', '--prefix', cache, ...flags, `${name}@${peerVersions[name]}`], loud);
  }
  return { dir, manifest: manifest() };
}

/** Writes the script through which every tool starts the same browser with the same flags, kept on loopback. */
export function browserScript(dir, browser) {
  const flags = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'];
  if (process.getuid() === 0) flags.push('--no-sandbox');
  const words = [browser, ...flags].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const script = join(dir, basename(browser));
  writeFileSync(script, `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`);
  chmodSync(script, 0o755);
  return script;
}
