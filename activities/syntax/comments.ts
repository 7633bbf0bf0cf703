/** A file's code: its text with spaces for its comments, so that offsets and lines stay. */
import { parseOutline } from './outline.js';

const QUOTED = /"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'/.source;
const BLOCK = String.raw`/\*[^]*?(?:\*/|$)`;

const tokens = (comment: string, strings = QUOTED) => new RegExp(`(?<comment>${comment})|${strings}`, 'g');

/** The comments of formats that have no grammar here, and the strings that hide them. */
const TOKENS: [files: RegExp, tokens: RegExp][] = [
  [
    /\.(sql|ddl|[chb]ql|psql|pgsql|bq)(\.j2|\.jinja2?)?$/i,
    tokens(String.raw`--.*|${BLOCK}|\{#[^]*?(?:#\}|$)`, String.raw`'[^']*'|"[^"\n]*"`),
  ],
  [/\.thrift$/, tokens(`//.*|#.*|${BLOCK}`)],
  [/\.(proto|avdl|cs|php|swift)$/, tokens(`//.*|${BLOCK}`)],
  [/\.(ya?ml|rb|sh|exs)$/, tokens(String.raw`(?<!\S)#.*`)],
];

export const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');

function blankComments(path: string, text: string): string {
  const pattern = TOKENS.find(([files]) => files.test(path))?.[1];
  if (pattern) return text.replace(pattern, (token, comment) => (comment ? blank(token) : token));
  const outline = /\.(json\w*|avsc|avpr|ipynb)$/.test(path) ? undefined : parseOutline(path, text);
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
