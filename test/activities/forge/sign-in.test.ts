import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildEnvironment } from '../../../activities/checks/environment.js';
import { lendTokensToGit } from '../../../activities/forge/sign-in.js';
import { git } from '../../../activities/store/git.js';
import { withLogin } from '../../../activities/store/logins.js';
import { maskSecrets } from '../../../activities/text/secrets.js';
import { forgeAt, mocked, repoAt } from '../../support/forges/connect.js';
import { Answer, TOKEN } from '../../support/forges/server.js';
import { scratch } from '../../support/repos.js';

function pass(minutes) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  onTestFinished(() => void vi.useRealTimers());
}

describe('a GitHub App', () => {
  async function install(context, change = (env) => env) {
    const { mock } = await mocked('github', context);
    mock.open('tip');
    const env = change(mock.tokens.registerApp());
    const listIssued = () => mock.requests.filter(({ line }) => line.endsWith('access_tokens'));
    return { mock, env, listIssued, forge: forgeAt(mock.url, 'github', env) };
  }

  it('gets one token for the one repository, and the next before that expires', async (context) => {
    const { mock, forge, listIssued } = await install(context, (env) => ({ ...env, GITHUB_TOKEN: 'not-used' }));
    expect(await Promise.all([forge.reply(1, 'a', 'Done.'), forge.whoami()])).toEqual([undefined, 'bot']);
    pass(50);
    await forge.pullRequest(1);
    expect(listIssued().map(({ body }) => body)).toEqual([{ repositories: ['shop'] }]);
    pass(7);
    await forge.pullRequest(1);
    expect(listIssued()).toHaveLength(2);
    expect(maskSecrets(`It was ${mock.requests.at(-1).headers.authorization.slice(7)}.`)).toBe('It was ***.');
  });

  it('gets one new token for all the calls that were refused, and tries each only once more', async (context) => {
    const { mock, forge, listIssued } = await install(context);
    await forge.pullRequest(1);
    mock.tokens.revokeAll();
    await Promise.all([forge.pullRequest(1), forge.statuses('abc'), forge.keepComment(1, 'a', 'Done.')]);
    expect([listIssued().length, mock.bodies().length]).toEqual([2, 1]);
    for (const _ of [1, 2]) mock.once(/pulls/, () => new Answer(401, { message: 'Bad credentials' }));
    await expect(forge.pullRequest(1)).rejects.toMatchObject({ final: true, status: 401 });
  });

  it('takes a key that is written on one line', async (context) => {
    const flatten = (env) => ({ ...env, GITHUB_APP_PRIVATE_KEY: env.GITHUB_APP_PRIVATE_KEY.replaceAll('\n', '\\n') });
    expect(await (await install(context, flatten)).forge.pullRequest(1)).toMatchObject({ number: 1 });
  });

  it.for([
    [{ GITHUB_APP_PRIVATE_KEY: '/etc/app.pem' }, 'holds no private key'],
    [{ GITHUB_APP_PRIVATE_KEY: undefined }, 'holds no private key'],
    [{ GITHUB_APP_ID: '43' }, 'GITHUB_APP_ID or GITHUB_APP_PRIVATE_KEY is wrong'],
  ])('says what is wrong with %j', async ([wrong, advice], context) => {
    const { forge } = await install(context, (env) => ({ ...env, ...wrong }));
    await expect(forge.whoami()).rejects.toMatchObject({ final: true, message: expect.stringContaining(advice) });
  });

  it('says where it is not installed, and works once it is', async (context) => {
    const { mock, forge } = await install(context);
    mock.once(/installation$/, () => new Answer(404, { message: 'Not Found' }));
    await expect(forge.whoami()).rejects.toThrow('is not installed on acme/shop');
    expect(await forge.whoami()).toBe('bot');
  });

  it('is unknown to the commands of a workspace', async (context) => {
    const { env } = await install(context);
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    expect(JSON.stringify(buildEnvironment({ run: 'env', network: true }))).not.toContain('GITHUB_APP');
    expect(maskSecrets(env.GITHUB_APP_PRIVATE_KEY.split('\n')[3])).toBe('***');
  });
});

describe.each(['github', 'gitlab'])('a command that prints a token for %s', (kind) => {
  const variable = `${kind.toUpperCase()}_TOKEN_COMMAND`;

  it.for([
    ['alone', () => TOKEN, 29],
    ['with its expiry', () => JSON.stringify({ token: TOKEN, expires_at: new Date(Date.now() + 900_000) }), 9],
  ])('%s is told the project, and runs again in time', async ([, print, minutes], context) => {
    const calls = join(scratch(), 'calls');
    const command = `echo "$FIELDWORK_FORGE_PROJECT" >> ${calls}; echo '${print()}'`;
    const { forge } = await mocked(kind, context, { [variable]: command });
    for (const wait of [0, minutes, 2]) {
      pass(wait);
      await forge.whoami();
      expect(readFileSync(calls, 'utf8').match(/^acme\/.*shop$/gm)).toHaveLength(wait === 2 ? 2 : 1);
    }
  });

  it.for([
    ['echo half-a-secret; echo "half-a-secret: vault is sealed" >&2; exit 2', false, 'status 2. ***: vault is sealed'],
    ['no-such-program', true, 'status 127'],
    ['echo Your token is half-a-secret', true, 'printed no token'],
    ['true', true, 'printed no token'],
  ])('says why %j gave none, and not what it printed', async ([command, final, cause], context) => {
    const { forge } = await mocked(kind, context, { [variable]: command });
    const error = await forge.whoami().catch((thrown) => thrown);
    expect(error).toMatchObject({ final, message: expect.stringContaining(cause) });
    expect(error.stack).not.toContain('half-a-secret');
  });
});

describe('git', () => {
  const issuing = { GITHUB_TOKEN_COMMAND: `echo ${TOKEN}` };

  /** The password that git would send to a host, while it works on the repository. Nothing is sent. */
  async function findPassword(url, forge, env, host = new URL(url).host) {
    lendTokensToGit([repoAt(url, forge)], env);
    const { answer } = await withLogin([url], async (login) => {
      expect(login.config.join()).not.toContain(TOKEN);
      const config = [
        'credential.helper=',
        'credential.helper=!echo username=own; echo password=own #',
        ...login.config,
      ];
      const input = `protocol=https\nhost=${host}\n\n`;
      return { errors: '', answer: await git(scratch(), ['credential', 'fill'], { config, env: login.env, input }) };
    });
    return /^password=(.*)/m.exec(answer)[1];
  }

  it("gets an issued token for the forge's host alone", async () => {
    const url = 'https://forge.invalid/acme/a.git';
    expect(await findPassword(url, 'github', issuing)).toBe(TOKEN);
    expect(await findPassword(url, 'github', issuing, 'redirected.invalid')).toBe('own');
    const hosted = { kind: 'github', api: 'https://api.forge.invalid' };
    expect(await findPassword('https://forge.invalid/acme/b.git', hosted, issuing)).toBe(TOKEN);
    expect(await findPassword('https://mirror.invalid/acme/c.git', hosted, issuing)).toBe('own');
  });

  it('keeps its own credentials beside a fixed token, and those in a URL', async () => {
    expect(await findPassword('https://forge.invalid/acme/d.git', 'github', { GITHUB_TOKEN: TOKEN })).toBe('own');
    expect(await findPassword('https://a:b@forge.invalid/acme/e.git', 'github', issuing)).toBe('own');
  });
});
