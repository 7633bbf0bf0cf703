import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const TOKEN = 'the-right-token';

/** An answer other than 200 with JSON. */
export class Answer {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

/** Pages are short whatever is asked for, so that a few items show whether all are read. */
export function paged({ url, pageSize = 2 }, items, wrap = (page) => page) {
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * pageSize < items.length ? { link: `<${next}>; rel="next"` } : {};
  return new Answer(200, wrap(items.slice((page - 1) * pageSize, page * pageSize)), headers);
}

const toAnswer = (given) => (given instanceof Answer ? given : new Answer(200, given));
const hasToken = ({ headers }) => headers.authorization === `Bearer ${TOKEN}`;

/**
 * Serves `routes` on loopback: `'GET /path/(\\d+)'` to a function of the request and the groups. `once(pattern, fn)`
 * puts `fn(request, usual)` in the place of the next request that matches; if that gives nothing, the line is cut.
 * `around(request, route)` gives the usual answer to a request that `accepts` lets in.
 */
export async function serve(routes, { unauthorized, notFound, accepts = hasToken, around = (_, route) => route() }) {
  const requests = [];
  const overrides = [];

  const patterns = Object.entries(routes).map(([pattern, answer]) => [new RegExp(`^${pattern}$`), answer]);

  function route(request) {
    for (const [pattern, answer] of patterns) {
      const match = pattern.exec(request.line);
      if (match) return toAnswer(answer(request, ...match.slice(1)) ?? notFound);
    }
    return notFound;
  }

  const usual = (request) => (unauthorized && !accepts(request) ? unauthorized : around(request, () => route(request)));

  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, origin);
    const sent = await text(incoming);
    const request = {
      line: `${incoming.method} ${url.pathname}`,
      url,
      headers: incoming.headers,
      body: sent && JSON.parse(sent),
    };
    requests.push(request);
    const at = overrides.findIndex(({ pattern }) => pattern.test(request.line));
    const given = at < 0 ? usual(request) : overrides.splice(at, 1)[0].answer(request, () => usual(request));
    if (given === undefined) return void response.destroy();
    const { status, body, headers } = toAnswer(given);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    requests,
    writes: () => requests.filter(({ line }) => !line.startsWith('GET')),
    once: (pattern, answer) => overrides.push({ pattern, answer }),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
