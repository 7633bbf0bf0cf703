import { join } from 'node:path';
import { expect, test } from 'vitest';
import { matchesAny } from '../../../activities/workspace/globs.js';
import { openWorkspace, readTemplates } from '../../../activities/workspace/index.js';
import { protectedGlobs } from '../../../activities/workspace/protect.js';
import { scratch, writeFiles } from '../../support/repos.js';

const PLAIN = 'name: demo\nrepos:\n  - name: app\n    url: .\n';

function folderWith(files) {
  const folder = scratch();
  writeFiles(folder, files);
  return folder;
}

const opened = (text) => openWorkspace(join(folderWith({ 'pipeline.yaml': text }), 'pipeline.yaml'));

test('a BOM, CRLF and an empty key change nothing', async () => {
  const untidy = `\ufeff${PLAIN}    checks:\n\ngates:\n`.replaceAll('\n', '\r\n');
  expect((await opened(untidy)).workspace).toEqual((await opened(PLAIN)).workspace);
});

test('a value is read as what its key takes, whatever YAML makes of it', async () => {
  const text = `${PLAIN}    base: 1.10\n    checks: [{ name: 1, run: true, network: yes }]\nbudget: { tokens: 2_000_000, turns: "9" }\n`;
  expect((await opened(text.replaceAll('\n', '\r'))).workspace).toMatchObject({
    repos: [{ base: '1.10', checks: [{ name: '1', run: 'true', network: true }] }],
    budget: { tokens: 2_000_000, turns: 9 },
  });
});

test('a misspelt key is refused with the right one, at every depth', async () => {
  const command = () => ({ run: 'true', timeout: 9 });
  const repo = {
    name: 'app',
    url: '.',
    setup: command(),
    format: command(),
    generate: [{ ...command(), inputs: ['a'], outputs: ['b'] }],
    checks: [{ ...command(), name: 'lint', after: 'schema' }],
    forge: { kind: 'gitea', project: 'a/b' },
  };
  const whole = {
    name: 'demo',
    repos: [repo],
    proof: command(),
    incidents: command(),
    gates: [{ action: 'warn', entity: 'a' }],
    budget: { turns: 9 },
  };
  const text = JSON.stringify(whole, null, 1);
  const keys = [...text.matchAll(/"(\w+)":/g)];
  expect(keys.length).toBeGreaterThan(30);
  for (const { 1: key, index } of keys) {
    const line = text.slice(0, index).split('\n').length;
    const misspelt = `${text.slice(0, index + 1)}${key[0]}${text.slice(index + 1)}`;
    await expect(opened(misspelt)).rejects.toThrow(new RegExp(`:${line}: .*"${key[0]}${key}". Did you mean "${key}"`));
  }
});

test.each([
  [`${PLAIN}---\n${PLAIN}`, /pipeline.yaml:6: a second document/],
  [Buffer.from(`${PLAIN}proof: echo café\n`, 'latin1'), /is not UTF-8 text/],
  [`${PLAIN}    check: []\n`, /pipeline.yaml:5: repos\[0\]: unknown key "check". Did you mean "checks"\?/],
  ['name: demo\nrepos:\n  - name: app\n', /pipeline.yaml:3: repos\[0\].url: is missing/],
  [`${PLAIN}  - { name: app, url: x }\n`, /pipeline.yaml:5: repos\[1\].name: "app" is used twice/],
  [`${PLAIN}version: 2\n`, /version: this file is for a newer Fieldwork/],
  ['name: [demo\n', /pipeline.yaml:\d: .*Mend the YAML/],
])('a broken workspace is refused by line and key', async (text, message) => {
  await expect(opened(text)).rejects.toThrow(message);
});

test('the scripts that commands execute are protected, and the files that they are given are not', async () => {
  const runs = [
    'python3 tools/lint.py config/a.py',
    'cd sub && CI=1 ./build.sh src/a.c',
    'uv run pytest tests/test_a.py',
    'make check',
  ];
  const checks = runs.map((run, index) => `      - { name: c${index}, run: "${run}" }\n`).join('');
  const live = await opened(`${PLAIN}    checks:\n${checks}proof: sh trace.sh\n`);
  const globs = protectedGlobs(live, live.workspace.repos[0]);

  const judges = ['tools/lint.py', 'sub/build.sh', 'Makefile', 'trace.sh', 'pipeline.yaml', '.github/workflows/ci.yml'];
  expect(
    [...judges, 'config/a.py', 'sub/src/a.c', 'tests/test_a.py'].filter((path) => matchesAny(globs, path)),
  ).toEqual(judges);
});

test('a folder stands for its files, and a later negated glob excepts', () => {
  const paths = ['gen/a.h', 'gen/README.md', 'src/a.py'];
  expect(paths.filter((path) => matchesAny(['./gen/', '!gen/README.md'], path))).toEqual(['gen/a.h']);
});

test("a workspace's broken specialist or template is named", async () => {
  const specialist = {
    'fieldwork.d/specialists/extra.md': '---\nsummary: More.\ntools: [read]\n---\n## Knowledge\nNone.\n',
  };
  await expect(readTemplates(folderWith(specialist), [])).rejects.toThrow(/extra.md: lacks the part "## Inputs"/);

  const template =
    'name: own\nsummary: s\ngoal: g\ninputs: {}\nalreadyThere: { rule: gone, meaning: m }\nowner: schema\nstages: [{ name: one, specialists: shema }]\n';
  await expect(readTemplates(folderWith({ 'fieldwork.d/templates/own.yaml': template }), [])).rejects.toThrow(
    /own.yaml: stages\[0\].specialists: there is no specialist "shema". Did you mean "schema"/,
  );
});
