/** Turns a template's output into SQL for the parser. */
import { type Piece, type Sql, UNKNOWN_VALUE } from '../source/pieces.js';
import type { Place, Span, Unknown } from '../source/place.js';
import type { Gap, Part, Text } from './text.js';

/** Stands for a setting of the run, or for a datum inside a string, where what it is changes no column. */
const RUN_VALUE = 'run_value';

/** A string is taken to end on its line, so that a stray quote cannot hide the gaps after it. */
const STRING_OR_COMMENT = /--[^\n]*|\/\*.*?(?:\*\/|$)|'[^'\n]*'|"[^"\n]*"/gs;

const findInert = (text: string): Span[] =>
  [...text.matchAll(STRING_OR_COMMENT)]
    .filter(([token]) => !token.startsWith('"'))
    .map(({ 0: token, index }) => ({ start: index, end: index + token.length }));

/** What is written for a gap, by what stands before and after it. Nothing if it hides no column. */
function spellGap(gap: Gap, before: string, after: string): Part[] | undefined {
  const isGlued = /[\w."`]$/.test(before) || /^[\w."`]/.test(after);
  if ((gap.standIn && !isGlued) || (gap.setting && /^[\w"`]*\./.test(after))) return undefined;
  if (isGlued || /\b(as|from|join)\s+$/i.test(before)) return [{ text: UNKNOWN_VALUE }];
  const inputs = (gap.inputs ?? []).flatMap(({ parts }, index) => (index ? [{ text: ', ' }, ...parts] : parts));
  return [{ text: `${UNKNOWN_VALUE}(` }, ...inputs, { text: ')' }];
}

/** `own` is the place of what has no other. */
export function toSql(output: Text, own: Place): { sql: Sql; unknowns: Unknown[] } {
  const [texts, pieces, unknowns] = [[] as string[], [] as Piece[], [] as Unknown[]];
  let length = 0;
  const append = ({ text, origin }: Part, tag?: Place) => {
    if (!text) return;
    const last = pieces.at(-1);
    const { kind, place, element, isOptional } = origin ?? { kind: 'computed', place: tag ?? own };
    const continues = kind === 'computed' && last?.kind === kind && last.place === place && last.tag === tag;
    if (!continues || isOptional !== last?.isOptional)
      pieces.push({
        at: length,
        kind,
        place,
        ...(element && { element }),
        ...(tag && { tag }),
        ...(isOptional && { isOptional }),
      });
    texts.push(text);
    length += text.length;
  };

  const { value } = output;
  const inert = output.gap ? findInert(value).reverse() : [];
  let end = 0;
  for (const part of output.parts) {
    const { gap, tag } = part;
    const start = end;
    end += part.text.length;
    if (!gap) {
      // dbt quotes a relation's name, so `from{{ ref() }}` needs no space there.
      const follows =
        part.origin?.kind === 'computed' && /\s(from|join)$/i.test(value.slice(Math.max(0, start - 5), start));
      append(follows && /^\w+\./.test(part.text) ? { ...part, text: ` ${part.text}` } : part, tag);
      continue;
    }
    while ((inert.at(-1)?.end ?? end) <= start) inert.pop();
    const isInert = (inert.at(-1)?.start ?? end) <= start;
    const spelling = isInert
      ? undefined
      : spellGap(gap, value.slice(Math.max(0, start - 40), start), value.slice(end, end + 80));
    if (spelling) unknowns.push({ place: gap.place, cause: gap.cause });
    for (const each of spelling ?? [{ text: gap.standIn ?? RUN_VALUE }]) append({ origin: part.origin, ...each }, tag);
  }
  return { sql: { text: texts.join(''), pieces }, unknowns };
}
