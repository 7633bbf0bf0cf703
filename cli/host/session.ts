import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '@temporalio/client';
import type { Fieldwork } from '../../client.js';
import { BadInput } from '../../contracts/bad-input.js';
import { readSettings } from '../../contracts/settings.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { say } from '../terminal/print.js';
import { type HostOptions, type Link, reachHost } from './link.js';
import { type Identity, identifyHost } from './protocol.js';

const TRIES = 20;

/** The worker is known to be there, so only a very busy machine makes it slow. */
const WORKER_SECONDS = 90;

/** How long the command that replaces a host is given to start its own, before others start theirs. */
const MAKE_WAY_SECONDS = 2;

export interface WorkerNeed {
  /** The worker must have this shell's model and sandbox settings. Otherwise one that is at work will do. */
  ownSettings?: boolean;
  /** The run that is to go on. */
  run?: string;
  /** The run that is to end, which takes no model. */
  ending?: string;
}

type Attachment = Awaited<ReturnType<typeof reachHost>> & { connection: Connection; fieldwork: Fieldwork };

export class HostStopped extends Error {
  override readonly message = 'The host was stopped. `fieldwork resume RUN` goes on with an open run.';
}

async function attach(options: HostOptions): Promise<Attachment> {
  // The client's modules load while the host starts. The delay lets it be spawned first, since loading blocks.
  const loading = sleep(20).then(() => Promise.all([import('@temporalio/client'), import('../../client.js')]));
  const [host, [{ Client, Connection }, { connect }]] = await Promise.all([reachHost(options), loading]);
  // No retries in the connection: a server that has gone may come back on another port.
  const connection = Connection.lazy({ address: host.ready.address, interceptors: [] });
  const fieldwork = await connect({ temporal: new Client({ connection }), env: {}, workerSeconds: WORKER_SECONDS });
  return { ...host, connection, fieldwork };
}

/** The runs that would go on now and were started with a model, each with that model's name. */
async function findRunsWithModel({ temporal }: Fieldwork, { run, ending }: WorkerNeed): Promise<Map<string, unknown>> {
  const { fetchLastExecution, readProgress } = await import('../../client/execution.js');
  const found = new Map<string, unknown>();
  for await (const execution of temporal.workflow.list({ query: "ExecutionStatus = 'Running'" })) {
    if (readProgress(execution).status === 'running') found.set(execution.workflowId, execution.memo?.model);
  }
  if (run) found.set(run, (await fetchLastExecution(temporal, run))?.memo?.model);
  return new Map([...found].filter(([runId, model]) => model && runId !== ending));
}

/** A session with the embedded host. It starts the host again if that is lost. */
class HostSession {
  private attachment: Attachment | undefined;
  private need: WorkerNeed | undefined;
  private readonly own: Identity;

  constructor(private readonly options: HostOptions) {
    this.own = identifyHost(options.workspaceName, readSettings(process.env));
  }

  get memo() {
    const model = this.attachment?.ready.model;
    return model ? { model } : {};
  }

  /** The host of a passing command is gone within seconds, and a link to it would be dead. */
  get uiUrl() {
    const ready = this.attachment?.ready;
    return ready?.isKept ? ready.uiUrl : undefined;
  }

  async use<Value>(action: (fieldwork: Fieldwork, host: Attachment) => Promise<Value>): Promise<Value> {
    for (let tries = 1; ; tries++) {
      this.attachment ??= await attach(this.options);
      const { link } = this.attachment;
      try {
        if (this.need && !link.heard('working')) await this.startWorker(this.attachment, this.need);
        if (this.attachment) return await action(this.attachment.fieldwork, this.attachment);
      } catch (error) {
        if (error instanceof BadInput || tries >= TRIES) throw error;
        await this.recover(link, error as Error);
      }
    }
  }

  async needWorker(need: WorkerNeed): Promise<void> {
    this.options.purpose = 'work';
    this.need = need;
    // A worker that is there already is judged again, since another run may need more of it.
    await this.use(async (fieldwork, { ready }) => {
      if (!ready.model) await this.refuseWithoutModel(fieldwork, need);
    });
    // From here on, a host that another command has started will do.
    this.need = { ...need, ownSettings: false };
  }

  async close(): Promise<void> {
    this.attachment?.link.release();
    await this.attachment?.connection.close();
    this.attachment = undefined;
  }

  private async refuseWithoutModel(fieldwork: Fieldwork, need: WorkerNeed): Promise<void> {
    const [first] = await findRunsWithModel(fieldwork, need);
    if (!first) return;
    throw new BadInput(
      `The run ${first[0]} was started with the model ${first[1]}, and FIELDWORK_MODEL is not set here. ` +
        "Set the model's variables and try again, or cancel that run.",
    );
  }

  /** Has the host start its worker, or else makes it give way to a host with this command's settings. */
  private async startWorker({ link, ready, fieldwork }: Attachment, need: WorkerNeed): Promise<void> {
    const { own } = this;
    const lacksModel = !ready.model && own.model && (await findRunsWithModel(fieldwork, need)).size > 0;
    const willDo = ready.settings === own.settings || (ready.working && !need.ownSettings && !lacksModel);
    const keep = ready.build === own.build && willDo;
    if (!(keep ? ready : own).model) await this.refuseWithoutModel(fieldwork, need);
    if (keep) {
      link.order('work');
      if (!(await link.hear('working'))) throw new Error('The host exited while its worker started.');
      return;
    }
    if (ready.working) say('Restarting the host, whose version or settings differ.');
    await link.end('make-way');
    await this.close();
  }

  /** Returns if the action is worth another try. */
  private async recover(link: Link, error: Error): Promise<void> {
    const { isGrpcServiceError, isRetryableError } = await import('@temporalio/client');
    const cause = [error, error.cause].find(isGrpcServiceError);
    if (!cause && !link.isLost && !link.heard('failed')) throw error;
    // A call can fail a moment before word comes that the host is leaving.
    await Promise.race([link.closed, sleep(500)]);
    const failure = link.heard('failed');
    if (failure) throw new Error(failure.message);
    if (link.heard('leaving')) await link.closed;
    if (!link.isLost) {
      if (cause && isRetryableError(cause)) return;
      throw error;
    }
    await this.close();
    const order = link.heard('leaving')?.order;
    if (order === 'stop') throw new HostStopped();
    if (order === 'make-way') await sleep(MAKE_WAY_SECONDS * 1000);
    else say('The host has gone. Starting it again.');
  }
}

export async function openHostSession(options: Options, purpose: 'read' | 'work'): Promise<HostSession> {
  const { file, workspace } = await openNamedWorkspace(options);
  return new HostSession({ workspaceFile: file, workspaceName: workspace.name, purpose });
}
