import { mkdir, realpath } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock, WAIT_MS } from './locks.js';

/** Each slot costs a checkout and a set-up of every repository, and builds use several cores each. */
const SLOTS = Math.min(4, Math.max(2, availableParallelism()));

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
      if (release) return work(openSlot(dir, AbortSignal.any([signal, lost.signal]))).finally(release);
    }
    await sleep(WAIT_MS);
  }
}

function openSlot(dir: string, signal: AbortSignal): Slot {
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
