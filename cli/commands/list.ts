import type { Options } from '../invocation/options.js';
import { withSession } from '../session/open.js';
import { findScope } from '../session/scope.js';
import { print, printJson, table } from '../terminal/print.js';

/** Swedish writes local time as 2027-01-04 09:00. */
const LOCAL_TIME = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' });

export default async function list(options: Options): Promise<void> {
  const workspace = await findScope(options);
  const runs = await withSession(options, 'read', (session) =>
    session.use((fieldwork) => fieldwork.list({ workspace })),
  );
  if (options.json) return printJson(runs);
  if (!runs.length) return print('There are no runs yet.');
  const rows = runs.map(({ runId, status, waitingFor, startedAt, title }) => [
    runId,
    waitingFor ? `waiting for ${waitingFor.kind}` : status,
    LOCAL_TIME.format(startedAt),
    title,
  ]);
  print(table([['RUN', 'STATUS', 'STARTED', 'REQUEST'], ...rows]).join('\n'));
}
