/** The rows that a unit test gives to a model and expects of it. */
import { posix } from 'node:path';
import { readHeader } from '../../../formats/csv.js';
import { alterCsv } from '../../../formats/csv-columns.js';
import { alterEntry } from '../../../formats/entries.js';
import { addToSqlFixture, alterSqlFixture, readSqlFixture } from '../../../formats/sql-fixture.js';
import {
  asText,
  entries,
  get,
  getText,
  items,
  locate,
  locateKey,
  readVerbatim,
  type Value,
} from '../../../formats/yaml.js';
import { joinAdditions } from '../../../formats/yaml-edit.js';
import type { ColumnList, ListedColumn } from '../../../graph/extractor.js';
import { makePlace, type TextFile } from '../../../source/place.js';
import { isDisabled, type Reading, resolveReference } from './project.js';

/** Or the cause of their being unknown. */
type Rows = Pick<ColumnList, 'columns' | 'mustBeWhole' | 'add' | 'alter'> | string;

const SHARED = 'A YAML anchor shares these rows with other entries, which would all change.';
const UNREAD_SQL = "the unit test's SQL is not a select that names each of its columns";

function readDictRows(rows: Value | undefined): Rows {
  const columns = new Map<string, ListedColumn>();
  for (const [name, value] of items(rows).flatMap(entries))
    if (!columns.has(name)) columns.set(name, { name, place: locateKey(value) });
  const alter: ColumnList['alter'] = (change) =>
    joinAdditions(
      items(rows).flatMap((row) => {
        const cell = get(row, change.name);
        if (!cell || change.does === 'retype') return [];
        return cell.shared ? { refusal: SHARED } : alterEntry(row.file, locateKey(cell), change);
      }),
    );
  return { columns: [...columns.values()], alter };
}

async function readText(
  { project }: Reading,
  format: string,
  file: TextFile,
  text: string,
  start: number,
): Promise<Rows> {
  if (format === 'csv') {
    const columns = readHeader(text, makePlace(file, start));
    if (typeof columns === 'string') return columns;
    const csv = { file, span: { start, end: start + text.length }, delimiter: ',', columns };
    return { columns, alter: (change) => (change.does === 'retype' ? { edits: [] } : alterCsv(csv, change)) };
  }
  const fixture = await readSqlFixture(file, text, start, project.dialect);
  if (!fixture) return UNREAD_SQL;
  return {
    columns: fixture.columns,
    mustBeWhole: true,
    add: (added, like) => addToSqlFixture(fixture, added, like),
    alter: (change) => alterSqlFixture(fixture, change),
  };
}

async function readInlineRows(reading: Reading, format: string, value: Value): Promise<Rows> {
  const verbatim = readVerbatim(value);
  const written = verbatim?.text ?? asText(value) ?? '';
  const text = written.trimStart();
  const rows = await readText(reading, format, value.file, text, (verbatim?.start ?? 0) + written.length - text.length);
  if (typeof rows === 'string' || (verbatim && !value.shared)) return rows;
  const refusal = value.shared ? SHARED : 'The rows are in a YAML string with escapes, which cannot be edited safely.';
  const columns = verbatim ? rows.columns : rows.columns.map(({ name }) => ({ name, place: locate(value) }));
  return { ...rows, columns, add: rows.add && (() => ({ refusal })), alter: () => ({ refusal }) };
}

async function readRows(reading: Reading, fixtures: Map<string, TextFile>, block: Value): Promise<Rows> {
  const format = getText(block, 'format') ?? 'dict';
  const [rows, name] = [get(block, 'rows'), getText(block, 'fixture')];
  if (format === 'dict') return readDictRows(rows);
  if (!name) return rows ? readInlineRows(reading, format, rows) : { columns: [] };
  const file = fixtures.get(`${name}.${format}`);
  if (!file) return `the fixture ${name} was not found`;
  reading.paths.push(file.path);
  return readText(reading, format, file, file.text, 0);
}

/** A test runs against every version of its model, unless it says which. */
function findTestedModels({ project }: Reading, test: Value): string[] {
  const name = getText(test, 'model') ?? '';
  const versions = project.listVersions(name);
  if (!versions.length) return [project.findModel(name) ?? []].flat();
  const list = (key: string) => items(get(test, 'versions', key)).map(asText);
  const [included, excluded] = [list('include'), list('exclude')];
  const isTested = (version: string) => (included.length ? included.includes(version) : !excluded.includes(version));
  return versions.filter(({ version }) => isTested(version)).map(({ id }) => id);
}

export async function readUnitTests(reading: Reading, tests: Value[]): Promise<void> {
  const fixtures = new Map(reading.project.fixtures?.map((file) => [posix.basename(file.path), file]));
  for (const test of tests.filter((it) => !isDisabled(it))) {
    const label = `the unit test ${getText(test, 'name')}`;
    const models = findTestedModels(reading, test);
    const model = get(test, 'model');
    if (model && !reading.project.findModel(asText(model) ?? '')) {
      const name = asText(model) ?? '';
      const cause = `${name} names nothing in the project`;
      reading.unknowns.push({ place: locate(model), cause, dangling: { kind: 'ref', name } });
    }
    for (const block of [...items(get(test, 'given')), get(test, 'expect') ?? []].flat()) {
      const input = get(block, 'input');
      const relations =
        !input || asText(input)?.trim() === 'this' ? models : [resolveReference(reading, input) ?? []].flat();
      const rows = await readRows(reading, fixtures, block);
      const place = input ? locate(input) : locateKey(block);
      if (typeof rows === 'string') reading.unknowns.push({ place, cause: rows });
      else if (rows.columns.length || input)
        for (const relation of relations)
          reading.lists.push({
            relation,
            role: 'tests',
            label,
            place,
            mustExist: true,
            inputOf: input && models,
            ...rows,
          });
    }
  }
}
