import type { Revision } from '../../client.js';
import type { Options } from '../invocation/options.js';
import { conclude, follow } from '../session/follow.js';
import { withRun } from '../session/open.js';
import { say } from '../terminal/print.js';

export default function revise(run: string, words: string[], options: Options & Revision): Promise<number> {
  const { drop, take, skip, yes: unattended } = options;
  return withRun(run, options, async (session, runId) => {
    await session.needWorker({ ownSettings: true });
    const revision = { text: words.join(' ') || undefined, drop, take, skip };
    await session.use((fieldwork) => fieldwork.revise(runId, revision, { unattended, memo: session.memo }));
    say(`Revising ${runId}`);
    return conclude(await follow(session, runId, options), options);
  });
}
