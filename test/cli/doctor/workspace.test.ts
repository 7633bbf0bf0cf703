import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkRepository, checkStore } from '../../../cli/doctor/workspace.js';
import { scratch } from '../../support/repos.js';

/** A git URL that takes a connection and says nothing. Each time limit runs out as soon as it is reached. */
async function silentRemote() {
  const limits = [];
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => {
    limits.push(new AbortController());
    return limits.at(-1).signal;
  });
  const server = createServer((socket) => {
    socket.on('error', () => {}).resume();
    limits.at(-1)?.abort();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    timeout.mockRestore();
    server.close();
  });
  return `git://127.0.0.1:${server.address().port}/silent.git`;
}

test('a repository that stalls is a fault once patience runs out', async () => {
  const repo = { name: 'warehouse', url: await silentRemote() };
  await expect(checkRepository(repo, { folder: '/', home: scratch() })).rejects.toThrow('no answer within 30 seconds');
  expect(AbortSignal.timeout).toHaveBeenCalledWith(30_000);
});

test('so is a store, and the probe is taken away', async () => {
  const opened = { folder: '/', home: scratch(), workspace: { store: await silentRemote() } };
  await expect(checkStore(opened)).rejects.toThrow('no answer within 30 seconds');
  expect(readdirSync(join(opened.home, 'store'))).toEqual([]);
});
