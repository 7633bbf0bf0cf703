import { z } from 'zod';
import { keyed } from './bad-input.js';
import { prose } from './field.js';
import type { Outage } from './outage.js';
import { branchName } from './request.js';
import type { StageResult, StandingBranch, Status, Usage, WaitingFor } from './result.js';

export const DEFAULT_TASK_QUEUE = 'fieldwork';

/** Model calls and commands have queues of their own, so that builds do not starve calls. */
export const nameQueues = (taskQueue: string) => ({ model: `${taskQueue}-model`, checks: `${taskQueue}-checks` });

/** The workflow type of every template that a workspace defines. */
export const WORKSPACE_TEMPLATE = 'workspaceTemplate';

/** The `type` of the failure of a run that was given bad input. Any other failure has the result as its detail. */
export const BAD_INPUT = 'BadInput';

/** The search attributes that runs set, where the namespace has them. */
export const SEARCH_ATTRIBUTES = {
  FieldworkTemplate: 'KEYWORD',
  FieldworkEntity: 'KEYWORD_LIST',
  FieldworkWorkspace: 'KEYWORD',
  FieldworkStatus: 'KEYWORD',
  FieldworkVerified: 'BOOL',
} as const;
export type SearchAttribute = keyof typeof SEARCH_ATTRIBUTES;

/** The one argument of every template's workflow. */
export const runInput = keyed({
  workspace: z.string().describe('The name of a workspace that the worker serves.'),
  request: z.record(z.string(), z.unknown()),
  unattended: z.boolean().default(false).describe('Nobody is there: assume rather than ask.'),
  dryRun: z.boolean().default(false).describe('List the sites and the plan, and stop.'),
  previous: z
    .string()
    .regex(/^[0-9a-f]{64}$/)
    .optional()
    .describe('The last checkpoint of an earlier execution. If that succeeded and nothing has moved, it is reported.'),
  stackOn: z
    .record(z.string(), branchName)
    .default({})
    .describe("Another run's branch to start from, by repository, in place of the base."),
  resume: z.boolean().default(false).describe('Go on from `previous`.'),
});
export type RunInput = z.input<typeof runInput>;

/** The argument of the updates `approve` and `reject`. */
export const verdict = keyed({ digest: z.string(), by: prose.min(1), reason: prose.optional() });
export type Verdict = z.output<typeof verdict>;

/** The argument of the update `answer`. Answers may come a few at a time; the run goes on once it has them all. */
export const answers = keyed({ digest: z.string(), answers: z.record(z.string(), z.json()) });
export type Answers = z.output<typeof answers>;

/** The argument of the update `tell`. Without `to`, the note is for every specialist, later ones too. */
export const note = keyed({ text: prose.min(1), to: z.string().optional() });
export type Note = z.output<typeof note>;

/** The answer to the query `progress`. It is also the memo of that name, which can be read with no worker. */
export interface Progress {
  runId: string;
  workspace: string;
  template: string;
  /** The request in a few words. */
  title: string;
  entity: string[];
  status: Status;
  /** What the run is doing now. */
  step: string;
  stages: StageResult[];
  /** The specialists that are at work now. */
  working: string[];
  waitingFor: WaitingFor | null;
  /** Set while a service that is down, or a bug, holds the run up. */
  outage?: Outage;
  /** Why the last reply that came as a signal was not taken. A signal has no other way to tell. */
  refusedSignal?: string;
  usage: Usage;
  checkpoint?: string;
  /** Those that this execution has published. While `isPublishing`, there may be more. */
  branches?: StandingBranch[];
  isPublishing?: boolean;
}

/** An execution that had the same workflow id, or the open workflow that follows its pull requests. */
export interface EarlierExecution {
  isFollower: boolean;
  progress: Progress;
}
