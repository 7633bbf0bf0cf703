import { posix } from 'node:path';
import { guessCategory } from '../../activities/syntax/categories.js';
import type { Result } from '../../contracts/result.js';
import type { ComparedFile } from './change.js';
import { countLines, countShared } from './lines.js';

/** A share is null where there is nothing to take it of. */
export type Share = number | null;

export interface Overlap {
  real: number;
  made: number;
  shared: number;
  recall: Share;
  precision: Share;
}

export const LIKENESSES = ['same', 'close', 'partial', 'far'] as const;

export interface Measure {
  likeness: (typeof LIKENESSES)[number];
  files: Overlap & { missed: string[]; extra: string[] };
  lines: Overlap;
  /** Of the files that people changed and that were there before, those that a site named. */
  sites: { recall: Share; unnamed: string[]; files: number };
  /** The run said that nothing was left to do, and the real change says otherwise. */
  falseClaim: boolean;
}

/** One file as people changed it, as Fieldwork did, or both. */
export interface Pair {
  real?: ComparedFile;
  made?: ComparedFile;
}

const CLOSE = 0.8;
const FAR = 0.5;

const divide = (part: number, whole: number) => (whole ? part / whole : null);
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

const measureOverlap = (real: number, made: number, shared: number): Overlap => ({
  real,
  made,
  shared,
  recall: divide(shared, real),
  precision: divide(shared, made),
});

/** The name of a new migration, or of its folder, holds a date or a number that nobody could guess. */
const classifyNewFile = ({ file }: ComparedFile) => {
  const [repo, ...folders] = posix.dirname(file).split('/');
  return [repo, ...folders.map((folder) => folder.replace(/^\d.*/, '0')), posix.extname(file)].join('/');
};

/** Pairs files by path, and then new files of one kind by the lines that they share. */
export function pairFiles(real: ComparedFile[], made: ComparedFile[]): Pair[] {
  const pairs = real.map((each) => ({ real: each, made: made.find(({ file }) => file === each.file) }));
  const left = new Set(made.filter((each) => !pairs.some((pair) => pair.made === each)));
  const candidates = pairs
    .filter((pair) => pair.real.isNew && !pair.made)
    .flatMap((pair) =>
      [...left]
        .filter((each) => each.isNew && classifyNewFile(each) === classifyNewFile(pair.real))
        .map((each) => ({ pair, each, shared: countShared(each.lines, pair.real.lines) })),
    );
  for (const { pair, each } of candidates.sort((a, b) => b.shared - a.shared)) {
    if (!pair.made && left.delete(each)) pair.made = each;
  }
  return [...pairs, ...[...left].map((each) => ({ made: each }))];
}

const isCode = (file: string) => !['docs', 'test'].includes(guessCategory(file.slice(file.indexOf('/') + 1)));

function gradeLikeness(files: Measure['files'], lines: Overlap): Measure['likeness'] {
  const { recall, precision } = lines.real ? lines : files;
  const least = Math.min(recall ?? 0, precision ?? 0);
  if (least === 1 && !files.missed.length && !files.extra.length) return 'same';
  if (least >= CLOSE && !files.missed.some(isCode)) return 'close';
  return least >= FAR ? 'partial' : 'far';
}

/** How near a run came to the real change. With no result, the run could not be made. */
export function measure(pairs: Pair[], result: Pick<Result, 'status' | 'sites'> | undefined): Measure {
  const reals = pairs.flatMap(({ real }) => real ?? []);
  const mades = pairs.flatMap(({ made }) => made ?? []);
  const missed = pairs.flatMap(({ real, made }) => (real && !made ? real.file : []));
  const extra = pairs.flatMap(({ real, made }) => (made && !real ? made.file : []));
  const files = { ...measureOverlap(reals.length, mades.length, reals.length - missed.length), missed, extra };

  const sumLines = (changes: ComparedFile[]) => sum(changes.map(({ lines }) => countLines(lines)));
  const shared = sum(pairs.map(({ real, made }) => (real && made ? countShared(real.lines, made.lines) : 0)));
  const lines = measureOverlap(sumLines(reals), sumLines(mades), shared);

  const named = new Set(result?.sites.map(({ repo, path }) => `${repo}/${path}`));
  const existing = reals.filter(({ isNew }) => !isNew).map(({ file }) => file);
  const unnamed = existing.filter((file) => !named.has(file));
  const sites = { recall: divide(existing.length - unnamed.length, existing.length), unnamed, files: named.size };

  const claimsSuccess = result?.status === 'succeeded' || result?.status === 'exists';
  const fallsShort = missed.some(isCode) || (lines.recall ?? files.recall ?? 1) < FAR;
  return { likeness: gradeLikeness(files, lines), files, lines, sites, falseClaim: claimsSuccess && fallsShort };
}
