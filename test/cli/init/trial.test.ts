import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { makeRepo, scratch } from '../../support/repos.js';
import { atTerminal, fieldwork } from '../fixture.js';

function layOut(repos) {
  const folder = scratch();
  for (const [name, files] of Object.entries(repos)) makeRepo(files, join(folder, name));
  return folder;
}

const listChecks = (folder) =>
  parse(readFileSync(join(folder, 'fieldwork.yaml'), 'utf8')).repos.map(({ checks }) => checks.map(({ name }) => name));

test('--try says which checks work, and comments out one that fails on the base', async () => {
  const folder = layOut({ app: { 'lint.sh': 'true', 'test.sh': 'echo "Error: no broker"; exit 1' } });
  const { status, stdout } = await fieldwork(folder, ['init', 'app', '--try']);
  expect(stdout).toMatch(/works +app\/lint.*fails +app\/test.*no broker.*Commented out 1 check/s);
  expect([status, listChecks(folder)]).toEqual([0, [['lint']]]);
});

test("one repository's broken set-up hides no other's checks, and nothing of it is commented out", async () => {
  const broken = { 'package.json': '{ "scripts": { "test": "true" } }', 'package-lock.json': 'not a lock' };
  const folder = layOut({ web: broken, app: { 'lint.sh': 'true' } });
  const { status, stdout } = await fieldwork(folder, ['init', 'web', 'app', '--try']);
  expect(stdout).toMatch(/not-run +web\/test.*set-up of web failed.*works +app\/lint.*No check works for web,/s);
  expect([status, listChecks(folder)]).toEqual([1, [['test'], ['lint']]]);
});

test('without --try, nothing runs but on a yes at the terminal', async () => {
  const mark = join(scratch(), 'ran');
  const folder = layOut({ app: { 'lint.sh': `touch '${mark}'` } });
  await fieldwork(folder, ['init', 'app', '--out', 'piped.yaml']);
  atTerminal(folder, ['init', 'app', '--out', 'no.yaml'], [['which work', '\r']]);
  expect(existsSync(mark)).toBe(false);
  atTerminal(folder, ['init', 'app'], [['which work', '\u001b[B\r']]);
  expect(existsSync(mark)).toBe(true);
});

test('a dbt build that fails gives way to running the models alone', async () => {
  const profile = 'depot: { target: dev, outputs: { dev: { type: duckdb } } }';
  const folder = layOut({ app: { 'dbt_project.yml': 'profile: depot', 'profiles.yml': profile } });
  // This python3 makes an environment whose dbt fails only at building.
  const environment = `mkdir -p .venv/bin && cd .venv/bin && echo 'dbt() { test $1 != build; }' > activate`;
  const bin = scratch();
  writeFileSync(join(bin, 'python3'), `#!/bin/sh\n${environment} && echo : > pip && chmod +x pip\n`, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const { stdout } = await fieldwork(folder, ['init', 'app', '--try'], { env });
  expect(stdout).toMatch(/fails +app\/build.*works +app\/models/s);
  expect(listChecks(folder)).toEqual([['parse', 'models']]);
});
