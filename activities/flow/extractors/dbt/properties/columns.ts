/** The `columns:` of a model, a source's table, a seed or a snapshot. */
import { readType } from '../../../../../contracts/field.js';
import { alterEntry } from '../../../formats/entries.js';
import {
  isSameName,
  refuseSqlType,
  refuseUnlisted,
  spellNameLike,
  spellTypeLike,
  unquoteName,
} from '../../../formats/spelling.js';
import { widenSqlType } from '../../../formats/widening.js';
import { asFlag, asText, entries, get, getText, items, locate, locateKey, type Value } from '../../../formats/yaml.js';
import { insertItems, joinAdditions, type NewEntry } from '../../../formats/yaml-edit.js';
import type { Addition, Alteration, ListedColumn, NewColumn } from '../../../graph/extractor.js';
import type { Edit } from '../../../source/place.js';
import { type Docs, describeColumn, findBlocks } from './docs.js';
import { hasJinja, type Reading } from './project.js';

export interface ColumnEntry {
  name: string;
  nameValue: Value;
  entry: Value;
  list: Value;
}

export interface DescribedRelation {
  id: string;
  columns: ColumnEntry[];
  isEnforced?: boolean;
  /** What else must change when new names follow an entry, such as a version's `include`. */
  alsoAdd?(names: string[], like: ColumnEntry): Addition[];
}

export function readColumnEntries(reading: Reading, owner: Value): ColumnEntry[] {
  const list = get(owner, 'columns');
  return items(list).flatMap((entry) => {
    const nameValue = get(entry, 'name');
    const name = asText(nameValue);
    if (!list || !nameValue || !name) return [];
    if (!hasJinja(name)) return [{ name: unquoteName(name), nameValue, entry, list }];
    reading.unknowns.push({ place: locate(nameValue), cause: "the column's name is built by a template" });
    return [];
  });
}

/** `address.city` is a field of the column `address`, unless its name is quoted. */
export const rootName = ({ name, nameValue, entry }: ColumnEntry) =>
  name !== asText(nameValue) || asFlag(get(entry, 'quote')) ? name : name.replace(/\..*/s, '');

/** Where an entry names its column. An alias stands for the name, since its anchor is another relation's. */
export const locateColumn = ({ entry, nameValue }: ColumnEntry) =>
  entry.written === entry.node ? locate(nameValue) : locateKey(entry);

const isWithin = (column: ColumnEntry, { name }: ColumnEntry) =>
  column.name === name || (rootName(column) !== column.name && column.name.startsWith(`${name}.`));

/** An external table gives a record's members under `fields`. */
function readRecordType(entry: Value): string | undefined {
  const fields = items(get(entry, 'fields')).map((each) => `${getText(each, 'name')} ${readRecordType(each) ?? ''}`);
  return fields.length ? `struct<${fields.join(', ')}>` : getText(entry, 'data_type');
}

function addEntries(
  reading: Reading,
  docs: Docs,
  relation: DescribedRelation,
  added: NewColumn[],
  like: string,
): Addition {
  const { dialect } = reading.project;
  const precedent = relation.columns.find(({ name }) => isSameName(name, like));
  if (!precedent) return refuseUnlisted(like);
  const [type, description] = [get(precedent.entry, 'data_type'), get(precedent.entry, 'description')];
  const typeText = asText(type);
  const [entries, edits, names]: [NewEntry[], Edit[], string[]] = [[], [], []];
  for (const column of added) {
    if (relation.columns.some(({ name }) => isSameName(name, column.name))) continue;
    const name = spellNameLike(column.name, precedent.name);
    const entry: NewEntry = [['name', { text: name, like: precedent.nameValue.node }]];
    if (type && typeText) {
      const text = spellTypeLike(column, typeText, dialect);
      if (!text) return refuseSqlType(column, dialect);
      entry.push(['data_type', { text, like: type.node }]);
    }
    // A docs block is named for a member, and not for its path.
    const path = rootName(precedent) === precedent.name ? 0 : precedent.name.lastIndexOf('.') + 1;
    const described = describeColumn(
      docs,
      { ...column, name: column.name.slice(path) },
      { name: precedent.name.slice(path), description: asText(description) },
    );
    if (described.text) {
      const comesFirst = type && description && locateKey(description).start < locateKey(type).start;
      entry.splice(comesFirst ? 1 : entry.length, 0, [
        'description',
        { text: described.text, like: description?.node },
      ]);
    }
    entries.push(entry);
    names.push(name);
    edits.push(...described.edits);
  }
  const last = relation.columns.findLast((it) => it.list === precedent.list && isWithin(it, precedent));
  const inserted = insertItems(precedent.list, (last ?? precedent).entry, entries);
  return joinAdditions([inserted, { edits }, ...(relation.alsoAdd?.(names, precedent) ?? [])]);
}

/** A copy has the entry's tests too, so that they outlive the old name. */
function alterEntries({ project }: Reading, { columns }: DescribedRelation, change: Alteration): Addition {
  const own = columns.filter((column) => rootName(column) === change.name);
  return joinAdditions(
    own.map(({ name, nameValue, entry }) => {
      const type = get(entry, 'data_type');
      if (change.does === 'retype' && !type) return { edits: [] };
      if (entry.shared) return { refusal: `A YAML anchor shares the entry of ${name} with other relations.` };
      if (change.does === 'retype')
        return widenSqlType(name, asText(type) ?? '', locate(type as Value), change.type, project.dialect);
      const tests = items(get(entry, 'data_tests') ?? get(entry, 'tests'));
      if (change.does === 'copy' && tests.some((test) => get(test, 'name') ?? get(entries(test)[0]?.[1], 'name')))
        return { refusal: `A test of ${name} has a name, which its copy cannot share.` };
      const place = locate(nameValue);
      const start = entry.file.text.indexOf(change.name, place.start);
      return alterEntry(entry.file, { start, end: start + change.name.length }, change);
    }),
  );
}

export function describeRelation(reading: Reading, docs: Docs, relation: DescribedRelation, owner: Value): void {
  const { id, isEnforced } = relation;
  const columns = new Map<string, ListedColumn>();
  for (const column of relation.columns) {
    const name = rootName(column);
    const type = name === column.name ? readType(getText(column.entry, 'data_type') ?? '') : undefined;
    const [place, known] = [locateColumn(column), columns.get(name)];
    const members = known?.members ?? [];
    if (name !== column.name) members.push({ name: column.name, place });
    if (name === column.name)
      columns.set(name, { name, place, type, members, recordType: readRecordType(column.entry) });
    else if (!known) columns.set(name, { name, place, members });
    for (const { name: block, place } of findBlocks(docs, getText(column.entry, 'description')))
      reading.lists.push({
        relation: id,
        role: 'describes',
        label: `the docs block ${block}`,
        place,
        columns: [{ name, place }],
      });
  }
  if (!columns.size) return;
  reading.lists.push({
    relation: id,
    role: 'describes',
    label: isEnforced ? 'the contract' : 'the YAML columns',
    place: locateKey(get(owner, 'columns') ?? owner),
    columns: [...columns.values()],
    describesAll: true,
    ...(isEnforced && { mustBeWhole: true, mustExist: true }),
    alter: (change) => alterEntries(reading, relation, change),
    add: (added, like) => addEntries(reading, docs, relation, added, like),
  });
}
