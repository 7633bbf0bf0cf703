/** The embedded host: a detached process that holds one workspace's Temporal server and worker. */
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { requireSpace } from '../../activities/store/space.js';
import { readSettings } from '../../contracts/settings.js';
import {
  dial,
  type HostRecord,
  identifyHost,
  listen,
  locateHostFiles,
  type Notice,
  type Order,
  readRecord,
  send,
} from './protocol.js';
import { type Server, startServer } from './server.js';
import { isWorkLeft } from './work-left.js';

const IDLE_SECONDS = 10;
const WORKER_STOP_SECONDS = 4;
const SERVER_LOSS_SECONDS = 1;

const [workspaceFile = '', workspaceName = '', purpose] = process.argv.slice(2);
const files = locateHostFiles(workspaceFile);
const identity = identifyHost(workspaceName, readSettings(process.env));

const clients = new Set<Socket>();
/** Those of the clients that keep the web UI up for a person. */
const keepers = new WeakSet<Socket>();
let lastNeeded = Date.now();
let worker: Promise<{ stop(): Promise<void> }> | undefined;
let leaving = false;

/**
 * Two servers on one database hang, so only the process that listens on the recorded port may start one. The lock
 * covers just the look and the record: the listening socket then stands for it, and cannot go stale.
 */
async function claim(): Promise<boolean> {
  const retries = { retries: 100, minTimeout: 50, maxTimeout: 200 };
  const release = await lock(files.record, { realpath: false, stale: 3000, retries });
  try {
    if (await dial(files)) return false;
    const door = createServer(admit).listen(0, '127.0.0.1');
    await once(door, 'listening');
    const record: HostRecord = { pid: process.pid, port: (door.address() as AddressInfo).port, folder: files.folder };
    writeFileSync(files.record, JSON.stringify(record));
    return true;
  } finally {
    await release();
  }
}

const isRecorded = () => readRecord(files)?.pid === process.pid;

async function leave(notice: Notice = { kind: 'leaving' }): Promise<void> {
  if (leaving) return;
  leaving = true;
  for (const client of clients) send(client, notice);
  // A worker cannot hand its work back to a server that has gone, and would only wait for it.
  const serverGone = server.then(({ done }) => done);
  await Promise.race([worker?.then(({ stop }) => stop()), serverGone, sleep(WORKER_STOP_SECONDS * 1000)]).catch(
    () => {},
  );
  await server.then(({ stop }) => stop()).catch(() => {});
  if (isRecorded()) rmSync(files.record);
  process.exit(notice.kind === 'failed' ? 1 : 0);
}

function fail(error: Error): Promise<void> {
  console.error(error.message);
  return leave({ kind: 'failed', message: error.message });
}

async function startWorking({ address }: Server) {
  const { startWorker } = await import('../../worker.js');
  // A person waits for `stop`, so activities are cancelled at once, and retried by the next worker.
  // A deployment is a cluster's: nobody would make this worker's version current here.
  const env = { ...process.env, FIELDWORK_GRACE: '0.5', FIELDWORK_DEPLOYMENT: '' };
  const started = await startWorker({ workspaces: [workspaceFile], env, address, logFile: files.workerLog });
  started.done.catch(console.error).then(() => leave());
  return started;
}

async function obey(client: Socket, order: Order): Promise<void> {
  if (order === 'stop' || order === 'make-way') return leave({ kind: 'leaving', order });
  if (order === 'keep') keepers.add(client);
  if (order !== 'work' || leaving) return;
  requireSpace(files.home);
  worker ??= server.then(startWorking);
  // If it failed because the server was killed, the host leaves for that reason first, and commands start another.
  await worker.catch((error) => sleep(SERVER_LOSS_SECONDS * 1000).then(() => Promise.reject(error)));
  send(client, { kind: 'working' });
}

function admit(client: Socket): void {
  clients.add(client);
  client.on('error', () => {});
  client.on('close', () => {
    clients.delete(client);
    lastNeeded = Date.now();
  });
  listen<Order>(client, (order) => obey(client, order).catch(fail));
  server.then(({ address, uiUrl }) => {
    const working = purpose === 'work' || worker !== undefined;
    const isKept = [...clients].some((each) => keepers.has(each));
    if (!leaving) send(client, { kind: 'ready', address, uiUrl, working, isKept, ...identity });
  }, fail);
}

async function leaveWhenIdle({ address }: Server): Promise<void> {
  const { Client, Connection } = await import('@temporalio/client');
  const temporal = new Client({ connection: Connection.lazy({ address }) });
  // Many looks in a row must find nothing, since one alone can fall between two steps of a run.
  while (isRecorded() && Date.now() - lastNeeded < IDLE_SECONDS * 1000) {
    await sleep(1000);
    // A server that cannot write tells nobody, and its runs only stand still.
    if (worker) requireSpace(files.home);
    const busy = !clients.size && worker && (await isWorkLeft(temporal).catch(() => true));
    if (busy || clients.size) lastNeeded = Date.now();
  }
  await leave();
}

const server: Promise<Server> = claim().then((claimed) => {
  if (!claimed) process.exit(0);
  // The worker's modules load while the server starts. The delay lets it be spawned first, since loading blocks.
  if (purpose === 'work') setTimeout(() => import('../../worker.js').catch(fail), 20);
  return startServer({ database: files.database, portsFile: files.ports, ui: true });
});

// The log may be on a full disk, and the host must still leave in order.
process.stderr.on('error', () => {});
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => leave());
server.then((started) => Promise.race([started.done, leaveWhenIdle(started)])).then(() => leave(), fail);
