import { expect, test } from 'vitest';
import { serve } from '../../support/service.js';
import { makeVisits } from '../../support/visits.js';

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

test('a column of the same name is a derived field only if it is computed by the same expression', async () => {
  const models = { ...warehouse, 'models/rafts.sql': 'select id, r.length > 9 as is_long from raw.floats r\n' };
  const service = await serve(makeVisits({ files: { warehouse: models } }));
  const derive = (expression: string) =>
    service.run({
      template: 'derive-field',
      entity: 'rafts',
      like: 'id',
      fields: [{ name: 'is_long', type: 'bool', expression }],
    });

  expect((await derive('LENGTH>9')).status).toBe('exists');
  const { status, sites } = await derive('length > 12');
  expect(status).toBe('needs-attention');
  expect(sites).toContainEqual(expect.objectContaining({ path: 'models/rafts.sql', outcome: 'open' }));
});

test("a new value goes into the accepted values of the entity's column, and a deprecated event stays in them", async () => {
  const accept = (model: string, column: string, values: string) =>
    `  - name: ${model}\n    columns:\n      - name: ${column}\n        tests:\n          - accepted_values:\n              values: [${values}]\n`;
  const list = (more: string) =>
    `models:\n${accept('cargo', 'state', 'packed, moored')}${accept('boats', 'phase', `boat_sunk, moored${more}`)}`;
  const files = {
    'dbt_project.yml': 'name: harbour\n',
    'models/boats.sql': 'select id, phase from raw.vessels\n',
    'models/cargo.sql': 'select id, state from raw.crates\n',
    'models/schema.yml': list(''),
  };
  const service = await serve(makeVisits({ files: { warehouse: files } }));

  const added = await service.run({ template: 'add-enum-value', entity: 'boats', value: 'adrift', like: 'moored' });
  expect(added.status, JSON.stringify(added.sites)).toBe('succeeded');
  expect(service.show(added, 'warehouse/models/schema.yml')).toBe(list(', adrift'));

  const { sites } = await service.run({ template: 'deprecate-event', entity: 'boats', event: 'boat_sunk' });
  expect(sites).toContainEqual(
    expect.objectContaining({ outcome: 'skipped', reason: expect.stringContaining('must go on accepting') }),
  );
});

test('a column has a tag, a test, a description or a monitor only if that very thing is there', async () => {
  const club = {
    'dbt_project.yml': 'name: club\n',
    'models/members.sql': 'select id, personal_phone, city, age from raw.people\n',
    'models/alerts.sql': "select count(city) as n from {{ ref('members') }}\n",
    'monitors/young.sql': 'select 1 from members where age < 18\n',
    'models/members.yml': `models:
  - name: members
    columns:
      - name: personal_phone
        description: Sensitive to the country's format.
        meta: { pii: false }
        data_tests: [unique]
      - name: city
        description: TODO
        meta: { pii: true }
        data_tests: [not_null]
`,
  };
  const service = await serve(makeVisits({ files: { warehouse: club } }));
  const ask = (template, inputs) => service.run({ template, entity: 'members', ...inputs });
  const pairs = [
    ['classify-personal-data', { columns: ['city'] }, { columns: ['personal_phone'] }],
    [
      'add-tests',
      { columns: ['city'], expect: 'It is never null.' },
      { columns: ['personal_phone'], expect: 'not_null' },
    ],
    ['document-columns', { columns: ['personal_phone'] }, { columns: ['city'] }],
    ['add-monitor', { field: 'age', condition: 'Under 18.' }, { field: 'city', condition: 'It is empty.' }],
  ];

  for (const [template, there, absent] of pairs) {
    expect((await ask(template, there)).status, template).toBe('exists');
    const { status, sites } = await ask(template, absent);
    const isDrafted = template === 'classify-personal-data' || template === 'add-tests';
    const path = template === 'add-monitor' ? 'monitors/young.sql' : 'models/members.yml';
    expect(status, template).toBe(isDrafted ? 'succeeded' : 'needs-attention');
    expect(sites).toContainEqual(expect.objectContaining({ path, outcome: isDrafted ? 'changed' : 'open' }));
  }
});
