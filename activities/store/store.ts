import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';

import { writeWhole } from './files.js';
import { markFolder, refuseNewerFormat } from './format.js';
import { git, gitBytes } from './git.js';
import { hash } from './hash.js';
import { type Remote, receive, requireRemote, send } from './remote.js';
import { type Base, fetchBase, hasCommit, localPath, prepare, type Repository } from './repository.js';

/** Where a workspace keeps its store: in `home`, and on the remote that its file names. */
interface StoreSettings {
  workspace: { store?: string };
  folder: string;
  home: string;
}

/** One run's immutable blobs and commits. A blob's id is the hash of its JSON. */
export interface Store {
  put(value: unknown): Promise<string>;
  get<Value>(id: string): Promise<Value>;
  /** Whether a blob is on this machine. */
  has(id: string): boolean;
  /** Lets other workers have a commit that was made on `base`. */
  keep(repository: Repository, base: string, commit: string): Promise<void>;
  /** Makes sure that a commit, and its base, can be read on this machine. */
  bring(repository: Repository, base: Base, commit: string): Promise<void>;
  /** Sends what was written to the remote, if there is one. An activity ends with this. */
  share(): Promise<void>;
}

/** A git directory names the one that it borrows from, which may have moved since another process last saw to it. */
const prepared = new Set<string>();

export const storeFolder = (home: string) => join(home, 'store');

export function getRemote({ workspace, folder, home }: StoreSettings): Remote | undefined {
  const url = workspace.store && (localPath(workspace.store, folder) ?? workspace.store);
  return url ? { url, dir: join(home, 'store.git') } : undefined;
}

export function openStore(opened: StoreSettings, runId: string): Store {
  refuseNewerFormat(opened.home);
  const folder = join(storeFolder(opened.home), runId);
  const remote = getRemote(opened);
  const has = (name: string) => existsSync(join(folder, name));

  async function write(name: string, content: () => Promise<string | Buffer>) {
    await markFolder(opened.home);
    if (!has(name)) await writeWhole(join(folder, name), await content());
  }

  async function read(name: string): Promise<Buffer> {
    if (remote) await requireRemote(remote, runId);
    if (remote && !has(name)) await receive(remote, runId, folder);
    if (has(name)) return readFileSync(join(folder, name));
    throw new BadInput(
      `The store no longer has what run ${runId} saved. If it was pruned, start the request again; ` +
        'workers on several machines need "store" in the workspace file.',
    );
  }

  const packName = (repository: Repository, commit: string) => `${repository.name}@${commit}.pack`;

  return {
    async put(value) {
      const text = JSON.stringify(value);
      const id = hash(text);
      await write(id, async () => text);
      return id;
    },
    has,
    get: async (id) => JSON.parse((await read(id)).toString()),
    async keep(repository, base, commit) {
      if (!remote || commit === base) return;
      // Only what lies above the base: the rest is the source repository's to keep, and may be shallow.
      const input = `${commit}\n^${base}\n`;
      await write(packName(repository, commit), () =>
        gitBytes(repository.dir, ['pack-objects', '-q', '--revs', '--stdout'], { input }),
      );
    },
    async bring(repository, base, commit) {
      const isPrepared = prepared.has(repository.dir) && existsSync(repository.dir);
      if (isPrepared && (!remote || (await hasCommit(repository, commit)))) return;
      await prepare(repository);
      prepared.add(repository.dir);
      await fetchBase(repository, base, runId);
      if (await hasCommit(repository, commit)) return;
      await git(repository.dir, ['index-pack', '--stdin'], { input: await read(packName(repository, commit)) });
      // Without a ref, pruning another run would take the commit away.
      await git(repository.dir, ['update-ref', `refs/runs/${runId}/${randomUUID()}`, commit]);
    },
    async share() {
      if (remote) await send(remote, runId, folder);
    },
  };
}
