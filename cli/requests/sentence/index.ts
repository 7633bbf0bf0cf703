import { BadInput, didYouMean } from '../../../contracts/bad-input.js';
import { listInputNames, missingInputs, parseRequest, type Request } from '../../../contracts/request.js';
import type { Question } from '../../../contracts/result.js';
import type { Template } from '../../../contracts/template.js';
import { findTemplate } from '../inputs/template-name.js';
import { holdsFields } from '../inputs/values.js';
import { parseType } from './fields.js';
import { markKeyword } from './keywords.js';
import { readAs } from './read.js';
import { findEntityInput, findSubjectInput, type Reading } from './reading.js';
import { is, splitWords, type Word } from './words.js';

export type Ask = (question: Question) => Promise<string>;

const WHERE = 'the sentence';
const LONGEST = 4000;

interface Candidate extends Reading {
  /** The words of the sentence that make up the template's keyword. */
  keyword: Word[];
}

/**
 * Reads the sentence as each template whose keyword it holds would, and takes the reading that explains every word.
 * Where none does, or several do, a person is asked.
 */
export async function readSentence(text: string, templates: Template[], ask: Ask = refuse): Promise<Request> {
  if (text.length > LONGEST) throw new BadInput(`${WHERE}: is over ${LONGEST} characters long. Write it as YAML.`);
  const sentence = text.trim().replace(/\s+/g, ' ');
  const reading = await route(sentence, templates, ask);
  if (reading.unread.length) {
    const answer = (await ask(askAboutUnread(reading))).trim();
    if (answer.toLowerCase() !== 'ignore') return readSentence(answer || text, templates, ask);
  }
  if (reading.either) {
    const { name, inputs: choices } = reading.either;
    const question = { id: 'input', text: `Is "${name}" the ${choices.join(' or the ')}?`, choices };
    reading.values[await choose(question, ask)] = name;
  }
  return parseRequest(reading.template.inputs, { template: reading.template.name, ...reading.values }, WHERE);
}

async function refuse({ text, choices }: Question): Promise<string> {
  const listed = choices ? ` The choices are: ${choices.join(', ')}.` : '';
  const advice = 'Reword it, spell parts out as key=value (template=… entity=…), or run at a terminal to be asked.';
  throw new BadInput(`${WHERE}: ${text}${listed}\n${advice}`);
}

async function choose(question: Question & { choices: string[] }, ask: Ask): Promise<string> {
  const answer = (await ask(question)).trim();
  const choice = question.choices.find((each) => each.toLowerCase() === answer.toLowerCase());
  if (choice) return choice;
  throw new BadInput(`${JSON.stringify(answer)} is not among the choices: ${question.choices.join(', ')}.`);
}

async function route(sentence: string, templates: Template[], ask: Ask): Promise<Reading> {
  const words = splitWords(sentence);
  const read = (template: Template, from: Word[]): Candidate => {
    const marked = markKeyword(from, template);
    return { ...readAs(template, sentence, marked), keyword: marked.filter((word) => word.keyword) };
  };
  const at = words.findIndex((word, index) => is(word, 'template') && is(words[index + 1], '='));
  if (at >= 0) return read(findTemplate(words[at + 2]?.text, templates, WHERE), words.toSpliced(at, 3));

  const cued = templates.filter((template) => markKeyword(words, template).some((word) => word.keyword));
  const candidates = cued.map((template) => read(template, words));
  const winners = keepBest(candidates);
  const best = candidates.filter((one) => winners.some((winner) => winner === one || takesForName(winner, one)));
  if (best[0] && best.length === 1) return best[0];
  const keywords = templates.flatMap((template) => template.keywords);
  const hint = best.length ? '' : didYouMean(words[0]?.text ?? '', keywords);
  const text = `${best.length ? 'More than one template' : 'No template'} fits "${sentence}".${hint} Which is meant?`;
  const choices = (best.length ? best.map(({ template }) => template) : templates).map(({ name }) => name);
  return read(findTemplate(await choose({ id: 'template', text, choices }, ask), templates, WHERE), words);
}

/** Those that leave the fewest words unread, less any that another beats with a longer keyword and no more gaps. */
function keepBest(candidates: Candidate[]): Candidate[] {
  const fewest = Math.min(...candidates.map(({ unread }) => unread.length));
  const fitting = candidates.filter(({ unread }) => unread.length === fewest);
  return fitting.filter(
    (one) => !fitting.some((other) => other.keyword.length > one.keyword.length && countGaps(other) <= countGaps(one)),
  );
}

/** "Add not null tests to orders" reads well as a field called `tests`, but that word is a better sign of another template. */
function takesForName(reading: Candidate, { keyword }: Candidate): boolean {
  const names = listInputNames({ ...reading.values, template: '' }, findSubjectInput(reading));
  const word = keyword.find(({ text }) => names.length === 1 && text === names[0]);
  return !!word && (word.start === 0 || keyword.length > reading.keyword.length);
}

/** The names that a reading lacks. In "add value decimal", a type in the place of a name counts as one. */
function countGaps(reading: Reading): number {
  const { template, values } = reading;
  const request = { ...values, template: template.name };
  const subject = findSubjectInput(reading);
  const names = holdsFields(template.inputs[subject ?? '']) ? [] : listInputNames(request, subject);
  const missing = missingInputs(template.inputs, request).filter(
    ([name]) => name === subject || name === findEntityInput(reading),
  );
  return missing.length + names.flatMap(splitWords).filter(parseType).length - (reading.either ? 1 : 0);
}

function askAboutUnread({ sentence, template, values, unread }: Reading): Question {
  const passages: { start: number; end: number }[] = [];
  for (const { start, end } of unread.toSorted((a, b) => a.start - b.start)) {
    const last = passages.at(-1);
    if (last && !sentence.slice(last.end, start).trim()) last.end = Math.max(last.end, end);
    else passages.push({ start, end });
  }
  const quoted = passages.map(({ start, end }) => `"${sentence.slice(start, end)}"`).join(', ');
  const key = /(\w+)=/.exec(quoted)?.[1];
  const hint = key ? didYouMean(key, Object.keys(template.inputs)) : '';
  const rest = `The rest reads as ${template.name} ${JSON.stringify(values)}.`;
  return {
    id: 'sentence',
    text: `Not understood: ${quoted}.${hint} ${rest} How else would you put it ("ignore" leaves those words out)?`,
  };
}
