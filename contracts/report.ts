// What the terminal and the web UI both say of a run.

import { partKey } from './merge-order.js';
import { type CheckResult, checkKey, type Preview, type Result, type RolloutStep, type WaitingFor } from './result.js';

const join = (separator: string, ...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(separator);

export const hasChange = ({ repos, patches }: Pick<Result, 'repos' | 'patches'>) => repos.length + patches.length > 0;

/** The status and, where there is a change to trust, whether it is verified. */
export function describeStatus(result: Result): string {
  const passed = result.status === 'needs-attention' ? 'though its checks pass' : 'verified';
  return join(', ', result.status, hasChange(result) && (result.verified ? passed : 'not verified'));
}

/** A job that the forge has waived will never count. */
export const sayUncounted = ({ waived }: CheckResult) => (waived ? 'does not count' : 'does not count yet');

export function explainUnverified({ verified, repos, patches, checks }: Result): string[] {
  const changed = [...repos.map(({ name }) => name), ...patches.map(({ repo }) => repo)];
  if (verified || !changed.length) return [];
  const unchecked = changed.filter((name) => !checks.some(({ repo }) => repo === name));
  const reasons = [
    ...unchecked.map((name) => `${name} has no checks. Add them to the workspace file.`),
    ...checks
      .filter(({ outcome, pending }) => outcome !== 'passed' || pending)
      .map((check) => {
        if (check.pending) return `${checkKey(check)} ${sayUncounted(check)}. ${check.pending}`;
        if (check.outcome === 'not-run') return `${checkKey(check)} did not run.`;
        if (!check.alreadyFailing) return `${checkKey(check)} fails.`;
        return `${checkKey(check)} fails, as it does on the base. Mend it there, or take it out of the workspace file.`;
      }),
  ];
  return reasons.length ? reasons : ['The checks did not all run on the final commits.'];
}

/** A check's name, with what qualifies its outcome. */
export function describeCheck(check: CheckResult): string {
  const remark = join(
    ', ',
    check.alreadyFailing && 'fails on the base too',
    check.flaky && 'flaky',
    check.pending && sayUncounted(check),
  );
  return join(' ', checkKey(check), remark && `(${remark})`);
}

/** Every branch, a part at a time. `standing` says what keeps it from being merged, or what became of it. */
export const listBranches = ({ repos, landings = [] }: Result) =>
  repos.flatMap(({ name: repo, parts, ...whole }) =>
    (parts ?? [{ ...whole, part: undefined }]).map((branch) => {
      const { part, draft, waitsFor, pullRequest } = branch;
      const { state = 'open' } = landings.find((each) => each.url === pullRequest?.url) ?? {};
      const standing =
        state === 'open' ? join(', ', draft && 'draft', waitsFor && `waits for ${waitsFor.join(' and ')}`) : state;
      return { ...branch, key: partKey({ repo, part }), standing };
    }),
  );

/** The rollout, which opens with what is left to do for as long as the first thing to merge is a draft. */
export function openRollout(result: Result): RolloutStep[] {
  const steps = result.rollout.filter(({ kind }) => kind !== 'finish');
  const first = steps.find(({ kind }) => kind === 'merge' || kind === 'patch');
  if (!first) return steps;
  const branch = listBranches(result).find(({ key }) => key === partKey(first));
  const isUnfinished = result.status === 'needs-attention';
  if (!isUnfinished && !branch?.draft) return steps;
  const wait = branch?.waitsFor && `It waits for ${branch.waitsFor.join(' and ')}.`;
  const text = isUnfinished
    ? `Finish the change first: it is a draft. ${result.summary}`
    : join(' ', `Wait until ${partKey(first)} is no longer a draft.`, wait ?? explainUnverified(result)[0]);
  return [{ kind: 'finish', repo: first.repo, text }, ...steps];
}

/** Neither a terminal nor the web UI can draw a report's graph, and its tree needs no fence there. */
export const withoutFences = (markdown: string) =>
  markdown.replace(/^```mermaid\n.*?^```$/gms, '').replace(/^```text\n(.*?)\n```$/gms, '$1');

/** The heading of the files that an approver is shown. */
export const titleFiles = ({ repos, diff, files, moreFiles }: Preview) =>
  `${diff === undefined ? 'Files to edit' : 'Changed files'} in ${repos.join(', ')} (${files.length + moreFiles})`;

/** The argument of the update that releases a wait, with blanks in capitals. */
export function writeReply(waitingFor: WaitingFor): string {
  const rest =
    waitingFor.kind === 'approval'
      ? '"by": "YOUR NAME"'
      : `"answers": {${waitingFor.questions.map(({ id }) => `${JSON.stringify(id)}: "VALUE"`).join(', ')}}`;
  return `{"digest": "${waitingFor.digest}", ${rest}}`;
}

/** What a run's page says beside its Current Details, which stay blank when there is no worker. */
export const PAGE_NOTE =
  'Current Details has what the run waits for and, once it has ended, its report. It needs a worker: with none, see the Memo tab.';

/** A command to type after `fieldwork`, and what it does. */
export interface NextStep {
  words: string[];
  purpose: string;
}

export function listReplies(runId: string, waitingFor: WaitingFor): NextStep[] {
  if (waitingFor.kind === 'answers') {
    const values = waitingFor.questions.map(({ id }) => `${id}=VALUE`);
    return [{ words: ['answer', runId, ...values], purpose: 'let the run go on' }];
  }
  return [
    { words: ['approve', runId], purpose: 'let the run go on' },
    { words: ['reject', runId, '--reason', 'TEXT'], purpose: 'end it' },
  ];
}

export const toResume = (runId: string): NextStep => ({
  words: ['resume', runId],
  purpose: 'go on with the same request, once the cause is mended',
});

export const START_ANEW: NextStep = { words: ['run', 'REQUEST'], purpose: 'if the fault is in the request' };

/** The uses of `revise` that a result gives cause for. A report's sites have no owner, and it cannot be revised. */
function listRevisions(result: Result): NextStep[] {
  if (result.landings?.every(({ state }) => state !== 'open')) return [];
  const hasOpen = result.sites.some(({ outcome, owner }) => outcome === 'open' && (owner || hasChange(result)));
  const revise = (flag: string, purpose: string) => ({ words: ['revise', result.runId, flag, 'PATH'], purpose });
  return [
    ...(hasChange(result)
      ? [revise('--drop', 'take an edit out; or --take a skipped site, or say what to change in words')]
      : []),
    ...(hasOpen ? [revise('--skip', 'settle an open site as not needed; or --take it')] : []),
  ];
}

export function listNextSteps(result: Result): NextStep[] {
  const { runId, status, waitingFor } = result;
  const step = (purpose: string, verb: string, ...rest: string[]) => ({ words: [verb, runId, ...rest], purpose });
  if (waitingFor) return listReplies(runId, waitingFor);
  if (status === 'running') return [step('follow the run', 'status', '--wait'), step('stop it', 'cancel')];
  if (status === 'planned') return [{ words: ['run', 'REQUEST'], purpose: 'without --dry-run, make the change' }];
  const hasFailure = result.proof === 'failed' || result.checks.some(({ outcome }) => outcome === 'failed');
  const reading = [
    ...(hasChange(result) ? [step('read the change', 'diff')] : []),
    ...(hasFailure ? [step('read the whole log of what fails', 'logs')] : []),
  ];
  if (status === 'exists') return reading;
  if (status === 'succeeded') return [...reading, ...listRevisions(result)];
  if (status === 'cancelled') return [...reading, step('go on after all', 'resume')];
  const resume = toResume(runId);
  if (status === 'failed' && !result.sites.length) return [START_ANEW, ...reading, resume];
  return [...reading, ...listRevisions(result), resume];
}
