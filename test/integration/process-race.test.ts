import { expect, it } from 'vitest';
import { runCommand } from '../../activities/checks/index.js';
import { command, pipeline } from '../activities/checks/pipeline.js';
import { patiently, sleepers } from '../activities/checks/process-tree.js';

it.each([false, true])(
  'ends every process of a command that exits at the death of its first, sandbox: %s',
  async (sandbox) => {
    const { sleep, alive } = sleepers();
    const spawning =
      'import os, subprocess, sys; [subprocess.Popen(sys.argv[1:], start_new_session=True) for _ in range(60)]; os.wait(); os._exit(0)';
    // The command's exit races with the killing, so one try would often pass by luck.
    for (let tries = 0; tries < 15; tries++) {
      const cancel = new AbortController();
      const line = `exec python3 -c '${spawning}' ${sleep}`;
      const run = runCommand({ ...pipeline({ app: { a: '' } }, { sandbox }), signal: cancel.signal }, command(line));
      await expect.poll(alive, patiently).toBe(60);
      cancel.abort(new Error('Cancelled'));
      await expect(run).rejects.toThrow('Cancelled');
      await expect.poll(alive, patiently).toBe(0);
    }
  },
);
