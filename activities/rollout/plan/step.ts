import type { Decisions } from '../../../contracts/decisions.js';
import type { RolloutStep } from '../../../contracts/result.js';
import type { SqlDialect } from '../../../contracts/workspace.js';
import type { Flow } from '../../flow/graph/flow.js';
import type { Relation } from '../../flow/graph/nodes.js';
import { classifyFile } from '../../syntax/categories.js';
import { readCode } from '../../syntax/comments.js';
import type { Diff, FileDiff } from '../../syntax/diff.js';
import { findName } from '../../syntax/spellings.js';

/**
 * What new code needs goes before it, what it fills follows it, and what old code needed goes after that. `first` is
 * before any merge, and `later` is another run's work.
 */
export const PHASES = ['first', 'prepare', 'fill', 'clean up', 'last', 'later'] as const;
export type Phase = (typeof PHASES)[number];

export interface PlannedStep extends RolloutStep {
  phase: Phase;
  /** It is run from a checkout that has the change. */
  needsFiles?: boolean;
  /** Its text is also one of the result's warnings. */
  warns?: boolean;
}

export type RepoStep = Omit<PlannedStep, 'repo'>;

/** What a diff does not show. A column that goes and one that comes are one column only if the request says so. */
export interface Intent {
  decisions: Decisions;
  renamed?: { from: string; to: string };
  /** For a rename that keeps the old name: the sentence that removes it. */
  contraction?: string;
  widened?: string;
  /** As the workspace states them, by repository. */
  dialects?: Record<string, SqlDialect | undefined>;
}

/** The change to the whole workspace. */
export interface Change extends Intent {
  diffs: Diff[];
  base: Flow;
  change: Flow;
  /** The relations whose definitions or inputs differ, each after those that it reads. */
  touched: Relation[];
}

/** The steps of one kind that a repository's change calls for, in the order to run them. */
export type Planner = (diff: Diff, change: Change) => RepoStep[] | Promise<RepoStep[]>;

export const joinNames = (names: string[]) => new Intl.ListFormat('en-GB').format(names);

/** Fixtures, docs and samples describe no live system. */
export const isLive = ({ path, text }: { path: string; text: string }) =>
  !['test', 'docs', 'foreign'].includes(classifyFile(path, text));

export function findLacking<Column extends { name: string }>(columns: Column[], others: Column[]): Column[] {
  const names = new Set(others.map(({ name }) => name.toLowerCase()));
  return columns.filter(({ name }) => name && !names.has(name.toLowerCase()));
}

/** The decided names that a file gained. They stand in for columns that the flow cannot see. */
export const findDecided = ({ before, after }: FileDiff, { fields }: Decisions) =>
  [...new Set(fields.map(({ name }) => name))].filter(
    (name) => findName(readCode(after), name).length && !findName(readCode(before), name).length,
  );
