/** A file's lines as a model sees them: with no BOM and no carriage returns. */
export function decodeLines(content: Buffer | undefined): string[] {
  const text = new TextDecoder().decode(content).replace(/\r?\n$/, '');
  return text ? text.split(/\r?\n/) : [];
}

const LINE_END = 500;

/** A long line loses its middle, since its end is where a list is added to. */
export function cutMiddle(line: string): string {
  const cut = line.length - 2 * LINE_END;
  return cut > 0 ? `${line.slice(0, LINE_END)}… [cut: ${cut} characters] …${line.slice(-LINE_END)}` : line;
}

export const numbered = (number: number, line: string, mark = '|') => `${number}${mark}${cutMiddle(line)}`;

/** A fence that nothing inside the text can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** The first of some items as a list, and how many more there are. */
export function listed(items: string[], most: number): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `- ${item}`).join('\n');
}

export const section = (heading: string, body: string | false | undefined) => (body ? `# ${heading}\n${body}` : '');

export const measureIndent = (line: string) => line.length - line.trimStart().length;

/** At most `length` characters of a line, with the one at `offset` early among them. */
export function cutAround(line: string, offset: number, length: number): string {
  const start = line.length > length ? Math.max(0, offset - Math.floor(length / 3)) : 0;
  return `${start ? '…' : ''}${line.slice(start, start + length)}${start + length < line.length ? '…' : ''}`;
}
