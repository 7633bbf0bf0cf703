import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { suggestDryRun, summariseWorkspace, withWrittenWorkspace } from '../../../cli/init/write.js';
import { workspace } from '../../../contracts/workspace.js';
import { makeRepo, scratch } from '../../support/repos.js';

export async function written(sources, { checks = true, folder = scratch() } = {}) {
  const out = join(folder, 'fieldwork.yaml');
  const said = await withWrittenWorkspace(
    sources,
    { out, checks },
    (file) => `${summariseWorkspace(file)}\n${suggestDryRun(file)}`,
  );
  const text = readFileSync(out, 'utf8');
  const { name, repos } = workspace.parse(parse(text));
  return { said, text, name, repos, repo: repos[0] };
}

export const forFiles = (files, options = {}) => written([makeRepo(files)], options);
export const linesOf = (repo) => Object.fromEntries(repo.checks.map(({ name, run }) => [name, run]));

/** Until the test ends, PATH holds git and these programs alone. Each prints what it is given here. */
export function onMachineWith(programs: Record<string, string>) {
  const bin = scratch();
  symlinkSync(which.sync('git'), join(bin, 'git'));
  for (const [name, output] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho '${output}'\n`, { mode: 0o755 });
  }
  vi.stubEnv('PATH', bin);
  onTestFinished(() => void vi.unstubAllEnvs());
}
