import type { RunRef } from '../contracts/activities.js';
import { type COMPUTING, compute } from './computing.js';
import { describeFault } from './failure.js';
import type { ActivityContext } from './state/pinned.js';
import { openRun } from './state/run.js';
import { openStore } from './store/store.js';

export interface Task {
  name: keyof typeof COMPUTING;
  ref: RunRef;
  input: unknown[];
  around: Omit<ActivityContext, 'store' | 'signal'>;
}

export type Outcome = { answer: unknown } | { fault: ReturnType<typeof describeFault> };

/** What a thread of the pool does. It needs no signal, since a cancel ends the whole thread. */
export default async function work({ name, ref, input, around }: Task): Promise<Outcome> {
  try {
    const store = openStore(around.live, ref.id);
    const run = await openRun({ ...around, store, signal: new AbortController().signal }, ref);
    return { answer: await compute(name, run, input) };
  } catch (error) {
    return { fault: describeFault(error) };
  }
}
