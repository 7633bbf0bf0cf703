import { expect, test } from 'vitest';
import { groupCandidates } from '../../../activities/owners/candidates.js';

const hint = (path, rank, line = 1) => ({ repo: 'shop', path, line, rank, basis: 'hint', reason: 'Perhaps.' });

test('near candidates are one a file, best first, and far ones one a folder', () => {
  const grouped = groupCandidates([
    hint('ads/a.py', 'elsewhere'),
    hint('docs/a.md', 'consider'),
    hint('src/till.py', 'edit', 9),
    hint('src/till.py', 'elsewhere', 4),
    hint('ads/b.py', 'elsewhere'),
  ]);

  expect(grouped.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
    'src/till.py Perhaps. Also line 4.',
    'docs/a.md Perhaps.',
    'ads/a.py Perhaps. It stands for 2 such files in shop/ads/, with b.py.',
  ]);
});

test('a thousand candidates make a short list that still counts each', () => {
  const many = Array.from({ length: 1000 }, (_, index) => hint(`jobs/${index % 3}/${index}/a.py`, 'consider'));

  const grouped = groupCandidates(many);

  const counts = grouped.map(({ reason }) => Number(/stands for (\d+)/.exec(reason)?.[1] ?? 1));
  expect([counts.length, counts.reduce((sum, count) => sum + count)]).toEqual([43, 1000]);
});
