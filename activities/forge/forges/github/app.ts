import { sign } from 'node:crypto';
import { z } from 'zod';
import { issuedToken } from '../../driver/credentials.js';
import { ForgeError } from '../../driver/error.js';
import type { App } from '../../driver/forge.js';

const ID = 'GITHUB_APP_ID';
const KEY = 'GITHUB_APP_PRIVATE_KEY';

/** GitHub takes one that ends within ten minutes, and advises to date it a minute back, for clocks that differ. */
function signJwt(env: NodeJS.ProcessEnv): string {
  const iat = Math.floor(Date.now() / 1000) - 60;
  const id = env[ID]?.trim() ?? '';
  const parts = [
    { alg: 'RS256', typ: 'JWT' },
    { iat, exp: iat + 600, iss: /^\d+$/.test(id) ? Number(id) : id },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  try {
    // A file of variables often has the key on one line.
    const key = (env[KEY] ?? '').replaceAll('\\n', '\n');
    return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
  } catch {
    throw new ForgeError(`${ID} is set, but ${KEY} holds no private key. Set it to the text of the app's .pem file.`, {
      final: true,
    });
  }
}

export const app: App = {
  variable: ID,
  async issueToken(env, project, connect) {
    const jwt = signJwt(env);
    const http = connect({ variable: `${ID} or ${KEY}`, getToken: async () => jwt });
    try {
      const { id } = await http.get(`/repos/${project}/installation`, z.object({ id: z.number() }));
      const repositories = project.split('/').slice(1);
      return await http.write('POST', `/app/installations/${id}/access_tokens`, { repositories }, issuedToken);
    } catch (error) {
      if (!(error instanceof ForgeError && error.final)) throw error;
      const absent = `The app in ${ID} is not installed on ${project}. Install it there, or check the repository's url.`;
      // With its status, this would pass for an answer to the call that needed the token.
      throw new ForgeError(error.status === 404 ? absent : error.message, { final: true });
    }
  },
};
