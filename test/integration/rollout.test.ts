import { execFile, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { copyExample } from '../../examples/copy.mjs';
import { call } from '../support/endpoint.js';
import { startGitea } from '../support/forges/gitea.js';
import { hostOn } from '../support/forges/hosting.js';
import { commit, git, scratch } from '../support/repos.js';
import { agreeable, finish } from '../support/scripts.js';
import { readYaml, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../support/visits.js';

const STAGING = 'models/stg_visits.sql';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

/** An update runs the example's real builds again. */
const eventually = (look) => vi.waitUntil(look, { timeout: 600_000, interval: 300 });

const isDraft = async (repo, number) => (await repo.pull(number)).title.startsWith('WIP');
const untilReady = (repo, number) => eventually(async () => !(await isDraft(repo, number)));

function onBranch({ clone }, branch, path) {
  git(clone, 'fetch', '-q', 'origin');
  return git(clone, 'show', `origin/${branch}:${path}`);
}

test('the rides example goes from drafts through red CI, a deployment, a release and a raised pin to all merged', async () => {
  const MIGRATION = 'migrations/V3__add_referral_code.sql';
  const file = copyExample('rides', join(scratch(), 'rides'));
  const { repos, writer, env } = await hostOn(gitea, file);
  const { protos, producer, analytics } = repos;
  const mend = { path: `analytics/${MIGRATION}`, old: 'add column', new: 'add column if not exists' };
  const service = await serve(file, {
    env,
    script: (request) =>
      request.text.includes('applied twice')
        ? [call('replace', mend), finish(request, () => true)]
        : agreeable(request),
  });
  const fieldwork = (...args) =>
    promisify(execFile)(process.execPath, ['dist/cli/main.js', ...args, '--workspace', file], {
      env: { ...process.env, ...service.env },
    });

  /** Does what the repository's workflow does, on the commit that a pull request has now. */
  async function runCi(number) {
    const { head } = await analytics.pull(number);
    git(analytics.clone, 'fetch', '-q', 'origin');
    git(analytics.clone, 'switch', '-q', '--detach', head.sha);
    const { status, stdout } = spawnSync('sh', ['ci/staging.sh'], { cwd: analytics.clone, encoding: 'utf8' });
    const state = status ? 'failure' : 'success';
    await analytics.setStatus(head.sha, { name: 'ci / staging (pull_request)', state, description: stdout });
    return state;
  }
  const untilMoved = (number, from) => eventually(async () => (await analytics.pull(number)).head.sha !== from);

  const result = await service.run(readYaml(join(dirname(file), 'requests/referral-code.yaml')));

  expect(result).toMatchObject({ status: 'succeeded', verified: false, proof: 'passed' });
  const drafts = () =>
    Promise.all([isDraft(protos, 1), isDraft(analytics, 1), isDraft(analytics, 2), isDraft(producer, 1)]);
  expect(await drafts()).toEqual([false, true, true, true]);
  expect((await producer.pull(1)).body).toMatch(
    /a release of protos.*1\. \[protos.*migration.*4\. producer \(this one\)/s,
  );
  const [migration, models] = result.repos[2].parts;
  expect((await analytics.pull(2)).base.ref).toBe(migration.branch);

  expect(await runCi(1)).toBe('failure');
  await untilMoved(1, migration.commit);
  await untilMoved(2, models.commit);
  expect(onBranch(analytics, models.branch, MIGRATION)).toContain('if not exists');
  expect(service.requests.find(({ text }) => text.includes('applied twice')).specialist).toBe('storage');
  expect([await runCi(1), await runCi(2)]).toEqual(['success', 'success']);
  await eventually(async () => (await service.fieldwork.status(result.runId)).verified);
  expect(await drafts()).toEqual([false, true, true, true]);

  await protos.merge(writer, 1, 'squash');
  await untilReady(analytics, 1);
  const { head } = await analytics.pull(2);
  await analytics.merge(writer, 1, 'squash');
  await untilMoved(2, head.sha);
  await eventually(async () => (await service.fieldwork.status(result.runId)).waitingFor);
  await runCi(2);
  expect((await fieldwork('status', result.runId)).stdout).toContain('waits for the deployment of analytics/migration');
  expect(await isDraft(analytics, 2)).toBe(true);
  expect((await fieldwork('approve', result.runId, '--by', 'Ann')).stdout).toContain('analytics/migration is deployed');
  await untilReady(analytics, 2);
  expect((await analytics.pull(2)).base.ref).toBe('main');
  await analytics.merge(writer, 2);

  const waits = async () => (await service.fieldwork.status(result.runId)).repos[1].waitsFor;
  await eventually(async () => String(await waits()) === 'a release of protos');
  expect(await isDraft(producer, 1)).toBe(true);
  git(protos.clone, 'pull', '-q', 'origin', 'main');
  git(protos.clone, 'tag', 'v1.2.0');
  git(protos.clone, 'push', '-q', 'origin', 'v1.2.0');
  await untilReady(producer, 1);
  expect(onBranch(producer, result.repos[1].branch, 'package.json')).toContain('protos#v1.2.0');
  await producer.merge(writer, 1);

  const landings = await service.fieldwork.temporal.workflow.result(`${result.runId}/pull-requests`);
  expect(landings.map(({ repo, part, state }) => [repo, part, state])).toEqual([
    ['protos', undefined, 'merged'],
    ['analytics', 'migration', 'merged'],
    ['analytics', undefined, 'merged'],
    ['producer', undefined, 'merged'],
  ]);
  expect(await service.fieldwork.status(result.runId)).toMatchObject({ verified: true, waitingFor: null });
}, 1_500_000);

test("a person's commit to an earlier part reaches the later, which waits for a patch and a deployment", async () => {
  const live = join(scratch(), 'live');
  const file = makeVisits({
    tracker: { readOnly: true, checks: [{ name: 'ok', run: 'test -d src' }] },
    warehouse: {
      checks: [{ name: 'ok', run: 'test -d models' }],
      labels: ['schema', 'part: {part}'],
      parts: [
        { name: 'table', paths: ['tables/**'], deployed: `echo $FIELDWORK_COMMIT > ${live}.asked; test -f ${live}` },
      ],
    },
    order: ['tracker', 'warehouse'],
  });
  const { repos, writer, env } = await hostOn(gitea, file, ['tracker']);
  const { warehouse } = repos;
  const service = await serve(file, { env });

  const result = await service.run(ADD_CAMPAIGN);

  const [table, rest] = result.repos[0].parts;
  expect((await warehouse.pull(1)).labels.map(({ name }) => name).sort()).toEqual(['part: table', 'schema']);
  git(warehouse.clone, 'fetch', '-q', 'origin');
  git(warehouse.clone, 'switch', '-q', table.branch);
  const theirs = commit(warehouse.clone, { [STAGING]: `-- Apply at night.\n${VISITS.warehouse[STAGING]}` });
  git(warehouse.clone, 'push', '-q', 'origin', table.branch);
  await eventually(async () => (await warehouse.pull(2)).head.sha !== rest.commit);
  expect(onBranch(warehouse, rest.branch, STAGING)).toMatch(/^-- Apply at night.*campaign/s);
  expect(git(warehouse.clone, 'rev-parse', `origin/${table.branch}`)).toBe(theirs);
  expect(await isDraft(warehouse, 1)).toBe(true);
  await eventually(async () => (await service.fieldwork.status(result.runId)).repos[0].commit !== rest.commit);
  expect(await service.fieldwork.start({ workspace: service.workspace, request: ADD_CAMPAIGN })).toMatchObject({
    joined: true,
  });
  await expect(service.fieldwork.resume(result.runId)).rejects.toThrow('have moved on');

  const tracker = join(service.folder, 'tracker');
  spawnSync('git', ['apply'], { cwd: tracker, input: result.patches[0].diff });
  commit(tracker, {});
  await untilReady(warehouse, 1);
  await warehouse.merge(writer, 1, 'rebase');
  await eventually(() => existsSync(`${live}.asked`));
  await eventually(async () => (await warehouse.pull(2)).base.ref === 'main');
  expect(await isDraft(warehouse, 2)).toBe(true);
  writeFileSync(live, '');
  await untilReady(warehouse, 2);
  expect((await warehouse.pull(2)).changed_files).toBe(3);
});

test("a person's mend closes an open site, and a red job on a merged part holds nothing back", async () => {
  const checks = [{ name: 'ok', run: 'test -d .' }];
  const warehouse = { checks, ci: 'build', protect: ['docs/**'], parts: [{ name: 'table', paths: ['tables/**'] }] };
  const file = makeVisits({ tracker: { checks }, warehouse });
  const { repos, writer, env } = await hostOn(gitea, file, ['tracker']);
  const { clone, setStatus } = repos.warehouse;
  const service = await serve(file, { env });
  const result = await service.run(ADD_CAMPAIGN);
  const [table, rest] = result.repos[1].parts;
  const now = () => service.fieldwork.status(result.runId);
  expect(result.status).toBe('needs-attention');

  git(clone, 'fetch', '-q', 'origin');
  git(clone, 'switch', '-q', rest.branch);
  const theirs = commit(clone, { 'docs/visits.md': `${VISITS.warehouse['docs/visits.md']}| campaign | Ours. |\n` });
  git(clone, 'push', '-q', 'origin', rest.branch);
  await eventually(async () => (await now()).status === 'succeeded');
  await setStatus(table.commit, { name: 'build', state: 'failure' });
  await eventually(async () => (await repos.warehouse.pull(2)).body.includes('**failed**'));
  await gitea.call(writer, 'PATCH', `${repos.warehouse.path}/pulls/1`, { title: 'Merged over a red job' });
  await repos.warehouse.merge(writer, 1, 'squash');
  await eventually(async () => (await repos.warehouse.pull(2)).head.sha !== theirs);
  await setStatus((await repos.warehouse.pull(2)).head.sha, { name: 'build', state: 'success' });

  await untilReady(repos.warehouse, 2);
  expect(onBranch(repos.warehouse, rest.branch, 'docs/visits.md')).toContain('Ours.');
});
