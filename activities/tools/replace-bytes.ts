import { diffArrays } from 'diff';
import { ToolError } from './tool.js';

/** Text as its UTF-8 bytes, one to a character, so that bytes which are not UTF-8 pass through an edit unchanged. */
const bytesOf = (text: string) => Buffer.from(text.replaceAll('\r\n', '\n')).toString('latin1');

/** What a model is shown in place of such bytes. */
const UNREADABLE = bytesOf('\ufffd');

const shownOf = (bytes: string) => bytesOf(Buffer.from(bytes, 'latin1').toString());

const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

/** Where `old` starts, overlapping matches too. */
function matchesOf(shown: string, old: string): number[] {
  const starts: number[] = [];
  for (let at = shown.indexOf(old); at >= 0; at = shown.indexOf(old, at + 1)) starts.push(at);
  return starts;
}

/** The offset in `file` of an offset in what is `shown` of it. Each mark of unreadable bytes stands for one to three. */
function offsetIn(file: string, shown: string, offset: number): number {
  const above = shown.slice(0, offset).split('\n');
  const head = above.pop() ?? '';
  const lines = file.split('\n', above.length + 1);
  const line = lines.pop() ?? '';
  const whole = shownOf(line);
  let length = head.replaceAll(UNREADABLE, '?').length;
  while (
    length < line.length &&
    (shownOf(line.slice(0, length)) !== head || head + shownOf(line.slice(length)) !== whole)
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
  const endingOf = (line: number) => parts[line * 2 + 1] ?? lastEnding;
  const lines: { text: string; ending: string }[] = [];
  let next = 0;
  let freed: string[] = [];
  for (const { value, added, removed } of diffArrays(bytesOf(old).split('\n'), bytesOf(replacement).split('\n'))) {
    if (!added) freed = [];
    for (const text of value) {
      if (added && text.includes(UNREADABLE))
        throw new ToolError('That line holds bytes that are not UTF-8. Replace only its other parts.');
      if (added) lines.push({ text, ending: freed.shift() ?? lines.at(-1)?.ending ?? endingOf(0) });
      else if (removed) freed.push(endingOf(next));
      else lines.push({ text: parts[next * 2] ?? '', ending: endingOf(next) });
      if (!added) next++;
    }
  }
  return lines.map(({ text, ending }, index) => (index < lines.length - 1 ? text + ending : text)).join('');
}

/** The ending of the line at `offset` or, where that has none, of the line before. */
const endingAt = (file: string, offset: number) =>
  /\r?\n/.exec(file.slice(offset))?.[0] ?? (file[file.lastIndexOf('\n') - 1] === '\r' ? '\r\n' : '\n');

/** A file's whole text written anew, with its BOM, its line endings and the bytes of the lines that stay. */
export function rewrite(content: Buffer, text: string): Buffer {
  const [, bom = '', file = ''] = /^(\xef\xbb\xbf)?(.*)$/s.exec(content.toString('latin1')) ?? [];
  const shown = new TextDecoder().decode(content);
  return Buffer.from(bom + rewritten(file, shown, text, endingAt(file, file.length)), 'latin1');
}

/** Replaces the one match of `old`, and no other byte. */
export function replaceOnce(
  content: Buffer,
  old: string,
  replacement: string,
  line?: number,
): { content: Buffer; line: number } {
  const file = content.toString('latin1');
  const shown = shownOf(file);
  const matches = matchesOf(shown, bytesOf(old)).filter((at) => !line || lineAt(shown, at) === line);
  const [match] = matches;
  if (match === undefined)
    throw new ToolError(
      `\`old\` is not in the file${line ? ` at line ${line}` : ''}. Copy it exactly, with its indentation and without line numbers.`,
    );
  if (matches.length > 1) {
    const lines = matches.slice(0, 10).map((offset) => lineAt(shown, offset));
    throw new ToolError(
      `\`old\` is in the file ${matches.length} times, at lines ${lines.join(', ')}. Add lines around it until it is unique, or give \`line\`.`,
    );
  }
  const start = offsetIn(file, shown, match);
  const end = offsetIn(file, shown, match + bytesOf(old).length);
  const middle = rewritten(file.slice(start, end), old, replacement, endingAt(file, end));
  return { content: Buffer.from(file.slice(0, start) + middle + file.slice(end), 'latin1'), line: lineAt(file, start) };
}
