/** Splits a template into tokens with their offsets, which the Jinja libraries for JavaScript do not keep. */
import { TemplateSyntaxError } from './syntax.js';

export interface Token {
  /** `open` and `close` are a tag's delimiters, without their whitespace control. */
  type: 'text' | 'open' | 'close' | 'name' | 'number' | 'string' | 'symbol' | 'end';
  text: string;
  start: number;
  end: number;
}

const OPEN = /\{([{%#])([-+]?)/g;
const RAW = /\s*raw\s*(-?)%\}/y;
const END_RAW = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const KEYWORD = /\s*(end)?(\w+)/y;
const SPACE = /\s*/y;
const CLOSE = /([-+]?)(%\}|\}\})/y;
const WORDS = [
  ['name', /[\p{L}_][\p{L}\p{N}_]*/uy],
  ['number', /0x[\da-f]+|(?<=\.)\d+|\d[\d_]*(\.\d+)?(e[-+]?\d+)?/iy],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ['symbol', /\*\*|\/\/|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
] as const;

function matchFrom(pattern: RegExp, source: string, offset: number) {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

/** With `blocks`, tags outside a block with one of those keywords are passed over, whatever they hold. */
export function tokenize(source: string, blocks?: string[]): Token[] {
  let depth = 0;
  const tokens: Token[] = [];
  let at = 0;

  const skipSpace = () => {
    at += matchFrom(SPACE, source, at)?.[0].length ?? 0;
  };

  const readText = (end: number, control?: string) => {
    const text = control === '-' ? source.slice(at, end).trimEnd() : source.slice(at, end);
    if (text) tokens.push({ type: 'text', text, start: at, end: at + text.length });
  };

  const moveTo = (offset: number, control?: string) => {
    at = offset;
    if (control === '-') skipSpace();
  };

  const readWord = (): Token => {
    for (const [type, pattern] of WORDS) {
      const text = matchFrom(pattern, source, at)?.[0];
      if (text) return { type, text, start: at, end: at + text.length };
    }
    throw new TemplateSyntaxError(at < source.length ? `${source[at]} is not expected` : 'a tag is not closed', at);
  };

  const readTag = () => {
    for (let braces = 0; ; ) {
      skipSpace();
      const close = braces ? null : matchFrom(CLOSE, source, at);
      if (close) {
        tokens.push({ type: 'close', text: close[2] ?? '', start: at, end: at + close[0].length });
        return moveTo(at + close[0].length, close[1]);
      }
      const token = readWord();
      braces += Number(token.text === '{') - Number(token.text === '}');
      tokens.push(token);
      at = token.end;
    }
  };

  for (let open = matchFrom(OPEN, source, at); open; open = matchFrom(OPEN, source, at)) {
    readText(open.index, open[2]);
    at = open.index + open[0].length;
    const raw = open[1] === '%' && matchFrom(RAW, source, at);
    if (open[1] === '#') {
      const end = source.indexOf('#}', at);
      if (end < 0) throw new TemplateSyntaxError('a comment is not closed', open.index);
      moveTo(end + 2, end > at ? source[end - 1] : '');
    } else if (raw) {
      moveTo(at + raw[0].length, raw[1]);
      const end = matchFrom(END_RAW, source, at);
      if (!end) throw new TemplateSyntaxError('raw has no endraw', open.index);
      readText(end.index, end[1]);
      moveTo(end.index + end[0].length, end[2]);
    } else {
      const [, ending, keyword = ''] = (blocks && open[1] === '%' && matchFrom(KEYWORD, source, at)) || [];
      const isBlock = blocks?.includes(keyword);
      if (blocks && !depth && (!isBlock || ending)) continue;
      if (isBlock) depth += ending ? -1 : 1;
      tokens.push({ type: 'open', text: `{${open[1]}`, start: open.index, end: at });
      readTag();
    }
  }
  readText(source.length);
  return tokens;
}
