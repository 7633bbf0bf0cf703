import { stripVTControlCharacters } from 'node:util';
import type { Dispatcher, Response } from 'undici';
import { z } from 'zod';
import { maskSecrets } from '../../text/secrets.js';
import { ForgeError } from './error.js';
import type { Http, Method, Provider } from './forge.js';
import { runInTurn } from './turns.js';

const TIMEOUT_MS = 60_000;
const LOG_BYTES = 256 * 1024;

/** GitHub asks for at least this where it names no time. */
export const RATE_LIMIT_PAUSE_MS = 60_000;

let dispatcher: Dispatcher | undefined;

export function createHttp(provider: Provider, api: string, token: string): Http {
  const mask = (text: string) => maskSecrets(text.replaceAll(token, '***'));

  async function call<Value>(
    method: string,
    path: string,
    body: object | undefined,
    read: (response: Response) => Promise<Value>,
  ) {
    if (!/^[!-~]+$/.test(token)) {
      const problem = token ? 'holds characters that no token has' : 'is not set';
      const advice = `Give the worker a token with ${provider.tokenNeeds}.`;
      throw new ForgeError(`${provider.tokenVariable} ${problem}. ${advice}`, { final: true });
    }
    const url = new URL(api + path);
    const where = `${provider.name}: ${method} ${url.origin}${url.pathname}`;
    // It takes a while to import, and a workspace with no forge never needs it.
    const { EnvHttpProxyAgent, fetch } = await import('undici');
    dispatcher ??= new EnvHttpProxyAgent();
    try {
      // fetch drops the authorization header at a redirect to another origin, as where logs are kept.
      const response = await fetch(url, {
        method,
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'user-agent': 'fieldwork' },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
        dispatcher,
      });
      if (response.ok) return await read(response);
      throw explainRefusal(provider, where, response, mask(parseErrorMessage(await response.text())));
    } catch (error) {
      if (error instanceof ForgeError) throw error;
      if (error instanceof SyntaxError || error instanceof z.ZodError) {
        const advice = `Check "forge" in the workspace file: its kind, and its api.`;
        throw new ForgeError(`${where}: the answer is not one that ${provider.name} gives. ${advice}`, { final: true });
      }
      const { message, cause } = error as Error & { cause?: Error };
      throw new ForgeError(`${where}: got no answer: ${mask(cause?.message || message)}.`, { final: false });
    }
  }

  async function list<Item>(path: string, item: z.ZodType<Item>, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    // Pages are counted here. The address in a Link header may be another host's, which must not get the token.
    for (let page = 1, more = true; more; page++) {
      const query = `${path.includes('?') ? '&' : '?'}per_page=100&limit=100&page=${page}`;
      more = await call('GET', path + query, undefined, async (response) => {
        const answer = await response.json();
        const listed = key ? z.record(z.string(), z.unknown()).parse(answer)[key] : answer;
        const found = z.array(item).nullable().parse(listed) ?? [];
        items.push(...found);
        // Some of Gitea's lists give only a count.
        const isShort = items.length < Number(response.headers.get('x-total-count'));
        return found.length > 0 && (isShort || /rel="next"/.test(response.headers.get('link') ?? ''));
      });
    }
    return items;
  }

  return {
    api,
    list,
    get: (path, schema) => call('GET', path, undefined, async (response) => schema.parse(await response.json())),
    write: <Value>(method: Method, path: string, body: object, schema: z.ZodType<Value> = z.custom<Value>()) =>
      runInTurn(api, provider.writeGapMs, () =>
        call(method, path, body, async (response) => schema.parse(await response.json())),
      ),
    log: (path) => call('GET', path, undefined, async (response) => mask(await readLogTail(response))),
  };
}

/** What runners put before a tool's own line: the time, GitLab's stream and sections, GitHub's kind of line. */
const RUNNER_MARKS = /^\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +]|##\[\w+\])?|section_(?:start|end):\d+:\S+\r/gm;

async function readLogTail(response: Response): Promise<string> {
  let end = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) end = Buffer.concat([end, chunk]).subarray(-LOG_BYTES);
  // Part of a line may be part of a secret, which could no longer be recognised.
  const start = end.length === LOG_BYTES ? end.indexOf('\n') + 1 : 0;
  return stripVTControlCharacters(new TextDecoder().decode(end.subarray(start))).replace(RUNNER_MARKS, '');
}

/** The forges put a text, a list or an object under these keys. A proxy's page of HTML says nothing of use. */
function parseErrorMessage(body: string): string {
  const texts = (value: unknown): string[] =>
    typeof value === 'object' ? Object.values(value ?? {}).flatMap(texts) : value ? [String(value)] : [];
  try {
    const { message, errors, error, error_description } = JSON.parse(body);
    return texts([message, errors, error, error_description]).join(' ');
  } catch {
    return body.includes('<') ? '' : body;
  }
}

function explainRefusal(provider: Provider, where: string, { status, headers }: Response, message: string): ForgeError {
  const said = `${where}: ${status} ${message.replace(/\s+/g, ' ').slice(0, 500)}`.trim().replace(/\.?$/, '.');
  const asked = parseRetryDelay(headers);
  if (status === 429 || (status === 403 && (asked !== undefined || /rate limit/i.test(message)))) {
    return new ForgeError(said, { final: false, status, retryAfterMs: asked ?? RATE_LIMIT_PAUSE_MS });
  }
  if (status >= 500 || status === 408) return new ForgeError(said, { final: false, status, retryAfterMs: asked });
  const advice: Record<number, string> = {
    401: `${provider.tokenVariable} is wrong or has expired. Give the worker a new one.`,
    403: `${provider.tokenVariable} needs ${provider.tokenNeeds}, and its account needs write access.`,
    404: `Check the repository's url and "forge" in the workspace file, and that ${provider.tokenVariable} may see it.`,
  };
  return new ForgeError(`${said} ${advice[status] ?? ''}`.trim(), { final: true, status });
}

function parseRetryDelay(headers: Response['headers']): number | undefined {
  const after = headers.get('retry-after') ?? '';
  if (/^\d+$/.test(after)) return Number(after) * 1000;
  const limit = (name: string) => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  const until = limit('remaining') === '0' ? Number(limit('reset')) * 1000 : Date.parse(after);
  // The forge's own clock is the one that its time was read from.
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return until ? Math.max(1000, until - now) : undefined;
}
