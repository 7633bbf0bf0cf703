import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { startServer } from '../dist/cli/host/server.js';
import { connect } from '../dist/client.js';
import { startEndpoint } from '../test/support/endpoint.js';

/** A Temporal server as the embedded host starts it, for as long as `work` takes. */
export async function withServer(folder, work) {
  const server = await startServer({ database: join(folder, 'temporal.db'), ui: false });
  return work(server.address).finally(server.stop);
}

/** Forks a worker, and waits for its word that it polls. */
export async function forkWorker(program, args, env) {
  const child = fork(new URL(program, import.meta.url), args, { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  const next = async () => {
    const [message] = await Promise.race([once(child, 'message'), exited]);
    if (!child.connected) throw new Error(`${program} has exited.`);
    return message;
  };
  await next();
  return {
    pid: child.pid,
    usage: () => child.send('usage') && next(),
    stop: () => child.kill('SIGKILL') && exited,
  };
}

export function requireWholeRun(result) {
  const open = result.sites.filter(({ outcome }) => outcome === 'open');
  // With no model to judge it, a place that only a hint found stays open.
  const leavesHints =
    result.status === 'needs-attention' && open.length > 0 && open.every(({ basis }) => basis === 'hint');
  if (result.status === 'succeeded' || leavesHints) return result;
  throw new Error(`${result.runId} ended as ${result.status}: ${result.summary} ${JSON.stringify(open)}`);
}

/** A worker for a pipeline, a client and, if there is a `script`, a model that follows it; all for the time of `work`. */
export async function withService({ address, pipeline, script }, work) {
  const endpoint = script && (await startEndpoint(script));
  const env = {
    TEMPORAL_ADDRESS: address,
    FIELDWORK_TASK_QUEUE: randomUUID(),
    FIELDWORK_LOG: 'error',
    ...endpoint?.env,
  };
  const fieldwork = await connect({ env, workerSeconds: 60 });
  const worker = await forkWorker('./worker.mjs', [pipeline.file].flat(), env);

  /** Carries a request out, and gives its result with what was sent to the model meanwhile. */
  async function run(request) {
    const { runId } = await fieldwork.start({ workspace: pipeline.workspace, request, key: randomUUID() });
    const result = requireWholeRun(await fieldwork.temporal.workflow.result(runId));
    return { result, requests: endpoint?.requests.splice(0) ?? [] };
  }

  try {
    return await work({ fieldwork, worker, endpoint, run });
  } finally {
    await Promise.all([worker.stop(), fieldwork.close(), endpoint?.stop()]);
  }
}
