import type { Role } from '../../../contracts/site.js';
import type { Alteration, ColumnList, Definition } from '../graph/extractor.js';
import type { Relation } from '../graph/nodes.js';
import type { Edit, Place } from '../source/place.js';
import type { Stop } from './needs.js';

/** The role of a site in a list. */
export const LIST_ROLES: Record<ColumnList['role'], Role> = {
  declares: 'declares',
  describes: 'describes',
  tests: 'tests',
  logic: 'carries',
};

/** One place on the route, and what it needs. */
export interface Task {
  relation: Relation;
  place: Place;
  role: Role;
  /** The precedent's name here. */
  name: string;
  reason: string;
  /** `present`: it has the fields. `passes`: `*` takes them along. `edit`: `edits` give it them. */
  state: 'present' | 'passes' | 'edit' | 'open';
  /** For an open one. */
  needs?: Stop['needs'] | 'sight';
  /** The fields that it is about, by their names in the request. */
  fields: string[];
  edits: Edit[];
  numbers?: Record<string, number>;
  list?: ColumnList;
  /** What a list of applied migrations is to undergo in the next one. */
  change?: Alteration;
  /** The query that `edits` are of. */
  definition?: Definition;
}
