import { changedFiles, diffText, type Tree } from '../../activities/store/tree.js';
import { extractCodeLines, isDocs, type Tally, tallyChange } from './lines.js';

/** What people, or Fieldwork, did to one file. */
export interface ComparedFile {
  /** `repo/path`. */
  file: string;
  isNew: boolean;
  lines: Tally;
  /** The hunks of its diff. */
  hunks: string;
}

export type IsIgnored = (repo: string, path: string) => boolean;

/**
 * The sum of some commits, each against its own parent, so that other work in between does not count. A file in which
 * only comments or spacing changed is left out.
 */
export async function compareTrees(
  steps: { before: Tree; after: Tree }[],
  isIgnored: IsIgnored,
): Promise<ComparedFile[]> {
  const changes = new Map<string, ComparedFile>();
  const judgedWhole = new Set<string>();
  for (const { before, after } of steps) {
    const files = (await changedFiles(before, after)).filter(({ path }) => !isIgnored(after.repo, path));
    const paths = files.map(({ path }) => path);
    const [olds, news] = await Promise.all([before.readAll(paths), after.readAll(paths)]);
    for (const { path, status } of files) {
      const file = `${after.repo}/${path}`;
      const change = changes.get(file) ?? { file, isNew: false, lines: new Map(), hunks: '' };
      changes.set(file, change);
      change.isNew ||= status === 'added';
      const diff = await diffText(before, after, [path], 2);
      const firstHunk = diff.search(/^@@/m);
      change.hunks += firstHunk < 0 ? '' : `${diff.slice(firstHunk)}\n`;
      // A binary file has no hunk, and one that is too large or a link is not read.
      const isUnread = (status !== 'added' && !olds.has(path)) || (status !== 'deleted' && !news.has(path));
      const hasLines = firstHunk >= 0 && !isUnread && !isDocs(path);
      const readLines = (content: Buffer | undefined) => extractCodeLines(path, content?.toString() ?? '');
      if (hasLines) tallyChange(change.lines, readLines(olds.get(path)), readLines(news.get(path)));
      else judgedWhole.add(file);
    }
  }
  return [...changes.values()].filter(({ file, lines }) => lines.size || judgedWhole.has(file));
}
