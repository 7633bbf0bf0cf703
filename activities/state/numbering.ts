/** The wire numbers and migration versions that the change takes, and which of them gave way to another run's. */

import type { RolloutStep } from '../../contracts/result.js';
import type { FileRef } from '../../contracts/site.js';
import type { Owned } from './owned.js';
import type { Commits } from './pinned.js';

/** Something that a change adds, under a number that no other change may use. */
export interface Claim extends FileRef {
  /** A field or an enum's value of Protobuf or Thrift, a migration's version, or an Alembic revision that is a hash. */
  kind: 'field' | 'value' | 'version' | 'revision';
  /** Stands for the message, enum or series, in whichever workspace. */
  space: string;
  /** `Order.coupon_code`, or a migration's words. */
  name: string;
  /** Empty for a migration that has only a place in its series. */
  number: string;
  /** Of a migration's text, since two that differ may have one name. */
  digest?: string;
}

export interface Move extends Claim {
  to: string;
}

export interface Numbering {
  /** The execution for which `held` was granted. A run that has ended holds only what its branches have. */
  execution: string;
  held: Claim[];
  /** The bases on which it was. */
  bases?: Commits;
  moves: Move[];
  /** What the report and the rollout say of the neighbours. */
  warnings: string[];
  steps: RolloutStep[];
}

export interface WithNumbering {
  readonly numbers: Owned<{ numbering?: Numbering }>;
}

export function recordNumbering({ numbers }: WithNumbering, numbering: Numbering): void {
  Object.assign(numbers, { numbering });
}
