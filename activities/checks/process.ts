import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { boundedOutput } from './output.js';

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Exit {
  /** Null when a signal ended the process. */
  status: number | null;
  timedOut: boolean;
  output: string;
  stdout: string;
}

/** How long the watchdog has to act, and a process that got away may hold the output open. */
const GRACE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs its arguments beside a watchdog that waits on descriptor 3. The worker closes that to end the command, and the
 * system closes it when the worker dies, by SIGKILL too. The watchdog then kills the process group, and first the
 * descendants that have left the group. It stops the command before that: one that exited at a child's death would
 * have the worker kill the group, and so the watchdog, half-way through its list.
 */
const WATCHED = `
( (
  trap '' HUP INT TERM
  read -r _ <&3
  kill -STOP $$
  kill -KILL $(ps -A -o pid= -o ppid= | awk -v root=$$ '
    { parent[$1] = $2 }
    END { for (pid in parent) for (up = parent[pid]; up > 1; up = parent[up]) if (up == root) print pid }') 0
) >/dev/null 2>&1 & )
exec "$@" 3<&-`;

function killGroup(child: ChildProcess) {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // The group has ended already.
  }
}

/** Runs a program to its end or its time limit, and leaves none of its processes behind. */
export async function runProcess({ argv, cwd, env }: Launch, seconds: number, signal: AbortSignal): Promise<Exit> {
  signal.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [output, stdout] = [boundedOutput(), boundedOutput()];
  child.stdout?.on('data', output.add).on('data', stdout.add);
  child.stderr?.on('data', output.add);

  const timers: NodeJS.Timeout[] = [];
  const afterGrace = (action: () => void) => timers.push(setTimeout(action, GRACE_MS));
  const end = () => {
    child.stdio[3]?.destroy();
    afterGrace(() => killGroup(child));
  };
  let timedOut = false;
  const timeOut = () => {
    timedOut = true;
    end();
  };
  const limit = setTimeout(timeOut, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  signal.addEventListener('abort', end);
  child.on('exit', () => {
    clearTimeout(limit);
    killGroup(child);
    afterGrace(() => {
      for (const stream of child.stdio) stream?.destroy();
    });
  });

  try {
    await once(child, 'close');
  } finally {
    signal.removeEventListener('abort', end);
    for (const timer of [limit, ...timers]) clearTimeout(timer);
  }
  signal.throwIfAborted();
  return { status: child.exitCode, timedOut, output: output.text(), stdout: stdout.text() };
}
