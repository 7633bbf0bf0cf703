import { stripVTControlCharacters } from 'node:util';
import type { Dispatcher, Response } from 'undici';
import { z } from 'zod';
import { maskSecrets } from '../../text/secrets.js';
import type { Account, Answer } from './account.js';
import { ForgeError } from './error.js';
import type { Credentials, Http, Method, Provider } from './forge.js';
import { measureWait, parseAllowance } from './limits.js';
import { runInTurn } from './turns.js';

const TIMEOUT_MS = 60_000;
const PAGE_SIZE = 100;
const LOG_BYTES = 256 * 1024;

/** GitHub asks for at least this where it names no time. */
export const RATE_LIMIT_PAUSE_MS = 60_000;

let dispatcher: Dispatcher | undefined;

interface Call<Value> {
  method: string;
  path: string;
  body?: object;
  etag?: string | null;
  /** `mask` hides the token. */
  read(response: Response, mask: (text: string) => string): Promise<Value>;
}

/**
 * Octokit and Gitbeaker would replace little of this: neither sends conditional requests or knows Gitea, Gitbeaker
 * retries a 429 by itself whatever wait is asked for, and a package under Octokit wants Node 22.
 */
export function createHttp(provider: Provider, api: string, credentials: Credentials, account: Account): Http {
  const { limits, answers } = account;

  async function send<Value>({ method, path, body, etag, read }: Call<Value>, token: string): Promise<Value> {
    const mask = (text: string) => maskSecrets(text.replaceAll(token, '***'));
    const url = new URL(api + path);
    const where = `${provider.name}: ${method} ${url.origin}${url.pathname}`;
    const retryAfterMs = limits.barredMs();
    if (retryAfterMs) throw new ForgeError(`${where}: held back by the rate limit.`, { final: false, retryAfterMs });
    // It takes a while to import, and a workspace with no forge never needs it.
    const { EnvHttpProxyAgent, fetch } = await import('undici');
    dispatcher ??= new EnvHttpProxyAgent();
    try {
      // fetch drops the authorization header at a redirect to another origin, as where logs are kept.
      const response = await fetch(url, {
        method,
        headers: {
          authorization: `Bearer ${token}`,
          'content-type': 'application/json',
          'user-agent': 'fieldwork',
          ...provider.headers,
          ...(etag && { 'if-none-match': etag }),
        },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
        dispatcher,
      });
      // GraphQL has an allowance of its own.
      if (method === 'GET') limits.note(response.headers);
      if (response.ok || response.status === 304) return await read(response, mask);
      const message = mask(parseErrorMessage(await response.text()));
      const refusal = explainRefusal(provider, credentials, where, response, message);
      if (response.status < 500 && refusal.retryAfterMs) limits.bar(refusal.retryAfterMs);
      throw refusal;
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

  async function call<Value>(request: Call<Value>): Promise<Value> {
    const token = await credentials.getToken();
    try {
      return await send(request, token);
    } catch (error) {
      if (!(error instanceof ForgeError && error.status === 401 && credentials.renewToken)) throw error;
      return send(request, await credentials.renewToken(token));
    }
  }

  /** The forge is asked every time, but an answer that has not changed does not count against GitHub's hourly limit. */
  function fetchIfChanged<Value>(path: string, parse: (json: unknown, answer: Answer) => Value): Promise<Value> {
    const known = answers.get(path);
    async function read(response: Response) {
      const { headers, status } = response;
      const [etag, total] = [headers.get('etag'), Number(headers.get('x-total-count'))];
      const fresh = { text: await response.text(), etag, total, hasNext: /rel="next"/.test(headers.get('link') ?? '') };
      const answer = status === 304 && known ? known : fresh;
      if (answer.etag) answers.set(path, answer);
      return parse(JSON.parse(answer.text), answer);
    }
    return account.read(() => call({ method: 'GET', path, etag: known?.etag, read }));
  }

  async function list<Item>(path: string, item: z.ZodType<Item>, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    // Pages are counted here. The address in a Link header may be another host's, which must not get the token.
    for (let page = 1, more = true; more; page++) {
      const query = `${path.includes('?') ? '&' : '?'}${provider.pageSize}=${PAGE_SIZE}&page=${page}`;
      more = await fetchIfChanged(path + query, (json, { hasNext, total, etag }) => {
        const listed = key ? z.record(z.string(), z.unknown()).parse(json)[key] : json;
        const found = z.array(item).nullable().parse(listed) ?? [];
        items.push(...found);
        // A full page stays the same when another comes after it. Some of Gitea's lists give only a count.
        const mayHaveNext = hasNext || (etag !== null && found.length === PAGE_SIZE) || items.length < total;
        return found.length > 0 && mayHaveNext;
      });
    }
    return items;
  }

  return {
    api,
    list,
    get: (path, schema) => fetchIfChanged(path, (json) => schema.parse(json)),
    write: <Value>(method: Method, path: string, body: object, schema: z.ZodType<Value> = z.custom<Value>()) =>
      runInTurn(account, provider.writeGapMs, () =>
        call({ method, path, body, read: async (response) => schema.parse(await response.json()) }),
      ),
    log: (path) => call({ method: 'GET', path, read: async (response, mask) => mask(await readLogTail(response)) }),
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

function explainRefusal(
  provider: Provider,
  { variable }: Credentials,
  where: string,
  { status, headers }: Response,
  message: string,
): ForgeError {
  const said = `${where}: ${status} ${message.replace(/\s+/g, ' ').slice(0, 500)}`.trim().replace(/\.?$/, '.');
  const asked = parseRetryDelay(headers);
  if (status === 429 || (status === 403 && (asked !== undefined || /rate limit/i.test(message)))) {
    return new ForgeError(said, { final: false, status, retryAfterMs: asked ?? RATE_LIMIT_PAUSE_MS });
  }
  if (status >= 500 || status === 408) return new ForgeError(said, { final: false, status, retryAfterMs: asked });
  const advice: Record<number, string> = {
    401: `${variable} is wrong or has expired. Give the worker a new one.`,
    403: `${variable} needs ${provider.tokenNeeds}, and its account needs write access.`,
    404: `Check the repository's url and "forge" in the workspace file, and that the token may see it.`,
  };
  return new ForgeError(`${said} ${advice[status] ?? ''}`.trim(), { final: true, status });
}

function parseRetryDelay(headers: Response['headers']): number | undefined {
  const after = headers.get('retry-after') ?? '';
  if (/^\d+$/.test(after)) return Number(after) * 1000;
  const allowance = parseAllowance(headers);
  const wait = allowance?.share === 0 ? allowance.resetAt - Date.now() : measureWait(headers, Date.parse(after));
  return Number.isNaN(wait) ? undefined : Math.max(1000, Math.round(wait / 1000) * 1000);
}
