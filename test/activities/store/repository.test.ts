import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles } from '../../../activities/store/commit.js';
import { pushBranch } from '../../../activities/store/push.js';
import { fetchBase, locateRepository, pinBase, prepare } from '../../../activities/store/repository.js';
import { changedFiles, makeTree } from '../../../activities/store/tree.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../../support/repos.js';

const STAMP = { keptBy: 'run', date: 1_700_000_000_000, message: 'Edit\n\nFieldwork-Run: run' };

async function open(url, named) {
  const repository = locateRepository({ name: 'repo', url }, '/', scratch());
  const base = await pinBase(repository, named, 'run');
  return { repository, base, tree: makeTree('repo', repository.dir, base.commit) };
}

const edit = (tree, path = 'a.txt', text = 'new') => commitFiles(tree, [{ path, content: Buffer.from(text) }], STAMP);

test('a commit is the same when it is made again, and keeps modes and odd paths', async () => {
  const path = 'my "models"/café.sh';
  const dir = makeRepo({ [path]: 'old' });
  chmodSync(join(dir, path), 0o755);
  commit(dir, {});
  const { tree } = await open(dir);

  const [first, again] = [await edit(tree, path), await edit(tree, path)];

  expect(again.commit).toBe(first.commit);
  expect(await changedFiles(tree, first)).toEqual([{ path, status: 'modified' }]);
  expect((await first.entries()).get(path).mode).toBe('100755');
  expect(await first.grep(['NEW'], { ignoreCase: true })).toEqual([{ path, line: 1, text: 'new' }]);
});

test("the base is the default branch, whatever the user's checkout is on", async () => {
  const origin = makeRepo({ 'a.txt': 'old' });
  git(origin, 'branch', '-m', 'develop');
  const clone = join(scratch(), 'clone');
  git(origin, 'clone', '-q', origin, clone);
  git(clone, 'switch', '-q', '--detach');
  commit(clone, { 'a.txt': 'unfinished' });

  const expected = { branch: 'develop', commit: git(origin, 'rev-parse', 'HEAD') };
  expect((await open(clone)).base).toEqual(expected);
  expect((await open(`file://${origin}`)).base).toEqual(expected);
  await expect(open(clone, 'develp')).rejects.toThrow('base: there is no branch "develp". Did you mean "develop"?');
});

test('a shallow clone with hooks and signing gets its branch', async () => {
  const origin = makeRepo({ 'a.txt': 'first' });
  commit(origin, { 'a.txt': 'second' });
  const clone = join(scratch(), 'clone');
  git(origin, 'clone', '-q', '--depth=1', '-c', 'commit.gpgsign=true', `file://${origin}`, clone);
  for (const hook of ['pre-commit', 'pre-push']) {
    writeFiles(clone, { [`.git/hooks/${hook}`]: '#!/bin/sh\nexit 1\n' });
    chmodSync(join(clone, '.git/hooks', hook), 0o755);
  }
  const { repository, tree } = await open(clone);

  await pushBranch(repository, 'fieldwork/run', (await edit(tree)).commit, 'run');

  expect(git(clone, 'show', 'fieldwork/run:a.txt')).toBe('new');
});

test("a person's commit is not overwritten, even from under one of Fieldwork's", async () => {
  const dir = makeRepo({ 'a.txt': 'old' });
  const { repository, tree } = await open(dir);
  git(dir, 'switch', '-qc', 'theirs');
  const theirs = makeTree('repo', repository.dir, commit(dir, { 'b.txt': 'mine' }));
  await pushBranch(repository, 'fieldwork/run', (await edit(theirs)).commit, 'run');

  const { branch } = await pushBranch(repository, 'fieldwork/run', (await edit(tree, 'a.txt', 'newer')).commit, 'run');

  expect([branch, git(dir, 'show', 'fieldwork/run:b.txt')]).toEqual(['fieldwork/run-2', 'mine']);
});

test('a folder that is missing, or is not the top of a repository, is named', async () => {
  const dir = makeRepo({ 'models/a.sql': '' });
  await expect(open(join(dir, 'gone'))).rejects.toThrow(/url: there is no folder .*gone/);
  await expect(open(join(dir, 'models'))).rejects.toThrow(/models is not a git repository/);
});

test("another request's branch is kept though it has the same run id, also if 0.1.0 made it", async () => {
  const { repository, tree } = await open(makeRepo({ 'a.txt': 'old' }));
  async function publish(text, subject, request) {
    const message = `${subject}\n\nFieldwork-Run: run${request ? `\nFieldwork-Request: ${request}` : ''}`;
    const made = await commitFiles(tree, [{ path: 'a.txt', content: Buffer.from(text) }], { ...STAMP, message });
    return (await pushBranch(repository, 'fieldwork/run', made.commit, 'run')).branch;
  }
  await publish('1', 'Draft: Add a\n\n- a (string)');

  expect(await publish('2', 'Add a\n\n- a (int64)', 'bbb')).toBe('fieldwork/run-2');
  expect(await publish('3', 'Add a\n\n- a (string)', 'aaa')).toBe('fieldwork/run');
  expect(await publish('4', 'Add a\n\n- a (string)', 'ccc')).toBe('fieldwork/run-3');
  expect(await publish('5', 'Another title', 'bbb')).toBe('fieldwork/run-2');
});

test("a commit that is built on a person's goes to the same branch, and a later one takes its place", async () => {
  const dir = makeRepo({ 'a.txt': 'old' });
  const { repository } = await open(dir);
  git(dir, 'switch', '-qc', 'fieldwork/run');
  const theirs = makeTree('repo', repository.dir, commit(dir, { 'b.txt': 'mine' }));
  git(dir, 'switch', '-q', 'main');

  for (const made of [theirs, await edit(theirs), await edit(theirs, 'a.txt', 'newer')]) {
    const pushed = await pushBranch(repository, 'fieldwork/run', made.commit, 'run');
    expect(pushed).toEqual({ branch: 'fieldwork/run', commit: made.commit });
  }
  expect(git(dir, 'rev-parse', 'fieldwork/run^')).toBe(theirs.commit);
});

test('a machine that lacks a base whose branch is gone fetches the commit, or says that it is gone too', async () => {
  const origin = makeRepo({ 'a.txt': 'old' });
  const base = { branch: 'release', commit: git(origin, 'rev-parse', 'HEAD') };
  const repository = locateRepository({ name: 'repo', url: `file://${origin}` }, '/', scratch());
  await prepare(repository);

  await fetchBase(repository, base, 'run');

  expect(git(repository.dir, 'show', `${base.commit}:a.txt`)).toBe('old');
  await expect(fetchBase(repository, { ...base, commit: 'a'.repeat(40) }, 'run')).rejects.toMatchObject({
    name: 'BadInput',
    message: expect.stringContaining('the base branch release is gone'),
  });
});
