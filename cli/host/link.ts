import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { markFolder, refuseNewerFormat } from '../../activities/store/format.js';
import { requireSpace } from '../../activities/store/space.js';
import { PACKAGE_ROOT } from '../../activities/workspace/package-root.js';
import { say } from '../terminal/print.js';
import { dial, type HostFiles, listen, locateHostFiles, type Notice, type Order, send } from './protocol.js';
import { findTemporalCli, installTemporalCli } from './temporal-cli.js';

const START_SECONDS = 120;
const LEAVE_SECONDS = 10;

export interface HostOptions {
  workspaceFile: string;
  workspaceName: string;
  /** A host for reading starts no worker, so that no run goes on under a passing shell's settings. */
  purpose: 'read' | 'work';
}

/** A command's hold on the host, which stays up while any is held. */
export class Link {
  readonly closed: Promise<void>;
  private readonly notices: Notice[] = [];
  private wake = () => {};

  constructor(
    private readonly socket: Socket,
    private readonly pid: number,
  ) {
    listen<Notice>(socket, (notice) => {
      this.notices.push(notice);
      this.wake();
    });
    this.closed = new Promise((resolve) => socket.on('close', () => resolve()));
  }

  heard<Kind extends Notice['kind']>(kind: Kind) {
    return this.notices.find((notice): notice is Extract<Notice, { kind: Kind }> => notice.kind === kind);
  }

  /** Waits for a notice. Gives nothing if the host goes first, and throws if it could not start. */
  async hear<Kind extends Notice['kind']>(kind: Kind) {
    while (!this.heard(kind) && !this.socket.closed) {
      const next = new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      await Promise.race([next, this.closed]);
    }
    const failure = this.heard('failed');
    if (failure) throw new Error(failure.message);
    return this.heard(kind);
  }

  get isLost(): boolean {
    return this.socket.closed;
  }

  order(order: Order): void {
    send(this.socket, order);
  }

  /** Ends the host, and waits until it has gone. */
  async end(order: 'stop' | 'make-way'): Promise<void> {
    this.order(order);
    const lastResort = setTimeout(() => process.kill(this.pid, 'SIGKILL'), LEAVE_SECONDS * 1000);
    await this.closed;
    clearTimeout(lastResort);
  }

  release(): void {
    this.socket.destroy();
  }
}

async function spawnHost(files: HostFiles, options: HostOptions): Promise<ChildProcess> {
  if (!findTemporalCli()) {
    say('Installing the Temporal CLI, once for this machine.');
    await installTemporalCli();
  }
  mkdirSync(files.folder, { recursive: true });
  await markFolder(files.home);
  const log = openSync(files.hostLog, 'w');
  const program = join(PACKAGE_ROOT, 'dist/bundled/host/main.js');
  // The host is always reached the same way, whatever this shell has set for some other cluster.
  const variables = Object.entries(process.env).filter(([name]) => !/^TEMPORAL_|^FIELDWORK_TASK_QUEUE$/.test(name));
  const child = spawn(process.execPath, [program, options.workspaceFile, options.workspaceName, options.purpose], {
    cwd: '/',
    detached: true,
    env: Object.fromEntries(variables),
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  child.unref();
  return child;
}

/** A link to the workspace's host, if one is running. */
export async function findHost(workspaceFile: string): Promise<Link | undefined> {
  const host = await dial(locateHostFiles(workspaceFile));
  return host && new Link(host.socket, host.pid);
}

/** A link to the workspace's host, which is started if need be, once its server is up. */
export async function reachHost(options: HostOptions) {
  const files = locateHostFiles(options.workspaceFile);
  refuseNewerFormat(files.home);
  let deadline = Date.now() + START_SECONDS * 1000;
  let child: ChildProcess | undefined;
  while (Date.now() < deadline) {
    const link = await findHost(options.workspaceFile);
    const ready = await link?.hear('ready');
    if (link && ready) return { link, ready };
    if (child?.exitCode) {
      // On a full disk it could not have written why.
      requireSpace(files.home);
      throw new Error(readFileSync(files.hostLog, 'utf8').trim());
    }
    // Ours may have been killed, or have given way to a host that then left.
    if (!child || child.exitCode === 0 || child.signalCode) {
      const began = Date.now();
      child = await spawnHost(files, options);
      // That may have installed Temporal's CLI, which takes as long as the network needs.
      deadline += Date.now() - began;
    }
    await sleep(25);
  }
  throw new Error(`The host did not start within ${START_SECONDS} seconds. See ${files.hostLog}.`);
}
