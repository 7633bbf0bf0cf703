import { executeChild, proxyActivities } from '@temporalio/workflow';

const { nothing } = proxyActivities({ startToCloseTimeout: '1m' });

/** Each step is null, for an activity that does nothing, or the steps of children that run side by side. */
export async function bare(steps) {
  for (const step of steps) {
    await (step ? Promise.all(step.map((own) => executeChild(bare, { args: [own] }))) : nothing());
  }
}
