import type { MemberKeys } from '../edit/members.js';
import type { Flow } from '../graph/flow.js';
import type { Column, Relation } from '../graph/nodes.js';
import type { Fingerprinter } from './fingerprints.js';
import type { Expectation } from './types.js';

export interface Comparison {
  base: Flow;
  change: Flow;
  expectation: Expectation;
  printOld: Fingerprinter;
  printNew: Fingerprinter;
  /** The new fields' columns, with all their copies. */
  added: Set<Column>;
  /** The records that have a new field as a member. */
  holders: Set<Column>;
  memberKeys: MemberKeys[];
  /** What the new fields are made from. */
  feeding: Set<Column>;
  /** The relations that have anything that is made from the precedent. */
  reached: Set<Relation>;
}
