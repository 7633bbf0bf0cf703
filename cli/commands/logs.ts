import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { print, printJson, say } from '../terminal/print.js';

export default async function logs(run: string, check: string | undefined, options: Options): Promise<void> {
  const { file: workspaceFile } = await openNamedWorkspace(options);
  const found = await withRun(run, options, (session, runId) =>
    session.use((fieldwork) => fieldwork.logs(runId, { check, workspaceFile })),
  );
  if (options.json) return printJson(found);
  if (!found.length) return say('No check has run.');
  for (const { check: key, outcome, text } of found) {
    // One log alone is printed bare, for a file or a pipe.
    (found.length > 1 ? print : say)(`==> ${key}: ${outcome}${text ? '' : ', and printed nothing'}`, 'bold');
    if (text) print(text.replace(/\n$/, ''));
  }
}
