import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGitea } from '../support/forges/gitea.js';
import { hostOn } from '../support/forges/hosting.js';
import { scratch } from '../support/repos.js';
import { editWorkspace, eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const checks = [{ name: 'ok', run: 'test -d .' }];

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

test('a stacked pull request that moves to the base is run by the CI that only listens there', async () => {
  const workflow =
    'name: ci\non: { pull_request: { branches: [main] } }\njobs: { test: { runs-on: any, steps: [{ run: "true" }] } }\n';
  const file = makeVisits({
    warehouse: { checks, ci: ['ci / test*'], parts: [{ name: 'table', paths: ['tables/**'] }] },
    files: { warehouse: { '.gitea/workflows/ci.yml': workflow } },
  });
  const { repos, writer, env } = await hostOn(gitea, file, ['tracker']);
  const { warehouse } = repos;
  await gitea.call(gitea.admin, 'PATCH', warehouse.path, { has_actions: true });
  const listJobs = async (number) =>
    gitea.call(writer, 'GET', `${warehouse.path}/commits/${(await warehouse.pull(number)).head.sha}/statuses`);
  const service = await serve(file, { env });
  await service.run(ADD_CAMPAIGN);
  await eventually(async () => (await listJobs(1)).length);
  expect(await listJobs(2)).toEqual([]);

  // While its job is pending, an update of Fieldwork's may make it a draft again, which Gitea will not merge.
  await eventually(async () => {
    await gitea.call(writer, 'PATCH', `${warehouse.path}/pulls/1`, { title: 'Ready' });
    return gitea.call(writer, 'POST', `${warehouse.path}/pulls/1/merge`, { Do: 'squash' }).then(
      () => true,
      () => false,
    );
  });

  await eventually(async () => (await listJobs(2)).length);
  expect((await warehouse.pull(2)).base.ref).toBe('main');
});

test('a pull request that someone else moves to another base gets one commit, for CI to run on', async () => {
  const file = makeVisits({ tracker: { checks }, warehouse: { checks, ci: ['test'] } });
  const { repos, writer, env } = await hostOn(gitea, file, ['tracker']);
  const { path, pull, setStatus } = repos.warehouse;
  await gitea.call(writer, 'POST', `${path}/branches`, { new_branch_name: 'next' });
  await (await serve(file, { env })).run(ADD_CAMPAIGN);
  const { head } = await pull(1);

  await gitea.call(writer, 'PATCH', `${path}/pulls/1`, { base: 'next' });

  await eventually(async () => (await pull(1)).head.sha !== head.sha);
  const { sha } = (await pull(1)).head;
  await setStatus(sha, { name: 'test', state: 'success' });
  await eventually(async () => !(await pull(1)).draft);
  expect(await pull(1)).toMatchObject({ head: { sha }, base: { ref: 'next' } });
});

test('a skipped job holds no pull request back, and verifies nothing until it has run', async () => {
  const file = makeVisits({ tracker: { checks }, warehouse: { checks, ci: ['test'] } });
  const { repos, env } = await hostOn(gitea, file, ['tracker']);
  const { pull, setStatus } = repos.warehouse;
  const service = await serve(file, { env });
  const { runId } = await service.run(ADD_CAMPAIGN);
  const { head, draft } = await pull(1);
  expect(draft).toBe(true);

  await setStatus(head.sha, { name: 'test', state: 'skipped' });

  await eventually(async () => /Not verified.*ci:test.*It was skipped/s.test((await pull(1)).body));
  expect((await pull(1)).draft).toBe(false);
  await setStatus(head.sha, { name: 'test', state: 'success' });
  await eventually(async () => (await service.fieldwork.status(runId)).verified);
});

test('git and the API both get the token that a command prints, and a new one when it is refused', async () => {
  const file = makeVisits({ tracker: { checks }, warehouse: { checks } });
  const { repos, writer, env } = await hostOn(gitea, file, ['tracker']);
  editWorkspace(file, (workspace) => Object.assign(workspace.repos[1], { url: repos.warehouse.url }));
  const expired = join(scratch(), 'expired');
  writeFileSync(expired, 'an-expired-token');
  const command = `{ cat ${expired} && rm ${expired}; } || echo ${env.GITEA_TOKEN}`;
  const service = await serve(file, { env: { GITEA_TOKEN_COMMAND: command } });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({ verified: true, repos: [{}, { pullRequest: { number: 1 } }] });
  expect(() => rmSync(expired)).toThrow('ENOENT');
  await repos.warehouse.merge(writer, 1);
  expect(await service.fieldwork.temporal.workflow.result(`${result.runId}/pull-requests`)).toMatchObject([
    { state: 'merged', editedLines: 0 },
  ]);
});
