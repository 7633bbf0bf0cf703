import { test } from 'vitest';
import { deprecated } from '../../../activities/goals/deprecated.js';
import { expectAnnotated, PROJECT } from './annotating.js';

const BOATS = { ...PROJECT, 'models/boats.sql': 'select id, skipper, captain from raw.fleet\n' };
const entry = (rest: string) => ({
  ...BOATS,
  'models/schema.yml': `models:\n  - name: boats\n    columns:\n      - name: skipper${rest}\n      - name: id\n`,
});

test.each([
  '«\n        description: Deprecated.»',
  '\n        description: «Deprecated. »Who steers. # as of spring',
  "\n        description: '«Deprecated. »Who steers.'",
  '\n        description: >«\n          Deprecated.»\n          Who steers.',
  '\n        description:« Deprecated.»',
  '\n        description: «Deprecated. »Replaces the deprecated helm.',
  '\n        description: "[DEPRECATED] Who steers."',
  '\n        meta: { deprecated: true }',
])('a dbt description gains the mark, unless it has it: %j', (rest) => expectAnnotated(deprecated, entry(rest)));

test('the replacement and the reason stay text, and a copy is told where the replacement is', () =>
  expectAnnotated(
    deprecated,
    {
      ...BOATS,
      'models/trips.sql': "select skipper as pilot from {{ ref('boats') }}\n",
      'models/crew.sql': "select skipper from {{ ref('boats') }} union all select cook from raw.galley\n",
      'models/schema.yml': `models:
  - name: boats
    columns:
      - name: skipper
        description: «"Deprecated: Use captain instead. See {{ '{' }}{ x }}. »Who steers.«"»
  - name: crew
    columns:
      - name: skipper
  - name: trips
    columns:
      - {name: pilot«, description: "Deprecated: Use boats.captain instead. See {{ '{' }}{ x }}."»}
`,
    },
    { replacement: 'captain', reason: 'See {{ x }}' },
  ));

test('an entry that an anchor shares is left open', () =>
  expectAnnotated(
    deprecated,
    {
      ...BOATS,
      'models/rafts.sql': 'select skipper from raw.rafts\n',
      'models/schema.yml':
        'models:\n- name: boats\n  columns: &crew\n  - name: skipper\n- name: rafts\n  columns: *crew\n',
    },
    {},
    [/anchor/],
  ));

test.each([
  ['  string skipper = 1« [deprecated = true]»;\n', {}],
  ['  string skipper = 1 [json_name = "s"«, deprecated = true»];\n', {}],
  ['  string skipper = 1 [deprecated = ‹false›«true»];\n', {}],
  [
    '  «// Deprecated. Use captain instead.\n  »// Who steers.\n  string skipper = 1« [deprecated = true]»;\n',
    { replacement: 'captain' },
  ],
  ['  string skipper = 1« [deprecated = true]»; // «Deprecated. Unused. »Who steers.\n', { reason: 'Unused' }],
])('a Protobuf field gains the option: %j', (field, inputs) =>
  expectAnnotated(deprecated, { 'boat.proto': `syntax = "proto3";\nmessage Boat {\n${field}}\n` }, inputs),
);

test.each(
  Object.entries({
    'boat.avsc':
      '{"type": "record", "name": "Boat", "fields": [\r\n\t{"name": "skipper", "type": "string"«, "doc": "Deprecated."»}\r\n]}',
    'boat.schema.json':
      '{\n  "type": "object",\n  "properties": {\n    "skipper": {\n      "type": "string"«,\n      "deprecated": true»\n    }\n  }\n}\n',
    'old/boat.json':
      '{"$schema": "http://json-schema.org/draft-04/schema#", "properties": {"skipper": {"description": "«Deprecated. »Who steers.", "type": "string"}}}',
    'api.yaml':
      'openapi: 3.0.0\ncomponents:\n  schemas:\n    Boat:\n      type: object\n      properties:\n        skipper:\n          type: string«\n          deprecated: true»\n',
    'schemas/boats.json': '[{"name": "skipper", "type": "STRING", "mode": "NULLABLE"«, "description": "Deprecated."»}]',
    'sql/harbour/boats/schema.yaml':
      'fields:\n- name: skipper\n  type: STRING\n  description: «Deprecated. »Who steers.\n',
  }),
)('%s is marked in its own way', (path, text) => expectAnnotated(deprecated, { [path]: text }));

test.each([
  [undefined, 'CREATE TABLE boats (\n  skipper TEXT,« -- Deprecated.»\n  id INT\n);\n'],
  ['postgresql', "create table boats (id int, skipper text);«\ncomment on column boats.skipper is 'Deprecated.';»\n"],
  [
    'postgresql',
    "CREATE TABLE boats (skipper TEXT);\nCOMMENT ON COLUMN boats.skipper IS '«Deprecated. »It''s who steers.';\n",
  ],
  ['duckdb', "CREATE VIEW boats AS SELECT skipper FROM fleet«;\nCOMMENT ON COLUMN boats.skipper IS 'Deprecated.';»\n"],
  ['mysql', "CREATE TABLE boats (skipper VARCHAR(9)« COMMENT 'Deprecated.'», id INT);\n"],
  ['clickhouse', "CREATE TABLE boats (skipper String «COMMENT 'Deprecated.' »CODEC(ZSTD)) ENGINE = Log;\n"],
  ['bigquery', 'CREATE TABLE d.boats (skipper STRING« OPTIONS(description="Deprecated.")»);\n'],
  ['bigquery', 'CREATE TABLE d.boats (skipper STRING OPTIONS(description="«Deprecated. »Who steers."));\n'],
  [undefined, 'SELECT\n  skipper,« -- Deprecated.»\n  id\nFROM fleet\n'],
] as const)('SQL in %s gains a comment: %j', (dialect, sql) =>
  expectAnnotated(deprecated, { 'boats.sql': sql }, { dialect }),
);

test('a table that a migration made is marked by a new migration, where its dialect has a statement for it', async () => {
  const applied = {
    'migrations/0001_boats.up.sql': 'CREATE TABLE boats (skipper TEXT);\n',
    'migrations/0001_boats.down.sql': 'DROP TABLE boats;\n',
  };
  await expectAnnotated(deprecated, {
    ...applied,
    'migrations/0002_comment_on_skipper.up.sql': "«COMMENT ON COLUMN boats.skipper IS 'Deprecated.';\n»",
    'migrations/0002_comment_on_skipper.down.sql': '«COMMENT ON COLUMN boats.skipper IS NULL;\n»',
  });
  await expectAnnotated(deprecated, applied, { dialect: 'mysql' }, [/may have been applied/]);
});
