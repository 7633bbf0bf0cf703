import type { PastChange, Series, StoredTable } from './tools/tool.js';

/** The tables that a series leaves, for a tool that can read its own migrations. Its schema file, if any, knows best. */
export function replayHistory({ tool, ups, companions }: Series): StoredTable[] {
  const tables = new Map<string, StoredTable>();
  const toKey = (name: string, schema = '') => `${schema}.${name}`.toLowerCase();
  function apply(past: PastChange, path: string): void {
    const { table: name, schema, offset } = past;
    const key = toKey(name, schema);
    const table = (past.does !== 'create table' && tables.get(key)) || { name, schema, path, offset, columns: [] };
    const index = 'name' in past ? table.columns.findIndex((column) => toKey(column.name) === toKey(past.name)) : -1;
    const column = table.columns[index];
    tables.delete(key);
    if (past.does === 'rename table') table.name = past.to;
    if (past.does !== 'drop table') tables.set(toKey(table.name, schema), table);
    if (past.does === 'add') table.columns.push({ ...past.column, path, offset });
    if (column && past.does === 'drop') table.columns.splice(index, 1);
    if (column && past.does === 'rename') Object.assign(column, { name: past.to, path, offset });
    if (column && past.does === 'retype') Object.assign(column, past.to);
  }
  for (const { file } of ups) for (const past of tool.readHistory?.(file) ?? []) apply(past, file.path);
  const folder = ups[0]?.migration.folder.replace(/[^/]+\/$/, '') ?? '';
  const schema = companions.find(
    ({ path }) => path.startsWith(folder) && /^schema\.\w+$/.test(path.slice(folder.length)),
  );
  for (const table of (schema && tool.models?.read(schema)) ?? []) tables.set(toKey(table.name, table.schema), table);
  return [...tables.values()].filter(({ columns }) => columns.length);
}
