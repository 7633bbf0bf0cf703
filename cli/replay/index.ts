/** `fieldwork replay`: runs a run's histories against this version's workflows. */
import type { Client } from '@temporalio/client';
import type { History } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { fetchLastExecution, listExecutions } from '../../client/execution.js';
import { toFollowId } from '../../contracts/follow.js';
import { WORKFLOW_BUNDLE } from '../../worker/bundle.js';
import type { Options } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { print, say } from '../terminal/print.js';

/** The ids of a workflow's executions, oldest first. */
async function listExecutionIds(temporal: Client, workflowId: string): Promise<Set<string>> {
  const listed = await listExecutions(temporal, workflowId);
  // The listing lags a moment behind.
  const last = await fetchLastExecution(temporal, workflowId);
  const found = last ? [...listed, last] : listed;
  return new Set(found.sort((a, b) => a.startTime.getTime() - b.startTime.getTime()).map(({ runId }) => runId));
}

/** The history of every execution of a run, of its children, and of the workflow that follows its pull requests. */
async function fetchHistories(temporal: Client, runId: string) {
  const histories = [];
  // The loop also visits the ids that it adds.
  const workflowIds = new Set([runId, toFollowId(runId)]);
  for (const workflowId of workflowIds) {
    for (const execution of await listExecutionIds(temporal, workflowId)) {
      const history = await temporal.workflow.getHandle(workflowId, execution).fetchHistory();
      histories.push({ workflowId, execution, history });
      for (const event of history.events ?? []) {
        const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId;
        if (child) workflowIds.add(child);
      }
    }
  }
  return histories;
}

const REPLAY = { workflowBundle: { codePath: WORKFLOW_BUNDLE } };

/** The SDK says what differs, but not where. The shortest start of the history that fails to replay does. */
async function findDifferingEvent(workflowId: string, history: History) {
  const events = history.events ?? [];
  const tasks = events.flatMap((event, index) => (event.workflowTaskCompletedEventAttributes ? index : []));
  let [low, high] = [0, tasks.length - 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const start = { events: events.slice(0, tasks[middle + 1]) };
    const isMatch = await Worker.runReplayHistory(REPLAY, start, workflowId).then(
      () => true,
      () => false,
    );
    if (isMatch) low = middle + 1;
    else high = middle;
  }
  return events[tasks[low] ?? 0]?.eventId;
}

/** The telling sentence, out of the dump of a Rust value that the SDK wraps it in. */
const extractReason = ({ message }: Error) => /Nondeterminism error: (.*?)", source:/.exec(message)?.[1] ?? message;

export default async function replay(run: string, options: Options): Promise<number> {
  const histories = await withRun(run, options, (session, runId) =>
    session.use(({ temporal }) => fetchHistories(temporal, runId)),
  );
  // The SDK would log each mismatch a second time, with a stack.
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => {}),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const errors: (Error | undefined)[] = [];
  for await (const { error } of Worker.runReplayHistories(REPLAY, histories)) errors.push(error);

  for (const [index, { workflowId, execution, history }] of histories.entries()) {
    const error = errors[index];
    print(`${error ? 'differs' : 'matches'}  ${workflowId} (execution ${execution})`, error && 'red');
    if (error) print(`         after event ${await findDifferingEvent(workflowId, history)}: ${extractReason(error)}`);
  }
  const differing = errors.filter(Boolean).length;
  if (!differing) return 0;
  say(
    `This version's workflows differ in ${differing} of ${histories.length} histories, and cannot go on with those. ` +
      'If the run is open, let the old workers finish it, or cancel it under them and resume it under this version.',
  );
  return 1;
}
