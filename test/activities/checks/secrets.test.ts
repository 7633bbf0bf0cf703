import { afterEach, expect, it, vi } from 'vitest';
import { maskSecrets } from '../../../activities/text/secrets.js';

afterEach(() => vi.unstubAllEnvs());

it.each([
  'OPENAI_API_KEY',
  'GITHUB_TOKEN',
  'PGPASSWORD',
  'DB_PASS',
  'AWS_SECRET_ACCESS_KEY',
  'TEMPORAL_TLS_CLIENT_KEY_DATA',
])('masks the value of %s, in the forms that programs print', (name) => {
  const value = 'p$& "w/rd+1';
  vi.stubEnv(name, value);
  const printed = [value, encodeURIComponent(value), JSON.stringify(value), btoa(value)];
  expect(maskSecrets(printed.join(' '))).toBe('*** *** "***" ***=');
});

it('masks the password of a URL in any variable, where it stands alone', () => {
  vi.stubEnv('DATABASE_URL', 'postgres://app:hunter22@db/shop');
  expect(maskSecrets('bad password hunter22')).toBe('bad password ***');
});

it.each([
  ['https://me:p@ss@example.invalid/a.git', 'https://***@example.invalid/a.git'],
  [`token ghp_${'a'.repeat(36)}.`, 'token ***.'],
  [`"sk-proj-${'b'.repeat(30)}"`, '"***"'],
  [`id=AKIA${'C'.repeat(16)}`, 'id=***'],
  ['Authorization: Bearer abcdef123456', 'Authorization: Bearer ***'],
  [['-----BEGIN', 'PRIVATE KEY-----\nMIIE\n-----END', 'PRIVATE KEY-----\nnext'].join(' '), '***\nnext'],
  [['------BEGIN', 'PRIVATE KEY-----\n-MIIE\n-AQAB\n------END', 'PRIVATE KEY-----\nnext'].join(' '), '-***\nnext'],
])('masks what is shaped like a credential, case %#', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

it('leaves ordinary text alone', () => {
  vi.stubEnv('USE_TOKEN', 'true');
  vi.stubEnv('PWD', '/home/me/shop');
  vi.stubEnv('GIT_CONFIG_KEY_0', 'user.name');
  const text = 'true /home/me/shop user.name task-for-the-nightly-orders-load https://example.invalid/@scope/a me@b.c';
  expect(maskSecrets(text)).toBe(text);
});
