import type { Role } from '../../contracts/site.js';
import type { Span } from '../syntax/outline.js';

/** Something with a name that encloses a place. A `type` is a class, a table, an enum or a named record of fields. */
export interface Container {
  kind: 'type' | 'function' | 'value';
  /** Its own name first, then those that it is typed by, assigned to or stored under. */
  names: string[];
  /** Those of them that are types. */
  types: string[];
}

/** What a file's syntax shows of one word in it. */
export interface Place {
  /** False where no parser knows the format, and the rest is read from the look of the text. */
  isParsed: boolean;
  /**
   * prose: a comment or a description. text: part of a longer string. logic: a condition, a key or an assertion.
   * member: it is declared or listed. target: it is given a value. read: its value is taken.
   */
  use: 'prose' | 'text' | 'logic' | 'member' | 'target' | 'read';
  role: Role;
  /** Innermost first. */
  containers: Container[];
  /** The declaration, list or function in which it has its siblings. */
  list: Span & { members(): string[] };
  /** What it is a member of: `order` in `order.total`. */
  receiver?: { name: string; type?: string };
  /** The type that a target's value is read from, or that a read is from. */
  origin?: string;
  /** It lies in the value that is given to the same name, as the second `total` in `total = row.total`. */
  isValue?: boolean;
  /** The name on the other side of an assignment or a pair. */
  otherName?: string;
}
