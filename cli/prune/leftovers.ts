/** What `.fieldwork/` still holds of repositories, and of a remote store, that no workspace file names any more. */
import { readdir } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { tryLock } from '../../activities/checks/locks.js';
import { locateRepository } from '../../activities/store/repository.js';
import { getRemote } from '../../activities/store/store.js';
import { type OpenWorkspace, openWorkspace } from '../../activities/workspace/index.js';
import { readText } from '../../activities/workspace/text-file.js';
import { unlessBad } from '../../contracts/bad-input.js';
import { discard, listFolders, listGitDirs, listRefs } from './run-data.js';

export interface Leftover {
  /** From `.fieldwork/`. */
  path: string;
  keep: boolean;
  reason: string;
}

/** Every workspace file in the folder shares its `.fieldwork/`. One that only a cluster's workers serve has no host. */
async function listWorkspaces(opened: OpenWorkspace) {
  const hosts = await listFolders(join(opened.home, 'hosts'));
  const [workspaces, unreadable]: [OpenWorkspace[], string[]] = [[opened], []];
  for (const name of await readdir(opened.folder)) {
    const file = join(opened.folder, name);
    if (file === opened.file || !(hosts.includes(name) || /\.(ya?ml|json)$/i.test(name))) continue;
    const text = (await readText(file, '').catch(unlessBad)) ?? '';
    if (!hosts.includes(name) && !(/\brepos["']?\s*:/.test(text) && /\burl["']?\s*:/.test(text))) continue;
    const other = await openWorkspace(file).catch(unlessBad);
    if (other) workspaces.push(other);
    else unreadable.push(name);
  }
  return { workspaces, unreadable };
}

/** A checkout's home folder mixes what every set-up has installed, so the whole is freed. It is only a cache. */
async function listStaleCheckouts(home: string, isStale: (repo: string) => boolean): Promise<string[]> {
  const pool = join(home, 'checkouts');
  const stale: string[] = [];
  for (const name of (await listFolders(pool)).filter((each) => /^(\d+|set-up)$/.test(each))) {
    const dir = join(pool, name);
    const places = name === 'set-up' ? (await listFolders(dir)).map((each) => `${each}/repos`) : ['git', 'kept/repos'];
    const repos = await Promise.all(places.map((place) => listFolders(join(dir, place))));
    if (repos.flat().some(isStale)) stale.push(dir);
  }
  return stale;
}

/** Frees them, unless it is a dry run, in which the runs that are `freed` still have their refs. */
export async function freeLeftovers(opened: OpenWorkspace, freed: string[], isDry: boolean): Promise<Leftover[]> {
  const { home } = opened;
  const { workspaces, unreadable } = await listWorkspaces(opened);
  const repos = workspaces.flatMap(({ workspace, folder }) =>
    workspace.repos.map((repo) => locateRepository(repo, folder, home)),
  );
  const named = [...repos.map(({ dir }) => dir), ...workspaces.map((each) => getRemote(each)?.dir)];
  const doubt = unreadable[0] && `${unreadable[0]} cannot be read, and may name it`;
  const leftovers: Leftover[] = [];
  const note = (dir: string, keep: boolean, reason: string) =>
    leftovers.push({ path: relative(home, dir), keep, reason });

  const mirrored = new Map<string, boolean>();
  for (const dir of (await listGitDirs(opened)).filter((each) => !named.includes(each))) {
    // A run with no ref has only its base there, which it can fetch again.
    const isNeeded = (await listRefs(dir)).some(({ runId }) => !(isDry && freed.includes(runId)));
    const why = doubt ?? (isNeeded ? 'a run that is kept has commits in it' : undefined);
    if (!why && !isDry) await discard(opened, dir);
    note(dir, why !== undefined, why ?? 'no workspace file names it');
    mirrored.set(basename(dir).replace(/-\w+\.git$/, ''), why !== undefined);
  }
  // One whose URL has changed has its old commits in the checkouts too.
  const isStale = (repo: string) =>
    mirrored.has(repo) ? !mirrored.get(repo) : !repos.some(({ name }) => name === repo);
  for (const dir of doubt ? [] : await listStaleCheckouts(home, isStale)) {
    const release = await tryLock(dir, () => {});
    if (release) await (isDry ? release() : discard(opened, dir).finally(release));
    note(dir, !release, release ? 'it holds a repository that has left' : 'a command is running in it');
  }
  return leftovers;
}
