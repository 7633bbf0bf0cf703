/**
 * Spares a remote store the pushes of steps that only compute. The worker keeps their checkpoints, and sends them with
 * the next step that must be shared. A worker that lacks them takes the same steps again, as a retry would.
 */
import type { Assignment, RunRef, Step } from '../contracts/activities.js';
import { BadInput } from '../contracts/bad-input.js';
import type { COMPUTING } from './computing.js';
import type { ActivityContext } from './state/pinned.js';
import { openRun, type Run } from './state/run.js';

type Outcome = Step & { assignments?: Assignment[] };
type Compute = (name: keyof typeof COMPUTING, run: Run, input: unknown[]) => Promise<unknown>;

/** A person or a specialist takes it from here, and neither can take steps again. */
const isHandedOver = ({ ending, waitingFor, assignments }: Outcome) =>
  Boolean(ending || waitingFor || assignments?.length);

export const isAhead = (outcome: unknown) => Boolean((outcome as Partial<Step> | undefined)?.ahead);

/** Marks an outcome as this worker's alone. `taken` is the step that made it; with none, it changed nothing. */
export function holdBack<Out extends Outcome>(outcome: Out, ref: RunRef, ...taken: [string, ...unknown[]][]): Out {
  if (isHandedOver(outcome)) return outcome;
  const ahead = { checkpoint: outcome.checkpoint, steps: [...(ref.ahead?.steps ?? []), ...taken] };
  return { ...outcome, checkpoint: ref.checkpoint, ahead };
}

/** Opens a run at its latest checkpoint, which is made again if another worker has kept it. */
export async function openLatest(around: ActivityContext, { ahead, ...ref }: RunRef, compute: Compute): Promise<Run> {
  if (ahead && around.store.has(ahead.checkpoint)) return openRun(around, { ...ref, checkpoint: ahead.checkpoint });
  let run = await openRun(around, ref);
  for (const [name, ...input] of ahead?.steps ?? []) {
    const outcome = (await compute(name as keyof typeof COMPUTING, run, input)) as Outcome;
    if (isHandedOver(outcome)) {
      throw new BadInput(
        `Two workers disagree about run ${ref.id}. Give all the same version, and \`fieldwork resume ${ref.id}\` goes on.`,
      );
    }
    run = await openRun(around, { ...ref, checkpoint: outcome.checkpoint });
  }
  return run;
}
