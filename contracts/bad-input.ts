import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

/** Something that the user wrote is wrong. The message says what, where, and what to do next. Never retried. */
export class BadInput extends Error {
  override readonly name = 'BadInput';
}

/** For `catch`: bad input gives nothing, and any other error stands. */
export const unlessBad = (error: unknown) => (error instanceof BadInput ? undefined : Promise.reject(error));

/** A message shows enough of what was written to find it by, however long that is. */
const clipped = (text: string, longest: number) => (text.length > longest ? `${text.slice(0, longest)}…` : text);

/** " Did you mean …?" for the candidate nearest to `word`, or nothing if none is near. */
export function didYouMean(written: string, candidates: Iterable<string>): string {
  const word = clipped(written, 200);
  let best = { candidate: '', edits: Math.max(2, Math.ceil(word.length / 3)) + 1 };
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < best.edits) best = { candidate, edits };
  }
  return best.candidate ? ` Did you mean "${best.candidate}"?` : '';
}

/** An object that refuses a key it does not know, and suggests the one that was meant. */
export function keyed<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  const advice = (key: string) => didYouMean(key, known) || ` The keys are: ${known.join(', ')}.`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, 5)
            .map((key) => `unknown key "${clipped(key, 100)}".${advice(key)}`)
            .join(' ')
        : undefined,
  });
}

/** A list, which people may write as a single item. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(item));
}

/** Names the place of a key: a file, or a file and a line. */
export type Place = string | ((path: PropertyKey[]) => string);

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, place: Place): z.output<Schema> {
  const parsed = schema.safeParse(value, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'is missing. Add it.' : undefined),
  });
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.slice(0, 10).map((issue) => {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const where = typeof place === 'string' ? place : place(path);
    return [where, clipped(z.core.toDotPath(issue.path), 200), clipped(issue.message, 700)].filter(Boolean).join(': ');
  });
  throw new BadInput(lines.join('\n'));
}
