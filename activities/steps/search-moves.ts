/** Searches the bases as they are now, and tells what is new there from what the run knows. */

import { type Discovery, type FileRef, fileKey, type Site } from '../../contracts/site.js';
import { searchBases } from '../follow/conflict.js';
import { listChangedFiles, openTree, viewAtBases } from '../state/change.js';
import { listBaseCommits, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, readDiscovery } from '../state/sites.js';
import { diffText, type Tree } from '../store/tree.js';
import type { Move } from './look-at-bases.js';

export interface News {
  /** Nothing if the request no longer fits. */
  found?: Discovery;
  /** The keys of the files that have moved, and of those among them that are deleted. */
  moved: Set<string>;
  deleted: Set<string>;
  /** It is in a moved file that the run does not know, or on a line that is neither the old base's nor the run's. */
  isNew(site: Site): boolean;
}

/** Gives a test of whether a line of `after` is one that `before` lacks. */
async function readAddedLines(before: Tree, after: Tree, { path }: FileRef): Promise<(line: number) => boolean> {
  const diff = await diffText(before, after, [path], 0);
  // Git takes UTF-16 for binary, and shows no lines of it.
  if (/^Binary files /m.test(diff)) return () => true;
  const hunks = [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)];
  return (line) => hunks.some(([, start, count = 1]) => line >= Number(start) && line < Number(start) + Number(count));
}

/** It moves no pin. */
export async function searchMoves(run: Run, moves: Move[]): Promise<News> {
  const [bases, start] = [{ ...run.snapshot.bases }, { ...run.snapshot.start }];
  for (const { repo, branch, commit } of moves) [bases[repo], start[repo]] = [{ branch, commit }, commit];
  const atTips = viewAtBases({ ...run, snapshot: { ...run.snapshot, bases, start } });
  const files = await listChangedFiles(run, listBaseCommits(atTips));
  const searched = run.sites.all.filter(({ origin }) => origin === 'search');
  const known = new Set([...searched, ...(await listChangedFiles(run))].map(fileKey));
  const added = new Map<string, ((line: number) => boolean)[]>();
  for (const file of files) {
    const older = known.has(fileKey(file)) ? [openBase(run, file.repo), openTree(run, file.repo)] : [];
    const tip = openBase(atTips, file.repo);
    added.set(fileKey(file), await Promise.all(older.map((tree) => readAddedLines(tree, tip, file))));
  }
  return {
    found: await searchBases(atTips),
    moved: new Set(added.keys()),
    deleted: new Set(files.filter(({ status }) => status === 'deleted').map(fileKey)),
    isNew: (site) => added.get(fileKey(site))?.every((isAdded) => isAdded(site.line)) ?? false,
  };
}

/** Whether a file with a place of the request has moved, or what has moved gives another file such a place. */
export async function bearsOnRequest(run: Run, { found, moved }: News): Promise<boolean> {
  if (!found) return true;
  const listPlaces = ({ sites }: Discovery) => sites.filter((site) => site.rank !== 'elsewhere' || isCandidate(site));
  const [before, now] = [listPlaces(await readDiscovery(run)), listPlaces(found)];
  const describe = (site: Site) => `${fileKey(site)} ${site.rank} ${site.role}`;
  const known = new Set(before.map(describe));
  return [...before, ...now].some((site) => moved.has(fileKey(site)) || !known.has(describe(site)));
}
