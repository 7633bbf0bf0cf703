/** Finds the repositories to compare, and the two commits of each. */
import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import type { Sides } from '../../activities/reports/branch/compare.js';
import { type Fork, findForkOfBranch, findForkOfCommit, readOrigin } from '../../activities/store/fork.js';
import { markFolder, refuseNewerFormat } from '../../activities/store/format.js';
import { git, withoutCredentials } from '../../activities/store/git.js';
import {
  listBranches,
  localPath,
  locateRepository,
  pinBase,
  prepare,
  type Repository,
} from '../../activities/store/repository.js';
import { makeTree } from '../../activities/store/tree.js';
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { type Repo, workspace } from '../../contracts/workspace.js';
import { chooseFreeName } from '../init/names.js';

const KEPT_BY = 'review';

export interface Checkout {
  folder: string;
  /** Each is empty where there is none. */
  origin: string;
  branch: string;
  head: string;
}

export interface Reviewed extends Sides {
  repo: Repo;
  isCheckout: boolean;
}

/** The one that the command is run in. */
export async function findCheckout(): Promise<Checkout | undefined> {
  const folder = await git('.', ['rev-parse', '--show-toplevel']).catch(({ message }) => {
    if (!message.includes('not a git repository')) throw new BadInput(`This folder cannot be read. ${message}`);
  });
  if (!folder) return undefined;
  const branch = await git(folder, ['branch', '--show-current']);
  const head = await git(folder, ['rev-parse', '-q', '--verify', 'HEAD'], { allow: [1] });
  return { folder, origin: await readOrigin(folder), branch, head };
}

/** What the HTTPS and SSH addresses of one repository share. */
const toAddress = (url: string) =>
  withoutCredentials(url)
    .replace(/^\w+:\/\/|^[^/@]+@|(\.git)?\/?$/g, '')
    .replace(/:(\d+\/)?/, '/')
    .toLowerCase();

function isCheckoutOf({ url }: Repo, folder: string, checkout: Checkout): boolean {
  const path = localPath(url, folder);
  if (!path) return toAddress(url) === toAddress(checkout.origin);
  return existsSync(path) && realpathSync(path) === checkout.folder;
}

function toSides({ name, dialect }: Repo, { dir }: Repository, { fork, tip }: Fork): Sides {
  return { before: { tree: makeTree(name, dir, fork), dialect }, after: { tree: makeTree(name, dir, tip), dialect } };
}

export interface Wanted {
  live?: OpenWorkspace;
  checkout?: Checkout;
  /** Left out, the checkout's commit. */
  branch?: string;
  base?: string;
  scratch: string;
}

/** With no workspace file, the checkout is the one repository. */
function listRepos({ live, checkout }: Wanted): Repo[] {
  if (live) return live.workspace.repos;
  if (!checkout)
    throw new BadInput('This is no git repository. Run it in one, or name a workspace file with --workspace.');
  // A forge's name for it is the same in every clone. An origin on this disk is only another folder.
  const isHosted = !localPath(checkout.origin, checkout.folder);
  const name = chooseFreeName([basename(isHosted ? checkout.origin : checkout.folder, '.git')]);
  return workspace.parse({ name, repos: [{ name, url: checkout.folder }] }).repos;
}

/** The other repositories are taken on the branch of the same name, or else on their base. */
export async function openSides(wanted: Wanted): Promise<Reviewed[]> {
  const { live, checkout, scratch } = wanted;
  const repos = listRepos(wanted);
  const own = checkout && repos.find((repo) => isCheckoutOf(repo, live?.folder ?? '', checkout));
  if (!wanted.branch && !own)
    throw new BadInput(`This folder is in none of the repositories of ${live?.file}. Name the branch to review.`);
  const branch = wanted.branch ?? checkout?.branch;
  const known = new Set<string>();

  async function openCheckout(repo: Repo, { folder, head }: Checkout): Promise<Sides> {
    const repository = locateRepository({ name: repo.name, url: folder }, folder, scratch);
    await prepare(repository);
    if (!head) throw new BadInput(`${folder} has no commit yet. Commit the change, and try again.`);
    const { tips, tracked } = await listBranches(repository);
    for (const name of [...tips.keys(), ...tracked.keys()]) known.add(name);
    const tip = wanted.branch ? (tips.get(wanted.branch) ?? tracked.get(wanted.branch)) : head;
    const base = wanted.base ?? repo.base;
    if (tip) return toSides(repo, repository, await findForkOfCommit(repository, tip, base));
    return live ? openOther(repo, live) : toSides(repo, repository, { fork: head, tip: head });
  }

  async function openOther(repo: Repo, { folder, home, file }: OpenWorkspace): Promise<Sides> {
    refuseNewerFormat(home);
    await markFolder(home);
    const repository = locateRepository(repo, folder, home);
    const named = own ? repo.base : (wanted.base ?? repo.base);
    const base = await pinBase(repository, named, KEPT_BY).catch((error) => {
      throw error instanceof BadInput ? new BadInput(`${file}: repos[${repos.indexOf(repo)}].${error.message}`) : error;
    });
    const branches = await listBranches(repository);
    for (const name of [...branches.tips.keys(), ...branches.tracked.keys()]) known.add(name);
    const found = branch ? await findForkOfBranch(repository, branches, base, branch, KEPT_BY) : undefined;
    return toSides(
      repo,
      repository,
      found && found.fork !== found.tip ? found : { fork: base.commit, tip: base.commit },
    );
  }

  const reviewed: Reviewed[] = [];
  for (const repo of repos) {
    const sides = await (checkout && repo === own
      ? openCheckout(repo, checkout)
      : openOther(repo, live as OpenWorkspace));
    reviewed.push({ ...sides, repo, isCheckout: repo === own });
  }
  if (!wanted.branch || known.has(wanted.branch)) return reviewed;
  throw new BadInput(
    `No repository has a branch "${wanted.branch}".${didYouMean(wanted.branch, known) || ' Fetch it first.'}`,
  );
}
