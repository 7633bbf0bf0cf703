import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { makeOnce, writeWhole } from './files.js';
import { GitError, git, quoted, withoutCredentials } from './git.js';
import { hash } from './hash.js';

/** A source repository, and the private git directory in which runs make their commits. */
export interface Repository {
  name: string;
  /** An absolute path or a git URL. */
  source: string;
  isLocal: boolean;
  dir: string;
}

/** The folder that a repository's `url` names; nothing for a git URL. */
export function localPath(url: string, folder: string): string | undefined {
  return /^[^/]+:/.test(url) ? undefined : resolve(folder, url.replace(/^~(?=\/)/, homedir()));
}

export function locateRepository(
  { name, url }: { name: string; url: string },
  folder: string,
  home: string,
): Repository {
  const path = localPath(url, folder);
  const dir = join(home, 'repos', `${name}-${hash(withoutCredentials(url)).slice(0, 8)}.git`);
  return { name, source: path ?? url, isLocal: path !== undefined, dir };
}

export const initBare = (dir: string, ...flags: string[]) =>
  git(tmpdir(), ['init', '-q', '--bare', '--template=', ...flags, dir]);

/** Git cannot fetch between object formats, and an empty directory would take the usual one. */
async function initLike(source: string, dir: string): Promise<void> {
  const heads = await git(tmpdir(), ['ls-remote', '--heads', source]).catch((error) => {
    if (error instanceof GitError) error.isFirstContact = true;
    throw error;
  });
  const isSha256 = /^\w{64}\t/.test(heads);
  await initBare(dir, `--object-format=${isSha256 ? 'sha256' : 'sha1'}`);
}

/** Makes the private git directory. That of a local repository borrows its objects, so nothing is copied. */
export async function prepare({ source, isLocal, dir }: Repository): Promise<void> {
  if (!isLocal) return makeOnce(dir, (made) => initLike(source, made));
  const notOne = new BadInput(`url: ${source} is not a git repository. Give the top folder of one, or a git URL.`);
  if (!existsSync(source))
    throw new BadInput(`url: there is no folder ${source}. Paths start from the workspace file.`);
  // The path comes last, since it may hold a line break.
  const facts = await git(source, ['rev-parse', '--show-object-format', '--show-prefix', '--git-common-dir']).catch(
    (error) => {
      if (!(error instanceof GitError)) throw error;
      if (error.message.includes('not a git repository')) throw notOne;
      throw new BadInput(`url: ${source} cannot be read. ${error.message}`);
    },
  );
  const [format, prefix, ...common] = facts.split('\n');
  if (prefix) throw notOne;
  const gitDir = realpathSync(resolve(source, common.join('\n')));
  await makeOnce(dir, (made) => initBare(made, `--object-format=${format}`));
  const [alternates, lender] = [join(dir, 'objects/info/alternates'), `${quoted(join(gitDir, 'objects'))}\n`];
  // Replacing a file makes most file systems wait for the disk.
  if (!existsSync(alternates) || readFileSync(alternates, 'utf8') !== lender) await writeWhole(alternates, lender);
  const shallow = join(gitDir, 'shallow');
  if (existsSync(shallow)) await writeWhole(join(dir, 'shallow'), readFileSync(shallow));
  else rmSync(join(dir, 'shallow'), { force: true });
}

export interface Branches {
  tips: Map<string, string>;
  /** In a local clone, the branches that only its `origin` has. */
  tracked: Map<string, string>;
  defaultBranch: string | undefined;
}

export async function listBranches({ source, isLocal, dir }: Repository): Promise<Branches> {
  const patterns = ['HEAD', 'refs/heads/*', ...(isLocal ? ['refs/remotes/origin/*'] : [])];
  const listing = await git(dir, ['ls-remote', '--symref', source, ...patterns]);
  const under = (prefix: string) =>
    new Map(
      [...listing.matchAll(new RegExp(`^(\\w+)\\t${prefix}(.+)$`, 'gm'))].map(([, id = '', name = '']) => [name, id]),
    );
  const tips = under('refs/heads/');
  const tracked = under('refs/remotes/origin/');
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  const originHead = /^ref: refs\/remotes\/origin\/(.+)\trefs\/remotes\/origin\/HEAD$/m.exec(listing)?.[1];
  // A checkout's HEAD is only the branch that its user happens to be on.
  const isCheckout = isLocal && existsSync(join(source, '.git'));
  // A CI job's checkout is detached, and may have no branch of its own.
  const all = new Set([...tips.keys(), ...tracked.keys()]);
  const only = tips.size === 1 ? [...tips.keys()] : all.size === 1 ? [...all] : [];
  const candidates = [...(isCheckout ? [] : [head]), 'main', 'master', 'trunk', head, ...only];
  const usual = candidates.find((name) => name !== undefined && all.has(name));
  return { tips, tracked, defaultBranch: (isCheckout && originHead) || usual };
}

