import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { withGitSignal } from '../../activities/store/git.js';
import { BadInput } from '../../contracts/bad-input.js';
import { toPruningId } from '../../contracts/pruning.js';

const LEASE_SECONDS = 60;
const WORK_SECONDS = 50;

/**
 * Makes any new execution of a run wait until `work` has ended. The lock is a workflow that no worker takes, since
 * Temporal is all that every machine shares, and its time limit frees it if this command is killed.
 */
export async function holdOffStarts<Value>(temporal: Client, runId: string, work: () => Promise<Value>) {
  const lease = await temporal.workflow
    .start('pruning', {
      workflowId: toPruningId(runId),
      taskQueue: 'fieldwork-pruning',
      workflowExecutionTimeout: LEASE_SECONDS * 1000,
    })
    .catch((error) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      throw new BadInput(`Another \`fieldwork prune\` is freeing ${runId}. Try again in a minute.`);
    });
  try {
    return await withGitSignal(AbortSignal.timeout(WORK_SECONDS * 1000), work);
  } finally {
    await lease.terminate('Done.');
  }
}
