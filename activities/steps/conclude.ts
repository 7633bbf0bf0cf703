import type { Ending } from '../../contracts/activities.js';
import type { Result } from '../../contracts/result.js';
import { commentOnBranch } from '../reports/branch/index.js';
import { fitResult } from '../result/fit.js';
import { buildResult } from '../result/result.js';
import { recordEvidence } from '../state/evidence.js';
import { type Run, saveRun } from '../state/run.js';

/** Ends a run. One that only reports an earlier execution keeps that one's ending. */
export async function conclude(run: Run, stagesReached: number, ending: Ending | undefined): Promise<Result> {
  const { ended } = run.evidence;
  if (!ending || ending.status === 'succeeded') await commentOnBranch(run);
  const result = await buildResult(run, ended?.stagesReached ?? stagesReached, ending);
  const { status, summary, seconds } = result as Result & Ending;
  recordEvidence(run, { ended: ended ?? { status, summary, stagesReached, seconds } });
  return fitResult({ ...result, checkpoint: await saveRun(run) });
}
