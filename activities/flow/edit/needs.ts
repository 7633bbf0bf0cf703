/** What the steps of a route need for new fields, before any of it is written as an edit. */
import type { Column, Shape, Step } from '../graph/nodes.js';
import type { ColumnForm } from '../questions/route.js';
import type { Name } from '../sql/syntax.js';
import type { Copy } from './source.js';

/** Why a field cannot be carried past a column. It needs a `judgement`, or `waits` for a place upstream, or an `edit` that code cannot make. */
export class Stop {
  constructor(
    readonly column: Column,
    readonly needs: 'judgement' | 'waits' | 'edit',
    readonly reason: string,
  ) {}
}

/** A field's column in one shape. */
export interface PlannedColumn {
  name: string;
  /** The precedent's column there, or the one whose position it holds. */
  column: Column;
  /** The column that it is to follow. Absent if it is there already. */
  after?: Column;
  /** Its own item in a select. One that `*` brings has none, and so cannot move. */
  item?: Copy | string;
  /** What it reads, which `GROUP BY` is to name wherever it names the precedent. */
  key?: { name: string; qualifier?: string };
  /** In a set operation: what it is made of. */
  arms?: PlannedColumn[];
}

/** Gathered over all the fields. */
export interface Needs {
  /** The new columns of each step. */
  gains: Map<Shape, PlannedColumn[]>;
  /** New entries in a list of names. */
  names: { step: Step; after: Name; name: string }[];
  /** References that a new column would make ambiguous. */
  qualifiers: { step: Step; reference: Name; qualifier: string }[];
  /** The relations' new columns. */
  columns: { column: Column; form: ColumnForm; isLast: boolean }[];
}
