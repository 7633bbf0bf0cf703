import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateRepository, pinBase } from '../../activities/store/repository.js';
import { collectGarbage, listFolders, listRunData } from '../../cli/prune/run-data.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../support/repos.js';

test('a run that has made no commit yet can still read a shallow base after a prune', async () => {
  const [origin, home] = [makeRepo({ a: 'first' }), scratch()];
  commit(origin, { a: 'second' });
  const url = join(scratch(), 'clone');
  git(origin, 'clone', '-q', '--depth=1', `file://${origin}`, url);
  const repository = locateRepository({ name: 'repo', url }, '/', home);
  const base = await pinBase(repository, undefined, 'run');

  expect(await collectGarbage({ home })).toEqual([]);

  expect(git(repository.dir, 'rev-list', base.commit)).toBe(base.commit);
});

test('a store of a newer format is not pruned', async () => {
  const home = scratch();
  writeFiles(home, { format: '2\n' });
  await expect(listRunData({ home, workspace: {} })).rejects.toThrow('Upgrade Fieldwork');
});

test('what Finder leaves behind is no host, run or repository', async () => {
  const home = scratch();
  const litter = ['hosts/.DS_Store', 'store/.DS_Store', 'repos/.DS_Store', 'repos/._shop.git'];
  writeFiles(home, Object.fromEntries([...litter, 'hosts/.hidden.yaml/log'].map((path) => [path, 'x'])));

  // A workspace file may be hidden, and its host's runs must still be kept.
  expect(await listFolders(join(home, 'hosts'))).toEqual(['.hidden.yaml']);
  expect(await listRunData({ home, workspace: {} })).toEqual([]);
  expect(await collectGarbage({ home })).toEqual([]);
});
