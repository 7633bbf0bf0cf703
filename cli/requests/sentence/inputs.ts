import pluralize from 'pluralize';
import { holdsFields, parseFlags } from '../inputs/values.js';
import { FIELD_NOUNS } from './english.js';
import { addTraits, parseFields, parseType, type Traits, written } from './fields.js';
import { type List, type Phrase, parseList } from './phrases.js';
import { filterInputs, findEntityInput, findSubjectInput, type Reading, typed } from './reading.js';
import { is, isName, makeTraitWord, type Word } from './words.js';

type Clause = Phrase & List;

/** An entity can be two or three plain words with no quotes around them, like "order items". */
const isFewWords = (words: Word[], reading: Reading) =>
  /^\p{L}+(?: \p{L}+){1,2}$/u.test(typed(reading, words)) && typed(reading, words).split(' ').length === words.length;

/** Gives each phrase to an input: first those that say which, then the verb's object, then the places. */
export function fillInputs(phrases: Phrase[], reading: Reading): void {
  const [entity, subject] = [findEntityInput(reading), findSubjectInput(reading)];
  const { inputs } = reading.template;
  const clauses = phrases.map((phrase) => ({ ...phrase, ...parseList(phrase, reading) }));
  const chosen = new Map<string, Clause>();
  const loose: Word[] = [];
  const give = (clause: Clause, ...names: (string | undefined)[]) => {
    const name = names.find((each) => each && !chosen.has(each) && !(each in reading.values));
    if (name) chosen.set(name, clause);
    else reading.unread.push(...clause.cue, ...clause.items.flat());
  };

  const open: Clause[] = [];
  for (const clause of clauses) {
    const words = clause.items.flat();
    const [first, ...more] = words.filter((word) => !word.trait);
    const isType = !more.length && !!parseType(first);
    // "Widen from int32" says only what the code says too.
    if (isType && is(clause.cue[0], 'from') && filterInputs(reading, ({ kind }) => kind === 'type').length) continue;
    if (first && isType && !clause.cue.length && open.length && holdsFields(inputs[subject ?? ''])) {
      loose.push(makeTraitWord([first], 'type', parseType(first)), ...words.filter((word) => word.trait));
    } else if (!first) {
      loose.push(...words);
      if (!clause.words.some((word) => word.keyword || isName(word)) && !isSpent(clause, reading))
        reading.unread.push(...clause.cue);
    } else if (clause.input ?? clause.label) give(clause, clause.input ?? clause.label);
    else open.push(clause);
  }
  for (const clause of open.filter(({ cue }) => !cue.length)) give(clause, subject ?? entity);
  const places = open.filter(({ cue }) => cue.length);
  const [other, ...others] = filterInputs(reading, ({ optional, kind }) => !optional && kind !== 'choice').filter(
    (name) => name !== entity && name !== subject && !chosen.has(name) && !(name in reading.values),
  );
  for (const [index, clause] of places.entries()) {
    // Of "for total in orders", the last is the entity. What follows a further "to" is the one input that is left.
    const isEarlier = places.slice(index + 1).some(({ cue }) => !is(cue[0], 'to'));
    const last = is(clause.cue[0], 'to') && !others.length ? other : undefined;
    if (isEarlier && !is(clause.cue[0], 'in|from')) give(clause, subject, entity);
    else if (entity && chosen.has(entity) && is(clause.cue[0], 'in|from')) give(clause);
    else give(clause, entity, is(clause.cue[0], 'to') && entity ? undefined : subject, last);
  }

  const fields = new Map<string, Traits[]>();
  for (const [name, clause] of chosen) {
    if (holdsFields(inputs[name])) {
      const sharesTraits = clause.words.some((word) => is(word, FIELD_NOUNS) && word.key.endsWith('s'));
      fields.set(name, parseFields(clause.items, sharesTraits, reading));
    } else {
      loose.push(...clause.items.flat().filter((word) => word.trait));
      fillNames(name, clause, reading);
    }
  }
  // What is said away from the list, as in "a and b to orders as strings", is said of every field.
  const all = [...fields.values()].flat();
  if (!all.length) reading.unread.push(...loose);
  for (const field of all) addTraits(field, loose, reading);
  for (const [name, list] of fields) reading.values[name] = list.map((field) => parseFlags(written(field, reading)));
  splitDottedNames(reading);
  noteDoubt(chosen, reading);
}

/** The cue of a mapping is left over once its pairs have been taken. */
const isSpent = ({ input }: Clause, reading: Reading) => !!input && input in reading.values;

function fillNames(name: string, clause: Clause, reading: Reading): void {
  const kind = reading.template.inputs[name]?.kind;
  const items = clause.items.map((item) => item.filter((word) => !word.trait)).filter((item) => item.length);
  const isOneName = (item: Word[]) =>
    item.length === 1 || kind === 'text' || (kind === 'entity' && clause.cue.length > 0 && isFewWords(item, reading));
  const fits = (item: Word[], index: number) =>
    isOneName(item) && (kind === 'names' || index === 0) && kind !== 'mapping';
  reading.unread.push(...items.filter((item, index) => !fits(item, index)).flat());
  const names = items.filter(fits).map((item) => {
    if (item.length > 1) return typed(reading, item);
    return (kind === 'type' && parseType(item[0])) || item[0]?.text;
  });
  if (names.length) reading.values[name] = kind === 'names' || kind === 'entity' ? names : names[0];
}

/** `orders.coupon_code` names the entity and a field of it. */
function splitDottedNames(reading: Reading): void {
  const { values, template } = reading;
  const [entity, subject] = [findEntityInput(reading), findSubjectInput(reading)];
  if (!entity || !subject) return;
  const entities = () => (values[entity] ?? []) as string[];
  const [only = ''] = entities();
  if (!(subject in values) && !holdsFields(template.inputs[subject]) && entities().length === 1 && only.includes('.')) {
    values[subject] = template.inputs[subject]?.kind === 'names' ? [only] : only;
    delete values[entity];
  }
  const split = (name: unknown): unknown => {
    if (Array.isArray(name)) return name.map(split);
    if (typeof name === 'object' && name && 'name' in name) return { ...name, name: split(name.name) };
    const [, owner, own] = /^(.+)\.([^.]+)$/.exec(String(name)) ?? [];
    if (!owner) return name;
    values[entity] ??= [owner];
    return entities().includes(owner) ? own : name;
  };
  const holdNames = filterInputs(
    reading,
    (input) => ['name', 'names', 'identifier'].includes(input.kind) || holdsFields(input),
  );
  for (const name of [subject, ...holdNames])
    if (name in values && name !== 'until') values[name] = split(values[name]);
}

/** "Document orders" and "add tests for total" each have one name, where an entity and a field are needed. */
function noteDoubt(chosen: Map<string, Clause>, reading: Reading): void {
  const { values, template } = reading;
  const [entity, subject] = [findEntityInput(reading), findSubjectInput(reading)];
  if (!entity || !subject || entity in values === subject in values) return;
  const given = entity in values ? entity : subject;
  const clause = chosen.get(given);
  if (!clause || clause.label || clause.input || !['field', 'columns'].includes(subject)) return;
  if (holdsFields(template.inputs[subject])) return;
  const [name = '', ...more] = [values[given]].flat() as string[];
  const isOpen = clause.cue.length ? is(clause.cue[0], 'for|of|on') : pluralize.isPlural(name);
  if (!isOpen) return;
  delete values[given];
  if (more.length && template.inputs[subject]?.kind === 'names') values[subject] = [name, ...more];
  else if (more.length) values[given] = [name, ...more];
  else reading.either = { name, inputs: [entity, subject] };
}
