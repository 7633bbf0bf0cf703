import { join } from 'node:path';
import { MessageChannel, SHARE_ENV } from 'node:worker_threads';
import { ApplicationFailure } from '@temporalio/activity';
import type { Piscina } from 'piscina';
import type { Outcome, Task } from './aside-thread.js';
import type { Run } from './state/run.js';
import { PACKAGE_ROOT } from './workspace/package-root.js';

/** A thread holds the caches of the flow, so it waits as long as a person takes to ask the next question. */
const IDLE_SECONDS = 600;

let pool: Promise<Piscina<Task, Outcome>> | undefined;

async function startPool(): Promise<Piscina<Task, Outcome>> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: join(PACKAGE_ROOT, 'dist/activities/aside-thread.js'),
    minThreads: 0,
    idleTimeout: IDLE_SECONDS * 1000,
    env: SHARE_ENV,
    // An idle thread would otherwise block its own event loop.
    atomics: 'disabled',
  });
}

/** As `compute`, on another thread, which leaves this one free to heartbeat. A cancel ends that thread at once. */
export async function computeAside(name: Task['name'], run: Run, input: unknown[]): Promise<unknown> {
  const { ref, live, settings, env, execution, isSearchable, signal } = run;
  const around = { live, settings, env: { ...env }, execution, isSearchable };
  pool ??= startPool();
  const { port1: own, port2: port } = new MessageChannel();
  // Where Temporal does not answer, a neighbour is taken to be at work, which at worst leaves a number unused.
  own.on('message', async (id: string) => own.postMessage([id, await run.isOpen(id).catch(() => true)]));
  const outcome = await (await pool)
    .run({ name, ref, input, around, port }, { signal, transferList: [port] })
    .finally(() => own.close());
  if ('fault' in outcome) throw ApplicationFailure.create(outcome.fault);
  return outcome.answer;
}
