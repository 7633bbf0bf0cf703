import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type Logger, NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from './activities/index.js';
import { openWorkspace } from './activities/workspace/index.js';
import { Unavailable } from './client/unavailable.js';
import { BadInput } from './contracts/bad-input.js';
import { type ConnectionOptions, connectionOptions } from './contracts/connection.js';
import { nameQueues } from './contracts/run.js';
import { readSettings, type Settings } from './contracts/settings.js';
import { WORKFLOW_BUNDLE } from './worker/bundle.js';
import { failWithChecks } from './worker/failed-checks.js';
import { observe } from './worker/observe.js';
import { installRuntime, type Telemetry } from './worker/runtime.js';
import { ensureSearchAttributes } from './worker/search-attributes.js';
import { stopwatch } from './worker/stopwatch.js';
import { createImpatientClient, findTemporalProblem } from './worker/temporal.js';
import { buildDeploymentOptions, warnUnlessCurrent } from './worker/versioning.js';

export interface WorkerSetup extends Telemetry {
  /** The files of the workspaces to serve. */
  workspaces: string[];
  /** By default, the process's own. */
  env?: NodeJS.ProcessEnv;
  /** Overrides TEMPORAL_ADDRESS. */
  address?: string;
}

export interface RunningWorker {
  /** Settles when the worker has stopped. */
  done: Promise<void>;
  /** Takes no more work, and lets what is under way end. */
  stop(): Promise<void>;
  /** Why the worker cannot take work now; nothing if it can. */
  problem(): Promise<string | undefined>;
  log: Logger;
}

async function indexWorkspaces(files: string[]): Promise<Map<string, string>> {
  const byName = new Map<string, string>();
  for (const { workspace, file } of await Promise.all(files.map((file) => openWorkspace(file)))) {
    const other = byName.get(workspace.name);
    if (other) throw new BadInput(`${file}: name: "${workspace.name}" is also the name in ${other}. Rename one.`);
    byName.set(workspace.name, file);
  }
  return byName;
}

/** One of the SDK's workers for each task queue, so that each has its own limit. */
function createWorkers(
  connection: NativeConnection,
  { namespace }: ConnectionOptions,
  settings: Settings,
  activities: ReturnType<typeof createActivities>,
): Promise<Worker[]> {
  const queues = nameQueues(settings.taskQueue);
  const create = (more: WorkerOptions) =>
    Worker.create({
      connection,
      namespace,
      interceptors: { activity: [failWithChecks, observe, stopwatch] },
      workerDeploymentOptions: settings.versioning && buildDeploymentOptions(settings.versioning),
      maxHeartbeatThrottleInterval: '1s',
      shutdownGraceTime: settings.graceSeconds * 1000,
      ...more,
    });
  return Promise.all([
    create({
      taskQueue: settings.taskQueue,
      workflowBundle: { codePath: WORKFLOW_BUNDLE },
      activities: activities.run,
      maxConcurrentActivityTaskExecutions: 8,
      maxCachedWorkflows: 100,
      // A killed worker's runs would otherwise wait ten seconds more for it to come back.
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    create({
      taskQueue: queues.model,
      activities: activities.model,
      maxConcurrentActivityTaskExecutions: settings.callsAtOnce,
      // The server enforces this one, so it holds across workers.
      maxTaskQueueActivitiesPerSecond: settings.callsPerMinute && settings.callsPerMinute / 60,
    }),
    create({
      taskQueue: queues.checks,
      activities: activities.commands,
      maxConcurrentActivityTaskExecutions: settings.checksAtOnce ?? availableParallelism(),
    }),
  ]);
}

const isPolling = (worker: Worker) =>
  worker.getState() === 'RUNNING' && worker.getStatus().activityPollerState === 'POLLING';

/** Resolves once the worker polls. Throws `Unavailable` if Temporal cannot be reached, or refuses it. */
export async function startWorker({ env = process.env, ...setup }: WorkerSetup): Promise<RunningWorker> {
  const settings = readSettings(env);
  const workspaces = await indexWorkspaces(setup.workspaces);
  const target = connectionOptions(setup.address ? { ...env, TEMPORAL_ADDRESS: setup.address } : env, readFileSync);
  const temporal = createImpatientClient(target);
  const problem = await findTemporalProblem(temporal, target.address);
  if (problem) {
    await temporal.connection.close();
    throw new Unavailable(problem);
  }

  // Not sooner: until a connection has been opened and closed, the runtime keeps the process alive.
  const log = installRuntime(settings.logLevel, setup);
  const stopped = new AbortController();
  const [connection, listAttributes] = await Promise.all([
    NativeConnection.connect(target),
    ensureSearchAttributes(temporal, log, stopped.signal),
  ]);
  const activities = createActivities({ workspaces, settings, env, listAttributes });
  const workers = await createWorkers(connection, target, settings, activities).catch(async (error) => {
    stopped.abort();
    await Promise.allSettled([connection.close(), temporal.connection.close()]);
    throw error;
  });
  const shutDown = () => {
    stopped.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  // If one of the three fails, the others stop too: a worker that does half its job would look healthy.
  const runs = workers.map((worker) => worker.run().finally(shutDown));
  const done = Promise.allSettled(runs).then(async () => {
    await Promise.all([connection.close(), temporal.connection.close()]);
    await Promise.all(runs);
  });
  log.info('Worker started', {
    workspaces: [...workspaces.keys()],
    address: target.address,
    namespace: target.namespace,
    taskQueue: settings.taskQueue,
    model: settings.model?.name ?? null,
    ...settings.versioning,
  });
  if (settings.versioning) await warnUnlessCurrent(temporal, settings.versioning, log);
  return {
    done,
    log,
    stop() {
      shutDown();
      return done;
    },
    problem: async () =>
      workers.every(isPolling) ? findTemporalProblem(temporal, target.address) : 'The worker has stopped polling.',
  };
}
