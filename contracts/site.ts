import { z } from 'zod';
import type { FieldType } from './field.js';

/**
 * What a place does with the name. declares: a schema, struct, DDL or registry entry. fills: gives it its value.
 * carries: passes it on unchanged. reads: uses it in logic, or takes it from another entity. describes: docs.
 * tests: tests and fixtures.
 */
export const role = z.enum(['declares', 'fills', 'carries', 'reads', 'describes', 'tests']);
export type Role = z.output<typeof role>;

export interface FileRef {
  repo: string;
  path: string;
}

/** A repository's name holds no slash, so this tells every file from every other. */
export const fileKey = ({ repo, path }: FileRef) => `${repo}/${path}`;

/** What an outcome rests on. A `hint` comes from names, paths, neighbours or history, and settles nothing. */
export type Basis = 'fact' | 'judgement' | 'hint';

/** A place that may need the change, with the reason why. */
export interface Site extends FileRef {
  /** From 1, in the commit that was searched. */
  line: number;
  /** `elsewhere` is a hit on another entity, or past the request's `until`. */
  rank: 'edit' | 'consider' | 'elsewhere';
  reason: string;
  role?: Role;
  /** What its rank rests on. Runs of 0.1.0 have none. */
  basis?: Basis;
  /** The flow found it, and drafts it. */
  inFlow?: boolean;
  /** The followed name as it is written here, which may be an alias. Absent where the place never names it. */
  name?: string;
  /** The column's entry that it stands for, whether that is written yet or not. */
  entry?: string;
  /** Its type, where the flow has read it from a declaration. */
  type?: FieldType;
  /** Those of the new names that this place has already. */
  present?: string[];
  /** The file must stay as it is, like an applied migration: the change belongs in a new file modelled on it. */
  newFile?: boolean;
  /** The file says that a program wrote it. */
  generated?: boolean;
  /** A limit or an encoding kept the search from reading it, so it stays open. */
  unread?: boolean;
  /** For a group of candidates: the keys of the files that they are in. */
  standsFor?: string[];
}

export type Outcome = 'changed' | 'skipped' | 'open';

/** Something wrong at an exact place, found by code or by a specialist that only reads. */
export interface Finding extends FileRef {
  /** A stable id, such as `number-reused`, or the specialist's name. */
  rule: string;
  line: number;
  message: string;
  /** It rests on how a thing is named, so its owner's reason settles it. */
  isByName?: boolean;
  /** It says only that the place lacks the change, which a person may want. */
  isAbsence?: boolean;
}

/** What discovery is asked. */
export interface Search {
  unit: 'field' | 'event' | 'value' | 'entity';
  entity: string[];
  /** Existing names whose places are wanted. If empty, discovery picks a precedent. */
  follow: string[];
  /** The names to add. Empty when the change is to what exists. */
  adds: string[];
  /** route: from the source to the far end. downstream: the entity and what follows it. readers: only what reads. */
  reach: 'route' | 'downstream' | 'readers';
  until: string[];
}

/** What the flow has settled, and what it can tell the search of all other files. */
export interface Traced {
  /** The keys of the files that the flow has read and answers for. */
  settled: Set<string>;
  /** The names that were followed: those of the request, or a precedent that the flow picked. */
  follow: string[];
  /** The other names that they have on their way. */
  aliases: string[];
  /** The relations on their way, upstream first. `isEntity` marks those that the request names. */
  relations: { name: string; columns: string[]; isEntity: boolean }[];
  /** The names in `until` that are relations. */
  stops: string[];
  /** The files of those relations, upstream first. */
  route: FileRef[];
}

/** One use of a column, or of something that is made from it. */
export interface Impact extends FileRef {
  line: number;
  relation: string;
  /** The column that is made or, where none is, the one that is used. */
  column: string;
  edge: 'copies' | 'computes' | 'logic' | 'describes' | 'tests' | 'unknown';
  /** It names the column or a copy of it, and so fails without it. */
  breaks: boolean;
  /** What it uses, as `relation.column`. */
  from?: string;
  /** Why the flow cannot see an `unknown` edge. */
  cause?: string;
}

/** What a request is about in the flow, by ids that hold at every commit. */
export interface Subject {
  relations: string[];
  columns: { relation: string; name: string }[];
  /** The new field is computed in those relations, or is there already. */
  startsAtEntity?: boolean;
  /** The relations that the route goes no further than. */
  until: string[];
  /** The repositories past the request's `until`. */
  pastRepos: string[];
  /** Its `until` names something in a program, which comes before any table. */
  stopsInCode: boolean;
  /** The programs whose strings were read for SQL, by repository. */
  programs: Record<string, string[]>;
}

export interface Discovery {
  /** Absent where the flow does not have the entity. */
  subject?: Subject;
  /** For a report: the columns that it is about, as `relation.column`, and all that depends on them. */
  roots?: string[];
  impact?: Impact[];
  /** The names that were followed. */
  follow: string[];
  /** Why this precedent was picked, where the request named none. */
  picked?: string;
  sites: Site[];
  /** The files that the value passes through, upstream first. */
  route: FileRef[];
  /** What each repository is, such as `dbt` or `protobuf`. */
  kinds: Record<string, string[]>;
  /** The last commits that added a field to this entity, newest first. */
  history: { repo: string; commit: string; subject: string; paths: string[]; added?: string[] }[];
  /** What was left out of `sites`, and why. */
  notes: string[];
}
