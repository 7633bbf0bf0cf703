import type { Repo } from '../../contracts/workspace.js';
import { markLogged, moveTo, openTree } from '../state/change.js';
import { warn } from '../state/evidence.js';
import { makeStamp, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { commitFiles } from '../store/commit.js';
import { inert } from '../text/markdown.js';
import { asSegment, chooseRule, fill } from './house-rules.js';

export const findChangelog = (run: PinnedRun, { changelog }: Repo) => changelog && fill(run, changelog.path, asSegment);

const asProse = (text: string) => inert(text).replace(/[<>[\]`*]/g, '\\$&');
const toLetters = (line: string) => line.toLowerCase().replace(/[^a-z\d]/g, '');

/** Puts an entry first under a heading. One that is not there goes above the newest release. */
export function withEntry(text: string, under: string, entry: string): string {
  const eol = /\r?\n/.exec(text)?.[0] ?? '\n';
  const lines = text.split(/(?<=\n)/);
  if (lines.some((line) => line.trim() === entry)) return text;
  if (!lines.at(-1)?.endsWith('\n')) lines.push(`${lines.pop()}${eol}`);
  const heading = lines.findIndex((line) => toLetters(line) === toLetters(under));
  if (heading < 0) {
    const level = /^#+ /.exec(under)?.[0] ?? '## ';
    const newest = lines.findIndex((line) => line.startsWith(level));
    const section = `${under}${eol}${eol}${entry}${eol}`;
    return (newest < 0 ? [...lines, eol, section] : lines.toSpliced(newest, 0, section, eol)).join('');
  }
  const next = lines.findIndex((line, index) => index > heading && !/^(=+|-{3,})?\s*$/.test(line));
  const isList = /^\s*[-*+] /.test(lines[next] ?? '');
  if (next < 0) return [...lines, lines.at(-1)?.trim() ? eol : '', entry, eol].join('');
  return lines
    .toSpliced(next, 0, lines[next - 1]?.trim() && !isList ? eol : '', entry, eol, isList ? '' : eol)
    .join('');
}

/** Adds the run's entry to a repository's changelog, once. A path that is not there yet gets a file of its own. */
export async function addToChangelog(run: Run<'change' | 'evidence'>, repo: Repo): Promise<void> {
  const path = findChangelog(run, repo);
  if (!repo.changelog || !path || run.change.logged.includes(repo.name)) return;
  markLogged(run, repo.name, true);
  const tree = openTree(run, repo.name);
  const old = await tree.read(path);
  if (!old && (await tree.entries()).has(path)) {
    return warn(run, `${repo.name}/${path} is a link or too large, so it has no entry. Add one by hand.`);
  }
  // As Latin-1, every byte of the old file comes back as it was.
  const bytes = (text: string) => Buffer.from(text).toString('latin1');
  const entry = bytes(fill(run, chooseRule(run, repo.changelog.entry) ?? '- {title}', asProse));
  const text = old?.length ? withEntry(old.toString('latin1'), bytes(repo.changelog.under), entry) : `${entry}\n`;
  await moveTo(
    run,
    await commitFiles(tree, [{ path, content: Buffer.from(text, 'latin1') }], makeStamp(run, 'Changelog')),
  );
}
