import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { commit, git, makeRepo, scratch } from '../../support/repos.js';
import { agreeable } from '../../support/scripts.js';
import { editWorkspace, eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

const HOLD = { action: 'approve', reason: 'Audited table' };
const FINE = { checks: [{ name: 'fine', run: 'true' }] };
const UNCONFINED = expect.stringContaining('unconfined');
const PROTO = 'proto/visits.proto';

/** A service whose runs have pinned their bases and workspace when `during` is called. */
async function serveHeld(settings = {}, options = {}) {
  const file = makeVisits({ gates: [HOLD], tracker: FINE, warehouse: FINE, ...settings });
  const service = await serve(file, options);
  const [tracker, warehouse] = ['tracker', 'warehouse'].map((name) => join(service.folder, name));
  async function release(runId) {
    await service.fieldwork.approve(runId, { by: 'A' });
    return service.wait(runId);
  }
  async function runWhile(during, request = ADD_CAMPAIGN) {
    const { runId, status } = await service.run(request);
    expect(status).toBe('waiting');
    await during(runId);
    return release(runId);
  }
  const resume = async ({ runId }) => service.wait((await service.fieldwork.resume(runId)).runId);
  return { ...service, tracker, warehouse, release, runWhile, resume, edit: (change) => editWorkspace(file, change) };
}

const head = (dir, name = 'main') => git(dir, 'rev-parse', name);
const listOpen = ({ sites }) => sites.filter(({ outcome }) => outcome === 'open').map(({ path }) => path);

async function listSteps({ fieldwork }, runId) {
  const { events } = await fieldwork.temporal.workflow.getHandle(runId).fetchHistory();
  return events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
}

test('a commit that the base drops does not come back, on a new branch or on one that is published', async () => {
  const service = await serveHeld({}, { script: agreeable });
  const { tracker } = service;
  commit(tracker, { 'older.txt': 'A mistake.' });
  commit(tracker, { 'secret.txt': 'A mistake.' });
  const expectOnMain = (result, lacking) => {
    const [{ branch, base }] = result.repos;
    expect(result).toMatchObject({ status: 'succeeded', verified: true });
    expect([base, head(tracker, `${branch}^`), service.branches('tracker')]).toEqual([head(tracker), base, [branch]]);
    expect(git(tracker, 'ls-tree', '-r', '--name-only', branch)).not.toContain(lacking);
  };

  const result = await service.runWhile(() => git(tracker, 'reset', '-q', '--hard', 'HEAD^'));

  expectOnMain(result, 'secret.txt');
  expect(result.warnings.join()).toMatch(/In tracker, main was rewritten during the run.*checked again/);
  expect(service.requests.filter(({ specialist }) => specialist === 'review')).toHaveLength(1);
  git(tracker, 'reset', '-q', '--hard', 'HEAD^');
  expectOnMain(await service.resume(result), 'older.txt');
});

test('on a base that moved forward, a conflict is drafted again, a new model is reached, and checks run again', async () => {
  const checks = [{ name: 'no-mark', run: '! { test -e mark && grep -rq campaign src; }' }];
  const service = await serveHeld({ tracker: { checks } });
  const proto = VISITS.tracker[PROTO].replace('device = 5;', 'device = 5;\n  string region = 6;');

  const result = await service.runWhile(() => {
    commit(service.tracker, { [PROTO]: proto, mark: '' });
    commit(service.warehouse, { 'models/recent.sql': 'SELECT\n    visit_id,\n    referrer\nFROM fct_visits\n' });
  });

  expect(service.show(result, `tracker/${PROTO}`)).toMatch(/(?=.*region = 6;).*campaign = 7;/s);
  expect(service.show(result, 'warehouse/models/recent.sql')).toContain('campaign');
  expect(result.repos.map(({ base }) => base)).toEqual([head(service.tracker), head(service.warehouse)]);
  expect(result).toMatchObject({
    status: 'needs-attention',
    summary: expect.stringContaining('tracker/no-mark fails'),
  });
  expect(listOpen(result)).toHaveLength(1);
});

test('a specialist is shown its edit that conflicted, and the review reads the new diff', async () => {
  const service = await serveHeld({}, { script: agreeable });
  const proto = VISITS.tracker[PROTO].replace('device = 5;', 'device = 5;\n  string region = 6;');

  const result = await service.runWhile(() => commit(service.tracker, { [PROTO]: proto }));

  expect(result).toMatchObject({ status: 'succeeded', verified: true });
  const briefs = service.requests.filter(({ specialist }) => specialist === 'schema').map(({ brief }) => brief);
  expect(briefs.at(-1)).toMatch(/before the base moved.*\n\+ +string campaign.*base changed/s);
  expect(service.requests.filter(({ specialist }) => specialist === 'review')).toHaveLength(2);
});

test.each([
  ['gains commits', '', 'succeeded', /keeps moving/, 3],
  ['is rewritten', '--amend', 'failed', /rewritten again.*nothing was published/, 6],
])('a run ends though its base %s at every check', async (_, flag, status, words, tries) => {
  const service = await serveHeld({ gates: [] });
  const run = `git -C ${service.tracker} -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty ${flag} -m "$$"`;
  service.edit(({ repos }) => Object.assign(repos[0], { checks: [{ name: 'moves', run }] }));
  commit(service.tracker, {});

  const result = await service.run(ADD_CAMPAIGN);

  expect([result.status, [result.summary, ...result.warnings].join()]).toEqual([status, expect.stringMatching(words)]);
  expect((await listSteps(service, result.runId)).filter((name) => name === 'publish')).toHaveLength(tries);
  expect(service.branches('tracker')).toHaveLength(status === 'succeeded' ? 1 : 0);
});

test('a base that is gone ends the run at once, and resume goes onto the one that is named instead', async () => {
  const service = await serveHeld();

  const result = await service.runWhile(() => git(service.warehouse, 'branch', '-m', 'main', 'develop'));

  expect(result).toMatchObject({ status: 'failed', repos: [] });
  expect(result.summary).toMatch(/^In warehouse, the base branch main is gone, so nothing was published/);
  expect(service.branches('tracker')).toEqual([]);
  service.edit(({ repos }) => Object.assign(repos[1], { base: 'develop' }));
  expect(await service.resume(result)).toMatchObject({ status: 'succeeded', repos: [{}, { baseBranch: 'develop' }] });
});

test('an unmoved base costs one listing, and one that has gained the whole change gets no branch', async () => {
  const service = await serveHeld();
  const trace = join(scratch(), 'trace');
  const first = await service.runWhile(() => vi.stubEnv('GIT_TRACE', trace));
  vi.unstubAllEnvs();
  const sincePush = readFileSync(trace, 'utf8')
    .split('built-in: git push')[0]
    .split('built-in: git ls-remote')
    .slice(1);
  expect(sincePush.slice(-2).join()).not.toMatch(/git (fetch|merge)/);
  expect(readFileSync(trace, 'utf8').split('built-in: git push').slice(1).join()).not.toContain('git ls-remote');
  expect((await listSteps(service, first.runId)).slice(-3)).toEqual(['readGates', 'publish', 'conclude']);
  commit(service.tracker, { 'README.md': 'The base moves.' });

  const again = await service.runWhile(() => {
    for (const { name, branch } of first.repos) git(join(service.folder, name), 'merge', '-q', '--no-edit', branch);
  });

  expect(again).toMatchObject({ status: 'exists', repos: [] });
  expect(head(service.tracker, first.repos[0].branch)).toBe(first.repos[0].commit);
});

test('a base that gains the edits leaves open what was open', async () => {
  const service = await serveHeld({ warehouse: { ...FINE, protect: ['docs/**'] } });
  const first = await service.runWhile(() => {});
  commit(service.tracker, { 'README.md': 'The base moves.' });

  const again = await service.runWhile(() => {
    for (const { name, branch } of first.repos) git(join(service.folder, name), 'merge', '-q', '--no-edit', branch);
  });

  expect(again).toMatchObject({ status: 'needs-attention', summary: expect.stringMatching(/gained.*docs\/visits/) });
  expect(listOpen(again)).toEqual(['docs/visits.md']);
});

/** With a third repository, which no request here changes. */
async function serveWithReports() {
  const service = await serveHeld();
  const reports = makeRepo(
    { 'models/pages.sql': 'SELECT page_count FROM stg_visits\n' },
    join(service.folder, 'reports'),
  );
  service.edit(({ repos }) => repos.push({ name: 'reports', url: `file://${reports}`, ...FINE }));
  return { ...service, reports };
}

test('an unchanged repository that gains a reader blocks a removal, and one that gains a model is reached', async () => {
  const service = await serveWithReports();
  const gain = (path, sql) => () => commit(service.reports, { [path]: sql });

  const removal = await service.runWhile(
    gain('models/english.sql', "SELECT page_count FROM stg_visits WHERE locale = 'en'\n"),
    { template: 'remove-field', entity: 'visits', field: 'locale' },
  );
  expect(removal).toMatchObject({ status: 'blocked', summary: expect.stringContaining('reports/models/english.sql') });
  expect(service.branches('warehouse')).toEqual([]);

  const added = await service.runWhile(
    gain('models/recent.sql', 'SELECT\n    visit_id,\n    referrer\nFROM fct_visits\n'),
  );
  expect(service.show(added, 'reports/models/recent.sql')).toContain('campaign');
});

test.each([
  ['is busy with other things', (dir) => commit(dir, { 'models/one.sql': 'SELECT 1 AS one\n' }), undefined],
  ['has lost its base', (dir) => git(dir, 'branch', '-m', 'main', 'develop'), /main is gone, so nothing after/],
  ['cannot be reached', (dir) => renameSync(dir, `${dir}-away`), /cannot be read .*so nothing after/],
])('an unchanged repository that %s does not hold the run up', async (_, during, words) => {
  const service = await serveWithReports();

  const result = await service.runWhile(() => during(service.reports));

  expect(result).toMatchObject({ status: 'succeeded', verified: true });
  expect(result.warnings.filter((each) => each.startsWith('In reports'))).toEqual(
    words ? [expect.stringMatching(words)] : [],
  );
  expect((await listSteps(service, result.runId)).filter((name) => name === 'publish')).toHaveLength(1);
});

const READER = 'src/visits.py';
const SECOND_READER = VISITS.tracker[READER].replace(
  'DEVICES',
  `${VISITS.tracker[READER].replace(/.*def read_visit/s, '\ndef parse_visit')}\n\nDEVICES`,
);

test('a place that the base adds to a drafted file is drafted too, and a number that it takes is given up', async () => {
  const service = await serveHeld();
  const proto = VISITS.tracker[PROTO].replace('message Visit {', 'message Visit {\n  string region = 6;');

  const result = await service.runWhile(() => {});
  commit(service.tracker, { [READER]: SECOND_READER, [PROTO]: proto });
  const resumed = await service.resume(result);

  expect(resumed.warnings.join()).not.toContain('conflicted');
  expect(service.show(resumed, `tracker/${READER}`).match(/"campaign":/g)).toHaveLength(2);
  expect(service.show(resumed, `tracker/${PROTO}`)).toContain('campaign = 7;');
  expect(resumed.status).toBe('succeeded');
});

test("a place that the base adds to a specialist's file goes to that specialist", async () => {
  const service = await serveHeld({}, { script: agreeable });

  const { sites } = await service.runWhile(() => commit(service.tracker, { [READER]: SECOND_READER }));

  expect(sites.filter(({ path }) => path === READER)).toHaveLength(2);
  const asked = service.requests.filter((request) => request.sites.some(({ file }) => file === `tracker/${READER}`));
  expect(asked.at(-1).text).toContain('The base gained it during the run.');
});

test("under a person's commit, a dropped one stops the run until the branch is rebased", async () => {
  const service = await serveHeld({ gates: [] });
  const { tracker } = service;
  const dropped = commit(tracker, { 'secret.txt': 'A mistake.' });
  const first = await service.run(ADD_CAMPAIGN);
  const { branch } = first.repos[0];
  git(tracker, 'switch', '-q', branch);
  commit(tracker, { 'notes.md': 'Mine.' });
  git(tracker, 'branch', '-f', 'main', 'main^');

  expect(await service.resume(first)).toMatchObject({
    status: 'failed',
    summary: expect.stringContaining(`git rebase --onto main ${dropped.slice(0, 10)}`),
  });
  git(tracker, 'rebase', '-q', '--onto', 'main', dropped);
  git(tracker, 'switch', '-q', 'main');

  expect(await service.resume(first)).toMatchObject({
    status: 'succeeded',
    repos: [{ branch, base: head(tracker) }, {}],
  });
  expect(git(tracker, 'ls-tree', '--name-only', branch)).toMatch(/^(?!.*secret).*notes\.md/s);
});

test('a stacked run follows the branch below it, and does not publish what was dropped under that', async () => {
  const service = await serveHeld();
  const { fieldwork, workspace, tracker, warehouse } = service;
  commit(tracker, { 'secret.txt': 'A mistake.' });
  const requests = [ADD_CAMPAIGN, { ...ADD_CAMPAIGN, fields: [{ name: 'medium', type: 'string' }] }];
  const runIds = (await fieldwork.startBatch({ workspace, requests })).runs.map(({ id }) => id);
  async function awaitApproval(runId) {
    await eventually(async () => (await fieldwork.progress(runId).catch(() => ({}))).waitingFor);
  }
  await awaitApproval(runIds[0]);
  const lower = await service.release(runIds[0]);
  const { branch } = lower.repos[0];
  await awaitApproval(runIds[1]);
  git(tracker, 'reset', '-q', '--hard', 'HEAD^');
  git(warehouse, 'merge', '-q', '--squash', branch);
  commit(warehouse, {});
  git(warehouse, 'branch', '-D', branch);

  const stopped = await service.release(runIds[1]);

  expect([stopped.status, stopped.summary]).toEqual(['failed', expect.stringContaining('were dropped from main')]);
  await service.resume(lower);
  const upper = await service.resume(stopped);
  expect(upper).toMatchObject({
    status: 'succeeded',
    repos: [
      { baseBranch: branch, base: head(tracker, branch) },
      { baseBranch: 'main', base: head(warehouse) },
    ],
  });
  expect(git(tracker, 'ls-tree', '--name-only', upper.repos[0].branch)).not.toContain('secret.txt');
});

test('readOnly, a check, a protected file and a gate that are added during a run are honoured', async () => {
  const parts = [{ name: 'schema', paths: ['proto/**'] }];
  const service = await serveHeld({ tracker: { ...FINE, parts } });

  const result = await service.runWhile(() =>
    service.edit(({ repos: [tracker, warehouse], gates }) => {
      Object.assign(tracker, { readOnly: true, parts: [] });
      warehouse.checks = [...warehouse.checks, { name: 'strict', run: '! grep -rq campaign models' }];
      warehouse.protect = ['docs/**'];
      gates.push({ action: 'warn', reason: 'Quarter end' });
    }),
  );

  expect(service.branches('tracker')).toEqual([]);
  expect(result).toMatchObject({ status: 'needs-attention', patches: [{ repo: 'tracker' }] });
  expect(result.checks.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
    'fine passed',
    'fine passed',
    'strict failed',
  ]);
  expect(service.changed(result)).not.toContain('warehouse/docs/visits.md');
  expect(listOpen(result)).toContain('docs/visits.md');
  expect(result.warnings).toEqual([
    'Quarter end',
    UNCONFINED,
    expect.stringContaining('honoured: the gate "warn: Quarter end"'),
    expect.stringContaining(
      'honoured: readOnly in tracker, the check strict in warehouse, the protection of docs/** in warehouse.',
    ),
  ]);
});

