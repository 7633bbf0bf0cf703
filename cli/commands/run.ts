import { readTemplates } from '../../activities/workspace/index.js';
import type { StartOptions } from '../../client.js';
import { BadInput } from '../../contracts/bad-input.js';
import type { Question, Result } from '../../contracts/result.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { chooseExitStatus, INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { readRequests } from '../requests/index.js';
import { runBatch } from '../session/batch.js';
import { conclude, follow } from '../session/follow.js';
import { withSession } from '../session/open.js';
import type { Session } from '../session/session.js';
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

export default async function run(words: string[], options: RunOptions): Promise<number> {
  const { workspace, folder } = await openNamedWorkspace(options);
  const templates = await readTemplates(folder, TEMPLATES);
  const asker = canAsk(options) ? askOrLeave : undefined;
  const { requests, batch, source, notes = [] } = await readRequests(words.join(' '), templates, asker);
  for (const note of notes) say(note, 'yellow');
  const start = { workspace: workspace.name, unattended: options.yes, dryRun: options.dryRun };

  return withSession(options, 'work', async (session) => {
    await session.needWorker({ ownSettings: true });
    const [request] = requests;
    if (request && !batch) return conclude(await runOne(session, { ...start, request }, source, options), options);
    const results = await runBatch(session, { ...start, requests }, options);
    if (options.json) printJson(results);
    else printBatch(results, options);
    return chooseExitStatus(results);
  });
}
