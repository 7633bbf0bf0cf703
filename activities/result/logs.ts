import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { type CheckLog, type CheckResult, checkKey, type Result } from '../../contracts/result.js';
import type { Checkpoint } from '../state/checkpoint.js';
import { openStore } from '../store/store.js';
import { openWorkspace } from '../workspace/index.js';

function chooseChecks(checks: CheckResult[], wanted: string | undefined): CheckResult[] {
  const failed = checks.filter(({ outcome }) => outcome === 'failed');
  if (wanted === undefined) return failed.length ? failed : checks;
  const exact = checks.filter((check) => checkKey(check) === wanted);
  const chosen = exact.length ? exact : checks.filter(({ name, repo }) => name === wanted || repo === wanted);
  if (chosen.length) return chosen;
  const keys = checks.map(checkKey);
  const others = keys.length ? `These have: ${keys.join(', ')}.` : 'None has yet.';
  throw new BadInput(`No check "${wanted}" has run.${didYouMean(wanted, keys)} ${others}`);
}

/** The latest log of the checks with that key, name or repository. With none named: those that fail, or else all. */
export async function readLogs(workspaceFile: string, result: Result, wanted?: string): Promise<CheckLog[]> {
  const store = openStore(await openWorkspace(workspaceFile), result.runId);
  const stored = result.checkpoint ? await store.get<Checkpoint>(result.checkpoint) : undefined;
  // An open run's checks are in its checkpoint alone, and what CI has said since its end is in the result alone.
  const all = [...(stored?.checks ?? []), ...(stored?.proof ? [stored.proof] : []), ...result.checks];
  const latest = new Map(all.filter(({ log }) => log).map((check) => [checkKey(check), check]));
  return Promise.all(
    chooseChecks([...latest.values()], wanted).map(async (check) => ({
      check: checkKey(check),
      outcome: check.outcome,
      text: await store.get<string>(check.log as string),
    })),
  );
}
