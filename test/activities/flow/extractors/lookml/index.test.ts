import { describe, expect, it } from 'vitest';
import {
  expectDraft,
  type Files,
  flowOf,
  judgeChange,
  listImpact,
  listObjections,
  unmark,
} from '../../../../support/flow.js';

const TABLE = { 'parcels.sql': 'create table post.parcels (id int, ship_code text«, gift_note text»);' };
const view = (body: string, name = 'parcels') =>
  ['view: ', name, ' {\n  sql_table_name: post.parcels ;;\n', body, '\n}\n'].join('');
const CODE = `  dimension: code { sql: \${TABLE}.ship_code ;; }`;
const COPIED = 'lookml.parcels.code copies a.view.lkml:3 BREAKS';

const impact = async (files: Files) => (await listImpact(unmark({ ...TABLE, ...files }).before)).slice(1);

describe('the impact of a column', () => {
  it('runs through dimensions and measures to explores and dashboards', async () => {
    const files = {
      'a.view.lkml': view(`${CODE}
  dimension: is_air { label: "By \\"air\\" # really" type: yesno sql: \${code} = 'A' ;; }
  measure: by_air { type: count filters: [is_air: "yes"] }
  measure: total { type: count }
  set: detail { fields: [code] }`),
      'post.model.lkml': `explore: sent {\n  from: parcels\n  join: other { from: parcels sql_on: \${sent.code} = other.id ;; }\n}`,
      'daily.dashboard.lookml': `- dashboard: daily
  elements:
  - explore: sent
    fields: [sent.total, sent.by_air]
    series_colors: { sent.code: red }
    listen:
      Carrier: other.code
`,
    };
    expect((await impact(files)).sort()).toEqual([
      'dashboard daily.by_air logic daily.dashboard.lookml:4',
      'dashboard daily.code logic daily.dashboard.lookml:7 BREAKS',
      'explore sent.code logic post.model.lkml:3 BREAKS',
      'lookml.parcels (sets, drills and links).code logic a.view.lkml:7 BREAKS',
      'lookml.parcels.by_air computes a.view.lkml:5',
      COPIED,
      'lookml.parcels.is_air computes a.view.lkml:4 BREAKS',
    ]);
  });

  it.each([
    ['dimension: ship_code {}', 'ship_code copies'],
    ['measure: codes { type: count_distinct sql: ship_code ;; }', 'codes computes'],
    [`dimension: band { case: { when: { sql: \${TABLE}.ship_code = 'A' ;; label: "Air" } } }`, 'band computes'],
    [
      `dimension: shown { sql: {% if pick._parameter_value == 'a' %} \${TABLE}.ship_code {% else %} 'x' {% endif %} ;; }`,
      'shown copies',
    ],
  ])('reaches %s', async (field, use) => {
    expect(await impact({ 'a.view.lkml': view(field) })).toEqual([`lookml.parcels.${use} a.view.lkml:3 BREAKS`]);
  });

  it.each([
    `sql_always_where: \${TABLE}.ship_code = 'A' ;;`,
    "sql_always_where: ship_code = 'A' ;;",
    `from: vans join: sent { from: parcels sql_on: \${TABLE}.ship_code = 'A' ;; }`,
  ])("reaches an explore that names the table's column, in %s", async (body) => {
    const files = { 'a.view.lkml': view('dimension: id {}'), 'a.model.lkml': `explore: parcels { ${body} }` };
    expect(await impact(files)).toEqual(['explore parcels.ship_code logic a.model.lkml:1 BREAKS']);
  });

  it('takes no reference from a description', async () => {
    const fields = `${CODE}\nmeasure: total { type: count description: "Not by \${code}." }`;
    expect(await impact({ 'a.view.lkml': view(fields) })).toEqual([COPIED]);
  });

  it("follows a group's timeframes", async () => {
    const fields = `dimension_group: sent { type: time sql: \${TABLE}.ship_code ;; }\nmeasure: first { type: min sql: \${sent_day_of_week} ;; }`;
    expect(await impact({ 'a.view.lkml': view(fields) })).toContain(
      'lookml.parcels.first computes a.view.lkml:4 BREAKS',
    );
  });

  it.each(['@{SCHEMA}.parcels', '`@{UNSET}.parcels`', "{{ _user_attributes['schema'] }}.parcels"])(
    'finds the table %s',
    async (name) => {
      const files = {
        'manifest.lkml': 'constant: SCHEMA { value: "post" }',
        'a.view.lkml': view(CODE).replace('post.parcels', name),
      };
      expect(await impact(files)).toEqual([COPIED]);
    },
  );

  it('follows what a view extends, and what refines it', async () => {
    const files = {
      'a.view.lkml': `view: base {\n extension: required\n${CODE}\n}\nview: parcels { extends: [base] }`,
      'b.view.lkml': `view: +parcels { measure: codes { type: list list_field: code } }`,
    };
    expect(await impact(files)).toEqual([COPIED, 'lookml.parcels.codes computes b.view.lkml:1 BREAKS']);
  });

  it('runs through derived tables of SQL and of an explore', async () => {
    const files = {
      'a.view.lkml': view(CODE),
      'b.view.lkml': `view: recent { derived_table: {
  sql: select ship_code from \${parcels.SQL_TABLE_NAME} where {% condition day %} id {% endcondition %} ;; } }
view: carriers { derived_table: { explore_source: parcels { column: carrier { field: parcels.code } } } }`,
    };
    expect(await impact(files)).toEqual(
      expect.arrayContaining([
        'lookml.recent.SQL_TABLE_NAME.ship_code copies b.view.lkml:2 BREAKS',
        'lookml.carriers.SQL_TABLE_NAME.carrier copies b.view.lkml:3 BREAKS',
      ]),
    );
  });

  it('is unknown where a user picks the column', async () => {
    const fields = `parameter: pick { type: unquoted }\ndimension: shown { sql: \${TABLE}.{% parameter pick %} ;; }`;
    expect(await impact({ 'a.view.lkml': view(fields) })).toEqual([
      'lookml.parcels.ship_code unknown a.view.lkml:4 only a run can work out {% parameter pick %}',
    ]);
  });

  it('says where a file does not parse, and bears views that refer to each other', async () => {
    const flow = await flowOf({
      'a.view.lkml': 'view: a {\n sql_table_name: t }',
      'b.view.lkml': `view: b { extends: [c] sql_table_name: \${c.SQL_TABLE_NAME} ;; }\nview: c { extends: [b] sql_table_name: \${b.SQL_TABLE_NAME} ;; }`,
    });
    expect(flow.unknowns.map(({ place, cause }) => [flow.findLine(place), cause])).toEqual([
      [2, 'the LookML does not parse: its SQL has no ";;" at its end'],
    ]);
    const causes = flow.relations
      .flatMap((each) => flow.resolve(each))
      .flatMap(({ unknowns }) => unknowns.map(({ cause }) => cause));
    expect(new Set(causes)).toEqual(new Set(['its views refer to each other in a circle']));
  });
});

