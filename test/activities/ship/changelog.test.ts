import { expect, test } from 'vitest';
import { withEntry } from '../../../activities/ship/changelog.js';

test.each([
  ['a list', '# Log\n\n## Unreleased\n\n- Old\n', '# Log\n\n## Unreleased\n\n- New\n- Old\n'],
  ['an empty section', '## Unreleased\n\n## 1.0\n', '## Unreleased\n\n- New\n\n## 1.0\n'],
  ['a heading straight above the next', '## Unreleased\n## 1.0\n', '## Unreleased\n\n- New\n\n## 1.0\n'],
  ['a heading at the end, with no newline', '## UNRELEASED', '## UNRELEASED\n\n- New\n'],
  ['an underlined heading', 'Unreleased\n----------\n- Old\n', 'Unreleased\n----------\n- New\n- Old\n'],
  ['no such heading', '# Log\n\n## 1.0\n- Old\n', '# Log\n\n## Unreleased\n\n- New\n\n## 1.0\n- Old\n'],
  ['no release yet', '# Log\n', '# Log\n\n## Unreleased\n\n- New\n'],
  ['the entry already', '## Unreleased\r\n- New\r\n', '## Unreleased\r\n- New\r\n'],
])('an entry goes into a changelog with %s', (_, before, after) => {
  expect(withEntry(before, '## Unreleased', '- New')).toBe(after);
});
