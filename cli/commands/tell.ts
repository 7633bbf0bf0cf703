import type { Options } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { print } from '../terminal/print.js';

export default function tell(run: string, words: string[], options: Options & { to?: string }): Promise<void> {
  return withRun(run, options, async (session, runId) => {
    await session.needWorker({});
    await session.use((fieldwork) => fieldwork.tell(runId, { text: words.join(' '), to: options.to }));
    print(`Told ${options.to ?? 'every specialist'} in ${runId}.`);
  });
}
