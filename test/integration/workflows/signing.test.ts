import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BOT, makeKey } from '../../support/keys.js';
import { commit, git, writeFiles } from '../../support/repos.js';
import { agreeable } from '../../support/scripts.js';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const listBranches = ({ repos }) => repos.map(({ branch }) => branch);

test.each(['ssh', 'openpgp'])(
  "with an %s key every part is signed, once, in an unsigned run's place",
  async (format) => {
    const key = makeKey(format);
    const parts = [{ name: 'schema', paths: ['proto/**'] }];
    const service = await serve(makeVisits({ tracker: { parts } }), { worker: false });
    const plain = await service.addWorker();
    const unsigned = await service.run(ADD_CAMPAIGN);
    await plain.stop();
    await service.addWorker(key.env);

    const result = await service.run(ADD_CAMPAIGN);

    expect(listBranches(result)).toEqual(listBranches(unsigned));
    const made = result.repos.flatMap(({ name, branch }) => {
      const dir = join(service.folder, name);
      return git(dir, 'rev-list', `main..${branch}`)
        .split('\n')
        .map((id) => [dir, id]);
    });
    expect(made).toHaveLength(3);
    for (const [dir, id] of made) {
      key.verify(dir, id);
      expect(git(dir, 'log', '-1', '--format=%an <%ae>, %cn <%ce>', id)).toBe(`${BOT}, ${BOT}`);
    }
    await service.fieldwork.resume(result.runId);
    expect((await service.wait(result.runId)).repos).toEqual(result.repos);
  },
);

test('with the identity of a person, what they amend is theirs and the rest is still replaced', async () => {
  const service = await serve(makeVisits(), { env: { FIELDWORK_COMMITTER: 'Test <test@example.invalid>' } });
  const [tracker, warehouse] = ['tracker', 'warehouse'].map((name) => join(service.folder, name));
  const [branch] = listBranches(await service.run(ADD_CAMPAIGN));
  expect(git(tracker, 'log', '-1', '--format=%ce', branch)).toBe('test@example.invalid');
  commit(tracker, { 'README.md': 'The base moves.' });
  git(warehouse, 'switch', '-q', branch);
  writeFiles(warehouse, { 'docs/visits.md': 'Mine.' });
  git(warehouse, 'commit', '-qa', '--amend', '--no-edit');
  git(warehouse, 'switch', '-q', 'main');

  expect(listBranches(await service.run(ADD_CAMPAIGN))).toEqual([branch, `${branch}-2`]);
  expect(git(warehouse, 'show', `${branch}:docs/visits.md`)).toBe('Mine.');
});

test('a key that cannot sign refuses the run before any work', async () => {
  const service = await serve(makeVisits(), { script: agreeable, env: makeKey('ssh', 'a passphrase').env });

  await expect(service.run(ADD_CAMPAIGN)).rejects.toThrow(/^FIELDWORK_SIGNING_KEY: .*key cannot sign.*SSH agent/);
  expect(service.requests).toEqual([]);
});
