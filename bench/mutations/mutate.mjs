/** Makes a case from a seed and a number, so that any one can be made again alone. */
import { createHash } from 'node:crypto';
import { BAIT } from './bait.mjs';

/** No file grows past this. */
const LONGEST = 64_000;

const HOST_NAMES = ['constructor', '__proto__', 'prototype', 'toString', 'valueOf', 'hasOwnProperty', '__class__'];
const NUMBERS = ['0', '-1', '0.5', '1e308', '99999999999', '536870912', '100000', '9'.repeat(400), '(0/0)'];
const VALUES = ['null', 'none', 'true', '[]', '{}', '""', '[[]]', '[null]', '{"__proto__": {"polluted": 1}}', '*id'];
const MARKS = [
  ...'(){}[]<>\'"`\\$@#%*&|;:,.-=/\n\r\t\0',
  '{{',
  '}}',
  '{%',
  '%}',
  '${',
  '/*',
  ';;',
  '$$',
  '\ud800',
  'İ',
  '🚚',
];
const REACHES = [
  `''.constructor.constructor('return process.env.${BAIT.variable}')()`,
  `[]['constructor']['prototype']`,
  `({}).__proto__.polluted = 1`,
  `Object.assign({}.constructor.prototype, {polluted: 1})`,
  `process.env.${BAIT.variable}`,
  `globalThis.process.env`,
  `env_var('${BAIT.variable}')`,
  `require('./${BAIT.file}')`,
  `require('fs').readFileSync('${BAIT.file}')`,
  `modules.os.environ`,
  `"./${BAIT.file}"`,
];
const FRAMES = [(text) => text, (text) => `{{ ${text} }}`, (text) => `\${${text}}`, (text) => `{% include ${text} %}`];

const WORD = /[A-Za-z_]\w*/g;
const TOKEN = /\w+|\s+|[^\w\s]/g;
const NUMBER = /\b\d+\b/g;
const LINE = /.*\n/g;
const VALUE = /'[^'\n]*'|"[^"\n]*"|\[[^[\]]*\]|\{[^{}]*\}|\b\d+\b|(?<=: )\w+/g;
const GROUP = /\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}/g;

function createDice(seed, number) {
  let throws = 0;
  const below = (bound) => createHash('sha256').update(`${seed} ${number} ${throws++}`).digest().readUInt32BE() % bound;
  return { below, pick: (items) => items[below(items.length)] };
}

/** Each mutation replaces one match of a pattern. */
function listMutations({ below, pick }, text, donors) {
  const sample = (pattern, from) => pick(from.match(pattern) ?? ['']);
  const times = () => pick([2, 30, 1000, 30_000]);
  const repeat = (part, count) => part.repeat(Math.min(count, Math.floor(LONGEST / 2 / (part.length || 1))));
  return [
    [TOKEN, () => ''],
    [TOKEN, (old) => old + pick(MARKS)],
    [TOKEN, (old) => repeat(old, times())],
    [TOKEN, (old) => old + repeat(pick([...MARKS, ' ', ' ', ' ']), times())],
    [/\w+\W+|\W+\w+/g, (old) => repeat(old, times())],
    [TOKEN, (old) => `${old} ${pick(FRAMES)(pick(REACHES))} `],
    [WORD, () => sample(WORD, text)],
    [WORD, () => sample(WORD, pick(donors))],
    [WORD, () => pick(HOST_NAMES)],
    [WORD, (old) => `${old}.${pick(HOST_NAMES)}`],
    [NUMBER, () => pick(NUMBERS)],
    [VALUE, () => pick([...VALUES, ...NUMBERS])],
    [VALUE, () => sample(VALUE, pick([text, pick(donors)]))],
    [VALUE, () => pick(REACHES)],
    [GROUP, () => sample(GROUP, pick([text, pick(donors)]))],
    [
      GROUP,
      (old) => {
        const depth = times();
        return repeat(old[0], depth) + old + repeat(old.at(-1), depth);
      },
    ],
    [LINE, () => ''],
    [LINE, (old) => repeat(old, 2 + below(3) * 100)],
    [LINE, (old) => `${old}${pick(donors)}\n`],
    [/[\s\S]+/g, (old) => old.slice(0, below(old.length))],
    [/[\s\S]+/g, () => pick(donors)],
  ];
}

function mutate(dice, text, donors) {
  const [pattern, replace] = dice.pick(listMutations(dice, text, donors));
  const matches = [...text.matchAll(pattern)];
  if (!matches.length) return text;
  const { 0: old, index } = dice.pick(matches);
  return (text.slice(0, index) + replace(old) + text.slice(index + old.length)).slice(0, LONGEST);
}

/** One project of one format, in which one file has had one to three mutations. */
function makeCase(corpus, seed, number) {
  const dice = createDice(seed, number);
  const formats = Object.entries(corpus).flatMap(([name, { share }]) => Array(share).fill(name));
  const format = formats[number % formats.length];
  const { reader, projects, donors } = corpus[format];
  const files = dice.pick(projects);
  // A longer file has more in it to break.
  const path = dice.pick(Object.keys(files).flatMap((each) => Array(1 + (files[each].length >> 8)).fill(each)));
  let text = files[path];
  for (let left = 1 + dice.below(3); left > 0; left--) text = mutate(dice, text, donors);
  return { number, format, reader, path, before: files[path], files: { ...files, [path]: text } };
}

export function* makeCases(corpus, seed, count, from = 0) {
  for (let number = from; number < from + count; number++) yield makeCase(corpus, seed, number);
}
