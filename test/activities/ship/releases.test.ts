import { expect, test } from 'vitest';
import { parseVersion } from '../../../activities/ship/releases.js';

test.each([
  ['v1.10.0', undefined, '1.10.0'],
  ['docs-1.2', undefined, undefined],
  ['v1.0.0b2', 'v*', undefined],
  ['v2.0.0-rc.1', 'v*', undefined],
  ['v1.4.0', 'v1.*', '1.4.0'],
  ['s3-device-v1.2.0', 's3-device-v*', '1.2.0'],
  ['@acme/schemas@3.1.0', '*schemas*', '3.1.0'],
  ['other-v1.2.0', 'schemas-v*', undefined],
])('the tag %s, where releases are %s, has the version %s', (tag, pattern, version) => {
  expect(parseVersion(tag, pattern)).toBe(version);
});
