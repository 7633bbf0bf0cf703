import { expect, test } from 'vitest';
import { summariseImpact } from '../../../activities/columns/impact-report.js';

const use = (relation, edge = 'copies', breaks = true) => ({ relation, edge, breaks });

test.each([
  [[use('a'), use('b', 'logic', false)], 'It reaches 2 readers, of which 1 would break without it.'],
  [
    [use('a'), use('a', 'logic'), use('b')],
    'It reaches 2 readers, of which 2 would break without it. In all, 3 uses would break.',
  ],
  [
    [use('a'), use('a', 'tests'), use('b', 'unknown', false)],
    'It reaches 2 readers, of which 1 would break without it and 1 could not be seen in full. In all, 2 uses would break, including 1 in tests or declarations.',
  ],
  [
    [use('a', 'tests')],
    'Nothing that the flow can see reads it. In all, 1 use would break, including 1 in tests or declarations.',
  ],
  [[use('a', 'describes', false)], 'Nothing that the flow can see reads it.'],
])("an impact's summary accounts for each line that says BREAKS (%#)", (impact, summary) => {
  expect(summariseImpact(impact)).toBe(summary);
});
