import type { MessagePort } from 'node:worker_threads';
import type { RunRef } from '../contracts/activities.js';
import { type COMPUTING, compute } from './computing.js';
import { describeFault } from './failure.js';
import { lendTokensToGit } from './forge/sign-in.js';
import type { ActivityContext } from './state/pinned.js';
import { openRun } from './state/run.js';
import { openStore } from './store/store.js';

export interface Task {
  name: keyof typeof COMPUTING;
  ref: RunRef;
  input: unknown[];
  around: Omit<ActivityContext, 'store' | 'signal' | 'isOpen'>;
  /** Answers a workflow's id with that id and whether it is open. */
  port: MessagePort;
}

export type Outcome = { answer: unknown } | { fault: ReturnType<typeof describeFault> };

const askIsOpen = (port: MessagePort) => (workflowId: string) =>
  new Promise<boolean | undefined>((resolve) => {
    port.setMaxListeners(0);
    port.on('message', ([id, isOpen]) => id === workflowId && resolve(isOpen));
    port.postMessage(workflowId);
  });

/** What a thread of the pool does. It needs no signal, since a cancel ends the whole thread. */
export default async function work({ name, ref, input, around, port }: Task): Promise<Outcome> {
  try {
    lendTokensToGit(around.live.workspace.repos, around.env);
    const store = openStore(around.live, ref.id);
    const run = await openRun({ ...around, store, isOpen: askIsOpen(port), signal: new AbortController().signal }, ref);
    return { answer: await compute(name, run, input) };
  } catch (error) {
    return { fault: describeFault(error) };
  }
}
