import { guessCategory } from '../../activities/syntax/categories.js';
import { readCode } from '../../activities/syntax/comments.js';

/** How often each line was added or, below zero, removed. */
export type Tally = Map<string, number>;

const WORDING_KEY = /\b(description|doc|comment|help|help_text)["']?\s*[:=(]?\s*$/i;
const YAML_WORDING = /^( *(?:- +)?)(description|doc|comment):.*/;
const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:''|\\.|[^'\\\n])*'/g;
const LOOKED_BACK = 200;

export const isDocs = (path: string) => guessCategory(path) === 'docs';

/** YAML's descriptions need no quotes, and run on for as long as their lines are indented further. */
function withoutYamlWording(text: string): string {
  let depth = Number.POSITIVE_INFINITY;
  const lines = text.split('\n').flatMap((line) => {
    if (!line.trim() || line.search(/\S/) > depth) return [];
    const [, lead, key] = YAML_WORDING.exec(line) ?? [];
    depth = lead?.length ?? Number.POSITIVE_INFINITY;
    return key ? `${lead}${key}:` : line;
  });
  return lines.join('\n');
}

function withoutWording(path: string, text: string): string {
  const code = readCode({ path, text: /\.ya?ml$/i.test(path) ? withoutYamlWording(text) : text });
  return code.replace(STRING, (string, start: number) => {
    const before = code.slice(Math.max(0, start - LOOKED_BACK), start);
    const isDocstring = /\.pyi?$/.test(path) && /^("""|''')/.test(string) && /(^|:[ \t\r]*\n)\s*$/.test(before);
    return isDocstring || WORDING_KEY.test(before) ? '' : string;
  });
}

/**
 * The lines of a file that are compared: its code, less comments, descriptions and spacing. A separator at either end
 * goes too, since a new last item puts one on the line before. Docs have no such lines.
 */
export function extractCodeLines(path: string, text: string): string[] {
  if (isDocs(path)) return [];
  return withoutWording(path, text)
    .split('\n')
    .map((line) => line.replace(/\s+/g, '').replace(/^,|[,;]$/g, ''))
    .filter((line) => /[\p{L}\d*]/u.test(line));
}

/** Adds to a tally what one version of a file has more, or less, than the one before. */
export function tallyChange(tally: Tally, before: string[], after: string[]): void {
  for (const line of after) tally.set(line, (tally.get(line) ?? 0) + 1);
  for (const line of before) tally.set(line, (tally.get(line) ?? 0) - 1);
  for (const [line, count] of tally) if (!count) tally.delete(line);
}

export const countLines = (tally: Tally) => [...tally.values()].reduce((sum, count) => sum + Math.abs(count), 0);

/** The lines that both tallies add, and those that both remove. */
export function countShared(a: Tally, b: Tally): number {
  return [...a].reduce((sum, [line, count]) => {
    const other = b.get(line) ?? 0;
    return sum + (count * other > 0 ? Math.min(Math.abs(count), Math.abs(other)) : 0);
  }, 0);
}
