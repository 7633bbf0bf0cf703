import { snakeCase } from 'change-case';
import { getFolder } from '../syntax/sources.js';
import { findName } from '../syntax/spellings.js';
import { writeScript } from './tools/sql.js';
import { type ColumnChange, type MigrationEdit, Refusal, type Series, type SqlScript } from './tools/tool.js';

/** The edits, or a clause on why a person or a specialist must make them. */
export type Written = { edits: MigrationEdit[] } | { refusal: string };

/** What a migration is named for. Calls with the same series and purpose write parts of the same file. */
export interface Purpose {
  does: ColumnChange['does'] | 'comment on';
  names: string[];
  /** The precedent of an addition. */
  like?: string;
}

/** A file's name may have 255 bytes. */
const LONGEST_TITLE = 150;

const makeTitle = ({ does, names }: Purpose) =>
  snakeCase([does === 'retype' ? 'change' : does, ...names.slice(0, 3)].join(' ')).slice(0, LONGEST_TITLE);

/** Sub-folders that go by subject take a migration where its column was last named. Those of releases take it last. */
function chooseFolder(series: Series, { like, names: [first = ''] }: Purpose): Series {
  const near = series.ups.findLast(
    ({ file }) => file.path.endsWith('.sql') && findName(file.text, like ?? first).length,
  );
  const folder = near && getFolder(near.file.path);
  return folder && !/(^|\/)[vr]?\d[^/]*\/$/i.test(folder) ? { ...series, folder } : series;
}

function attempt(write: () => MigrationEdit[] | undefined): Written {
  try {
    const edits = write();
    return edits ? { edits } : { refusal: 'its tool takes no SQL' };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    throw error;
  }
}

function refuseUnwritable(change: ColumnChange): void {
  const made = 'to' in change ? change.to : change.column;
  const isDefined = change.does === 'add' || ('to' in change && made.type !== change.column.type);
  if (isDefined && made.unwritable) throw new Refusal(`${made.name} is no plain column: ${made.unwritable}`);
}

/**
 * The next migration of a series, which adds, drops, renames or changes the type of some columns, with its way down and
 * with the tool's own schema file kept in step. No migration that is there is changed, though a changelog may grow.
 */
export function writeMigration(
  series: Series,
  changes: ColumnChange[],
  purpose: Purpose = { does: changes[0]?.does ?? 'add', names: [...new Set(changes.map(({ column }) => column.name))] },
): Written {
  const [{ tool }, title, own] = [series, makeTitle(purpose), chooseFolder(series, purpose)];
  return attempt(() => {
    changes.forEach(refuseUnwritable);
    return tool.write?.(own, title, changes) ?? tool.writeSql?.(own, title, writeScript(own, changes));
  });
}

/** Other statements for the next migration, such as a view's new query. */
export const writeStatements = (series: Series, script: SqlScript, purpose: Purpose): Written =>
  attempt(() => series.tool.writeSql?.(chooseFolder(series, purpose), makeTitle(purpose), script));
