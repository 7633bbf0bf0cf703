import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toFollowId } from '../../../contracts/follow.js';
import { countTokens } from '../../../contracts/result.js';
import { fieldwork, fieldworkJson, makeWorkspace, requestFor } from '../../cli/fixture.js';
import { HOUR, merged, usage } from '../../cli/stats-fixture.js';
import { agreeable } from '../../support/scripts.js';
import { eventually, serve } from '../../support/service.js';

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
