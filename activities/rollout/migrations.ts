import type { ListedColumn } from '../flow/graph/extractor.js';
import type { Place } from '../flow/source/place.js';
import { byVersion, recogniseMigration } from '../syntax/migration-tools.js';
import { shellPath } from '../syntax/shell.js';
import type { Source } from '../syntax/sources.js';
import { oldRowsOf } from './old-rows.js';
import { type Change, inWords, lacking, type StepsOf } from './step.js';

const DOWN_FILE = /[./]down\.\w+$/;
const WAY_DOWN =
  /^--\s*(\+goose down|migrate:down)|^\s*(async )?def (down|backward)|\b(function|async) down\b|\bexports\.down\b/im;
const REMOVES = /\b(drop[\s_]?(column|table)|remove_?(field|column))/i;
const ADDS = /\badd[\s_]?(column|field)/i;

const wayUp = ({ text }: Source) => text.split(WAY_DOWN, 1)[0] ?? '';

/** The columns that these migrations add to tables which they do not create. */
function listAdded({ repo, base, change }: Change, sources: Source[]): ListedColumn[] {
  const paths = new Set(sources.map(({ path }) => path));
  const isOwn = ({ place }: { place: Place }) => place.repo === repo && paths.has(place.path);
  const lists = change.relations.flatMap(({ lists }) => lists);
  return lists.flatMap((list) => {
    if (list.role === 'declares' && isOwn(list)) return [];
    const old = base.relation(list.relation)?.lists.filter(({ relation }) => relation === list.relation) ?? [];
    const written = ({ columns }: typeof list) => columns.filter((column) => column.written);
    return lacking(written(list).filter(isOwn), old.flatMap(written));
  });
}

function oldRowsAfter(change: Change, sources: Source[]): string | undefined {
  const added = listAdded(change, sources);
  const addsInCode = sources.some((source) => ADDS.test(wayUp(source)));
  return oldRowsOf(added) ?? (addsInCode ? 'A new column holds its default, or null if it has none.' : undefined);
}

/** One step for each series of migrations that has new files. */
export const migrationSteps: StepsOf = (change) => {
  const added = change.edits
    .flatMap(({ status, after }) => {
      const migration = status === 'added' ? recogniseMigration(after) : undefined;
      return migration && after && !DOWN_FILE.test(after.path) ? [{ ...migration, source: after }] : [];
    })
    .sort(byVersion);
  const firsts = added.filter((one, index) => added.findIndex(({ folder }) => folder === one.folder) === index);
  return firsts.map(({ tool, folder, source }) => {
    const sources = added.filter((one) => one.folder === folder).map((one) => one.source);
    const files = inWords(sources.map(({ path }) => path.slice(folder.length)));
    const when = sources.some((one) => REMOVES.test(wayUp(one)) && !ADDS.test(wayUp(one)))
      ? 'It drops a column or table, so first release the code that stops using it.'
      : 'Do so before releasing code that depends on it.';
    return {
      kind: 'ddl',
      path: source.path,
      text: `Apply ${files} with ${tool.name ?? "the repository's migration runner"}. ${when}`,
      command: tool.command?.(shellPath(folder.slice(0, -1) || '.')),
      oldRows: oldRowsAfter(change, sources),
    };
  });
};
