import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fieldwork, fieldworkJson } from '../cli/fixture.js';
import { startGitea } from '../support/forges/gitea.js';
import { ADD_SHELF, commitOn, LIBRARY, LONG_LOANS, makeLibrary, STAGING } from '../support/loans.js';
import { git, writeFiles } from '../support/repos.js';
import { editWorkspace, eventually, serve } from '../support/service.js';

const SCHEMA = 'models:\n  - name: stg_desk__loan\n    columns:\n      - name: loan_id\n      - name: branch\n';

test('the report leads to revise, which the embedded host carries out, and learn hears of it', async () => {
  const folder = join(makeLibrary({ files: { 'models/schema.yml': SCHEMA } }), '..');
  writeFiles(folder, { 'request.json': JSON.stringify(ADD_SHELF) });
  const { stdout } = await fieldwork(folder, ['run', 'request.json']);
  const [, runId] = /^ {2}fieldwork revise (\S+) --drop PATH/m.exec(stdout);

  expect(await fieldwork(folder, ['revise', 'add-shelf', '--drop', `${LONG_LOANS}:1`])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("the file's edits are at 4"),
  });
  expect(await fieldwork(folder, ['revise', runId, 'make', 'it', 'shorter'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Words need a model'),
  });
  const flags = ['--drop', `dw/${LONG_LOANS}:4`, '--drop', 'models/schema.yml'];
  expect(await fieldworkJson(folder, ['revise', runId, ...flags])).toMatchObject({
    status: 0,
    json: { status: 'succeeded', verified: true, repos: [{ branch: `fieldwork/${runId}` }] },
  });

  expect((await fieldwork(folder, ['diff', runId])).stdout.match(/(?<=^\+\+\+ b\/dw\/).*/gm)).toEqual([
    STAGING,
    'tables/loan.sql',
  ]);
  expect((await fieldworkJson(folder, ['list'])).json).toMatchObject([{ runId, status: 'succeeded' }]);
  expect((await fieldwork(folder, ['learn'])).stdout).toContain(`A person dropped the edit to \`dw/${LONG_LOANS}`);
  expect(await fieldwork(folder, ['replay', runId])).toMatchObject({ status: 0 });
});

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

test("a followed pull request gets a revision on top of a person's commit, and is followed to its merge", async () => {
  const [bot, writer] = [await gitea.createUser('bot'), await gitea.createUser('writer')];
  const file = makeLibrary({ files: { 'models/schema.yml': SCHEMA }, follow: '1s' });
  const clone = join(file, '../dw');
  const repo = await gitea.createRepo('keeper', 'dw', { writers: [bot, writer], readers: [] });
  git(clone, 'remote', 'add', 'origin', repo.pushUrl(writer));
  git(clone, 'push', '-q', 'origin', 'main');
  await repo.received('main', git(clone, 'rev-parse', 'HEAD'));
  editWorkspace(file, ({ repos }) => Object.assign(repos[0], { url: repo.pushUrl(bot), forge: 'gitea' }));
  const service = await serve(file, { env: { GITEA_TOKEN: bot.token } });
  const { runId, repos } = await service.run(ADD_SHELF);
  const [{ branch, pullRequest }] = repos;
  const revise = async (revision) => service.wait((await service.fieldwork.revise(runId, revision)).runId);
  const listChanged = () => {
    git(clone, 'fetch', '-q', 'origin');
    return git(clone, 'diff', '--name-only', 'main', `origin/${branch}`).split('\n');
  };

  listChanged();
  const theirs = commitOn(clone, branch, { [LONG_LOANS]: LIBRARY[LONG_LOANS] });
  git(clone, 'push', '-q', 'origin', branch);
  const followed = await eventually(async () => {
    const now = await service.fieldwork.status(runId);
    return now.repos[0].commit === theirs && now.verified && now;
  });
  expect(followed).toMatchObject({ status: 'succeeded', lessons: [{ rule: 'drop', path: LONG_LOANS }] });

  const revised = await revise({ drop: ['models/schema.yml'] });

  expect(revised).toMatchObject({ status: 'succeeded', verified: true, repos: [{ branch, pullRequest }] });
  expect(listChanged()).toEqual([STAGING, 'tables/loan.sql']);
  expect(git(clone, 'rev-parse', `origin/${branch}^`)).toBe(theirs);

  const broken = await revise({ take: [LONG_LOANS], drop: [STAGING] });
  expect(broken.status).toBe('needs-attention');
  expect(await repo.pull(1)).toMatchObject({ draft: true, body: expect.stringContaining('shelf is no column there') });

  await revise({ take: [STAGING] });
  const resumed = await service.wait((await service.fieldwork.resume(runId)).runId);
  expect(resumed).toMatchObject({ status: 'succeeded', repos: [{ branch, pullRequest }] });
  expect(await repo.pulls()).toMatchObject([{ draft: false }]);

  await repo.merge(writer, 1, 'squash');
  await expect(revise({ drop: [LONG_LOANS] })).rejects.toThrow('is merged');
  expect(await service.fieldwork.temporal.workflow.result(`${runId}/pull-requests`)).toMatchObject([
    { state: 'merged', editedLines: 1 },
  ]);
});
