import { join } from 'node:path';
import { remove } from '../../activities/checks/sandbox/folders.js';
import { makeTree } from '../../activities/store/tree.js';
import { matchesAny } from '../../activities/workspace/globs.js';
import type { Fieldwork } from '../../client.js';
import { NO_USAGE, type Result } from '../../contracts/result.js';
import type { Workspace } from '../../contracts/workspace.js';
import { showProgress } from '../terminal/live.js';
import type { Case } from './cases.js';
import { type ComparedFile, compareTrees, type IsIgnored } from './change.js';
import { cloneStart, type Start } from './history.js';
import { measure, pairFiles } from './measure.js';
import { type CaseResult, sumUpVerdict } from './totals.js';
import { locateClone } from './workspace.js';

/** A case with a workspace of its own, in a scratch folder. */
export interface Replay extends Case {
  starts: Start[];
  workspace: Workspace;
  folder: string;
}

/** A generator's outputs are nobody's work, and would swamp the lines that are. */
function buildIgnoreTest({ ignore, workspace }: Replay): IsIgnored {
  return (repo, path) => {
    const outputs = workspace.repos.find(({ name }) => name === repo)?.generate.flatMap((each) => each.outputs) ?? [];
    return matchesAny([...ignore, ...outputs], path) || matchesAny(ignore, `${repo}/${path}`);
  };
}

function readRealChange(replay: Replay): Promise<ComparedFile[]> {
  const steps = replay.starts.flatMap(({ history: { repo, dir }, real }) =>
    real.map(({ id, parent }) => ({ before: makeTree(repo, dir, parent), after: makeTree(repo, dir, id) })),
  );
  return compareTrees(steps, buildIgnoreTest(replay));
}

function readMadeChange(replay: Replay, { repos }: Result): Promise<ComparedFile[]> {
  const steps = repos.map(({ name, base, commit }) => {
    const dir = join(replay.folder, locateClone(name));
    return { before: makeTree(name, dir, base), after: makeTree(name, dir, commit) };
  });
  return compareTrees(steps, buildIgnoreTest(replay));
}

async function run(fieldwork: Fieldwork, { workspace, request }: Replay, signal: AbortSignal): Promise<Result> {
  const { runId } = await fieldwork.start({ workspace: workspace.name, request, unattended: true });
  const onProgress = showProgress();
  for (;;) {
    const result = await fieldwork.wait(runId, { until: 'waiting', onProgress, signal });
    if (!result.waitingFor) return result;
    // With no gates, only a template's plan waits for approval, and what follows lands in a scratch clone.
    if (result.waitingFor.kind === 'approval') await fieldwork.approve(runId, { by: 'fieldwork eval' });
    else await fieldwork.cancel(runId);
  }
}

/** Replays a case and measures it. Whatever goes wrong makes it a failed case that missed everything. */
export async function replayCase(fieldwork: Fieldwork, replay: Replay, signal: AbortSignal): Promise<CaseResult> {
  const { name, starts, folder } = replay;
  let real: ComparedFile[] = [];
  try {
    real = await readRealChange(replay);
    if (!real.length) throw new Error('The commits change only comments, spacing or ignored files. Remove the case.');
    for (const start of starts) await cloneStart(start, join(folder, locateClone(start.history.repo)));
    const result = await run(fieldwork, replay, signal);
    const pairs = pairFiles(real, await readMadeChange(replay, result));
    const { status, verified, summary, evidence = [], usage, seconds } = result;
    await remove(folder);
    const verdict = sumUpVerdict(evidence);
    return { name, status, verified, summary, verdict, evidence, ...measure(pairs, result), usage, seconds, pairs };
  } catch (error) {
    const pairs = pairFiles(real, []);
    const ending = { status: 'failed', verified: false, summary: (error as Error).message, verdict: 'none' } as const;
    return { name, ...ending, evidence: [], ...measure(pairs, undefined), usage: NO_USAGE, seconds: 0, pairs };
  }
}
