import type { Overtaken, Step } from '../../contracts/activities.js';
import { type PartRef, partKey } from '../../contracts/merge-order.js';
import { buildPlan } from '../commands/plan.js';
import { type Assessment, assessRun } from '../result/assess.js';
import { findBuiltOn, layOver, reopenParts } from '../revise/on-top.js';
import { takeInBranches } from '../revise/take-in.js';
import { nameBranch, writeTitle } from '../ship/house-rules.js';
import { isOpen, listPublished, mergeOrder } from '../ship/parts.js';
import { listChangedFiles } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { warn } from '../state/evidence.js';
import { getRepo, makeStamp, openBase, openCommit, openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { endPublishing, setPublished } from '../state/shipping.js';
import { isAncestor } from '../store/ancestry.js';
import { commitFrom, type Stamp } from '../store/commit.js';
import { GitError } from '../store/git.js';
import { hash } from '../store/hash.js';
import { REQUEST_TRAILER, REVISION_TRAILER, RUN_TRAILER } from '../store/own-commits.js';
import { pushBranch } from '../store/push.js';
import type { Branches } from '../store/repository.js';
import { signCommit } from '../store/sign.js';
import { changedFiles, type Tree } from '../store/tree.js';
import { inert } from '../text/markdown.js';
import { maskSecrets } from '../text/secrets.js';
import { lookAtBases, MOST_RETURNS, type Move } from './look-at-bases.js';
import { takeTightening, warnOfUntaken } from './workspace-edits.js';

function writeCommitMessage(
  run: Run<'decisions' | 'people' | 'shipping'>,
  part: PartRef,
  { status, summary }: Assessment,
): string {
  const { request } = run;
  const { precedent, notes } = getDecisions(run);
  const revisions = run.people.revisions ?? [];
  const asked = findBuiltOn(run, part) && revisions.at(-1);
  const facts = asked ?? [
    ...(request.fields ?? []).map(
      ({ name, type, description }) => `${name}${type ? ` (${type})` : ''}${description ? `: ${description}` : ''}`,
    ),
    ...(precedent ? [`Follows the route of ${precedent.name}.`] : []),
    ...notes.filter(({ kind }) => kind === 'departure').map(({ text }) => text),
  ];
  const subject = `${status === 'succeeded' ? '' : 'Draft: '}${asked ? 'Revise: ' : ''}${writeTitle(run, part)}`;
  const body = facts.map((fact) => `- ${inert(fact)}`).join('\n');
  const trailers = [
    request.ticket && `Refs: ${request.ticket}`,
    `${RUN_TRAILER}: ${run.ref.id}`,
    `${REQUEST_TRAILER}: ${run.asked.slice(0, 12)}`,
    revisions.length && `${REVISION_TRAILER}: ${revisions.length} ${hash(revisions).slice(0, 12)}`,
  ].filter(Boolean);
  return [subject, body, inert(summary), trailers.join('\n')].filter(Boolean).join('\n\n');
}

/** Adds what a branch lacks of `tree`, if anything. It is a merge if what lies below the branch has moved. */
async function commitOnTop(tip: Tree, below: Tree, tree: Tree, stamp: Stamp): Promise<Tree> {
  if (!(await isAncestor(tip.dir, below.commit, tip.commit)))
    return commitFrom(tip, tree, { ...stamp, merges: below.commit });
  return (await changedFiles(tip, tree)).length ? commitFrom(tip, tree, stamp) : tip;
}

/**
 * Publishes the change, unless a person's push, the workspace file or a base has overtaken it: the run then goes back to its checks.
 * `returns` counts those times. A workflow of 0.1.0 gives none, and cannot go back.
 */
export async function publish(
  run: Run,
  returns = MOST_RETURNS,
  carry: (moves: Move[]) => Promise<Step & Overtaken>,
): Promise<Partial<Step> & Overtaken> {
  setPublished(run, []);
  if (await takeInBranches(run)) return { isOvertaken: true };
  if (await takeTightening(run)) {
    if (returns < MOST_RETURNS) return { isOvertaken: true, plan: buildPlan(run, 0) };
    const summary =
      'The workspace file became stricter after the last check, so nothing was published. Resume the run.';
    return { ending: { status: 'failed', summary } };
  }
  // With every edit dropped there is nothing to carry, and the branches must still be emptied.
  if (!(await listChangedFiles(run)).length) return pushChange(run, new Map());
  const { listings, moves, ending } = await lookAtBases(run, returns);
  if (ending) return { ending };
  const carried = moves.length ? await carry(moves) : undefined;
  if (carried?.isOvertaken) return carried;
  warnOfUntaken(run);
  return pushChange(run, listings);
}

/** Pushes one commit for each changed repository or part, in the order of their merge. */
async function pushChange(run: Run, listings: Map<string, Branches>): Promise<Partial<Step>> {
  await reopenParts(run);
  const assessment = await assessRun(run);
  const repos = new Set([...assessment.changed, ...(run.shipping.earlier ?? []).map(({ repo }) => repo)]);
  const layers = (await Promise.all([...repos].map((repo) => layOver(run, repo)))).flat();
  for (const next of mergeOrder(run)) {
    const layer = layers.find((each) => partKey(each) === partKey(next));
    const taken = findBuiltOn(run, next);
    if (taken && !layer) setPublished(run, [...run.shipping.published, taken]);
    if (!layer) continue;
    const { repo } = next;
    const [base, source] = [openBase(run, repo), openRepository(run, repo)];
    const below = openCommit(
      run,
      repo,
      listPublished(run, repo).findLast((each) => isOpen(run, each))?.commit ?? base.commit,
    );
    const target = taken?.wanted ?? taken?.branch ?? nameBranch(run, next);
    const stamp = makeStamp(run, writeCommitMessage(run, next, assessment));
    const made = taken
      ? await commitOnTop(openCommit(run, repo, taken.commit), below, layer.tree, stamp)
      : await commitFrom(below, layer.tree, stamp);
    const { readOnly } = getRepo(run, repo);
    const isNew = !readOnly && made.commit !== taken?.commit;
    const signed = isNew ? await signCommit(source.dir, made.commit, stamp, run.settings.committer) : made.commit;
    const known = { listed: listings.get(repo), former: run.snapshot.bases[repo]?.former };
    // Whoever has deleted an emptied branch does not want it back.
    const isIdle = !isNew && !assessment.changed.includes(repo);
    const pushed =
      readOnly || isIdle
        ? { branch: taken?.branch ?? '', commit: made.commit, passedOver: undefined }
        : await pushBranch(source, target, signed, run.ref.id, known).catch((error: Error) =>
            error instanceof GitError && error.final ? error : Promise.reject(error),
          );
    // Ending here, rather than throwing, keeps the branches that were pushed before in the result.
    if (pushed instanceof Error)
      return { ending: { status: 'failed', summary: `${repo} refused the push: ${maskSecrets(pushed.message)}` } };
    const { branch, commit, passedOver } = pushed;
    await run.store.keep(source, base.commit, commit);
    if (passedOver && !taken) warn(run, `In ${repo}, ${passedOver}, so the change is on ${branch}.`);
    const wanted = taken && branch !== target ? target : undefined;
    setPublished(run, [...run.shipping.published, { ...taken, ...next, branch, commit, wanted }]);
  }
  endPublishing(run, assessment.changed);
  // There is nothing to watch in a change that nobody can ship yet.
  return assessment.status === 'succeeded'
    ? {}
    : { ending: { status: assessment.status, summary: assessment.summary } };
}
