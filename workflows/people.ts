import {
  ApplicationFailure,
  condition,
  defineSignal,
  defineUpdate,
  getExternalWorkflowHandle,
  patched,
  setDefaultSignalHandler,
  setHandler,
} from '@temporalio/workflow';
import type { z } from 'zod';
import type { Ending, Step } from '../contracts/activities.js';
import { parse } from '../contracts/bad-input.js';
import { LIMITS } from '../contracts/limits.js';
import type { WaitingFor } from '../contracts/result.js';
import { answers, type Note, note, verdict } from '../contracts/run.js';
import { act, advance } from './activities.js';
import { refuseOver } from './bounds.js';
import { findCause, isBug } from './failures.js';
import { shorten } from './markdown.js';
import { writeProgress } from './progress.js';
import type { TrackedRun } from './run.js';
import { told } from './specialist.js';

/** An earlier version ignored such signals, and its histories replay as if they had not come. */
const hearsSignals = () => patched('replies-as-signals');

/** A signal has no response, so the reason goes where its sender looks next: the run's page, and its progress. */
function refuseSignal(run: TrackedRun, name: string, problem: string): void {
  run.refusedSignal = shorten(`The signal "${shorten(name, 60)}" was refused. ${problem}`, 500);
  writeProgress(run);
}

/**
 * Handles a reply, whether it comes as an update or as a signal. An update that `refusal` objects to never enters
 * history, and is ignored if a reset applies it again.
 */
function onReply<Schema extends z.ZodObject>(
  run: TrackedRun,
  name: string,
  schema: Schema,
  refusal: (value: z.output<Schema>) => string | undefined,
  handle: (value: z.output<Schema>) => void | Promise<void>,
): void {
  const validator = (sent: unknown) => {
    const problem = refusal(parse(schema, sent, name));
    if (problem) throw ApplicationFailure.nonRetryable(problem);
  };
  const handler = async (sent: unknown) => {
    const { success, data } = schema.safeParse(sent);
    if (!success || refusal(data)) return;
    run.refusedSignal = undefined;
    await handle(data);
  };
  // The web UI shows this in its forms.
  const description = `Its keys: ${Object.keys(schema.shape).join(', ')}. See User Metadata.`;
  setHandler(defineUpdate<void, [unknown]>(name), handler, { validator, description });
  const onSignal = async (sent: unknown = {}) => {
    if (!hearsSignals()) return;
    try {
      refuseOver(LIMITS.requestBytes, [sent], name);
      validator(sent);
    } catch (error) {
      if (isBug(error)) throw error;
      return refuseSignal(run, name, findCause(error));
    }
    await handler(sent);
  };
  setHandler(defineSignal<[unknown]>(name), onSignal, { description });
}

export const isAddressedTo = (owner: string, { to }: Note) => !to || to === owner || to === owner.split(':')[0];

/** Lets people approve, reject, answer and tell. */
export function listen(run: TrackedRun): void {
  const refuseUnless = (kind: WaitingFor['kind']) => (reply: { digest: string }) => {
    if (run.waitingFor?.kind !== kind) return `The run is not waiting for ${kind}.`;
    return run.waitingFor.digest === reply.digest ? undefined : 'What the run waits for has changed. Read it again.';
  };
  const release = () => {
    Object.assign(run, { waitingFor: null, status: 'running' });
    writeProgress(run);
  };
  for (const name of ['approve', 'reject']) {
    onReply(run, name, verdict, refuseUnless('approval'), ({ by, reason }) => {
      const of = run.waitingFor?.kind === 'approval' ? run.waitingFor.reasons : [];
      run.approvals.push({ approved: name === 'approve', by, reason, at: new Date().toISOString(), of });
      run.isRejected ||= name === 'reject';
      release();
    });
  }
  const asked = () => (run.waitingFor?.kind === 'answers' ? run.waitingFor.questions.map(({ id }) => id) : []);
  const refuseUnasked = (given: object) => {
    const id = Object.keys(given).find((each) => !asked().includes(each));
    return id && `"${id}" was not asked. Answer: ${asked().join(', ')}.`;
  };
  onReply(
    run,
    'answer',
    answers,
    (reply) => refuseUnless('answers')(reply) ?? refuseUnasked(reply.answers),
    (reply) => {
      Object.assign(run.answers, reply.answers);
      if (asked().every((id) => id in run.answers)) release();
    },
  );
  const refuseUnknownOwner = (sent: Note) => {
    const names = [
      ...new Set([...run.working.keys(), ...run.last.stages.flatMap((stage) => stage.specialists), 'review']),
    ];
    return names.some((name) => isAddressedTo(name, sent))
      ? undefined
      : `"${sent.to}" has no work in this run. Tell one of: ${names.join(', ')}.`;
  };
  onReply(run, 'tell', note, refuseUnknownOwner, async (sent) => {
    run.notes.push(sent);
    const children = [...run.working].filter(([owner]) => isAddressedTo(owner, sent));
    // A child that has just ended gets the note with its next assignment.
    await Promise.allSettled(children.map(([, id]) => getExternalWorkflowHandle(id).signal(told, sent.text)));
  });
  setDefaultSignalHandler((name) => {
    if (hearsSignals()) refuseSignal(run, name, 'A run takes approve, reject, answer and tell.');
  });
}

/** Holds no worker, however long it takes. */
async function waitFor(run: TrackedRun, waitingFor: WaitingFor): Promise<void> {
  Object.assign(run, { waitingFor, status: 'waiting', answers: {} });
  writeProgress(run);
  await condition(() => !run.waitingFor);
}

export async function ask(run: TrackedRun, waitingFor: WaitingFor): Promise<Record<string, unknown>> {
  await waitFor(run, waitingFor);
  return run.answers;
}

/** Lets time pass. Meanwhile a person may reply to `question`, which cuts the pause short. */
export async function pause(run: TrackedRun, seconds: number, question: WaitingFor | undefined): Promise<void> {
  if (run.approvals.length) return;
  Object.assign(run, { waitingFor: question ?? null, status: question ? 'waiting' : 'running' });
  writeProgress(run);
  await condition(() => run.approvals.length > 0, seconds * 1000, { summary: 'Until the next look' });
}

export async function recordApprovals(run: TrackedRun): Promise<Ending | undefined> {
  for (let [given] = run.approvals; given; [given] = run.approvals) {
    const summary = `Record the ${given.approved ? 'approval' : 'rejection'}`;
    const { ending } = await advance(run, act(summary).recordVerdict, given);
    run.approvals.shift();
    if (ending) return ending;
  }
  return undefined;
}

/** Waits for the approval that the last activity asked for, if it asked for one. */
export async function seekApproval(run: TrackedRun): Promise<Ending | undefined> {
  if (!run.last.waitingFor) return run.last.ending;
  await waitFor(run, run.last.waitingFor);
  return recordApprovals(run);
}

/** Repeats an activity until it asks for no approval: a gate may be raised while a person makes up their mind. */
export async function untilApproved(run: TrackedRun, attempt: () => Promise<Step>): Promise<Ending | undefined> {
  for (;;) {
    const { waitingFor } = await attempt();
    const ending = await seekApproval(run);
    if (ending || !waitingFor) return ending;
  }
}
