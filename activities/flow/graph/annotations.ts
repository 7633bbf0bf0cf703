/** What a format keeps beside a column: its description, its marks and its tests. */
import type { Edit, Place } from '../source/place.js';

/** One of the standard tests. `to` is the id of a definition, and `place` where the values are written. */
export type ColumnTest =
  | { kind: 'not_null' }
  | { kind: 'unique' }
  | { kind: 'accepted_values'; values: string[]; place?: Place }
  | { kind: 'relationships'; to: string; field: string };

export interface Entry {
  /** Where it stands or, if it is not written yet, where it would go. */
  place: Place;
  isWritten: boolean;
  /** As a reader sees it. Empty if there is none. */
  description: string;
  /** The description as its project writes it, where that is a template, such as a call of a docs block. */
  template?: string;
  /** Absent where the format has no flag for it. */
  isDeprecated?: boolean;
  /** The words of its tags and metadata, less those that are switched off. */
  labels: string[];
  /** Those that run on every row. Absent where the format has no tests. */
  tests?: ColumnTest[];
}

/** What is to be said of one column. */
export interface Amendment {
  column: string;
  /** Takes the place of its description. */
  description?: string;
  /** The same, as another entry of its project has it. */
  template?: string;
  /** A sentence that goes before its description. */
  lead?: string;
  /** Sets the format's flag, if it has one. */
  deprecates?: boolean;
  /** Its class of personal data, and the sentence that says so where there are no tags. */
  personal?: { class: string; lead: string };
  tests?: ColumnTest[];
}

/** Reads and writes the entries of one definition's columns. */
export interface Annotator {
  /** As it reads after "in": "the YAML columns", "the message Visit". */
  label: string;
  /** Nothing if the column can have no entry here. */
  read(column: string): Entry | undefined;
  /** Edits that keep every other byte. Throws a `Refusal` with the reason why a person or a specialist must make them. */
  write(amendments: Amendment[]): Edit[];
}
