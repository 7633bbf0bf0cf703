import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parse } from 'yaml';

/** None of the user's settings, and a fixed author and date, so that copies of the same files have the same commit ids. */
const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Example',
  GIT_AUTHOR_EMAIL: 'example@example.invalid',
  GIT_AUTHOR_DATE: '2025-01-01T00:00:00Z',
  GIT_COMMITTER_NAME: 'Example',
  GIT_COMMITTER_EMAIL: 'example@example.invalid',
  GIT_COMMITTER_DATE: '2025-01-01T00:00:00Z',
};

/** Copies an example, and makes each of its repositories a git repository on `main`. Returns the workspace file. */
export function copyExample(name, destination) {
  cpSync(fileURLToPath(new URL(name, import.meta.url)), destination, { recursive: true });
  const workspaceFile = resolve(destination, 'fieldwork.yaml');
  for (const repo of parse(readFileSync(workspaceFile, 'utf8')).repos) {
    const git = (...args) => execFileSync('git', args, { cwd: join(destination, repo.url), env: GIT_ENV });
    const manifest = join(destination, repo.url, 'package.json');
    const npm = existsSync(manifest) ? readFileSync(manifest, 'utf8') : '';
    // With no registry, one repository pins another by a tag, and npm wants that repository's whole address.
    if (npm)
      writeFileSync(
        manifest,
        npm.replace('file://EXAMPLE_FOLDER', () => pathToFileURL(destination).href),
      );
    git('init', '--quiet', '--initial-branch=main');
    git('add', '--all');
    git('commit', '--quiet', '--message', `Start the ${repo.name} repository`);
    const { version } = JSON.parse(npm || '{}');
    if (version) git('tag', `v${version}`);
  }
  return workspaceFile;
}
