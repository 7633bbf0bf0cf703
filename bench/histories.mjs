import { sum } from './measure.mjs';

/** What the server holds of a workflow. Its `steps` are activities, as null, and lists of children that ran together. */
export async function historyOf(temporal, workflowId) {
  const handle = temporal.workflow.getHandle(workflowId);
  const [{ startTime, closeTime, historySize }, { events }] = await Promise.all([
    handle.describe(),
    handle.fetchHistory(),
  ]);
  const steps = [];
  for (const event of events) {
    if (event.activityTaskScheduledEventAttributes) steps.push(null);
    const childId = event.startChildWorkflowExecutionInitiatedEventAttributes?.workflowId;
    if (!childId) continue;
    if (!steps.at(-1)) steps.push([]);
    steps.at(-1).push(await historyOf(temporal, childId));
  }
  const children = steps.flat().filter(Boolean);
  const withChildren = (key, own) => own + sum(children.map((child) => child.totals[key]));
  return {
    steps,
    ms: closeTime - startTime,
    totals: {
      activities: withChildren('activities', steps.filter((step) => !step).length),
      children: withChildren('children', children.length),
      bytes: withChildren('bytes', historySize),
    },
  };
}
