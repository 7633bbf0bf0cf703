/** The columns that a model's or a snapshot's config names. */
import type { Addition, ColumnList, ListedColumn, NewColumn } from '../../graph/extractor.js';
import { slice, Text } from '../../jinja/text.js';
import { Dict, type Value } from '../../jinja/values.js';
import {
  detectLineBreak,
  findLineEnd,
  findLineStart,
  makeInsertion,
  type Place,
  type TextFile,
} from '../../source/place.js';

/** Each setting, with the words that it takes in place of a column. */
const SETTINGS: Record<string, string[]> = {
  unique_key: [],
  partition_by: [],
  cluster_by: [],
  sort: ['auto'],
  dist: ['all', 'even', 'auto', 'round_robin', 'replicate'],
  check_cols: ['all'],
  updated_at: [],
  merge_update_columns: [],
  merge_exclude_columns: [],
  indexes: [],
};

/** A new column that is missing from one of these would never be updated. */
const GROWING = ['check_cols', 'merge_update_columns'];

/** Settings that hold SQL, which dbt renders only when it runs them. */
const STATEMENTS = ['pre_hook', 'pre-hook', 'post_hook', 'post-hook', 'incremental_predicates'];

/** A string, a cast's type, a function's name, or else a name. */
const TOKEN = /'[^']*'|(?:::|\bas\s)\s*\w+|[\w.]{1,80} ?\(|\d\w*|["`]([^"`]+)["`]|([\p{L}_][\p{L}\d_$]*)/giu;
const WORD = /"(\w+)"|([\p{L}_][\p{L}\d_$]*)/gu;
const KEYWORDS =
  /^(and|or|not|is|in|null|true|false|case|when|then|else|end|asc|desc|interval|from|current_\w+|_partition(time|date))$/i;
const DATE_PARTS = /^(year|quarter|month|week|day|hour|minute|second)$/i;

type Named = ListedColumn & { element?: Place };

/** The columns in a name, in a list of names with commas, or in an expression. */
function findColumns(text: Text, fallback: Place, pattern = TOKEN): Named[] {
  if (text.gap && pattern === TOKEN) return [];
  const isCall = text.value.includes('(');
  return [...text.value.matchAll(pattern)].flatMap(({ 0: token, 1: quoted, 2: bare, index }) => {
    const name = quoted ?? bare;
    if (!name || (bare && (KEYWORDS.test(bare) || (isCall && DATE_PARTS.test(bare))))) return [];
    const start = index + token.indexOf(name);
    const [only] = text.parts.length === 1 ? text.parts : [];
    const origin = only?.origin ?? slice(text, start, start + name.length).parts[0]?.origin;
    if (!origin) return [{ name, place: fallback }];
    const { place, element } = origin;
    const isExact = only && origin.kind !== 'computed' && place.end - place.start === text.value.length;
    const exact = { ...place, start: place.start + start, end: place.start + start + name.length };
    return [{ name, place: isExact ? exact : place, element: token === text.value ? element : undefined }];
  });
}

function readColumns(value: Value, fallback: Place): Named[] {
  const items = [value]
    .flat()
    .flatMap((item) =>
      item instanceof Dict ? (item.get('field') ?? item.get('fields') ?? item.get('columns')) : item,
    );
  return items.flatMap((item) => (item instanceof Text ? findColumns(item, fallback) : []));
}

/** Copies an element of a list in Jinja or in YAML, with its quotes and its layout. */
function addAfter(precedent: Named, columns: NewColumn[], file: TextFile): Addition {
  const { element, place } = precedent;
  if (!element) return { refusal: 'The list is not written out, so a column cannot be added to it.' };
  const { text } = file;
  const [before, after] = [text.slice(element.start, place.start), text.slice(place.end, element.end)];
  if (!/^['"]*$/.test(before + after)) return { refusal: 'The list’s names are computed.' };
  const odd = columns.find(({ name }) => !/^[\p{L}_][\p{L}\d_]*$/u.test(name));
  if (odd) return { refusal: `The name ${odd.name} would need quoting in the list.` };
  const items = columns.map(({ name }) => {
    const quote = !before && /^(true|false|null|yes|no|on|off)$/i.test(name) ? "'" : '';
    return quote + before + name + after + quote;
  });
  const lead = text.slice(findLineStart(text, element.start), element.start);
  const newLine = detectLineBreak(text) + lead;
  if (/^\s*-\s+$/.test(lead)) {
    return {
      edits: [makeInsertion(file, findLineEnd(text, element.end), items.map((item) => newLine + item).join(''))],
    };
  }
  const separator = /^\s*$/.test(lead) ? `,${newLine}` : /^\s*,\s*$/.test(lead) ? newLine : ', ';
  return { edits: [makeInsertion(file, element.end, items.map((item) => separator + item).join(''))] };
}

/** `files` are those that speak of this relation alone. A list elsewhere is shared, and an edit would reach others. */
export function listConfigColumns(
  relation: string,
  own: Place,
  readSetting: (name: string) => Value,
  files: TextFile[],
): ColumnList[] {
  return Object.entries(SETTINGS).flatMap(([label, words]) => {
    const value = readSetting(label);
    if (!value) return [];
    const found = value instanceof Text && words.includes(value.value.toLowerCase()) ? [] : readColumns(value, own);
    const [first, last] = [found[0], found.at(-1)];
    if (!first || !last) return [];
    const spans = last.place.path === first.place.path && last.place.end > first.place.end;
    const add: ColumnList['add'] = (columns, like) => {
      const has = (sought: string) => found.find(({ name }) => name.toLowerCase() === sought.toLowerCase());
      const [precedent, missing] = [has(like) ?? last, columns.filter(({ name }) => !has(name))];
      const file = files.find(({ path }) => path === precedent.place.path);
      if (!missing.length) return { edits: [] };
      if (file) return addAfter(precedent, missing, file);
      return { refusal: `The list ${label} is written in ${precedent.place.path}, where other models may share it.` };
    };
    return {
      relation,
      role: 'logic',
      label,
      isKey: label === 'unique_key',
      place: spans ? { ...first.place, end: last.place.end } : first.place,
      columns: found.map(({ name, place }) => ({ name, place })),
      mustExist: true,
      ...(GROWING.includes(label) && { add }),
    };
  });
}

/** The words of the hooks that speak of the relation itself. Any may be a column, so none must be. */
export function listHookWords(relation: string, own: Place, readWritten: (name: string) => Value): ColumnList[] {
  return STATEMENTS.flatMap((label) => {
    const columns = [readWritten(label)].flat().flatMap((hook) => {
      const sql = hook instanceof Dict ? hook.get('sql') : hook;
      if (!(sql instanceof Text) || !/\b(this|dbt_internal_\w+|dbt_[\da-f]{10})\b/i.test(sql.value)) return [];
      return findColumns(sql, own, WORD).map(({ name, place }) => ({ name, place }));
    });
    return columns[0] ? [{ relation, role: 'logic', label, place: columns[0].place, columns }] : [];
  });
}
