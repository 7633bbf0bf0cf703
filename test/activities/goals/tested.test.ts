import { expect, test } from 'vitest';
import { tested } from '../../../activities/goals/tested.js';
import { readWantedTests } from '../../../activities/goals/wanted-tests.js';
import { expectAnnotated, PROJECT } from './annotating.js';

const entry = (rest: string, settings = '') => ({
  'dbt_project.yml': PROJECT['dbt_project.yml'] + settings,
  'models/boats.sql': 'select id, skipper from raw.fleet\n',
  'models/people.sql': 'select person_id from raw.people\n',
  'models/schema.yml': `models:\n  - name: boats\n    columns:\n      - name: skipper${rest}\n`.replaceAll(
    '\n+',
    '\n        ',
  ),
});

test.each([
  ['not_null', '«\n+data_tests:\n+  - not_null»'],
  ['It is unique and never null.', '\n+tests: [unique«, not_null»]'],
  ['unique', '\n+tests:«\n+  - unique»'],
  ['one of ann, no', '«\n+data_tests:\n+  - accepted_values:\n+      values: [ann, "no"]»'],
  [
    'references people.person_id',
    "«\n+data_tests:\n+  - relationships:\n+      to: ref('people')\n+      field: person_id»",
  ],
  ['one of a, b', '\n+data_tests:\n+  - accepted_values:\n+      arguments:\n+        values: [b, a]'],
  ['not null', '\n    data_tests:\n      - not_null:\n          column_name: skipper'],
  [
    'one of a',
    '\n+data_tests:\n+  - in_range:\n+      arguments:\n+        most: 1«\n+  - accepted_values:\n+      arguments:\n+        values: [a]»',
  ],
])('"%s" comes to %j', (sentence, rest) => expectAnnotated(tested, entry(rest), { expect: sentence }));

test('a project that allows an older dbt gets the key that it knows', () =>
  expectAnnotated(tested, entry('«\n+tests:\n+  - unique»', 'require-dbt-version: [">=1.3.0", "<2.0.0"]\n'), {
    expect: 'unique',
  }));

test.each([
  ['not null', '\n+tests:\n+  - not_null:\n+      where: id > 9', /other settings/],
  ['one of a, b', '\n+tests:\n+  - accepted_values:\n+      values: [a]', /other settings/],
  ['one of "o\'neil"', '', /for code/],
  ['references people.nobody', '', /names no one column/],
  ['unique, and never negative', '«\n+data_tests:\n+  - unique»', /"never negative" is none of the standard/],
  [undefined, '', /"expect"/],
])('"%s" is left open beside %j', (sentence, rest, reason) =>
  expectAnnotated(tested, entry(rest), { expect: sentence }, [reason]),
);

test.each([
  ['not_null, unique', [{ kind: 'not_null' }, { kind: 'unique' }]],
  ['one of air, road or sea, and never null', [{ values: ['air', 'road', 'sea'] }, { kind: 'not_null' }]],
  ['accepted_values: [in transit, "a, b"]; unique', [{ values: ['in transit', 'a, b'] }, { kind: 'unique' }]],
  ["relationships to ref('people').id", [{ to: 'people', field: 'id' }]],
])('"%s" names standard tests', (sentence, tests) => {
  expect(readWantedTests(sentence)).toMatchObject({ tests, others: [] });
});

test.each([
  'never one of a, b',
  'not unique',
  'unique per boat',
  'not null, unless it has sunk',
  'one of a, in transit',
  'one of a, b or null',
  'one of the ports',
])('"%s" names none', (sentence) => {
  const { tests, others } = readWantedTests(sentence);
  expect(tests).toEqual([]);
  expect(others).not.toEqual([]);
});
