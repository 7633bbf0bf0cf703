import { chmodSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, commitFrom } from '../../../activities/store/commit.js';
import { changedFiles, diffText } from '../../../activities/store/tree.js';
import { LIMITS } from '../../../contracts/limits.js';
import { commit, git, headTree, makeRepo, makeTree, scratch } from '../../support/repos.js';

test('a file over the size limit is listed, but neither read nor searched', async () => {
  const atLimit = 'depot\n'.padEnd(LIMITS.fileBytes, '.');
  const tree = makeTree({ 'dump [1].sql': `${atLimit}.`, 'large.sql': atLimit, 'small.sql': 'depot\n' });

  expect(await tree.paths()).toEqual(['dump [1].sql', 'large.sql', 'small.sql']);
  expect([...(await tree.readAll(await tree.paths())).keys()]).toEqual(['large.sql', 'small.sql']);
  expect((await tree.grep(['depot'])).map(({ path }) => path)).toEqual(['large.sql', 'small.sql']);
  expect(await tree.grep(['depot'], { paths: ['dump*'] })).toEqual([]);
});

test('the changed files are those added, deleted, edited or given another mode, in order', async () => {
  const dir = makeRepo({ edited: 'a', gone: 'b', kept: 'c', script: 'd' });
  const before = headTree(dir);
  chmodSync(join(dir, 'script'), 0o755);
  commit(dir, { edited: 'e', gone: null, 'folder/new': 'c' });

  expect(await changedFiles(before, headTree(dir))).toEqual([
    { path: 'edited', status: 'modified' },
    { path: 'folder/new', status: 'added' },
    { path: 'gone', status: 'deleted' },
    { path: 'script', status: 'modified' },
  ]);
});

test('what was read of a commit once is had again without git, and a later commit is read anew', async () => {
  const dir = makeRepo({ one: 'twin\n', two: 'twin\n', empty: '' });
  const first = headTree(dir);
  const look = async (tree) => [
    [...(await tree.readAll(['empty', 'one', 'two'])).values()].map(String),
    (await tree.grep(['twin'])).map(({ path }) => path),
    await diffText(first, tree),
  ];
  expect(await look(first)).toEqual([['', 'twin\n', 'twin\n'], ['one', 'two'], '']);
  commit(dir, { two: 'other\n' });
  const second = headTree(dir);
  const seen = await look(second);
  expect(seen).toEqual([['', 'twin\n', 'other\n'], ['one'], expect.stringContaining('+other')]);

  renameSync(join(dir, '.git'), join(dir, 'away'));
  expect(await look(second)).toEqual(seen);
});

test.each(['sha1', 'sha256'])('a commit that was just made is listed as git lists it, in %s', async (format) => {
  const dir = scratch();
  git(dir, 'init', '-q', `--object-format=${format}`);
  commit(dir, { 'a/one': '1', b: '2', c: '3' });
  const base = headTree(dir);
  const stamp = { keptBy: 'test', date: 0, message: 'Edit' };
  const write = (path, text, mode) => ({ path, content: Buffer.from(text), mode });
  const edited = await commitFiles(base, [write('a/one', 'één'), write('c', '', '100755')], stamp);
  const made = [
    edited,
    await commitFrom(base, edited, stamp, ['c']),
    await commitFiles(base, [write('b', '4'), write('a.new', '5'), { path: 'c', content: null }], stamp),
  ];

  for (const tree of made) {
    const rows = [...(await tree.entries())].map(([path, { mode, id, size }]) => `${mode} blob ${id} ${size} ${path}`);
    expect(rows.join('\n')).toBe(git(dir, 'ls-tree', '-r', '-l', tree.commit).replace(/[ \t]+/g, ' '));
  }
  expect(String(await edited.read('a/one'))).toBe('één');
});

test('a whole tree is taken as it is, where a file and a folder have swapped', async () => {
  const dir = makeRepo({ 'a/one': '1', b: '2' });
  const base = headTree(dir);
  git(dir, 'rm', '-rq', 'a', 'b');
  commit(dir, { a: '1', 'b/two': '2' });

  const taken = await commitFrom(base, headTree(dir), { keptBy: 'test', date: 0, message: 'Take' });

  expect(git(dir, 'rev-parse', `${taken.commit}^{tree}`)).toBe(git(dir, 'rev-parse', 'HEAD^{tree}'));
});
