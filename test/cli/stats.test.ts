import { join } from 'node:path';
import { expect, test } from 'vitest';
import { summarise } from '../../cli/stats/summarise.js';
import { toFollowId } from '../../contracts/follow.js';
import { countTokens, NO_USAGE } from '../../contracts/result.js';
import { agreeable } from '../support/scripts.js';
import { eventually, serve } from '../support/service.js';
import { fieldwork, fieldworkJson, makeWorkspace, requestFor } from './fixture.js';

const HOUR = 3_600_000;
const usage = (inputTokens) => ({ modelCalls: 1, inputTokens, cachedTokens: 0, outputTokens: 10 });
const merged = (editedLines, hours = 1) => ({
  state: 'merged',
  lines: 10,
  editedLines,
  mergedAt: new Date(hours * HOUR).toISOString(),
});
const record = ({ result, ...more }) => ({
  result: { template: 'backfill', status: 'succeeded', usageBySpecialist: {}, sites: [], lessons: [], ...result },
  requestedAt: 0,
  landings: [],
  usage: NO_USAGE,
  ...more,
});

test('a fifth of the lines is not significant; more is, and a closed pull request counts against', () => {
  const landings = [merged(0), merged(2), merged(3), merged(undefined), { state: 'closed' }, { state: 'open' }];
  expect(summarise([record({ landings })]).pullRequests).toEqual({
    open: 1,
    merged: 4,
    closed: 1,
    withoutSignificantEdits: 2,
    share: 0.4,
  });
});

test('with nothing merged or closed, there is no share and no time to merge', () => {
  expect(summarise([record({ landings: [{ state: 'open' }] })])).toMatchObject({
    pullRequests: { share: null },
    secondsToMerge: { runs: 0, median: null, p90: null },
  });
});

test('a change has merged when its last pull request has', () => {
  const stats = summarise([
    record({ publishedAt: 60_000, landings: [merged(0, 1), merged(0, 5)] }),
    record({ publishedAt: 10_000, landings: [merged(0, 1), { state: 'open' }] }),
    record({ publishedAt: 20_000 }),
    record({}),
  ]);
  expect(stats.secondsToBranch).toEqual({ runs: 3, median: 20, p90: 60 });
  expect(stats.secondsToMerge).toEqual({ runs: 1, median: 5 * 3600, p90: 5 * 3600 });
});

test("a specialist's tokens and failures are summed over its data sources", () => {
  const result = {
    status: 'needs-attention',
    usageBySpecialist: { 'population:kafka': usage(100), 'population:rest': usage(200), review: usage(50) },
    sites: [
      { owner: 'population:rest', outcome: 'open' },
      { owner: 'schema', outcome: 'changed' },
      { outcome: 'open' },
    ],
    lessons: [
      { kind: 'check', specialist: 'population' },
      { kind: 'finding', specialist: 'schema' },
      { kind: 'correction' },
    ],
  };
  const { specialists, templates } = summarise([
    record({ result, usage: usage(370) }),
    record({ result: { status: 'failed' } }),
  ]);
  expect(specialists).toMatchObject([
    { specialist: 'population', runs: 1, modelCalls: 2, tokens: 320, failedChecks: 1, findings: 0, openSites: 1 },
    { specialist: 'review', tokens: 60 },
    { specialist: 'schema', tokens: 0, findings: 1, openSites: 0 },
  ]);
  expect(templates).toMatchObject([{ template: 'backfill', runs: 2, needsAttention: 1, failed: 1, tokens: 380 }]);
});

test('stats counts each run once, leaves out dry runs and bad input, and reads what became of pull requests', async () => {
  const folder = makeWorkspace({ repo: { checks: [] } });
  const service = await serve(join(folder, 'fieldwork.yaml'), { script: agreeable });
  await service.run(requestFor('lane'), { dryRun: true });
  await expect(service.run({ ...requestFor('dock'), colour: 'red' })).rejects.toThrow('colour');
  const result = await service.run(requestFor('depot'));
  await service.run(requestFor('depot'));
  const landings = [{ ...merged(1), mergedAt: new Date(Date.now() + 2 * HOUR).toISOString() }, merged(9)];
  const follower = await service.fieldwork.temporal.workflow.start('following', {
    workflowId: toFollowId(result.runId),
    taskQueue: 'nobody',
    memo: { following: { landings }, progress: { usage: usage(countTokens(result.usage)) } },
  });
  await follower.terminate();
  await eventually(async () => (await service.fieldwork.list({ workspace: service.workspace })).length === 3);

  const args = ['stats', '--workspace', 'fieldwork.yaml'];
  const { json } = await fieldworkJson(folder, args, { env: service.env });
  expect(json).toMatchObject({
    runs: 1,
    tokens: countTokens(result.usage) + 10,
    pullRequests: { share: 0.5 },
    secondsToBranch: { runs: 1 },
    templates: [{ template: 'field-onboarding', runs: 1, succeeded: 1 }],
  });
  expect(json.specialists).toContainEqual(expect.objectContaining({ specialist: 'review', modelCalls: 1 }));
  const { stdout } = await fieldwork(folder, args, { env: service.env });
  expect(stdout).toContain('Landed without significant edits: 50% (1 of 2)');
  expect(stdout).toMatch(/^merge +1 +2 h/m);
});

test('each specialist calls its own model, and the money is reported beside the tokens', async () => {
  const folder = makeWorkspace({ repo: { checks: [] } });
  const env = {
    FIELDWORK_MODEL_BY_SPECIALIST: 'review=careful',
    FIELDWORK_MODEL_EFFORT_BY_SPECIALIST: 'review=high',
    FIELDWORK_MODEL_PRICES: 'careful=1000/100/5000',
  };
  const service = await serve(join(folder, 'fieldwork.yaml'), { script: agreeable, env });
  const { runId, usage: total, usageBySpecialist } = await service.run(requestFor('depot'));

  const calls = service.requests.map(({ specialist, body }) => [specialist, body.model, body.reasoning_effort]);
  expect(calls.filter(([, model]) => model !== 'scripted')).toEqual([['review', 'careful', 'high']]);
  expect([total.dollars, usageBySpecialist.review.dollars]).toEqual([0.114, 0.114]);
  const money = `${total.modelCalls > 1 ? 'at least ' : ''}$0.11`;
  const show = async (...args) => (await fieldwork(folder, args, { env: service.env })).stdout;
  expect(await show('status', runId)).toContain(` out, ${money}`);
  await eventually(async () => (await service.fieldwork.list({ workspace: service.workspace })).length === 1);
  const stats = await show('stats', '--workspace', 'fieldwork.yaml');
  expect(stats).toContain(`Cost: ${money}.`);
  expect(stats).toMatch(/^review +1 +1 +110 +\$0\.11 /m);
});
