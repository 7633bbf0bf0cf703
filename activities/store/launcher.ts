/**
 * Starts git from a small process that is kept for that. To start a program, Node copies the tables of all its memory
 * and blocks its thread meanwhile: in a worker that costs several times what a short git command does.
 */
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

export interface Launch {
  argv: string[];
  env: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** It gets a process group of its own, and on descriptor 3 a pipe that closes with no line if it is to be ended. */
  isTethered?: boolean;
}

/** An order with no launch ends the program. */
type Order = { id: number; launch?: Launch };
type News = { stream: 'stdout' | 'stderr'; chunk: Buffer } | { status: number | null } | { error: string };

/** All that the launcher does. It is started from this function's text, so it can use nothing from outside it. */
function serve(start: typeof spawn) {
  process.title = 'fieldwork: starts git';
  const endings = new Map<number, () => void>();
  process.on('disconnect', () => process.exit());
  process.on('message', ({ id, launch }: Order) => {
    if (!launch) return endings.get(id)?.();
    const tell = (news: News) => process.send?.({ id, news }, undefined, undefined, () => {});
    try {
      const { argv, env, input, isTethered } = launch;
      const options = { env, detached: isTethered, stdio: Array(isTethered ? 4 : 3).fill('pipe') };
      const child = start(argv[0] as string, argv.slice(1), options) as ChildProcessWithoutNullStreams;
      child.on('error', ({ message }) => tell({ error: message }));
      const tether = (child.stdio[3] as Writable | undefined)?.on('error', () => {});
      endings.set(id, () => {
        child.kill();
        tether?.destroy();
      });
      for (const stream of ['stdout', 'stderr'] as const) child[stream].on('data', (chunk) => tell({ stream, chunk }));
      child.on('exit', () => tether?.end('\n'));
      child.on('close', (status) => {
        endings.delete(id);
        tell({ status });
      });
      // Git may exit before it has read its input; its status then tells why.
      child.stdin.on('error', () => {}).end(input);
    } catch (error) {
      tell({ error: (error as Error).message });
    }
  });
}

interface Launcher {
  child: ChildProcess;
  listeners: Map<number, (news: News) => void>;
}

let current: Launcher | undefined;
let lastId = 0;

function startLauncher(): Launcher {
  const child = spawn(process.execPath, ['-e', `(${serve})(require('node:child_process').spawn)`], {
    cwd: '/',
    env: { ...process.env, NODE_OPTIONS: '' },
    // Out of reach of a terminal's Ctrl-C, after which a worker still finishes its activities. It ends with its parent.
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  const launcher: Launcher = { child, listeners: new Map() };
  const giveUp = (error: string) => {
    if (current === launcher) current = undefined;
    for (const listener of launcher.listeners.values()) listener({ error });
  };
  child.on('message', ({ id, news }: { id: number; news: News }) => launcher.listeners.get(id)?.(news));
  child.on('error', ({ message }) => giveUp(message));
  child.on('disconnect', () => giveUp('The process that starts git has ended.'));
  child.unref();
  return launcher;
}

export interface Exit {
  output: Buffer;
  errors: string;
  status: number | null;
}

/** Runs a program until it ends or `signal` aborts. `onOutput` hears that it is alive. */
export async function launch(program: Launch, signal?: AbortSignal, onOutput?: () => void): Promise<Exit> {
  current ??= startLauncher();
  const { child, listeners } = current;
  const id = ++lastId;
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const abort = () => {
    child.send({ id } satisfies Order);
    listeners.get(id)?.({ error: 'Git was stopped.' });
  };
  signal?.addEventListener('abort', abort);
  child.channel?.ref();
  try {
    const status = await new Promise<number | null>((resolve, reject) => {
      listeners.set(id, (news) => {
        if ('error' in news) return reject(new Error(news.error));
        if ('status' in news) return resolve(news.status);
        printed[news.stream].push(news.chunk);
        onOutput?.();
      });
      child.send({ id, launch: program } satisfies Order);
    });
    return { status, output: Buffer.concat(printed.stdout), errors: Buffer.concat(printed.stderr).toString() };
  } finally {
    signal?.removeEventListener('abort', abort);
    listeners.delete(id);
    // An idle launcher keeps no command from exiting.
    if (!listeners.size) child.channel?.unref();
  }
}
