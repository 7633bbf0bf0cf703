import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import type { Plan, RunRef, Step } from '../contracts/activities.js';
import type { Outage } from '../contracts/outage.js';
import { type Approval, NO_USAGE, type Status, type WaitingFor } from '../contracts/result.js';
import type { Note, runInput } from '../contracts/run.js';
import type { Section } from './markdown.js';

type Input = ReturnType<typeof runInput.parse>;

/** What the orchestrator holds of a run: where it stands, and what people have said. */
export interface TrackedRun {
  id: string;
  input: Input;
  template: string;
  /** Set by the first step. */
  plan: Plan;
  last: Step;
  /** How many stages have started, and whether the last of them is still at work. */
  reached: number;
  inStage: boolean;
  doing: string;
  status: Status;
  waitingFor: WaitingFor | null;
  /** People's replies to what the run last waited for. */
  answers: Record<string, unknown>;
  /** People's approvals and rejections that have not been recorded yet. */
  approvals: Approval[];
  isRejected: boolean;
  notes: Note[];
  /** The commits as the generators last left them. */
  generatedOn?: string;
  /** Why the last signal was not taken. */
  refusedSignal?: string;
  /** Set once the run has ended. */
  report?: Section[];
  /** The state that the search attributes were last set from. */
  indexed?: string;
  /** The child workflow of each owner that is at work. */
  working: Map<string, string>;
  /** What the run and its children wait for, by workflow id. */
  outages: Map<string, Outage>;
  /** It was cancelled or has given up, and so waits out no more outages. */
  isStopping: boolean;
  isPublishing: boolean;
}

export function startRun(input: Input, template: string, id = workflowInfo().workflowId): TrackedRun {
  const run: TrackedRun = {
    id,
    input,
    template,
    plan: {
      stages: [],
      finalChecks: [],
      changesCode: false,
      isSearchable: false,
      generates: false,
      proves: false,
      proposes: false,
      callSeconds: null,
      repairs: 0,
      tokenLimit: 0,
      turns: 0,
      seconds: 0,
    },
    last: { checkpoint: '', title: template, entity: [], commits: {}, stages: [], due: null, usage: NO_USAGE },
    reached: 0,
    inStage: false,
    doing: 'loading',
    status: 'running',
    waitingFor: null,
    answers: {},
    approvals: [],
    isRejected: false,
    notes: [],
    working: new Map(),
    outages: new Map(),
    isStopping: false,
    isPublishing: false,
  };
  CancellationScope.current().cancelRequested.catch(() => {
    run.isStopping = true;
  });
  return run;
}

/** For the workflows that take one as their argument, since any client can start them. */
export const runRef = z.looseObject({
  id: z.string(),
  workspace: z.string(),
  startedAt: z.number(),
  unattended: z.boolean(),
  checkpoint: z.string(),
});

export const buildRef = (run: TrackedRun): RunRef => ({
  id: run.id,
  workspace: run.input.workspace,
  startedAt: workflowInfo().startTime.getTime(),
  unattended: run.input.unattended,
  checkpoint: run.last.checkpoint,
  ahead: run.last.ahead,
});
