// npm run bench:mutations -- [--seed 1] [--cases 1000] [--from 0] [--keep FOLDER]
//
// A case is a fixture or an example in which one file has had one to three mutations: a token is dropped, repeated or
// swapped, brackets are nested, a number becomes huge, or a string from that format's tests is spliced in. Others insert
// `constructor`, `__proto__`, or code that asks for a variable or a file. corpus.mjs lists the formats.
//
// A crash is anything thrown, except a refusal of a request or a workspace file. A hang is a case past `CAPS`. A reach
// into the host is a read of a variable or file laid out as bait, a host's function in the output, or a changed prototype.
//
// The cases change with the fixtures and the tests, so a seed repeats only at one commit. Larger files are not tried,
// and on those some readers slow down faster than the file grows.
import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { CAPS, runCases } from './campaign.mjs';
import { readCorpus } from './corpus.mjs';
import { makeCases } from './mutate.mjs';

const { values } = parseArgs({
  options: Object.fromEntries(['seed', 'cases', 'from', 'keep'].map((name) => [name, { type: 'string' }])),
});
const [seed, count, from] = Object.entries({ seed: '1', cases: '1000', from: '0' }).map(([name, usual]) => {
  if (!/^\d+$/.test(values[name] ?? usual)) throw new Error(`--${name}: write a whole number.`);
  return Number(values[name] ?? usual);
});

function keep({ number, files }) {
  for (const [path, text] of Object.entries(files)) {
    const file = join(values.keep, `${seed}-${number}`, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

const table = {};
for await (const outcome of runCases(makeCases(readCorpus(), seed, count, from))) {
  const { number, format, path, seconds, fault } = outcome;
  table[format] ??= { cases: 0, faults: 0, seconds: 0, slowest: 0 };
  const row = table[format];
  row.cases++;
  row.seconds = Number((row.seconds + seconds).toFixed(3));
  row.slowest = Math.max(row.slowest, Number(seconds.toFixed(2)));
  if (!fault) continue;
  row.faults++;
  console.log(`Case ${number}, ${format}, ${path}: ${fault.kind}. ${fault.detail}`);
  if (values.keep) keep(outcome);
}
console.table(table);

const sum = (key) => Object.values(table).reduce((total, row) => total + row[key], 0);
console.log(
  `${sum('cases')} cases, seed ${seed}, in ${Math.round(sum('seconds'))} s of CPU. Faults: ${sum('faults')}.`,
);
console.log(`Caps: ${CAPS.seconds} s and ${CAPS.megabytes} MB. ${cpus()[0].model}, Node ${process.version}.`);
if (sum('faults')) console.log(`For one case's files: --seed ${seed} --from CASE --cases 1 --keep FOLDER`);
process.exitCode = sum('faults') ? 1 : 0;
