import type { Decisions } from '../../contracts/decisions.js';
import type { RolloutStep } from '../../contracts/result.js';
import type { Diff } from '../syntax/diff.js';
import type { Source } from '../syntax/sources.js';

export type RepoStep = Omit<RolloutStep, 'repo'>;

/** The steps of one kind that a repository's change calls for, in the order to run them. */
export type StepsOf = (diff: Diff, decisions: Decisions) => RepoStep[] | Promise<RepoStep[]>;

export const inWords = (names: string[]) => new Intl.ListFormat('en-GB').format(names);

/** Fixtures, docs and samples describe no live system. */
export const isLive = ({ nature }: Source) => nature !== 'test' && nature !== 'docs';
