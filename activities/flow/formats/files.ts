/** How the extractors of schemas read a repository: in batches, and each blob parsed once. */
import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Repository } from '../graph/extractor.js';
import { makePlace, type TextFile, type Unknown } from '../source/place.js';

/** A large repository's JSON need not be in memory all at once. */
const BATCH = 200;

/** In characters of source, for each format. A tree takes some ten times that. */
const CACHE_SIZE = 8_000_000;

export interface Parsed<Tree> {
  file: TextFile;
  tree: Tree;
}

export interface Format<Tree> {
  /** As it reads after "not valid". */
  name: string;
  /** A quick look at the text, which spares the parser nearly all files of other shapes. */
  mayBe(file: TextFile): boolean;
  /** Whether a file must be of this format, so that it is an unknown if it cannot be read. */
  mustBe(path: string, text: string): boolean;
  /** Throws what is wrong with the text. */
  parse(file: TextFile): Tree;
}

export type Reader<Tree> = (
  repository: Repository,
  paths: string[],
  mayBe?: Format<Tree>['mayBe'],
) => Promise<{ parsed: Parsed<Tree>[]; unknowns: Unknown[] }>;

export function createReader<Tree>(format: Format<Tree>): Reader<Tree> {
  const cache = new LRUCache<string, { tree: Tree } | { fault: string }>({ maxSize: CACHE_SIZE });

  function parse(file: TextFile) {
    try {
      return { tree: format.parse(file) };
    } catch (error) {
      return { fault: (error as Error).message.slice(0, 200) };
    }
  }

  function parseOnce(file: TextFile) {
    const key = file.id + posix.extname(file.path);
    const known = cache.get(key);
    if (known) return known;
    const outcome = parse(file);
    cache.set(key, outcome, { size: file.text.length + 100 });
    return outcome;
  }

  return async (repository, paths, mayBe = format.mayBe) => {
    const [parsed, unknowns]: [Parsed<Tree>[], Unknown[]] = [[], []];
    for (let at = 0; at < paths.length; at += BATCH) {
      const batch = paths.slice(at, at + BATCH);
      const files = new Map((await repository.read(batch)).map((file) => [file.path, file]));
      for (const path of batch) {
        const file = files.get(path);
        if (file && !mayBe(file)) continue;
        const outcome = file && parseOnce(file);
        if (file && outcome && 'tree' in outcome) parsed.push({ file, tree: outcome.tree });
        else if (format.mustBe(path, file?.text ?? '')) {
          const why = outcome && 'fault' in outcome ? `is not valid ${format.name}: ${outcome.fault}` : 'is too large';
          unknowns.push({ place: makePlace({ repo: repository.name, path }, 0), cause: `the file ${why}` });
        }
      }
    }
    return { parsed, unknowns };
  };
}

export const listPaths = ({ paths }: Repository, taken: Set<string>, pattern: RegExp) =>
  paths.filter((path) => pattern.test(path) && !taken.has(path));

const VERSION = /(?:^|[._-])v?\d+(?:[._-]\d+)*$/i;

/** What a file's root is called: `orders` for `orders.v2.schema.json`, and for `orders/jsonschema/1-0-0`. */
export function nameByPath(path: string): string {
  const bare = path.replace(/\.(json|ya?ml|avsc|avpr)$/i, '').split('/');
  const stems = bare.map((part) =>
    part
      .replace(VERSION, '')
      .replace(/(?:^|[._-])(?:(?:json)?schemas?|avro|avsc)$/i, '')
      .replace(VERSION, ''),
  );
  return stems.findLast(Boolean) ?? bare.at(-1) ?? path;
}

/** The distinct names that differ from `name`. */
export const otherNames = (name: string, names: (string | undefined)[]) =>
  [...new Set(names)].filter((other): other is string => Boolean(other) && other !== name);
