import { join } from 'node:path';
import { connect, type Fieldwork } from '../../client.js';
import { startWorker } from '../../worker.js';
import { startServer } from '../host/index.js';

/** The worker is known to be there, so only a very busy machine makes it slow. */
const WORKER_SECONDS = 90;

/** Serves some workspaces from a server that keeps its runs in memory, whatever cluster this shell has set. */
export async function withOwnService<Value>(
  workspaces: string[],
  scratch: string,
  body: (fieldwork: Fieldwork) => Promise<Value>,
): Promise<Value> {
  const server = await startServer({ ui: false });
  try {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|FIELDWORK_DEPLOYMENT$)/.test(name));
    const env = { ...Object.fromEntries(inherited), TEMPORAL_ADDRESS: server.address, FIELDWORK_GRACE: '0' };
    const worker = await startWorker({ workspaces, env, logFile: join(scratch, 'worker.log') });
    try {
      const fieldwork = await connect({ env, workerSeconds: WORKER_SECONDS });
      // A client waits out the loss of a worker, and here no other will come.
      const lost = worker.done.then(() => Promise.reject(new Error('The worker stopped during the evaluation.')));
      return await Promise.race([body(fieldwork), lost]).finally(() => fieldwork.close());
    } finally {
      await worker.stop();
    }
  } finally {
    await server.stop();
  }
}
