// npm run bench -- [ROW...] [--write]: measures the rows of docs/figures.md. --write puts the figures there.
// --seed and --projects choose the projects of the row `quality`.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { markdownOf, refreshed } from './table.mjs';

/** The rows that time a short process come first, since the larger this process has grown, the more a start costs it. */
const ROWS = ['cold', 'warm', 'scale', 'batch', 'flow', 'polling', 'quality'];
const PAGE = new URL('../docs/figures.md', import.meta.url);

const options = { write: { type: 'boolean' }, seed: { type: 'string' }, projects: { type: 'string' } };
const { positionals, values } = parseArgs({ allowPositionals: true, options });
const unknown = positionals.find((name) => !ROWS.includes(name));
if (unknown) {
  console.error(`There is no row "${unknown}". Name any of: ${ROWS.join(', ')}.`);
  process.exit(2);
}

// The machine's own model and cluster stay out of it.
for (const name of Object.keys(process.env)) if (/^(FIELDWORK|OPENAI|TEMPORAL)_/.test(name)) delete process.env[name];

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
const machine = `${availableParallelism()} cores (${cpus()[0].model}), ${memory}, ${type()}, Node ${process.versions.node}`;
const hardware = `Hardware: ${machine}. The load at the start was ${loadavg()[0].toFixed(1)}.`;
console.error(`${hardware} Times mean little unless that is near 0.`);

const rows = [];
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-bench-')));
try {
  for (const name of ROWS.filter((each) => !positionals.length || positionals.includes(each))) {
    const start = performance.now();
    const { measure } = await import(`./rows/${name}.mjs`);
    mkdirSync(join(scratch, name));
    rows.push(...(await measure(join(scratch, name), values)));
    console.error(`Measured ${name} in ${Math.round((performance.now() - start) / 1000)} s.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

console.log(`\n${markdownOf(rows)}`);
if (values.write) {
  const page = readFileSync(PAGE, 'utf8').replace(/^Hardware: .*$/m, () => hardware);
  writeFileSync(PAGE, refreshed(page, rows));
}
