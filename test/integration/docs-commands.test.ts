import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { PAGES, read } from '../support/docs.js';

const help = (...command) =>
  execFileSync(process.execPath, ['dist/cli/main.js', ...command, '--help'], { encoding: 'utf8' });
const flagsIn = (text) => text.replace(/"[^"]*"/g, '').match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];

const FLAGS = new Map(
  [...help().matchAll(/^ {2}([a-z]+) /gm)]
    .filter(([, name]) => name !== 'help')
    .map(([, name]) => [name, flagsIn((help(name).match(/^ {2}(-\w, )?--\S+/gm) ?? []).join(' '))]),
);

/** What follows `fieldwork` in a page's code, in blocks or within a line. The table of commands leaves that word out. */
function commandLinesOf(page) {
  const code = [...read(page).matchAll(/^```\w*\n(.*?)^```|`([^`]+)`/gms)].map(([, block, span]) => block ?? span);
  const lines = code.flatMap(
    (text) => text.match(/(?<=(?<![\w/.-]|task-queue |import )fieldwork )[a-z][^#\n]*/g) ?? [],
  );
  if (page !== 'docs/commands.md') return lines;
  const firstCells = read(page)
    .split('\n## ')[0]
    .match(/^\| `[^|]*/gm);
  return [...lines, ...firstCells.flatMap((cell) => [...cell.matchAll(/`(.*?)`/g)].map(([, line]) => line))];
}

test('every command line in the docs has a command and flags that exist', () => {
  const lines = PAGES.flatMap((page) => commandLinesOf(page).map((line) => ({ page, line })));
  const unknown = lines.filter(({ line }) => {
    const known = FLAGS.get(line.split(/\s/)[0]);
    return !known || flagsIn(line).some((flag) => !known.includes(flag));
  });

  expect(unknown).toEqual([]);
  expect(new Set(lines.map(({ line }) => line.split(/\s/)[0]))).toEqual(new Set(FLAGS.keys()));
});

test('every flag is in the docs', () => {
  const written = new Set(['--help', '--version', ...flagsIn(PAGES.map(read).join('\n').replaceAll('"', ''))]);

  expect([...FLAGS.values()].flat().filter((flag) => !written.has(flag))).toEqual([]);
});
