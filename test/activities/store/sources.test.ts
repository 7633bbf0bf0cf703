import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { commitFiles, commitFrom } from '../../../activities/store/commit.js';
import { pushBranch, pushWithLease } from '../../../activities/store/push.js';
import { locateRepository, pinBase } from '../../../activities/store/repository.js';
import { openStore } from '../../../activities/store/store.js';
import { diffText, makeTree } from '../../../activities/store/tree.js';
import { findUnseen } from '../../../activities/store/unseen.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../../support/repos.js';

afterEach(() => vi.unstubAllEnvs());

const STAMP = { keptBy: 'run', date: 1_700_000_000_000, message: 'Café\n\nFieldwork-Run: run' };
const BRANCH = 'fieldwork/run';

async function open(url, named) {
  const repository = locateRepository({ name: 'repo', url }, '/', scratch());
  const base = await pinBase(repository, named, 'run');
  return { repository, base, tree: makeTree('repo', repository.dir, base.commit) };
}

const edit = (tree, paths) =>
  commitFiles(
    tree,
    paths.map((path) => ({ path, content: Buffer.from('new') })),
    STAMP,
  );

/** Takes edits the way that a run does: a specialist's commit, the overlay, the squash, the push. */
async function publish(url, paths = ['a.txt']) {
  const { repository, base, tree } = await open(url);
  const overlaid = await commitFrom(tree, await edit(tree, paths), STAMP, paths);
  const after = await commitFrom(tree, overlaid, STAMP);
  return { repository, base, tree, after, ...(await pushBranch(repository, BRANCH, after.commit, 'run')) };
}

const changes = (dir, base = 'main') => git(dir, 'diff', '--name-status', '--summary', base, BRANCH).split('\n');

function cloneOf(origin, ...flags) {
  const clone = join(scratch(), 'clone');
  git(origin, 'clone', '-q', ...flags, `file://${origin}`, clone);
  return clone;
}

test('a dirty checkout is left as it is, and nothing uncommitted is read or published', async () => {
  const dir = makeRepo({ 'a.txt': 'old', 'b.txt': 'old' });
  writeFiles(dir, { 'b.txt': 'staged' });
  git(dir, 'add', 'b.txt');
  writeFiles(dir, { 'a.txt': 'unsaved', 'c.txt': 'untracked' });
  const state = () =>
    ['.git/index', '.git/HEAD', 'a.txt', 'b.txt', 'c.txt'].map((path) => readFileSync(join(dir, path)));
  const before = state();

  const { tree } = await publish(dir);

  expect(await tree.grep(['staged', 'unsaved', 'untracked'])).toEqual([]);
  expect(state()).toEqual(before);
  expect(changes(dir)).toEqual(['M\ta.txt']);
});

test("a CI job's checkout, shallow and detached with no branch of its own, starts from its origin's", async () => {
  const origin = makeRepo({ 'a.txt': 'first' });
  git(origin, 'branch', '-m', 'release');
  commit(origin, { 'a.txt': 'second' });
  const clone = cloneOf(origin, '--depth=1');
  git(clone, 'switch', '-q', '--detach');
  git(clone, 'branch', '-D', 'release');
  git(clone, 'remote', 'set-head', 'origin', '-d');

  expect((await publish(clone)).base.branch).toBe('release');
  expect(changes(clone, 'HEAD')).toEqual(['M\ta.txt']);

  git(clone, 'branch', '-D', BRANCH);
  git(clone, 'remote', 'remove', 'origin');
  await expect(open(clone)).rejects.toThrow('base: no default branch with a commit was found');
});

test('a shallow remote, a linked worktree and SHA-256 by URL each get their branch', async () => {
  const origin = makeRepo({ 'a.txt': 'first' });
  commit(origin, { 'a.txt': 'second' });
  const shallow = cloneOf(origin, '--bare', '--depth=1');
  const linked = join(scratch(), 'linked');
  git(origin, 'worktree', 'add', '-q', '--detach', linked);
  const sha256 = scratch();
  git(sha256, 'init', '-q', '-b', 'main', '--object-format=sha256');
  commit(sha256, { 'a.txt': 'old' });

  for (const url of [`file://${shallow}`, linked, `file://${sha256}`]) {
    await publish(url);
    expect(changes(url.replace('file://', ''))).toEqual(['M\ta.txt']);
  }
});

