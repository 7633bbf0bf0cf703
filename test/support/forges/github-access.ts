import { createHash, createVerify, generateKeyPairSync, randomUUID } from 'node:crypto';
import { Answer, TOKEN } from './server.js';

const HOUR = 3_600_000;
const MINUTE = 60_000;

/** The tokens that GitHub takes: the tests' own, and those of an app, which last an hour. */
export function mockTokens() {
  const expiries = new Map([[TOKEN, Number.POSITIVE_INFINITY]]);
  let keys;

  function isSignedByApp(jwt) {
    const [head, claims, signature] = jwt.split('.');
    if (!keys || !signature) return false;
    const [{ alg }, { iss, iat, exp }] = [head, claims].map((part) => JSON.parse(Buffer.from(part, 'base64url')));
    const now = Date.now() / 1000;
    const isSigned = createVerify('RSA-SHA256')
      .update(`${head}.${claims}`)
      .verify(keys.publicKey, signature, 'base64url');
    return isSigned && alg === 'RS256' && String(iss) === '42' && iat <= now && exp > now && exp <= now + 600;
  }

  return {
    /** The variables of a worker that acts as the app. GitHub hands keys out in PKCS #1. */
    registerApp() {
      keys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
      return { GITHUB_APP_ID: '42', GITHUB_APP_PRIVATE_KEY: keys.privateKey.export({ type: 'pkcs1', format: 'pem' }) };
    },
    issue() {
      const token = `issued-${randomUUID()}`;
      expiries.set(token, Date.now() + HOUR);
      return { token, expires_at: new Date(expiries.get(token)).toISOString() };
    },
    revokeAll: () => expiries.clear(),
    accepts({ line, headers }) {
      const token = headers.authorization?.replace('Bearer ', '') ?? '';
      return /\/installation/.test(line) ? isSignedByApp(token) : expiries.get(token) > Date.now();
    },
  };
}

/**
 * GitHub's limits: 5,000 requests an hour, of which a 304 is none, and 900 points a minute, to which a 304 is taken to
 * add. An ETag holds for one token only, and does not cover the Link header.
 */
export function mockLimits() {
  const meter = { limit: 5000, used: 0, reset: 0, refused: 0, busiestHour: 0, busiestMinute: 0, answer };
  let points = [];

  function answer(request, usual) {
    const now = Date.now();
    if (now >= meter.reset) Object.assign(meter, { used: 0, reset: Math.floor((now + HOUR) / 1000) * 1000 });
    const describe = () => ({
      date: new Date(now).toUTCString(),
      'x-ratelimit-limit': meter.limit,
      'x-ratelimit-remaining': meter.limit - meter.used,
      'x-ratelimit-reset': meter.reset / 1000,
    });
    const isRead = request.line.startsWith('GET');
    points = [...points.filter((at) => at > now - MINUTE), ...Array(isRead ? 1 : 5).fill(now)];
    meter.busiestMinute = Math.max(meter.busiestMinute, points.length);
    if (meter.used >= meter.limit || points.length > 900) {
      meter.refused++;
      const message = points.length > 900 ? 'You have exceeded a secondary rate limit.' : 'API rate limit exceeded';
      return new Answer(403, { message }, describe());
    }
    request.pageSize = Number(request.url.searchParams.get('per_page') ?? 30);
    const { status, body, headers } = usual();
    const etag = `W/"${createHash('sha1')
      .update(`${request.headers.authorization}${JSON.stringify(body)}`)
      .digest('hex')}"`;
    if (isRead && request.headers['if-none-match'] === etag) return new Answer(304, '', { etag, ...describe() });
    meter.busiestHour = Math.max(meter.busiestHour, ++meter.used);
    return new Answer(status, body, { ...headers, ...(isRead && status === 200 && { etag }), ...describe() });
  }

  return meter;
}
