/** The four tests that dbt has itself, as YAML states them. */
import { Refusal } from '../../../formats/new-columns.js';
import { isSameName } from '../../../formats/spelling.js';
import { asText, entries, get, getText, items, locate, type Value } from '../../../formats/yaml.js';
import type { ColumnTest } from '../../../graph/annotations.js';
import { findCalled, getSetting, isDisabled, type ProjectView, parseCall } from './project.js';

interface StatedTest {
  name: string;
  /** Absent if it is of another kind, is switched off, or leaves rows out. */
  test?: ColumnTest;
  column?: string;
}

function readTest(project: ProjectView, item: Value): StatedTest {
  const [first] = entries(item);
  const longName = getText(item, 'test_name');
  const name = (longName ?? first?.[0] ?? asText(item) ?? '').replace(/^dbt\./, '');
  const body = longName ? item : first?.[1];
  const getArgument = (key: string) => get(body, 'arguments', key) ?? get(body, key);
  const stated = { name, column: asText(getArgument('column_name')) };
  if (isDisabled(body) || getSetting(body, 'where')) return stated;
  if (name === 'not_null' || name === 'unique') return { ...stated, test: { kind: name } };
  const list = getArgument('values');
  if (name === 'accepted_values' && list)
    return {
      ...stated,
      test: { kind: name, values: items(list).map((each) => asText(each) ?? ''), place: locate(list) },
    };
  const [to, field] = [findCalled(project, parseCall(asText(getArgument('to')) ?? '')), asText(getArgument('field'))];
  return name === 'relationships' && to && field ? { ...stated, test: { kind: name, to, field } } : stated;
}

export const findTestsKey = (entry: Value | undefined) => ['data_tests', 'tests'].find((key) => get(entry, key));

/** Those of a column's entry, and those of its relation's that name it. */
export function listTests(project: ProjectView, owners: Value[], column: string, entry?: Value): StatedTest[] {
  const read = (owner: Value | undefined) =>
    items(get(owner, findTestsKey(owner) ?? '')).map((item) => readTest(project, item));
  return [...read(entry), ...read(owners.find(findTestsKey)).filter((test) => isSameName(test.column ?? '', column))];
}

export interface TestStyle {
  /** From dbt 1.10.5 on, a test's arguments may stand under `arguments`. */
  nestsArguments: boolean;
  /** The `ref()` or `source()` that names a definition. */
  spellCall(id: string): string | undefined;
}

export function writeTest({ dialect }: ProjectView, style: TestStyle, test: ColumnTest, stated: StatedTest[]): unknown {
  const { kind } = test;
  const isRival = (each: StatedTest) =>
    each.name === kind &&
    (test.kind !== 'relationships' || each.test?.kind !== 'relationships' || each.test.to === test.to);
  if (stated.some(isRival))
    throw new Refusal(`It has a ${kind} test with other settings, and which of the two is right takes a judgement.`);
  const withArguments = (given: object) => ({ [kind]: style.nestsArguments ? { arguments: given } : given });
  if (test.kind === 'relationships') {
    const to = style.spellCall(test.to);
    if (!to) throw new Refusal('The relation that it is to refer to is not in this dbt project.');
    return withArguments({ to, field: test.field });
  }
  if (test.kind !== 'accepted_values') return kind;
  // dbt renders each value, and puts it between quotes as it is.
  const unsafe = test.values.find((value) => /['\\{]|^\s*\w+\s*\(.*\)\s*$/.test(value));
  if (unsafe) throw new Refusal(`dbt's accepted_values would take ${unsafe} for code.`);
  // The other warehouses compare a number with its text.
  const isStrict = ['bigquery', 'trino', 'athena'].includes(dialect);
  const isBare = isStrict && test.values.every((value) => /^(-?\d+(\.\d+)?|true|false)$/.test(value));
  return withArguments({ values: test.values, ...(isBare && { quote: false }) });
}
