import { byVersion, migrationOf } from '../syntax/migration-tools.js';
import { sqlOf } from '../syntax/scanned-sql.js';
import { shellPath } from '../syntax/shell.js';
import type { Source } from '../syntax/sources.js';
import { columnsAddedIn, oldRowsOf } from './ddl.js';
import { inWords, type StepsOf } from './step.js';

const DOWN_FILE = /[./]down\.\w+$/;
const WAY_DOWN =
  /^--\s*(\+goose down|migrate:down)|^\s*(async )?def (down|backward)|\b(function|async) down\b|\bexports\.down\b/im;
const REMOVES = /\b(drop[\s_]?(column|table)|remove_?(field|column))/i;
const ADDS = /\badd[\s_]?(column|field)/i;

const wayUp = ({ text }: Source) => text.split(WAY_DOWN, 1)[0] ?? '';

function oldRowsAfter(sources: Source[]): string | undefined {
  const added = sources.flatMap((source) => sqlOf(source) ?? []).flatMap(columnsAddedIn);
  const addsInCode = sources.some((source) => ADDS.test(wayUp(source)));
  return oldRowsOf(added) ?? (addsInCode ? 'A new column holds its default, or null if it has none.' : undefined);
}

/** One step for each series of migrations that has new files. */
export const migrationSteps: StepsOf = ({ edits }) => {
  const added = edits
    .flatMap(({ status, after }) => {
      const migration = status === 'added' ? migrationOf(after) : undefined;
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
      oldRows: oldRowsAfter(sources),
    };
  });
};
