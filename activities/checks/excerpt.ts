const MOST_LINES = 40;
const LONGEST_LINE = 300;
const LAST_LINES = 8;
const AROUND = { before: 2, after: 5 };

const FAILURE =
  /\b(errors?|fail(ed|ure|ures|s)?|fatal|panic(ked)?|undefined|not ok|not found|cannot)\b|\w(Error|Exception)\b|^Traceback|^E {2,}|^\s*[✗✘×●]|\.\w+:\d+:(\d+:)? |^L: *\d+ \|/i;
const HARMLESS =
  /\b(warning|note)\b[:[]|\b(0|no) (errors?|fail\w*)\b|\b(errors?|fail\w*)[=:] ?0\b|\b(PASS(ED)?|ok)\b|-W(no-)?error|^\s*✓/;

/** Whether a line of a log says that something went wrong. */
export const tellsOfFailure = (line: string) =>
  FAILURE.test(line) && !HARMLESS.test(line.replace(/^not ok|ERROR=[1-9].*/, ''));

/** The lines of a failure's log that tell most: the first errors, each with what surrounds it, and the log's end. */
export function cutExcerpt(log: string): string {
  const lines = log
    .split('\n')
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line.trimEnd()))
    .filter((line, index, all) => line && line !== all[index - 1]);
  const failures = [...lines.keys()].filter((index) => tellsOfFailure(lines[index] ?? ''));
  const fromTheEnd = [...lines.keys()].reverse();
  const around = (index: number) => [
    ...Array.from({ length: AROUND.after + 1 }, (_, step) => index + step),
    ...Array.from({ length: AROUND.before }, (_, step) => index - step - 1),
  ];

  const chosen = new Set<number>();
  let excerpt: string[] = [];
  for (const index of [...fromTheEnd.slice(0, LAST_LINES), ...failures.flatMap(around), ...fromTheEnd]) {
    if (chosen.has(index) || lines[index] === undefined) continue;
    const longer = withGaps(lines, chosen.add(index));
    if (longer.length > MOST_LINES) break;
    excerpt = longer;
  }
  return (lines.length <= MOST_LINES ? lines : excerpt).join('\n');
}

function withGaps(lines: string[], chosen: Set<number>): string[] {
  return [...chosen]
    .sort((a, b) => a - b)
    .flatMap((index) => [...(index === 0 || chosen.has(index - 1) ? [] : ['…']), lines[index] ?? '']);
}
