import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startGitea } from '../support/forges/gitea.js';
import { adding, PARCELS } from '../support/parcels.js';
import { git, makeRepo, scratch, writeFiles } from '../support/repos.js';
import { eventually, serve } from '../support/service.js';

test("a pull request keeps its numbers when its neighbour's is merged", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const bot = await gitea.createUser('bot');
  const repo = await gitea.createRepo('keeper', 'app', { writers: [bot] });
  const [folder, clone, url] = [scratch(), makeRepo(PARCELS), repo.pushUrl(bot)];
  git(clone, 'push', '-q', url, 'main');
  await repo.received('main', git(clone, 'rev-parse', 'HEAD'));
  const workspace = {
    name: 'post',
    follow: '1s',
    repos: [{ name: 'app', url, forge: 'gitea', checks: [{ name: 'ok', run: 'true' }] }],
  };
  writeFiles(folder, { 'fieldwork.yaml': stringify(workspace) });
  const { run } = await serve(join(folder, 'fieldwork.yaml'), { env: { GITEA_TOKEN: bot.token } });
  const [first, second] = [await run(adding('gift_note')), await run(adding('door_code'))];
  expect((await repo.pull(2)).body).toContain(first.repos[0].branch);

  await repo.merge(bot, 1, 'squash');
  await eventually(async () => (await repo.pull(2)).head.sha !== second.repos[0].commit);

  git(clone, 'fetch', '-q', url, second.repos[0].branch);
  expect(git(clone, 'show', 'FETCH_HEAD:parcels.proto')).toMatch(/gift_note = 7;\s+string door_code = 8;/);
  expect(git(clone, 'ls-tree', '-r', '--name-only', 'FETCH_HEAD').match(/\d+_add\w+(?=\.up)/g)).toEqual([
    '0003_add_gift_note',
    '0004_add_door_code',
  ]);
});
