import { expect, test } from 'vitest';
import { append, readTranscript } from '../../../activities/model/transcript.js';
import { readWork } from '../../../activities/state/work.js';
import { openStore } from '../../../activities/store/store.js';
import { scratch } from '../../support/repos.js';

test("transcripts and work carry a version, and a newer Fieldwork's are refused", async () => {
  const store = openStore({ workspace: {}, home: scratch() }, 'run');
  const first = await append(store, undefined, [{ role: 'user', text: 'Go.' }]);
  expect(await store.get(first)).toMatchObject({ version: 1 });

  const newer = await store.put({ version: 2, previous: first });
  await expect(readTranscript(store, await append(store, newer, []))).rejects.toThrow('Upgrade to open it');
  await expect(readWork(store, newer)).rejects.toThrow('Upgrade to open it');
});
