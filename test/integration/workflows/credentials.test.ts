import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/endpoint.js';
import { scratch } from '../../support/repos.js';
import { agreeable, finish } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const STAGING = 'warehouse/models/stg_visits.sql';
const gates = [{ credentials: true, action: 'approve', reason: 'Live warehouse' }];

/** It edits the staging model, tries the check on its edit, and finishes. */
function script(request) {
  if (!request.sites.some(({ file }) => file === STAGING)) return agreeable(request);
  const edit = call('replace', { path: STAGING, old: 'campaign,', new: 'lower(campaign) AS campaign,' });
  return request.turn ? [finish(request)] : [edit, call('check', { name: 'warehouse/live' })];
}

function withLiveCheck() {
  const seen = join(scratch(), 'seen');
  const checks = [{ name: 'live', run: `cat models/stg_visits.sql >> ${seen}`, env: ['WAREHOUSE_PASSWORD'] }];
  return { seen, file: makeVisits({ warehouse: { checks }, gates }) };
}

test("a model's code meets credentials only once a person has approved that very diff", async () => {
  const { seen, file } = withLiveCheck();
  const service = await serve(file, { script });

  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);

  expect(waitingFor).toMatchObject({ kind: 'approval', plan: expect.stringContaining('+    lower(campaign)') });
  expect(waitingFor.reasons).toEqual([expect.stringMatching(/^Live warehouse \(credentials for a model's code/)]);
  expect(service.requests.flatMap(({ results }) => results)).toContainEqual(expect.stringContaining('has credentials'));
  expect(existsSync(seen)).toBe(false);
  await service.fieldwork.approve(runId, { by: 'Ann' });
  expect((await service.fieldwork.wait(runId)).status).toBe('succeeded');
  expect(readFileSync(seen, 'utf8')).toContain('lower(campaign)');
});

test('a rejection ends the run with nothing run or published, while a draft by code alone needs no approval', async () => {
  const { seen, file } = withLiveCheck();
  const service = await serve(file, { script });
  const { runId } = await service.run(ADD_CAMPAIGN);

  await service.fieldwork.reject(runId, { by: 'Ann' });

  expect(await service.fieldwork.wait(runId)).toMatchObject({ status: 'blocked', repos: [] });
  expect(existsSync(seen)).toBe(false);
  expect((await (await serve(file)).run(ADD_CAMPAIGN)).status).toBe('succeeded');
});

test('a push to a remote, where CI may run it, waits for approval too', async () => {
  const file = makeVisits({ gates });
  const service = await serve(file, { script });
  editWorkspace(file, ({ repos }) => Object.assign(repos[1], { url: `file://${service.folder}/warehouse` }));

  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);

  expect([waitingFor.kind, service.branches('warehouse')]).toEqual(['approval', []]);
  await service.fieldwork.approve(runId, { by: 'Ann' });
  await service.fieldwork.wait(runId);
  expect(service.branches('warehouse')).toHaveLength(1);
});

test("in a batch, set-up never runs on an earlier run's branch", async () => {
  const seen = join(scratch(), 'seen');
  const warehouse = { setup: `cat models/stg_visits.sql >> ${seen}`, checks: [{ name: 'ok', run: 'test -d .' }] };
  const { fieldwork, workspace } = await serve(makeVisits({ warehouse, tracker: { checks: warehouse.checks } }));
  const requests = [ADD_CAMPAIGN, { ...ADD_CAMPAIGN, fields: [{ name: 'medium' }] }];

  const results = await fieldwork.waitForBatch(await fieldwork.startBatch({ workspace, requests }));

  expect(results.map(({ verified }) => verified)).toEqual([true, true]);
  expect(readFileSync(seen, 'utf8')).toContain('referrer');
  expect(readFileSync(seen, 'utf8')).not.toContain('campaign');
});
