import type { RunOutline } from './batch.js';
import type { Standing } from './follow.js';
import type {
  Approval,
  Landing,
  Question,
  Result,
  StageResult,
  StandingBranch,
  Status,
  Usage,
  WaitingFor,
} from './result.js';
import type { ReviseInput } from './revision.js';
import type { Progress, RunInput } from './run.js';
import type { TemplateSource } from './template.js';

/** The stage of a site that is due at once. */
export const REPAIR = -1;

/** The `type` of the failure that an activity ends with when its check fails. Its `Step` is the detail. */
export const CHECK_FAILED = 'CheckFailed';

/** What every activity is told of its run. All else is in the store, behind `checkpoint`. */
export interface RunRef {
  id: string;
  workspace: string;
  /** The date of every commit that this execution makes. */
  startedAt: number;
  unattended: boolean;
  checkpoint: string;
  /** The caller goes on after `CHECK_FAILED`, which a workflow of 0.1.0 does not. */
  takesFailedChecks?: boolean;
  ahead?: Ahead;
}

/** With a remote store, how far one worker has got past the `checkpoint` that all can read. */
export interface Ahead {
  checkpoint: string;
  /** The activities that lead there, each with its arguments. */
  steps: [string, ...unknown[]][];
}

export interface Ending {
  status: Exclude<Status, 'running' | 'waiting'>;
  summary: string;
}

/** Where a run stands after an activity. */
export interface Step {
  checkpoint: string;
  ahead?: Ahead;
  title: string;
  entity: string[];
  /** The names to find the run by. The results of 0.1.0 lack this. */
  spellings?: string[];
  /** The commit of each repository that has changed. */
  commits: Record<string, string>;
  /** Those that this execution has published. */
  branches?: StandingBranch[];
  stages: StageResult[];
  /** The earliest stage that has sites to work on; `REPAIR` for a repair, null for none. */
  due: number | null;
  usage: Usage;
  /** The run can go no further. */
  ending?: Ending;
  /** A person must reply before the run goes on. */
  waitingFor?: WaitingFor;
  /** What fails among the commands that the activity ran, for people to read. */
  failedChecks?: string;
}

/** A repository's check or, with an empty `repo`, a command of the workspace. */
export interface CheckRef {
  repo: string;
  name: string;
  part?: string;
}

export interface StagePlan {
  name: string;
  checks: CheckRef[];
  approval: boolean;
  watch?: { name: string; everySeconds: number; windowSeconds: number };
}

/** All that the orchestrator knows of the template and the workspace. */
export interface Plan {
  stages: StagePlan[];
  finalChecks: CheckRef[];
  changesCode: boolean;
  /** The namespace has the search attributes. */
  isSearchable: boolean;
  generates: boolean;
  /** Some repository has a `compile` command. The plans of 0.1.0 lack this. */
  compiles?: boolean;
  proves: boolean;
  /** Some repository has a forge. */
  proposes: boolean;
  /** Null with no model. */
  callSeconds: number | null;
  repairs: number;
  /** The tokens, counted over all executions, at which this one stops. */
  tokenLimit: number;
  turns: number;
  seconds: number;
}

export interface Assignment {
  /** A specialist, or one with its data source: `population:kafka`. */
  owner: string;
  /** The owner as people read it: `population: Kafka source`. */
  label: string;
  /** The id of its child workflow, less a random ending. */
  childId: string;
  /** Its transcript and commits so far, in the store. */
  work: string;
}

/** How a specialist's child workflow ended. */
export interface Handback extends Assignment {
  usage: Usage;
  question?: Question;
  /** Why it stopped short of finishing: a budget, or a loop. */
  stopped?: string;
  /** A fault that ends the run. */
  failure?: string;
}

export interface LoadInput extends Omit<RunRef, 'checkpoint'> {
  /** Absent when the workspace defines it. */
  template?: TemplateSource;
  /** The names that a workspace file may use besides those of its own templates. */
  builtIn: { templates: string[]; stages: string[] };
  request: Record<string, unknown>;
  previous?: string;
  stackOn: Record<string, string>;
  resume: boolean;
  dryRun: boolean;
}

/** How a run's pull requests stand. */
export interface Look {
  landings: Landing[];
  standing: Standing;
  /** A comment, a conflict, a CI job, a merge or a release calls for an update. */
  hasWork: boolean;
  everySeconds: number;
  plan: Plan;
}

/** Nothing was pushed, since something has changed under the run, and it must go back to its checks. */
export interface Overtaken {
  isOvertaken?: boolean;
  /** With the checks that the workspace has gained. Its `tokenLimit` does not count. */
  plan?: Plan;
}

/** How long an activity was at work. The results of 0.1.0 lack this. */
export interface Timed {
  seconds?: number;
}

type Advance<Input extends unknown[] = [], More = unknown> = (run: RunRef, ...input: Input) => Promise<Step & More>;

/** Quick work on git objects and the store. */
export interface RunActivities {
  load(input: LoadInput): Promise<Step & { plan: Plan }>;
  /** The search attributes that runs can set, and the spellings to find these entities by. */
  prepareIndex(entities: string[]): Promise<{ attributes: string[]; spellings: string[] }>;
  lookForTarget: Advance;
  collect: Advance<[answers: Record<string, unknown>]>;
  discover: Advance;
  readGates: Advance<[options: { dryRun: boolean }]>;
  showPlan: Advance<[stage: number]>;
  recordVerdict: Advance<[approval: Approval]>;
  assign: Advance<[upToStage: number], { assignments: Assignment[] }>;
  merge: Advance<[handbacks: Handback[]]>;
  checkCompatibility: Advance;
  requestReview: Advance;
  /** `returns` is how often the run has been overtaken already. */
  publish: Advance<[returns: number], Overtaken>;
  openPullRequests: Advance;
  /** `dropped` is what was spent on updates that failed. */
  lookAtPullRequests: Advance<[dropped: Usage], Look>;
  updatePullRequests: Advance<[], Pick<Look, 'standing'>>;
  /** For each name, keys that it shares with the other names of its entity. */
  listEntityKeys(workspace: string, names: string[]): Promise<string[][]>;
  /** Gives what starts the run again, from a checkpoint that has the revision. */
  applyRevision(input: ReviseInput): Promise<{ workflowType: string; runInput: RunInput; progress: Progress }>;
  lookUpRun(
    id: string,
  ): Promise<{ isOpen: boolean; checkpoint?: string; repos: Result['repos']; outline?: RunOutline }>;
  conclude(run: RunRef, stagesReached: number, ending?: Ending): Promise<Result>;
  useTools(
    run: RunRef,
    work: string,
  ): Promise<{ work: string; finished: boolean } & Pick<Handback, 'question' | 'stopped'> & Timed>;
}

/** Work that runs the workspace's commands. */
export interface CommandActivities {
  generate: Advance;
  compile: Advance;
  check: Advance<[check: CheckRef]>;
  prove: Advance;
  watch: Advance<[command: string]>;
  useToolsWithCommands: RunActivities['useTools'];
}

export interface ModelActivities {
  /** `told` is what people have said since the last call. */
  callModel(
    run: RunRef,
    work: string,
    told: string[],
    parent: { workflowId: string; runId: string } | undefined,
  ): Promise<{ work: string; usage: Usage; tools: string[]; runsCommands: boolean } & Timed>;
}
