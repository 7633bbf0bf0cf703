import { structuredPatch } from 'diff';
import { type ChangedFile, changedFiles, type Tree } from '../store/tree.js';
import { readCode } from './comments.js';
import { openSources, type Source, type Sources } from './sources.js';

/** One repository at its base and at the run's commit. */
export interface RepoChange {
  before: Tree;
  after: Tree;
}

/** A changed text file. It has no `before` if it was added, and no `after` if it was deleted. */
export interface FileDiff extends ChangedFile {
  before?: Source;
  after?: Source;
}

export interface Diff {
  repo: string;
  edits: FileDiff[];
  before: Sources;
  after: Sources;
}

export interface Line {
  line: number;
  text: string;
}

/** Adjacent lines that were replaced. `line` is where that happened, in the file as it is now. */
export interface Hunk {
  line: number;
  removed: Line[];
  added: Line[];
}

/** Comparing costs the square of this. A file that differs in more lines was rewritten, and has no hunks. */
const MOST_CHANGED_LINES = 5000;

/** Leaves out other people's code, and files that are binary or too large on either side. `only` are some of its files. */
export async function readDiff(change: RepoChange, only?: ChangedFile[]): Promise<Diff> {
  const { repo } = change.after;
  const [files, before, after] = await Promise.all([
    only ?? changedFiles(change.before, change.after),
    openSources([change.before]),
    openSources([change.after]),
  ]);
  const read = async (sources: Sources) =>
    new Map((await sources.read(files.map(({ path }) => ({ repo, path })))).map((source) => [source.path, source]));
  const [old, current] = await Promise.all([read(before), read(after)]);
  const edits = files
    .map((file) => ({ ...file, before: old.get(file.path), after: current.get(file.path) }))
    .filter((edit) => (edit.before || edit.status === 'added') && (edit.after || edit.status === 'deleted'))
    .filter((edit) => (edit.after ?? edit.before)?.category !== 'foreign');
  return { repo, edits, before, after };
}

/** What changed in a file's code. A line that was commented out counts as removed. */
export function listHunks({ before, after }: FileDiff): Hunk[] {
  const readNormalisedCode = (source?: Source) =>
    source
      ? readCode(source)
          .replace(/\r?\n?$/, '\n')
          .replaceAll('\r\n', '\n')
      : '';
  const options = { context: 0, maxEditLength: MOST_CHANGED_LINES };
  const patch = structuredPatch('', '', readNormalisedCode(before), readNormalisedCode(after), '', '', options);
  const lastLine = after?.text.split('\n').length ?? 1;
  return (patch?.hunks ?? []).map(({ lines, oldStart, newStart }) => {
    const side = (sign: string, start: number) =>
      lines
        .filter((text) => text.startsWith(sign))
        .map((text, index) => ({ line: start + index, text: text.slice(1) }));
    const line = Math.max(1, Math.min(newStart, lastLine));
    return { line, removed: side('-', oldStart), added: side('+', newStart) };
  });
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** More than its comments and spacing changed. */
export const changesCode = ({ before, after }: FileDiff) => oneLine(readCode(before)) !== oneLine(readCode(after));
