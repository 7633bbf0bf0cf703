// Thrift's fields and values, and Protobuf's values: one to a line, each with a number of its own.

import { readCode } from '../syntax/comments.js';
import { findFreeNumber } from '../syntax/free-number.js';
import type { Written } from '../syntax/outline.js';
import { sameName } from '../syntax/spellings.js';
import { detectLineBreak, insertion, STRING, slice } from './edits.js';
import { copyComment } from './insert.js';
import { literal } from './literals.js';
import { refuseSimilarName } from './members.js';
import { namesPrecedent, rename } from './names.js';
import { retype } from './retype.js';
import { type Addition, ALREADY_THERE, copyEach, type Drafted, open, skipped, type Task } from './task.js';

const FIELD =
  /^(?<indent>[ \t]*)(?<number>\d+)(?<head>\s*:\s*)(?<label>(?:optional|required) +)?(?<type>[\w.]+(?:<.*>)?) +(?<name>\w+).*?(?<end>[,;]?)[ \t]*$/dgm;
const VALUE = /^(?<indent>[ \t]*)(?<name>\w+)(?<head> *= *)(?<number>\d+)[^\r\n]*?(?<end>[,;]?)[ \t]*$/dgm;

/** After the numbers that are or were in use in the range of `like`, and after `taken` more that are being added. */
export function chooseNumber(body: string, isField: boolean, taken: number, like?: number): number {
  const used = Array.from(body.matchAll(isField ? /(\d+)\s*:/g : /=\s*(0x[\da-f]+|\d+)/gi), ([, own]) => Number(own));
  const reserved = [...body.matchAll(/\breserved\s[^;"]*/g)]
    .flatMap(([list]) => [...list.matchAll(/(\d+)(?:\s+to\s+(\d+|max))?/g)])
    .map(([, from, to = from]) => ({ from: Number(from), to: to === 'max' ? Number.POSITIVE_INFINITY : Number(to) }));
  for (let count = 0; count < taken; count++) used.push(findFreeNumber(used, reserved, like));
  const number = findFreeNumber(used, reserved, like);
  if (!Number.isFinite(number)) throw open('every higher number is reserved: choose a free one');
  return number;
}

export function draftNumbered(task: Task, mention: Written): Drafted {
  const { text, adding } = task;
  const code = readCode({ path: task.path, text }).replace(STRING, (string) => '"'.repeat(string.length));
  if (code[mention.start] === ' ') throw skipped(`only mentions ${task.precedent} in a comment`);
  const opener = code.lastIndexOf('{', mention.start);
  const body = slice(code, opener + 1, Math.max(opener, code.indexOf('}', opener)));
  const rows = [...body.text.matchAll(adding === 'field' ? FIELD : VALUE)].map(
    ({ 0: line, index, groups = {}, indices }) => {
      const [start = 0, end = 0] = indices?.groups?.name ?? [];
      const whole = slice(
        text,
        body.start + index + (groups.indent?.length ?? 0),
        body.start + index + line.trimEnd().length,
      );
      return {
        ...whole,
        lineEnd: body.start + index + line.length,
        groups,
        name: slice(text, body.start + start, body.start + end),
      };
    },
  );
  const own = rows.find(
    ({ name }) => name.start <= mention.start && mention.start < name.end && namesPrecedent(task, name),
  );
  const last = rows.at(-1);
  const head = adding === 'field' ? /\b(struct|exception)\s+\w+\s*$/ : /\benum\s+\w+\s*$/;
  const isPlain = head.test(code.slice(Math.max(0, opener - 200), opener)) && !body.text.includes('{');
  if (!own || !last || !isPlain)
    throw open(`${task.precedent} is not a plain numbered entry here: see what the new one needs`);
  if (adding === 'member')
    refuseSimilarName(
      task,
      own.name,
      rows.map(({ name }) => name),
    );
  const { indent, head: sign, label, type = '', end } = own.groups;
  function write(addition: Addition, name: string, number: number): string {
    if (adding === 'member') return `${name}${sign}${number}${end}`;
    const retyped = retype(
      task,
      addition,
      type,
      rows.map(({ groups }) => groups.type ?? ''),
    );
    const start = addition.default === undefined ? '' : ` = ${literal(task, addition.default)}`;
    // Old data lacks the field, so it is never `required`.
    return `${number}${sign}${label ? 'optional ' : ''}${retyped} ${name}${start}${end}`;
  }
  const { copies, ...result } = copyEach(task, (addition, taken) => {
    const name = rename(task, own.name, addition);
    if (rows.some((row) => sameName(row.name.text, name))) throw skipped(ALREADY_THERE);
    if (text.slice(body.start, body.end).includes(`"${name}"`))
      throw open(`${name} is reserved here: choose another name`);
    const number = chooseNumber(
      text.slice(body.start, body.end),
      adding === 'field',
      taken,
      Number(own?.groups.number),
    );
    const { above = [], beside = '' } = copyComment(text, own, addition.description);
    const lines = [...above, write(addition, name, number) + beside].map(
      (line) => detectLineBreak(text, own.end) + indent + line,
    );
    return { field: addition.name, number, edit: insertion(last.lineEnd, lines.join('')) };
  });
  return {
    ...result,
    at: own.start,
    edits: copies.map(({ edit }) => edit),
    numbers: copies.map(({ field, number }) => ({ field, number })),
  };
}
