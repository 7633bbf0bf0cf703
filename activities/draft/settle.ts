// What can be judged only once every file is drafted.
import type { Site } from '../../contracts/site.js';
import { findModelChanges } from '../migrations/index.js';
import type { Tree } from '../store/tree.js';
import { parseOutline } from '../syntax/outline.js';
import { openSources } from '../syntax/sources.js';
import { holds } from '../syntax/trees/tree.js';
import { type Brief, type DraftedFile, listCopied, takeBack, writeText } from './file.js';
import { ALREADY_THERE, type Drafted, type Use } from './task.js';
import { explainMissing, findPositionalCall, outlinePrograms, type Program, readPrograms } from './uses.js';

const MIGRATIONS = /^(.*\/)?(alembic\/versions|migrations\/versions|\w*migrations?|migrate|changelog)\//i;

function explainUndeclared(use: Use, unit: Drafted, file: DraftedFile, files: DraftedFile[]): string | undefined {
  const { path, text, adding } = file.task;
  const declares = (other: Drafted) =>
    other.declares?.name === use.name && (other.outcome === 'changed' || other.reason === ALREADY_THERE);
  const isParameter = parseOutline(path, text)?.resolve(use.name, unit.at)?.scope.kind === 'function';
  const candidates = adding === 'member' ? files.flatMap(({ units }) => units) : file.units;
  const isSeen = (other: Drafted) =>
    other !== unit && (!other.declares?.isLocal || (other.within && holds(other.within, unit.at)));
  if (!isParameter && candidates.some((other) => declares(other) && isSeen(other))) return undefined;
  return `nothing declares ${use.newNames.join(' or ')} here: say where it comes from`;
}

function findFault(unit: Drafted, file: DraftedFile, files: DraftedFile[], programs: Program[]): string | undefined {
  for (const use of unit.uses ?? []) {
    const fault = use.owner ? explainMissing(use, file.task, programs) : explainUndeclared(use, unit, file, files);
    if (fault) return fault;
  }
  const caller = unit.widens && findPositionalCall(unit.widens, programs);
  if (caller) return `${caller} builds ${unit.widens} by position: add the new field last, there too`;
  const isRead = (other: Drafted) =>
    other !== unit && other.uses?.some(({ name, owner }) => !owner && name === unit.declares?.name);
  return unit.declares?.isLocal && !file.units.some(isRead)
    ? 'nothing that could be copied would read the new variable'
    : undefined;
}

/** Takes back each copy that relies on something which the draft does not declare, and then those that relied on it. */
export async function settleUses(tree: Tree, { precedent, aliases }: Brief, files: DraftedFile[]): Promise<void> {
  const units = files.flatMap(listCopied);
  const owners = units.flatMap(({ uses = [] }) => uses.flatMap(({ owner }) => owner ?? []));
  const types = [...owners.flatMap(({ type }) => type ?? []), ...units.flatMap(({ widens }) => widens ?? [])];
  const texts =
    owners.length || types.length
      ? await readPrograms(tree, [precedent, ...aliases], types)
      : new Map<string, string>();
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    for (const file of files) if (file.task.language.types) texts.set(file.task.path, writeText(file));
    const programs = outlinePrograms(texts);
    for (const file of files) {
      for (const unit of listCopied(file)) {
        const fault = findFault(unit, file, files, programs);
        if (fault) takeBack(unit, fault);
        if (fault) isSettled = false;
      }
    }
  }
}

/** The files whose new columns a migration tool knows to be its own. */
async function listMigrated(tree: Tree, files: DraftedFile[]): Promise<string[]> {
  const { repo } = tree;
  const edits = files.map((file) => {
    const before = { repo, path: file.task.path, text: file.task.text, category: 'source' as const };
    return { path: before.path, status: 'modified' as const, before, after: { ...before, text: writeText(file) } };
  });
  const found = await findModelChanges({ repo, edits, after: await openSources([tree]) });
  return found.flatMap(({ changes }) => changes.map(({ path }) => path));
}

/** A model's new column is not in the database until a migration adds it. Where no tool's is written, that stays open. */
export async function askForMigration(tree: Tree, files: DraftedFile[], everySite: Site[]): Promise<void> {
  const isMapped = ({ kind, outcome }: Drafted) => kind === 'mapped column' && outcome === 'changed';
  const models = files.filter(({ units }) => units.some(isMapped));
  const migrations = everySite.filter(({ repo, newFile }) => repo === tree.repo && newFile);
  if (!models.length || migrations.some(({ inFlow }) => inFlow)) return;
  const named = migrations.map(({ path }) => path.slice(0, path.lastIndexOf('/') + 1));
  const folders = named.length
    ? named
    : [...new Set((await tree.paths()).flatMap((path) => MIGRATIONS.exec(path)?.[0] ?? []))];
  const migrated = await listMigrated(tree, models);
  for (const { task, units } of models.filter(({ task }) => !migrated.includes(task.path))) {
    const shared = (folder: string) => [...folder].findIndex((letter, at) => letter !== task.path[at]);
    const [nearest] = folders.toSorted((a, b) => shared(b) - shared(a));
    if (nearest === undefined) return;
    const reason = `copied from ${task.precedent}, but the table needs the column too: add a migration in ${nearest || './'}`;
    for (const unit of units.filter(isMapped)) Object.assign(unit, { outcome: 'open', reason });
  }
}
