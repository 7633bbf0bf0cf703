import { diffOfRun, patchOfRun } from '../../activities/result/diff.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { printDiff } from '../terminal/diff.js';
import { say } from '../terminal/print.js';

export default async function diff(run: string, options: Options & { repo?: string }): Promise<void> {
  const { file } = await openNamedWorkspace(options);
  const { runId, checkpoint } = await withRun(run, options, (session, id) =>
    session.use((fieldwork) => fieldwork.status(id)),
  );
  if (checkpoint && options.repo) {
    process.stdout.write(await patchOfRun(file, runId, checkpoint, options.repo));
    return;
  }
  const text = checkpoint ? await diffOfRun(file, runId, checkpoint) : '';
  if (!text) return say(`The run ${runId} has changed nothing.`);
  const body = text.replace(/\n$/, '');
  // A program that reads the diff needs it exactly, carriage returns and all.
  if (!process.stdout.isTTY) process.stdout.write(`${body}\n`);
  else printDiff(body);
}