describe('a new field', () => {
  it("is a dimension with its own type and words, and its precedent's access", async () => {
    const fields = `  dimension: ship_code {
    primary_key: yes
    label: "Carrier"
    required_access_grants: [staff]
    sql: \${TABLE}."ship_code" ;;
  } # Two letters.«
  dimension: gift_note {
    required_access_grants: [staff]
    description: "Has a \\"note\\"."
    type: yesno
    sql: \${TABLE}."gift_note" ;;
  }»`;
    await expectDraft({ 'a.view.lkml': view(fields) }, { fields: [{ type: 'bool', description: 'Has a "note".' }] });
  });

  it('is a group beside a group', async () => {
    const group = (name: string) =>
      `dimension_group: ${name} { type: time timeframes: [date] sql: \${TABLE}.${name} ;; }`;
    await expectDraft(
      { 'a.view.lkml': view(`${group('ship_code')}«\n${group('gift_note')}»`) },
      { fields: [{ type: 'timestamp' }] },
    );
  });

  it('goes from a table through a derived table, under the name that it has there', async () => {
    const derived = `view: labels {
  derived_table: { sql: select id, ship_code as own_ship_code«, gift_note as own_gift_note» from post.parcels ;; }
  dimension: own_ship_code {}«
  dimension: own_gift_note { sql: \${TABLE}."own_gift_note" ;; }»
  measure: codes { type: count_distinct sql: \${own_ship_code} ;; }
}`;
    await expectDraft({ ...TABLE, 'a.view.lkml': derived });
  });

  it('stays open where its description would be run as Liquid', async () => {
    await expectDraft(
      { 'a.view.lkml': view('dimension: ship_code {}') },
      { fields: [{ description: '{{ secret }}' }] },
      [/no file has a place/],
    );
  });
});

it('fails a change that takes a dimension from under a dashboard', async () => {
  const { before, after } = unmark({
    'a.view.lkml': view(`dimension: id {}\n‹${CODE}›`),
    'd.dashboard.lookml': '- dashboard: daily\n  elements:\n  - fields: [parcels.code]\n',
  });
  expect(listObjections(await judgeChange(before, after, { mayDrop: () => true }))).toContain(
    'In dashboard daily, parcels.code is no column there.',
  );
});
