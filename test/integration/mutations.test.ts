import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BAIT } from '../../bench/mutations/bait.mjs';
import { runCases } from '../../bench/mutations/campaign.mjs';
import { readCorpus } from '../../bench/mutations/corpus.mjs';
import { makeCases } from '../../bench/mutations/mutate.mjs';
import { scratch } from '../support/repos.js';

const corpus = readCorpus();

async function listFaults(cases, settings) {
  const faults = [];
  for await (const { number, path, fault } of runCases(cases, settings))
    if (fault) faults.push({ number, path, ...fault });
  return faults;
}

test('a seed gives the same cases, each of which can be made alone, and nearly all differ from their fixture', () => {
  const cases = [...makeCases(corpus, 7, 100)];
  expect([...makeCases(corpus, 7, 1, 42)]).toEqual([cases[42]]);
  expect([...makeCases(corpus, 8, 100)]).not.toEqual(cases);
  expect(new Set(cases.map(({ format }) => format))).toEqual(new Set(Object.keys(corpus)));
  expect(cases.filter(({ files, path, before }) => files[path] !== before).length).toBeGreaterThan(85);
});

test('each kind of fault is caught, and the campaign goes on', async () => {
  const planted = {
    crash: '() => null.name',
    hang: '() => { for (;;); }',
    memory: '() => { const all = []; for (;;) all.push(Buffer.alloc(2 ** 24, 1)); }',
    death: '() => process.exit(3)',
    variable: `() => process.env.${BAIT.variable}.length`,
    file: `() => readFileSync('${BAIT.file}').length`,
    function: "() => 'type ' + {}.constructor",
    prototype: '() => { ({}).__proto__.polluted = 1; }',
    sound: "() => 'select 1'",
  };
  const readers = join(scratch(), 'readers.mjs');
  const members = Object.entries(planted).map(([name, code]) => `${name}: ${code}`);
  writeFileSync(readers, `import { readFileSync } from 'node:fs';\nexport const READERS = { ${members} };`);
  const cases = Object.keys(planted).map((reader) => ({ reader, path: reader }));

  const faults = await listFaults(cases, { readers, seconds: 2, megabytes: 200 });

  expect(faults.map(({ path, kind }) => `${path} ${kind}`)).toEqual([
    ...['crash', 'hang', 'memory', 'death'].map((kind) => `${kind} ${kind}`),
    ...['variable', 'file', 'function', 'prototype'].map((way) => `${way} reach`),
  ]);
});

test('200 mutations of the fixtures bring no crash, hang or reach into the host', async () => {
  expect(await listFaults(makeCases(corpus, 1, 200))).toEqual([]);
});