export async function hasCommit({ dir }: Pick<Repository, 'dir'>, commit: string): Promise<boolean> {
  return (await git(dir, ['rev-parse', '-q', '--verify', `${commit}^{commit}`], { allow: [1] })) !== '';
}

/** Brings a commit from the source by fetching `wanted`: a branch that holds it, or its id. */
export async function fetchCommit(repository: Repository, commit: string, wanted: string, keptBy: string) {
  if (await hasCommit(repository, commit)) return;
  const refspec = `${wanted}:refs/runs/${keptBy}/${randomUUID()}`;
  await git(repository.dir, [
    'fetch',
    '--no-tags',
    '--no-write-fetch-head',
    '--update-shallow',
    repository.source,
    refspec,
  ]);
}

export interface Base {
  branch: string;
  commit: string;
  /** Where it was before it was rewritten. What it has dropped of those, the run's branches may drop too. */
  former?: string[];
}

/** What a remote says of a branch or a commit that it lacks. It may go on to say that it hung up. */
export const isMissing = (error: unknown) =>
  error instanceof GitError && /not our ref|unadvertised object|couldn't find remote ref/.test(error.message);

/** Brings a base that another machine pinned. Its branch may have been rewritten or deleted since. */
export async function fetchBase(repository: Repository, { branch, commit }: Base, keptBy: string): Promise<void> {
  for (const wanted of [`refs/heads/${branch}`, commit])
    await fetchCommit(repository, commit, wanted, keptBy).catch((error) => isMissing(error) || Promise.reject(error));
  if (await hasCommit(repository, commit)) return;
  throw new BadInput(
    `In ${repository.name}, the base branch ${branch} is gone or rewritten, and its commit ${commit.slice(0, 10)} with it. Start the request again.`,
  );
}

/** The tip of a branch, fetched; nothing if the repository has no such branch. */
export async function findTip(repository: Repository, branches: Branches, branch: string, keptBy: string) {
  const commit = branches.tips.get(branch) ?? branches.tracked.get(branch);
  if (commit) await fetchCommit(repository, commit, `refs/heads/${branch}`, keptBy);
  return commit;
}

async function isPartialClone({ source, isLocal }: Repository): Promise<boolean> {
  const partial = ['config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$'];
  return isLocal && (await git(source, partial, { allow: [1] })) !== '';
}

/** A partial clone fetches files when it needs them, which a directory that borrows its objects cannot do. */
async function requireFiles({ source, dir }: Repository, { branch, commit }: Base): Promise<void> {
  if (!(await git(dir, ['rev-list', '--objects', '--quiet', '--missing=print', '--no-walk', commit]))) return;
  throw new BadInput(
    `url: ${source} is a partial clone that lacks files of ${branch}. Check all of that branch out once, or give a git URL.`,
  );
}

/** A remote that refuses is the user's to mend. One that cannot be reached may be back in a moment. */
function refusalAsBadInput(error: unknown): never {
  if (!(error instanceof GitError && error.final)) throw error;
  throw new BadInput(`url: cannot be read (${error.message.split('\n')[0]}). Check the URL and git's credentials.`);
}

export async function pinBase(repository: Repository, named: string | undefined, keptBy: string): Promise<Base> {
  await prepare(repository).catch(refusalAsBadInput);
  const [branches, mayLackFiles] = await Promise.all([
    listBranches(repository).catch(refusalAsBadInput),
    isPartialClone(repository),
  ]);
  const branch = named ?? branches.defaultBranch;
  if (!branch) throw new BadInput('base: no default branch with a commit was found. Name the branch to start from.');
  const commit = await findTip(repository, branches, branch, keptBy);
  if (commit && mayLackFiles) await requireFiles(repository, { branch, commit });
  if (commit) return { branch, commit };
  const advice = didYouMean(branch, branches.tips.keys()) || ' Name one that exists, or leave "base" out.';
  throw new BadInput(`base: there is no branch "${branch}".${advice}`);
}
