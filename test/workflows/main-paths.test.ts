/** One run down each main path, so that `npm test` catches a broken workflow. The rest are in integration/workflows. */
import { expect, test } from 'vitest';
import { call } from '../support/endpoint.js';
import { ADD_SHELF, LONG_LOANS, makeLibrary } from '../support/loans.js';
import { agreeable, finish, isReader, report } from '../support/scripts.js';
import { serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const FCT = 'warehouse/models/fct_visits.sql';
const who = (requests) => requests.map(({ specialist }) => specialist);
const adding = (name, more) => ({ ...ADD_CAMPAIGN, fields: [{ name, type: 'string' }], ...more });

test('in a batch, requests on one entity stack, and one failure stops no other', async () => {
  const service = await serve(makeVisits());
  const { fieldwork, workspace } = service;
  const requests = [adding('campaign'), adding('broken', { like: 'nowhere' }), adding('medium', { entity: 'Visit' })];

  const [first, refused, second] = await fieldwork.waitForBatch(await fieldwork.startBatch({ workspace, requests }));

  expect([first.status, refused.status, second.status]).toEqual(['succeeded', 'failed', 'succeeded']);
  expect(refused.summary).toMatch(/^like: /);
  expect(second.repos).toMatchObject(first.repos.map(({ branch, commit }) => ({ baseBranch: branch, base: commit })));
  expect(service.show(second, 'tracker/proto/visits.proto')).toMatch(/campaign = 6;\s+string medium = 7;/);
});

test('a failure that names no file goes to validation, which names the file for its owner', async () => {
  const run =
    '! grep -q campaign models/fct_visits.sql || grep -q "AS campaign" models/fct_visits.sql || { echo "error: not trimmed"; exit 1; }';
  const service = await serve(makeVisits({ warehouse: { checks: [{ name: 'rules', run }] } }), {
    script(request) {
      if (request.specialist === 'validation')
        return [report('The mart.', [{ path: FCT, line: 4, message: 'Trim it.' }])];
      if (isReader(request) || !request.brief.includes('Trim it.')) return agreeable(request);
      return [
        call('replace', { path: FCT, old: 'campaign,', new: 'trim(campaign) AS campaign,' }),
        call('check', { name: 'warehouse/rules' }),
        finish(request, () => true),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({ status: 'succeeded', checks: [{ outcome: 'passed' }] });
  expect(who(service.requests.filter(({ brief }) => brief.includes('error: not trimmed')))).toEqual([
    'validation',
    'transformation',
  ]);
});

test('dropping an edit needs no model, though the run had one', async () => {
  const service = await serve(makeLibrary({ specialists: 'all' }), { script: agreeable, worker: false });
  const worker = await service.addWorker();
  const { runId, usage } = await service.run(ADD_SHELF);
  await worker.stop();
  await service.addWorker({ FIELDWORK_MODEL: undefined });

  await service.fieldwork.revise(runId, { drop: [LONG_LOANS] });

  expect(usage.modelCalls).toBeGreaterThan(0);
  expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', usage });
});
