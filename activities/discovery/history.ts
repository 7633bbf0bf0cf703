import type { Discovery, FileRef } from '../../contracts/site.js';
import { GitError, git } from '../store/git.js';
import type { Tree } from '../store/tree.js';
import { nameKey } from './entity.js';

export interface PastChange {
  commit: string;
  subject: string;
  /** Every file that the commit changed. */
  paths: string[];
}

/** A count bounds the time as a clock would, and gives the same answer on every machine. */
const COMMITS_SEARCHED = 2000;
const COMMITS_READ = 60;
const COMMITS_SHOWN = 5;
const PATHS_SHOWN = 50;
/** A larger commit did more than add a field, so its files say little about the route. */
const SMALL_COMMIT = 20;

/** The last commits that touched `paths`, newest first. With a `name`, those that changed how often it occurs. */
export async function readHistory(tree: Tree, paths: string[], name?: string): Promise<PastChange[]> {
  const commits = await listCommits(tree, paths, name ? [`-S${name}`] : []);
  return describe(tree, commits.slice(0, COMMITS_SHOWN));
}

/** The last small commits that brought one of the entity's `fields` into the files that declare it. */
export async function findAdditions(tree: Tree, files: FileRef[], fields: string[]): Promise<Discovery['history']> {
  const paths = files.filter(({ repo }) => repo === tree.repo).map(({ path }) => path);
  if (!paths.length || !fields.length) return [];
  const touching = await listCommits(tree, paths, ['--diff-filter=M']);
  const patches = await diffs(tree, touching.slice(0, COMMITS_READ), ['-p', '-U0', '--diff-filter=M'], paths);
  const additions = new Map<string, string[]>();
  for (const { commit, body } of patches) {
    const listKeys = (sign: string) =>
      new Set(body.flatMap((line) => (line[0] === sign ? (line.match(/\w+/g) ?? []) : [])).map(nameKey));
    const [gained, lost] = [listKeys('+'), listKeys('-')];
    const added = fields.filter((name) => gained.has(nameKey(name)) && !lost.has(nameKey(name)));
    if (added.length) additions.set(commit, added);
  }
  return (await describe(tree, [...additions.keys()]))
    .filter((change) => change.paths.length <= SMALL_COMMIT)
    .slice(0, COMMITS_SHOWN)
    .map((change) => ({ repo: tree.repo, ...change, added: additions.get(change.commit) }));
}

async function listCommits(tree: Tree, paths: string[], filters: string[]): Promise<string[]> {
  const recent = await git(tree.dir, ['rev-list', '--no-merges', `--max-count=${COMMITS_SEARCHED}`, tree.commit]);
  const touching = await diffs(tree, recent.split('\n'), ['--name-only', ...filters], paths);
  return touching.map(({ commit }) => commit);
}

async function describe(tree: Tree, commits: string[]): Promise<PastChange[]> {
  return (await diffs(tree, commits, ['--name-only'], [])).map(({ commit, subject, body }) => ({
    commit,
    subject,
    paths: body.slice(0, PATHS_SHOWN),
  }));
}

/** What each commit changed. A first commit, or a shallow clone's oldest, has no parent to differ from. */
async function diffs(tree: Tree, commits: string[], flags: string[], paths: string[]) {
  if (!commits.length) return [];
  const args = ['diff-tree', '--stdin', '-r', '--no-renames', '--format=%x00%H %s', ...flags];
  const options = { input: `${commits.join('\n')}\n`, env: { GIT_NO_LAZY_FETCH: '1', GIT_LITERAL_PATHSPECS: '1' } };
  const output = await git(tree.dir, [...args, '--', ...paths], options).catch((error: unknown) => {
    // A partial clone lacks old trees or blobs. History is only evidence, so the search goes on without it.
    if (error instanceof GitError) return '';
    throw error;
  });
  return output
    .split('\0')
    .slice(1)
    .map((record) => {
      const [header = '', ...body] = record.split('\n');
      const gap = header.indexOf(' ');
      return { commit: header.slice(0, gap), subject: header.slice(gap + 1, gap + 200), body: body.filter(Boolean) };
    });
}
