import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { remove } from '../../activities/checks/sandbox/folders.js';
import { templatesOf } from '../../activities/workspace/index.js';
import { readSettings } from '../../contracts/settings.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { onlyNamed, readCases } from '../eval/cases.js';
import { openHistories, startsOf } from '../eval/history.js';
import { type Replay, replayCase } from '../eval/replay.js';
import { printEvaluation, printEvaluationJson } from '../eval/report.js';
import type { CaseResult } from '../eval/totals.js';
import { settingsForReplay, writeWorkspace } from '../eval/workspace.js';
import { INTERRUPTED_EXIT } from '../exit-status.js';
import { DEFAULT_WORKSPACE, type Options } from '../options.js';
import { openWorkspaceOf } from '../session.js';
import { say } from '../terminal/print.js';
import { VERSION } from '../version.js';

interface EvalOptions extends Options {
  only?: string[];
  checks?: boolean;
  diffs?: boolean;
}

/** Finds every mistake in the file before a model is paid for any case. */
async function layOut(file: string, scratch: string, options: EvalOptions): Promise<Replay[]> {
  const opened = await openWorkspaceOf(options);
  const templates = await templatesOf(opened.folder, TEMPLATES);
  const cases = onlyNamed(await readCases(file, templates), options.only);
  const histories = await openHistories(opened, scratch);
  const settings = settingsForReplay(opened, templates, options.checks ?? false);
  const replays: Replay[] = [];
  for (const [index, each] of cases.entries()) {
    const starts = await startsOf(each, histories);
    const folder = join(scratch, `case-${index + 1}`);
    replays.push({ ...each, starts, folder, workspace: await writeWorkspace(folder, settings, starts, opened) });
  }
  return replays;
}

/** One after another, so that the times can be compared. */
async function replayAll(replays: Replay[], scratch: string, signal: AbortSignal): Promise<CaseResult[]> {
  const { withOwnService } = await import('../eval/service.js');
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
