import { exec } from 'node:child_process';
import { z } from 'zod';
import { maskSecrets, rememberSecret } from '../../text/secrets.js';
import type { Account, Token } from './account.js';
import { ForgeError } from './error.js';
import type { Credentials, Issued } from './forge.js';

const COMMAND_SECONDS = 60;
/** How long a token is kept that names no expiry. */
const UNDATED_MS = 30 * 60_000;
/** A push may take minutes, and clocks differ. */
const MARGIN_MS = 5 * 60_000;

export const isToken = (text: string) => /^[!-~]+$/.test(text);

export const issuedToken = z.object({ token: z.string().refine(isToken), expires_at: z.string().optional() });

export function useFixedToken(variable: string, token: string, needs: string): Credentials {
  return {
    variable,
    async getToken() {
      if (isToken(token)) return token;
      const problem = token ? 'holds characters that no token has' : 'is not set';
      throw new ForgeError(`${variable} ${problem}. Give the worker a token with ${needs}.`, { final: true });
    },
  };
}

/** Calls `issue` when there is no token, when it is about to expire, and when the forge has refused it. */
export function useIssuedTokens(
  variable: string,
  { tokens }: Account,
  project: string,
  issue: () => Promise<Issued>,
): Credentials {
  async function fetchToken(): Promise<Token> {
    const { token, expires_at = '' } = await issue();
    rememberSecret(token);
    const lifeMs = Date.parse(expires_at) - Date.now();
    return { value: token, renewAt: Date.now() + (lifeMs > 0 ? Math.max(lifeMs - MARGIN_MS, lifeMs / 2) : UNDATED_MS) };
  }

  async function getToken(refused?: string): Promise<string> {
    const held = tokens.get(project);
    const token = await held;
    if (token && token.value !== refused && Date.now() < token.renewAt) return token.value;
    // Calls that find it stale together share one renewal.
    let next = tokens.get(project);
    if (!next || next === held) {
      next = fetchToken();
      tokens.set(project, next);
      next.catch(() => tokens.delete(project));
    }
    return (await next).value;
  }

  return { variable: `The token from ${variable}`, getToken: () => getToken(), renewToken: getToken };
}

function parsePrinted(output: string): Issued | undefined {
  try {
    return issuedToken.parse(output.startsWith('{') ? JSON.parse(output) : { token: output });
  } catch {
    return undefined;
  }
}

/** Runs the command in `variable`. What it prints enters no message, since any of it may be a token. */
export function runTokenCommand(variable: string, env: NodeJS.ProcessEnv): Promise<Issued> {
  return new Promise((resolve, reject) => {
    const options = { env, timeout: COMMAND_SECONDS * 1000, killSignal: 'SIGKILL' as const };
    const child = exec(env[variable] ?? '', options, (error, stdout, stderr) => {
      const issued = parsePrinted(stdout.trim());
      if (!error && issued) return resolve(issued);
      if (!error) {
        const advice = 'Have it print only the token, or JSON with "token" and "expires_at".';
        return reject(new ForgeError(`${variable} printed no token. ${advice}`, { final: true }));
      }
      if (issued) rememberSecret(issued.token);
      const ending = error.killed
        ? `gave no answer in ${COMMAND_SECONDS} seconds`
        : `ended with ${error.signal ?? `status ${error.code}`}`;
      const said = maskSecrets(stderr).trim().split('\n').at(-1)?.slice(0, 300);
      // With these the shell says that it cannot run the command. Any other may be an outage of the store of secrets.
      const final = error.code === 126 || error.code === 127;
      reject(new ForgeError(`${variable} ${ending}. ${said}`.trim(), { final }));
    });
    child.stdin?.end();
  });
}
