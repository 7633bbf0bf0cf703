import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { startChild, workflowInfo } from '@temporalio/workflow';
import type { z } from 'zod';
import { BadInput, parse } from '../contracts/bad-input.js';
import { PAGE_NOTE } from '../contracts/report.js';
import { reviseInput } from '../contracts/revision.js';
import { act } from './activities.js';
import { findCause, isBadInput } from './failures.js';
import { prose } from './markdown.js';

/** Has a run go on with what a person wants otherwise. It returns once the run is open again. */
export async function revise(argument: z.input<typeof reviseInput>): Promise<{ runId: string }> {
  const input = parse(reviseInput, argument, 'The revision');
  const { runId } = input;
  const { workflowType, runInput, progress } = await act(`Apply the revision to ${runId}`)
    .applyRevision(input)
    .catch((error) => Promise.reject(isBadInput(error) ? new BadInput(findCause(error)) : error));
  await startChild(workflowType, {
    workflowId: runId,
    args: [runInput],
    memo: { ...workflowInfo().memo, progress },
    staticSummary: `${prose(progress.title)} (revised)`,
    staticDetails: PAGE_NOTE,
    parentClosePolicy: 'ABANDON',
  }).catch((error) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    throw new BadInput(`The run ${runId} has just been opened by someone else. Revise it once it has ended.`);
  });
  return { runId };
}
