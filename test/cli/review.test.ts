import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import review from '../../cli/review/index.js';
import { blocks } from '../support/docs.js';
import { checkOutAlone, checkOutMerge, makeBranch, makeLibrary, stage } from '../support/library.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../support/repos.js';
import { fieldwork, fieldworkJson } from './fixture.js';

const ADDS_FEE = { status: 0, json: { outcome: 'passed', changes: [{ change: 'added', column: 'fee' }] } };

/** As `fieldwork review --json`, but in this process, which has loaded the SQL parser already. */
async function reviewIn(folder, branch?, options = {}) {
  const home = process.cwd();
  const writes = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  process.chdir(folder);
  try {
    const status = await review(branch, { ...options, json: true });
    const [stdout, stderr] = writes.map(({ mock }) => mock.calls.map(([text]) => text).join(''));
    return { status, stderr, json: JSON.parse(stdout) };
  } finally {
    process.chdir(home);
    for (const write of writes) write.mockRestore();
  }
}

test('prints what the README shows, with no workspace file, and leaves nothing behind', async () => {
  const dir = makeLibrary(join(scratch(), 'dw'));
  git(dir, 'switch', '-q', 'trim');
  const shown = blocks('README.md', 'text').find((text) => text.startsWith('The branch breaks'));
  expect(await fieldwork(dir, ['review'])).toEqual({ status: 1, stdout: shown, stderr: '' });
  expect(git(dir, 'status', '--porcelain', '--ignored')).toBe('');
});

test.each([
  ['/srv/library/.', 'rev'],
  ['/srv/library/.git', 'rev'],
  ['../library', 'rev'],
  ['git@example.com:city/library.git', 'library'],
])('with no workspace file, a clone of %s in the folder rev is called %s', async (origin, name) => {
  const dir = makeLibrary(join(scratch(), 'rev'));
  git(dir, 'remote', 'add', 'origin', origin);
  expect((await reviewIn(dir, 'fee', { base: 'main' })).json.repos).toMatchObject([{ name }]);
});

describe('a branch is not blamed for what its base has gained', () => {
  test('where it is behind', async () => {
    expect(await fieldworkJson(makeLibrary(), ['review', 'fee', '--base', 'main'])).toMatchObject(ADDS_FEE);
  });

  test("where the clone's own base is behind its origin", async () => {
    const dir = scratch();
    git(dir, 'clone', '-q', makeLibrary(), '.');
    git(dir, 'switch', '-qc', 'mine');
    git(dir, 'branch', '-f', 'main', 'main~2');
    commit(dir, stage('loan_id', 'branch', 'days', 'fee'));
    writeFiles(dir, stage('loan_id'));
    const stderr = expect.stringContaining('not committed');
    expect(await reviewIn(dir)).toMatchObject({ ...ADDS_FEE, stderr });
  });

  test('in a shallow checkout of the merge commit, which stays as it is', async () => {
    const origin = makeLibrary();
    const dir = checkOutMerge(origin, 'fee');
    commit(origin, { 'models/owed.sql': null });
    const listGit = () => readdirSync(join(dir, '.git'), { recursive: true });
    const before = listGit();
    expect(await reviewIn(dir, undefined, { base: 'origin/main' })).toMatchObject(ADDS_FEE);
    expect(listGit()).toEqual(before);
  });

  test('in a shallow clone of the branch alone, with a commit that is not pushed', async () => {
    const dir = scratch();
    git(dir, 'clone', '-q', '--depth=1', '--branch=fee', `file://${makeLibrary()}`, '.');
    commit(dir, {});
    expect(await reviewIn(dir)).toMatchObject(ADDS_FEE);
  });
});

test("reads a workspace's other repositories, on the same branch where they have it", async () => {
  const folder = scratch();
  const dw = makeLibrary(join(folder, 'dw'));
  const bi = makeRepo({ 'report.sql': 'select days from stg_loans\n' }, join(folder, 'bi'));
  const repos = ['dw', 'bi'].map((name) => ({ name, url: name }));
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'library', repos }) });
  makeBranch(dw, 'length', {
    ...stage('loan_id', 'branch', 'days as length'),
    'models/long_loans.sql': null,
    'models/busy.sql': null,
  });
  const broken = { status: 1, json: { breaks: [{ repo: 'bi', path: 'report.sql', line: 1 }] } };
  expect(await reviewIn(folder, 'length')).toMatchObject(broken);

  makeBranch(bi, 'length', { 'report.sql': 'select length as days from stg_loans\n' });
  git(dw, 'switch', '-q', 'length');
  const mended = { status: 0, json: { repos: [{ name: 'dw' }, { name: 'bi' }] } };
  expect(await fieldworkJson(dw, ['review', '-w', '../fieldwork.yaml'])).toMatchObject(mended);
  expect(existsSync(join(folder, '.fieldwork/hosts'))).toBe(false);
});

test('what cannot be read exits 1, unless that is allowed', async () => {
  const dir = makeLibrary();
  makeBranch(dir, 'spread', stage('loan_id', 'branch', 'days', '{{ acme.spread() }}'));
  expect(await reviewIn(dir, 'spread')).toMatchObject({ status: 1, json: { outcome: 'unknown' } });
  expect((await fieldwork(dir, ['review', 'spread', '--allow-unseen'])).status).toBe(0);
});

test('bad input exits 2, and says what to do', async () => {
  const dir = makeLibrary();
  const shallow = checkOutAlone(dir, 'refs/heads/fee');
  const unusual = makeLibrary();
  git(unusual, 'switch', '-q', 'trim');
  git(unusual, 'branch', '-m', 'main', 'develop');
  for (const [folder, args, words] of [
    [scratch(), [], 'no git repository'],
    [unusual, [], '--base'],
    [dir, ['trin'], 'trim'],
    [dir, ['fee', '--base', 'nosuch'], 'lacks "nosuch"'],
    [shallow, ['--base', 'nosuch'], 'could not be fetched'],
    [dir, ['--comment', 'fee'], 'not the number'],
    [dir, ['--forge', 'nosuch'], 'Use one of'],
  ]) {
    expect(await fieldwork(folder, ['review', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
  }
});
