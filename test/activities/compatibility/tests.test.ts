import { expect, it } from 'vitest';
import { findingsOf, rulesFor } from './change.js';

const PATH = 'tests/test_rows.py';
const PYTHON = 'def test_row():\n    assert row["id"] == 1\n    assert row["fax"] == "x"\n';
const FAX = '    assert row["fax"] == "x"\n';

it.each([
  ['a removed assertion', PYTHON.replace(FAX, ''), ['test-weakened:3']],
  ['an assertion in a comment', PYTHON.replace(FAX, `# ${FAX}`), ['test-weakened:3']],
  ['an assertion that says nothing', PYTHON.replace('== "x"', 'is not None'), ['test-weakened:3']],
  ['a skip', `@pytest.mark.skip\n${PYTHON}`, ['test-weakened:1']],
  ['a deleted file', null, ['test-weakened:1']],
  ['a new expected value', PYTHON.replace('"x"', '"y"'), []],
  ['a renamed test', PYTHON.replace('test_row', 'test_whole_row'), []],
  ['a new test with a guard', `${PYTHON}@pytest.mark.skipif(WINDOWS)\ndef test_tip():\n    assert tip == 1\n`, []],
  ['other line endings', PYTHON.replaceAll('\n', '\r\n'), []],
])('judges %s', async (_, after, expected) => expect(await rulesFor(PATH, PYTHON, after)).toEqual(expected));

it.each([
  ['a.test.ts', "it('a', () => {});\n", "it.skip('a', () => {});\n"],
  ['a_test.go', 'func TestA(t *testing.T) {\n}\n', 'func TestA(t *testing.T) { t.Skip()\n}\n'],
  ['src/a.rs', '#[cfg(test)] fn a() { assert_eq!(b, 1); }\n', '#[cfg(test)] fn a() {}\n'],
  ['tests/positive.sql', "select * from {{ ref('orders') }} where total < 0\n", null],
])('notices a weakened %s', async (path, before, after) => {
  expect(await rulesFor(path, before, after)).toEqual(['test-weakened:1']);
});

it("notices a dbt test taken from a model's YAML", async () => {
  const yaml = 'models:\n  - name: orders\n    tests:\n      - unique\n      - not_null\n';
  expect(await rulesFor('models/a.yml', yaml, yaml.replace('      - unique\n', ''))).toEqual(['test-weakened:4']);
  const onlyWarns = yaml.replace('not_null', 'not_null:\n          config: { severity: warn }');
  expect(await rulesFor('models/a.yml', yaml, onlyWarns)).toEqual(['test-weakened:6']);
});

it('lets a test move to another file', async () => {
  expect(await findingsOf({ [PATH]: PYTHON }, { [PATH]: null, 'tests/test_orders.py': PYTHON })).toEqual([]);
});

it.each([
  [PATH, 'notes/rows.txt', PYTHON],
  ['tests/positive.sql', 'analyses/positive.sql', "select * from {{ ref('orders') }} where total < 0\n"],
])('notices %s moved to %s, where nothing runs it', async (from, to, text) => {
  expect(await findingsOf({ [from]: text }, { [from]: null, [to]: text })).toMatchObject([{ rule: 'test-weakened' }]);
});

it('lets an assertion go with the field that it is about, and no other', async () => {
  const base = { [PATH]: PYTHON, 'rows.py': 'FIELDS = ["id", "fax"]\n' };
  const code = { 'rows.py': 'FIELDS = ["id"]\n' };
  expect(await findingsOf(base, { ...code, [PATH]: PYTHON.replace(FAX, '') })).toEqual([]);
  expect(await findingsOf(base, { ...code, [PATH]: `def test_row():\n${FAX}` })).toMatchObject([
    { rule: 'test-weakened' },
  ]);
});
