import type { Field, FieldType } from './field.js';

/** How one requested field is to look in one repository. */
export interface FieldDecision extends Omit<Field, 'hops'> {
  repo: string;
  /** The field's name in the request. */
  requested: string;
  /** Where in this repository the field takes this form. Before that, it is as upstream has it. */
  at?: string;
  /** The type in the repository's own words, such as `uint32`, where that departs from the usual form of `type`. */
  declaredType?: string;
  /** The field that it follows, wherever order is free. */
  after?: string;
  /** Its wire number, by the path of the file that declares it. */
  numbers?: Record<string, number>;
}

export interface DecisionNote {
  /** A departure differs from the request. An objection disputes a decision that was already fixed. */
  kind: 'departure' | 'assumption' | 'addition' | 'objection';
  by: string;
  text: string;
}

/** What all specialists must agree on. */
export interface Decisions {
  /** The precedent, and why it was picked if the request named none. */
  precedent?: { name: string; type?: FieldType; reason?: string };
  fields: FieldDecision[];
  notes: DecisionNote[];
}
