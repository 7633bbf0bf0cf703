import type { Approval, Lesson } from '../../contracts/result.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import type { Owned } from './owned.js';
import type { Commits } from './pinned.js';

/** A step of the change that was a person's: a commit of theirs, or else a drop. */
export interface PersonalStep {
  from: Commits;
  to: Commits;
  isByHand: boolean;
}

/** What people have said: their approvals, their gates' warnings, and the corrections to learn from. */
export interface People {
  approvals: Approval[];
  gateWarnings: string[];
  lessons: Lesson[];
  /** What each revision asked for. */
  revisions?: string[][];
  /** No execution has gone on from the last revision yet. */
  isJustRevised?: boolean;
  /** The findings that people have decided to live with. Each starts with its file's key and a line break. */
  waivers?: string[];
  /** The steps of which it is not known yet what they waive. */
  unjudged?: PersonalStep[];
}

export interface WithPeople {
  readonly people: Owned<People>;
}

const own = ({ people }: WithPeople) => people as People;

export function addApproval(run: WithPeople, approval: Approval): void {
  own(run).approvals.push(approval);
}

export function setGateWarnings(run: WithPeople, warnings: string[]): void {
  own(run).gateWarnings = warnings;
}

export function addLesson(run: WithPeople, lesson: Lesson): void {
  own(run).lessons.push(lesson);
}

export function dropLessons(run: WithPeople, isWithdrawn: (lesson: Lesson) => boolean): void {
  own(run).lessons = run.people.lessons.filter((lesson) => !isWithdrawn(lesson));
}

export function addRevision(run: WithPeople, asked: string[]): void {
  Object.assign(own(run), { revisions: [...(run.people.revisions ?? []), asked], isJustRevised: true });
}

export function addWaivers(run: WithPeople, waivers: string[]): void {
  own(run).waivers = [...(run.people.waivers ?? []), ...waivers];
}

export function dropWaivers(run: WithPeople, file: FileRef): void {
  own(run).waivers = run.people.waivers?.filter((waiver) => !waiver.startsWith(`${fileKey(file)}\n`));
}

export function queueForJudging(run: WithPeople, step: PersonalStep): void {
  own(run).unjudged = [...(run.people.unjudged ?? []), step];
}

export function takeUnjudged(run: WithPeople): PersonalStep[] {
  const { unjudged = [] } = own(run);
  own(run).unjudged = undefined;
  return unjudged;
}
