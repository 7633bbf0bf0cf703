import { BadInput } from '../../contracts/bad-input.js';
import type { Options } from '../invocation/options.js';
import { print, say } from '../terminal/print.js';
import { HostStopped, openHostSession } from './session.js';

export async function dev(options: Options): Promise<void> {
  if (process.env.TEMPORAL_ADDRESS) {
    throw new BadInput('`fieldwork dev` runs a server of its own. Unset TEMPORAL_ADDRESS, or use `fieldwork worker`.');
  }
  const session = await openHostSession(options, 'work');
  process.once('SIGINT', () => {
    say('\nThe host exits once no run needs it.');
    process.exit(0);
  });
  try {
    await session.needWorker({ ownSettings: true });
    await session.use(async (_fieldwork, { link, ready }) => {
      link.order('keep');
      print(`Web UI:  ${ready.uiUrl}\nServer:  ${ready.address}\nModel:   ${ready.model ?? 'none'}`);
      say('Ctrl-C leaves.');
      await link.closed;
      // The session answers this by starting the host again, unless it was stopped on purpose.
      throw new Error('The host keeps exiting. Its log is in .fieldwork/hosts.');
    });
  } catch (error) {
    if (!(error instanceof HostStopped)) throw error;
    say('The host was stopped.');
  } finally {
    await session.close();
  }
}
