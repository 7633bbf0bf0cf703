/** The numbers that runs have taken and may not have published yet, where every worker sees them. */

import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import { withLock } from '../checks/locks.js';
import type { Claim } from '../state/numbering.js';
import type { PinnedRun } from '../state/pinned.js';
import { writeWhole } from '../store/files.js';
import { readShared, replaceShared } from '../store/shared-file.js';
import { getRemote } from '../store/store.js';

export interface Entry {
  /** The run's own, or the one that follows its pull requests. The entry holds while that is open. */
  workflowId: string;
  execution: string;
  /** Milliseconds since the epoch. */
  at: number;
  claims: Claim[];
}

/** By the run's id. */
export type Entries = Record<string, Entry>;

export interface Ledger {
  /** As they were when it was opened. */
  entries: Entries;
  /** Writes what `revise` makes of the latest entries, with no other write between. It may be asked more than once. */
  update<Revised extends { entries: Entries }>(revise: (latest: Entries) => Revised): Promise<Revised>;
}

const NAME = 'numbers';
const VERSION = 1;

function parse(text: string): Entries {
  const { version, runs }: { version: number; runs: Entries } = text
    ? JSON.parse(text)
    : { version: VERSION, runs: {} };
  if (version === VERSION) return runs;
  throw new BadInput(
    `The store's ledger of numbers has format ${version}, and this Fieldwork reads ${VERSION}. Upgrade Fieldwork to open it.`,
  );
}

export async function openLedger({ live, ref, signal }: PinnedRun): Promise<Ledger> {
  const [remote, file] = [getRemote(live), join(live.home, `${NAME}.json`)];
  const read = async () =>
    remote
      ? readShared(remote, NAME, ref.id)
      : { text: existsSync(file) ? await readFile(file, 'utf8') : '', commit: '' };
  let stored = await read();

  /** Undefined if another worker has written first. */
  async function tryOnce<Revised extends { entries: Entries }>(revise: (latest: Entries) => Revised) {
    const revised = revise(parse(stored.text));
    const text = JSON.stringify({ version: VERSION, runs: revised.entries });
    if (text === stored.text) return revised;
    if (remote) return (await replaceShared(remote, NAME, stored.commit, text, ref.id)) ? revised : undefined;
    await writeWhole(file, text);
    return revised;
  }

  return {
    entries: parse(stored.text),
    async update(revise) {
      await mkdir(live.home, { recursive: true });
      // With a remote, the lock only spares this machine's runs from refusing each other's pushes.
      return withLock(file, signal, async () => {
        let revised = remote && (await tryOnce(revise));
        while (!revised) {
          stored = await read();
          revised = await tryOnce(revise);
        }
        return revised;
      });
    },
  };
}
