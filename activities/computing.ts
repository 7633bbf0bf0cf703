import type { Step } from '../contracts/activities.js';
import { saveStep } from './result/progress.js';
import { openTrees } from './state/change.js';
import { warn } from './state/evidence.js';
import type { Run } from './state/run.js';
import { assign } from './steps/assign.js';
import { carry } from './steps/carry.js';
import { discover } from './steps/discover.js';
import { checkCompatibility } from './steps/judge.js';
import { lookForTarget } from './steps/look-for-target.js';
import { findComplaints, traceLineage } from './steps/questions.js';
import { findUnseen } from './store/unseen.js';

async function search(run: Run): Promise<Partial<Step>> {
  for (const warning of (await Promise.all(openTrees(run).map(findUnseen))).flat()) warn(run, warning);
  return lookForTarget(run);
}

/** Does a step, and saves its checkpoint. */
const saving =
  <Input extends unknown[]>(work: (run: Run, ...input: Input) => Promise<object>) =>
  async (run: Run, ...input: Input): Promise<Step> => {
    const out = await work(run, ...input);
    return { ...(await saveStep(run)), ...out };
  };

/** The work that grows with the repositories. It needs nothing of Temporal, and takes and gives plain data. */
export const COMPUTING = {
  lookForTarget: saving(search),
  discover: saving(discover),
  assign: saving(assign),
  checkCompatibility: saving(checkCompatibility),
  carry: saving(carry),
  findComplaints,
  traceLineage,
};

export const compute = (name: keyof typeof COMPUTING, run: Run, input: unknown[]): Promise<unknown> =>
  (COMPUTING[name] as (run: Run, ...input: unknown[]) => Promise<unknown>)(run, ...input);
