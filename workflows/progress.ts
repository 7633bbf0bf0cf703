// Showing is not history. `show` and the wording here issue no command, so they can change while runs are open. The memo
// is written at fixed places, whatever was shown since: before each activity, child, timer or wait, and at the end.

import { defineQuery, patched, setCurrentDetails, setHandler, upsertMemo } from '@temporalio/workflow';
import { z } from 'zod';
import { type Outage, outage } from '../contracts/outage.js';
import type { Progress } from '../contracts/run.js';
import { renderDetails } from './details.js';
import { abridgeSections } from './markdown.js';
import { outageChanged } from './outages.js';
import type { TrackedRun } from './run.js';
import { setSearchAttributes } from './search-attributes.js';

/** Says what the run does next. Add, drop, move or reword a call at will. */
export function show(run: TrackedRun, doing: string): void {
  run.doing = doing;
}

function describeProgress(run: TrackedRun): Progress {
  const { checkpoint, title, entity, stages, usage } = run.last;
  const overrideStatus = (index: number) =>
    index >= run.reached ? 'pending' : run.inStage && index === run.reached - 1 ? 'running' : undefined;
  return {
    runId: run.id,
    workspace: run.input.workspace,
    template: run.template,
    title,
    entity,
    status: run.status,
    step: run.doing,
    stages: stages.map((stage, index) => ({ ...stage, status: overrideStatus(index) ?? stage.status })),
    working: [...run.working.keys()],
    waitingFor: run.waitingFor,
    outage: [...run.outages.values()][0],
    refusedSignal: run.refusedSignal,
    usage,
    checkpoint: checkpoint || undefined,
    branches: run.last.branches,
    isPublishing: run.isPublishing || undefined,
  };
}

const outageNews = z.object({ childId: z.string(), outage: outage.optional() });

/** Answers the query, and hears from specialists what they wait for. */
export function trackProgress(run: TrackedRun): void {
  setHandler(outageChanged, (sent) => {
    const { data } = outageNews.safeParse(sent);
    if (data && [...run.working.values()].includes(data.childId)) showOutage(run, data.childId, data.outage);
  });
  setHandler(defineQuery<Progress>('progress'), () => describeProgress(run));
}

/** Tells commands, through the memo, and the web UI how the run stands. Each call is an event in the history. */
export function writeProgress(run: TrackedRun): void {
  const progress = describeProgress(run);
  upsertMemo({ progress, ...(run.report && { report: abridgeSections(run.report) }) });
  setCurrentDetails(renderDetails(progress, run.report));
  // Whether to write must follow from the run's state, never from how that is shown.
  const state = JSON.stringify([run.status, run.last.entity]);
  if (!run.plan.isSearchable || state === run.indexed) return;
  run.indexed = state;
  setSearchAttributes({
    FieldworkTemplate: progress.template,
    // A value past 2 KB would terminate the run.
    FieldworkEntity: run.last.spellings ?? progress.entity.slice(0, 8).map((name) => name.slice(0, 60)),
    FieldworkWorkspace: progress.workspace,
    FieldworkStatus: progress.status,
  });
}

/** Records what the run or one of its children waits for. It writes the memo, since the wait has begun already. */
export function showOutage(run: TrackedRun, workflowId: string, outage: Outage | undefined): void {
  if (outage) run.outages.set(workflowId, outage);
  else run.outages.delete(workflowId);
  writeProgress(run);
}

/** False only while the part of a history that 0.1.0 made is replayed. */
const writesBeforeWork = () => patched('write-progress-before-work');

/** Call it before an activity or a timer starts. */
export function writeBeforeWork(run: TrackedRun): void {
  if (writesBeforeWork()) writeProgress(run);
}

/** Marks a place where 0.1.0 wrote the memo, which its histories expect. Never add, drop or move a call. */
export function matchOldHistory(run: TrackedRun): void {
  if (!writesBeforeWork()) writeProgress(run);
}
