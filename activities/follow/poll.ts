import { awaitsCi, ciResults } from '../ship/ci.js';
import type { Run } from '../state/run.js';
import { markLanded, markSeen } from '../state/shipping.js';
import { hash } from '../store/hash.js';
import type { Seen } from './branches.js';
import { readCi } from './ci.js';
import { takeComments } from './comments.js';
import { measure } from './landing.js';
import { type FollowedPull, listPulls } from './pulls.js';

/** A pause is this share of the time for which nothing has happened, and at most so many times `follow`. */
const QUIET_SHARE = 0.1;
const MOST_STRETCH = 8;

const between = (least: number, most: number) => least + Math.random() * (most - least);

/**
 * Makes all of a look's calls to the forges, unless their limits put it off, and says when the next is due.
 * `takeBranches` comes between a repository's pull requests and their CI, since it settles which commits count.
 */
export async function poll(
  run: Run<'sites' | 'change' | 'evidence' | 'people' | 'shipping'>,
  takeBranches: (repo: string, seen: Seen[]) => Promise<void>,
): Promise<{ isPutOff: boolean; everySeconds: number }> {
  const { follow } = run.live.workspace;
  const isMerged = ({ followed }: FollowedPull) => followed.landing.state === 'merged';
  // One that was closed may be opened again, and a job may report after its pull request is merged.
  const due = listPulls(run).filter((each) => !isMerged(each) || awaitsCi(run, each.published));
  const pace = (seconds: number) => Math.max(seconds, ...due.map(({ forge }) => forge.limits.restSeconds()));
  if (!due.every(({ forge }) => forge.limits.hasRoom())) {
    return { isPutOff: true, everySeconds: pace(follow * between(0.5, 1.5)) };
  }
  for (const { forge } of due) forge.limits.countLook();

  const unmerged = due.filter((each) => !isMerged(each));
  for (const each of due.filter(isMerged)) await readCi(run, each);
  const news: unknown[] = [];
  for (const repo of new Set(unmerged.map(({ published }) => published.repo))) {
    const seen: Seen[] = [];
    for (const each of unmerged.filter(({ published }) => published.repo === repo)) seen.push(await see(run, each));
    await takeBranches(repo, seen);
    for (const each of seen) await readCi(run, each);
    for (const each of seen.filter(({ pull }) => pull.state === 'open')) await takeComments(run, each);
    news.push(seen.map(({ pull: { revision: _, ...pull }, followed }) => [pull, followed.comments]));
  }
  const quietSeconds = (Date.now() - markSeen(run, hash([news, ciResults(run)]))) / 1000;
  // Runs that began together drift apart.
  const stretched = Math.min(quietSeconds * QUIET_SHARE, follow * MOST_STRETCH) * between(0.9, 1);
  return { isPutOff: false, everySeconds: pace(Math.max(follow, stretched)) };
}

async function see(run: Run<'shipping'>, open: FollowedPull): Promise<Seen> {
  const { published, forge, number, followed } = open;
  const pull = await forge.pullRequest(number);
  if (pull.state === 'merged') {
    const edits = await measure(run, published.repo, pull, await run.store.get(followed.first));
    Object.assign(followed.landing, { mergedAt: pull.mergedAt, ...edits });
    markLanded(run, published, { commit: pull.mergeCommit ?? pull.head });
  }
  followed.landing.state = pull.state;
  return { ...open, pull };
}
