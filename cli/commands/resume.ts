import type { Options } from '../invocation/options.js';
import { conclude, follow } from '../session/follow.js';
import { withRun } from '../session/open.js';
import { say } from '../terminal/print.js';

export default function resume(run: string, options: Options): Promise<number> {
  return withRun(run, options, async (session, runId) => {
    await session.needWorker({ ownSettings: true, run: runId });
    const { joined } = await session.use((fieldwork) =>
      fieldwork.resume(runId, { unattended: options.yes, memo: session.memo }),
    );
    say(`${joined ? 'Joined' : 'Resumed'} ${runId}`);
    return conclude(await follow(session, runId, options), options);
  });
}
