/** How any tool's edit becomes a commit. */

import { LIMITS } from '../../contracts/limits.js';
import { fileKey } from '../../contracts/site.js';
import { bringsBack } from '../corrections/drops.js';
import { keepCommit, openTree } from '../state/change.js';
import { makeStamp, openBase } from '../state/pinned.js';
import { commitFiles, type Change as FileChange } from '../store/commit.js';
import { isFile } from '../store/tree.js';
import { findBrokenSyntax } from '../syntax/parses.js';
import type { Located } from './paths.js';
import { ToolError, type Turn } from './tool.js';

/** Names that are one to the file system of a Mac. */
const folded = (path: string) => path.normalize('NFKC').toUpperCase().toLowerCase();

/** Git would put a new file in place of a link, a submodule or a whole folder without a word. */
function findClash(path: string, taken: string[]): string | undefined {
  if (!path) return '';
  const own = path.split('/');
  return taken.find((each) => {
    const other = each.split('/');
    const parting = own.findIndex((name, depth) => name !== other[depth]);
    const [mine, theirs] = [own[parting], other[parting]];
    return mine === undefined || theirs === undefined || folded(mine) === folded(theirs);
  });
}

export interface Write {
  file: Located;
  content: Buffer | null;
  mode?: string;
}

export async function refuseClash({ repo, path, tree }: Located): Promise<void> {
  const entries = await tree.entries();
  const clash = isFile(entries.get(path)) ? undefined : findClash(path, [...entries.keys()]);
  if (clash !== undefined) throw new ToolError(`${repo}/${path} clashes with ${repo}/${clash}. Choose another path.`);
}

export function refuseTooLarge(content: Buffer | null): void {
  if (content && content.length > LIMITS.fileBytes) throw new ToolError('That would make the file too large.');
}

/** Commits files that `writable` has allowed, and gives what a parser has against them, a line each. */
export async function commitEdits(turn: Turn, writes: Write[]): Promise<string[]> {
  const { run, work } = turn;
  for (const { file, content } of writes) {
    if (!(await bringsBack(run, file, content))) continue;
    turn.hasFailedEdit = true;
    throw new ToolError(
      `Refused, and nothing was written: a person dropped this edit to ${fileKey(file)}. Leave it out.`,
    );
  }
  const complaints: string[] = [];
  for (const repo of new Set(writes.map(({ file }) => file.repo))) {
    const base = openBase(run, repo);
    const changes: FileChange[] = [];
    for (const { file, content, mode } of writes.filter((each) => each.file.repo === repo)) {
      refuseTooLarge(content);
      work.seen.push(fileKey(file));
      // A file that is deleted and made again keeps its mode.
      const onBase = (await base.entries()).get(file.path);
      changes.push({ path: file.path, content, mode: mode ?? (isFile(onBase) ? onBase.mode : undefined) });
      const problem = content && findBrokenSyntax(file.path, (await base.read(file.path)) ?? Buffer.alloc(0), content);
      if (problem) complaints.push(`${fileKey(file)} does not parse: ${problem}`);
    }
    const tree = await commitFiles(openTree(run, repo, work.commits), changes, makeStamp(run, work.owner));
    work.commits = await keepCommit(run, work.commits, tree);
  }
  return complaints;
}
