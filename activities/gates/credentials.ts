import type { Step } from '../../contracts/activities.js';
import type { Command } from '../../contracts/command.js';
import type { Commits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { applyGates, gatesThatHold } from './gates.js';

/** A gate keeps a command from running. A specialist gets this as its tool's result; an activity returns `step`. */
export class Withheld extends Error {
  constructor(readonly step: Partial<Step>) {
    super(
      'That command has credentials, and may run your edits only once a person has approved them. Finish without it.',
    );
  }
}

/** Rejects if a gate stands between commands with credentials and that version of a model's code. */
export async function permit(
  run: Run<'sites' | 'decisions' | 'change' | 'people'>,
  written: string | undefined,
  commits: Commits,
  commands: Command[],
): Promise<void> {
  if (!written || !commands.some(({ env, files }) => env?.length || files?.length)) return;
  const gates = (await gatesThatHold(run, written, commits)).filter(({ credentials }) => credentials);
  const step = await applyGates(run, gates, written);
  if (step.ending || step.waitingFor) throw new Withheld(step);
}

/** An activity that runs commands, and stops where a gate withholds one. It is called again after the approval. */
export const unlessWithheld =
  <Input extends unknown[]>(work: (run: Run, ...input: Input) => Promise<Partial<Step>>) =>
  (run: Run, ...input: Input): Promise<Partial<Step>> =>
    work(run, ...input).catch((error) => (error instanceof Withheld ? error.step : Promise.reject(error)));
