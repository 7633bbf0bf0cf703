import { expect, test } from 'vitest';
import { anchorLines } from '../../../activities/specialist/anchors.js';

const LINES = `base: &base
  tests: *tests_b
lists: &tests
- unique
unused: &tests_b
  - other
text: &text
  <<: *base
  tests: *tests
columns:
  - <<: *text
    description: Takes *any* value.`.split('\n');

test('the definitions that shown lines use are shown, and those that these use', () => {
  expect([...anchorLines(LINES, [11, 12])].sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 7, 8, 9, 11, 12]);
});
