import { partKey } from '../../contracts/merge-order.js';
import type { RolloutStep } from '../../contracts/result.js';
import { getRepo, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published } from '../state/shipping.js';
import { pinsDue } from './needs.js';
import { getDeployedCommand, isWhole } from './waits.js';

function pinSteps(run: Run<'sites' | 'change' | 'shipping'>, { repo, part, branch }: Published): RolloutStep[] {
  return pinsDue(run, repo).flatMap(({ repo: upstream, bump }): RolloutStep[] => {
    const isAutomatic = bump && getRepo(run, repo).forge;
    const text = isAutomatic
      ? `Fieldwork raises the pin of ${upstream} in ${repo} once it sees the release's tag.`
      : `In ${repo}, raise the pin of ${upstream}${branch && ` on ${branch}`}, and run the checks again.`;
    return [
      ...(run.shipping.releases[upstream]
        ? []
        : [{ kind: 'release' as const, repo: upstream, text: `Release ${upstream}.` }]),
      { kind: 'bump', repo, part, text, ...(bump && !isAutomatic && { command: bump.run }) },
    ];
  });
}

function mergeStep(run: PinnedRun, { repo, part, branch }: Published): RolloutStep {
  if (branch) {
    return { kind: 'merge', repo, part, text: `In ${repo}, merge ${branch} into ${run.snapshot.bases[repo]?.branch}.` };
  }
  const text = `Send the patch and its note to the owner of ${repo}, who must merge it.`;
  return { kind: 'patch', repo, text, command: `fieldwork diff ${run.ref.id} --repo ${repo}` };
}

/** The merges in their order, with the releases, pins and deployments between them. */
export function mergeSteps(run: Run<'sites' | 'change' | 'shipping'>): RolloutStep[] {
  const steps = run.shipping.published.flatMap((published): RolloutStep[] => [
    ...(isWhole(run, published) ? pinSteps(run, published) : []),
    mergeStep(run, published),
    ...(getDeployedCommand(run, published)
      ? [{ kind: 'deploy' as const, repo: published.repo, part: published.part, text: `Deploy ${partKey(published)}.` }]
      : []),
  ]);
  return steps.filter((step, index) => steps.findIndex(({ text }) => text === step.text) === index);
}

/** The way back, last merged first. */
export const revertSteps = (run: Run<'shipping'>): RolloutStep[] =>
  run.shipping.published.toReversed().map(({ repo, part, branch, commit }) => ({
    kind: 'revert',
    repo,
    part,
    text: `Do not merge ${branch || 'the patch'}. If it is merged, revert it and deploy again: what it moved away from is still there.`,
    ...(branch && { command: `git revert ${commit}` }),
  }));
