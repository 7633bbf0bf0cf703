import { describe, expect, it } from 'vitest';
import { expectDraft, judgeField, listObjections, unmark } from '../../../support/flow.js';

const DBT = { 'dbt_project.yml': 'name: depot\n' };
const source = (...lines) => ({
  'models/s.yml': `sources:
  - name: app
    tables:
      - name: events
        columns:
${lines.map((line) => `          ${line}`).join('\n')}
`,
});
const added = (name) => `«\n          - name: ${name}»`;
const staging = (items) => ({ 'models/parcels.sql': `select ${items} from {{ source('app', 'events') }}` });

describe('where the precedent is a member of a column, YAML that describes it gains the new member', () => {
  it('in a source', () =>
    expectDraft({
      ...DBT,
      ...source('- name: payload', `- name: payload.ship_code${added('payload.gift_note')}`, '- name: payload.size'),
      ...staging('payload.ship_code«, payload.gift_note»'),
    }));

  it('for each of several fields', () =>
    expectDraft(
      {
        ...DBT,
        ...source(`- name: payload.ship_code${added('payload.gift_note')}${added('payload.tip')}`),
        ...staging('payload.ship_code«, payload.gift_note, payload.tip»'),
      },
      { fields: [{}, { name: 'tip' }] },
    ));

  it('only beside the member that is read, and in its spelling', () =>
    expectDraft({
      ...DBT,
      ...source('- name: payload.back.shipCode', `- name: payload.out.shipCode${added('payload.out.giftNote')}`),
      ...staging('payload.out.shipCode as ship_code«, payload.out.giftNote as gift_note»'),
    }));

  it('through a model that takes the record apart', () =>
    expectDraft({
      ...DBT,
      ...source(`- name: payload.out.ship_code${added('payload.out.gift_note')}`),
      'models/base.sql': "select payload.out as way from {{ source('app', 'events') }}",
      'models/parcels.sql': "select way.ship_code«, way.gift_note» from {{ ref('base') }}",
    }));
});

describe('a member that the workspace itself lists is not read before it is there', () => {
  const reading = (from) => `select payload.ship_code«, payload.gift_note» from ${from}`;
  const VIEW = { 'parcels.sql': `create view parcels as ${reading('events')};` };
  describe.each([
    [
      'in a query that packs it',
      {
        ...VIEW,
        'events.sql': 'create view events as select struct(ship_code«, gift_note», size) as payload from raw.boxes;',
      },
    ],
    [
      'in DDL',
      { ...VIEW, 'events.sql': 'create table events (payload struct<ship_code string«, gift_note string»>);' },
    ],
    [
      'in a JSON schema of a table',
      {
        ...VIEW,
        'schemas/events.json':
          '[{"name":"payload","type":"RECORD","fields":[{"name":"ship_code","type":"STRING"}«,{"name":"gift_note","type":"STRING"}»]}]',
      },
    ],
    ...[
      'data_type: "struct<ship_code string«, gift_note string»>"',
      'fields: [{ name: ship_code }«, { name: gift_note }»]',
    ].map((line) => [
      `in a source's ${line.split(':')[0]}`,
      {
        ...DBT,
        ...source('- name: payload', `  ${line}`),
        'models/parcels.sql': reading("{{ source('app', 'events') }}"),
      },
    ]),
  ])('%s', (_, files) => {
    const { before, after } = unmark(files);
    const [reader] = Object.keys(files).filter((path) => path.endsWith('parcels.sql'));

    it('the draft leaves both places open', () =>
      expectDraft(before, {}, [/^ship_code is a member of .*events.payload\. Add gift_note/, /has no gift_note yet/]));

    it('the verdict fails a change that only reads it', async () => {
      const verdict = await judgeField(before, { ...before, [reader]: after[reader] });
      expect(listObjections(verdict)).toEqual([expect.stringMatching(/events has not been kept in step/)]);
    });

    it('the verdict passes a change that adds it too', async () =>
      expect(listObjections(await judgeField(before, after))).toEqual([]));
  });

  it.each(['‹size›«gift_note»', 'size« * 2, gift_note»'])(
    'and the verdict fails a record whose other members change: %s',
    async (members) => {
      const { before, after } = unmark({
        ...VIEW,
        'events.sql': `create view events as select struct(ship_code, ${members}) as payload from raw.boxes;`,
      });
      expect(listObjections(await judgeField(before, after))).toEqual([expect.stringMatching(/no longer made/)]);
    },
  );
});

describe('a record in a query may gain the plain member, and nothing else', () => {
  const judgePacking = (packing, reading, dialect) => {
    const { before, after } = unmark({
      'events.sql': `create view events as select ${packing} as doc from raw.boxes b;`,
      'parcels.sql': `create view parcels as select ${reading} from events;`,
    });
    return judgeField(before, after, { dialect }).then(listObjections);
  };
  const judgeJson = (members) =>
    judgePacking(
      `json_build_object(${members})`,
      "doc->>'ship_code' as ship_code«, doc->>'gift_note' as gift_note»",
      'postgresql',
    );
  const judgeStruct = (packing, dialect) => judgePacking(packing, 'doc.ship_code«, doc.gift_note»', dialect);

  it('passes it in each way of writing a record', async () => {
    expect([
      await judgeJson("'city', city«, 'gift_note', b.gift_note», 'ship_code', ship_code"),
      await judgeStruct('struct(upper(city) as city, ship_code«, b.gift_note as gift_note»)', 'bigquery'),
      await judgeStruct("{'ship_code': ship_code«, 'gift_note': gift_note»}", 'duckdb'),
      await judgeStruct('struct_pack(ship_code := ship_code«, gift_note := gift_note»)', 'duckdb'),
    ]).toEqual([[], [], [], []]);
  });

  it.each([
    "'ship_code', «gift_note, 'gift_note', »ship_code",
    "'ship_code', ship_code«, 'gift_note', ship_code»",
    "'ship_code', ship_code«, 'gift_note', null»",
    "'ship_code', ship_code«, 'gift_note', 'gift_note'»",
    "'ship_code', ship_code«, 'note', gift_note»",
    "'ship_code', ship_code«, 'giftnote', gift_note»",
    "'city', city, 'ship_code', ship_code«, 'gift_note', gift_note, 'city', id»",
    "'ship_code', ship_code, 'to', json_build_object('city', city«, 'gift_note', gift_note»)",
  ])('fails %s', async (members) =>
    expect(await judgeJson(members)).toEqual([expect.stringMatching(/no longer made/)]),
  );

  it("fails it inside another member's value", async () =>
    expect(await judgeStruct('struct(coalesce(ship_code«, gift_note») as ship_code)', 'bigquery')).toEqual([
      expect.stringMatching(/no longer made/),
    ]));
});
