import { diffArrays } from 'diff';
import { ToolError } from './tool.js';

/** Text as its UTF-8 bytes, one to a character, so that bytes which are not UTF-8 pass through an edit unchanged. */
const toBytes = (text: string) => Buffer.from(text.replaceAll('\r\n', '\n')).toString('latin1');

/** What a model is shown in place of such bytes. */
const UNREADABLE = toBytes('\ufffd');

const toShown = (bytes: string) => toBytes(Buffer.from(bytes, 'latin1').toString());

const findLine = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

/** Where `old` starts, overlapping matches too. */
function findMatches(shown: string, old: string): number[] {
  const starts: number[] = [];
  for (let at = shown.indexOf(old); at >= 0; at = shown.indexOf(old, at + 1)) starts.push(at);
  return starts;
}

/** The offset in `file` of an offset in what is `shown` of it. Each mark of unreadable bytes stands for one to three. */
function findOffset(file: string, shown: string, offset: number): number {
  const above = shown.slice(0, offset).split('\n');
  const head = above.pop() ?? '';
  const lines = file.split('\n', above.length + 1);
  const line = lines.pop() ?? '';
  const whole = toShown(line);
  let length = head.replaceAll(UNREADABLE, '?').length;
  while (
    length < line.length &&
    (toShown(line.slice(0, length)) !== head || head + toShown(line.slice(length)) !== whole)
  )
    length++;
  return lines.reduce((sum, each) => sum + each.length + 1, length);
}

/**
 * `original`, which a model sees as `old`, made to read as `replacement`. Lines that stay keep their own bytes, changed
 * lines their endings, and new lines end as the one before does. `lastEnding` is that of the line which it ends in.
 */
function rewritten(original: string, old: string, replacement: string, lastEnding: string): string {
  const parts = original.split(/(\r?\n)/);
  const getEnding = (line: number) => parts[line * 2 + 1] ?? lastEnding;
  const lines: { text: string; ending: string }[] = [];
  let next = 0;
  let freed: string[] = [];
  for (const { value, added, removed } of diffArrays(toBytes(old).split('\n'), toBytes(replacement).split('\n'))) {
    if (!added) freed = [];
    for (const text of value) {
      if (added && text.includes(UNREADABLE))
        throw new ToolError('That line holds bytes that are not UTF-8. Replace only its other parts.');
      if (added) lines.push({ text, ending: freed.shift() ?? lines.at(-1)?.ending ?? getEnding(0) });
      else if (removed) freed.push(getEnding(next));
      else lines.push({ text: parts[next * 2] ?? '', ending: getEnding(next) });
      if (!added) next++;
    }
  }
  return lines.map(({ text, ending }, index) => (index < lines.length - 1 ? text + ending : text)).join('');
}

/** The ending of the line at `offset` or, where that has none, of the line before. */
const findLineEnding = (file: string, offset: number) =>
  /\r?\n/.exec(file.slice(offset))?.[0] ?? (file[file.lastIndexOf('\n') - 1] === '\r' ? '\r\n' : '\n');

/** A file's whole text written anew, with its BOM, its line endings and the bytes of the lines that stay. */
export function rewrite(content: Buffer, text: string): Buffer {
  const [, bom = '', file = ''] = /^(\xef\xbb\xbf)?(.*)$/s.exec(content.toString('latin1')) ?? [];
  const shown = new TextDecoder().decode(content);
  return Buffer.from(bom + rewritten(file, shown, text, findLineEnding(file, file.length)), 'latin1');
}

/** Each match costs a pass over the file. */
const MOST_MATCHES = 500;

function chooseMatches(shown: string, old: string, { line, all }: { line?: number; all?: boolean }): number[] {
  const matches = findMatches(shown, old).filter((at) => !line || findLine(shown, at) === line);
  if (!matches.length)
    throw new ToolError(
      `\`old\` is not in the file${line ? ` at line ${line}` : ''}. Copy it exactly, with its indentation and without line numbers.`,
    );
  if (matches.length <= (all ? MOST_MATCHES : 1)) return matches;
  const lines = matches.slice(0, 10).map((offset) => findLine(shown, offset));
  const advice = all
    ? 'That is too many for one edit.'
    : 'Add lines around it until it is unique, or give `line` or `all`.';
  throw new ToolError(`\`old\` is in the file ${matches.length} times, at lines ${lines.join(', ')}. ${advice}`);
}

/** Replaces one match or, with `all`, every one that does not overlap an earlier one. */
export function replaceText(
  content: Buffer,
  edit: { old: string; new: string; line?: number; all?: boolean },
): { content: Buffer; lines: number[] } {
  const old = toBytes(edit.old);
  let file = content.toString('latin1');
  const shown = toShown(file);
  const matches: number[] = [];
  for (const at of chooseMatches(shown, old, edit))
    if (at >= (matches.at(-1) ?? -old.length) + old.length) matches.push(at);
  const spans = matches.map((at) => [findOffset(file, shown, at), findOffset(file, shown, at + old.length)] as const);
  const lines = spans.map(([start]) => findLine(file, start));
  for (const [start, end] of spans.reverse()) {
    const middle = rewritten(file.slice(start, end), edit.old, edit.new, findLineEnding(file, end));
    file = file.slice(0, start) + middle + file.slice(end);
  }
  return { content: Buffer.from(file, 'latin1'), lines };
}
