import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { makeTree as openTree } from '../../activities/store/tree.js';

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** An empty folder, removed when the test file ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-test-')));
  folders.push(folder);
  return folder;
}

export function git(dir, ...args) {
  const settings = ['user.name=Test', 'user.email=test@example.invalid', 'commit.gpgsign=false', 'core.autocrlf=false'];
  const options = { encoding: 'utf8', stdio: 'pipe' };
  return execFileSync('git', ['-C', dir, ...settings.flatMap((s) => ['-c', s]), ...args], options).trimEnd();
}

/** Writes `{ path: content }` under `dir`; null deletes. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (content === null) rmSync(join(dir, path));
    else writeFileSync(join(dir, path), content);
  }
}

export function commit(dir, files, message = 'Change') {
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', message);
  return git(dir, 'rev-parse', 'HEAD');
}

/** A repository on `main` with one commit. Returns its folder. */
export function makeRepo(files, dir = scratch()) {
  mkdirSync(dir, { recursive: true });
  git(dir, 'init', '-q', '-b', 'main');
  commit(dir, files, 'Start');
  return dir;
}

export const headTree = (dir, name = 'repo') => openTree(name, join(dir, '.git'), git(dir, 'rev-parse', 'HEAD'));

export const makeTree = (files, name = 'repo') => headTree(makeRepo(files), name);
