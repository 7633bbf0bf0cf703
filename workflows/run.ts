import { workflowInfo } from '@temporalio/workflow';
import type { Plan, RunRef, Step } from '../contracts/activities.js';
import { type Approval, NO_USAGE, type Status, type WaitingFor } from '../contracts/result.js';
import type { Note, runInput } from '../contracts/run.js';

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
  /** The state that the search attributes were last set from. */
  indexed?: string;
  /** The child workflow of each owner that is at work. */
  working: Map<string, string>;
}

export function startRun(input: Input, template: string, id = workflowInfo().workflowId): TrackedRun {
  return {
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
  };
}

export const buildRef = (run: TrackedRun): RunRef => ({
  id: run.id,
  workspace: run.input.workspace,
  startedAt: workflowInfo().startTime.getTime(),
  unattended: run.input.unattended,
  checkpoint: run.last.checkpoint,
});
