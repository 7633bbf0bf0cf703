import type { Fieldwork } from '../../client.js';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { openHostSession } from '../host/index.js';
import type { Options } from '../invocation/options.js';
import type { Session } from './session.js';

async function openClusterSession(): Promise<Session> {
  const { connect } = await import('../../client.js');
  const fieldwork = await connect();
  return {
    memo: {},
    uiUrl: process.env.FIELDWORK_UI_URL?.replace(/\/+$/, ''),
    use: (action) => action(fieldwork),
    // A cluster's workers are its operator's to start. The client says so when there is none.
    needWorker: async () => {},
    close: () => fieldwork.close(),
  };
}

export async function withSession<Value>(
  options: Options,
  purpose: 'read' | 'work',
  body: (session: Session) => Promise<Value>,
): Promise<Value> {
  const session = process.env.TEMPORAL_ADDRESS ? await openClusterSession() : await openHostSession(options, purpose);
  try {
    return await body(session);
  } finally {
    await session.close();
  }
}

async function resolveRunId(fieldwork: Fieldwork, prefix: string): Promise<string> {
  const { fetchLastExecution } = await import('../../client/execution.js');
  if (!prefix) throw new BadInput('RUN is empty. `fieldwork list` shows the runs.');
  if (await fetchLastExecution(fieldwork.temporal, prefix)) return prefix;
  const ids = (await fieldwork.list()).map(({ runId }) => runId);
  const [match, ...others] = ids.filter((id) => id.startsWith(prefix));
  if (!match) {
    throw new BadInput(`There is no run "${prefix}".${didYouMean(prefix, ids)} \`fieldwork list\` shows the runs.`);
  }
  if (others.length) {
    throw new BadInput(`"${prefix}" begins several runs: ${[match, ...others].slice(0, 10).join(', ')}. Type more.`);
  }
  return match;
}

/** A session for a command about one run, which may be named by the start of its id. */
export function withRun<Value>(
  prefix: string,
  options: Options,
  body: (session: Session, runId: string) => Promise<Value>,
): Promise<Value> {
  return withSession(options, 'read', async (session) =>
    body(session, await session.use((fieldwork) => resolveRunId(fieldwork, prefix))),
  );
}
