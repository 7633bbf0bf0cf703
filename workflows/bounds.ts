// Temporal retries a workflow task for ever if it throws a plain error, meets a payload that it cannot decode, or
// sends one that is too large. That is right for a bug. What is here gives bad input a failure with a cause instead.
import { defaultPayloadConverter, type Payload, type PayloadConverter, TemporalFailure } from '@temporalio/common';
import {
  ApplicationFailure,
  ContinueAsNew,
  isCancellation,
  type WorkflowInterceptorsFactory,
  workflowInfo,
} from '@temporalio/workflow';
import { BadInput } from '../contracts/bad-input.js';
import { BATCH_WORKFLOW } from '../contracts/batch.js';
import { inKilobytes, LIMITS } from '../contracts/limits.js';
import { BAD_INPUT } from '../contracts/run.js';
import { findCause, isBadInput, isBug } from './failures.js';

const LONGEST_MESSAGE = 8000;

/** What cannot be decoded counts as absent, which each schema then refuses. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return undefined as T;
    }
  },
};

function measureBytes(args: unknown[], what: string): number {
  try {
    return defaultPayloadConverter.toPayload(args).data?.length ?? 0;
  } catch {
    throw new BadInput(`${what} is nested more than ${LIMITS.requestDepth} deep. Flatten it.`);
  }
}

export function refuseOver(limit: number, args: unknown[], what: string): void {
  if (measureBytes(args, what) > limit) throw new BadInput(`${what} is larger than ${inKilobytes(limit)}. Send less.`);
}

function toFailure(error: unknown): unknown {
  const message = findCause(error);
  const isFailure = error instanceof TemporalFailure && message.length <= LONGEST_MESSAGE;
  if (isFailure || error instanceof ContinueAsNew || isCancellation(error) || isBug(error)) return error;
  const details = error instanceof ApplicationFailure ? (error.details ?? []) : [];
  const type = isBadInput(error) ? BAD_INPUT : 'Failed';
  return ApplicationFailure.nonRetryable(message.slice(0, LONGEST_MESSAGE), type, ...details);
}

export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [
    {
      async execute(input, next) {
        try {
          const isBatch = workflowInfo().workflowType === BATCH_WORKFLOW;
          refuseOver(isBatch ? LIMITS.payloadBytes : LIMITS.argumentBytes, input.args, "The workflow's argument");
          return await next(input);
        } catch (error) {
          throw toFailure(error);
        }
      },
      validateUpdate(input, next) {
        refuseOver(LIMITS.requestBytes, input.args, input.name);
        next(input);
      },
    },
  ],
  outbound: [
    {
      async scheduleActivity(input, next) {
        refuseOver(LIMITS.payloadBytes, input.args, `What the run has gathered for ${input.activityType}`);
        return next(input);
      },
      async startChildWorkflowExecution(input, next) {
        refuseOver(LIMITS.payloadBytes, input.options.args, `What the run has gathered for ${input.workflowType}`);
        return next(input);
      },
      async continueAsNew(input, next) {
        refuseOver(LIMITS.payloadBytes, input.args, 'What is left to do');
        return next(input);
      },
    },
  ],
});
