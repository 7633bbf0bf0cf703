/** Finds where a branch left its base, so that what the base has gained since is not laid to the branch. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import { findFork } from './ancestry.js';
import { GitError, git } from './git.js';
import { type Base, type Branches, findTip, listBranches, type Repository } from './repository.js';

export interface Fork {
  fork: string;
  tip: string;
}

/** A clone's own copy of a branch may be ahead of its origin's, or behind it. */
const listCopies = ({ tips, tracked }: Branches, name: string) =>
  [tips.get(name) ?? [], tracked.get(name) ?? []].flat();

/** Nothing if the repository has no such branch. */
export async function findForkOfBranch(
  repository: Repository,
  branches: Branches,
  base: Base,
  branch: string,
  keptBy: string,
): Promise<Fork | undefined> {
  const tip = await findTip(repository, branches, branch, keptBy);
  if (!tip) return undefined;
  const fork = await findFork(repository.dir, tip, base.commit, branches.tracked.get(base.branch) ?? base.commit);
  if (fork) return { fork, tip };
  throw new BadInput(
    `branch: in ${repository.name}, "${branch}" shares no history with ${base.branch}. Fetch more history.`,
  );
}

/** The first is enough for a pull request's merge commit, and the last is git's own for all there is. */
const DEPTHS = [2, 64, 2 ** 31 - 1];

/** How the checkout reaches its origin, with a CI job's token. In variables, since others can read a command line. */
async function readAccess(checkout: string): Promise<Record<string, string>> {
  const pattern = '^(http|credential|url)\\.|^core\\.sshcommand$';
  const listed = await git(checkout, ['config', '--local', '--includes', '-z', '--get-regexp', pattern], {
    allow: [1],
  });
  const settings = listed.split('\0').filter(Boolean);
  const inherited = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const variables = settings.flatMap((setting, index) => {
    const [key, ...value] = setting.split('\n');
    return [
      [`GIT_CONFIG_KEY_${inherited + index}`, key],
      [`GIT_CONFIG_VALUE_${inherited + index}`, value.join('\n')],
    ];
  });
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(inherited + settings.length) };
}

export const readOrigin = (checkout: string) => git(checkout, ['config', '--get', 'remote.origin.url'], { allow: [1] });

/** Fetches into the private directory, so that the checkout stays as it is. With no name, the origin's default branch. */
async function fetchFork({ source, dir }: Repository, origin: string, tip: string, base: string | undefined) {
  const env = await readAccess(source);
  const cuts = (await readFile(join(dir, 'shallow'), 'utf8').catch(() => '')).split('\n').filter(Boolean);
  const wanted = [`+${base ? `refs/heads/${base}` : 'HEAD'}:refs/base`, ...cuts];
  for (const depth of cuts.length ? DEPTHS.map((each) => [`--depth=${each}`]) : [[]]) {
    await git(dir, ['fetch', '--no-tags', '--no-write-fetch-head', ...depth, '--', origin, ...wanted], { env });
    const fork = await findFork(dir, tip, 'refs/base');
    if (fork) return fork;
  }
  return '';
}

/** For a commit of a checkout, which may be shallow and lack the base, as a CI job's does. It must be prepared. */
export async function findForkOfCommit(repository: Repository, tip: string, named: string | undefined): Promise<Fork> {
  const { source, dir } = repository;
  const branches = await listBranches(repository);
  const origin = await readOrigin(source);
  // Any other default may be only the branch that is checked out, which would then be compared with itself.
  const isSure = branches.tracked.has('HEAD') || /^(main|master|trunk)$/.test(branches.defaultBranch ?? '');
  const base = named?.replace(/^origin\//, '') ?? (isSure ? branches.defaultBranch : undefined);
  const copies = base ? listCopies(branches, base) : [];
  const [told, advice] = [base ? `"${base}"` : 'the default branch', 'Name the branch to merge into with --base.'];
  const known = copies.length ? await findFork(dir, tip, ...copies) : '';
  if (known) return { fork: known, tip };
  if (!origin && !copies.length)
    throw new BadInput(`${source} lacks ${told}, and has no origin to fetch it from. ${advice}`);
  const fork =
    origin &&
    (await fetchFork(repository, origin, tip, base).catch((error) => {
      if (!(error instanceof GitError)) throw error;
      const cause = error.message.split('\n')[0];
      throw new BadInput(
        `${source} lacks the history of ${told}, which could not be fetched (${cause}). ${advice} Or fetch it first.`,
      );
    }));
  if (fork) return { fork, tip };
  throw new BadInput(`In ${source}, the branch shares no history with ${told}. ${advice}`);
}
