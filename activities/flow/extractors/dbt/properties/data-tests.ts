/** Generic tests and constraints, as the columns that they name and the SQL that they hold. */

import { alterEntry } from '../../../formats/entries.js';
import { isSameName, refuseUnlisted, spellNameLike, unquoteName } from '../../../formats/spelling.js';
import {
  asText,
  entries,
  get,
  getText,
  items,
  locate,
  locateKey,
  oneOrMany,
  type Value,
} from '../../../formats/yaml.js';
import { insertItems } from '../../../formats/yaml-edit.js';
import type { ColumnList, ListedColumn, Query } from '../../../graph/extractor.js';
import { OTHER_COLUMNS } from '../../../source/pieces.js';
import type { Place } from '../../../source/place.js';
import { type ColumnEntry, locateColumn, rootName } from './columns.js';
import { defineTest, embedSql, type Fragment, finishQuery, nameTable, quoteName, startQuery } from './compose.js';
import { getSetting, isDisabled, type Reading, resolveReference } from './project.js';

const words = (text: string) => new Set(text.split(/\s+/));

/** The arguments, of dbt's tests and the common packages', that hold columns or SQL of the relation under test. */
const OWN = words(`column_name combination_of_columns compare_columns column_A column_B column_list column_names columns
  group_by group_by_columns partition_by lower_bound_column upper_bound_column sort_column timestamp_column date_col
  date_column_name expression condition row_condition from_condition where`);

/** Those that are about the relation which `to` or `compare_model` names. */
const OTHER = words('field compare_columns compare_expression compare_group_by compare_row_condition to_condition');

/** Any other argument that is called so may hold columns, but only the test's macro knows. */
const MAY_HOLD_COLUMNS = /(^|_)(col|column|field|key)s?(_|$)/i;

const WHOLE_LIST = /expect_table_columns_to_match_(ordered_list|set)$/;

const NOT_NULL = /(^|\.)(not_null|not_null_proportion|expect_column_values_to_not_be_null)$/;

const isName = (text: string) =>
  /^([\p{L}_][\p{L}\p{N}_$]*|"[^"]+"|`[^`]+`)$/u.test(text) && !/^(true|false|null)$/i.test(text);

const listNames = (values: Value[]): ListedColumn[] =>
  values.flatMap((value) => {
    const text = asText(value) ?? '';
    return isName(text) ? { name: unquoteName(text), place: locate(value) } : [];
  });

/** What one test asks of one relation. */
interface Use {
  relation: string;
  role: ColumnList['role'];
  label: string;
  place: Place;
  /** Names and expressions. */
  values: Value[];
  column?: ColumnEntry;
  /** SQL that goes on from the column's name, such as `>= 0`. */
  predicate?: Value;
  isKey?: boolean;
  rejectsNull?: ColumnList['rejectsNull'];
}

