import { GitError, withGitSignal } from '../../activities/store/git.js';
import { maskSecrets } from '../../activities/text/secrets.js';

/** A `note` is something to know that stops no run. */
export interface Condition {
  outcome: 'ok' | 'note' | 'fault';
  detail: string;
  mend?: string;
}

export type Diagnosis = Condition & { subject: string };

/** How long anything outside this machine gets to answer. */
export const PATIENCE_SECONDS = 30;

/** Ends the git calls of `work` once patience runs out. A run waits much longer for a silent remote. */
export async function withinPatience<Value>(work: () => Promise<Value>): Promise<Value> {
  const deadline = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  return withGitSignal(deadline, work).catch((error) => {
    throw deadline.aborted ? new GitError(`It gave no answer within ${PATIENCE_SECONDS} seconds.`) : error;
  });
}

export const ok = (detail: string): Condition => ({ outcome: 'ok', detail });
export const note = (detail: string, mend: string): Condition => ({ outcome: 'note', detail, mend });
export const fault = (detail: string, mend?: string): Condition => ({ outcome: 'fault', detail, mend });

/** An error is a fault. Fieldwork's own errors say what to do; `mend` is for those of other programs. */
export async function examine(subject: string, look: () => Promise<Condition>, mend?: string): Promise<Diagnosis> {
  const condition = await look().catch(({ name, message }: Error) =>
    fault(message, name === 'BadInput' ? undefined : mend),
  );
  return { subject, ...condition, detail: maskSecrets(condition.detail) };
}
