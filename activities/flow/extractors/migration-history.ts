/** The extractor of migrations that are not SQL, such as those of Rails and Liquibase. */
import { type FieldType, readType } from '../../../contracts/field.js';
import {
  type ColumnChange,
  listSeries,
  listSeriesPaths,
  replayHistory,
  type Series,
  type StoredTable,
  writeMigration,
} from '../../migrations/index.js';
import { refuseRequired, refuseToEdit, toAddition } from '../formats/migrations.js';
import { formatTableName } from '../graph/catalog.js';
import type { ColumnList, Definition, Extractor, NewColumn } from '../graph/extractor.js';
import { makePlace, type TextFile } from '../source/place.js';

/** The type that `:string, limit: 20` or `java.sql.Types.VARCHAR(20)` is. */
function readStoredType(written: string): FieldType | undefined {
  const type = readType(written.replace(/^(:|java\.sql\.Types\.)|, \w+:.*/g, ''));
  return type && /\barray: *true/.test(written) ? `list<${type}>` : type;
}

function listColumns(repo: string, id: string, table: StoredTable, series: Series<TextFile>): ColumnList {
  const own = { table: table.name, schema: table.schema };
  const find = (name: string) => table.columns.find((column) => column.name === name) as StoredTable['columns'][number];
  const spell = ({ type, declaredType }: Pick<NewColumn, 'type' | 'declaredType'>, like: string) => {
    if (declaredType)
      return /^\w+$/.test(declaredType) && like.startsWith(':')
        ? `:${declaredType}`
        : /^[\w (),]+$/.test(declaredType) && !like.startsWith(':')
          ? declaredType
          : undefined;
    return !type || readStoredType(like) === type ? like : series.tool.spellType?.(type, series);
  };
  const texts = new Map(
    [...series.ups.map(({ file }) => file), ...series.companions].map(({ path, text }) => [path, text]),
  );
  const findName = (path: string, from: number, name: string) =>
    from +
    Math.max(
      0,
      texts
        .get(path)
        ?.slice(from, from + 400)
        .search(new RegExp(`(?<=[:"' ])${name.replace(/\W/g, '.')}\\b(?![=:])`)) ?? 0,
    );
  const unspelt = (name: string) => refuseToEdit(`it is not known how ${series.tool.name} writes the type of ${name}`);
  return {
    relation: id,
    role: 'declares',
    label: 'its definition',
    place: makePlace({ repo, path: table.path }, table.offset),
    columns: table.columns.map(({ name, type, path, offset }) => ({
      name,
      type: readStoredType(type),
      place: makePlace({ repo, path }, findName(path, offset, name)),
    })),
    isHistory: true,
    add(columns, name, _where, purpose) {
      const like = find(name);
      const changes: ColumnChange[] = [];
      for (const column of columns) {
        const type = spell(column, like.type);
        if (!type) return unspelt(column.name);
        changes.push({
          ...own,
          does: 'add',
          like,
          column: { name: column.name, type, nullable: column.nullable, default: column.default },
        });
      }
      return refuseRequired(columns) ?? toAddition(repo, writeMigration(series, changes, purpose));
    },
    migrate(asked, purpose) {
      const changes: ColumnChange[] = [];
      for (const change of asked) {
        const column = find(change.name);
        const type = change.does === 'retype' ? spell(change, column.type) : column.type;
        if (!type) return unspelt(column.name);
        const definition =
          column.definition && type + column.definition.replace(/^:\w+|, (limit|precision|scale|array): *\w+/g, '');
        const to =
          change.does === 'rename'
            ? { ...column, name: change.to }
            : { ...column, type, definition, unwritable: undefined };
        changes.push(
          change.does === 'drop' ? { ...own, does: 'drop', column } : { ...own, does: change.does, column, to },
        );
      }
      return toAddition(repo, writeMigration(series, changes, purpose));
    },
  };
}

export const migrationHistory: Extractor = {
  name: 'migration-history',
  reads: 'tables',
  async extract({ name: repo, paths, read }, taken) {
    const files = await read(listSeriesPaths(paths, ({ readHistory }) => Boolean(readHistory)));
    const definitions: Definition[] = [];
    const lists: ColumnList[] = [];
    const understood = new Set<string>();
    for (const series of listSeries(files).filter(({ tool }) => tool.readHistory)) {
      const tables = replayHistory(series);
      // One that only runs code or SQL is left to the search by name.
      for (const { file } of series.ups) if (series.tool.readHistory?.(file).length) understood.add(file.path);
      for (const table of tables) {
        const name = { name: table.name, schema: table.schema };
        const id = `${repo}/${series.ups[0]?.migration.folder}:${formatTableName(name).toLowerCase()}`;
        const list = listColumns(repo, id, table, series);
        definitions.push({
          id,
          kind: 'table',
          name: formatTableName(name),
          table: name,
          place: list.place,
          isHistory: true,
        });
        lists.push(list);
        understood.add(table.path);
      }
    }
    return { paths: [...understood].filter((path) => !taken.has(path)), definitions, lists, unknowns: [] };
  },
};
