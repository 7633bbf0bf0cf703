import type { Decisions } from '../../contracts/decisions.js';
import type { RolloutStep } from '../../contracts/result.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { classifyFile } from '../syntax/categories.js';
import type { Diff } from '../syntax/diff.js';

export type RepoStep = Omit<RolloutStep, 'repo'>;

/** One repository's change, with the flows of the whole workspace. */
export interface Change extends Diff {
  base: Flow;
  change: Flow;
  /** The relations whose definitions or inputs differ, each after those that it reads. */
  touched: Relation[];
}

/** The steps of one kind that a repository's change calls for, in the order to run them. */
export type StepsOf = (change: Change, decisions: Decisions) => RepoStep[] | Promise<RepoStep[]>;

export const inWords = (names: string[]) => new Intl.ListFormat('en-GB').format(names);

/** Fixtures, docs and samples describe no live system. */
export const isLive = ({ path, text }: { path: string; text: string }) =>
  !['test', 'docs', 'foreign'].includes(classifyFile(path, text));

export function lacking<Column extends { name: string }>(columns: Column[], others: Column[]): Column[] {
  const names = new Set(others.map(({ name }) => name.toLowerCase()));
  return columns.filter(({ name }) => name && !names.has(name.toLowerCase()));
}
