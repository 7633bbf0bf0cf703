import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { runCommand, sandboxProblem } from '../../activities/checks/index.js';
import { command, pipeline } from '../activities/checks/pipeline.js';
import { itEndsEveryProcess } from '../activities/checks/process-tree.js';
import { scratch, writeFiles } from '../support/repos.js';

afterEach(() => vi.unstubAllEnvs());

const confined = (options = {}) => pipeline({ app: { a: 'tracked\n' } }, { sandbox: true, ...options });
const inApp = (context, line, settings = {}) => runCommand(context, command(line, settings), { repo: 'app' });

/** Gives the worker a home folder of the test's own making. */
function userHome(files) {
  const home = scratch();
  writeFiles(home, files);
  vi.stubEnv('HOME', home);
  expect(homedir()).toBe(home);
  return home;
}

it('starts on this machine', async () => {
  expect(await sandboxProblem()).toBeUndefined();
});

if (process.platform === 'linux')
  it('says what to install when it cannot start', async () => {
    vi.stubEnv('PATH', scratch());
    expect(await sandboxProblem()).toMatch(/bwrap.*not found.*Install the package "bubblewrap"/);
  });

describe('a confined command', () => {
  itEndsEveryProcess(true);

  it('writes to its checkout, home, temporary folder and cache, of which only the cache lasts', async () => {
    const context = confined();
    const places = 'x "$HOME/x" "$TMPDIR/x" "$GOCACHE"';
    expect(await inApp(context, `touch ${places}`)).toMatchObject({ passed: true, log: '' });
    expect((await inApp(context, `ls ${places}`)).stdout).toMatch(/^\S+\/cache\/commands\/go\n$/);
  });

  it('has mktemp, here-documents and sockets of its own, where it cannot write its folder too', async () => {
    const socket = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("own")'`;
    const line = `cat <<END\nhere\nEND\ncd "$(mktemp -d)" && touch a && cd "$TMPDIR" && ${socket}`;
    expect(await runCommand(confined(), command(line))).toMatchObject({ passed: true, stdout: 'here\n' });
  });

  it('writes nowhere else', async () => {
    const [context, outside] = [confined(), scratch()];
    const targets = [outside, context.folder, context.home, join(context.home, 'checkouts/1/git/app')];
    await runCommand(context, command('for dir; do touch "$dir/planted"; done; : "$@"', { files: [outside] }), {
      args: targets,
    });
    expect(targets.filter((dir) => existsSync(join(dir, 'planted')))).toEqual([]);
  });

  it("reads the workspace's folder, but not its secrets, the store or the user's home", async () => {
    const home = userHome({ '.ssh/id': 'private', '.aws/credentials': 'private', 'notes.txt': 'private' });
    const context = confined({ folder: join(home, 'shop') });
    const hidden = ['.env', 'app/.env.local', '.git/config', '.fieldwork/store/blob'];
    writeFiles(context.folder, {
      'trace.sh': 'public\n',
      ...Object.fromEntries(hidden.map((path) => [path, 'private'])),
    });
    const args = ['trace.sh', ...hidden, '../.ssh/id', '../.aws/credentials', '../notes.txt'].map((path) =>
      join(context.folder, path),
    );
    expect((await runCommand(context, command('cat'), { args })).stdout).toBe('public\n');
    expect((await runCommand(context, command('cat'), { args, repo: 'app' })).stdout).toBe('');
  });

  it('reads only what it names when the workspace file lies in the home folder', async () => {
    const folder = userHome({ 'trace.sh': 'echo public; cat notes.txt', 'notes.txt': 'private' });
    expect((await runCommand(confined({ folder }), command('sh ./trace.sh'))).stdout).toBe('public\n');
  });

  it('reads the files that it names, also through ~, and the next command does not', async () => {
    userHome({ '.dbt/profiles.yml': 'granted\n', '.dbt/other.yml': 'private' });
    const context = confined();
    const line = 'cat ~/.dbt/profiles.yml ~/.dbt/other.yml';
    expect((await inApp(context, line, { files: ['~/.dbt/profiles.yml'] })).stdout).toBe('granted\n');
    expect((await inApp(context, line)).stdout).toBe('');
    await expect(inApp(context, line, { files: ['~/absent'] })).rejects.toThrow(/absent is in the "files"/);
  });

  it('runs tools from the home folder without seeing what lies beside them', async () => {
    const home = userHome({
      'apps/tool/bin/tool': '#!/bin/sh\ncat "$1/apps/tool/lib/data" "$1/.cargo/credentials.toml" "$1/diary"',
      'apps/tool/lib/data': 'public\n',
      '.cargo/credentials.toml': 'private',
      diary: 'private',
    });
    chmodSync(join(home, 'apps/tool/bin/tool'), 0o755);
    mkdirSync(join(home, '.cargo/bin'));
    symlinkSync(join(home, 'apps/tool/bin/tool'), join(home, '.cargo/bin/tool'));
    vi.stubEnv('PATH', `${home}/.cargo/bin:${home}:${process.env.PATH}`);
    expect((await inApp(confined(), `tool ${home}`)).stdout).toBe('public\n');
  });

  it("finds the worker's keys neither in its environment nor in that of any process", async () => {
    vi.stubEnv('OPENAI_API_KEY', 'planted-model-key');
    const line = `(env; cat /proc/[0-9]*/environ) | grep -ac planted-model; kill -0 ${process.pid} && echo reached`;
    expect((await inApp(confined(), line)).stdout).toBe('0\n');
  });

  it('reaches a server only when it is granted the network, as set-up is', async () => {
    const server = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const call = `node -e 'fetch("http://127.0.0.1:${server.address().port}").then((r) => r.text()).then(console.log)'`;
    const context = confined({ settings: { app: { setup: `${call} >~/fetched` } } });
    expect(await inApp(context, call)).toMatchObject({ passed: false, stdout: '' });
    expect((await inApp(context, call, { network: true })).stdout).toBe('reached\n');
    expect((await inApp(context, 'cat ~/fetched')).stdout).toBe('reached\n');
  });

  it("cannot leave anything in set-up's way", async () => {
    const context = confined({ settings: { app: { setup: 'true' } } });
    await inApp(context, 'touch ~/planted "$GOCACHE" planted');
    context.workspace.repos[0].setup.run = 'ls ~/planted "$GOCACHE" planted >seen; true';
    expect(await inApp(context, 'cat seen')).toMatchObject({ passed: true, log: '' });
    expect(readdirSync(join(context.home, 'cache/setup'))).toEqual([]);
  });
});
