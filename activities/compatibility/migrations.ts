import type { Finding } from '../../contracts/site.js';
import {
  byVersion,
  findHeads,
  findModelChanges,
  findRoot,
  type Links,
  type Migration,
  parseMigrationPath,
  recogniseMigration,
  writeModelMigration,
} from '../migrations/index.js';
import { readCode } from '../syntax/comments.js';
import { changesCode, type Diff, listHunks } from '../syntax/diff.js';
import type { Source, Sources } from '../syntax/sources.js';
import { makeFinding, type Rule } from './rule.js';

/** A migration on the base has run somewhere, and will not run there again. */
export const migrationsUntouched: Rule = ({ repo, edits }) =>
  edits.flatMap((edit): Finding[] => {
    const { path, before, after } = edit;
    const migration = recogniseMigration(before);
    if (!migration || (after && !migration.tool.checksums && !changesCode(edit))) return [];
    if (before && after && migration.tool.listApplied?.(before).every((part) => after.text.includes(part))) return [];
    const mend = 'Restore the file as it was, and put the change in a new migration.';
    if (!after) {
      return [{ repo, path, line: 1, rule: 'migration-deleted', message: `An applied migration was deleted. ${mend}` }];
    }
    const message = `An applied migration was edited, and databases that ran it will not run it again. ${mend}`;
    return [{ repo, path, line: listHunks(edit)[0]?.line ?? 1, rule: 'migration-edited', message }];
  });

const VERBS = { add: 'gains', drop: 'loses', rename: 'renames', retype: 'changes' };

/** A model's column is not in the database until a migration puts it there. */
export const modelsMigrated: Rule = async (diff) =>
  (await findModelChanges(diff)).flatMap((found) => {
    const { tool, ups } = found.series;
    const written = writeModelMigration(found);
    const caveat = 'refusal' in written ? ` Mind that ${written.refusal}.` : '';
    return found.changes.flatMap(({ isMigrated, does, table, column, path, offset }) => {
      const model = diff.edits.find((edit) => edit.path === path)?.after;
      const message = `${table} ${VERBS[does]} ${column.name}, and no new migration does so. Add one with ${tool.name}, in ${ups[0]?.migration.folder}.${caveat}`;
      return model && !isMigrated ? makeFinding(model, offset, 'migration-missing', message) : [];
    });
  });

/** A new migration must come after all that the base has. */
export const migrationsInOrder: Rule = async (diff) => {
  const added = diff.edits.flatMap(({ status, after }) => (status === 'added' && after ? [after] : []));
  const findings = added.map(async (source) => {
    const migration = recogniseMigration(source);
    if (!migration) return [];
    const { links } = migration.tool;
    if (migration.tool.sort) return [];
    return links ? checkLinks(diff, source, migration, links) : checkVersion(diff, source, migration);
  });
  return (await Promise.all(findings)).flat();
};

export function listSiblings({ all }: Sources, own: Migration) {
  const siblings = all.flatMap((file) => {
    const migration = parseMigrationPath(own.tool, file.path);
    return migration && findRoot(migration) === findRoot(own) ? [{ ...file, ...migration }] : [];
  });
  const count = (keys: string[]) => new Set(keys).size;
  const repeats =
    count(siblings.map(({ version }) => version)) < count(siblings.map(({ version, folder }) => folder + version));
  return { siblings, repeats };
}

/** Sub-folders whose versions repeat on the base are one series each. */
function listSeries(diff: Diff, side: 'before' | 'after', own: Migration) {
  const { repeats } = listSiblings(diff.before, own);
  return listSiblings(diff[side], own).siblings.filter(({ folder }) => !repeats || folder === own.folder);
}

const collide = (a: Migration, b: Migration) => a.words !== b.words && byVersion(a, b) === 0;

function checkVersion(diff: Diff, source: Source, migration: Migration): Finding[] {
  const applied = listSeries(diff, 'before', migration).sort(byVersion);
  const head = applied.at(-1);
  // Where the base shares versions already, they do not order the series.
  if (applied.some((one, index) => collide(one, applied[index + 1] ?? one))) return [];
  // The missing down file of an old migration is no new migration.
  if (applied.some((old) => old.words === migration.words && byVersion(old, migration) === 0)) return [];
  const rival = listSeries(diff, 'after', migration).find(
    (other) =>
      collide(other, migration) && (other.path < source.path || applied.some(({ path }) => path === other.path)),
  );
  if (rival) {
    const message = `${rival.path} has version ${rival.version} too. Give this file a version above every other.`;
    return [makeFinding(source, 0, 'migration-version-taken', message)];
  }
  if (!head || byVersion(migration, head) >= 0) return [];
  const message = `Version ${migration.version} sorts before ${head.path}, so it may never run. Give it a version above ${head.version}.`;
  return [makeFinding(source, 0, 'migration-out-of-order', message)];
}

async function checkLinks(diff: Diff, source: Source, migration: Migration, readLinks: (source: Source) => Links) {
  const read = async (side: 'before' | 'after') =>
    (await diff[side].read(listSeries(diff, side, migration))).filter(recogniseMigration).map(readLinks);
  const [applied, all] = await Promise.all([read('before'), read('after')]);
  const { id, parents } = readLinks(source);
  if (id && all.filter((other) => other.id === id).length > 1) {
    const message = `Another migration has the revision ${id}. Give this one a revision of its own.`;
    return [makeFinding(source, readCode(source).search(/^revision\b/m), 'migration-version-taken', message)];
  }
  const [head, ...otherHeads] = findHeads(applied);
  if (!head || otherHeads.length || findHeads(all).length === 1) return [];
  const isNew = (parent: string) => all.some((one) => one.id === parent) && !applied.some((one) => one.id === parent);
  const isSoleChild = parents.includes(head) && all.filter((one) => one.parents.includes(head)).length === 1;
  if (isSoleChild || parents.some(isNew) || /^branch_labels\b[^=\n]*=\s*[(["']/m.test(readCode(source))) return [];
  const message = `This leaves the series with two heads. Chain the new migrations one after another, from ${head}.`;
  const offset = Math.max(0, readCode(source).search(/\b(down_revision|dependencies)\b/));
  return [makeFinding(source, offset, 'migration-out-of-order', message)];
}
