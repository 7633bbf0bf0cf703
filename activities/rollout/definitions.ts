import type { Diff } from '../syntax/diff.js';
import { migrationOf } from '../syntax/migration-tools.js';
import { sqlOf } from '../syntax/scanned-sql.js';
import type { Source } from '../syntax/sources.js';
import { findName } from '../syntax/spellings.js';
import { type Column, type Created, createdIn } from './ddl.js';
import { isLive } from './step.js';

/** A table or view that is defined in place, not by migrations, so that nothing applies a change to it. */
export interface Definition extends Created {
  source: Source;
  /** How the base defined it; nothing if it is new. */
  was?: Created;
}

function definitionsIn(file: Source | undefined): Definition[] {
  const source = file && isLive(file) && !migrationOf(file) ? sqlOf(file) : undefined;
  return source ? createdIn(source).map((created) => ({ ...created, source })) : [];
}

export function changedDefinitions({ edits }: Diff): Definition[] {
  return edits.flatMap(({ before, after }) => {
    const old = definitionsIn(before);
    return definitionsIn(after)
      .filter(({ text }) => !old.some((was) => was.text === text))
      .map((definition) => ({ ...definition, was: old.find(({ target }) => target === definition.target) }));
  });
}

/** The definitions that did not change, in files that name any of the tables. */
export async function unchangedNear(diff: Diff, tables: Definition[]): Promise<Definition[]> {
  const changed = changedDefinitions(diff);
  const files = await diff.after.read(await diff.after.containing(tables.map(({ name }) => name)));
  return files.flatMap(definitionsIn).filter(({ text }) => !changed.some((definition) => definition.text === text));
}

export const lacking = (columns: Column[], others: Column[]) =>
  columns.filter(({ name }) => !others.some((other) => other.name.toLowerCase() === name.toLowerCase()));

export const gainedBy = ({ columns, was }: Definition) => (was ? lacking(columns, was.columns) : []);

/** A new migration names all of these, so the definition only mirrors it, as a schema dump does. */
export const isMigrated = ({ edits }: Diff, ...names: string[]) =>
  edits.some(
    ({ status, after }) =>
      status === 'added' && after && migrationOf(after) && names.every((name) => findName(after.code, name).length),
  );
