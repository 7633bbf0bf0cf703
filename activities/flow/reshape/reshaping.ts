/** What the plan of a change to a column that is there comes to. */
import type { Role } from '../../../contracts/site.js';
import type { Task } from '../edit/task.js';
import type { Addition } from '../graph/extractor.js';
import type { Relation } from '../graph/nodes.js';
import type { Place } from '../source/place.js';
import type { Expectation } from '../verdict/index.js';

export interface Reshaping {
  tasks: Task[];
  /** Just what its edits are to bring about. */
  expectation: Expectation;
  /** Which relations must stay as they are when one has to. */
  holdsBack: 'upstream' | 'linked' | 'none';
  /** It takes a name away with no notice, so nothing is edited while a reader may be using that unseen. */
  isAbrupt?: boolean;
}

export interface Spot {
  relation: Relation;
  place: Place;
  name: string;
  role: Role;
}

/** A place with its edits, or with why code cannot make them. */
export function makeTask(spot: Spot, reason: string, result: Addition): Task {
  if ('refusal' in result) return leaveOpen(spot, `${reason} ${result.refusal}`);
  return { ...spot, reason, state: result.edits.length ? 'edit' : 'present', fields: [], edits: result.edits };
}

/** What `needs` an edit holds back the relations that would fail without it. A judgement holds back nothing. */
export const leaveOpen = (spot: Spot, reason: string, needs: Task['needs'] = 'edit'): Task => ({
  ...spot,
  reason,
  state: 'open',
  needs,
  fields: [],
  edits: [],
});

export const isLeftOpen = ({ state }: Task) => state === 'open';
