import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { runCommand } from '../../../activities/checks/index.js';
import { command, pipeline } from './pipeline.js';

const patiently = { timeout: 30_000, interval: 100 };

/** A command with three sleepers, one in a session of its own, and a way to count those that are alive. */
function sleepers() {
  const sleep = `sleep 200.${randomInt(1e9)}`;
  const apart = `python3 -c 'import os, sys; os.setsid(); os.execvp("sleep", sys.argv[1:])' ${sleep}`;
  const all = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return {
    sleep,
    line: `trap '' TERM; (${sleep} &); ${apart} & echo started; ${sleep}`,
    alive: () => all().filter((args) => args.trim() === sleep).length,
  };
}

/** What must hold of a command's processes, confined or not. */
export function itEndsEveryProcess(sandbox) {
  const newContext = () => pipeline({ app: { a: '' } }, { sandbox });

  it('ends every process at the time limit', async () => {
    const { line, alive } = sleepers();
    const run = await runCommand(newContext(), command(line, { timeout: 1.5 }));
    expect(run).toMatchObject({ passed: false, timedOut: true, stdout: 'started\n' });
    expect(run.log).toContain('"timeout" of 1.5 s');
    await expect.poll(alive, patiently).toBe(0);
  });

  it('ends every process of a command that exits at the death of its first', async () => {
    const { sleep, alive } = sleepers();
    const spawning =
      'import os, subprocess, sys; [subprocess.Popen(sys.argv[1:], start_new_session=True) for _ in range(60)]; os.wait(); os._exit(0)';
    // The command's exit races with the killing, so one try would often pass by luck.
    for (let tries = 0; tries < 15; tries++) {
      const cancel = new AbortController();
      const line = `exec python3 -c '${spawning}' ${sleep}`;
      const run = runCommand({ ...newContext(), signal: cancel.signal }, command(line));
      await expect.poll(alive, patiently).toBe(60);
      cancel.abort(new Error('Cancelled'));
      await expect(run).rejects.toThrow('Cancelled');
      await expect.poll(alive, patiently).toBe(0);
    }
  });

  it('ends every process when it is cancelled', async () => {
    const { line, alive } = sleepers();
    const cancel = new AbortController();
    const run = runCommand({ ...newContext(), signal: cancel.signal }, command(line));
    await expect.poll(alive, patiently).toBe(3);
    cancel.abort(new Error('Cancelled'));
    await expect(run).rejects.toThrow('Cancelled');
    await expect.poll(alive, patiently).toBe(0);
  });

  it('ends what a finished command left running', async () => {
    const { sleep, alive } = sleepers();
    expect((await runCommand(newContext(), command(`${sleep} &`))).passed).toBe(true);
    await expect.poll(alive, patiently).toBe(0);
  });

  it('ends every process when the worker is killed, and frees its slot', async () => {
    const { line, alive } = sleepers();
    const context = newContext();
    const script = join(context.folder, 'worker.mjs');
    const source = fileURLToPath(new URL('../../../activities/checks/index.ts', import.meta.url));
    writeFileSync(
      script,
      `const { runnerImport } = await import(${JSON.stringify(import.meta.resolve('vite'))});
       const { module } = await runnerImport(${JSON.stringify(source)});
       const context = { ...${JSON.stringify(context)}, bases: [], trees: [], signal: new AbortController().signal };
       await module.runCommand(context, ${JSON.stringify(command(line))});`,
    );
    const worker = spawn(process.execPath, [script], { stdio: 'inherit' });
    try {
      await expect.poll(alive, patiently).toBe(3);
    } finally {
      worker.kill('SIGKILL');
    }
    await expect.poll(alive, patiently).toBe(0);
    const inFirstSlot = command('echo "$FIELDWORK_REPOS" | grep checkouts/1/');
    await expect.poll(async () => (await runCommand(context, inFirstSlot)).passed, patiently).toBe(true);
  });
}
