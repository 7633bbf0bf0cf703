/** Each kind of fault that the mutations, or cases written after them, have found. A child with caps reads each. */
import { beforeAll, expect, test } from 'vitest';
import { loadSqlParser } from '../../activities/flow/sql/parser.js';
import { readStatement } from '../../activities/flow/sql/read-statement.js';
import { runCases } from '../../bench/mutations/campaign.mjs';

const times = (count, write, separator) => Array.from({ length: count }, (_, at) => write(at)).join(separator);

const DBT = { 'dbt_project.yml': 'name: post\n', 'models/parcels.sql': 'select 1 as ship_code' };
const TABLE = { 'parcels.sql': 'create table parcels (ship_code text);' };
const KEYS_IN_KEYS = `{${' a:'.repeat(5000)}}`;
const DOUBLED = `a0: &a0 [x]\n${times(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`, '\n')}`;
const DOUBLING = times(40, (at) => `c${at + 1} as (select *, * from c${at})`, ', ');

/** The reader, the files, of which the last is at fault, and what the reader must give. */
const CASES = {
  'YAML that overflows its parser, in dbt': ['flow', { 'dbt_project.yml': `a: ${KEYS_IN_KEYS}` }, 'does not parse'],
  'the same in a changelog': [
    'flow',
    { ...TABLE, 'changelog/001-parcels.yaml': `databaseChangeLog:\n  - changeSet: ${KEYS_IN_KEYS}` },
    'parcels',
  ],
  'the same in a request': ['request', { 'a.yaml': `template: ${KEYS_IN_KEYS}` }, 'a.yaml:1: is nested more than'],
  'mappings as keys of mappings': [
    'flow',
    { ...DBT, 'models/a.yml': `models: ${'{'.repeat(1000)} a: 1 ${'}'.repeat(1000)}` },
    'nested too deeply',
  ],
  'a key that aliases make huge': [
    'flow',
    { ...DBT, 'dbt_project.yml': `name: post\n${DOUBLED}\nvars: { ? *a40 : 1 }` },
    'select 1 as ship_code',
  ],
  'stars that double the columns at each step': [
    'flow',
    {
      ...TABLE,
      'wide.sql': `create view wide as with c0 as (select * from parcels), ${DOUBLING} select ship_code as code from c40`,
    },
    '["code",null]',
  ],
  'a search by pattern in a loop': [
    'flow',
    {
      'workflow_settings.yaml': 'defaultDataset: post\n',
      'definitions/a.sqlx': 'js { const text = " ".repeat(9000); for (;;) text.replace(/\\s*x/g, ""); }\nselect 1',
    },
    'too many steps',
  ],
  'a long line in .dbtignore': ['flow', { ...DBT, '.dbtignore': 'a'.repeat(70_000) }, 'select 1 as ship_code'],
  'a long line in CODEOWNERS': ['codeOwners', { CODEOWNERS: `* @ann\n${'('.repeat(40_000)} @bo` }, 'ann'],
  'a command that changes folder hundreds of times': [
    'settings',
    { 'check.sh': 'cd warehouse && python -m tools.check; bash ci/run.sh\n'.repeat(300) },
    'warehouse/ci/run.sh',
  ],
};

const outcomes = new Map();

beforeAll(async () => {
  const cases = Object.entries(CASES).map(([name, [reader, files, sought]]) => {
    return { name, reader, files, sought, path: Object.keys(files).at(-1), before: '' };
  });
  for await (const { name, fault, isFound } of runCases(cases)) outcomes.set(name, { fault, isFound });
}, 600_000);

test.each(Object.keys(CASES))('%s is read, or refused with the cause', (name) => {
  expect(outcomes.get(name)).toEqual({ fault: undefined, isFound: true });
});

// The parser has no limit on depth for this dialect, and its own stack holds a little more than its reader's.
test("a chain of thousands of operators in ClickHouse's SQL does not overflow the stack", async () => {
  await loadSqlParser();
  expect(() => readStatement(`update parcels set ship_code${' = ({}).a'.repeat(2200)}`, 'clickhouse')).not.toThrow();
});
