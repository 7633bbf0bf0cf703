import { ApplicationFailure, executeChild, uuid4 } from '@temporalio/workflow';
import type { Assignment, Handback } from '../contracts/activities.js';
import { LIMITS } from '../contracts/limits.js';
import { addUsage, countTokens, NO_USAGE } from '../contracts/result.js';
import { act, advance } from './activities.js';
import { ask, isAddressedTo } from './people.js';
import { writeProgress } from './progress.js';
import { buildRef, type TrackedRun } from './run.js';
import { specialist } from './specialist.js';

/** Specialists hand sites to each other; this many rounds end any back and forth. */
const ROUNDS = 6;

export const isDue = ({ last }: TrackedRun, stage: number) => last.due !== null && last.due <= stage;

/** Has the owners do every site that is due by a stage. */
export async function workOn(
  run: TrackedRun,
  stage: number,
  name = run.plan.stages[stage]?.name ?? 'repair',
): Promise<void> {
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
async function sideBySide(run: TrackedRun, assignments: Assignment[]): Promise<Handback[]> {
  let handbacks = assignments.map((assignment): Handback => ({ ...assignment, usage: NO_USAGE }));
  let unfinished = handbacks;
  let answers: Record<string, unknown> = {};
  for (;;) {
    // Equal shares hold the run to its budget with no talk between children.
    const used = countTokens(handbacks.map(({ usage }) => usage).reduce(addUsage, run.last.usage));
    const tokens = Math.floor((run.plan.tokenLimit - used) / unfinished.length);
    handbacks = await Promise.all(
      handbacks.map((each) => (unfinished.includes(each) ? runSpecialist(run, each, tokens, answers) : each)),
    );
    unfinished = handbacks.filter(({ question }) => question);
    if (!unfinished.length || handbacks.some(({ failure }) => failure)) return handbacks;
    const digest = unfinished.map(({ work }) => work.slice(0, 16)).join('');
    answers = await ask(run, {
      kind: 'answers',
      digest,
      questions: unfinished.flatMap(({ question }) => question ?? []),
    });
  }
}

async function runSpecialist(run: TrackedRun, before: Handback, tokens: number, answers: Record<string, unknown>) {
  const { owner, label, childId, work, question } = before;
  const notes = run.notes.filter((note) => isAddressedTo(owner, note)).map(({ text }) => text);
  if (question) {
    const answer = answers[question.id];
    notes.push(`In answer to "${question.text}": ${typeof answer === 'string' ? answer : JSON.stringify(answer)}`);
  }
  const { turns, seconds, callSeconds } = run.plan;
  const budget = { turns: turns - before.usage.modelCalls, seconds, tokens, callSeconds: callSeconds ?? 0 };
  // A reset draws new random numbers, so its children never collide with those that it left behind.
  const workflowId = `${childId}-${uuid4().slice(0, 6)}`;
  run.working.set(owner, workflowId);
  writeProgress(run);
  try {
    const assignment = { owner, label, childId, work };
    const args: Parameters<typeof specialist> = [{ run: buildRef(run), assignment, notes, budget }];
    const after = await executeChild(specialist, { workflowId, args, staticSummary: label });
    return { ...after, usage: addUsage(before.usage, after.usage) };
  } finally {
    run.working.delete(owner);
    run.outages.delete(workflowId);
  }
}
