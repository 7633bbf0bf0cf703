import type { RolloutStep } from '../../../contracts/result.js';
import type { FileRef } from '../../../contracts/site.js';
import { PHASES, type Phase, type PlannedStep } from './step.js';

export interface Plan {
  steps: PlannedStep[];
  /** The changed files that may write or read rows once they are merged. */
  code: FileRef[];
}

/**
 * Sets a plan's steps among the merges, releases and deployments. Those that prepare follow the merges that hold
 * their own files, unless code is merged sooner: then they go before that.
 */
export function orderSteps(
  merges: RolloutStep[],
  { steps, code }: Plan,
  findPart: (file: FileRef) => string | undefined,
): RolloutStep[] {
  function findMerge({ repo, path = '' }: { repo: string; path?: string }): number {
    const own = merges.filter((step) => step.repo === repo && ['merge', 'patch'].includes(step.kind));
    const part = findPart({ repo, path });
    const merge = own.find((step) => step.part === part) ?? own.at(-1);
    return merge ? merges.indexOf(merge) : -1;
  }
  const listMerges = (files: { repo: string; path?: string }[]) => [...new Set(files.map(findMerge))];
  const preparing = steps.filter(({ phase }) => phase === 'prepare');
  const at = Math.min(Math.max(-1, ...listMerges(preparing)) + 1, ...listMerges(code).filter((index) => index >= 0));
  const list = (wanted: Phase) =>
    steps.flatMap(({ phase, needsFiles, warns: _, ...step }) => {
      if (phase !== wanted) return [];
      const isEarly = phase === 'prepare' && needsFiles && findMerge(step) >= at;
      return isEarly
        ? { ...step, text: `${step.text} Use the run's branch of ${step.repo}, which is merged later.` }
        : step;
    });
  const after = PHASES.slice(PHASES.indexOf('fill')).flatMap(list);
  return [...list('first'), ...merges.slice(0, at), ...list('prepare'), ...merges.slice(at), ...after];
}
