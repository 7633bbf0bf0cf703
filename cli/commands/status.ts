import type { Options } from '../invocation/options.js';
import { conclude, follow } from '../session/follow.js';
import { withRun } from '../session/open.js';
import { sayWebLink } from '../session/web-link.js';
import { say } from '../terminal/print.js';

export default function status(run: string, options: Options & { wait?: boolean }): Promise<number> {
  return withRun(run, options, async (session, runId) => {
    const result = await session.use((fieldwork) => fieldwork.status(runId));
    if (options.wait && (result.status === 'running' || result.status === 'waiting')) {
      await session.needWorker({ run: runId });
      say(`Joined ${runId}`);
      return conclude(await follow(session, runId, options), options);
    }
    const exitStatus = conclude(result, options);
    await sayWebLink(session, runId);
    return options.wait ? exitStatus : 0;
  });
}
