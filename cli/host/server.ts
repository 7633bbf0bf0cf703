import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pascalCase } from 'change-case';
import getPort, { clearLockedPorts } from 'get-port';
import { z } from 'zod';
import { SEARCH_ATTRIBUTES } from '../../contracts/run.js';
import { findTemporalCli, installTemporalCli } from './temporal-cli.js';

export interface Server {
  address: string;
  uiUrl: string | undefined;
  /** Resolves when the server has gone, for whatever reason. */
  done: Promise<void>;
  stop(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
const START_SECONDS = 90;
const START_TRIES = 3;

/** By default a closed run is deleted after a day, and could then be neither shown nor resumed. */
const RETENTION_SECONDS = 10 * 365 * 86_400;

/** With these and the pragmas, an activity costs less than half as much. */
const SPEED = ['system.enableActivityEagerExecution=true', 'history.transferProcessorMaxPollRPS=1000'];
const PRAGMAS = ['journal_mode=WAL', 'synchronous=NORMAL'];

const SEARCHABLE = Object.entries(SEARCH_ATTRIBUTES).map(([name, type]) => `${name}=${pascalCase(type)}`);

/**
 * Becomes the server, and leaves behind a shell that kills it once standard input closes. The kernel closes that pipe
 * however this process ends, SIGKILL included. SQLite loses nothing that was committed.
 */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@"';

const each = (flag: string, values: string[]) => values.flatMap((value) => [flag, value]);

/** Waits until the server answers for its namespace, and sets the retention of a database that lacks it. */
async function prepare(address: string, isAlive: () => boolean): Promise<void> {
  // Imported only now, so that it loads while the server starts.
  const { Connection } = await import('@temporalio/client');
  const { msToTs } = await import('@temporalio/common/lib/time');
  const deadline = Date.now() + START_SECONDS * 1000;
  while (isAlive()) {
    // A new connection each time: one that was refused backs off for a second or more.
    const connection = Connection.lazy({ address, interceptors: [] });
    try {
      const { workflowService } = connection;
      return await connection.withDeadline(deadline, async () => {
        const { config } = await workflowService.describeNamespace({ namespace: 'default' });
        if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= RETENTION_SECONDS) return;
        const workflowExecutionRetentionTtl = msToTs(RETENTION_SECONDS * 1000);
        await workflowService.updateNamespace({ namespace: 'default', config: { workflowExecutionRetentionTtl } });
      });
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    } finally {
      await connection.close();
    }
  }
  throw new Error('it exited');
}

/**
 * The server makes its tables only if the file is absent, so one that was killed while making them would never start
 * again. A mark stands beside a new database until it has served; no run can be in it before then.
 */
function markIfNew(database: string): string {
  const mark = `${database}.unfinished`;
  if (!existsSync(database)) writeFileSync(mark, '');
  if (existsSync(mark)) for (const end of ['', '-wal', '-shm', '-journal']) rmSync(database + end, { force: true });
  return mark;
}

interface ServerOptions {
  /** Without one, the server keeps its state in memory. */
  database?: string;
  /** Remembers the ports, since links to runs, and the columns that a browser has saved, hold for one address. */
  portsFile?: string;
  ui: boolean;
}

const savedPorts = z.array(z.int().min(1024).max(65_535));

function readPorts(file: string | undefined): number[] {
  try {
    return file ? savedPorts.parse(JSON.parse(readFileSync(file, 'utf8'))) : [];
  } catch {
    return [];
  }
}

/** Starts a Temporal server on loopback: on the ports that it last had, or on others where those are taken. */
export async function startServer(options: ServerOptions, tries = 1): Promise<Server> {
  const { database, portsFile, ui } = options;
  const mark = database && markIfNew(database);
  const program = findTemporalCli() ?? (await installTemporalCli());
  const [lastPort, lastUiPort] = readPorts(portsFile);
  // The library withholds a port that it gave out a moment ago, as it did if this is a second try.
  clearLockedPorts();
  const port = await getPort({ host: LOOPBACK, port: lastPort });
  const uiPort = await getPort({ host: LOOPBACK, port: lastUiPort });
  const args = [
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', `${port}`, '--log-level', 'error'],
    ...(ui ? ['--ui-port', `${uiPort}`] : ['--headless']),
    ...(database ? ['--db-filename', database, ...each('--sqlite-pragma', PRAGMAS)] : []),
    ...each('--dynamic-config-value', SPEED),
    ...each('--search-attribute', SEARCHABLE),
  ];
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', program, ...args], {
    detached: true,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  // The cause comes first, and a long trace of Go's stack after it.
  let firstWords = '';
  child.stderr.on('data', (chunk) => {
    firstWords = `${firstWords}${chunk}`.slice(0, 2000);
  });
  const done = once(child, 'close').then(() => {});
  const stop = () => {
    child.stdin.destroy();
    return done;
  };

  const address = `${LOOPBACK}:${port}`;
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  try {
    await prepare(address, isAlive);
  } catch (error) {
    const hasExited = !isAlive();
    await stop();
    // The server picks free ports and binds them later. It exits if another program has taken one meanwhile.
    if (hasExited && tries < START_TRIES) return startServer(options, tries + 1);
    throw new Error(`The Temporal server (${program}) did not start: ${firstWords.trim() || (error as Error).message}`);
  }
  if (mark) rmSync(mark, { force: true });
  if (portsFile && (port !== lastPort || uiPort !== lastUiPort))
    writeFileSync(portsFile, JSON.stringify([port, uiPort]));
  return { address, uiUrl: ui ? `http://${LOOPBACK}:${uiPort}` : undefined, done, stop };
}
