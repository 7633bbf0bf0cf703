import type { Approval, Lesson } from '../../contracts/result.js';
import type { Owned } from './owned.js';

/** What people have said: their approvals, their gates' warnings, and the corrections to learn from. */
export interface People {
  approvals: Approval[];
  gateWarnings: string[];
  lessons: Lesson[];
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
