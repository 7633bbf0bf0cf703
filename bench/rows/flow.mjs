import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installDbt } from '../dbt.mjs';
import { COLUMN, makeDbtProject } from '../dbt-project.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { git } from '../pipeline.mjs';
import { withServer, withService } from '../service.mjs';
import { limit, ratio } from '../table.mjs';

const LINEAGE = fileURLToPath(new URL('../lineage.py', import.meta.url));

const inVenv = (program, args, cwd) => execFileSync(join(installDbt(), program), args, { cwd, encoding: 'utf8' });

/** Its time, and the columns that it finds downstream. The checkout is not timed. */
async function askDbt({ dir }, checkout) {
  git('.', ['clone', '--quiet', dir, checkout]);
  let columns;
  const { ms } = await timed(() => {
    inVenv('dbt', ['compile', '--quiet', '--no-send-anonymous-usage-stats'], checkout);
    columns = JSON.parse(inVenv('python', [LINEAGE, 'target/manifest.json', COLUMN.entity, COLUMN.field], checkout));
  });
  return { ms, columns };
}

async function askFieldwork(run) {
  let impact;
  const { ms } = await timed(async () => {
    ({ impact } = (await run({ template: 'impact-report', ...COLUMN })).result);
  });
  const made = impact.filter(({ edge }) => edge === 'copies' || edge === 'computes');
  return { ms, columns: [...new Set(made.map(({ relation, column }) => `${relation}.${column}`))].sort() };
}

/** Each turn has a new repository, store and worker, so its first report finds nothing in a cache. */
export async function measure(folder) {
  installDbt();
  const dbt = await askDbt(makeDbtProject(join(folder, 'for-dbt'), 1000), join(folder, 'checkout'));

  const reportsAt = (address, models) => (turn) => {
    const pipeline = makeDbtProject(join(folder, `of-${models}-${turn}`), models);
    return withService({ address, pipeline }, async ({ run, worker }) => {
      const first = await askFieldwork(run);
      if (String(first.columns) !== String(dbt.columns))
        throw new Error(`Fieldwork found ${first.columns}, and sqlglot ${dbt.columns}.`);
      const added = pipeline.changeModel();
      const second = await askFieldwork(run);
      if (!second.columns.some((column) => column.endsWith(`.${added}`))) throw new Error('The commit was missed.');
      const { peakMegabytes } = await worker.usage();
      return { first: first.ms, second: second.ms, peakMegabytes };
    });
  };
  const [small, large] = await withServer(folder, async (address) => [
    ...(await sideBySide({ turns: 3 }, reportsAt(address, 1000))),
    await reportsAt(address, 10_000)(0),
  ]);

  const toDbt = { against: "`dbt compile` and sqlglot's lineage", theirs: dbt.ms, unit: 'ms' };
  const toSmall = { against: '1,000 models', atMost: 12 };
  return [
    ratio({ what: 'a first impact report on 1,000 dbt models', ours: small.first, atMost: 0.5, ...toDbt }),
    ratio({ what: 'a second one, after a commit to one model', ours: small.second, atMost: 0.1, ...toDbt }),
    ratio({
      what: 'a first impact report on 10,000 models',
      ours: large.first,
      theirs: small.first,
      unit: 'ms',
      ...toSmall,
    }),
    ratio({
      what: "the worker's peak memory at 10,000 models",
      ours: large.peakMegabytes,
      theirs: small.peakMegabytes,
      unit: 'MB',
      ...toSmall,
    }),
    limit({ what: 'that peak memory', ours: large.peakMegabytes, unit: 'MB', under: 2000 }),
  ];
}
