/** Searches one commit. Git does, unless the commit is so small that starting git would cost more than the search. */

import { LIMITS } from '../../contracts/limits.js';
import { escapeRegExp } from '../text/pattern.js';
import { git } from './git.js';
import { isFile, listBlobs, readAnswer, readListing } from './objects.js';

export interface Hit {
  path: string;
  line: number;
  text: string;
}

export interface GrepOptions {
  /** The patterns are extended regular expressions, not plain strings. */
  regex?: boolean;
  ignoreCase?: boolean;
  /** Git pathspecs. */
  paths?: string[];
  /** Leaves out the files whose names end so. */
  exceptEndings?: string[];
}

interface Commit {
  dir: string;
  commit: string;
}

/** Reading this much costs about what two searches by git do, and a run makes five or more. */
const SMALL = { bytes: LIMITS.fileBytes, files: 1000 };

/** Git takes a file for binary if it has a NUL this early. */
const SNIFFED_BYTES = 8000;

/** The text files of a small commit, a character for each byte; nothing for a large one. */
async function readIfSmall({ dir, commit }: Commit): Promise<{ path: string; text: string }[] | undefined> {
  const entries = await readListing(dir, commit);
  if (entries.size > SMALL.files) return undefined;
  const files = [...entries].filter(([, entry]) => isFile(entry));
  if (!(files.reduce((bytes, [, { size }]) => bytes + size, 0) <= SMALL.bytes)) return undefined;
  const blobs = await listBlobs(
    dir,
    files.map(([, { id }]) => id),
  );
  return files.flatMap(([path, { id }]) => {
    const bytes = blobs.get(id);
    return bytes?.length && !bytes.subarray(0, SNIFFED_BYTES).includes(0)
      ? { path, text: bytes.toString('latin1') }
      : [];
  });
}

/** The text files that hold any of the strings, and what finds those in a line; nothing if git must be asked. */
async function findInMemory(at: Commit, strings: string[], { regex, ignoreCase, paths, exceptEndings }: GrepOptions) {
  if (regex || paths?.length || !strings.every((each) => /^[ -~]*$/.test(each))) return undefined;
  const pattern = new RegExp(strings.map(escapeRegExp).join('|'), ignoreCase ? 'i' : '');
  const files = (await readIfSmall(at))?.filter(
    ({ path, text }) => !exceptEndings?.some((ending) => path.endsWith(ending)) && pattern.test(text),
  );
  return files && { files, pattern };
}

/** The lines of text files within the size limit that match any of the patterns. */
export async function grepLines(at: Commit, patterns: string[], options: GrepOptions = {}): Promise<Hit[]> {
  if (!patterns.length) return [];
  const found = await findInMemory(at, patterns, options);
  if (!found) return askGitForLines(at, patterns, options);
  return found.files.flatMap(({ path, text }) =>
    text
      .replace(/\n$/, '')
      .split('\n')
      .flatMap((row, index) =>
        found.pattern.test(row) ? { path, line: index + 1, text: Buffer.from(row, 'latin1').toString() } : [],
      ),
  );
}

async function askGitForLines({ dir, commit }: Commit, patterns: string[], options: GrepOptions): Promise<Hit[]> {
  const flags = ['-I', '-n', '-z', options.regex ? '-E' : '-F', ...(options.ignoreCase ? ['-i'] : [])];
  const paths = [...(options.paths ?? []), ...(options.exceptEndings ?? []).map((ending) => `:(exclude)*${ending}`)];
  for (const [path, { size }] of await readListing(dir, commit))
    if (size > LIMITS.fileBytes) paths.push(`:(exclude,literal)${path}`);
  const args = ['grep', ...flags, ...patterns.flatMap((pattern) => ['-e', pattern]), commit, '--', ...paths];
  const output = await readAnswer(dir, args, { allow: [1] });
  return [...output.matchAll(/([^\0]*)\0(\d+)\0([^\n]*)\n?/g)].map(([, path = '', line, text = '']) => ({
    path: path.slice(commit.length + 1),
    line: Number(line),
    text,
  }));
}

/** The text files, of any size, that hold any of the strings, case aside. The empty string finds all that have a line. */
export async function grepPaths(at: Commit, strings: string[], pathspecs: string[] = []): Promise<string[]> {
  if (!strings.length) return [];
  const found = await findInMemory(at, strings, { ignoreCase: true, paths: pathspecs });
  if (found) return found.files.map(({ path }) => path);
  // There may be more strings than a command line holds. Git passes over an empty line of its input.
  const given = strings.includes('') ? ['-e', ''] : ['-i', '-F', '-f', '-'];
  const args = ['grep', '-I', '-l', '-z', ...given, at.commit, '--', ...pathspecs];
  const output = await git(at.dir, args, { input: strings.join('\n'), allow: [1] });
  return output
    .split('\0')
    .filter(Boolean)
    .map((row) => row.slice(at.commit.length + 1));
}
