const queues = new Map<unknown, Promise<unknown>>();

/** Runs the tasks of one key one after another in this process, each `gapMs` after the end of the last. */
export function runInTurn<Value>(key: unknown, gapMs: number, task: () => Promise<Value>): Promise<Value> {
  const outcome = (queues.get(key) ?? Promise.resolve()).then(task);
  const pause = () => gapMs && new Promise((resolve) => setTimeout(resolve, gapMs));
  const free: Promise<unknown> = outcome.then(pause, pause).then(() => queues.get(key) === free && queues.delete(key));
  queues.set(key, free);
  return outcome;
}
