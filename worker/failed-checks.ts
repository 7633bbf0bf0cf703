import { ApplicationFailure, ApplicationFailureCategory } from '@temporalio/common';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { CHECK_FAILED, type RunRef, type Step } from '../contracts/activities.js';

/**
 * The web UI colours a row by how its activity ended, so one whose check fails ends as a failure, with its result as the
 * detail. The workflow goes on from that. A benign failure raises no metric of errors.
 */
export const failWithChecks: ActivityInterceptorsFactory = () => ({
  inbound: {
    async execute(input, next) {
      const output = await next(input);
      if (!(input.args[0] as Partial<RunRef> | undefined)?.takesFailedChecks) return output;
      const { failedChecks: message, ...step } = output as Step;
      if (!message) return output;
      const category = ApplicationFailureCategory.BENIGN;
      const failure = ApplicationFailure.create({
        type: CHECK_FAILED,
        message,
        category,
        nonRetryable: true,
        details: [step],
      });
      // A stack would point at this line, and not at the fault.
      throw Object.assign(failure, { stack: '' });
    },
  },
});
