import type { ListedColumn } from '../../flow/graph/extractor.js';
import type { Place } from '../../flow/source/place.js';
import { detectDialect } from '../../flow/sql/dialects.js';
import { byVersion, recogniseMigration } from '../../migrations/index.js';
import { shellPath } from '../../syntax/shell.js';
import type { Source } from '../../syntax/sources.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { describeOldValue } from '../plan/old-rows.js';
import { type Change, findLacking, joinNames, type Planner } from '../plan/step.js';

const DOWN_FILE = /[./]down\.\w+$/;
const WAY_DOWN =
  /^--\s*(\+goose down|migrate:down)|^\s*(async )?def (down|backward)|\b(function|async) down\b|\bexports\.down\b/im;
const REMOVES = /\b(drop[\s_]?(column|table)|remove_?(field|column))/i;
const ADDS_COLUMN = /\badd[\s_]?(column|field)/i;
const ADDS = /\badd[\s_]?(column|field)|\bcreate_?\s*(table|model)/i;
const RENAMES = /\brename[\s_]?(column|field)|\bnew_column_name\b/i;

const cutWayDown = ({ text }: Source) => text.split(WAY_DOWN, 1)[0] ?? '';

/** The columns that these migrations add to tables which they do not create. */
function listAdded({ base, change }: Change, sources: Source[]): ListedColumn[] {
  const paths = new Set(sources.map(({ path }) => path));
  const isOwn = ({ place }: { place: Place }) => place.repo === sources[0]?.repo && paths.has(place.path);
  const lists = change.relations.flatMap(({ lists }) => lists);
  return lists.flatMap((list) => {
    if (list.role === 'declares' && isOwn(list)) return [];
    const old = base.relation(list.relation)?.lists.filter(({ relation }) => relation === list.relation) ?? [];
    const written = ({ columns }: typeof list) => columns.filter((column) => column.written);
    return findLacking(written(list).filter(isOwn), old.flatMap(written));
  });
}

function describeOldRows(change: Change, sources: Source[]): string | undefined {
  const added = listAdded(change, sources);
  const addsInCode = sources.some((source) => ADDS_COLUMN.test(cutWayDown(source)));
  const values = new Set(added.map(({ name, written }) => `${name} is ${describeOldValue(written?.definition ?? '')}`));
  if (values.size) return `${[...values].join('; ')}.`;
  return addsInCode ? 'A new column holds its default, or null if it has none.' : undefined;
}

/** One step for each series of migrations that has new files. */
export const planMigrations: Planner = ({ repo, edits }, change) => {
  const added = edits
    .flatMap(({ status, after }) => {
      const migration = status === 'added' ? recogniseMigration(after) : undefined;
      return migration && after && !DOWN_FILE.test(after.path) ? [{ ...migration, source: after }] : [];
    })
    .sort(byVersion);
  const firsts = added.filter((one, index) => added.findIndex(({ folder }) => folder === one.folder) === index);
  return firsts.map(({ tool, folder, source }) => {
    const sources = added.filter((one) => one.folder === folder).map((one) => one.source);
    const files = joinNames(sources.map(({ path }) => path.slice(folder.length)));
    const does = (pattern: RegExp) => sources.some((one) => pattern.test(cutWayDown(one)));
    const onlyRemoves = does(REMOVES) && !does(ADDS) && !does(RENAMES);
    const when = onlyRemoves
      ? 'It drops a column or table, so first release the code that stops using it.'
      : does(REMOVES) || does(RENAMES)
        ? 'It takes a name away that old code may use: pause that code until the new is released.'
        : 'Do so before releasing code that depends on it.';
    const dialect = change.dialects?.[repo] ?? (source.path.endsWith('.sql') ? detectDialect(source.text) : undefined);
    const database = dialect && WAREHOUSES[dialect].ddl.name;
    return {
      kind: 'ddl',
      phase: onlyRemoves ? 'clean up' : 'prepare',
      needsFiles: true,
      path: source.path,
      database,
      text: `In the ${database ? `${database} ` : ''}database of ${repo}/${folder}, apply ${files} with ${tool.name ?? "the repository's migration runner"}. ${when}`,
      command: tool.command?.(shellPath(folder.slice(0, -1) || '.')),
      oldRows: describeOldRows(change, sources),
    };
  });
};
