import { describe, expect, test } from 'vitest';
import { DBT, draftPlan, expectEdits, ofColumn } from '../../../support/reshape.js';

const remove = ofColumn({ does: 'remove' });
const PARCELS = { 'parcels.sql': 'select id‹, code› from raw.boxes' };

describe('a removal', () => {
  test.each([
    ['in the middle', 'select\n  id,\n‹  code, -- of the carrier\n›  weight\nfrom raw.boxes'],
    ['at the end', 'select\n  id‹,› -- the key\n‹  code\n›from raw.boxes'],
    ['after a leading comma', 'select\r\n    id\r\n‹  , code\r\n›  , weight\r\nfrom raw.boxes'],
    ['first, and distinct on another', 'select distinct on (‹2›«1») ‹code, ›id from raw.boxes'],
    [
      'before positions',
      'select ‹max(code) as code, ›id, count(*) as n from raw.boxes group by ‹2›«1» order by ‹3›«2» desc',
    ],
    [
      'from a CTE that has it for nothing else',
      'with b as (select id‹, kind› from raw.boxes) select id‹, kind as code› from b',
    ],
    ['from a list of names', 'with b (id‹, code›) as (select id‹, kind› from raw.boxes) select * from b'],
    ['from each arm of a union', 'select id‹, code› from raw.boxes union all select id‹, null› from raw.bags'],
  ])('takes out an item %s', (_, sql) => expectEdits({ 'parcels.sql': sql }, remove));

  test('follows copies under any name, through * and into tables', () =>
    expectEdits(
      {
        ...PARCELS,
        'labels.sql': 'select id‹, code as carrier, code› from parcels',
        'all.sql': 'select *‹ exclude (carrier)› from labels',
        'load.sql':
          "create table kept (id int‹, code text not null›);\n‹comment on column kept.code is 'x';\n›insert into kept (id‹, code›) select id‹, code› from parcels;\n",
      },
      remove,
    ));

  test('goes upstream as far as nothing else needs the column', () =>
    expectEdits(
      {
        'first.sql': 'select id, code from raw.boxes',
        'other.sql': "select id from first where code = 'air'",
        'second.sql': 'select id‹, trim(code) as code› from first',
        'parcels.sql': 'select id‹, code› from second',
      },
      remove,
    ));

  test('takes its entries out of YAML, seeds, unit tests and lists in macros', () =>
    expectEdits(
      {
        'dbt_project.yml':
          'name: depot\nseeds:\n  depot:\n    boxes:\n      +column_types:\n        id: int\n‹        code: text\n›',
        'seeds/boxes.csv': 'id‹,code›,note\n1‹,"a,\nb"›,x\n2‹,›,y',
        'macros/names.sql': "{% macro names() %}{{ return(['id'‹, 'code'›]) }}{% endmacro %}",
        'models/parcels.sql':
          "select {% for n in names() %}{{ n }}{{ ',' if not loop.last }}{% endfor %} from {{ ref('boxes') }}",
        'models/schema.yml': `models:
  - name: parcels
    columns:
      - name: id
‹
      - name: code
        data_tests: [not_null]
›
unit_tests:
  - name: keeps
    model: parcels
    given:
      - input: ref('boxes')
        rows:
          - {id: 1‹, code: air›}
          - ‹code: sea
            ›id: 2
    expect:
      format: csv
      rows: |
        ‹code,›id
        ‹air,›1
`,
      },
      remove,
    ));

  test('reserves the number and the name in Protobuf, and keeps Avro and JSON Schema whole', () =>
    expectEdits(
      {
        'a.proto':
          'syntax = "proto3";\nmessage Parcel {\n  int32 id = 1;\n  ‹// Of the carrier.\n  string code = 2;›«reserved 2;\n  reserved "code";»\n}\n',
        'a.avsc':
          '{"type": "record", "name": "Parcel", "fields": [{"name": "id", "type": "int"}‹, {"name": "code", "type": "string"}›]}',
        'parcel.schema.json':
          '{\n  "type": "object",\n  "required": [‹"code"›],\n  "properties": {\n    "id": {"type": "integer"}‹,›\n‹    "code": {"type": "string"}\n›  }\n}',
      },
      remove,
    ));

  test('drops a stored column in a new migration, whatever the old ones did with it', () =>
    expectEdits(
      {
        'migrations/V1__parcels.sql':
          "CREATE TABLE parcels (id INT, code TEXT);\nUPDATE parcels SET id = 0 WHERE code = 'x';\n",
        'migrations/V2__drop_code.sql': '«ALTER TABLE parcels DROP COLUMN code;\n»',
      },
      remove,
    ));

  test.each([
    ['a filter', "select id from parcels where code = 'air'", /uses parcels.code in its logic/],
    ['a key of a group', 'select code, count(*) as n from parcels group by 1', /in its logic/],
    ['DISTINCT', 'select distinct id, code from parcels', /in its logic/],
    ['an expression', 'select lower(code) as low from parcels', /computes low from parcels.code/],
    [
      'a union with other values',
      'select id, code from parcels union all select id, kind from raw.bags',
      /with other values/,
    ],
  ])('is blocked by %s', async (_, sql, reason) => {
    const { blocking } = await draftPlan(
      { 'parcels.sql': 'select id, code from raw.boxes', 'reader.sql': sql },
      remove,
    );
    expect(blocking).toEqual([expect.stringMatching(reason)]);
  });

  test('leaves a reader that would be empty, with all that it needs, and edits the others', () =>
    expectEdits(
      {
        'parcels.sql': 'select id, code from raw.boxes',
        'codes.sql': 'select code from parcels',
        'labels.sql': 'select id‹, code› from parcels',
      },
      remove,
      [/gives nothing else/],
    ));

  test('leaves open a column that * brings from one which another reader needs', () =>
    expectEdits(
      {
        'first.sql': 'select id, code from raw.boxes',
        'parcels.sql': 'select * from first',
        'other.sql': 'select code from first',
      },
      remove,
      [/other.code needs too/],
    ));

  test('leaves open a test of several columns, and a branch that is switched off', () =>
    expectEdits(
      {
        ...DBT,
        'models/parcels.sql': 'select id, code from raw.boxes',
        'models/late.sql':
          "select id from {{ ref('parcels') }} {% if var('air', false) %}where code = 'air'{% endif %}",
        'models/schema.yml':
          'models:\n  - name: parcels\n    tests:\n      - dbt_utils.unique_combination_of_columns:\n          combination_of_columns: [id, code]\n',
      },
      remove,
      [/takes a judgement/, /switch off/],
    ));
});
