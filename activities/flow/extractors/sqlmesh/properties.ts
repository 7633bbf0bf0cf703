/** The columns that the properties of a `MODEL` declare, describe and key on. */
import { readType } from '../../../../contracts/field.js';
import { isSameName, refuseSqlType, spellTypeLike } from '../../formats/spelling.js';
import { listSetting, locateText } from '../../formats/sql-text.js';
import type { Addition, ColumnList, NewColumn } from '../../graph/extractor.js';
import { slice, type Text } from '../../jinja/text.js';
import { insertAfter } from '../../source/lists.js';
import { makeInsertion, type Place, type TextFile } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';
import { spellName, spellString } from '../../sql/words.js';
import { listItems, readCall, readPair, readProperties, tokenize, unquote } from './syntax.js';

export interface Model {
  id: string;
  file: TextFile;
  place: Place;
  dialect: DialectName;
  properties: Map<string, Text>;
}

/** The kind's name in capitals, and its own properties. */
export function readKind({ properties }: Pick<Model, 'properties'>): { kind: string; settings: Map<string, Text> } {
  const written = properties.get('kind');
  const call = written && readCall(written);
  return { kind: (call?.name ?? written?.value ?? 'VIEW').toUpperCase(), settings: readProperties(call?.inner) };
}

type Spell = (column: NewColumn, name: string, like: Text) => string | { refusal: string } | undefined;

/** A list in brackets whose entries each start with a column's name. `spell` writes an entry, if a column is to have one. */
function listEntries(
  model: Model,
  written: Text | undefined,
  spell: Spell,
): Pick<ColumnList, 'columns' | 'add' | 'place'> | undefined {
  const entries = listItems(written).map((entry) => ({ entry, ...readPair(entry) }));
  const columns = entries.map(({ key }) => ({
    name: unquote(key).value,
    place: locateText(unquote(key)) ?? model.place,
  }));
  const add = (added: NewColumn[], like: string, where?: 'last'): Addition => {
    const precedent = entries[columns.findIndex(({ name }) => isSameName(name, like))];
    const after = (where ? entries.at(-1) : precedent)?.entry;
    const place = after?.parts.every(({ origin, tag }) => origin?.kind === 'text' && !tag)
      ? locateText(after)
      : undefined;
    if (!precedent || !place) return { refusal: 'The list is put together by a macro.' };
    const texts: string[] = [];
    for (const column of added) {
      const name = spellName(column.name, precedent.key.value.replaceAll("'", ''), model.dialect) ?? column.name;
      const text = spell(column, name, precedent.value);
      if (typeof text === 'object') return text;
      if (text) texts.push(text);
    }
    if (!texts.length) return { edits: [] };
    if (after !== written) return { edits: insertAfter(model.file.text, place, texts) };
    return {
      edits: [makeInsertion(place, place.start, '('), makeInsertion(place, place.end, `, ${texts.join(', ')})`)],
    };
  };
  return columns[0] && { columns, add, place: columns[0].place };
}

function listDeclared(model: Model, kind: string): ColumnList[] {
  const { id: relation, dialect, properties } = model;
  const written = properties.get('columns');
  const list = listEntries(model, written, (column, name, like) => {
    const type = spellTypeLike(column, like.value, dialect);
    return type ? `${name} ${type}` : refuseSqlType(column, dialect);
  });
  if (!list) return [];
  const types = listItems(written).map((entry) => readType(readPair(entry).value.value));
  const columns = list.columns.map((column, index) => ({ ...column, type: types[index] }));
  const label = 'the columns of its MODEL';
  if (kind === 'EXTERNAL') return [{ ...list, columns, relation, role: 'declares', label }];
  // A slowly changing dimension may leave out the columns that SQLMesh adds.
  return [
    { ...list, columns, relation, role: 'describes', label, mustExist: true, mustBeWhole: !kind.startsWith('SCD') },
  ];
}

function listDescribed(model: Model): ColumnList[] {
  const list = listEntries(model, model.properties.get('column_descriptions'), ({ description }, name) => {
    const text = description && spellString(description, model.dialect);
    if (text) return `${name} = ${text}`;
    return description ? { refusal: `The description of ${name} cannot be written safely in SQL.` } : undefined;
  });
  return list
    ? [{ ...list, relation: model.id, role: 'describes', label: 'column_descriptions', describesAll: true }]
    : [];
}

/** The names that follow `source.` or `target.` in the clauses of a merge. */
function listMerged(model: Model, label: string, text: Text | undefined): ColumnList[] {
  const tokens = text ? tokenize(text) : [];
  const named = tokens.filter(
    (_, index) => tokens[index - 1]?.text === '.' && /^(source|target)$/i.test(tokens[index - 2]?.text ?? ''),
  );
  const columns = named
    .map(({ start, end }) => unquote(slice(text as Text, start, end)))
    .map((name) => ({ name: name.value, place: locateText(name) ?? model.place }));
  const add = (added: NewColumn[], like: string) => ({
    refusal: `when_matched names the columns that a merge updates, and ${like} is one. Say there what becomes of ${added[0]?.name}.`,
  });
  const list = { relation: model.id, role: 'logic', label, columns, mustExist: true } as const;
  return columns[0] ? [{ ...list, place: columns[0].place, add: label === 'when_matched' ? add : undefined }] : [];
}

export function listPropertyColumns(model: Model): ColumnList[] {
  const { id: relation, place, dialect, properties } = model;
  const { kind, settings } = readKind(model);
  const list = (label: string, written: Text | undefined, isKey = false) =>
    listSetting(listItems(written).map(unquote), dialect, { relation, role: 'logic', label, place, isKey });
  // In `time_column (day, '%Y')`, the second is a format.
  const [timeColumn] = listItems(settings.get('time_column'));
  // A change to a column that is missing from this list would never be noticed.
  const watched = settings.get('columns')?.value.includes('*')
    ? undefined
    : listEntries(model, settings.get('columns'), (_, name) => name);
  return [
    ...listDeclared(model, kind),
    ...listDescribed(model),
    ...list('grain', properties.get('grain'), true),
    ...listItems(properties.get('grains')).flatMap((grain) => list('grains', grain, true)),
    ...listItems(properties.get('references')).flatMap((key) => list('references', key)),
    ...['partitioned_by', 'clustered_by'].flatMap((label) => list(label, properties.get(label))),
    ...list('time_column', timeColumn),
    // Each key of a slowly changing dimension has a row for every version.
    ...list('unique_key', settings.get('unique_key'), !kind.startsWith('SCD')),
    ...list('updated_at_name', settings.get('updated_at_name')),
    ...(watched
      ? [{ ...watched, relation, role: 'logic', label: 'the columns that it watches', mustExist: true } as const]
      : []),
    ...['when_matched', 'merge_filter'].flatMap((label) => listMerged(model, label, settings.get(label))),
  ];
}
