import type { SearchAttributeUpdatePair } from '@temporalio/common';
import {
  CancellationScope,
  isCancellation,
  patched,
  proxyLocalActivities,
  upsertSearchAttributes,
  type WorkflowInterceptorsFactory,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunActivities } from '../contracts/activities.js';
import { FOLLOW_WORKFLOW } from '../contracts/follow.js';
import { hasChange } from '../contracts/report.js';
import type { Result, Status } from '../contracts/result.js';
import { type RunInput, SEARCH_ATTRIBUTES, type SearchAttribute, WORKSPACE_TEMPLATE } from '../contracts/run.js';
import { isBug } from './failures.js';
import { BUILT_IN } from './templates/index.js';

type Values = Partial<Record<SearchAttribute, string | string[] | boolean | null>>;

export function setSearchAttributes(values: Values): void {
  const pairs = Object.entries(values).map(([name, value]) => ({
    key: { name, type: SEARCH_ATTRIBUTES[name as SearchAttribute] },
    value,
  }));
  if (pairs.length) upsertSearchAttributes(pairs as SearchAttributeUpdatePair[]);
}

const { prepareIndex } = proxyLocalActivities<RunActivities>({
  startToCloseTimeout: '1m',
  summary: 'Make the run searchable',
});

/** A value past 2 KB would terminate the run. */
const asKeyword = (value: unknown) => (typeof value === 'string' ? value.slice(0, 200) : '');

/** Indexes a run by its argument, which may be anything, and gives the function that indexes how it ended. */
async function indexStart(argument: Partial<RunInput> | undefined, template: unknown) {
  const { entity, from, to } = argument?.request ?? {};
  const names = [entity ?? (from ? [from, to] : [])].flat().slice(0, 20).map(asKeyword).filter(Boolean);
  const { attributes, spellings } = await CancellationScope.nonCancellable(() => prepareIndex(names));
  const set = (values: Values) =>
    setSearchAttributes(
      Object.fromEntries(
        Object.entries(values).filter(([name, value]) => value !== undefined && attributes.includes(name)),
      ),
    );
  set({
    FieldworkTemplate: asKeyword(template),
    FieldworkEntity: spellings,
    FieldworkWorkspace: asKeyword(argument?.workspace),
    FieldworkStatus: 'running',
    ...('FieldworkVerified' in workflowInfo().searchAttributes && { FieldworkVerified: null }),
  });
  return (status: Status, verified?: boolean) => set({ FieldworkStatus: status, FieldworkVerified: verified });
}

/** The workflow types that are no runs. A copy of a run that is given one of them must not be listed as a run. */
const NO_RUNS = ['batch', 'revise', 'specialist', FOLLOW_WORKFLOW];

/**
 * Indexes a run's start and its end; `writeProgress` does what lies between. As an interceptor it sees a run that is
 * refused before its first step, which would otherwise have no attributes, or those of the run that it was copied from.
 */
export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [
    {
      async execute(input, next) {
        const { workflowType, searchAttributes } = workflowInfo();
        const builtIn = Object.entries(BUILT_IN).find(([type]) => type === workflowType)?.[1];
        const isIndexed = builtIn || workflowType === WORKSPACE_TEMPLATE || 'FieldworkStatus' in searchAttributes;
        if (!isIndexed || !patched('index-start-and-end')) return next(input);
        if (NO_RUNS.includes(workflowType)) {
          const copied = Object.keys(SEARCH_ATTRIBUTES).filter((name) => name in searchAttributes);
          setSearchAttributes(Object.fromEntries(copied.map((name) => [name, null])));
          return next(input);
        }
        const argument = input.args[0] as Partial<RunInput> | undefined;
        // Not awaited here: an update that came with the start is refused unless the run listens at once.
        const started = indexStart(argument, builtIn?.name ?? argument?.request?.template);
        try {
          const result = (await next(input)) as Result;
          // A report or a dry run has nothing to verify, and so is neither.
          (await started)(result.status, result.verified || (hasChange(result) ? false : undefined));
          return result;
        } catch (error) {
          if (!isBug(error)) (await started)(isCancellation(error) ? 'cancelled' : 'failed');
          throw error;
        }
      },
    },
  ],
});
