import { diffArrays } from 'diff';
import { ToolError } from './tool.js';

/** Text as its UTF-8 bytes, one to a character, so that bytes which are not UTF-8 pass through an edit unchanged. */
const toBytes = (text: string) => Buffer.from(text.replaceAll('\r\n', '\n')).toString('latin1');

/** What a model is shown in place of such bytes. */
const UNREADABLE = toBytes('\ufffd');

const computeShown = (bytes: string) => toBytes(Buffer.from(bytes, 'latin1').toString());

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
  const whole = computeShown(line);
  let length = head.replaceAll(UNREADABLE, '?').length;
  while (
    length < line.length &&
    (computeShown(line.slice(0, length)) !== head || head + computeShown(line.slice(length)) !== whole)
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

/** Replaces the one match of `old`, and no other byte. */
export function replaceOnce(
  content: Buffer,
  old: string,
  replacement: string,
  line?: number,
): { content: Buffer; line: number } {
  const file = content.toString('latin1');
  const shown = computeShown(file);
  const matches = findMatches(shown, toBytes(old)).filter((at) => !line || findLine(shown, at) === line);
  const [match] = matches;
  if (match === undefined)
    throw new ToolError(
      `\`old\` is not in the file${line ? ` at line ${line}` : ''}. Copy it exactly, with its indentation and without line numbers.`,
    );
  if (matches.length > 1) {
    const lines = matches.slice(0, 10).map((offset) => findLine(shown, offset));
    throw new ToolError(
      `\`old\` is in the file ${matches.length} times, at lines ${lines.join(', ')}. Add lines around it until it is unique, or give \`line\`.`,
    );
  }
  const start = findOffset(file, shown, match);
  const end = findOffset(file, shown, match + toBytes(old).length);
  const middle = rewritten(file.slice(start, end), old, replacement, findLineEnding(file, end));
  return {
    content: Buffer.from(file.slice(0, start) + middle + file.slice(end), 'latin1'),
    line: findLine(file, start),
  };
}
