import type { Decisions } from '../../contracts/decisions.js';
import type { Finding } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Diff, FileDiff } from '../syntax/diff.js';
import type { Source } from '../syntax/sources.js';

/** A rule reports only what it is sure of, since each finding sends a specialist to change code. */
export type Rule = (diff: Diff, decisions: Decisions, flow: Flow) => Finding[] | Promise<Finding[]>;

/** Something wrong in one version of a file. `key` tells it from the others, and does not depend on its place. */
export interface Fault {
  key: string;
  rule: string;
  offset: number;
  message: string;
}

export function makeFinding(source: Source, offset: number, rule: string, message: string): Finding {
  return {
    repo: source.repo,
    path: source.path,
    line: source.text.slice(0, Math.max(0, offset)).split('\n').length,
    rule,
    message,
  };
}

/** The faults that a file has now and did not have before. A reading that is wrong on both sides cancels out. */
export function listIntroduced({ before, after }: FileDiff, findFaults: (source: Source) => Fault[]): Finding[] {
  const faults = after ? findFaults(after) : [];
  if (!after || !faults.length) return [];
  const old = new Set((before ? findFaults(before) : []).map(({ key }) => key));
  return faults
    .filter(({ key }) => !old.has(key))
    .map(({ offset, rule, message }) => makeFinding(after, offset, rule, message));
}
