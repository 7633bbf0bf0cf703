import {
  ApplicationFailure,
  defineSignal,
  isCancellation,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Assignment, Handback, RunRef } from '../contracts/activities.js';
import { addUsage, NO_USAGE, tokensOf, type Usage } from '../contracts/result.js';
import { act, command, model } from './activities.js';
import { findCause } from './failures.js';

export const told = defineSignal<[text: string]>('told');

export interface SpecialistInput {
  run: RunRef;
  assignment: Assignment;
  /** What people have said so far: notes, and the answer to its question. */
  notes: string[];
  budget: { turns: number; seconds: number; tokens: number; callSeconds: number };
}

/** One specialist's loop: a model call, then that turn's tool calls, until it finishes, asks or runs out. */
export async function specialist({ run, assignment, notes, budget }: SpecialistInput): Promise<Handback> {
  const handback: Handback = { ...assignment, usage: NO_USAGE };
  const deadline = Date.now() + budget.seconds * 1000;
  setHandler(told, (text) => void notes.push(text));

  function spent(): string | undefined {
    if (handback.usage.modelCalls >= budget.turns) return `its ${budget.turns} turns (budget.turns)`;
    if (tokensOf(handback.usage) >= budget.tokens) return "its share of the run's tokens (budget.tokens)";
    return Date.now() >= deadline ? `its ${budget.seconds} seconds (budget.time)` : undefined;
  }

  try {
    while (!spent()) {
      const turn = `${assignment.label}, turn ${handback.usage.modelCalls + 1}`;
      setCurrentDetails(turn);
      const { callModel } = model(turn, budget.callSeconds);
      const reply = await callModel(run, handback.work, notes.splice(0), workflowInfo().parent);
      handback.usage = addUsage(handback.usage, reply.usage);

      const summary = `${turn}: ${reply.tools.join(', ') || 'no tool'}`;
      const useTools = reply.runsCommands ? command(summary).useToolsWithCommands : act(summary).useTools;
      const { work, finished, question, stopped } = await useTools(run, reply.work);
      handback.work = work;
      if (question || stopped || (finished && !notes.length)) return { ...handback, question, stopped };
    }
    return { ...handback, stopped: `It used up ${spent()}.` };
  } catch (error) {
    if (isCancellation(error)) throw error;
    // A refusal is paid for like any other reply.
    const { cause } = error as Error;
    const [paid = NO_USAGE] = (cause instanceof ApplicationFailure && (cause.details as Usage[] | null)) || [];
    return { ...handback, usage: addUsage(handback.usage, paid), failure: findCause(error) };
  }
}
