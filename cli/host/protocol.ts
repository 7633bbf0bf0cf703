import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Settings } from '../../contracts/settings.js';
import { WORKFLOW_BUNDLE } from '../../worker/bundle.js';
import { VERSION } from '../invocation/version.js';

/*
 * A command holds a loopback connection to the host for as long as it needs it, and each side writes lines of JSON.
 * The kernel closes the connection when either dies, so neither has to guess from timestamps that the other is there.
 */

/** `work` starts the worker, and `keep` says that the sender is `dev`. `stop` and `make-way` end the host; only after `stop` do other commands give up. */
export type Order = 'work' | 'keep' | 'stop' | 'make-way';

export interface Identity {
  build: string;
  /** A digest of what the worker is, or would be, started with. */
  settings: string;
  model: string | undefined;
}

export type Notice =
  | ({ kind: 'ready'; address: string; uiUrl: string | undefined; working: boolean; isKept?: boolean } & Identity)
  | { kind: 'working' }
  | { kind: 'failed'; message: string }
  | { kind: 'leaving'; order?: Order };

export function identifyHost(workspaceName: string, settings: Settings): Identity {
  const { model, sandbox, callsAtOnce, callsPerMinute, checksAtOnce, committer } = settings;
  const builtAt = statSync(WORKFLOW_BUNDLE).mtimeMs;
  return {
    build: `${VERSION} ${builtAt}`,
    settings: createHash('sha256')
      .update(JSON.stringify([workspaceName, model, sandbox, callsAtOnce, callsPerMinute, checksAtOnce, committer]))
      .digest('hex'),
    model: model?.name,
  };
}

/** Where a workspace's host keeps its files. Two workspace files in one folder have a host each. */
export function locateHostFiles(workspaceFile: string) {
  const home = join(realpathSync(dirname(workspaceFile)), '.fieldwork');
  const folder = join(home, 'hosts', basename(workspaceFile));
  return {
    home,
    folder,
    record: join(folder, 'host.json'),
    database: join(folder, 'temporal.db'),
    ports: join(folder, 'ports.json'),
    hostLog: join(folder, 'host.log'),
    workerLog: join(folder, 'worker.log'),
  };
}
export type HostFiles = ReturnType<typeof locateHostFiles>;

export interface HostRecord {
  pid: number;
  port: number;
  folder: string;
}

/** The record of a host that is alive. One that was copied here along with the workspace does not count. */
export function readRecord(files: HostFiles): HostRecord | undefined {
  try {
    const record: HostRecord = JSON.parse(readFileSync(files.record, 'utf8'));
    process.kill(record.pid, 0);
    return record.folder === files.folder ? record : undefined;
  } catch {
    return undefined;
  }
}

/** A connection to the workspace's host, if it has one. */
export async function dial(files: HostFiles): Promise<{ socket: Socket; pid: number } | undefined> {
  const record = readRecord(files);
  if (!record) return undefined;
  // An error is followed by `close`, which is what both sides act on.
  const socket = connect(record.port, '127.0.0.1').on('error', () => {});
  return once(socket, 'connect').then(
    () => ({ socket, pid: record.pid }),
    () => undefined,
  );
}

export const send = (socket: Socket, message: Order | Notice) => socket.write(`${JSON.stringify(message)}\n`);

/** Calls `receive` with each message. A peer that speaks something else is hung up on. */
export function listen<Message extends Order | Notice>(socket: Socket, receive: (message: Message) => void): void {
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => {
      try {
        receive(JSON.parse(line));
      } catch {
        socket.destroy();
      }
    });
}
