/** A file's code: its text with spaces for its comments, so that offsets and lines stay. */
import { findLanguage } from './languages/index.js';
import { parseOutline } from './outline.js';

export const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');

function blankComments(path: string, text: string): string {
  const { comments, isData } = findLanguage(path);
  if (comments) return text.replace(comments, (token, comment) => (comment ? blank(token) : token));
  const outline = isData ? undefined : parseOutline(path, text);
  let [code, at] = ['', 0];
  for (const { index } of outline ? text.matchAll(/#|\/[/*]/g) : []) {
    const token = index < at ? undefined : outline?.at(index).token;
    if (token?.kind !== 'comment' || token.start < at) continue;
    code += text.slice(at, token.start) + blank(token.text);
    at = token.end;
  }
  return code + text.slice(at);
}

const codes = new WeakMap<object, string>();

export function readCode(file: { path: string; text: string } | undefined): string {
  if (!file) return '';
  const code = codes.get(file) ?? blankComments(file.path, file.text);
  codes.set(file, code);
  return code;
}
