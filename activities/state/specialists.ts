/** What specialists have spent, read and added to the rollout, and where each goes on from. */

import { addUsage, NO_USAGE, type RolloutStep, type Usage } from '../../contracts/result.js';
import type { RolloutCorrection } from './account.js';
import type { Owned } from './owned.js';
import type { Commits } from './pinned.js';

/** What an owner's next assignment continues from. */
export interface Context {
  transcript: string;
  knowledge: string[];
  commits: Commits;
  told: string[];
  /** What it said of its work, which the review reads. */
  summary: string;
}

export interface Specialists {
  contexts: Record<string, Context>;
  usage: Record<string, Usage>;
  /** The version of each page of instructions and knowledge that was used. */
  versions: Record<string, string>;
  /** The steps that they have added to those that code finds. */
  rollout: (RolloutStep & { isFirst?: boolean })[];
  /** What the review wants otherwise in the rollout. */
  corrections?: RolloutCorrection[];
}

export interface WithSpecialists {
  readonly specialists: Owned<Specialists>;
}

const own = ({ specialists }: WithSpecialists) => specialists as Specialists;

export const totalUsage = ({ specialists }: WithSpecialists) =>
  Object.values(specialists.usage).reduce(addUsage, NO_USAGE);

export function chargeUsage(run: WithSpecialists, owner: string, usage: Usage): void {
  own(run).usage[owner] = addUsage(run.specialists.usage[owner] ?? NO_USAGE, usage);
}

export function keepContext(run: WithSpecialists, owner: string, context: Context): void {
  own(run).contexts[owner] = context;
}

export function noteVersion(run: WithSpecialists, page: string, version: string): void {
  own(run).versions[page] = version;
}

export function addRolloutStep(run: WithSpecialists, step: Specialists['rollout'][number]): void {
  if (!run.specialists.rollout.some(({ text }) => text === step.text)) own(run).rollout.push(step);
}

export function addCorrections(run: WithSpecialists, corrections: RolloutCorrection[]): void {
  if (corrections.length) own(run).corrections = [...(run.specialists.corrections ?? []), ...corrections];
}
