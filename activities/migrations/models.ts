/** What a change does to the columns of a repository's models, as far as no new migration does it too. */

import type { Diff } from '../syntax/diff.js';
import type { Source } from '../syntax/sources.js';
import { escapeRegExp } from '../text/pattern.js';
import { listSeries, listSeriesPaths, measureNearness, recogniseMigration } from './series.js';
import type { ColumnChange, Series, StoredTable } from './tools/tool.js';
import { type Written, writeMigration } from './write.js';

/** A change, and where its model has it. A column that is gone has its model's place. */
export type ModelChange = ColumnChange & { path: string; offset: number; isMigrated: boolean };

export interface ModelChanges {
  series: Series<Source>;
  changes: ModelChange[];
  /** Another series has some of the same tables. */
  isShared: boolean;
}

const squeeze = (name: string) => name.toLowerCase().replaceAll('_', '');

/** Whether a migration has a name as a word of its own. */
const names = ({ text }: Source, name: string) =>
  new RegExp(`(?<![\\w.])${escapeRegExp(name)}(?!\\w)|\\.${escapeRegExp(name)}["'\`\\s(]`, 'i').test(text);

function compareTables(old: StoredTable, now: StoredTable, renames: Record<string, string>) {
  const table = { table: now.name, schema: now.schema };
  const find = ({ columns }: StoredTable, name: string) => columns.find((column) => column.name === name);
  const added = now.columns.filter(({ name }) => !find(old, name));
  const changes: (ColumnChange & { path: string; offset: number })[] = [];
  for (const column of old.columns) {
    const kept = find(now, column.name);
    const renamed = Object.entries(renames).find(([from]) => squeeze(from) === squeeze(column.name))?.[1];
    const to = kept ?? added.find(({ name }) => renamed && squeeze(name) === squeeze(renamed));
    const { path, offset } = to ?? now;
    const change = { ...table, column, path, offset };
    if (!to) changes.push({ ...change, does: 'drop' });
    else if (!kept) changes.push({ ...change, does: 'rename', to: added.splice(added.indexOf(to), 1)[0] ?? to });
    else if (to.type !== column.type || to.nullable !== column.nullable)
      changes.push({ ...change, does: 'retype', to });
  }
  return [
    ...changes,
    ...added.map((column) => ({ ...table, does: 'add' as const, column, path: column.path, offset: column.offset })),
  ];
}

/**
 * Only tables that a series names count: any other may be made in another way. `renames` gives new names by old ones,
 * since a renaming looks like a drop and an addition.
 */
export async function findModelChanges(
  diff: Pick<Diff, 'repo' | 'edits' | 'after'>,
  renames: Record<string, string> = {},
): Promise<ModelChanges[]> {
  const edits = diff.edits.filter(
    ({ before, after }) => before && after?.category === 'source' && !recogniseMigration(after),
  );
  const paths = listSeriesPaths(edits.length ? diff.after.all.map(({ path }) => path) : [], ({ models }) =>
    edits.some(({ path }) => models?.paths.test(path)),
  );
  const all = listSeries(await diff.after.read(paths.map((path) => ({ repo: diff.repo, path }))));
  const added = new Set(diff.edits.filter(({ status }) => status === 'added').map(({ path }) => path));
  const found = new Map<Series<Source>, ModelChanges>();
  for (const tool of new Set(all.map((series) => series.tool))) {
    const read = (side: 'before' | 'after') =>
      edits.flatMap((edit) => (edit[side] && tool.models?.paths.test(edit.path) ? tool.models.read(edit[side]) : []));
    const before = read('before');
    for (const now of read('after')) {
      const old = before.find(
        ({ name, schema, path }) => name === now.name && schema === now.schema && path === now.path,
      );
      const nearness = ({ ups }: Series) => measureNearness(now.path, ups[0]?.file.path ?? '');
      const [series, rival] = all
        .filter((each) => each.tool === tool && each.ups.some(({ file }) => names(file, now.name)))
        .sort((a, b) => nearness(b) - nearness(a));
      if (!old || !series) continue;
      const fresh = series.ups.map(({ file }) => file).filter((file) => added.has(file.path) && names(file, now.name));
      const own = found.get(series) ?? { series, changes: [], isShared: false };
      for (const change of compareTables(old, now, renames))
        own.changes.push({ ...change, isMigrated: fresh.some((file) => names(file, change.column.name)) });
      own.isShared ||= rival !== undefined && nearness(rival) === nearness(series);
      if (own.changes.length) found.set(series, own);
    }
  }
  return [...found.values()];
}

/** The migration for those changes that have none yet. */
export function writeModelMigration({ series, changes, isShared }: ModelChanges): Written {
  const due = changes.filter(({ isMigrated }) => !isMigrated);
  const dropped = due.find(
    ({ does, table }) => does === 'drop' && due.some((other) => other.does === 'add' && other.table === table),
  );
  if (dropped) return { refusal: `${dropped.column.name} may be renamed, and a drop would lose its values` };
  return isShared ? { refusal: 'another series names the same table' } : writeMigration(series, due);
}
