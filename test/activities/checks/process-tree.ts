import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCommand } from '../../../activities/checks/index.js';
import { command, pipeline } from './pipeline.js';

export const patiently = { timeout: 30_000, interval: 100 };

/** A command with three sleepers, one in a session of its own, and a way to count those that are alive. */
export function sleepers() {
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
    const built = new URL('../../../dist/activities/checks/index.js', import.meta.url);
    writeFileSync(
      script,
      `import { runCommand } from ${JSON.stringify(built)};
       const context = { ...${JSON.stringify(context)}, bases: [], trees: [], signal: new AbortController().signal };
       await runCommand(context, ${JSON.stringify(command(line))});`,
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
