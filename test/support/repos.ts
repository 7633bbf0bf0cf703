import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { makeTree as openTree } from '../../activities/store/tree.js';

const folders = [];

export function removeScratch() {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** An empty folder, removed when the test file ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-test-')));
  folders.push(folder);
  return folder;
}

const SETTINGS = [
  'user.name=Test',
  'user.email=test@example.invalid',
  'commit.gpgsign=false',
  'core.autocrlf=false',
  // Each commit would start a second git, to find that there is nothing to tidy.
  'maintenance.auto=false',
];

export function git(dir, ...args) {
  const options = { encoding: 'utf8', stdio: 'pipe' };
  return execFileSync('git', ['-C', dir, ...SETTINGS.flatMap((s) => ['-c', s]), ...args], options).trimEnd();
}

/** Writes `{ path: content }` under `dir`; null deletes. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (content === null) rmSync(join(dir, path));
    else writeFileSync(join(dir, path), content);
  }
}

function commitAll(dir, files, message) {
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', message);
}

export function commit(dir, files, message = 'Change') {
  commitAll(dir, files, message);
  return git(dir, 'rev-parse', 'HEAD');
}

/** A repository on `main` with one commit. Returns its folder. */
export function makeRepo(files, dir = scratch()) {
  mkdirSync(dir, { recursive: true });
  git(dir, 'init', '-q', '--template=', '-b', 'main');
  commitAll(dir, files, 'Start');
  return dir;
}

export const headTree = (dir, name = 'repo') => openTree(name, join(dir, '.git'), git(dir, 'rev-parse', 'HEAD'));

export const makeTree = (files, name = 'repo') => headTree(makeRepo(files), name);
