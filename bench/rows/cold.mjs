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
import { ratio } from '../table.mjs';

const program = (name) => fileURLToPath(new URL(`../bare/${name}`, import.meta.url));

/** Both sides start with no process and no database. Neither side's shutdown is timed. */
export async function measure(folder) {
  const temporal = findTemporalCli() ?? (await installTemporalCli());
  const bundle = await bundleBare(folder);

  async function wholeRun(turn) {
    const { folder: cwd } = makePipeline(join(folder, `cold-${turn}`), { entities: 10 });
    writeFileSync(join(cwd, 'request.json'), JSON.stringify(requestFor(0)));
    // A run that leaves a site open exits with an error, which holds the report too.
    const run = () =>
      fieldwork(['run', 'request.json', '--json'], { cwd })
        .catch((error) => error)
        .then(({ stdout }) => requireWholeRun(JSON.parse(stdout)));
    return timed(run).finally(() => fieldwork(['stop'], { cwd }));
  }

  async function bareStart(turn) {
    const exited = node([program('cold.mjs'), temporal, join(folder, `bare-${turn}.db`), bundle]);
    const time = await timed(() => Promise.race([once(exited.child.stdout, 'data'), exited]));
    await exited;
    return time;
  }

  const [ours, bare] = await sideBySide({ turns: 7, warmUps: 1 }, wholeRun, bareStart);
  const [what, against] = ['a cold `fieldwork run`, to its report', 'starting a bare Temporal server and worker'];
  return [ratio({ what, against, ours: ours.ms, theirs: bare.ms, unit: 'ms', atMost: 2 })];
}
