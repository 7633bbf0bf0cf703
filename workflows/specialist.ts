import {
  ApplicationFailure,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  setCurrentDetails,
  setDefaultSignalHandler,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { z } from 'zod';
import type { Assignment, Handback, RunRef, Timed } from '../contracts/activities.js';
import { parse } from '../contracts/bad-input.js';
import { describeOutage, type Outage } from '../contracts/outage.js';
import { addUsage, countTokens, NO_USAGE, type Usage } from '../contracts/result.js';
import { act, command, model } from './activities.js';
import { describeRefusal } from './details.js';
import { findCause, isBug } from './failures.js';
import { prose, renderSections, verbatim } from './markdown.js';
import { outageChanged, waitOutOutages } from './outages.js';
import { runRef } from './run.js';

export const told = defineSignal<[text: string]>('told');

export interface SpecialistInput {
  run: RunRef;
  assignment: Assignment;
  /** What people have said so far: notes, and the answer to its question. */
  notes: string[];
  budget: { turns: number; seconds: number; tokens: number; callSeconds: number };
}

const specialistInput = z.object({
  run: runRef,
  assignment: z.looseObject({ owner: z.string(), label: z.string(), childId: z.string(), work: z.string() }),
  notes: z.array(z.string()),
  budget: z.object({ turns: z.number(), seconds: z.number(), tokens: z.number(), callSeconds: z.number().min(0) }),
});

/** People watch the run, not its specialists. */
async function tellRun(outage: Outage | undefined): Promise<void> {
  const { parent, workflowId: childId } = workflowInfo();
  // A run that has ended cannot be told, and need not be.
  if (parent)
    await Promise.allSettled([getExternalWorkflowHandle(parent.workflowId).signal(outageChanged, { childId, outage })]);
}

/** One specialist's loop: a model call, then that turn's tool calls, until it finishes, asks or runs out. */
export async function specialist(argument: SpecialistInput): Promise<Handback> {
  const { run, assignment, notes, budget } = parse(specialistInput, argument, "The workflow's argument");
  const handback: Handback = { ...assignment, usage: NO_USAGE };
  let workedSeconds = 0;
  setHandler(told, (text) => {
    if (typeof text === 'string') notes.push(text);
  });
  const page: { doing: string; refusal?: string } = { doing: '' };
  function show(news: Partial<typeof page>): void {
    const { doing, refusal } = Object.assign(page, news);
    setCurrentDetails(`${doing}\n\n${renderSections([describeRefusal(refusal)])}`.trim());
  }
  setDefaultSignalHandler(() => show({ refusal: `This is a specialist. Reply to its run, ${run.id}.` }));

  /** Only an activity's own time counts against the budget: no outage, queue or absent worker does. */
  async function spendTime<Out extends Timed>(turn: string, activity: () => Promise<Out>): Promise<Out> {
    const startedAt = Date.now();
    const out = await waitOutOutages(activity, {
      announce(outage) {
        show({ doing: `${prose(turn)}\n\n${outage ? verbatim(describeOutage(outage)) : ''}` });
        return tellRun(outage);
      },
    });
    workedSeconds += out.seconds ?? (Date.now() - startedAt) / 1000;
    return out;
  }

  function spent(): string | undefined {
    if (handback.usage.modelCalls >= budget.turns) return `its ${budget.turns} turns (budget.turns)`;
    if (countTokens(handback.usage) >= budget.tokens) return "its share of the run's tokens (budget.tokens)";
    return workedSeconds >= budget.seconds ? `its ${budget.seconds} seconds (budget.time)` : undefined;
  }

  try {
    while (!spent()) {
      const turn = `${assignment.label}, turn ${handback.usage.modelCalls + 1}`;
      show({ doing: prose(turn) });
      const { callModel } = model(turn, budget.callSeconds);
      const news = notes.splice(0);
      const reply = await spendTime(turn, () => callModel(run, handback.work, news, workflowInfo().parent));
      handback.usage = addUsage(handback.usage, reply.usage);

      const summary = `${turn}: ${reply.tools.join(', ') || 'no tool'}`;
      const useTools = reply.runsCommands ? command(summary).useToolsWithCommands : act(summary).useTools;
      const { work, finished, question, stopped } = await spendTime(turn, () => useTools(run, reply.work));
      handback.work = work;
      if (question || stopped || (finished && !notes.length)) return { ...handback, question, stopped };
    }
    return { ...handback, stopped: `It used up ${spent()}.` };
  } catch (error) {
    if (isCancellation(error) || isBug(error)) throw error;
    // A refusal is paid for like any other reply.
    const { cause } = error as Error;
    const [paid = NO_USAGE] = (cause instanceof ApplicationFailure && (cause.details as Usage[] | null)) || [];
    return { ...handback, usage: addUsage(handback.usage, paid), failure: findCause(error) };
  }
}
