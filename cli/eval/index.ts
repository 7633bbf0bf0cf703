/** `fieldwork eval`: replays past commits from their parents, and measures how near a run comes to each. */
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { remove } from '../../activities/checks/sandbox/folders.js';
import { readTemplates } from '../../activities/workspace/index.js';
import { readSettings } from '../../contracts/settings.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { DEFAULT_WORKSPACE, type Options, openNamedWorkspace } from '../invocation/options.js';
import { VERSION } from '../invocation/version.js';
import { say } from '../terminal/print.js';
import { readCases, selectCases } from './cases.js';
import { findStarts, openHistories } from './history.js';
import { type Replay, replayCase } from './replay.js';
import { printEvaluation, printEvaluationJson } from './report.js';
import type { CaseResult } from './totals.js';
import { buildReplaySettings, writeWorkspace } from './workspace.js';

interface EvalOptions extends Options {
  only?: string[];
  checks?: boolean;
  diffs?: boolean;
}

/** Finds every mistake in the file before a model is paid for any case. */
async function layOut(file: string, scratch: string, options: EvalOptions): Promise<Replay[]> {
  const opened = await openNamedWorkspace(options);
  const templates = await readTemplates(opened.folder, TEMPLATES);
  const cases = selectCases(await readCases(file, templates), options.only);
  const histories = await openHistories(opened, scratch);
  const settings = buildReplaySettings(opened, templates, options.checks ?? false);
  const replays: Replay[] = [];
  for (const [index, each] of cases.entries()) {
    const starts = await findStarts(each, histories);
    const folder = join(scratch, `case-${index + 1}`);
    replays.push({ ...each, starts, folder, workspace: await writeWorkspace(folder, settings, starts, opened) });
  }
  return replays;
}

/** One after another, so that the times can be compared. */
async function replayAll(replays: Replay[], scratch: string, signal: AbortSignal): Promise<CaseResult[]> {
  const { withOwnService } = await import('./service.js');
  const files = replays.map(({ folder }) => join(folder, DEFAULT_WORKSPACE));
  return withOwnService(files, scratch, async (fieldwork) => {
    const results: CaseResult[] = [];
    for (const [index, replay] of replays.entries()) {
      if (signal.aborted) break;
      say(`Case ${index + 1} of ${replays.length}: ${replay.name}`, 'bold');
      const result = await replayCase(fieldwork, replay, signal);
      if (!signal.aborted) results.push(result);
    }
    return results;
  });
}

export default async function evaluate(file: string, options: EvalOptions): Promise<number> {
  const model = readSettings(process.env).model?.name ?? null;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'fieldwork-eval-')));
  // The cases that have ended are paid for, so an interrupt still reports them.
  const interrupt = new AbortController();
  const onSignal = () => (interrupt.signal.aborted ? process.exit(INTERRUPTED_EXIT) : interrupt.abort());
  // Not `once`: the lock library ends the process at a signal for which it finds no other listener.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, onSignal);
  try {
    const cases = await replayAll(await layOut(file, scratch, options), scratch, interrupt.signal);
    const report = options.json ? printEvaluationJson : printEvaluation;
    report({ version: VERSION, model, checks: options.checks ?? false, cases }, options.diffs ?? false);
    if (interrupt.signal.aborted) return INTERRUPTED_EXIT;
    return cases.some(({ status }) => status === 'failed') ? 1 : 0;
  } finally {
    await remove(scratch);
  }
}
