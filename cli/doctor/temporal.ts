import { readFileSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common/lib/time';
import { pascalCase } from 'change-case';
import { connectionOptions } from '../../contracts/connection.js';
import { SEARCH_ATTRIBUTES, type SearchAttribute } from '../../contracts/run.js';
import type { Settings } from '../../contracts/settings.js';
import { hasSearchAttributes } from '../../worker/search-attributes.js';
import { createImpatientClient, findTemporalProblem, promptly } from '../../worker/temporal.js';
import { openHostSession } from '../host/index.js';
import type { Options } from '../invocation/options.js';
import { type Condition, type Diagnosis, examine, fault, note, ok } from './diagnosis.js';

/** A poll lasts a minute at most. A worker that was killed stays listed for several. */
const POLL_SECONDS = 90;
const SHORT_RETENTION_DAYS = 30;

export async function checkEmbeddedHost(options: Options): Promise<Condition> {
  const session = await openHostSession(options, 'read');
  try {
    await session.use((fieldwork) => fieldwork.temporal.workflow.count());
    return ok('The embedded host starts. It runs a worker whenever a run needs one.');
  } finally {
    await session.close();
  }
}

async function checkWorker(temporal: Client, taskQueue: string): Promise<Condition> {
  const { pollers } = await promptly(temporal, () =>
    temporal.workflowService.describeTaskQueue({
      namespace: temporal.options.namespace,
      taskQueue: { name: taskQueue },
    }),
  );
  const since = Date.now() - POLL_SECONDS * 1000;
  const live = pollers.filter(({ lastAccessTime }) => (optionalTsToMs(lastAccessTime) ?? 0) > since);
  return live.length
    ? ok(`The task queue "${taskQueue}" is polled by ${live.map(({ identity }) => identity).join(', ')}.`)
    : fault(`Nothing polls the task queue "${taskQueue}".`, 'Start `fieldwork worker`, or check FIELDWORK_TASK_QUEUE.');
}

async function checkRetention(temporal: Client): Promise<Condition> {
  const { namespace } = temporal.options;
  const { config } = await promptly(temporal, () => temporal.workflowService.describeNamespace({ namespace }));
  const days = Math.round((optionalTsToMs(config?.workflowExecutionRetentionTtl) ?? 0) / 86_400_000);
  const kept = `A run can be shown, resumed and counted for ${days} ${days === 1 ? 'day' : 'days'} after it ends.`;
  const mend = `For longer: temporal operator namespace update --namespace ${namespace} --retention 2160h`;
  return days < SHORT_RETENTION_DAYS ? note(kept, mend) : ok(kept);
}

export async function checkSearchAttributes(temporal: Client): Promise<Condition> {
  const names = Object.keys(SEARCH_ATTRIBUTES) as SearchAttribute[];
  const present = await Promise.all(names.map((name) => hasSearchAttributes(temporal, [name])));
  const lacking = names
    .filter((_, index) => !present[index])
    .map((name) => `${name} (${pascalCase(SEARCH_ATTRIBUTES[name])})`);
  return lacking.length
    ? note(
        `The namespace lacks ${lacking.join(', ')}.`,
        'A worker registers them if it may. See "Search attributes" in docs/operating.md.',
      )
    : ok('Runs can be found by template, entity, workspace, status and whether they are verified.');
}

export async function checkCluster({ taskQueue }: Settings): Promise<Diagnosis[]> {
  let temporal: Client | undefined;
  const reached = await examine('temporal', async () => {
    const target = connectionOptions(process.env, readFileSync);
    temporal = createImpatientClient(target);
    const problem = await findTemporalProblem(temporal, target.address);
    return problem ? fault(problem) : ok(`${target.address}, namespace "${target.namespace}".`);
  });
  const client = reached.outcome === 'ok' && temporal;
  const rest = client
    ? await Promise.all([
        examine('worker', () => checkWorker(client, taskQueue)),
        examine('retention', () => checkRetention(client)),
        examine('search attributes', () => checkSearchAttributes(client)),
      ])
    : [];
  await temporal?.connection.close();
  return [reached, ...rest];
}
