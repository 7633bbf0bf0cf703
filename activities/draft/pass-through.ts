import { isData, type Range, spanAt } from '../syntax/scan.js';
import { wordsOf } from '../syntax/spellings.js';
import { typeWordIn } from '../syntax/types.js';
import { codeOf, edited, replacement, textOf } from './edits.js';
import { unquoted } from './entries.js';
import type { Unit } from './levels.js';
import { isOwnName, mentionsIn, peersAlike } from './names.js';
import type { Addition, Task } from './task.js';

/** The words of functions that only fetch, convert or hand over a value. */
const PASSING_WORDS = new Set(
  `get getattr set put add append push back emplace insert read write bind at fetch find lookup extract scalar path value
  values field col column alias cast try safe as to into from of or default unwrap clone cloned owned copy move ref deref c
  some ok optional opt nullable null required any quote ptr pointer has contains is present if`.split(/\s+/),
);

/** What changes nothing in a value: the steps of a path, a fallback to null, a test for it, type arguments. */
const HARMLESS = [
  /\[\s*("+|\d+)\s*\]|->>?\s*"+|\(\s*"+\s*(,\s*\{\}\s*)?\)(?=\??\.)/g,
  /(\?\?|\|\||\bor\b|,)\s*(null|None|undefined|nil|"")(?!["\w])|\(\s*""\s*\)/g,
  /[!=]==?\s*(nil|null|nullptr|undefined)\b|\bis (not )?None\b/g,
  /(?<=\w)\(\d+(,\s*\d+)?\)|(?<=\w)<[\w:, ]+>|%(?=\(§\)s)/g,
  /(?<=(^|[(,=]|return)\s*)[&*!]/g,
];
const LOGIC = /["+*/%<>|&^-]|[!=]=|\?.*:|(?<![\w§])\d|\b(case|when|and|or|not|else|over|is|lambda|for)\b/i;
const OTHER_FIELDS = /,\s*[\w.]+\.[a-z]\w*\s*[,)]|\(\s*[\w.]+\.[a-z]\w*\s*,\s*[\w.]*\.§|(,[^,()]*){3}/;
/** As in `address.city`: the precedent has parts, which the addition need not have. */
const PART_OF_PRECEDENT = /§\.(?!(Valid|String|Int\d+|Float\d+|Bool|Time|value)\b)[A-Za-z]\w*\b(?!\()/;

const COMBINES = /\b(sum|avg|count|min|max)\s*\(/i;
const PICKS = /(any_?value|first|last|mode|arbitrary|_by|arg_?m(in|ax))\w*\s*\(/i;

function macroShape(task: Task, macro: Range): string {
  const holes = mentionsIn(task, macro).map(({ identifier }) => replacement(identifier, '§'));
  if (!holes.length) return '_';
  return edited(task.scan.text, holes, macro)
    .replace(/^\{\{-?|-?\}\}$/g, '')
    .replace(/(["'])(.*?)\1/g, (quoted) => (quoted.includes('§') ? '§' : '"'));
}

/** The code of a range with `§` for each name or path that is the precedent's. */
function shapeOf(task: Task, range: Range): string {
  const { scan } = task;
  const holes = mentionsIn(task, range).map((mention) => {
    const span = spanAt(scan, mention.start);
    if (!span) return replacement(mention.identifier, '§');
    if (span.kind === 'jinja') return replacement(span, macroShape(task, span));
    return replacement(span, /^[\w$./:@{}[\]-]+$/.test(unquoted(textOf(scan, span))) ? '§' : '"');
  });
  return edited(scan.masked, holes, range);
}

/** It reads or hands over the one value, and does nothing to it. */
export function isPassThrough(task: Task, range: Range): boolean {
  const shape = HARMLESS.reduce((rest, part) => rest.replace(part, ''), shapeOf(task, range)).replace(
    /->>?|#>>?|=>|:=|\?\./g,
    '.',
  );
  const calls = Array.from(shape.matchAll(/(\w+)!?\s*\(/g), ([, name = '']) => name);
  const arePassing = calls.every(
    (name) =>
      typeWordIn(name)?.frame === '%' || wordsOf(name).every((word) => PASSING_WORDS.has(word) || typeWordIn(word)),
  );
  return (
    shape.includes('§') && arePassing && ![LOGIC, OTHER_FIELDS, PART_OF_PRECEDENT].some((sign) => sign.test(shape))
  );
}

/** Something named after the precedent, such as `parse_order_id`, of which the addition has no counterpart. */
export function companionIn(task: Task, range: Range): string | undefined {
  const { scan } = task;
  const mentions = mentionsIn(task, range);
  const hasOwn = mentions.some((mention) => isOwnName(scan, mention));
  // A column's twin can be hoped for upstream. A variable's would have to be declared here, and nothing does that.
  const isVariable = ({ start }: Range) =>
    scan.language.name !== 'sql' && !isData(scan) && !/[.>]/.test(scan.text.charAt(start - 1));
  const companion = mentions.find(
    (mention) =>
      !isOwnName(scan, mention) &&
      !spanAt(scan, mention.start) &&
      (hasOwn || scan.text[mention.identifier.end] === '(' || isVariable(mention.identifier)),
  );
  return companion && textOf(scan, companion.identifier);
}

export const keepsType = ({ precedentType }: Task, { type }: Addition) =>
  !type || type === precedentType || (type.startsWith('int') && precedentType?.startsWith('int') === true);

/**
 * What the neighbours are wrapped in too is how this place treats any value: of the precedent's type, or of any type
 * if it only picks one row's. How to add up a new measure is never a convention.
 */
export function isConvention(task: Task, addition: Addition, unit: Unit, range: Range): boolean {
  const code = codeOf(task.scan, range);
  const fitsType = keepsType(task, addition) || (task.scan.language.name === 'sql' && PICKS.test(code));
  return fitsType && !COMBINES.test(code) && peersAlike(task, unit, range) >= 2;
}
