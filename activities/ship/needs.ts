import type { Need } from '../../contracts/workspace.js';
import { type Commits, getRepo, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';

/** The places in a repository that had the run's new names before it began. */
export const placesAlreadyDone = (run: Run<'sites'>, repo: string) =>
  run.sites.all.filter((site) => site.repo === repo && site.rank === 'edit' && site.present?.length);

export const hasChanged = (run: Run<'change' | 'shipping'>, repo: string, commits = run.change.commits) =>
  commits[repo] !== openBase(run, repo).commit || run.shipping.published.some((each) => each.repo === repo);

/**
 * The packages whose pin in a repository may be older than the change: those that the run changes, and those whose
 * base has the change already, which says nothing of their releases.
 */
export function unmetNeeds(
  run: Run<'sites' | 'change' | 'shipping'>,
  repo: string,
  commits: Commits = run.change.commits,
): Need[] {
  const raised = run.change.pins[repo]?.raised ?? [];
  return getRepo(run, repo).needs.filter(
    ({ repo: upstream }) =>
      !raised.includes(upstream) && (hasChanged(run, upstream, commits) || placesAlreadyDone(run, upstream).length > 0),
  );
}

/** The pins to raise before a repository's change is merged. One that only stops reading goes first, with its old pins. */
export const pinsDue = (run: Run<'sites' | 'change' | 'shipping'>, repo: string) =>
  run.template.removes ? [] : unmetNeeds(run, repo);

/** Why a result on a repository's whole change cannot count, if it cannot. A link helps local commands, never CI. */
export function explainOldPackage(
  run: Run<'sites' | 'change' | 'shipping'>,
  repo: string,
  where: 'here' | 'in CI',
): string | undefined {
  if (!hasChanged(run, repo)) return undefined;
  const old = where === 'in CI' ? pinsDue(run, repo) : unmetNeeds(run, repo).filter(({ link }) => !link);
  return old.length ? `It has the old package of ${old.map((need) => need.repo).join(' and ')}.` : undefined;
}
