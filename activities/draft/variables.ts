import { scan } from '../syntax/scan.js';
import { spellings } from '../syntax/spellings.js';
import type { Drafted, Task } from './task.js';

/**
 * The variable that a copy takes its value from, if nothing in the drafted file declares it: the precedent's was a
 * parameter or an import, which the draft does not copy.
 */
export function undeclaredIn(file: Task, unit: Drafted, all: Drafted[]): string | undefined {
  if (!unit.carries || file.scan.language.kind !== 'program') return undefined;
  const codeOf = (units: Drafted[]) =>
    scan(file.path, units.flatMap(({ edits }) => edits.map(({ text }) => text)).join('\n')).masked;
  const isInString = file.scan.spans.some(({ start, end }) => start < unit.at && unit.at < end);
  const [own, rest] = [
    isInString ? '' : codeOf([unit]),
    `${codeOf(all.filter((other) => other !== unit))}\n${file.scan.masked}`,
  ];
  return file.additions
    .flatMap(({ name }) => spellings(name))
    .find(
      (name) =>
        new RegExp(`(?<!:)[:=]\\s*${name}\\s*([,;)}]|$)`, 'm').test(own) &&
        !new RegExp(`(?<![\\w.>])${name}\\b`).test(rest),
    );
}
