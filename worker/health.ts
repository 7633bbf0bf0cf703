import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { BadInput } from '../contracts/bad-input.js';

/** Answers `/health` with 200, or with 503 and the problem. It does not keep the process alive. */
export async function serveHealth(address: string, findProblem: () => Promise<string | undefined>): Promise<Server> {
  const server = createServer(async (request, response) => {
    if (request.url?.split('?')[0] !== '/health') return response.writeHead(404).end();
    const problem = await findProblem();
    response.writeHead(problem ? 503 : 200, { 'content-type': 'application/json' });
    response.end(`${JSON.stringify({ healthy: !problem, problem })}\n`);
  });
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  await once(server.listen(Number(port), host), 'listening').catch(({ code }) => {
    throw new BadInput(`Health cannot be served at ${address} (${code}). Name a free address.`);
  });
  return server.unref();
}
