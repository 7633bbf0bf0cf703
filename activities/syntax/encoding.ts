import { isUtf8 } from 'node:buffer';

export interface Decoded {
  /** Without its byte order mark. */
  text: string;
  /** Undefined if the file's encoding cannot hold the new text. */
  encode(text: string): Buffer | undefined;
}

/**
 * A file's text, and the way back to the same bytes: UTF-16 where a byte order mark says so, else UTF-8, else one
 * character a byte. Undefined for what is not text, as UTF-16 with no mark cannot be told to be.
 */
export function decodeFile(bytes: Buffer): Decoded | undefined {
  const order = bytes.toString('hex', 0, 2);
  if ((order === 'fffe' || order === 'feff') && bytes.length % 2 === 0) {
    const ordered = (units: Buffer) => (order === 'feff' ? Buffer.from(units).swap16() : units);
    const text = ordered(bytes).toString('utf16le', 2);
    return text.includes('\0')
      ? undefined
      : { text, encode: (next) => ordered(Buffer.from(`\ufeff${next}`, 'utf16le')) };
  }
  if (bytes.includes(0)) return undefined;
  const mark = bytes.subarray(0, bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
  const charset = isUtf8(bytes) ? 'utf8' : 'latin1';
  const text = bytes.toString(charset, mark.length);
  // Which character set has these bytes is not known, so only ASCII can be added to it.
  const countForeign = (some: string) => (charset === 'utf8' ? 0 : some.replace(/\p{ASCII}+/gu, '').length);
  return {
    text,
    encode: (next) =>
      countForeign(next) > countForeign(text) ? undefined : Buffer.concat([mark, Buffer.from(next, charset)]),
  };
}
