import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLedger } from '../../../activities/neighbours/ledger.js';
import { scratch } from '../../support/repos.js';

const open = (home) =>
  openLedger({ live: { workspace: {}, folder: home, home }, ref: { id: 'run' }, signal: new AbortController().signal });

test('the ledger keeps a run of any name, and one of a newer format is refused and left as it is', async () => {
  const home = scratch();
  const entries = { version: { workflowId: 'version', execution: 'e', at: 1, claims: [] } };
  const earlier = await open(home);
  await earlier.update(() => ({ entries }));
  expect((await open(home)).entries).toEqual(entries);
  expect(JSON.parse(readFileSync(join(home, 'numbers.json'), 'utf8'))).toEqual({ version: 1, runs: entries });

  const newer = '{"version":2,"claims":[]}';
  writeFileSync(join(home, 'numbers.json'), newer);

  await expect(open(home)).rejects.toThrow('has format 2, and this Fieldwork reads 1. Upgrade');
  await expect(earlier.update(() => ({ entries }))).rejects.toThrow('has format 2');
  expect(readFileSync(join(home, 'numbers.json'), 'utf8')).toBe(newer);
});
