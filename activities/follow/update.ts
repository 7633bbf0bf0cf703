import type { Look } from '../../contracts/activities.js';
import { assessRun } from '../result/assess.js';
import { buildResult } from '../result/result.js';
import { awaitsCi } from '../ship/ci.js';
import { buildLayers, findBaseBranch, type Layer, listPublished, partBelow } from '../ship/parts.js';
import { judgeReadiness } from '../ship/waits.js';
import { openTree } from '../state/change.js';
import { warn } from '../state/evidence.js';
import { makeStamp, openBase, openCommit, openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { markShown } from '../state/shipping.js';
import { amendSite, leaveOpen } from '../state/sites.js';
import { isAncestor } from '../store/ancestry.js';
import { commitFrom } from '../store/commit.js';
import { pushOnTop } from '../store/push.js';
import { signCommit } from '../store/sign.js';
import { changedFiles } from '../store/tree.js';
import type { Seen } from './branches.js';
import { computeShown, describe, describeStanding } from './propose.js';
import { type FollowedPull, openPulls } from './pulls.js';

/**
 * Adds one commit on top of a branch, so nothing on it is ever overwritten. It is a merge if what lies below has moved.
 * It lacks the run's trailer, so a later execution of the run, which knows nothing of it, will not push over it either.
 */
async function push(
  run: Run<'sites' | 'change' | 'evidence' | 'shipping'>,
  { published, followed, forge, number, pull }: Seen,
  { tree, isWhole }: Layer,
): Promise<void> {
  const { repo, branch } = published;
  const source = openRepository(run, repo);
  const base = openBase(run, repo).commit;
  const below = partBelow(run, published)?.commit ?? base;
  const tip = openCommit(run, repo, published.commit);
  const hasBelow = await isAncestor(source.dir, below, tip.commit);
  // Even a pin that changed no file gets a commit: what CI said of the last one, it said of the old package.
  const pins = (isWhole ? (run.change.pins[repo]?.raised ?? []) : []).filter((each) => !followed.pins.includes(each));
  const target = findBaseBranch(run, published);
  // CI starts on a push, not on a new base, and often only for a pull request into the main branch.
  if (pull.base !== target) await forge.retarget(number, target);
  const needsCi = (followed.base ?? pull.base) !== target && awaitsCi(run, published);
  followed.base = target;
  const isEdited = (await changedFiles(tip, tree)).length > 0;
  if (hasBelow && !pins.length && !isEdited && !needsCi) return;
  const reasons = [
    ...pins.map((each) => `Raise ${each} to ${run.shipping.releases[each]?.version}`),
    ...(hasBelow ? [] : [`Merge ${target}`]),
  ];
  const isCommented = run.sites.all.some((site) => site.repo === repo && site.comment);
  const edit = isCommented ? 'Act on review comments' : 'Mend what the checks found';
  const subject = reasons.join('; ') || (isEdited ? edit : `Run CI against ${target}`);
  const stamp = { ...makeStamp(run, subject), merges: hasBelow ? undefined : below };
  const signed = await signCommit(
    source.dir,
    (await commitFrom(tip, tree, stamp)).commit,
    stamp,
    run.settings.committer,
  );
  const commit = await pushOnTop(source, branch, signed, tip.commit, run.ref.id);
  await run.store.keep(source, base, commit);
  published.commit = commit;
  followed.pins.push(...pins);
}

async function warnOfUnpublished(run: Run<'change' | 'evidence' | 'shipping'>, repo: string): Promise<void> {
  const last = listPublished(run, repo).at(-1)?.commit ?? openBase(run, repo).commit;
  const paths = (await changedFiles(openCommit(run, repo, last), openTree(run, repo))).map(({ path }) => path);
  if (paths.length) warn(run, `${repo} has no open pull request for the later edits to ${paths.join(', ')}.`);
}

async function answerComments(
  run: Run<'sites'>,
  { published, forge, number, followed }: FollowedPull,
  answer?: string,
) {
  for (const site of run.sites.all) {
    if (!site.comment || site.repo !== published.repo || !followed.comments.includes(site.comment)) continue;
    const done = { changed: 'Changed', skipped: 'Left as it is', open: 'Left for a person' }[site.outcome ?? 'open'];
    await forge.reply(number, site.comment, answer ?? `${done} (${site.path}): ${site.verdict ?? site.reason}`);
    amendSite(site, { comment: undefined });
  }
}

/** Pushes what the specialists have done, brings the pull requests up to date, and answers the comments. */
export async function update(run: Run): Promise<Pick<Look, 'standing'>> {
  leaveOpen(run);
  const open: Seen[] = [];
  for (const each of openPulls(run)) {
    const pull = await each.forge.pullRequest(each.number);
    if (pull.state === 'open') open.push({ ...each, pull });
    else await answerComments(run, each, 'This was merged or closed before anything could be pushed.');
  }
  for (const repo of Object.keys(run.change.commits)) {
    const isConflicted = run.shipping.following?.conflicted.includes(repo);
    const own = open.filter(({ published }) => published.repo === repo && !isConflicted);
    for (const layer of own.length ? await buildLayers(run, repo) : []) {
      const pull = own.find(({ published }) => published.part === layer.part);
      if (pull) await push(run, pull, layer);
    }
    await warnOfUnpublished(run, repo);
  }

  const [result, assessment] = [await buildResult(run, run.template.stages.length), await assessRun(run)];
  for (const each of open) {
    const { published, forge, number, followed } = each;
    const pull = await forge.pullRequest(number);
    // Describing one that has just been merged would open another.
    if (pull.state !== 'open') continue;
    // Only a change of stance moves the mark, so a person who has moved it since is not overruled.
    const stance = judgeReadiness(run, published, assessment);
    const isMoved = stance !== followed.stance && stance !== 'unverified';
    await describe(run, each, result, isMoved ? stance === 'held' : pull.draft);
    followed.stance = stance;
    await answerComments(run, each);
  }
  markShown(run, computeShown(run));
  return { standing: await describeStanding(run) };
}
