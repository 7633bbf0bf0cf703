import type { Column, Relation } from '../graph/nodes.js';
import type { NewField, Route } from '../questions/route.js';
import type { Place } from '../source/place.js';

export interface Remark {
  rule: 'not-arrived' | 'broken' | 'changed' | 'spread' | 'grain' | 'rows' | 'unseen' | 'still-there';
  relation: string;
  place: Place;
  message: string;
  /** The name that resolves to nothing. */
  missing?: string;
  /** A macro writes a null in that name's place, so the query builds all the same. */
  isOptional?: boolean;
  /** It says only that the relation lacks the change. */
  isAbsence?: boolean;
}

export interface Verdict {
  failures: Remark[];
  /** What may be right, and only a specialist or a person can tell: a change of grain, of a join or of a filter. */
  judgements: Remark[];
  /** What the flow could not see of the relations that it compared. */
  unseen: Remark[];
  /** For each new field: the relations that have it, of those that should, and the undeclared columns that it is read from. */
  arrivals: { field: string; arrived: Relation[]; expected: Relation[]; assumed: Column[] }[];
  compared: Relation[];
}

/** The columns that are to be read in place of others. */
export interface Successors {
  find(relation: Relation, key: string): { relation: string; key: string } | undefined;
  /** The old ones stay, so that it is no fault to read them. */
  keepsOld: boolean;
}

/** What was asked for, as questions to the flow of the change. */
export interface Expectation {
  adds?: { route: Route; fields: NewField[] };
  /** The columns that are to go, each with the id of its relation. */
  removes?: { relation: string; name: string }[];
  /** The columns whose values are to stand under another name. */
  renames?: { relation: string; name: string; to: string }[];
  successors?: Successors;
  /** The readers that were to move to another relation, and have not. */
  stillRead?: Relation[];
  mayDrop?(relation: Relation, column: string): boolean;
  /** A column that was asked to change, or any of the relation's where none is named. */
  mayChange?(relation: Relation, column?: string): boolean;
  /** A relation off the route that is meant to gain columns. */
  mayGain?(relation: Relation): boolean;
}

export const remark = (rule: Remark['rule'], { name }: Relation, place: Place, message: string): Remark => ({
  rule,
  relation: name,
  place,
  message,
});
