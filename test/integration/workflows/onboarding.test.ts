import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { call } from '../../support/endpoint.js';
import { makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { agreeable, finish, isReader } from '../../support/scripts.js';
import { serve } from '../../support/service.js';

function serveRepo(files, options?) {
  const folder = scratch();
  makeRepo(files, join(folder, 'dw'));
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'post', repos: [{ name: 'dw', url: 'dw' }] }) });
  return serve(join(folder, 'fieldwork.yaml'), options);
}

const FILES = {
  'migrations/1_parcels.sql': 'CREATE TABLE raw_parcels (\n  parcel_id BIGINT\n);\n',
  'migrations/2_grams.sql': 'ALTER TABLE raw_parcels ADD COLUMN grams INTEGER;\n',
  'models/stg_parcels.sql': 'select\n  parcel_id,\n  grams\nfrom raw_parcels\n',
  'load.py': 'TABLES = [\n    "raw_parcels",\n]\n',
};
const CLAIMS = { template: 'onboard-table', table: 'raw_claims', like: 'raw_parcels', fields: [{ name: 'reason' }] };
const listOpen = ({ sites }) => sites.filter(({ outcome }) => outcome === 'open').map(({ reason }) => reason);

test('a table is onboarded with no model, with the verdict as evidence, and then exists', async () => {
  const service = await serveRepo(FILES);
  const result = await service.run(CLAIMS);
  expect({ status: result.status, open: listOpen(result) }).toEqual({ status: 'succeeded', open: [] });
  expect(service.changed(result)).toEqual([
    'dw/load.py',
    'dw/migrations/3_add_raw_claims.sql',
    'dw/models/stg_claims.sql',
  ]);
  expect(result.evidence).toContainEqual(
    expect.objectContaining({ outcome: 'passed', text: expect.stringContaining('raw_claims is in 3 of the 3 places') }),
  );
  service.merge(result);
  expect((await service.run(CLAIMS)).status).toBe('exists');
});

test.each([
  ['open', 'needs-attention', 'failed'],
  ['skipped', 'succeeded', 'unknown'],
])(
  'a registration that a specialist got wrong comes back, and if it is %s the run is %s',
  async (outcome, status, verdict) => {
    const made = [
      call('create', { path: 'dw/migrations/3_claims.sql', content: 'CREATE TABLE raw_claims (\n  reason TEXT\n);\n' }),
      call('create', { path: 'dw/models/stg_claims.sql', content: 'select\n  reason\nfrom raw_claims\n' }),
      call('replace', { path: 'dw/load.py', old: ']', new: '    # The other is found by its folder.\n]' }),
    ];
    const script = (request) => {
      if (isReader(request)) return agreeable(request);
      if (!request.brief.includes('counterpart-missing'))
        return [...made, finish(request, ({ file }) => file === 'dw/load.py')];
      return [call('finish', { summary: 'Looked.', sites: [{ outcome, reason: 'It needs no entry.' }] })];
    };
    const service = await serveRepo(FILES, { script });

    const result = await service.run(CLAIMS);

    expect(service.requests[0].brief).not.toContain('Draft: changed');
    expect(result.status, result.summary).toBe(status);
    expect(result.sites).toContainEqual(
      expect.objectContaining({ path: 'load.py', outcome, reason: 'It needs no entry.' }),
    );
    expect(result.evidence).toContainEqual(
      expect.objectContaining({ outcome: verdict, text: expect.stringContaining('2 of the 3') }),
    );
  },
);

test('an event that is only listed is not done while nothing declares its fields', async () => {
  const service = await serveRepo({ 'parcels.py': 'PARCEL_EVENTS = ["parcel_sent"]\n' });
  const request = { template: 'event-onboarding', entity: 'parcels', event: 'parcel_lost', like: 'parcel_sent' };
  const result = await service.run({ ...request, fields: [{ name: 'last_depot' }] });
  expect(listOpen(result)).toEqual(['Nothing declares last_depot for parcel_lost yet.']);
});
