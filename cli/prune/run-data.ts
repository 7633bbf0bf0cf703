import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { remove } from '../../activities/checks/sandbox/folders.js';
import { COMMITTER } from '../../activities/store/commit.js';
import { writeWhole } from '../../activities/store/files.js';
import { refuseNewerFormat } from '../../activities/store/format.js';
import { git } from '../../activities/store/git.js';
import { RUN_TRAILER } from '../../activities/store/own-commits.js';
import { forget, listParcels, type Parcel } from '../../activities/store/remote.js';
import { getRemote, storeFolder } from '../../activities/store/store.js';
import type { OpenWorkspace } from '../../activities/workspace/index.js';

/** Git leaves younger objects alone, which protects those that a run has just written and not yet given a ref. */
const YOUNG = '1.hour.ago';

interface Ref {
  dir: string;
  name: string;
  runId: string;
  commit: string;
  /** The commit was fetched or published, so any run may have it as its base. */
  isInSource: boolean;
}

/** All that the store has of one run. Only what is listed here is freed: a later execution's refs have other names. */
export interface RunData {
  runId: string;
  folder?: string;
  refs: Ref[];
  parcels: Parcel[];
  /** When the run last saved a file; 0 if it never did. */
  savedAt: number;
}

/** The names of the folders in a folder. A file there, such as Finder's `.DS_Store`, is not Fieldwork's. */
export async function listFolders(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => !entry.isFile()).map(({ name }) => name);
}

export async function listGitDirs(opened: OpenWorkspace): Promise<string[]> {
  const repos = join(opened.home, 'repos');
  const dirs = [...(await listFolders(repos)).map((name) => join(repos, name)), join(opened.home, 'store.git')];
  return dirs.filter((dir) => dir.endsWith('.git') && existsSync(dir));
}

export async function listRefs(dir: string): Promise<Ref[]> {
  const format = `%(refname) %(objectname) %(committeremail:trim) %(trailers:key=${RUN_TRAILER},valueonly,separator=%x20)`;
  const listing = await git(dir, ['for-each-ref', `--format=${format}`, 'refs/runs']);
  return [...listing.matchAll(/^(\S+) (\w+) (\S*) (.*)$/gm)].map(([, name = '', commit = '', committer, trailer]) => ({
    dir,
    name,
    runId: name.split('/')[2] ?? '',
    commit,
    isInSource: committer !== COMMITTER.email || trailer !== '',
  }));
}

export async function listRunData(opened: OpenWorkspace): Promise<RunData[]> {
  refuseNewerFormat(opened.home);
  const stored = new Map<string, RunData>();
  function register(runId: string, savedAt = 0): RunData {
    const runData = stored.get(runId) ?? { runId, refs: [], parcels: [], savedAt };
    runData.savedAt = Math.max(runData.savedAt, savedAt);
    stored.set(runId, runData);
    return runData;
  }
  for (const runId of await listFolders(storeFolder(opened.home))) {
    const folder = join(storeFolder(opened.home), runId);
    const entry = await stat(folder);
    if (entry.isDirectory()) register(runId, entry.mtimeMs).folder = folder;
  }
  for (const dir of await listGitDirs(opened)) {
    for (const ref of await listRefs(dir)) register(ref.runId).refs.push(ref);
  }
  const remote = getRemote(opened);
  for (const parcel of remote ? await listParcels(remote) : [])
    register(parcel.runId, parcel.sentAt).parcels.push(parcel);
  return [...stored.values()].sort((a, b) => a.savedAt - b.savedAt);
}

const locateTrash = ({ home }: OpenWorkspace) => join(home, 'pruned');

/** Moves a folder away in one step, so that whoever comes for it finds all of it or none. `collectGarbage` deletes it. */
export async function discard(opened: OpenWorkspace, folder: string): Promise<void> {
  await mkdir(locateTrash(opened), { recursive: true });
  await rename(folder, join(locateTrash(opened), randomUUID()));
}

const borrowsFromSource = (dir: string) => existsSync(join(dir, 'objects/info/alternates'));

async function dropRefs(dir: string, refs: Ref[]): Promise<void> {
  // A run fetches no base that is here already, so a source's history must outlive the run that fetched it.
  const history = new Set(borrowsFromSource(dir) ? [] : refs.flatMap((ref) => (ref.isInSource ? ref.commit : [])));
  const orders = [
    ...[...history].map((commit) => `update refs/source/${commit} ${commit}\n`),
    ...refs.map(({ name }) => `delete ${name}\n`),
  ];
  await git(dir, ['update-ref', '--stdin'], { input: orders.join('') });
}

export async function free(opened: OpenWorkspace, { folder, refs, parcels }: RunData): Promise<void> {
  if (folder && existsSync(folder)) await discard(opened, folder);
  const remote = getRemote(opened);
  if (remote) await forget(remote, parcels);
  for (const dir of new Set(refs.map((ref) => ref.dir))) {
    await dropRefs(
      dir,
      refs.filter((ref) => ref.dir === dir),
    );
  }
}

/** Gives the disk back. Returns what git said of each directory that it could not tidy. */
export async function collectGarbage(opened: OpenWorkspace): Promise<string[]> {
  await remove(locateTrash(opened));
  const warnings: string[] = [];
  for (const dir of await listGitDirs(opened)) {
    // Git drops the boundary of a shallow history that no ref here leads to, as that of a run with no commit yet.
    const shallow = join(dir, 'shallow');
    const boundary = borrowsFromSource(dir) && existsSync(shallow) && (await readFile(shallow));
    await git(dir, ['gc', '--quiet', `--prune=${YOUNG}`]).catch(({ message }) => warnings.push(`${dir}: ${message}`));
    if (boundary) await writeWhole(shallow, boundary);
  }
  return warnings;
}
