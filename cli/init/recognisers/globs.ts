import { posix } from 'node:path';

const literal = (path: string) => path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');

/** Endings that only generated files have. */
const GENERATED_ENDING = /[._](pb|pb2|pb2_grpc|gen|generated)\.\w+$/;

/** Globs that match a path, the most telling first: by such an ending, by folder, and by folder and extension. */
function listMatchingGlobs(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => literal(path.slice(0, index + 1)));
  const ending = GENERATED_ENDING.exec(path)?.[0];
  const extension = literal(posix.extname(path));
  return [
    ...(ending ? ['', ...folders].map((folder) => `${folder}**/*${ending}`) : []),
    ...folders.map((folder) => `${folder}**`),
    ...(extension ? folders.map((folder) => `${folder}**/*${extension}`) : []),
  ];
}

/** Few globs that match all of `files` and no other path of the repository, those that match most first. */
export function buildGlobs(files: string[], all: string[]): string[] {
  if (!files.length) return [];
  const chosen = new Set(files);
  const tooWide = new Set(all.filter((path) => !chosen.has(path)).flatMap(listMatchingGlobs));
  const counts = new Map<string, number>();
  for (const path of files) {
    const glob = listMatchingGlobs(path).find((each) => !tooWide.has(each)) ?? literal(path);
    counts.set(glob, (counts.get(glob) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a).map(([glob]) => glob);
}
