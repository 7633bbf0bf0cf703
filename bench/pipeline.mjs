import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { filesOf, PROJECT_FILES } from './entities.mjs';

const REPOS = ['schemas', 'service', 'warehouse'];
const MOST_COMMITS = 500;

export const git = (dir, args, input) =>
  execFileSync('git', ['-C', dir, ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 30 }).trim();

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

export const commitText = (files, parent = '') =>
  `commit refs/heads/main\ncommitter Bench <bench@example.invalid> 1700000000 +0000\n${data('Add entities')}${parent}` +
  files.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`).join('');

/**
 * Bare repositories with so many entities, added over up to 500 commits, and a workspace file with no commands. With
 * `isOneRepo`, the three repositories are folders of one.
 */
export function makePipeline(folder, { entities, isOneRepo = false }) {
  const names = isOneRepo ? ['all'] : REPOS;
  const filesIn = (name, byRepo) =>
    Object.entries(byRepo).flatMap(([own, files]) => {
      if (!isOneRepo) return own === name ? Object.entries(files) : [];
      return Object.entries(files).map(([path, text]) => [`${own}/${path}`, text]);
    });
  // No deltas, as at the tip of a real pack.
  const fastImport = (name, text) => git(join(folder, name), ['fast-import', '--quiet', '--depth=0'], text);

  for (const name of names) {
    git('.', ['init', '--quiet', '--bare', '--initial-branch=main', join(folder, name)]);
    const commits = Array.from({ length: Math.min(entities, MOST_COMMITS) }, () => []);
    commits[0].push(...filesIn(name, PROJECT_FILES));
    for (let index = 0; index < entities; index++)
      commits[index % commits.length].push(...filesIn(name, filesOf(index)));
    fastImport(name, commits.map((files) => commitText(files)).join(''));
  }
  const workspace = basename(folder);
  const file = join(folder, 'fieldwork.yaml');
  const repos = names.map((name) => ({ name, url: name }));
  writeFileSync(file, stringify({ name: workspace, repos, specialists: 'all' }));

  let count = entities;
  return {
    folder,
    file,
    workspace,
    /** Commits one more entity, and gives its index. A run on it finds neither its base nor its files in a cache. */
    addEntity() {
      for (const name of names) fastImport(name, commitText(filesIn(name, filesOf(count)), 'from refs/heads/main^0\n'));
      return count++;
    },
  };
}
