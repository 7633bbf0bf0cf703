import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import getPort from 'get-port';
import { eventually } from '../service.js';

const CACHE = join(homedir(), '.cache', 'fieldwork', 'gitea');
const SCOPES = ['write:repository', 'write:issue', 'read:user', 'read:organization'];

function findGitea() {
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(CACHE, 'bin')];
  const program = folders.map((folder) => join(folder, 'gitea')).find(existsSync);
  if (program) return program;
  throw new Error(`gitea is not on PATH. Install it: micromamba create -y -p ${CACHE} -c conda-forge gitea`);
}

/** By default Gitea listens everywhere, looks for updates and writes to ~/.ssh. This one keeps to itself. */
const settings = (folder, port) => `
RUN_USER = ${userInfo().username}
WORK_PATH = ${folder}
; Containers run tests as root, and this server is thrown away.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = ${process.getuid() === 0}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[openid]
ENABLE_OPENID_SIGNIN = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
[api]
; Short pages, so that a few items show whether all pages are read.
MAX_RESPONSE_ITEMS = 3
[indexer]
ISSUE_INDEXER_TYPE = db
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback. Call `stop` in `afterAll`. */
export async function startGitea() {
  const program = findGitea();
  const folder = mkdtempSync(join(tmpdir(), 'fieldwork-gitea-'));
  const port = await getPort({ host: '127.0.0.1' });
  const origin = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port));
  const env = { PATH: process.env.PATH, HOME: folder, USER: userInfo().username, GITEA_WORK_DIR: folder };
  const server = spawn(program, ['web', '--config', config], { env, cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Calls the API as a user: by token or, with none, by password. */
  async function call(user, method, path, body) {
    const authorization = user.token ? `token ${user.token}` : `Basic ${btoa(`${user.name}:${user.password}`)}`;
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return response.headers.get('content-type')?.includes('json') && text ? JSON.parse(text) : text;
  }

  async function withToken(user, scopes) {
    const { sha1 } = await call(user, 'POST', `/users/${user.name}/tokens`, { name: 'tests', scopes });
    return { ...user, token: sha1 };
  }

  async function createAdmin() {
    await eventually(
      async () => server.exitCode !== null || (await fetch(`${origin}/api/healthz`).catch(() => ({}))).ok,
    );
    if (server.exitCode !== null) throw new Error(`Gitea did not start:\n${log}`);
    const user = { name: 'keeper', password: randomUUID() };
    const details = ['--username', user.name, '--password', user.password, '--email', 'keeper@example.invalid'];
    await promisify(execFile)(program, ['admin', 'user', 'create', '--config', config, '--admin', ...details], { env });
    return withToken(user, ['all']);
  }

  const admin = await createAdmin().catch(async (error) => {
    await stop();
    throw error;
  });

  /** A user, whose token has only the scopes that Fieldwork asks for. */
  async function createUser(name) {
    const user = { name, password: randomUUID() };
    const body = { username: name, password: user.password, email: `${name}@example.invalid` };
    await call(admin, 'POST', '/admin/users', { ...body, must_change_password: false });
    return withToken(user, SCOPES);
  }

  /** An empty private repository. `owner` is a user's or an organisation's name. */
  async function createRepo(owner, name, { writers = [], readers = [] } = {}) {
    const path = `/repos/${owner}/${name}`;
    await call(admin, 'POST', `/admin/users/${owner}/repos`, { name, private: true, default_branch: 'main' });
    for (const [permission, users] of Object.entries({ write: writers, read: readers })) {
      for (const user of users) await call(admin, 'PUT', `${path}/collaborators/${user.name}`, { permission });
    }
    return {
      project: `${owner}/${name}`,
      path,
      url: `${origin}/${owner}/${name}.git`,
      pushUrl: (user) => `http://${user.name}:${user.token}@127.0.0.1:${port}/${owner}/${name}.git`,
      pull: (number) => call(admin, 'GET', `${path}/pulls/${number}`),
      /** All its pull requests, open or not, oldest first. */
      async pulls() {
        const all = [];
        for (let page = 1; ; page++) {
          const some = await call(admin, 'GET', `${path}/pulls?state=all&page=${page}`);
          if (!some.length) return all.sort((a, b) => a.number - b.number);
          all.push(...some);
        }
      },
      conversation: (number) => call(admin, 'GET', `${path}/issues/${number}/comments`),
      comment: (user, number, body) => call(user, 'POST', `${path}/issues/${number}/comments`, { body }),
      /** `event` is COMMENT, APPROVED, REQUEST_CHANGES or PENDING; each comment is `{ path, line, body }`. */
      review: (user, number, { body = '', event = 'COMMENT', comments = [] }) =>
        call(user, 'POST', `${path}/pulls/${number}/reviews`, {
          body,
          event,
          comments: comments.map(({ line, ...comment }) => ({ ...comment, new_position: line })),
        }),
      /** `how` is merge, squash or rebase. */
      merge: (user, number, how = 'merge') =>
        eventually(() =>
          call(user, 'POST', `${path}/pulls/${number}/merge`, { Do: how }).then(
            () => true,
            () => false,
          ),
        ),
      close: (user, number) => call(user, 'PATCH', `${path}/pulls/${number}`, { state: 'closed' }),
      /** `state` is pending, success, failure, error, warning or skipped. */
      setStatus: (commit, { name: context, state, description = '', url = '' }) =>
        call(admin, 'POST', `${path}/statuses/${commit}`, { context, state, description, target_url: url }),
      /** Resolves once Gitea has taken in the push of that commit. */
      received: (branch, commit) =>
        eventually(
          async () => (await call(admin, 'GET', `${path}/branches/${branch}`).catch(() => ({}))).commit?.id === commit,
        ),
    };
  }

  return { origin, api: `${origin}/api/v1`, admin, call, createUser, createRepo, stop };
}
