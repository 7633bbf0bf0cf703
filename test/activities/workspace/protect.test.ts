import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { matchesAny } from '../../../activities/workspace/globs.js';
import { openWorkspace } from '../../../activities/workspace/index.js';
import { protectedGlobs } from '../../../activities/workspace/protect.js';
import { scratch, writeFiles } from '../../support/repos.js';

/** Which of `paths` are protected in the first repository. */
async function protectedOf(paths, repos, folder = scratch()) {
  writeFiles(folder, { 'pipeline.yaml': stringify({ name: 'demo', repos }) });
  const live = await openWorkspace(join(folder, 'pipeline.yaml'));
  const globs = protectedGlobs(live, live.workspace.repos[0]);
  return paths.filter((path) => matchesAny(globs, path));
}

test.each([
  ['python3 lint.py -c given.py', 'lint.py'],
  ['python3 -W error -u lint.py given.py', 'lint.py'],
  ['python3 -m tools.lint given.py', 'tools/lint/__main__.py'],
  ['python3 -m tox', 'tox.ini'],
  ['bash -e lint.sh given.py', 'lint.sh'],
  ['bash -euo pipefail lint.sh given.py', 'lint.sh'],
  ['sh -c "python3 lint.py given.py"', 'lint.py'],
  ['sh <lint.sh', 'lint.sh'],
  ['node --import tsx lint.ts given.py', 'lint.ts'],
  ['deno run -A lint.ts given.py', 'lint.ts'],
  ['go run ./cmd/lint ./given.py', 'cmd/lint/main.go'],
  ['awk -f lint.awk given.py', 'lint.awk'],
  ['timeout 60 ./lint given.py', 'lint'],
  ['uv run --with ruff python lint.py given.py', 'lint.py'],
  ['uv run --frozen lint.py given.py', 'lint.py'],
  ['uv run --frozen pytest given.py; ./lint', 'lint'],
  ['poetry run pytest given.py && . ./env.sh', 'env.sh'],
  ['if ! tools/lint given.py; then exit 1; fi', 'tools/lint'],
  ['echo `./lint given.py`', 'lint'],
  ['A="x; y" "$PWD/my tools/lint.sh" given.py 2>&1', 'my tools/lint.sh'],
  ['python3 \\\n  lint.py given.py', 'lint.py'],
  ['(cd sub && make); ./lint given.py', 'lint'],
  ['make -C sub check', 'sub/makefile'],
  ['make --file=lint.mk given.py', 'lint.mk'],
  ['npm --prefix web test', 'web/package.json'],
])('%s executes %s, and no file that it is given', async (run, script) => {
  const repos = [{ name: 'app', url: 'app', checks: [{ name: 'lint', run }] }];
  expect(await protectedOf([script, 'given.py'], repos)).toEqual([script]);
});

test("a script that another repository's command executes is protected", async () => {
  const other = {
    name: 'other',
    url: 'other',
    setup: '../app/a.sh ../app/given.py',
    format: 'sh $FIELDWORK_REPOS/app/b.sh',
  };
  expect(await protectedOf(['a.sh', 'b.sh', 'given.py'], [{ name: 'app', url: 'app' }, other])).toEqual([
    'a.sh',
    'b.sh',
  ]);
});

test('the workspace file is protected in a repository that it names through a link', async () => {
  const [folder, link] = [scratch(), join(scratch(), 'link')];
  symlinkSync(folder, link);
  expect(await protectedOf(['pipeline.yaml', 'other.yaml'], [{ name: 'app', url: link }], folder)).toEqual([
    'pipeline.yaml',
  ]);
});

test("a script that runs in the workspace's folder is protected where that lies in a repository", async () => {
  const repos = [
    { name: 'app', url: '.' },
    { name: 'other', url: 'other', deployed: './live.sh', format: './own.sh' },
  ];
  expect(await protectedOf(['live.sh', 'own.sh'], repos)).toEqual(['live.sh']);
});
