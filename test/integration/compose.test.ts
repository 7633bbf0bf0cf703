import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { FORGE_KINDS } from '../../contracts/workspace.js';
import { scratch } from '../support/repos.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PATH = [process.env.PATH, join(homedir(), '.cache/fieldwork/docker-compose/bin')].join(delimiter);
const PINNED = /:\d+\.\d+(\.\d+|-alpine\d)/;

const read = (name) => readFileSync(join(ROOT, name), 'utf8');

/** The file as Compose itself reads it, which needs no engine. */
function configure(files = [], env = {}) {
  const words = [...files.flatMap((file) => ['-f', file]), 'config', '--format', 'json'];
  return JSON.parse(execFileSync('docker-compose', words, { cwd: ROOT, env: { PATH, ...env }, encoding: 'utf8' }));
}
const { services } = configure();
const { worker, ...others } = services;

test('every port is on loopback', () => {
  const hosts = Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));
  expect(new Set(hosts)).toEqual(new Set(['127.0.0.1']));
});

test.each(Object.entries(others))('%s is pinned, is not root, and has a health check if it stays up', (_, service) => {
  expect(service.image).toMatch(PINNED);
  expect(service.user).toMatch(/^(postgres|temporal|1000:1000)$/);
  expect(Boolean(service.healthcheck)).toBe(Boolean(service.restart));
});

test("the worker's image is pinned, is not root, has a health check, and keeps its store in a volume", () => {
  for (const line of read('Dockerfile').match(/^FROM .*/gm)) expect(line).toMatch(PINNED);
  expect(read('Dockerfile')).toMatch(/^USER 1000:1000$.*^HEALTHCHECK /ms);
  expect(worker.volumes).toContainEqual(expect.objectContaining({ type: 'volume', target: '/workspace/.fieldwork' }));
});

test('the image is given all that the compiler reads, and holds all that the package ships', () => {
  const { include } = JSON.parse(read('tsconfig.json'));
  expect(read('.dockerignore').split('\n')).toEqual(expect.arrayContaining(include.map((path) => `!${path}`)));
  for (const path of JSON.parse(read('package.json')).files)
    expect(read('Dockerfile')).toContain(`/opt/fieldwork/${path}\n`);
});

test('the image has the packages of the programs that a worker runs', () => {
  const packages = /apt-get install (.*) \\/.exec(read('Dockerfile'))[1].split(' ');
  expect(packages).toEqual(expect.arrayContaining(['bubblewrap', 'git', 'openssh-client', 'procps']));
});

test("the store's mount point in the workspace is made by the worker's user, before Docker can make it as root", () => {
  const { user, volumes, entrypoint, command, working_dir: cwd } = services.folder;
  expect(worker.depends_on.folder.condition).toBe('service_completed_successfully');
  expect({ user, volumes, cwd }).toEqual({ user: '1000:1000', volumes: [worker.volumes[0]], cwd: '/workspace' });
  const runIn = (folder) => spawnSync(entrypoint[0], [...entrypoint.slice(1), ...command], { cwd: folder });

  const folder = scratch();
  expect([runIn(folder).status, runIn(folder).status, readdirSync(folder)]).toEqual([0, 0, ['.fieldwork']]);

  const blocked = scratch();
  writeFileSync(join(blocked, '.fieldwork'), '');
  const { status, stderr } = runIn(blocked);
  expect([status, `${stderr}`]).toEqual([1, expect.stringContaining('Make the folder .fieldwork')]);
});

test.each([
  [{}, 'unconfined'],
  [{ FIELDWORK_APPARMOR_PROFILE: 'fieldwork-worker' }, 'fieldwork-worker'],
])("the sandbox's file, with %j, loosens the worker alone, and gives it no privilege", (env, profile) => {
  const { worker: loosened, ...rest } = configure(['docker-compose.yml', 'docker-compose.sandbox.yml'], env).services;
  const options = ['no-new-privileges:true', 'seccomp=unconfined', 'systempaths=unconfined', `apparmor=${profile}`];
  expect(loosened).toEqual({ ...worker, security_opt: options });
  expect(rest).toEqual(others);
});

test('the worker is passed each of its settings, and each way to sign in to a forge', () => {
  const settings = read('contracts/settings.ts').match(/(?<=^ {2})(FIELDWORK|OPENAI|ANTHROPIC)_\w*(?=:)/gm);
  const tokens = FORGE_KINDS.flatMap((kind) => ['TOKEN', 'TOKEN_COMMAND'].map((end) => `${kind.toUpperCase()}_${end}`));
  expect(Object.keys(worker.environment)).toEqual(expect.arrayContaining([...settings, ...tokens]));
});

test.each([
  [{}, '50s'],
  [{ FIELDWORK_GRACE: '120' }, '2m20s'],
])('with %j, Docker waits %s for the worker, which outlasts its grace', (env, wait) => {
  expect(configure([], env).services.worker.stop_grace_period).toBe(wait);
});
