import { git } from '../../activities/store/git.js';
import { type Base, initBare, locateRepository, pinBase } from '../../activities/store/repository.js';
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { Case } from './cases.js';

/** A repository of the workspace with all its history. It is only ever read. */
export interface History {
  repo: string;
  dir: string;
  base: Base;
}

interface Commit {
  id: string;
  parent: string;
  seconds: number;
}

/** One repository in one case: where the replay starts, and what people then did to it. */
export interface Start {
  history: History;
  commit: string;
  real: Commit[];
}

/** A local repository is read in place. One at a URL is fetched into `home`, once for all cases. */
export async function openHistories({ workspace, folder, file }: OpenWorkspace, home: string): Promise<History[]> {
  const histories: History[] = [];
  for (const [index, repo] of workspace.repos.entries()) {
    const repository = locateRepository(repo, folder, home);
    const base = await pinBase(repository, repo.base, 'eval').catch((error) => {
      throw error instanceof BadInput ? new BadInput(`${file}: repos[${index}].${error.message}`) : error;
    });
    const { source, isLocal, dir } = repository;
    if (!isLocal) await git(dir, ['fetch', '-q', '--tags', '--update-shallow', source, '+refs/heads/*:refs/heads/*']);
    histories.push({ repo: repo.name, dir: isLocal ? source : dir, base });
  }
  return histories;
}

async function readCommit({ dir }: History, revision: string): Promise<Commit | undefined> {
  const id = await git(dir, ['rev-parse', '-q', '--verify', `${revision}^{commit}`], { allow: [1, 128] });
  if (!id) return undefined;
  const [seconds, , parent = ''] = (await git(dir, ['rev-list', '-1', '--timestamp', '--parents', id, '--'])).split(
    ' ',
  );
  return { id, parent, seconds: Number(seconds) };
}

async function locate({ repo, revision, place }: Case['commits'][number], histories: History[]) {
  const names = histories.map((history) => history.repo);
  if (repo !== undefined && !names.includes(repo)) {
    const advice = didYouMean(repo, names) || ` It has: ${names.join(', ')}.`;
    throw new BadInput(`${place}: the workspace has no repository "${repo}".${advice}`);
  }
  const found: { history: History; commit: Commit }[] = [];
  for (const history of histories.filter((each) => repo === undefined || each.repo === repo)) {
    const commit = await readCommit(history, revision);
    if (commit) found.push({ history, commit });
  }
  const [only, ...others] = found;
  if (!only) throw new BadInput(`${place}: there is no commit ${revision} in ${repo ?? names.join(', ')}. Fetch it.`);
  if (others.length) throw new BadInput(`${place}: several repositories have ${revision}. Name one under "commits".`);
  if (!only.commit.parent) {
    throw new BadInput(`${place}: ${revision} has no parent to start from. If the clone is shallow, deepen it.`);
  }
  return only;
}

/** The newest commit that lies before all of the real ones, in whatever order they were listed. */
const findCommonParent = ({ dir }: History, real: Commit[]) =>
  git(dir, ['merge-base', '--octopus', ...real.map(({ parent }) => parent)], { allow: [1] });

const findCommitAtTime = ({ dir, base }: History, seconds: number) =>
  git(dir, ['rev-list', '-1', '--first-parent', `--min-age=${seconds}`, base.commit, '--']);

/** A repository that the case does not name starts as it stood when the change began, or is left out if it is newer. */
export async function findStarts({ commits }: Case, histories: History[]): Promise<Start[]> {
  const located: Awaited<ReturnType<typeof locate>>[] = [];
  for (const written of commits) {
    const found = await locate(written, histories);
    if (!located.some(({ history, commit }) => history === found.history && commit.id === found.commit.id)) {
      located.push(found);
    }
  }
  const began = Math.min(...located.map(({ commit }) => commit.seconds));
  const starts: Start[] = [];
  for (const history of histories) {
    const real = located.filter((each) => each.history === history).map(({ commit }) => commit);
    const commit = await (real.length ? findCommonParent(history, real) : findCommitAtTime(history, began));
    if (commit) starts.push({ history, commit, real });
    else if (real.length) {
      throw new BadInput(`${commits[0]?.place}: the commits of ${history.repo} share no history. Split the case.`);
    }
  }
  return starts;
}

/** A fetch copies only what the start can reach. A clone, or borrowed objects, would hold the answer too. */
export async function cloneStart({ history, commit }: Start, dir: string): Promise<void> {
  await initBare(dir, `--object-format=${await git(history.dir, ['rev-parse', '--show-object-format'])}`);
  const refspec = `${commit}:refs/heads/${history.base.branch}`;
  const flags = ['-q', '--no-tags', '--no-write-fetch-head', '--update-shallow'];
  await git(dir, ['fetch', ...flags, history.dir, refspec]);
}
