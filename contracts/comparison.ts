import type { FileRef, Finding, Impact } from './site.js';

/** A place in the branch or, for what the branch removes, in the base. */
export interface Spot extends FileRef {
  line: number;
}

export interface ColumnChange extends Spot {
  /** `computed`: its value is made in another way. `rows`: the relation joins, filters or groups in another way. */
  change: 'added' | 'removed' | 'renamed' | 'retyped' | 'computed' | 'rows';
  relation: string;
  /** As the branch calls it, unless it is removed. Absent where the change is to the whole relation. */
  column?: string;
  /** The old name or type. */
  was?: string;
  /** The new type. */
  type?: string;
  /** The relation's own definition is as it was, and the change comes from upstream, as through `*`. */
  inherited?: boolean;
}

export interface Note extends Spot {
  message: string;
}

/** What a branch does to the flow of its merge base. */
export interface Comparison {
  /** `unknown`: nothing that the flow can read breaks, and something that it cannot read may. */
  outcome: 'passed' | 'breaks' | 'unknown';
  summary: string;
  /** The repositories that the branch changes, each with its merge base and the branch's commit. */
  repos: { name: string; base: string; commit: string }[];
  changes: ColumnChange[];
  breaks: Finding[];
  /** What may be right, and is flagged for people, such as a weakened test. */
  warnings: Finding[];
  /** What could not be read, and could hide a break. */
  unseen: Note[];
  /** Where a new column does not arrive, though most of those beside it do. That may be meant, so it fails nothing. */
  halfWay: Note[];
  /** What the changes reach, with `breaks` set on what the branch does break. */
  touched: Impact[];
  /** What was not compared. */
  limits: string[];
}
