import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from './support/repos.js';

function lint(files) {
  const cwd = scratch();
  for (const [path, target] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), `import type { A } from '${target}';\n`);
  }
  return spawnSync('node', [resolve('scripts/folder-cycles.mjs')], { cwd, encoding: 'utf8' });
}

test('the linter names the files by which folders import each other, though no files do', () => {
  const layers = { 'activities/a/one.ts': '../b/two.js', 'activities/b/two.ts': '../c/three.js' };
  expect(lint(layers).status).toBe(0);

  const { status, stderr } = lint({ ...layers, 'activities/c/four.ts': '../a/five.js' });
  expect(status).toBe(1);
  expect(stderr).toContain('activities/c/four.ts imports activities/a/');
});
