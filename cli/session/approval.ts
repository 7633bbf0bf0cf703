import { userInfo } from 'node:os';
import { git } from '../../activities/store/git.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { print } from '../terminal/print.js';
import { withRun } from './open.js';

export interface DecisionOptions extends Options {
  by?: string;
  reason?: string;
}

/** The name that a verdict is recorded under, unless one is given. */
export const readGitUser = async () => (await git('.', ['config', 'user.name'], { allow: [1] })) || userInfo().username;

export function sendDecision(verdict: 'approve' | 'reject', run: string, options: DecisionOptions): Promise<void> {
  return withRun(run, options, async (session, runId) => {
    const by = options.by ?? (await readGitUser());
    // Taken first, so that a second try after a lost host cannot release the wait that follows.
    const { waitingFor } = await session.use((fieldwork) => fieldwork.status(runId));
    await session.needWorker(verdict === 'approve' ? { run: runId } : { ending: runId });
    const reply = { by, reason: options.reason, digest: waitingFor?.digest };
    await session.use((fieldwork) => fieldwork[verdict](runId, reply));
    print(`${verdict === 'approve' ? 'Approved' : 'Rejected'} ${runId} as ${by}.`);
    if (waitingFor?.kind === 'approval') for (const reason of waitingFor.reasons) print(`  ${reason}`);
    print(`${formatCommand(options, 'status', runId, '--wait')}  # follow the run`);
  });
}
