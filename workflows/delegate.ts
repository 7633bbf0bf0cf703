import { ApplicationFailure, executeChild, uuid4 } from '@temporalio/workflow';
import type { Assignment, Handback } from '../contracts/activities.js';
import { LIMITS } from '../contracts/limits.js';
import { addUsage, NO_USAGE, tokensOf } from '../contracts/result.js';
import { act } from './activities.js';
import { ask, isFor } from './people.js';
import { advance, type Run, refOf, show } from './run.js';
import { specialist } from './specialist.js';

/** Specialists hand sites to each other; this many rounds end any back and forth. */
const ROUNDS = 6;

export const isDue = ({ last }: Run, stage: number) => last.due !== null && last.due <= stage;

/** Has the owners do every site that is due by a stage. */
export async function workOn(run: Run, stage: number, name = run.plan.stages[stage]?.name ?? 'repair'): Promise<void> {
  for (let round = 0; round < ROUNDS && isDue(run, stage); round++) {
    const { assignments } = await advance(run, act(`${name}: draft and assign the sites`).assign, stage);
    for (let at = 0; at < assignments.length; at += LIMITS.specialistsAtOnce) {
      const handbacks = await sideBySide(run, assignments.slice(at, at + LIMITS.specialistsAtOnce));
      await advance(run, act(`${name}: take the specialists' work`).merge, handbacks);
      const failed = handbacks.find(({ failure }) => failure);
      if (failed) throw ApplicationFailure.nonRetryable(`${failed.label}: ${failed.failure}`);
    }
  }
}

/** Runs specialists until none has a question. Their questions go to people together. */
async function sideBySide(run: Run, assignments: Assignment[]): Promise<Handback[]> {
  let handbacks = assignments.map((assignment): Handback => ({ ...assignment, usage: NO_USAGE }));
  let going = handbacks;
  let answers: Record<string, unknown> = {};
  for (;;) {
    // Equal shares hold the run to its budget with no talk between children.
    const used = tokensOf(handbacks.map(({ usage }) => usage).reduce(addUsage, run.last.usage));
    const tokens = Math.floor((run.plan.tokenLimit - used) / going.length);
    handbacks = await Promise.all(
      handbacks.map((each) => (going.includes(each) ? runSpecialist(run, each, tokens, answers) : each)),
    );
    going = handbacks.filter(({ question }) => question);
    if (!going.length || handbacks.some(({ failure }) => failure)) return handbacks;
    const digest = going.map(({ work }) => work.slice(0, 16)).join('');
    answers = await ask(run, { kind: 'answers', digest, questions: going.flatMap(({ question }) => question ?? []) });
  }
}

async function runSpecialist(run: Run, before: Handback, tokens: number, answers: Record<string, unknown>) {
  const { owner, label, childId, work, question } = before;
  const notes = run.notes.filter((note) => isFor(owner, note)).map(({ text }) => text);
  if (question) notes.push(`In answer to "${question.text}": ${answers[question.id]}`);
  const { turns, seconds, callSeconds } = run.plan;
  const budget = { turns: turns - before.usage.modelCalls, seconds, tokens, callSeconds: callSeconds ?? 0 };
  // A reset draws new random numbers, so its children never collide with those that it left behind.
  const workflowId = `${childId}-${uuid4().slice(0, 6)}`;
  run.working.set(owner, workflowId);
  show(run);
  try {
    const assignment = { owner, label, childId, work };
    const args: Parameters<typeof specialist> = [{ run: refOf(run), assignment, notes, budget }];
    const after = await executeChild(specialist, { workflowId, args, staticSummary: label });
    return { ...after, usage: addUsage(before.usage, after.usage) };
  } finally {
    run.working.delete(owner);
  }
}
