import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Connection } from '@temporalio/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../../cli/host/server.js';
import { findTemporalCli } from '../../cli/host/temporal-cli.js';
import { scratch } from '../support/repos.js';

/** Puts a `temporal` on PATH that exits so many times, as the server does over a taken port, and then is the real one. */
function failStarts(times) {
  const bin = scratch();
  const program = `#!/bin/sh
echo >> '${bin}/starts'
[ "$(wc -l < '${bin}/starts')" -gt ${times} ] && exec '${findTemporalCli()}' "$@"
echo 'bind: address already in use' >&2
yes 'go.uber.org/fx/app.go:507' | head -500 >&2
exit 1
`;
  writeFileSync(join(bin, 'temporal'), program, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return () => readFileSync(join(bin, 'starts'), 'utf8').length;
}

test('a server that exits while it starts is started again', async () => {
  const countStarts = failStarts(1);

  const server = await startServer({ ui: false, database: join(scratch(), 'temporal.db') });
  onTestFinished(server.stop);

  const connection = await Connection.connect({ address: server.address });
  const { namespaceInfo } = await connection.workflowService.describeNamespace({ namespace: 'default' });
  await connection.close();
  expect(namespaceInfo.name).toBe('default');
  expect(countStarts()).toBeGreaterThanOrEqual(2);
});

test('one that never starts is given up, with the cause that it printed before its stack', async () => {
  const countStarts = failStarts(100);

  await expect(startServer({ ui: false })).rejects.toThrow(/did not start: bind: address already in use/);
  expect(countStarts()).toBe(3);
});
