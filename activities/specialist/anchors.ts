import { measureIndent } from '../text/listing.js';

const ALIAS = /(?:^|[\s[{,])\*([\w.-]+)/g;

/** More of a definition than this is left for the `read` tool. */
const LONGEST_DEFINITION = 25;

/** The numbers of the lines that define the YAML anchors which the `shown` lines use, and those that these use. */
export function anchorLines(lines: string[], shown: number[]): Set<number> {
  const wanted = new Set(shown);
  // A set's loop also visits what is added during it.
  for (const number of wanted) {
    for (const [, name] of (lines[number - 1] ?? '').matchAll(ALIAS)) {
      const start = lines.findLastIndex((line, index) => index < number && line.split(/[\s[{,]+/).includes(`&${name}`));
      if (start < 0) continue;
      const head = lines[start] ?? '';
      // A list may be indented no further than its key.
      const isItem = (line: string) => line.trimStart().startsWith('- ');
      const belongs = (line: string) =>
        !line.trim() ||
        measureIndent(line) > measureIndent(head) ||
        (measureIndent(line) === measureIndent(head) && isItem(line) && !isItem(head));
      wanted.add(start + 1);
      for (const [offset, line] of lines.slice(start + 1, start + LONGEST_DEFINITION).entries()) {
        if (!belongs(line)) break;
        wanted.add(start + offset + 2);
      }
    }
  }
  return wanted;
}
