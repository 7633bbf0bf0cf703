import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findTemporalCli, installTemporalCli } from '../../dist/cli/host/temporal-cli.js';
import { fieldwork, node } from '../command.mjs';
import { requestFor } from '../entities.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { makePipeline } from '../pipeline.mjs';
import { ratio } from '../table.mjs';

const program = (name) => fileURLToPath(new URL(`../bare/${name}`, import.meta.url));

/** Both sides start with no process and no database. Neither side's shutdown is timed. */
export async function measure(folder) {
  const temporal = findTemporalCli() ?? (await installTemporalCli());
  const bundle = await (await import('../bare/bundle.mjs')).bundleBare(folder);

  async function wholeRun(turn) {
    const { folder: cwd } = makePipeline(join(folder, `cold-${turn}`), { entities: 10 });
    writeFileSync(join(cwd, 'request.json'), JSON.stringify(requestFor(0)));
    return timed(() => fieldwork(['run', 'request.json'], { cwd })).finally(() => fieldwork(['stop'], { cwd }));
  }

  async function bareStart(turn) {
    const exited = node([program('cold.mjs'), temporal, join(folder, `bare-${turn}.db`), bundle]);
    const time = await timed(() => Promise.race([once(exited.child.stdout, 'data'), exited]));
    await exited;
    return time;
  }

  const [ours, bare] = await sideBySide({ turns: 5, warmUps: 1 }, wholeRun, bareStart);
  return [
    ratio({
      what: 'a cold `fieldwork run`, to its report',
      against: 'starting a bare Temporal server and worker',
      ours: ours.ms,
      theirs: bare.ms,
      unit: 'ms',
      atMost: 1.5,
    }),
  ];
}
