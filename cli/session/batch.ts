import type { BatchOptions, Progress } from '../../client.js';
import { describeOutage } from '../../contracts/outage.js';
import type { Result } from '../../contracts/result.js';
import { INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { say } from '../terminal/print.js';
import { canAsk } from '../terminal/prompts.js';
import { follow } from './follow.js';
import type { Session } from './session.js';
import { sayWebLink } from './web-link.js';

/** Says each run as it starts, and serves at the terminal whichever waits for a person. */
export async function runBatch(session: Session, start: BatchOptions, options: Options): Promise<Result[]> {
  const batch = await session.use((fieldwork) => fieldwork.startBatch({ ...start, memo: session.memo }));
  say(`Started ${batch.batchId}, with ${batch.runs.length} runs`);
  await sayWebLink(session, batch.batchId);
  const said = new Set<string>();
  const warned = new Set<string>();
  function onProgress(active: Progress[]) {
    for (const { runId } of active.filter((run) => !said.has(run.runId))) say(`  ${said.add(runId).size}. ${runId}`);
    for (const { runId, outage } of active) {
      const warning = outage && `  ${runId}: ${describeOutage(outage)}`;
      if (warning && !warned.has(warning)) say(warning, 'yellow');
      if (warning) warned.add(warning);
    }
  }
  function leave() {
    say(`\nThe batch goes on. The same command rejoins it.\n  ${formatCommand(options, 'list')}  # see its runs`);
    process.exit(INTERRUPTED_EXIT);
  }
  const until = options.detach ? 'taken' : 'waiting';
  for (;;) {
    process.once('SIGINT', leave);
    const results = await session
      .use((fieldwork) => fieldwork.waitForBatch(batch, { until, onProgress }))
      .finally(() => process.off('SIGINT', leave));
    const waiting = results.find(({ waitingFor }) => waitingFor);
    if (!waiting || options.detach || !canAsk(options) || (await follow(session, waiting.runId, options)).waitingFor)
      return results;
  }
}
