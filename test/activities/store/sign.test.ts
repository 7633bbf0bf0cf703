import { expect, test } from 'vitest';
import { editedByPeople } from '../../../activities/follow/conflict.js';
import { commitFiles } from '../../../activities/store/commit.js';
import { pushBranch, pushOnTop } from '../../../activities/store/push.js';
import { locateRepository, pinBase } from '../../../activities/store/repository.js';
import { signCommit, trySigning } from '../../../activities/store/sign.js';
import { makeTree } from '../../../activities/store/tree.js';
import { readSettings } from '../../../contracts/settings.js';
import { makeKey } from '../../support/keys.js';
import { commit, git, makeRepo, scratch } from '../../support/repos.js';

const BRANCH = 'fieldwork/run';

async function open(env) {
  const dir = makeRepo({ 'a.txt': 'old' });
  const repository = locateRepository({ name: 'repo', url: dir }, '/', scratch());
  const base = (await pinBase(repository, undefined, 'run')).commit;
  async function sign(parent, path, message = 'Mend') {
    const stamp = { keptBy: 'run', date: 1_700_000_000_000, message };
    const made = await commitFiles(
      makeTree('repo', repository.dir, parent),
      [{ path, content: Buffer.from('') }],
      stamp,
    );
    return signCommit(repository.dir, made.commit, stamp, readSettings(env).committer);
  }
  return { dir, repository, base, sign };
}

test.each(['ssh', 'openpgp'])('a second try has another %s signature, and pushes nothing', async (format) => {
  const key = makeKey(format);
  const { dir, repository, base, sign } = await open(key.env);
  const tries = async (...args) => [await sign(...args), await sign(...args)];

  const firsts = await tries(base, 'a.txt', 'Edit\n\nFieldwork-Run: run');
  for (const each of firsts) expect((await pushBranch(repository, BRANCH, each, 'run')).commit).toBe(firsts[0]);
  const mends = await tries(firsts[0], 'b.txt');
  for (const each of mends) expect(await pushOnTop(repository, BRANCH, each, firsts[0], 'run')).toBe(mends[0]);

  // OpenPGP's signatures may be alike within one second.
  if (format === 'ssh') expect(new Set([...firsts, ...mends]).size).toBe(4);
  expect(git(dir, 'rev-parse', BRANCH)).toBe(mends[0]);
  key.verify(dir, BRANCH);
  await expect(pushOnTop(repository, BRANCH, await sign(firsts[0], 'c.txt'), firsts[0], 'run')).rejects.toThrow(
    'stale',
  );
});

test("a revision's second try takes its own branch, which a start that lacks the revision leaves alone", async () => {
  const { repository, base, sign } = await open(makeKey('ssh').env);
  const push = async (path, revision) => {
    const message = `Edit\n\nFieldwork-Run: run${revision ? `\nFieldwork-Revision: ${revision}` : ''}`;
    return pushBranch(repository, BRANCH, await sign(base, path, message), 'run');
  };
  const first = await push('a.txt', '1 aaa');

  expect(await push('a.txt', '1 aaa')).toEqual(first);
  expect((await push('b.txt', '1 aaa')).branch).toBe(BRANCH);
  expect((await push('b.txt', '1 bbb')).branch).toBe(`${BRANCH}-2`);
  expect(await push('b.txt')).toMatchObject({ branch: `${BRANCH}-3`, passedOver: `${BRANCH} has a person's revision` });
});

test("a person's edits are told from Fieldwork's, though both have one identity", async () => {
  const { dir, repository, base, sign } = await open({ FIELDWORK_COMMITTER: 'Test <test@example.invalid>' });
  await pushBranch(repository, BRANCH, await sign(base, 'ours.txt'), 'run');
  git(dir, 'switch', '-q', BRANCH);

  expect(await editedByPeople(repository.dir, base, commit(dir, { 'theirs.txt': '' }))).toEqual(['theirs.txt']);
});

test('a setting that is malformed, or names no key, says what to write', async () => {
  makeKey('openpgp');
  const attempt = async (name) => trySigning(readSettings({ FIELDWORK_SIGNING_KEY: name }).committer);

  expect(() => readSettings({ FIELDWORK_COMMITTER: 'bot@example.com' })).toThrow('a name and an address');
  await expect(attempt('id_ed25519')).rejects.toThrow('write ssh:PATH');
  await expect(attempt(`ssh:${scratch()}/none`)).rejects.toThrow(/none cannot sign.*No such file/);
  await expect(attempt('openpgp:nobody@example.com')).rejects.toThrow(/cannot sign.*gpg --list-secret-keys/);
});
