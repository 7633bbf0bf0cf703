import { expect, test } from 'vitest';
import { toFailure } from '../../activities/failure.js';
import { ForgeError } from '../../activities/forge/driver/error.js';
import { classifyModelFault } from '../../activities/model/faults.js';
import { git } from '../../activities/store/git.js';
import { readSettings } from '../../contracts/settings.js';
import { makeRepo } from '../support/repos.js';
import { mockSsh } from './store/ssh.js';

function classify(error) {
  const { type, nonRetryable, details } = toFailure(error, { activityType: 'publish', attempt: 1 }, readSettings({}));
  return nonRetryable ? 'final' : type === 'Outage' ? details[0].awaited : 'a few tries';
}

test.each([
  ['ssh: Could not resolve hostname git.example: Temporary failure in name resolution', 'a git remote'],
  ['kex_exchange_identification: read: Connection reset by peer', 'a git remote'],
  ['fatal: The requested URL returned error: 503', 'a git remote'],
  ['RPC failed; HTTP 429 curl 22', 'a git remote'],
  ['fatal: The requested URL returned error: 403', 'final'],
  ['RPC failed; HTTP 413 curl 22', 'final'],
  ['Host key verification failed.', 'final'],
  ['SSL certificate problem: unable to get local issuer certificate', 'final'],
])('a push that ends in "%s": %s', async (words, expected) => {
  const ssh = mockSsh(`echo '${words}' >&2; exit 255`);
  const error = await git(makeRepo({ a: '' }), ['push', ssh.urlOf('/shop'), 'main']).catch((thrown) => thrown);
  expect(classify(error)).toBe(expected);
});

test("a fault of git's on this machine, or of our own code, is no outage", async () => {
  const error = await git(makeRepo({ a: '' }), ['show', 'Connection refused']).catch((thrown) => thrown);
  expect([classify(error), classify(new TypeError('x is undefined'))]).toEqual(['a few tries', 'a few tries']);
});

test.each([
  [{ final: false }, 'the forge'],
  [{ final: false, status: 502 }, 'the forge'],
  [{ final: false, status: 403, retryAfterMs: 1000 }, 'the forge'],
  [{ final: false, status: 422 }, 'a few tries'],
  [{ final: true, status: 401 }, 'final'],
])('a forge that fails with %j: %s', (details, expected) => {
  expect(classify(new ForgeError('No.', details))).toBe(expected);
});

test.each([
  [new Error('Connection error.', { cause: new Error('connect ECONNREFUSED') }), 'the model'],
  [new TypeError('terminated', { cause: new Error('other side closed') }), 'the model'],
  [new Error('Connection error.', { cause: new Error('self-signed certificate') }), 'final'],
  [new SyntaxError('Unexpected token <'), 'a few tries'],
])('a model call that fails with %s: %s', (error, expected) => {
  expect(classify(classifyModelFault(error, {}))).toBe(expected);
});

test('the wait and the version are read from the environment, and refused with the cause', () => {
  expect(readSettings({ FIELDWORK_OUTAGE_WAIT: '90m' }).outageSeconds).toBe(5400);
  expect(readSettings({ FIELDWORK_OUTAGE_WAIT: '0' }).outageSeconds).toBeLessThan(0.01);
  expect(() => readSettings({ FIELDWORK_OUTAGE_WAIT: '8d' })).toThrow('at most 7d');
  expect(() => readSettings({ FIELDWORK_OUTAGE_WAIT: 'long' })).toThrow('such as 90s');
  expect(() => readSettings({ FIELDWORK_DEPLOYMENT: 'fleet' })).toThrow('needs FIELDWORK_BUILD_ID');
});
