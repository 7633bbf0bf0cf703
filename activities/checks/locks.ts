import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';

/** Less than the heartbeat timeout, so that the command of a killed worker finds its warm slot free again. */
const STALE_MS = 3500;
export const WAIT_MS = 100;

/** The folders of this process, which stay taken even if it stalls for so long that their locks look abandoned. */
const taken = new Set<string>();

/** Locks a folder against every process. Gives the function that releases it, or nothing if it is taken. */
export async function tryLock(dir: string, onCompromised: (error: Error) => void) {
  if (taken.has(dir)) return undefined;
  taken.add(dir);
  try {
    const unlock = await lock(dir, { realpath: false, stale: STALE_MS, update: 1000, onCompromised });
    // Unlocking fails only for a lock that is lost already.
    return () => unlock().then(forget, forget);
  } catch (error) {
    forget();
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw error;
  }

  function forget() {
    taken.delete(dir);
  }
}

/** Runs `work` once no other slot is working in `dir`. */
export async function withLock<Out>(dir: string, signal: AbortSignal, work: () => Promise<Out>): Promise<Out> {
  for (;;) {
    // A worker that stalls for long enough to lose this lock loses its slot's too, and that aborts the signal.
    const release = await tryLock(dir, () => {});
    if (release) return work().finally(release);
    await sleep(WAIT_MS, undefined, { signal });
  }
}
