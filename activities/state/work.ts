import { BadInput } from '../../contracts/bad-input.js';
import type { Call } from '../model/transcript.js';
import type { Store } from '../store/store.js';
import type { Finish } from './account.js';
import type { Commits } from './pinned.js';

/** One specialist's progress on one assignment. Like a checkpoint, each turn stores the next. */
export interface Work {
  version: 1;
  owner: string;
  /** The stage that the run is in. */
  stage: number;
  /** The ids of the sites that it must account for. */
  sites: number[];
  start: Commits;
  commits: Commits;
  transcript: string;
  /** The knowledge that it has been given. */
  knowledge: string[];
  /** The notes from people that it has been given. */
  told: string[];
  /** The files, as `repo/path`, that it has been shown or has read. */
  seen: string[];
  /** The calls of its last reply. */
  calls: Call[];
  /** How many turns in a row have called nothing, or only repeated an earlier one. */
  idleTurns: number;
  /** A hash of each turn's calls and their results. */
  turns: string[];
  finish?: Finish;
}

export async function readWork(store: Store, id: string): Promise<Work> {
  const work = await store.get<Work>(id);
  if (work.version > 1)
    throw new BadInput("This run has a specialist's work that a newer Fieldwork saved. Upgrade to open it.");
  return work;
}
