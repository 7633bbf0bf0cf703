import type { CheckRef, Step } from '../../contracts/activities.js';
import { partKey } from '../../contracts/merge-order.js';
import { describeCheck } from '../../contracts/report.js';
import { type CheckResult, checkKey } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { type CommandRun, cutExcerpt, findPlaces } from '../checks/index.js';
import { sendToOwner, whyLocked } from '../owners/send.js';
import { listPublished } from '../ship/parts.js';
import { listChangedFiles, listChanges, openTrees } from '../state/change.js';
import type { RecordedCheck } from '../state/evidence.js';
import type { PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, dropSites, settle } from '../state/sites.js';
import { hash } from '../store/hash.js';
import { shellWord } from '../syntax/shell.js';
import { clip } from '../text/clip.js';

/** Of a failure's excerpt, this much enters the history at each try. */
const LONGEST_QUOTE = 1500;

/** What a command's run means for the run: a result, and on a failure, sites. */
export async function toCheckResult(
  run: PinnedRun,
  check: CheckRef,
  { passed, timedOut, log }: CommandRun,
): Promise<CheckResult> {
  const result = { ...check, log: await run.store.put(log) };
  if (passed) return { ...result, outcome: 'passed' };
  return {
    ...result,
    outcome: 'failed',
    excerpt: `${cutExcerpt(log)}${timedOut ? '\nIt ran past its time limit.' : ''}`.trim(),
  };
}

/** Says which of the checks fail, and how to open each one's log. */
export function describeFailures(run: PinnedRun, checks: Readonly<CheckResult>[]): Pick<Step, 'failedChecks'> {
  const said = checks
    .filter(({ outcome }) => outcome === 'failed')
    .map((check) => {
      const command = `fieldwork logs ${run.ref.id} ${shellWord(checkKey(check))}`;
      return `Failed: ${describeCheck(check)}. The whole log: ${command}\n${clip(check.excerpt ?? '', LONGEST_QUOTE)}`;
    });
  return said.length ? { failedChecks: said.join('\n\n') } : {};
}

export function forgetFailure(run: Run<'sites'>, check: CheckRef): void {
  dropSites(run, (site) => site.origin === 'check' && site.raisedBy === checkKey(check));
}

/** Sends a failure to the owners of the files that its log names or, where it names none of the run's, to validation. */
export async function sendFailure(run: Run<'sites' | 'change'>, check: CheckResult, log: string): Promise<void> {
  const raisedBy = checkKey(check);
  const failure = {
    rank: 'edit',
    origin: 'check',
    raisedBy,
    reason: `${raisedBy} fails${check.part ? ` on the part "${check.part}", which is merged before any later one` : ''}.`,
    detail: check.excerpt,
  } as const;
  const changed = (await listChangedFiles(run)).map(fileKey);
  const named = (await findPlaces(log, openTrees(run), check.repo || undefined)).filter(
    (place) => !whyLocked(run, place),
  );
  // A file that the change left alone, such as a test, is where a fault shows, and seldom where it lies.
  const touched = named.filter((place) => changed.includes(fileKey(place)) || fileKey(place) in run.sites.owners);
  const places = touched.filter(
    (place, index) => touched.findIndex((other) => fileKey(other) === fileKey(place)) === index,
  );
  for (const place of places.slice(0, 3)) await sendToOwner(run, { ...failure, ...place });
  if (places.length) return;
  const place = named[0] ?? { repo: check.repo || (listChanges(run)[0]?.after.repo ?? ''), path: '.', line: 1 };
  const site = addSite(run, { ...failure, ...place, owner: 'validation' });
  if (!run.snapshot.hasModel) settle(site, 'open', failure.reason);
}

/** A result counts for the commits that it ran on. Once all of a repository's change is merged, its last results stand. */
export function isCurrent(run: Run<'change' | 'shipping'>, { repo, on }: RecordedCheck): boolean {
  const last = listPublished(run, repo).at(-1);
  return on === hash(run.change.commits) || (last !== undefined && partKey(last) in run.shipping.landed);
}
