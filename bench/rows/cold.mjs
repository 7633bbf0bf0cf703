import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findTemporalCli, installTemporalCli } from '../../dist/cli/host/temporal-cli.js';
import { bundleBare } from '../bare/bundle.mjs';
import { fieldwork, node } from '../command.mjs';
import { requestFor } from '../entities.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { makePipeline } from '../pipeline.mjs';
import { requireWholeRun } from '../service.mjs';
import { amount, ratio, row } from '../table.mjs';

const program = (name) => fileURLToPath(new URL(`../bare/${name}`, import.meta.url));

/** Both sides start with no process and no database. Neither side's shutdown is timed. */
export async function measure(folder) {
  const temporal = findTemporalCli() ?? (await installTemporalCli());
  const bundle = await bundleBare(folder);

  async function wholeRun(turn) {
    const { folder: cwd } = makePipeline(join(folder, `cold-${turn}`), { entities: 10 });
    writeFileSync(join(cwd, 'request.json'), JSON.stringify(requestFor(0)));
    const exited = fieldwork(['run', 'request.json', '--json'], { cwd });
    // A run that leaves a site open exits with an error, which holds the report too.
    const reported = exited.catch((error) => error).then(({ stdout }) => requireWholeRun(JSON.parse(stdout)));
    // The command's first word is that the run has started, which it says once the server and the worker are up.
    const times = Promise.all([timed(() => reported), timed(() => once(exited.child.stderr, 'data'))]);
    const [whole, start] = await times.finally(() => fieldwork(['stop'], { cwd }));
    return { ms: whole.ms, startMs: start.ms };
  }

  async function bareStart(turn) {
    const exited = node([program('cold.mjs'), temporal, join(folder, `bare-${turn}.db`), bundle]);
    const time = await timed(() => Promise.race([once(exited.child.stdout, 'data'), exited]));
    await exited;
    return time;
  }

  const reading = (turn) => timed(() => fieldwork(['templates'], { cwd: join(folder, `cold-${turn}`) }));
  const loading = () => timed(() => node(['-e', "require('@temporalio/client')"], { cwd: program('.') }));

  const [ours, bare, read, loaded] = await sideBySide({ turns: 7, warmUps: 1 }, wholeRun, bareStart, reading, loading);
  const both = { against: 'starting a bare Temporal server and worker', theirs: bare.ms, unit: 'ms', atMost: 1.5 };
  return [
    ratio({ what: 'a cold `fieldwork run`, until the run starts', ours: ours.startMs, ...both }),
    ratio({ what: 'a cold `fieldwork run`, to its report', ours: ours.ms, ...both }),
    row('start', 'until the run starts, beyond the baseline', amount(ours.startMs - bare.ms, 'ms')),
    row('start', 'alone, a command that only reads the workspace', amount(read.ms, 'ms')),
    row('start', "alone, a process that only loads Temporal's client", amount(loaded.ms, 'ms')),
    row('start', 'from the start of the run to its report', amount(ours.ms - ours.startMs, 'ms')),
  ];
}
