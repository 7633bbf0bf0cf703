import type { SearchAttributeUpdatePair } from '@temporalio/common';
import {
  defineQuery,
  setCurrentDetails,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Plan, RunRef, Step } from '../contracts/activities.js';
import { type Approval, NO_USAGE, type Status, type WaitingFor } from '../contracts/result.js';
import { type Note, type Progress, type runInput, SEARCH_ATTRIBUTES } from '../contracts/run.js';

type Input = ReturnType<typeof runInput.parse>;

/** What the orchestrator holds of a run: where it stands, and how to show that. */
export interface Run {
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
  /** Those that have not been recorded yet. */
  verdicts: Approval[];
  isRejected: boolean;
  notes: Note[];
  /** The commits as the generators last left them. */
  generatedOn?: string;
  /** The search attributes as last set. */
  indexed?: string;
  /** The child workflow of each owner that is at work. */
  working: Map<string, string>;
}

export function startRun(input: Input, template: string, id = workflowInfo().workflowId): Run {
  const run: Run = {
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
    verdicts: [],
    isRejected: false,
    notes: [],
    working: new Map(),
  };
  setHandler(defineQuery<Progress>('progress'), () => progressOf(run));
  return run;
}

export const refOf = (run: Run): RunRef => ({
  id: run.id,
  workspace: run.input.workspace,
  startedAt: workflowInfo().startTime.getTime(),
  unattended: run.input.unattended,
  checkpoint: run.last.checkpoint,
});

/** Runs an activity on the current checkpoint, and moves the run to the one that it returns. */
export async function advance<Next extends Step, Args extends unknown[]>(
  run: Run,
  activity: (ref: RunRef, ...args: Args) => Promise<Next>,
  ...args: Args
): Promise<Next> {
  const next = await activity(refOf(run), ...args);
  run.last = next;
  return next;
}

function progressOf(run: Run): Progress {
  const { checkpoint, title, entity, stages, usage } = run.last;
  const shownAs = (index: number) =>
    index >= run.reached ? 'pending' : run.inStage && index === run.reached - 1 ? 'running' : undefined;
  return {
    runId: run.id,
    workspace: run.input.workspace,
    template: run.template,
    title,
    entity,
    status: run.status,
    step: run.doing,
    stages: stages.map((stage, index) => ({ ...stage, status: shownAs(index) ?? stage.status })),
    working: [...run.working.keys()],
    waitingFor: run.waitingFor,
    usage,
    checkpoint: checkpoint || undefined,
  };
}

/** Markdown that shows any text as text, a span a line. The web UI wraps a span, but cuts a block of code off. */
const verbatim = (text: string) => text.replaceAll('`', "'").replace(/[^\r\n]+/g, (line) => `\` ${line} \``);

function detailsOf({ runId, title, status, step, stages, waitingFor }: Progress): string {
  const lines = [
    verbatim(title),
    status === 'running' ? `**running**: ${verbatim(step)}` : `**${status}**`,
    stages.map((stage) => `- ${stage.name}: ${stage.status}`).join('\n'),
  ];
  if (waitingFor?.kind === 'approval') {
    const release = `fieldwork approve ${runId}\nfieldwork reject ${runId} --reason "..."`;
    lines.push(
      'Waiting for approval of:',
      verbatim(waitingFor.reasons.join('\n')),
      ...(waitingFor.plan ? ['To read the plan:', verbatim(`fieldwork status ${runId}`)] : []),
      'To release it:',
      verbatim(release),
    );
  } else if (waitingFor) {
    const questions = waitingFor.questions.map(({ id, text }) => `${id}: ${text}`);
    const release = `fieldwork answer ${runId} ${waitingFor.questions.map(({ id }) => `${id}="..."`).join(' ')}`;
    lines.push('Waiting for answers to:', verbatim(questions.join('\n')), 'To release it:', verbatim(release));
  }
  return lines.join('\n\n');
}

/** Tells commands, through the memo, and the web UI what the run is doing. */
export function show(run: Run, doing = run.doing): void {
  run.doing = doing;
  const progress = progressOf(run);
  upsertMemo({ progress });
  setCurrentDetails(detailsOf(progress));
  if (!run.plan.isSearchable) return;
  const { template, entity, workspace, status } = progress;
  const wanted = {
    FieldworkTemplate: template,
    // A value past 2 KB would terminate the run.
    FieldworkEntity: entity.slice(0, 8).map((name) => name.slice(0, 60)),
    FieldworkWorkspace: workspace,
    FieldworkStatus: status,
  };
  if (JSON.stringify(wanted) === run.indexed) return;
  run.indexed = JSON.stringify(wanted);
  const pairs = Object.entries(SEARCH_ATTRIBUTES).map(([name, type]) => ({
    key: { name, type },
    value: wanted[name as keyof typeof wanted],
  }));
  upsertSearchAttributes(pairs as SearchAttributeUpdatePair[]);
}
