import {
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import type { Ending } from '../contracts/activities.js';
import { didYouMean, parse } from '../contracts/bad-input.js';
import { PUBLISHING_HAD_BEGUN, type Result } from '../contracts/result.js';
import { BAD_INPUT, type RunInput, runInput } from '../contracts/run.js';
import type { TemplateSource } from '../contracts/template.js';
import { act, perform } from './activities.js';
import { buildFailureReport, buildReport } from './details.js';
import { Ended, findCause, isBadInput, isBug } from './failures.js';
import { renderSections } from './markdown.js';
import { isOutage } from './outages.js';
import { listen } from './people.js';
import { show, trackProgress, writeProgress } from './progress.js';
import { buildRef, startRun, type TrackedRun } from './run.js';
import { collect, delegate, discover, gate, handleResult, load, lookForTarget } from './steps.js';
import { BUILT_IN } from './templates/index.js';

/** Every request takes these seven steps. The first that returns an ending is the last. */
async function carryOut(run: TrackedRun, template: TemplateSource | undefined): Promise<Ending | undefined> {
  return (
    (await load(run, template)) ??
    (await lookForTarget(run)) ??
    (await collect(run)) ??
    (await discover(run)) ??
    (await gate(run)) ??
    (await delegate(run)) ??
    (await handleResult(run))
  );
}

/** The workflow of a template. With none, the request names one that the workspace defines. */
export function defineWorkflow(template: TemplateSource | undefined) {
  return async (argument: RunInput): Promise<Result> => {
    let run: TrackedRun | undefined;
    try {
      const input = parse(runInput, argument, "The workflow's argument");
      run = startRun(
        input,
        template?.name ?? (typeof input.request.template === 'string' ? input.request.template : ''),
      );
      trackProgress(run);
      listen(run);
      const ending = await carryOut(run, template).catch((error) =>
        error instanceof Ended ? error.ending : Promise.reject(error),
      );
      return await conclude(run, ending);
    } catch (error) {
      if (isBug(error)) throw error;
      return CancellationScope.nonCancellable(() => stopShort(run, error));
    }
  };
}

async function conclude(run: TrackedRun, ending: Ending | undefined): Promise<Result> {
  Object.assign(run, { waitingFor: null, inStage: false });
  const result = await perform(run, () => act('Write the result').conclude(buildRef(run), run.reached, ending));
  Object.assign(run, { status: result.status, reached: result.stages.length, report: buildReport(result) });
  Object.assign(run.last, { checkpoint: result.checkpoint, stages: result.stages });
  show(run, 'ended');
  writeProgress(run);
  return result;
}

/** Ends a run that was cancelled or has failed, with as much of a result as there is. */
async function stopShort(run: TrackedRun | undefined, error: unknown): Promise<Result> {
  const summary = findCause(error);
  const hasWork = run !== undefined && run.last.checkpoint !== '';
  if (run && isOutage(error)) run.isStopping = true;
  if (isCancellation(error)) {
    if (!run || !hasWork) {
      setCurrentDetails('The run was cancelled before it had loaded.');
      throw error;
    }
    const caveat = run.isPublishing ? ` ${PUBLISHING_HAD_BEGUN}` : '';
    return conclude(run, { status: 'cancelled', summary: `The run was cancelled.${caveat}` });
  }
  const isRefused = isBadInput(error) && !run?.reached;
  const result =
    run && hasWork && !isRefused
      ? await conclude(run, { status: 'failed', summary }).catch((next) =>
          isBug(next) ? Promise.reject(next) : undefined,
        )
      : undefined;
  if (run && !result) {
    Object.assign(run, { status: 'failed', waitingFor: null, report: buildFailureReport(summary, run.id) });
    show(run, 'ended');
    writeProgress(run);
  }
  if (!run) setCurrentDetails(renderSections(buildFailureReport(summary)));
  throw ApplicationFailure.nonRetryable(summary, isRefused ? BAD_INPUT : 'Failed', ...(result ? [result] : []));
}

/** Takes any workflow type that has no export. One that names no template would otherwise stay "Running" for ever. */
export async function workflowByName(argument: RunInput): Promise<Result> {
  const { workflowType } = workflowInfo();
  const [, template] = Object.entries(BUILT_IN).find(([type]) => type === workflowType) ?? [];
  if (template) return defineWorkflow(template)(argument);
  const advice = didYouMean(workflowType, Object.keys(BUILT_IN)) || " Use a template's name in camel case.";
  throw ApplicationFailure.nonRetryable(`There is no workflow type "${workflowType}".${advice}`, BAD_INPUT);
}
