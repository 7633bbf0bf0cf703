import { print, type Style } from './print.js';

/** By a line's first character. */
const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export function printDiff(diff: string): void {
  for (const line of diff.split(/\r?\n/)) print(line, STYLES[line.charAt(0)]);
}
