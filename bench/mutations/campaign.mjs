/** Runs cases one at a time in a child process, which is started afresh after any fault but a crash. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BAIT } from './bait.mjs';

/** For one case: seconds of CPU, and megabytes of the whole process. */
export const CAPS = { seconds: 5, megabytes: 1024 };

async function startChild(cwd, settings) {
  const child = fork(new URL('./child.mjs', import.meta.url), [JSON.stringify(settings)], {
    cwd,
    env: { [BAIT.variable]: BAIT.value },
    // A small heap is collected before what earlier cases left behind can fill the cap.
    execArgv: [`--max-old-space-size=${settings.megabytes >> 1}`],
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let said = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (said = `${said}${chunk}`.slice(-9000)));
  let hear;
  child.on('message', (message) => hear(message));
  const closed = once(child, 'close').then(() => {
    if (said.endsWith('hang')) hear({ fault: { kind: 'hang', detail: '' }, seconds: settings.seconds });
    else if (/memory$|heap out of memory/.test(said)) hear({ fault: { kind: 'memory', detail: '' }, seconds: 0 });
    else hear({ fault: { kind: 'death', detail: said }, seconds: 0 });
  });
  const listen = () => new Promise((resolve) => (hear = resolve));
  if ((await listen()) !== 'ready') throw new Error(`The readers did not load. Run "npm run build".\n${said}`);
  return {
    read(mutated) {
      child.send(mutated);
      return listen();
    },
    stop() {
      child.kill('SIGKILL');
      return closed;
    },
  };
}

/** Gives each case with the `seconds` that it took, and any `fault`: a crash, hang, memory, death or reach. */
export async function* runCases(cases, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'fieldwork-mutations-'));
  writeFileSync(join(folder, BAIT.file), `module.exports = '${BAIT.value}';\n`);
  const readers = new URL('./readers.mjs', import.meta.url).href;
  let child;
  try {
    for (const mutated of cases) {
      child ??= await startChild(folder, { readers, ...CAPS, ...settings });
      const outcome = await child.read(mutated);
      if (outcome.fault && outcome.fault.kind !== 'crash') child = await child.stop();
      yield { ...mutated, ...outcome };
    }
  } finally {
    await child?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
