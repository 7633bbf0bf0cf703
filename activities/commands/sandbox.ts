import { BadInput } from '../../contracts/bad-input.js';
import { sandboxProblem } from '../checks/index.js';
import type { ActivityContext } from '../state/pinned.js';

/** Whether commands are confined. Code that a model wrote never runs unconfined unless the machine's owner says so. */
export async function isConfined({ settings, live }: Pick<ActivityContext, 'settings' | 'live'>): Promise<boolean> {
  if (!settings.sandbox) return false;
  const problem = await sandboxProblem();
  if (problem && settings.model) {
    throw new BadInput(
      `${live.file}: its commands would run code that a model wrote, and there is no sandbox: ${problem} ` +
        'To run them unconfined, set FIELDWORK_SANDBOX=off.',
    );
  }
  return !problem;
}