function recordUse(reading: Reading, use: Use): void {
  const { relation, role, label, place, values, column, predicate, isKey, rejectsNull } = use;
  const columns = listNames(values);
  // Numbers are positions or limits, and true and false are the packages' defaults.
  const expressions = values.filter((value) => {
    const text = asText(value) ?? '';
    return !isName(text) && !/^([\d\s]*|true|false|null)$/i.test(text);
  });
  if (column && /[(|]/.test(column.name) && column.name === asText(column.nameValue))
    expressions.push(column.nameValue);
  else if (column) columns.unshift({ name: rootName(column), place: locateColumn(column) });
  if (columns.length)
    reading.lists.push({ relation, role, label, place, columns, mustExist: true, isKey, rejectsNull });
  if (!expressions.length && !predicate) return;

  const query = startQuery(reading, place);
  const table = nameTable(query, relation);
  const selected = expressions.map((value) => embedSql(query, value));
  if (column && predicate) selected.push([...embedSql(query, column.nameValue), ' ', ...embedSql(query, predicate)]);
  // In brackets, an argument such as `a, b` is one value too.
  const list = selected.flatMap((sql, index): Fragment[] => [index ? ', (' : '(', ...sql, `) as checked_${index}`]);
  defineTest(reading, relation, label, place, finishQuery(query, ['select ', ...list, ` from s.${table}`]));
}

/** A setting that holds a column's name or an expression. */
export function readUse(reading: Reading, relation: string, role: Use['role'], label: string, value?: Value): void {
  if (value) recordUse(reading, { relation, role, label, place: locateKey(value), values: oneOrMany(value) });
}

/** With no list of columns, an equality test selects all of one relation's from both. */
function compareAllColumns(reading: Reading, { relation, label, place }: Use, other: string, excluded: Value[]): void {
  const skipped = new Set(excluded.map((value) => asText(value)?.toLowerCase())).add(OTHER_COLUMNS);
  const compose = (names: string[]): Query => {
    const query = startQuery(reading, place);
    const list = names.filter((name) => !skipped.has(name.toLowerCase())).map((name) => quoteName(query, name));
    const arms = [relation, other].map((id) => `select ${list.join(', ') || '1'} from s.${nameTable(query, id)}`);
    return finishQuery(query, [arms.join(' union all ')]);
  };
  defineTest(reading, relation, label, place, {
    ...compose([]),
    withColumns: (listColumns) => compose(listColumns(relation)),
  });
}

function listEveryColumn(reading: Reading, { relation, role, label, place }: Use, list: Value): void {
  const add: ColumnList['add'] = (added, like) => {
    const item = items(list).find((value) => isSameName(asText(value) ?? '', like));
    if (!item) return refuseUnlisted(like);
    const names = added.map(({ name }) => ({ text: spellNameLike(name, asText(item) ?? ''), like: item.node }));
    return insertItems(list, item, names);
  };
  const columns = items(list).map((item) => ({ name: asText(item) ?? '', place: locate(item) }));
  const alter: ColumnList['alter'] = (change) =>
    change.does === 'retype'
      ? { edits: [] }
      : alterEntry(list.file, columns.find(({ name }) => name === change.name)?.place ?? place, change);
  reading.lists.push({ relation, role, label, place, columns, mustExist: true, mustBeWhole: true, add, alter });
}

function readTest(reading: Reading, relation: string, test: Value, column?: ColumnEntry): void {
  const [first] = entries(test);
  const longName = getText(test, 'test_name');
  const name = longName ?? first?.[0] ?? asText(test);
  const body = longName ? test : first?.[1];
  if (!name || isDisabled(body)) return;
  const given = new Map([...entries(body), ...entries(get(body, 'arguments'))]);
  const where = getSetting(body, 'where');
  if (where) given.set('where', where);
  const pick = (wanted: (key: string) => boolean) =>
    [...given].flatMap(([key, value]) => (wanted(key) ? oneOrMany(value) : []));

  const place = locateKey(longName || !body ? test : body);
  const use: Use = { relation, role: 'tests', label: `the test ${getText(body, 'name') ?? name}`, place, values: [] };
  const whole = WHOLE_LIST.test(name) && given.get('column_list');
  if (whole) {
    listEveryColumn(reading, use, whole);
    return;
  }

  const target = given.get('to') ?? given.get('compare_model');
  const predicate = column && name.endsWith('expression_is_true') ? given.get('expression') : undefined;
  const isKey = /(^|\.)unique(_combination_of_columns)?$/.test(name) && !where;
  const isOwn = (key: string) => (key === 'field' ? !target : OWN.has(key) && !(predicate && key === 'expression'));
  const failsOnNull = NOT_NULL.test(name) && asText(getSetting(body, 'severity'))?.toLowerCase() !== 'warn';
  const rejectsNull = failsOnNull ? (where || given.has('row_condition') ? 'where' : 'always') : undefined;
  recordUse(reading, { ...use, values: pick(isOwn), column, predicate, isKey, rejectsNull });

  const possible = listNames(pick((key) => !OWN.has(key) && !OTHER.has(key) && MAY_HOLD_COLUMNS.test(key)));
  if (possible.length && !target)
    reading.lists.push({ relation, role: 'tests', label: use.label, place, columns: possible });

  const other = resolveReference(reading, target, true);
  if (!other) return;
  recordUse(reading, { ...use, relation: other, values: pick((key) => OTHER.has(key)) });
  if (/(^|\.)equality$/.test(name) && !given.has('compare_columns'))
    compareAllColumns(reading, use, other, items(given.get('exclude_columns')));
}

const getTests = (owner: Value) => get(owner, 'data_tests') ?? get(owner, 'tests');

/** Of the `owners`, the first that has tests counts, as a version's take the place of its model's. */
export function readDataTests(reading: Reading, relation: string, owners: Value[], columns: ColumnEntry[]): void {
  for (const test of items(owners.map(getTests).find(Boolean))) readTest(reading, relation, test);
  for (const column of columns)
    for (const test of items(getTests(column.entry))) readTest(reading, relation, test, column);
}

function readConstraint(reading: Reading, relation: string, constraint: Value, column?: ColumnEntry): void {
  const type = getText(constraint, 'type') ?? 'custom';
  const use = { role: 'tests', label: `the ${type} constraint`, place: locate(constraint) } as const;
  // The expression of any other type is DDL.
  const isKey = type === 'primary_key' || type === 'unique';
  const check = type === 'check' ? oneOrMany(get(constraint, 'expression')) : [];
  const rejectsNull = type === 'primary_key' || type === 'not_null' ? 'always' : undefined;
  recordUse(reading, {
    ...use,
    relation,
    values: [...items(get(constraint, 'columns')), ...check],
    column,
    isKey,
    rejectsNull,
  });
  const other = resolveReference(reading, get(constraint, 'to'));
  if (other) recordUse(reading, { ...use, relation: other, values: items(get(constraint, 'to_columns')) });
}

export function readConstraints(reading: Reading, relation: string, owners: Value[], columns: ColumnEntry[]): void {
  const stated = owners.map((owner) => items(get(owner, 'constraints'))).find((list) => list.length);
  for (const constraint of stated ?? []) readConstraint(reading, relation, constraint);
  for (const column of columns)
    for (const constraint of items(get(column.entry, 'constraints')))
      readConstraint(reading, relation, constraint, column);
}
