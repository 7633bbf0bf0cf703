import { readFileSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { Fieldwork } from './client/fieldwork.js';
import { Unavailable } from './client/unavailable.js';
import { connectionOptions } from './contracts/connection.js';
import { DEFAULT_TASK_QUEUE } from './contracts/run.js';

export type { BatchOptions, BatchWaitOptions, StartedBatch } from './client/batch.js';
export type { ListedRun, LogOptions, Started, StartOptions, WaitOptions } from './client/fieldwork.js';
export { runIdOf, type WrittenRequest } from './client/run-id.js';
export { BadInput } from './contracts/bad-input.js';
export type { Decisions } from './contracts/decisions.js';
export type { Field } from './contracts/field.js';
export type { Outage } from './contracts/outage.js';
export type { Request } from './contracts/request.js';
export type {
  CheckLog,
  CheckResult,
  Evidence,
  Preview,
  RepoResult,
  Result,
  RolloutStep,
  SiteResult,
  Status,
  Usage,
  WaitingFor,
} from './contracts/result.js';
export type { Revision } from './contracts/revision.js';
export type { Answers, Note, Progress, Verdict } from './contracts/run.js';
export type { Impact } from './contracts/site.js';
export { type Fieldwork, Unavailable };

export interface ConnectOptions {
  /** A Temporal client to use, which stays yours to close. Left out, one is made from `env`. */
  temporal?: Client;
  /** Holds `TEMPORAL_ADDRESS`, Temporal's other usual variables and `FIELDWORK_TASK_QUEUE`. By default `process.env`. */
  env?: Record<string, string | undefined>;
  taskQueue?: string;
  /** How long a worker may take to respond before `Unavailable` is thrown. */
  workerSeconds?: number;
}

const CONNECT_SECONDS = 4;

export async function connect(options: ConnectOptions = {}): Promise<Fieldwork> {
  const { env = process.env, workerSeconds = 6 } = options;
  const taskQueue = options.taskQueue ?? (env.FIELDWORK_TASK_QUEUE || DEFAULT_TASK_QUEUE);
  if (options.temporal) return new Fieldwork(options.temporal, taskQueue, workerSeconds);

  const { namespace, ...target } = connectionOptions(env, readFileSync);
  const connection = await Connection.connect({ ...target, connectTimeout: CONNECT_SECONDS * 1000 }).catch((cause) => {
    const why = cause.cause?.details ?? cause.message;
    const message = `Temporal cannot be reached at ${target.address} (${why}). Check TEMPORAL_ADDRESS.`;
    throw new Unavailable(message, { cause });
  });
  return new Fieldwork(new Client({ connection, namespace }), taskQueue, workerSeconds, connection);
}
