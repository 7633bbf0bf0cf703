/** Reads from a change the numbers that it takes. */

import { listSiblings } from '../compatibility/migrations.js';
import { isReserved, type NumberedMember, readNumberedBlocks } from '../compatibility/numbered.js';
import {
  byVersion,
  findRoot,
  isWayDown,
  MIGRATION_TOOLS,
  type Migration,
  raiseVersion,
  recogniseMigration,
} from '../migrations/index.js';
import type { Claim } from '../state/numbering.js';
import { hash } from '../store/hash.js';
import { changedFiles } from '../store/tree.js';
import { type Diff, type FileDiff, type RepoChange, readDiff } from '../syntax/diff.js';
import { getStem, type Source } from '../syntax/sources.js';

/** A claim, with what only its change can tell. */
export interface FoundClaim extends Claim {
  offset: number;
  /** Whether the base leaves a number free. */
  isFree(number: string): boolean;
  /** The version that follows the base's latest. */
  next?: string;
  member?: NumberedMember;
  migration?: Migration;
  /** What other files call the migration by. It starts with the number. */
  label?: string;
  /** The label is an id in the migration's text. */
  isId?: boolean;
}

export const toClaim = ({ repo, path, kind, space, name, number, digest }: Claim): Claim => ({
  ...{ repo, path, kind, space, name, number },
  ...(digest && { digest }),
});

/** What stays of a claim when its number changes. */
export const claimKey = ({ kind, space, name }: Claim) => `${kind} ${space} ${name}`;

const mayClaim = (path: string) =>
  /\.(proto|thrift)$/.test(path) || MIGRATION_TOOLS.some((tool) => tool.path.test(path));

function listMembers({ before, after }: FileDiff, origin: string): FoundClaim[] {
  const old = readNumberedBlocks(before);
  return readNumberedBlocks(after).flatMap((block) => {
    const was = old.find(({ name }) => name === block.name);
    if (!was || !after) return [];
    const isFree = (number: string) =>
      ![was, block].some((each) => isReserved(each, Number(number))) &&
      !was.members.some((member) => member.number === Number(number));
    return block.members
      .filter(({ name, number }) => isFree(String(number)) && !was.members.some((member) => member.name === name))
      .map((member) => ({
        repo: after.repo,
        path: after.path,
        kind: member.type ? 'field' : 'value',
        space: `${origin}/${after.path}#${block.name}`,
        name: `${block.name}.${member.name}`,
        number: String(member.number),
        offset: member.offset,
        isFree,
        member,
      }));
  });
}

type Numbered = Pick<FoundClaim, 'kind' | 'name' | 'number' | 'label' | 'isId'>;

/** An Alembic revision is counted or is a hash, and then its file's name may be counted. */
function readRevision(file: Source, id: string): Numbered[] {
  const stem = getStem(file.path);
  const [, count] = /^(\d{1,11}|20\d{12})(_\w*)?$/.exec(id) ?? [];
  const name = stem.replace(id, '').replace(/^[\d_-]+/, '');
  if (count) return [{ kind: 'version', name, number: count, label: id, isId: true }];
  const [, prefix] = /^(\d[\d_-]*\d|\d)[_-]/.exec(stem.split(id)[0] ?? '') ?? [];
  return [
    { kind: 'revision', name, number: id, label: id, isId: true },
    ...(prefix
      ? [{ kind: 'version', name, number: prefix, label: `${prefix}${stem.charAt(prefix.length)}` } as const]
      : []),
  ];
}

function readNumbers(file: Source, { tool, folder, version, words }: Migration): Numbered[] {
  const id = !version && tool.links?.(file).id;
  if (id) return readRevision(file, id);
  const own = file.path.slice(folder.length);
  const from = own.indexOf(version);
  const label = own.slice(from, own.indexOf(words, from + version.length) + words.length);
  return [{ kind: 'version', name: words, number: version, label }];
}

function listMigrations(diff: Diff, { before, after }: FileDiff, origin: string): FoundClaim[] {
  const migration = recogniseMigration(after);
  if (!after || !migration || isWayDown(after.path)) return [];
  const hasGrown = migration.tool.listApplied?.(after).some((part) => !before?.text.includes(part));
  if (before && !hasGrown) return [];
  const { siblings, repeats } = listSiblings(diff.before, migration);
  const applied = siblings.filter(({ folder, version }) => version && (!repeats || folder === migration.folder));
  const isFree = (version: string) => applied.every((old) => byVersion(old, { version }) < 0);
  const latest = applied.sort(byVersion).at(-1);
  const numbers: Numbered[] = before
    ? [{ kind: 'version', name: migration.words, number: '' }]
    : readNumbers(after, migration);
  return numbers.map((numbered) => ({
    ...numbered,
    repo: after.repo,
    path: after.path,
    space: `${origin}/${repeats ? migration.folder : findRoot(migration)}`,
    digest: hash(after.text).slice(0, 12),
    offset: 0,
    isFree,
    next: latest && raiseVersion(latest.version),
    migration,
  }));
}

/** `origin` stands for the repository. Files that cannot hold a number are not read. */
export async function listClaims(
  change: RepoChange,
  origin: string,
  isWanted: (path: string) => boolean = () => true,
): Promise<FoundClaim[]> {
  const files = (await changedFiles(change.before, change.after)).filter(
    ({ path, status }) => status !== 'deleted' && isWanted(path) && mayClaim(path),
  );
  if (!files.length) return [];
  const diff = await readDiff(change, files);
  return diff.edits.flatMap((edit) => [...listMembers(edit, origin), ...listMigrations(diff, edit, origin)]);
}
