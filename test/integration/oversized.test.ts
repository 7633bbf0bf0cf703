import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fieldwork, makeWorkspace } from '../cli/fixture.js';
import { writeFiles } from '../support/repos.js';

const lines = (count, lineAt) => Array.from({ length: count }, (_, index) => lineAt(index)).join('\n');
const BOMB = `a0: &a0 [x, x]\n${lines(18, (level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`)}`;
const STAIRS = lines(1900, (level) => `${' '.repeat(level)}a:`);
const GIGABYTE = null;

it.each([
  ['request.yaml', 'a gigabyte', GIGABYTE, /larger than 2 MB/],
  ['request.yaml', 'an alias bomb', BOMB, /Mend the aliases/],
  ['request.yaml', 'deep indentation', `template: backfill\n${STAIRS}`, /nested more than 12 deep/],
  ['request.json', 'a million items', `[${'1,'.repeat(1_000_000)}1]`, /holds too much/],
  ['request.csv', 'many rows', `template,entity\n${'backfill,a\n'.repeat(180_000)}`, /more than 1000 rows/],
  ['request.csv', 'many columns', `template,entity\nbackfill${',a'.repeat(1_000_000)}`, /under no header/],
  ['fieldwork.yaml', 'a gigabyte', GIGABYTE, /larger than 2 MB/],
  ['fieldwork.yaml', 'an alias bomb', BOMB, /Mend the aliases/],
  ['fieldwork.yaml', 'deep brackets', '['.repeat(1_000_000), /nested more than 12 deep/],
])('refuses %s with %s, in a small heap', async (name, _, content, message) => {
  const folder = makeWorkspace();
  writeFiles(folder, { [name]: content ?? '' });
  if (content === GIGABYTE) truncateSync(join(folder, name), 2 ** 30);
  const request = name.startsWith('request') ? name : 'request.json';

  const { status, stderr } = await fieldwork(folder, ['run', request], {
    env: { NODE_OPTIONS: '--max-old-space-size=128' },
  });

  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});
