import { split } from 'change-case';
import type { Span } from './trees/tree.js';

export type Style = 'snake' | 'upper' | 'kebab' | 'camel' | 'pascal';

/** A place where a name is written, in any style. */
export interface Occurrence extends Span {
  /** As it is written there. */
  text: string;
  /** The whole identifier that holds it: `getOrderId` for `OrderId`. */
  identifier: Span;
  /** It is the whole identifier. */
  whole: boolean;
}

/** The words that Go, and some others, write in capitals. */
const INITIALISMS = new Set(
  'acl api ascii cpu css dns eof guid html http https id ip json rpc sql ssh tcp tls ttl udp ui uid uri url utf8 uuid xml'.split(
    ' ',
  ),
);

const capitalise = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** A name's words, in lower case: `userID` has `user` and `id`. */
export const splitWords = (name: string) =>
  split(/[a-z]/.test(name) ? name : name.toLowerCase()).map((word) => word.toLowerCase());

export function spell(name: string, style: Style, initialisms = false): string {
  const words = splitWords(name);
  if (style === 'snake') return words.join('_');
  if (style === 'upper') return words.join('_').toUpperCase();
  if (style === 'kebab') return words.join('-');
  const humps = words.map((word) => (initialisms && INITIALISMS.has(word) ? word.toUpperCase() : capitalise(word)));
  return (style === 'camel' ? [words[0], ...humps.slice(1)] : humps).join('');
}

/** Every usual way to write a name, itself first. */
export function listSpellings(name: string): string[] {
  const styles: Style[] = ['snake', 'camel', 'pascal', 'upper', 'kebab'];
  return [...new Set([name, ...styles.flatMap((style) => [spell(name, style), spell(name, style, true)])])];
}

export const sameName = (a: string, b: string) => splitWords(a).join('') === splitWords(b).join('');

function isWordBoundary(text: string, at: number): boolean {
  const [before, here, next] = [text.charAt(at - 1), text.charAt(at), text.charAt(at + 1)];
  if (!/[A-Za-z\d]/.test(before) || !/[A-Za-z\d]/.test(here)) return true;
  return /[A-Z]/.test(here) && (/[a-z\d]/.test(before) || /[a-z]/.test(next));
}

/** Where a name is written on word boundaries, inside longer identifiers too: `order_id` is in `getOrderID`. */
export function findName(text: string, name: string): Occurrence[] {
  const words = splitWords(name);
  if (!words.length) return [];
  const found: Occurrence[] = [];
  for (const { 0: written, index: start } of text.matchAll(new RegExp(words.join('[_-]{0,2}'), 'gi'))) {
    const end = start + written.length;
    if (!isWordBoundary(text, start) || !isWordBoundary(text, end)) continue;
    const identifier = { start, end };
    while (/\w/.test(text.charAt(identifier.start - 1))) identifier.start--;
    while (/\w/.test(text.charAt(identifier.end))) identifier.end++;
    found.push({ start, end, text: written, identifier, whole: identifier.start === start && identifier.end === end });
  }
  return found;
}

/** A single lower-case word fits several styles, so it has none. */
export function detectStyle(written: string): Style | undefined {
  if (written.includes('-')) return 'kebab';
  if (!/[a-z]/.test(written)) return 'upper';
  if (written.includes('_')) return 'snake';
  if (/^[A-Z]/.test(written)) return 'pascal';
  return /[A-Z]/.test(written) ? 'camel' : undefined;
}

/**
 * Writes `name` in the style of `written`. Where `written` cannot show the style, `habit` decides, and without one
 * the name stays as it is.
 */
export function respell(name: string, written: string, habit: { style?: Style; initialisms?: boolean } = {}): string {
  const style = detectStyle(written) ?? habit.style;
  if (!style) return name;
  const telling = split(written).find(
    (word, index) => INITIALISMS.has(word.toLowerCase()) && (index || style !== 'camel'),
  );
  const spelt = spell(name, style, telling ? telling === telling.toUpperCase() : habit.initialisms);
  const isTitled = style === 'snake' && /^[A-Z]/.test(written);
  return isTitled ? spelt.split('_').map(capitalise).join('_') : spelt;
}
