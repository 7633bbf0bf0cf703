import { describe, test } from 'vitest';
import { DBT, expectEdits, ofColumn } from '../../../support/reshape.js';

const widen = (type = 'int64') => ofColumn({ does: 'widen', type });

describe('a widening', () => {
  test('reaches declarations and casts on the way, and no cast to another kind', () =>
    expectEdits(
      {
        'boxes.sql': 'CREATE TABLE boxes (id INT, code ‹SMALLINT›«BIGINT» NOT NULL);',
        'parcels.sql': 'select id::int as id, cast(code as ‹integer›«bigint») as code from boxes',
        'labels.sql': 'select code::text as label, code::‹int›«bigint» + 1 as next from parcels',
      },
      widen(),
    ));

  test('reaches contracts, seeds’ types and dbt’s macros for types', () =>
    expectEdits(
      {
        'dbt_project.yml': 'name: depot\nseeds:\n  depot:\n    boxes:\n      +column_types: {code: ‹int›«bigint»}\n',
        'seeds/boxes.csv': 'id,code\n1,2\n',
        'models/parcels.sql': "select cast(code as {{ dbt.type_‹int›«bigint»() }}) as code from {{ ref('boxes') }}",
        'models/schema.yml':
          'models:\n  - name: parcels\n    columns:\n      - name: code\n        data_type: ‹int›«bigint»\n',
      },
      widen(),
    ));

  test('casts a column whose type is known, and that nothing sets', () =>
    expectEdits(
      {
        ...DBT,
        'models/parcels.sql': 'select id, «cast(»code« as {{ dbt.type_bigint() }}) as code» from raw.boxes',
        'models/schema.yml':
          'models:\n  - name: parcels\n    columns:\n      - {name: code, data_type: ‹int›«bigint»}\n',
      },
      widen(),
    ));

  test('keeps wire data readable, and changes a stored column in a new migration', () =>
    expectEdits(
      {
        'a.proto': 'syntax = "proto3";\nmessage Parcel { optional ‹uint32›«uint64» code = 2; }\n',
        'a.avsc': '{"type": "record", "name": "Parcel", "fields": [{"name": "code", "type": ["null", "‹int›«long»"]}]}',
        'parcel.schema.yaml': 'type: object\nproperties:\n  code: {type: integer, format: ‹int32›«int64»}\n',
        'migrations/V1__parcels.sql': 'CREATE TABLE parcels (id SERIAL, code INT);\n',
        'migrations/V2__change_code.sql': '«ALTER TABLE parcels ALTER COLUMN code TYPE BIGINT;\n»',
      },
      widen(),
    ));

  test('knows the type of a count, through a default for its nulls', () =>
    expectEdits(
      {
        'counts.sql': 'select id, count(*) as n from raw.boxes group by 1',
        'parcels.sql': 'select id, «cast(»coalesce(n, 0)« as numeric)» as code from counts',
      },
      widen('decimal'),
    ));

  test('lifts a length', () =>
    expectEdits({ 'a.sql': 'create table parcels (id serial, code ‹varchar(8)›«text»);' }, widen('string')));

  test.each([
    ['narrows', { 'a.sql': 'create table parcels (code numeric);' }, /would not keep/],
    ['would round', { 'parcels.sql': 'select cast(code as float8) as code from raw.boxes' }, /would not keep/],
    ['breaks the wire', { 'a.proto': 'syntax = "proto3";\nmessage Parcel { fixed32 code = 2; }' }, /already written/],
    ['is of a type that nothing gives', { 'parcels.sql': 'select code from raw.boxes' }, /could lose values/],
    [
      'would overflow a column that is computed from it',
      {
        'a.sql':
          'create table parcels (code int);\ncreate table sums (total int);\ninsert into sums select sum(code) from parcels;',
      },
      /computed from the widened/,
    ],
  ])('edits nothing where it %s', (_, files, reason) => expectEdits(files, widen(), [reason]));
});
