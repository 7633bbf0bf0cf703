import type { Entry, Unit, Written } from '../syntax/outline.js';
import { splitWords } from '../syntax/spellings.js';
import { findTypeInName, guessTypeRow, readWritten } from '../syntax/types.js';
import { chooseInitialValue, EMPTY } from './declarations.js';
import { applyEdits, findAll, readLineStart, replacement, STRING, unquote } from './edits.js';
import { findNeighbours } from './insert.js';
import { literal, NULL } from './literals.js';
import { countAlike, deriveAlias, findMentions, namesPrecedent, rename } from './names.js';
import { findTypeWords, keepsType, retype, retypeWords, unknownType } from './retype.js';
import { type Addition, isComputed, open, type Task } from './task.js';

/** The words of functions that only fetch, convert or hand over a value. */
const PASSING_WORDS = new Set(
  `get getattr set put add insert read at fetch value field col column alias cast try as to into from of or default unwrap
  clone cloned owned copy move ref deref c some ok optional option opt nullable nullish null ptr pointer`.split(/\s+/),
);

/** What changes nothing in a value: a fallback to null, type arguments, a pointer. */
const HARMLESS =
  /(\?\?|\|\||\?:|\bor\b|,)\s*(null|None|undefined|nil)\b|(?<=\w)<[\w:, ]+>|(?<=(^|[(,=:])\s*)[&*]|\?(?=\.|$)/g;
const LOGIC = /["+*/%<>|&^?{-]|[!=]=|(?<![\w§])\d|\b(if|case|when|and|or|not|else|is|in|lambda|for|await)\b(?!\.)/;
/** As in `f(a.x, a.y)`, and in `address.city`, where the precedent has parts that the addition need not have. */
const OTHER_FIELDS = /[(,]\s*(?![\w.]*§)[\w.]+\s*(,|\)(?<=,[^,]*))|§\.(?!(Valid|String|value)\b)[A-Za-z]\w*\b(?!\()/;

/** As `STRING`, `LongType()` and `z.string().optional()` do, it says only what type a field has. */
const TYPE_ONLY =
  /^((z|t|T|pa|pl|np|sa|types|Joi|yup)(\.\w+(\(\))?)+|([A-Z]\w*(\.|::))*[A-Z]\w*(?<=Type|\w(?!\())(\(\))?|str|int|float|bool)$/;
/** What is left of `Some("a".into())` without its constant. */
const WRAPPING = /^([\w.:]+\()*(\)|\.\w+\(\))*$/;

/** Code with `§` for each name or path that is the precedent's, and `"` for any other string. */
function sketch(task: Task, part: Written): string {
  const strings = findAll(STRING, part).map((string) =>
    replacement(string, namesPrecedent(task, string) && /^[\w$./:@-]+$/.test(unquote(string.text)) ? '§' : '"'),
  );
  const names = findMentions(task, part).map(({ identifier }) => replacement(identifier, '§'));
  return applyEdits(task.text, [...strings, ...names], part).replace(/->|::/g, '.');
}

const callsOnlyPass = (code: string) =>
  Array.from(code.matchAll(/(?<!§)(\w+)!?\s*\(/g), ([, name = '']) => name).every(
    (name) =>
      findTypeInName(name)?.frame === '%' ||
      splitWords(name).every((word) => PASSING_WORDS.has(word) || findTypeInName(word)),
  );

/** It reads or hands over the one value, and does nothing to it. */
export function isPassThrough(task: Task, part: Written): boolean {
  const code = sketch(task, part).replace(HARMLESS, '');
  return code.includes('§') && callsOnlyPass(code) && !LOGIC.test(code) && !OTHER_FIELDS.test(code);
}

/** A value that is computed can only be passed on from where it is computed. */
export function refuseIfComputed(task: Task, addition: Addition): void {
  if (!isComputed(addition) || (task.role !== 'fills' && task.isFilledElsewhere)) return;
  const how = addition.expression ? 'computed, as its expression says' : 'read from its own source';
  throw open(`${addition.name} has to be ${how}, which copying cannot do`);
}

/** Copies a unit whose `value` is the precedent's own, as it is or in a conversion that its neighbours have too. */
export function copyPassThrough(task: Task, addition: Addition, unit: Written, value: Written, neighbours: Entry[]) {
  refuseIfComputed(task, addition);
  const mentions = findMentions(task, value);
  const companion = mentions.find(({ isOwn, isQuoted }) => !isOwn && !isQuoted);
  if (companion)
    throw open(`${companion.identifier.text} is particular to ${task.precedent}: decide what the new field needs`);
  // A source with a name of its own for the precedent has one for the addition too, or does not have the addition.
  const isForeign = mentions.some(
    ({ name }) => name !== task.precedent && deriveAlias(task, name, addition.name) === addition.name,
  );
  if (!mentions.length || (isForeign && task.role === 'fills')) {
    throw open(
      `${task.precedent} gets its value from something of another name here: say where the new field's comes from`,
    );
  }
  const isConvention =
    keepsType(task, addition) &&
    !/\b(sum|avg|mean|count|min|max)\b/i.test(value.text) &&
    countAlike(task, value, neighbours) >= 2;
  if (!isPassThrough(task, value) && !isConvention) {
    throw open(`the value of ${task.precedent} is not a plain copy here: decide how the new one is made`);
  }
  // A constant that holds the field's name is text whatever the field's type.
  const isName = /^(["']).*\1$/.test(value.text);
  return rename(task, unit, addition, isName ? [] : retypeWords(task, unit, addition, neighbours));
}

/** What the addition is given where the precedent has a constant or a type. Nothing where it has anything else. */
function chooseConstant(task: Task, addition: Addition, value: Written, neighbours: Entry[]): string | undefined {
  const { text } = value;
  const literals = findAll(new RegExp(`${STRING.source}|-?\\b\\d[\\w.]*|\\b(true|false)\\b`, 'gi'), value);
  const isBare = task.language.isData || literals[0]?.text === text || NULL.test(text) || /^\[[^(]*\]$/.test(text);
  const nearby = neighbours.map((other) => unquote(other.value?.text ?? ''));
  if (isBare && readWritten(unquote(text)) && nearby.every((other) => readWritten(other)) && nearby.length) {
    return text.replace(unquote(text), retype(task, addition, unquote(text), nearby, guessTypeRow(nearby)));
  }
  if (
    task.role === 'tests' &&
    (isBare ||
      (literals[0] &&
        WRAPPING.test(text.replace(literals[0].text, '')) &&
        callsOnlyPass(text) &&
        !namesPrecedent(task, value)))
  ) {
    if (NULL.test(text) && addition.nullable) return text;
    const [inner = value] = isBare ? [] : literals;
    if (addition.sample === undefined || isComputed(addition)) throw open('test data needs a true value here');
    if (isBare ? /^\{|^\w+:\s/.test(text) && !addition.type : !keepsType(task, addition)) throw unknownType(addition);
    return applyEdits(task.text, [replacement(inner, literal(task, addition.sample, inner.text))], value);
  }
  if (namesPrecedent(task, value)) return undefined;
  if (NULL.test(text) || (EMPTY.test(text) && !task.language.isData)) {
    return chooseInitialValue(task, addition, text, keepsType(task, addition));
  }
  const isType =
    TYPE_ONLY.test(text) &&
    callsOnlyPass(text) &&
    findTypeWords(task, value).some(({ frame }) => /^\.?(type )?%( type)? A?a?\(?$/.test(frame));
  if (isType && !task.language.isData)
    return applyEdits(task.text, retypeWords(task, value, addition, neighbours), value);
  if (isBare) throw open(`${task.precedent} is given a constant here: choose the new field's`);
  return undefined;
}

/** Copies `key = value` or `key: value`, where the key is the precedent. */
export function copyPair(task: Task, addition: Addition, unit: Unit): string {
  const { entry } = unit;
  const { key = entry, value } = entry;
  const neighbours = findNeighbours(unit);
  if (!value) throw open(`${task.precedent} has no value here that could be copied`);
  const constant = chooseConstant(task, addition, value, neighbours);
  if (constant === undefined) {
    // A key of the input may lack the precedent's prefix, and then the addition's lacks it too.
    const [, input = ''] = /["'](\w+)["']/.exec(value.text) ?? [];
    const isShortened = input && deriveAlias(task, input, addition.name).length < addition.name.length;
    const following = isShortened ? { ...task, aliases: [...task.aliases, input] } : task;
    return copyPassThrough(following, addition, entry, value, neighbours);
  }
  const isBlock = task.language.name === 'yaml' && readLineStart(task.text, value.start).trim() === '';
  const given = isBlock
    ? replacement({ start: key.end, end: value.end }, `: ${constant}`)
    : replacement(value, constant);
  const type = entry.type && replacement(entry.type, retype(task, addition, entry.type.text, []));
  return rename(task, entry, addition, type ? [given, type] : [given]);
}
