import { existsSync } from 'node:fs';
import { GitError, git, withoutCredentials } from '../../activities/store/git.js';
import { listBranches, locateRepository, prepare } from '../../activities/store/repository.js';
import { makeTree, type Tree } from '../../activities/store/tree.js';
import { BadInput } from '../../contracts/bad-input.js';

/** The default branch of a path or a git URL, opened in `scratch`. Of a URL, only the last commit is fetched. */
export async function openSource(name: string, url: string, scratch: string): Promise<{ tree: Tree; base: string }> {
  const repository = locateRepository({ name, url }, process.cwd(), scratch);
  const { source, isLocal, dir } = repository;
  const shown = withoutCredentials(url);
  if (isLocal ? !existsSync(source) : source.startsWith('-')) {
    throw new BadInput(`There is no folder ${shown}. Give the top folder of a git repository, or a git URL.`);
  }
  try {
    await prepare(repository);
    const { defaultBranch: base, tips, tracked } = await listBranches(repository);
    const commit = base && (tips.get(base) ?? tracked.get(base));
    if (!commit) throw new BadInput(`${shown} has no default branch with a commit. Commit to one, and try again.`);
    if (!isLocal) await git(dir, ['fetch', '--quiet', '--no-tags', '--depth=1', source, `refs/heads/${base}`]);
    return { tree: makeTree(name, dir, commit), base };
  } catch (error) {
    // The store's messages start with the workspace file's key, and there is no such file yet.
    if (error instanceof BadInput) throw new BadInput(error.message.replace(/^url: /, ''));
    if (!(error instanceof GitError)) throw error;
    throw new BadInput(`${shown} cannot be read (${error.message.split('\n')[0]}). Check it, and git's credentials.`);
  }
}
