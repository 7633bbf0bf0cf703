/** Gives a commit that is about to be pushed the worker's identity and signature. Private commits have neither. */

import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import type { Committer, SigningKey } from '../../contracts/committer.js';
import { COMMITTER, type Stamp } from './commit.js';
import { GitError, git } from './git.js';
import { type Commit, readCommit, sealMessage } from './own-commits.js';
import { initBare } from './repository.js';

/** A key that waits this long waits for a passphrase or a touch, and nobody sits at a worker. */
const SIGNING_SECONDS = 30;

const ADVICE: Record<SigningKey['format'], string> = {
  ssh: 'Name a private key with no passphrase, or a public key whose private one is in the SSH agent.',
  openpgp: 'Name a key that "gpg --list-secret-keys" lists for the worker, and that asks for no passphrase.',
};

async function writeCommit(
  dir: string,
  { tree, parents, message }: Pick<Commit, 'tree' | 'parents' | 'message'>,
  { identity: { name, email } = COMMITTER, key }: Committer,
  date: number,
): Promise<string> {
  const person = Object.entries({ NAME: name, EMAIL: email, DATE: `@${Math.floor(date / 1000)} +0000` }).flatMap(
    ([fact, value]) => ['AUTHOR', 'COMMITTER'].map((role) => [`GIT_${role}_${fact}`, value]),
  );
  const patience = AbortSignal.timeout(SIGNING_SECONDS * 1000);
  const args = ['commit-tree', ...(key ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  try {
    return await git(dir, args, {
      input: `${message}\n`,
      // ssh-keygen would ask for a passphrase on the worker's terminal.
      env: { ...Object.fromEntries(person), SSH_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'force' },
      config: [
        'i18n.commitEncoding=UTF-8',
        ...(key ? [`gpg.format=${key.format}`, `user.signingKey=${key.name}`] : []),
      ],
      signal: patience,
    });
  } catch (error) {
    if (!key || !(error instanceof GitError || patience.aborted)) throw error;
    const cause = error instanceof GitError ? error.message.replace(/\s+/g, ' ') : `no answer in ${SIGNING_SECONDS} s`;
    throw new BadInput(`FIELDWORK_SIGNING_KEY: ${key.name} cannot sign (${cause}). ${ADVICE[key.format]}`);
  }
}

/** Makes a commit again as `committer`. With none it stays as it is. */
export async function signCommit(dir: string, commit: string, stamp: Stamp, committer: Committer | undefined) {
  if (!committer) return commit;
  const plain = await readCommit(dir, commit);
  const signed = await writeCommit(dir, { ...plain, message: sealMessage(plain) }, committer, stamp.date);
  await git(dir, ['update-ref', `refs/runs/${stamp.keptBy}/${randomUUID()}`, signed]);
  return signed;
}

/** Throws what publishing would, if the key cannot sign. */
export async function trySigning(committer: Committer | undefined): Promise<void> {
  if (!committer?.key) return;
  const dir = await mkdtemp(join(tmpdir(), 'fieldwork-signing-'));
  try {
    await initBare(dir);
    await writeCommit(dir, { tree: await git(dir, ['mktree']), parents: [], message: 'Trial' }, committer, Date.now());
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
