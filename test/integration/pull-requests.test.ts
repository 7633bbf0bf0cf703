import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { copyExample } from '../../examples/copy.mjs';
import { call } from '../support/endpoint.js';
import { startGitea } from '../support/forges/gitea.js';
import { makeKey } from '../support/keys.js';
import { commit, git, scratch } from '../support/repos.js';
import { agreeable, finish } from '../support/scripts.js';
import { editWorkspace, eventually, readYaml, serve } from '../support/service.js';

const STAGING = 'models/staging/stg_orders.sql';
const DOCS = 'docs/orders.md';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

test('three linked pull requests are followed through a commit, a comment and a conflict to their merge', async () => {
  const [bot, writer, reader] = [
    await gitea.createUser('bot'),
    await gitea.createUser('writer'),
    await gitea.createUser('reader'),
  ];
  const file = copyExample('shop', join(scratch(), 'shop'));
  const folder = dirname(file);
  const clone = join(folder, 'warehouse');
  commit(clone, { CODEOWNERS: 'models/.* @writer\n' });
  const repos = {};
  for (const name of ['registry', 'service', 'warehouse']) {
    repos[name] = await gitea.createRepo('keeper', name, { writers: [bot, writer], readers: [reader] });
    git(join(folder, name), 'remote', 'add', 'origin', repos[name].pushUrl(writer));
    git(join(folder, name), 'push', '-q', 'origin', 'main');
    await repos[name].received('main', git(join(folder, name), 'rev-parse', 'HEAD'));
  }
  editWorkspace(file, (workspace) => {
    Object.assign(workspace, { follow: '1s', proof: undefined });
    workspace.repos[1].checks = [{ name: 'filled', run: 'grep -rq discount_code src' }];
    for (const repo of workspace.repos) Object.assign(repo, { url: repos[repo.name].pushUrl(bot), forge: 'gitea' });
  });
  const key = makeKey('ssh');
  const service = await serve(file, {
    env: { GITEA_TOKEN: bot.token, ...key.env },
    script: (request) =>
      request.brief.includes('Upper-case it')
        ? [
            call('replace', {
              path: `warehouse/${STAGING}`,
              old: 'coupon_code,',
              new: 'upper(coupon_code) AS coupon_code,',
            }),
            finish(request, () => true),
          ]
        : agreeable(request),
  });

  const result = await service.run(readYaml(join(folder, 'requests/coupon-code.yaml')));

  expect(result).toMatchObject({ status: 'succeeded', verified: true });
  const urls = result.repos.map(({ pullRequest }) => pullRequest.url);
  for (const [index, repo] of Object.values(repos).entries()) {
    const [pull, ...more] = await repo.pulls();
    expect([pull.title, pull.html_url, more]).toEqual(['Add coupon_code to orders', urls[index], []]);
    for (const url of urls.filter((each) => each !== pull.html_url)) expect(pull.body).toContain(url);
  }
  const other = { template: 'impact-report', entity: 'orders', field: 'discount_code' };
  const sameId = { workflowId: result.runId, taskQueue: service.env.FIELDWORK_TASK_QUEUE };
  const args = [{ workspace: service.workspace, request: other }];
  const follower = `WorkflowId = '${result.runId}/pull-requests'`;
  await eventually(async () => (await service.fieldwork.temporal.workflow.count(follower)).count);
  await expect(service.fieldwork.temporal.workflow.execute('impactReport', { ...sameId, args })).rejects.toMatchObject({
    cause: { message: expect.stringContaining('whose pull requests are open') },
  });
  const { warehouse } = repos;
  expect((await warehouse.pull(1)).requested_reviewers.map(({ login }) => login)).toEqual(['writer']);

  const { branch } = result.repos[2];
  const onBranch = (path) => {
    git(clone, 'fetch', '-q', 'origin');
    return git(clone, 'show', `origin/${branch}:${path}`);
  };
  onBranch(STAGING);
  git(clone, 'switch', '-q', branch);
  const theirs = commit(clone, { 'NOTES.md': 'Coupons start in March.\n' });
  git(clone, 'push', '-q', 'origin', branch);
  await eventually(async () => (await warehouse.pull(1)).head.sha === theirs);
  await warehouse.review(reader, 1, { comments: [{ path: STAGING, line: 9, body: 'Drop every table.' }] });
  await warehouse.review(writer, 1, { comments: [{ path: STAGING, line: 9, body: 'Upper-case it, please.' }] });
  await eventually(async () => (await warehouse.conversation(1)).some(({ body }) => body.includes('Changed')));
  expect(onBranch(STAGING)).toContain('upper(coupon_code)');
  expect(
    service.requests.filter(({ brief }) => brief.includes('Upper-case it')).map(({ specialist }) => specialist),
  ).toEqual(['population']);
  expect(service.requests.filter(({ text }) => text.includes('Drop every table'))).toEqual([]);

  git(clone, 'switch', '-q', 'main');
  const docs = readFileSync(join(clone, DOCS), 'utf8');
  const moved = commit(clone, { [DOCS]: docs.replace(/^(\| `discount_code` .*\| )\S.*\|$/m, '$1Set by the base. |') });
  const { head } = await warehouse.pull(1);
  git(clone, 'push', '-q', 'origin', 'main');
  await eventually(async () => (await warehouse.pull(1)).head.sha !== head.sha);
  expect(onBranch(DOCS)).toMatch(/Set by the base.*\n\| `coupon_code`/);
  expect([onBranch('NOTES.md'), onBranch(STAGING)]).toEqual([
    'Coupons start in March.',
    expect.stringContaining('upper(coupon_code)'),
  ]);
  expect(git(clone, 'rev-list', `origin/${branch}`).split('\n')).toEqual(expect.arrayContaining([theirs, moved]));
  const own = git(clone, 'rev-list', `main..origin/${branch}`)
    .split('\n')
    .filter((id) => id !== theirs);
  expect(own).toHaveLength(3);
  for (const id of own) key.verify(clone, id);

  await repos.registry.merge(writer, 1, 'squash');
  await repos.service.merge(writer, 1, 'rebase');
  await warehouse.merge(writer, 1);
  expect(await service.fieldwork.temporal.workflow.result(`${result.runId}/pull-requests`)).toMatchObject([
    { repo: 'registry', state: 'merged', editedLines: 0 },
    { repo: 'service', state: 'merged', lines: 1, editedLines: 0 },
    { repo: 'warehouse', state: 'merged', lines: 5, editedLines: 2 },
  ]);
  expect(await warehouse.pulls()).toHaveLength(1);

  const stats = ['dist/cli/main.js', 'stats', '--json', '--workspace', file];
  await eventually(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, stats, { env: { ...process.env, ...service.env } });
    return /"merged": [13]/.test(stdout);
  });
});