test('what loosens the workspace is not taken, and is named until a resume takes it', async () => {
  const service = await serveHeld({
    tracker: { ...FINE, readOnly: true },
    warehouse: { ...FINE, protect: ['seeds/**'] },
  });

  const result = await service.runWhile(() =>
    service.edit((workspace) => {
      Object.assign(workspace.repos[0], { readOnly: false });
      Object.assign(workspace.repos[1], { checks: [], protect: [] });
      Object.assign(workspace, { budget: { turns: 1 }, follow: '5m' });
    }),
  );

  expect(result).toMatchObject({ verified: true, repos: [{ name: 'warehouse' }] });
  expect(result.warnings).toEqual([
    UNCONFINED,
    expect.stringContaining('not taken: budget, readOnly in tracker, checks in warehouse, protect in warehouse.'),
  ]);
  expect(await service.resume(result)).toMatchObject({ warnings: [UNCONFINED], repos: [{ name: 'tracker' }, {}] });
});

test.each([
  [
    'rejected',
    ({ fieldwork }, runId) => fieldwork.reject(runId, { by: 'B' }),
    /^B rejected it, so this execution published nothing\. .*still stands/,
  ],
  ['cancelled', ({ fieldwork }, runId) => fieldwork.cancel(runId), /^The run was cancelled\. .*still stands/],
  [
    'terminated',
    ({ fieldwork }, runId) => fieldwork.temporal.workflow.getHandle(runId).terminate('Enough'),
    /Enough\. It had published/,
  ],
])('a run that is reset and then %s names the branches that stand', async (_, end, words) => {
  const service = await serveHeld();
  const { temporal } = service.fieldwork;
  const { runId, repos } = await service.runWhile(() => {});
  const handle = temporal.workflow.getHandle(runId);
  const task = (await handle.fetchHistory()).events.filter((event) => event.workflowTaskCompletedEventAttributes)[1];
  await temporal.workflowService.resetWorkflowExecution({
    namespace: temporal.options.namespace,
    workflowExecution: { workflowId: runId, runId: (await handle.describe()).runId },
    workflowTaskFinishEventId: task.eventId,
    reason: 'To do it again.',
    requestId: randomUUID(),
  });
  await service.wait(runId);

  await end(service, runId);

  const { summary, otherBranches } = await service.fieldwork.wait(runId);
  expect(summary).toMatch(words);
  expect(summary).toContain(`${repos[0].branch} in tracker, ${repos[1].branch} in warehouse`);
  expect(otherBranches).toEqual(repos.map(({ name, branch, commit }) => ({ repo: name, branch, commit })));
});

test('a run that fails or times out names its branches, but for one that is merged', async () => {
  const service = await serveHeld();
  const { fieldwork, workspace, env, tracker, warehouse } = service;
  const first = await service.runWhile(() => {});
  const { runId, repos } = first;
  const args = [{ workspace, request: ADD_CAMPAIGN }];
  const options = { workflowId: runId, taskQueue: env.FIELDWORK_TASK_QUEUE, args, workflowRunTimeout: '1s' };
  await fieldwork.temporal.workflow.start('fieldOnboarding', options);
  expect((await fieldwork.wait(runId)).summary).toMatch(/timed out\. It had published .* in tracker, .* in warehouse/);

  git(tracker, 'merge', '-q', '--no-ff', '--no-edit', repos[0].branch);
  const failed = await service.runWhile(() => git(warehouse, 'branch', '-m', 'main', 'develop'));

  expect(failed).toMatchObject({ status: 'failed', otherBranches: [{ repo: 'warehouse', commit: repos[1].commit }] });
  expect(failed.summary).not.toContain('nothing was published');
});