test('a partial clone works if it has the files of the base, and else is named as the cause', async () => {
  const origin = makeRepo({ 'a.txt': 'first' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(origin, 'branch', 'older');
  commit(origin, { 'a.txt': 'second' });
  const clone = cloneOf(origin, '--filter=blob:none');

  await publish(clone);

  expect(changes(clone)).toEqual(['M\ta.txt']);
  await expect(open(clone, 'older')).rejects.toThrow('is a partial clone that lacks files of older');

  git(clone, 'switch', '-q', 'older');
  expect(String(await (await open(clone, 'older')).tree.read('a.txt'))).toBe('first');
});

test('submodules and LFS pointers are published as they were, and the run is told that it cannot see into them', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`;
  const attributes = '# *.bin filter=lfs\n*.csv filter=lfs diff=lfs merge=lfs -text\n';
  const dir = makeRepo({ 'a.txt': 'old', 'seeds/big.csv': pointer, 'seeds/.gitattributes': attributes });
  git(dir, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', makeRepo({ 'b.txt': 'old' }), 'vendor/lib');
  git(dir, 'commit', '-qm', 'Add a submodule');

  const { tree } = await publish(`file://${dir}`);

  expect(changes(dir)).toEqual(['M\ta.txt']);
  expect(await findUnseen(tree)).toEqual([
    expect.stringContaining('In repo, submodules (vendor/lib) are not searched'),
    expect.stringContaining('In repo, Git LFS files (*.csv) are not searched'),
  ]);
  expect(await findUnseen((await open(makeRepo({ '.gitattributes': '* text=auto\n' }))).tree)).toEqual([]);
});

test("the user's hooks, signing and other settings of git change nothing", async () => {
  const files = { 'a.txt': 'one\n\nold\n' };
  const [dir, home] = [makeRepo(files), scratch()];
  const plain = await publish(cloneOf(dir));
  const hooks = ['pre-commit', 'commit-msg', 'post-commit', 'pre-push'];
  for (const name of [...hooks, 'sign'])
    writeFileSync(join(home, name), `#!/bin/sh\ntouch ${home}/ran; exit 1\n`, { mode: 0o755 });
  const settings = `[core]\nhooksPath=${home}\nautocrlf=true\nattributesFile=${home}/attributes
    [commit]\ngpgsign=true\n[push]\ngpgsign=true\npushOption=ci.skip\n[gpg]\nprogram=${home}/sign\n[safe]\nbareRepository=explicit
    [diff]\nsuppressBlankEmpty=true\nnoprefix=true\n[grep]\ncolumn=true\n[color]\nui=always\n[submodule]\nrecurse=true
    [i18n]\ncommitEncoding=latin1\n[user]\nuseConfigOnly=true\n`;
  writeFiles(home, { settings, attributes: '*.txt binary\n' });
  const expected = await diffText(plain.tree, plain.after);
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(home, 'settings'));
  vi.stubEnv('GIT_DIFF_OPTS', '--unified=0');
  vi.stubEnv('GIT_LITERAL_PATHSPECS', '1');
  vi.stubEnv('GIT_DIR', join(home, 'another'));

  const { tree, after, commit: published } = await publish(dir);

  expect(published).toBe(plain.commit);
  expect(await diffText(tree, after, ['a.txt'])).toBe(expected);
  expect(await tree.grep(['old'])).toEqual([{ path: 'a.txt', line: 3, text: 'old' }]);
  expect(existsSync(join(home, 'ran'))).toBe(false);
});

test('modes and odd paths survive, in a folder whose own name has a line break', async () => {
  const paths = ['my models/café.sh', 'tab\tand "quote"\\.sql', 'line\nbreak', '日本語/-rf', '*.sql'];
  const dir = makeRepo(Object.fromEntries(paths.map((path) => [path, 'old'])), join(scratch(), 'two\nlines "é"'));
  chmodSync(join(dir, paths[0]), 0o755);
  symlinkSync(paths[0], join(dir, 'link'));
  commit(dir, {});

  const { after } = await publish(dir, paths);

  expect(changes(dir).map((line) => line[0])).toEqual(paths.map(() => 'M'));
  expect((await after.grep(['new'])).map(({ path }) => path).sort()).toEqual(paths.toSorted());
  const entries = await after.entries();
  expect([paths[0], paths[1], 'link'].map((path) => entries.get(path).mode)).toEqual(['100755', '100644', '120000']);
});

test('a file whose name is not UTF-8 is edited, not doubled', async () => {
  const dir = makeRepo({ 'a.txt': 'old' });
  const latin1 = await commitFiles(
    (await open(dir)).tree,
    [{ path: Buffer.from('café', 'latin1'), content: Buffer.from('old') }],
    STAMP,
  );
  git(latin1.dir, 'push', '-q', dir, `${latin1.commit}:refs/heads/latin1`);
  const { tree } = await open(dir, 'latin1');
  const [{ path }] = await tree.grep(['old'], { paths: ['caf*'] });

  const after = await commitFrom(tree, await edit(tree, [path]), STAMP, [path]);

  expect(git(after.dir, '-c', 'core.quotePath=true', 'diff', '--name-status', tree.commit, after.commit)).toBe(
    'M\t"caf\\351"',
  );
});

test('a push that is made again, after its answer was lost, changes nothing and does not fail', async () => {
  const dir = makeRepo({ 'a.txt': 'old' });
  const { repository, after } = await publish(dir);
  const next = await edit(after, ['b.txt']);
  await pushWithLease(repository, BRANCH, next.commit, after.commit);

  await pushWithLease(repository, BRANCH, next.commit, after.commit);

  expect(git(dir, 'reflog', '--format=%H', BRANCH).split('\n')).toEqual([next.commit, after.commit]);
});

test('the store says its format, and a newer one is refused', async () => {
  const opened = { workspace: {}, folder: '/', home: scratch() };
  const id = await openStore(opened, 'run').put('saved');
  expect(readFileSync(join(opened.home, 'format'), 'utf8')).toBe('1\n');

  writeFiles(opened.home, { format: null });
  expect(await openStore(opened, 'run').get(id)).toBe('saved');
  writeFiles(opened.home, { format: '2\n' });
  expect(() => openStore(opened, 'run')).toThrow(/format: the store has format 2, .* Upgrade Fieldwork/);
});
