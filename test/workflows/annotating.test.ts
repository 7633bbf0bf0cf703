import { expect, test } from 'vitest';
import { serve } from '../support/service.js';
import { makeVisits } from '../support/visits.js';

const warehouse = {
  'dbt_project.yml': 'name: harbour\n',
  'analyses/a_crew.sql': "select skipper from {{ ref('boats') }}\n",
  'models/fleet.sql': 'select id, helm from raw.vessels\n',
  'models/boats.sql': "select id, helm as skipper from {{ ref('fleet') }}\n",
  'models/trips.sql': "{{ config(materialized='incremental') }}\nselect skipper from {{ ref('boats') }}\n",
  'models/schema.yml': 'models:\n  - name: fleet\n    columns:\n      - name: helm\n        description: Who steers.\n',
};

test('with no model, a column that has no entry is described, tested, tagged and deprecated, each with its evidence', async () => {
  const service = await serve(makeVisits({ files: { warehouse } }));
  const columns = ['skipper'];

  for (const [request, claim] of [
    [{ template: 'document-columns', columns }, 'boats.skipper has a description: this holds in 1 of 1 entry.'],
    [{ template: 'add-tests', columns, expect: 'never null' }, 'is tested for not_null'],
    [{ template: 'classify-personal-data', columns }, 'is tagged as personal data: this holds in 3 of 3 entries.'],
    [{ template: 'deprecate-field', field: 'skipper' }, 'is marked as deprecated: this holds in 2 of 2 entries.'],
  ] as const) {
    const result = await service.run({ entity: 'boats', ...request });
    expect(result.status, JSON.stringify(result.sites)).toBe('succeeded');
    expect(service.changed(result)).toEqual(['warehouse/models/schema.yml']);
    expect(result.evidence[0]).toMatchObject({ outcome: 'passed', text: expect.stringContaining(claim) });
    service.merge(result);
    expect((await service.run({ entity: 'boats', ...request })).status).toBe('exists');
  }
});

test('a monitor belongs with the checks of its model, and a backfill with the table that keeps old rows', async () => {
  const service = await serve(makeVisits({ files: { warehouse } }));
  const listOpen = async (request: object) =>
    (await service.run({ entity: 'boats', field: 'skipper', ...request })).sites
      .filter(({ outcome }) => outcome === 'open')
      .map(({ path }) => path);

  expect(await listOpen({ template: 'add-monitor', condition: 'It is empty.' })).toEqual(['models/schema.yml']);
  expect(await listOpen({ template: 'backfill', since: 'all' })).toEqual(['models/trips.sql']);
});
