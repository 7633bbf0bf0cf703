import { templatesOf } from '../../activities/workspace/index.js';
import type { BatchOptions, Progress, StartOptions } from '../../client.js';
import { BadInput } from '../../contracts/bad-input.js';
import type { Question, Result } from '../../contracts/result.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { exitStatusOf, INTERRUPTED_EXIT } from '../exit-status.js';
import { conclude, follow } from '../follow.js';
import { commandLine, type Options } from '../options.js';
import { readRequests } from '../requests/index.js';
import { openWorkspaceOf, withSession } from '../session.js';
import type { Session } from '../session-interface.js';
import { printJson, say } from '../terminal/print.js';
import { ask, canAsk } from '../terminal/prompts.js';
import { printBatch } from '../terminal/report.js';

interface RunOptions extends Options {
  dryRun?: boolean;
}

const askOrLeave = async (question: Question) => (await ask(question)) ?? process.exit(INTERRUPTED_EXIT);

async function runOne(session: Session, start: StartOptions, source: string, options: Options): Promise<Result> {
  const { runId, joined } = await session.use((fieldwork) => fieldwork.start({ ...start, memo: session.memo }));
  say(`${joined ? 'Joined' : 'Started'} ${runId}`);
  if (joined) await session.needWorker({ run: runId });
  // The worker names the key that is wrong, but only this command knows the file.
  return follow(session, runId, options).catch((error) => {
    throw error instanceof BadInput ? new BadInput(`${source}: ${error.message}`) : error;
  });
}

/** Says each run as it starts, and serves at the terminal whichever waits for a person. */
async function runBatch(session: Session, start: BatchOptions, options: Options): Promise<Result[]> {
  const batch = await session.use((fieldwork) => fieldwork.startBatch({ ...start, memo: session.memo }));
  say(`Started ${batch.batchId}, with ${batch.runs.length} runs`);
  const said = new Set<string>();
  function onProgress(active: Progress[]) {
    for (const { runId } of active.filter((run) => !said.has(run.runId))) say(`  ${said.add(runId).size}. ${runId}`);
  }
  function leave() {
    say(`\nThe batch goes on. The same command rejoins it.\n  ${commandLine(options, 'list')}  # see its runs`);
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

export default async function run(words: string[], options: RunOptions): Promise<number> {
  const { workspace, folder } = await openWorkspaceOf(options);
  const templates = await templatesOf(folder, TEMPLATES);
  const asker = canAsk(options) ? askOrLeave : undefined;
  const { requests, batch, source } = await readRequests(words.join(' '), templates, asker);
  const start = { workspace: workspace.name, unattended: options.yes, dryRun: options.dryRun };

  return withSession(options, 'work', async (session) => {
    await session.needWorker({ ownSettings: true });
    const [request] = requests;
    if (request && !batch) return conclude(await runOne(session, { ...start, request }, source, options), options);
    const results = await runBatch(session, { ...start, requests }, options);
    if (options.json) printJson(results);
    else printBatch(results, options);
    return exitStatusOf(results);
  });
}
