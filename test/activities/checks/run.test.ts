import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { runCommand, runTrusted, runWriter } from '../../../activities/checks/index.js';
import { workspace } from '../../../contracts/workspace.js';
import { scratch, writeFiles } from '../../support/repos.js';
import { changed, command, pipeline } from './pipeline.js';

afterEach(() => vi.unstubAllEnvs());

const inApp = { repo: 'app' };

describe('a command', () => {
  it('runs in its checkout, beside every other repository and the decisions', async () => {
    const context = changed(pipeline({ app: { a: 'one\n' }, lib: { b: 'two\n' } }), 'lib', { b: 'three\n' });
    const line = 'cat a "$FIELDWORK_REPOS/lib/b" "$FIELDWORK_DECISIONS"';
    const run = await runCommand({ ...context, decisions: ['x'] }, command(line), inApp);
    expect(run).toMatchObject({ passed: true, timedOut: false, stdout: 'one\nthree\n[\n  "x"\n]' });
  });

  it("runs in the workspace's folder when it has no repository", async () => {
    const context = pipeline({ app: { a: '' } });
    expect((await runCommand(context, command('pwd'))).stdout).toBe(`${context.folder}\n`);
  });

  it('fails with a plain log that names files by repository', async () => {
    const line = String.raw`printf '\033[31m%s\033[0m\a\r\n' "$PWD/a:1: bad" >&2; exit 3`;
    const run = await runCommand(pipeline({ app: { a: '' } }), command(line), inApp);
    expect(run).toEqual({ passed: false, timedOut: false, log: 'app/a:1: bad\n', stdout: '' });
  });

  it('takes arguments as text', async () => {
    const context = pipeline({ app: { a: '' } });
    const args = ['$(echo no)', `a "b" 'c'`, '; exit 1', '*'];
    const last = await runCommand(context, command("printf '%s\\n'\n"), { ...inApp, args });
    expect(last.stdout).toBe(`${args.join('\n')}\n`);
    const placed = await runCommand(context, command('echo "$@" end'), { ...inApp, args: ['x'] });
    expect(placed.stdout).toBe('x end\n');
  });

  it('has only listed variables and those it names, whose values are masked', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'the-model-key');
    vi.stubEnv('WAREHOUSE', 'the-warehouse-login');
    vi.stubEnv('OTHER', 'unlisted');
    const { log } = await runCommand(pipeline({ app: { a: '' } }), command('env', { env: ['WAREHOUSE'] }), inApp);
    expect(log).toContain('WAREHOUSE=***\n');
    expect(log).not.toMatch(/OPENAI|OTHER/);
  });

  it("has ANTHROPIC_API_KEY only if it asks, and the worker's model has another key", async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', 'the-claude-key');
    const context = pipeline({ app: { a: '' } });
    const asking = command('env', { env: ['ANTHROPIC_API_KEY'] });
    expect((await runCommand(context, command('env'), inApp)).log).not.toContain('ANTHROPIC');
    expect((await runCommand(context, asking, inApp)).log).toContain('ANTHROPIC_API_KEY=***');
    const withClaude = { ...context, modelKeyVariable: 'ANTHROPIC_API_KEY' };
    await expect(runCommand(withClaude, asking, inApp)).rejects.toThrow("is the key of this worker's model");
  });

  it.each(['OPENAI_API_KEY', 'TEMPORAL_API_KEY', 'A=b'])('cannot ask for %s', (name) => {
    const parsed = workspace.safeParse({ name: 'w', repos: [{ name: 'a', url: '.' }], proof: { run: 'x', env: name } });
    expect(parsed.error.issues[0].path).toEqual(['proof', 'env', 0]);
  });
});

describe('a writer', () => {
  const texts = ({ changes }) => Object.fromEntries(changes.map(({ path, content }) => [path, content?.toString()]));

  it('returns the files that it changed, added and deleted, and none that git ignores', async () => {
    const context = pipeline({ app: { '.gitignore': 'build/\n', edit: 'old', same: 'same', gone: '' } });
    const line = `printf new >edit; printf same >same; rm gone; mkdir build 'a é'; echo x >build/o; printf 'x\\r\\n' >'a é/n'`;
    const run = await runWriter(context, command(`${line}; chmod +x edit`), inApp);
    expect(texts(run)).toStrictEqual({ edit: 'new', gone: undefined, 'a é/n': 'x\r\n' });
    expect(run.changes.find(({ path }) => path === 'edit').mode).toBe('100755');
    expect((await runWriter(context, command('true'), inApp)).changes).toEqual([]);
  });

  it('leaves out what set-up made, and everything when it fails', async () => {
    const context = pipeline({ app: { a: '' } }, { settings: { app: { setup: 'mkdir deps; touch deps/x' } } });
    expect(texts(await runWriter(context, command('echo 1 >deps/x; touch deps/y out'), inApp))).toEqual({ out: '' });
    expect((await runWriter(context, command('touch out; false'), inApp)).changes).toEqual([]);
  });

  it('reads nothing through a symbolic link', async () => {
    const outside = scratch();
    writeFiles(outside, { file: 'private' });
    const context = pipeline({ app: { file: 'x', 'dir/file': 'x' } });
    const line = 'rm -r file dir; ln -s "$1/file" file; ln -s "$1" dir; ln -s "$1/file" new; mkfifo pipe; :';
    const run = await runWriter(context, command(line), { ...inApp, args: [outside] });
    expect(texts(run)).toStrictEqual({ 'dir/file': undefined });
    expect((await runCommand(context, command('cat file dir/file'), inApp)).stdout).toBe('xx');
    expect(readFileSync(join(outside, 'file'), 'utf8')).toBe('private');
  });

  it('cannot make Fieldwork run a hook or a filter of its own', async () => {
    const mark = join(scratch(), 'ran');
    const context = pipeline({ app: { a: 'x' } });
    const line = `git config filter.f.clean "touch $1"; git config filter.f.smudge "touch $1"
      git config core.fsmonitor "touch $1"; echo '* filter=f' >.gitattributes; echo y >a; git init -q nested; :`;
    const run = await runWriter(context, command(line), { ...inApp, args: [mark] });
    expect(Object.keys(texts(run))).toEqual(['.gitattributes', 'a']);
    expect((await runCommand(context, command('git status --short'), inApp)).log).toBe('');
    expect(existsSync(mark)).toBe(false);
  });
});

it("runs a trusted command in the given folder, without the worker's keys", async () => {
  vi.stubEnv('TEMPORAL_API_KEY', 'the-temporal-key');
  const folder = scratch();
  const run = await runTrusted(
    folder,
    command('echo "$PWD$TEMPORAL_API_KEY"; echo note >&2'),
    new AbortController().signal,
  );
  expect(run).toMatchObject({ passed: true, stdout: `${folder}\n` });
});
