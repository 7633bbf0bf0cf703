import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hash } from '../../../activities/store/hash.js';
import { forget, listParcels } from '../../../activities/store/remote.js';
import { getRemote, openStore } from '../../../activities/store/store.js';
import { git, makeRepo, scratch } from '../../support/repos.js';

function makeStore() {
  const remote = scratch();
  git(remote, 'init', '-q', '--bare');
  function addMachine() {
    const folder = scratch();
    const settings = { workspace: { store: `file://${remote}` }, folder, home: join(folder, '.fieldwork') };
    return {
      remote: getRemote(settings),
      get: (id) => openStore(settings, 'run').get(id),
      async save(value) {
        const store = openStore(settings, 'run');
        const id = await store.put(value);
        await store.share();
        return id;
      },
    };
  }
  return { remote, addMachine, refs: () => git(remote, 'for-each-ref', '--format=%(refname)').split('\n') };
}

const ONE_REF = [expect.stringMatching(/^refs\/fieldwork\/runs\/run\//)];

test('a run has one ref and no branch, however many machines write to it in turn', async () => {
  const { addMachine, refs } = makeStore();
  const [here, there] = [addMachine(), addMachine()];
  const ids = [await here.save('first'), await there.save('second')];
  await here.get(ids[1]);
  ids.push(...(await Promise.all([here.save('third'), here.save('fourth')])));

  expect(refs()).toEqual(ONE_REF);
  const newcomer = addMachine();
  expect(await Promise.all(ids.map(newcomer.get))).toEqual(['first', 'second', 'third', 'fourth']);
});

test("two machines that have not seen each other's push lose nothing, and the next reader joins their refs", async () => {
  const { addMachine, refs } = makeStore();
  const [here, there] = [addMachine(), addMachine()];
  await there.get(await here.save('first'));
  const ids = [await here.save('left'), await there.save('right')];
  expect(refs()).toHaveLength(2);

  await here.get(ids[1]);
  await here.save('last');
  expect(refs()).toEqual(ONE_REF);
  expect(await Promise.all(ids.map(addMachine().get))).toEqual(['left', 'right']);
});

test('a ref that another worker is replacing at that moment holds no push up', async () => {
  const { remote, addMachine, refs } = makeStore();
  const here = addMachine();
  await here.save('first');
  const lock = join(remote, `${refs()[0]}.lock`);
  writeFileSync(lock, '');
  expect(await addMachine().get(await here.save('second'))).toBe('second');

  rmSync(lock);
  await here.save('third');
  expect(refs()).toEqual(ONE_REF);
});

test('what the remote has is not pushed again, unless it was pruned meanwhile', async () => {
  const { addMachine, refs } = makeStore();
  const here = addMachine();
  const id = await here.save('same');
  const before = refs();
  await here.save('same');
  expect(refs()).toEqual(before);

  await forget(here.remote, await listParcels(here.remote));
  await here.save('same');
  expect(await addMachine().get(id)).toBe('same');
});

test('the branches that 0.1.0 left are read, and go into the one ref with the next push', async () => {
  const { remote, addMachine, refs } = makeStore();
  const texts = ['"older"', '"old"'];
  for (const [index, text] of texts.entries()) {
    const folder = scratch();
    makeRepo({ [hash(text)]: text }, folder);
    git(folder, 'push', '-q', remote, `HEAD:refs/heads/runs/run/176000000000${index}-0a1b`);
  }
  const here = addMachine();
  expect(await here.get(hash(texts[0]))).toBe('older');

  await here.save('new');
  expect(refs()).toEqual(ONE_REF);
  expect(await addMachine().get(hash(texts[1]))).toBe('old');
});
