/** The columns that external models declare, and those that unit tests have rows for. */
import { readType } from '../../../../contracts/field.js';
import { readHeader } from '../../formats/csv.js';
import { isSameName, refuseSqlType, spellNameLike, spellTypeLike, unquoteName } from '../../formats/spelling.js';
import { quoteScalar } from '../../formats/sql-text.js';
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
} from '../../formats/yaml.js';
import { insertMembers } from '../../formats/yaml-edit.js';
import type { Addition, ColumnList, ListedColumn, NewColumn } from '../../graph/extractor.js';
import { makePlace } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';
import type { AuditCall } from './audits.js';

function addColumns(declared: Value, dialect: DialectName, added: NewColumn[], like: string, where?: 'last'): Addition {
  const members = entries(declared);
  const [key, precedent] = members.find(([name]) => isSameName(unquoteName(name), like)) as [string, Value];
  const written: [string, string][] = [];
  for (const column of added) {
    const type = spellTypeLike(column, asText(precedent) ?? '', dialect);
    if (!type) return refuseSqlType(column, dialect);
    written.push([spellNameLike(column.name, key), type]);
  }
  return insertMembers(declared, (where && members.at(-1)?.[1]) || precedent, written);
}

export function listExternalColumns(relation: string, entry: Value, dialect: DialectName): ColumnList[] {
  const declared = get(entry, 'columns');
  const columns = entries(declared).map(([name, value]) => ({
    name: unquoteName(name),
    place: locateKey(value),
    type: readType(asText(value) ?? ''),
  }));
  if (!declared || !columns.length) return [];
  const add: ColumnList['add'] = (added, like, where) => addColumns(declared, dialect, added, like, where);
  return [{ relation, role: 'declares', label: 'its external model', place: locateKey(declared), columns, add }];
}

export const readExternalAudits = (entry: Value): AuditCall[] =>
  items(get(entry, 'audits')).map((audit) => ({
    name: (getText(audit, 'name') ?? '').toLowerCase(),
    args: new Map(entries(audit).flatMap(([key, value]) => (key === 'name' ? [] : [[key, quoteScalar(value)]]))),
    place: locate(audit),
  }));

/** Nothing for rows that a query or another file gives. */
function readRows(given: Value): ListedColumn[] | undefined {
  const rows = get(given, 'rows') ?? given;
  const csv = getText(given, 'format') === 'csv' ? readVerbatim(rows) : undefined;
  if (csv) {
    const text = csv.text.trimStart();
    const header = readHeader(text, makePlace(rows.file, csv.start + csv.text.length - text.length));
    return typeof header === 'string' ? undefined : header;
  }
  if (get(given, 'query') || get(given, 'path')) return undefined;
  const cells = [...items(rows).flatMap(entries).reverse(), ...entries(get(given, 'columns'))];
  return [...new Map(cells)].map(([name, value]) => ({ name, place: locateKey(value) }));
}

/** A column that the rows leave out is null, so a new one asks nothing of them. `isWhole` says that all were read. */
export function listTestColumns(top: Value | undefined, findModel: (name: string) => string | undefined) {
  const lists: ColumnList[] = [];
  let isWhole = top !== undefined;
  for (const [name, test] of entries(top)) {
    const expected = get(test, 'outputs', 'query');
    const fixtures = [
      ...entries(get(test, 'inputs')),
      ...(expected ? [[getText(test, 'model') ?? '', expected] as const] : []),
    ];
    isWhole &&= !get(test, 'outputs', 'ctes');
    for (const [model, given] of fixtures) {
      const [relation, columns] = [findModel(model), readRows(given)];
      isWhole &&= Boolean(relation && columns);
      if (relation && columns)
        lists.push({
          relation,
          role: 'tests',
          label: `the unit test ${name}`,
          place: locateKey(given),
          columns,
          mustExist: true,
        });
    }
  }
  return { lists, isWhole };
}
