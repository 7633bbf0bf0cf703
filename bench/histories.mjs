import { sum } from './measure.mjs';

const timeOf = ({ eventTime }) => Number(eventTime.seconds) * 1000 + eventTime.nanos / 1e6;

/** The time from scheduling to completion, summed by the activities' names. */
function msByActivity(events) {
  const ms = {};
  for (const event of events) {
    const id = event.activityTaskCompletedEventAttributes?.scheduledEventId;
    if (!id) continue;
    const scheduled = events[Number(id) - 1];
    const { name } = scheduled.activityTaskScheduledEventAttributes.activityType;
    ms[name] = (ms[name] ?? 0) + timeOf(event) - timeOf(scheduled);
  }
  return ms;
}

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
    workflowId,
    steps,
    children,
    ms: closeTime - startTime,
    msIn: msByActivity(events),
    totals: {
      activities: withChildren('activities', steps.filter((step) => !step).length),
      children: withChildren('children', children.length),
      events: withChildren('events', events.length),
      bytes: withChildren('bytes', historySize),
    },
  };
}
