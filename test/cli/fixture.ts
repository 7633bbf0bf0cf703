import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { makeRepo, scratch, writeFiles } from '../support/repos.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** The machine's own model and cluster stay out of the tests. */
export const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(FIELDWORK|OPENAI|TEMPORAL)_/.test(name))),
  FIELDWORK_SANDBOX: 'off',
};

export const requestFor = (name) => ({
  template: 'field-onboarding',
  entity: 'parcels',
  like: 'carrier',
  fields: [{ name, type: 'string' }],
});

/** A folder with a workspace of one repository, and `request.json`, which adds the field `depot`. */
export function makeWorkspace({ repo = {}, ...settings } = {}) {
  const folder = scratch();
  makeRepo(
    {
      'schema/parcels.sql': 'CREATE TABLE parcels (\n  id INTEGER,\n  carrier TEXT,\n  weight REAL\n);\n',
      'models/stg_parcels.sql': 'select\n  id,\n  carrier,\n  weight\nfrom parcels\n',
    },
    join(folder, 'warehouse'),
  );
  const repos = [{ name: 'warehouse', url: 'warehouse', checks: [{ name: 'lint', run: 'true' }], ...repo }];
  writeFiles(folder, {
    'fieldwork.yaml': stringify({ name: 'post', repos, ...settings }),
    'request.json': JSON.stringify(requestFor('depot')),
  });
  return folder;
}

/** A workspace whose check holds every run until `release` is called. */
export function makeHeldWorkspace() {
  const signals = scratch();
  const run = `touch ${signals}/held; until [ -e ${signals}/released ]; do sleep 0.2; done`;
  return {
    folder: makeWorkspace({ repo: { checks: [{ name: 'slow', run }] } }),
    held: () => eventually(() => existsSync(join(signals, 'held'))).toBe(true),
    release: () => writeFiles(signals, { released: '' }),
  };
}

export const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 100 });

const used = new Set();

/** Starts the built command. The promise of its end also has the process, and what it has printed so far. */
export function fieldwork(folder, args, { env = {}, input = '' } = {}) {
  used.add(folder);
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: folder, env: { ...ENV, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      printed[stream] += text;
    });
  }
  const ended = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...printed })));
  return Object.assign(ended, { child, printed });
}

/** The same with `--json`, and the output parsed. */
export async function fieldworkJson(folder, args, options) {
  const { status, stdout, stderr } = await fieldwork(folder, [...args, '--json'], options);
  expect(stdout, stderr).not.toBe('');
  return { status, stderr, json: JSON.parse(stdout) };
}

/** Types at a real terminal: each step waits for some text, then sends keys. Gives all that was shown. */
export function atTerminal(folder, args, steps) {
  used.add(folder);
  const typist = fileURLToPath(new URL('./typist.py', import.meta.url));
  const command = [typist, JSON.stringify(steps), process.execPath, MAIN, ...args];
  return JSON.parse(execFileSync('python3', command, { cwd: folder, env: ENV, encoding: 'utf8', timeout: 100_000 }));
}

export function hostPid(folder) {
  const record = join(folder, '.fieldwork/hosts/fieldwork.yaml/host.json');
  return existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')).pid : undefined;
}

/** The hosts and servers of the workspace in `folder`, whose command lines name it. */
export function processesOf(folder) {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .filter((line) => line.includes(`${folder}/`))
    .map((line) => {
      const [pid, parent] = line.trim().split(/\s+/).map(Number);
      const kind = line.includes('host/main.js') ? 'host' : line.includes('/bin/sh') ? 'tether' : 'server';
      return { pid, parent, kind };
    });
}

/** Stops the hosts that commands have left running. */
export async function stopHosts() {
  const running = [...used].filter((folder) => hostPid(folder));
  await Promise.all(running.map((folder) => fieldwork(folder, ['stop'])));
  used.clear();
}
