import { styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];

/** Control characters but tab and line feed, and the marks that reorder text on the screen. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that a terminal shows and does not obey. All output passes through here. */
export const plain = (text: string) => text.replaceAll('\r\n', '\n').replace(UNSAFE, escaped);

function write(stream: NodeJS.WriteStream, text: string, style?: Style): void {
  stream.write(`${style && stream.isTTY && stream.hasColors() ? styleText(style, plain(text)) : plain(text)}\n`);
}

/** What the command was asked for, on standard output. */
export const print = (text: string, style?: Style) => write(process.stdout, text, style);

/** Progress, advice and errors, on standard error. */
export const say = (text: string, style?: Style) => write(process.stderr, text, style);

export interface Section {
  title: string;
  /** A line may hold line breaks of its own. What follows them is indented, so that it cannot pass for a heading. */
  lines: string[];
  style?: Style;
}

export function printSections(sections: Section[], output: typeof print): void {
  for (const { title, lines, style } of sections.filter((section) => section.lines.length)) {
    output(`\n${title.replace(/\s+/g, ' ')}`, style ?? 'bold');
    for (const line of lines) output(`  ${line.replaceAll('\n', '\n      ')}`.trimEnd());
  }
}

/** The escapes that `plain` writes are JSON's own, so the value stays the same. */
export const printJson = (value: unknown) => print(JSON.stringify(value, null, 2));

/** Rows as lines, with each column as wide as its widest cell. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => plain(cell).replace(/\s+/g, ' ')));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  const padded = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return padded.map((row) => row.join('  ').trimEnd());
}

/** A share is null where there is nothing to take it of. */
export const percent = (share: number | null) => (share === null ? '-' : `${Math.round(share * 100)}%`);
