import { mkdir, realpath } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';

/** Each slot costs a checkout and a set-up of every repository, and builds use several cores each. */
const SLOTS = Math.min(4, Math.max(2, availableParallelism()));
/** Less than the heartbeat timeout, so that the command of a killed worker finds its warm slot free again. */
const STALE_MS = 3500;
const WAIT_MS = 100;

/** The folders that one command at a time works in. All of it is a cache, and may be deleted when idle. */
export interface Slot {
  /** Holds a checkout of every repository, by name. */
  repos: string;
  /** The private home and temporary folders of a confined command. */
  home: string;
  tmp: string;
  /** Fieldwork's own git directories, by repository. Commands only read them. */
  git: string;
  /** Copies of what set-up commands made. Commands never see them. */
  kept: string;
  decisions: string;
  /** Aborts with the caller's signal, and when another worker has taken the slot for abandoned. */
  signal: AbortSignal;
}

/** Slots of this process, which stay taken even if it stalls for so long that their locks look abandoned. */
const taken = new Set<string>();

async function tryLock(dir: string, onCompromised: (error: Error) => void) {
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

/** Waits for a free slot under `home`, and holds it while `work` runs. The first is preferred, as it is the warmest. */
export async function inSlot<T>(home: string, signal: AbortSignal, work: (slot: Slot) => Promise<T>): Promise<T> {
  await mkdir(join(home, 'checkouts'), { recursive: true });
  const pool = await realpath(join(home, 'checkouts'));
  const lost = new AbortController();
  for (;;) {
    signal.throwIfAborted();
    for (let number = 1; number <= SLOTS; number++) {
      const dir = join(pool, String(number));
      const release = await tryLock(dir, (error) => lost.abort(error));
      if (release) return work(slotAt(dir, AbortSignal.any([signal, lost.signal]))).finally(release);
    }
    await sleep(WAIT_MS);
  }
}

/** Runs `work` once no other slot is working in `dir`. */
export async function inTurnAt(dir: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  for (;;) {
    // A worker that stalls for long enough to lose this lock loses its slot's too, and that aborts the signal.
    const release = await tryLock(dir, () => {});
    if (release) return work().finally(release);
    await sleep(WAIT_MS, undefined, { signal });
  }
}

function slotAt(dir: string, signal: AbortSignal): Slot {
  return {
    repos: join(dir, 'repos'),
    home: join(dir, 'home'),
    tmp: join(dir, 'tmp'),
    git: join(dir, 'git'),
    kept: join(dir, 'kept'),
    decisions: join(dir, 'decisions.json'),
    signal,
  };
}
