/** A seed's header, which declares its columns, and the `column_types` that are set for it. */
import { posix } from 'node:path';
import type { Node } from 'yaml';
import { readType } from '../../../../../contracts/field.js';
import { appendColumns, readHeader } from '../../../formats/csv.js';
import { alterCsv, listCsvValues } from '../../../formats/csv-columns.js';
import { alterEntry } from '../../../formats/entries.js';
import { isSameName, refuseSqlType, refuseUnlisted, spellNameLike, spellTypeLike } from '../../../formats/spelling.js';
import { widenSqlType } from '../../../formats/widening.js';
import { asText, entries, get, getText, items, locate, locateKey, type Value } from '../../../formats/yaml.js';
import { insertMembers, joinAdditions } from '../../../formats/yaml-edit.js';
import { pushTo } from '../../../graph/catalog.js';
import type { Addition, Alteration, ListedColumn, NewColumn } from '../../../graph/extractor.js';
import { makePlace, type TextFile } from '../../../source/place.js';
import type { DialectName } from '../../../sql/dialects.js';
import type { Reading } from './project.js';
import { chooseTypes, declareTypes } from './seed-types.js';

/** The entries of dbt_project.yml that apply to a seed, nearest first. */
function findProjectSettings(settings: Value | undefined, file: TextFile): (Value | undefined)[] {
  if (!settings) return [];
  const stated = items(get(settings, 'seed-paths') ?? get(settings, 'data-paths')).flatMap(
    (path) => asText(path) ?? [],
  );
  const folders = (stated.length ? stated : ['seeds', 'data']).map((path) =>
    posix.join(settings.file.path, '..', path),
  );
  const inside = folders.map((folder) => posix.relative(folder, file.path)).find((path) => !path.startsWith('../'));
  const path = [
    getText(settings, 'name') ?? '',
    ...(inside ?? posix.basename(file.path)).replace(/\.\w+$/, '').split('/'),
  ];
  const levels = [get(settings, 'seeds')];
  for (const step of path) levels.unshift(get(levels[0], step));
  return levels;
}

function addTypes(types: Value, added: NewColumn[], like: string, dialect: DialectName): Addition {
  const [key, precedent] = entries(types).find(([name]) => isSameName(name, like)) ?? [];
  if (!key || !precedent) return refuseUnlisted(like);
  const members: [string, string][] = [];
  for (const column of added) {
    const type = spellTypeLike(column, asText(precedent) ?? '', dialect);
    if (!type) return refuseSqlType(column, dialect);
    const name = spellNameLike(column.name, key);
    if (!get(types, name)) members.push([name, type]);
  }
  return insertMembers(types, precedent, members);
}

function listTypes(
  reading: Reading,
  relation: string,
  types: Value,
  header: ListedColumn[],
  uses: Map<Node, ListedColumn[][]>,
): void {
  // A folder's types are for all its seeds, so only those of this seed's columns are its own.
  const columns = header.flatMap((column) => {
    const value = get(types, column.name);
    if (!value) return [];
    const type = readType(asText(value) ?? '');
    column.type ??= type;
    return { name: column.name, place: locateKey(value), type };
  });
  if (!columns.length) return;
  pushTo(uses, types.node, header);
  // An anchor is often aliased for a folder that holds no such seed, and then nothing else gains the type.
  const add = (added: NewColumn[], like: string) =>
    addTypes({ ...types, shared: types.shared && users.length !== 1 }, added, like, reading.project.dialect);
  const users = uses.get(types.node) as ListedColumn[][];
  const alter = (change: Alteration): Addition => {
    const value = get(types, change.name) as Value;
    const isShared = users.filter((own) => own.some(({ name }) => name === change.name)).length > 1;
    if (change.does === 'retype') {
      const widened = widenSqlType(
        change.name,
        asText(value) ?? '',
        locate(value),
        change.type,
        reading.project.dialect,
      );
      return isShared && 'edits' in widened && widened.edits.length
        ? { refusal: `Other seeds take the type of ${change.name} from the same entry.` }
        : widened;
    }
    // The entry stays for the other seeds that have the column.
    if (isShared && change.does === 'drop') return { edits: [] };
    return alterEntry(
      types.file,
      locateKey(value),
      isShared && change.does === 'rename' ? { ...change, does: 'copy' } : change,
    );
  };
  const place = locateKey(types);
  reading.lists.push({ relation, role: 'describes', label: 'column_types', place, columns, add, alter });
}

/** `properties` holds the entries under `seeds:`, by the seed's id. */
export function readSeeds(
  reading: Reading,
  settings: Value | undefined,
  properties: Map<string | undefined, Value>,
): void {
  const uses = new Map<Node, ListedColumn[][]>();
  for (const { id, file } of reading.project.seeds) {
    const [entry, inProject] = [properties.get(id), findProjectSettings(settings, file)];
    const levels = [get(entry, 'config'), ...inProject];
    const findAll = (key: string) => levels.flatMap((level) => get(level, `+${key}`) ?? get(level, key) ?? []);
    const delimiter = asText(findAll('delimiter')[0]) || ',';
    const place = makePlace(file, 0);
    const columns =
      delimiter.length > 1 ? "the seed's delimiter is not one character" : readHeader(file.text, place, delimiter);
    if (typeof columns === 'string' || !columns.length) {
      reading.unknowns.push({ place, cause: typeof columns === 'string' ? columns : 'the seed has no header' });
      continue;
    }
    const csv = { file, span: { start: 0, end: file.text.length }, delimiter, columns };
    const isTyped = (name: string) => findAll('column_types').some((types) => get(types, name));
    const add = (added: NewColumn[], like: string) => {
      const precedent = columns.find(({ name }) => isSameName(name, like))?.name ?? like;
      const missing = added.filter((column) => !columns.some(({ name }) => isSameName(name, column.name)));
      const spelled = missing.map((column) => ({ ...column, name: spellNameLike(column.name, precedent) }));
      if (!missing.length) return { edits: [] };
      // The `column_types` that have the precedent are a list of their own, which gains the column.
      const untyped = isTyped(precedent) ? [] : spelled.filter(({ name }) => !isTyped(name));
      const types = chooseTypes(untyped, listCsvValues(csv, precedent), reading.project.statedDialects ?? []);
      return joinAdditions([
        appendColumns(file, spelled, delimiter),
        { edits: declareTypes(types, entry, inProject[0]) },
      ]);
    };
    reading.paths.push(file.path);
    reading.lists.push({
      relation: id,
      role: 'declares',
      label: "the seed's header",
      place,
      columns,
      add,
      alter: (change) => (change.does === 'retype' ? { edits: [] } : alterCsv(csv, change)),
      listValues: (name) => listCsvValues(csv, name),
    });
    for (const types of findAll('column_types')) listTypes(reading, id, types, columns, uses);
  }
}
