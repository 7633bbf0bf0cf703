import { LIMITS } from '../../contracts/limits.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { grepPaths } from '../store/grep.js';
import { listBlobs } from '../store/objects.js';
import { isFile, type Tree } from '../store/tree.js';
import { classifyFile, type FileCategory } from './categories.js';
import { splitWords } from './spellings.js';

/** A file that has been read. */
export interface Source extends FileRef {
  text: string;
  category: FileCategory;
}

/** The files of several repositories, each read at most once. */
export interface Sources {
  all: FileRef[];
  /** The files that hold any of the names, in any spelling and inside any word. */
  containing(names: string[], pathspecs?: string[]): Promise<FileRef[]>;
  /** The files that hold any of the strings as written, case aside. */
  quoting(strings: string[], pathspecs: string[]): Promise<FileRef[]>;
  /** The files that hold any of the names in two bytes a character, as UTF-16 does. Git takes those for binary. */
  containingWide(names: string[]): Promise<FileRef[]>;
  read(files: FileRef[]): Promise<Source[]>;
}

export const toFileRef = ({ repo, path }: FileRef): FileRef => ({ repo, path });
export const getFolder = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);
export const getBaseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);
export const getStem = (path: string) => getBaseName(path).replace(/(?<=.)\.\w+$/, '');

export function distinctFiles<File extends FileRef>(files: File[]): File[] {
  return [...new Map(files.map((file) => [fileKey(file), file])).values()];
}

export async function openSources(trees: Tree[]): Promise<Sources> {
  const inEach = async <T>(list: (tree: Tree) => Promise<T[]>) => (await Promise.all(trees.map(list))).flat();
  const located = (tree: Tree, paths: string[]) => paths.map((path) => ({ repo: tree.repo, path }));
  const cache = new Map<string, Source>();
  const quoting = (strings: string[], pathspecs: string[]) =>
    inEach(async (tree) =>
      (await mayMatch(tree, pathspecs)) ? located(tree, await grepPaths(tree, reduceNeedles(strings), pathspecs)) : [],
    );
  const joinings = (name: string) => [name, ...['_', '', '-'].map((gap) => splitWords(name).join(gap))];
  return {
    all: await inEach(async (tree) => located(tree, await tree.paths())),
    containing: (names, pathspecs = []) => quoting(names.flatMap(joinings), pathspecs),
    containingWide: (names) =>
      inEach(async (tree) => located(tree, await grepWidePaths(tree, reduceNeedles(names.flatMap(joinings))))),
    quoting,
    async read(files) {
      const unread = files.filter((file) => !cache.has(fileKey(file)));
      for (const tree of trees) {
        const paths = unread.filter(({ repo }) => repo === tree.repo).map(({ path }) => path);
        for (const [path, bytes] of await tree.readAll(paths)) {
          const file = { repo: tree.repo, path };
          if (!bytes.includes(0)) cache.set(fileKey(file), makeSource(file, new TextDecoder().decode(bytes)));
        }
      }
      return distinctFiles(files.flatMap((file) => cache.get(fileKey(file)) ?? []));
    },
  };
}

/** The fewest strings that find the same files, since each costs git another pass. */
function reduceNeedles(strings: string[]): string[] {
  const needles = [...new Set(strings.map((text) => text.toLowerCase()))].filter((text) => /^.+$/.test(text));
  return needles.filter((needle) => !needles.some((other) => other !== needle && needle.includes(other)));
}

/** False if the pathspecs ask only for endings that no file has, which spares starting git. */
async function mayMatch(tree: Tree, pathspecs: string[]): Promise<boolean> {
  const endings = pathspecs.map((pathspec) => /^\*([\w.]+)\*?$/.exec(pathspec)?.[1] ?? '');
  return !endings.length || (await tree.paths()).some((path) => endings.some((ending) => path.includes(ending)));
}

const NEVER_TEXT =
  /\.(png|jpe?g|gif|ico|webp|pdf|zip|gz|bz2|xz|zst|jar|class|so|dll|exe|wasm|woff2?|[ot]tf|eot|mp[34]|parquet|orc|avro|db|duckdb|sqlite|xlsx?|docx?|pptx?)$/i;
const LARGEST_WIDE = 16 * LIMITS.fileBytes;

async function grepWidePaths(tree: Tree, needles: string[]): Promise<string[]> {
  const texts = new Set(await grepPaths(tree, ['']));
  const wide = needles.map((needle) => [...needle].join('\0'));
  const found: string[] = [];
  for (const [path, entry] of await tree.entries()) {
    if (!isFile(entry) || texts.has(path) || NEVER_TEXT.test(path) || !entry.size || entry.size > LARGEST_WIDE)
      continue;
    const text = (await listBlobs(tree.dir, [entry.id])).get(entry.id)?.toString('latin1').toLowerCase();
    if (wide.some((needle) => text?.includes(needle))) found.push(path);
  }
  return found;
}

const makeSource = (file: FileRef, text: string): Source => ({
  ...file,
  text,
  category: classifyFile(file.path, text),
});
