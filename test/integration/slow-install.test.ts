import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { reachHost } from '../../cli/host/link.js';
import { findTemporalCli } from '../../cli/host/temporal-cli.js';
import { eventually, makeWorkspace } from '../cli/fixture.js';
import { scratch } from '../support/repos.js';

test("the time that Temporal's CLI takes to install does not count against the host's start", async () => {
  const bin = scratch();
  const installer = `#!/bin/sh
: > '${bin}/started'
until [ -e '${bin}/go-on' ]; do sleep 0.05; done
mkdir -p "$5/bin" && ln -s '${findTemporalCli()}' "$5/bin/temporal"
`;
  writeFileSync(join(bin, 'micromamba'), installer, { mode: 0o755 });
  for (const program of ['git', 'ln', 'mkdir', 'sleep']) symlinkSync(which.sync(program), join(bin, program));
  const workspaceFile = join(makeWorkspace(), 'fieldwork.yaml');
  vi.stubEnv('PATH', bin);
  vi.stubEnv('XDG_CACHE_HOME', scratch());

  const reached = reachHost({ workspaceFile, workspaceName: 'parcels', purpose: 'read' });
  onTestFinished(() => void vi.useRealTimers());
  await eventually(() => existsSync(join(bin, 'started'))).toBe(true);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 600_000, shouldAdvanceTime: true });
  writeFileSync(join(bin, 'go-on'), '');

  const { link, ready } = await reached.finally(vi.unstubAllEnvs);
  await link.end('stop');
  expect(ready.address).toMatch(/^127\.0\.0\.1:/);
});
