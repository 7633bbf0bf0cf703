import type { Step } from '../contracts/activities.js';
import { saveStep } from './result/progress.js';
import { openTrees } from './state/change.js';
import { warn } from './state/evidence.js';
import type { Run } from './state/run.js';
import { assign } from './steps/assign.js';
import { discover } from './steps/discover.js';
import { checkCompatibility } from './steps/judge.js';
import { lookForTarget } from './steps/look-for-target.js';
import { findUnseen } from './store/unseen.js';

async function search(run: Run): Promise<Partial<Step>> {
  for (const warning of (await Promise.all(openTrees(run).map(findUnseen))).flat()) warn(run, warning);
  return lookForTarget(run);
}

/** The activities that scan files, whose work grows with the repositories. They need nothing of Temporal. */
export const COMPUTING = { lookForTarget: search, discover, assign, checkCompatibility };

/** Does one of them, and saves its checkpoint. */
export async function compute(name: keyof typeof COMPUTING, run: Run, input: unknown[]): Promise<Step> {
  const work = COMPUTING[name] as (run: Run, ...input: unknown[]) => Promise<object>;
  const out = await work(run, ...input);
  return { ...(await saveStep(run)), ...out };
}
