// A request's text as a file holds it. A value is written exactly or not at all; a description may be softened.
import { open, type Task } from './task.js';

export const NULL = /^(null|none|nil|nullptr|undefined|std::nullopt|~)$/i;

/** What compilers refuse or readers cannot see: controls, half of a pair, and the marks that turn text round. */
const UNSEEN = /(?![\t\n\r])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** No escape works both in files that are rendered and in those that are not, so such a mark is spaced out. */
const TEMPLATE_MARK = /\{(?=[{%#])|\$(?=\{)/;
const RENDERED_DATA = /\{\{|\$\{|^(models|sources|seeds|snapshots|unit_tests|exposures|metrics|semantic_models):/m;

const spaceOut = (text: string, mark: RegExp | false | undefined) =>
  mark ? text.replace(new RegExp(mark, `${mark.flags}g`), '$& ') : text;

const oneLine = (text: string) => text.replace(UNSEEN, ' ').replace(/\s+/g, ' ').trim();

/** The nearest text that a string can hold here. */
function makeStorable({ language, text: file }: Task, text: string): string {
  const seen = spaceOut(text.replace(UNSEEN, ' '), language.interpolation);
  return spaceOut(seen, language.isData && TEMPLATE_MARK.test(seen) && RENDERED_DATA.test(file) && TEMPLATE_MARK);
}

/** YAML 1.1 reads some words as booleans, and much that starts with a digit as a number or a date. */
export const isPlainInYaml = (text: string) =>
  /^[A-Za-z_]([\w .()/-]*[\w.)])?$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);

/** Quoted as `model` is, where that is safe. */
function quoted({ language }: Task, text: string, model: string): string {
  const quote = /["']/.exec(model)?.[0];
  const double = JSON.stringify(text);
  if (language.name === 'yaml' && !quote && isPlainInYaml(text)) return text;
  return quote === "'" && language.singleQuotes && !/['\\]/.test(double) ? `'${text}'` : double;
}

export const writeDescription = (task: Task, description: string, model: string) =>
  quoted(task, makeStorable(task, description), /^["']/.exec(model)?.[0] ?? '');

export function literal(task: Task, value: unknown, model = ''): string {
  const { constants, collections } = task.language;
  if (typeof value === 'string') {
    if (makeStorable(task, value) !== value) throw open('the value holds characters that have no safe escape here');
    return quoted(task, value, model);
  }
  if (value === null || typeof value === 'boolean') return constants?.[`${value}`] ?? String(value);
  if (typeof value !== 'object') return String(value);
  if (!collections) throw open('a list or an object has to be written in this language');
  const inner = (item: unknown) => literal(task, item, `${model}"`);
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  const entries = Object.entries(value).map(([key, item]) => `${inner(key)}: ${inner(item)}`);
  return `{${entries.join(', ')}}`;
}

/** Tools obey a comment that starts like `@deprecated`, `+goose Down`, `type: int` or a block of code. */
const DIRECTIVE = /^([@+`~-]|[a-z][\w-]*:)/;

/** A description as the lines of a comment, which cannot end it early, run on past it, be rendered or be obeyed. */
export function writeCommentLines(description: string, isWrapped: boolean): string[] {
  // Java reads `\u` even in a comment, and C joins a line that ends in a backslash to the next.
  const unescaped = oneLine(description).replace(/\\(?=u| |$)/g, '/');
  const text = spaceOut(spaceOut(unescaped, TEMPLATE_MARK), /\*(?=\/)|\/(?=\*)|\?(?=[?>])|\$(?=\(|\w*\$)/);
  const lines = text.match(isWrapped ? /[^ ].{0,95}(?= |$)|[^ ]+/gu : /.+/g) ?? [];
  return lines.map((line) => (DIRECTIVE.test(line) ? `"${line}"` : line));
}

/** A description that is only text in Markdown, in a table's cell and in MDX too. */
export const escapeMarkdown = (text: string) =>
  spaceOut(oneLine(text), TEMPLATE_MARK)
    .replace(/[\\|<>[\]{`*~]|&(?=#?\w+;)|\b_|_\b|^[#+=-]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/^[ie](?=(mport|xport) )/, (first) => first.toUpperCase());
