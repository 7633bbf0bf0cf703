import type { CheckRef } from '../../contracts/activities.js';
import { partKey } from '../../contracts/merge-order.js';
import { checkKey } from '../../contracts/result.js';
import type { RecordedCheck } from '../state/evidence.js';
import { getRepo } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published } from '../state/shipping.js';
import { hasChanged } from './needs.js';
import { isOpen, listPublished } from './parts.js';

const PREFIX = 'ci:';

export const isCi = ({ name }: CheckRef) => name.startsWith(PREFIX);

export const ciRef = ({ repo, part }: Pick<Published, 'repo' | 'part'>, job: string): CheckRef => ({
  repo,
  name: PREFIX + job,
  ...(part && { part }),
});

/** What each CI job has said of the commit that each pull request has now. What it said of another counts for nothing. */
export function ciResults(run: Run<'change' | 'evidence' | 'shipping'>): RecordedCheck[] {
  if (run.template.report) return [];
  return run.snapshot.workspace.repos.flatMap(({ name: repo }) => {
    const published = listPublished(run, repo);
    const { forge, ci } = getRepo(run, repo);
    const pending = forge ? 'CI has not reported on this commit.' : 'The workspace names no forge to read it from.';
    const unpublished = hasChanged(run, repo) ? [{ repo, commit: undefined }] : [];
    return (published.length ? published : unpublished).flatMap((each) =>
      ci.map((job) => {
        const ref = ciRef(each, job);
        const reported = run.evidence.checks.find(
          (check) => checkKey(check) === checkKey(ref) && check.on === each.commit,
        );
        const isPast = each.commit !== undefined && !isOpen(run, each);
        // Nothing can mend it now, and it must not hold back the pull requests that are left.
        if (isPast && reported?.outcome === 'failed')
          return { ...reported, pending: 'Its pull request is no longer open.' };
        return reported ?? { ...ref, outcome: 'not-run' as const, pending, on: '' };
      }),
    );
  });
}

/** Some job may yet say something of the commit that a pull request has now. */
export const awaitsCi = (run: Run<'change' | 'evidence' | 'shipping'>, published: Published) =>
  ciResults(run).some((check) => check.pending && !check.waived && partKey(check) === partKey(published));
