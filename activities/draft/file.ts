import type { Site } from '../../contracts/site.js';
import { type Decoded, decodeFile } from '../syntax/encoding.js';
import { findLanguage } from '../syntax/languages/index.js';
import { parseOutline, type Written } from '../syntax/outline.js';
import { findNewError } from '../syntax/parses.js';
import { sameName } from '../syntax/spellings.js';
import { holds } from '../syntax/trees/tree.js';
import { draftColumn } from './csv.js';
import { applyEdits, splitLines } from './edits.js';
import { draftField } from './fields.js';
import { draftProse } from './markdown.js';
import { draftMember } from './members.js';
import { findMentions } from './names.js';
import { draftNumbered } from './numbered.js';
import {
  ALREADY_THERE,
  attempt,
  type Drafted,
  NotCopied,
  open,
  pickWorst,
  skipped,
  type Task,
  untouched,
} from './task.js';

/** A task, before it is given a file. */
export type Brief = Omit<Task, 'path' | 'text' | 'language'>;

export interface DraftedFile {
  task: Task;
  encode: Decoded['encode'];
  /** Each unit is here once, and is changed in place when its copy is taken back. */
  units: Drafted[];
  bySite: Map<Site, Drafted[]>;
}

/** Each try parses the whole file again. */
const MOST_TRIES = 30;
const MOST_MENTIONS = 2000;

function draftMention(task: Task, lines: Written[], index: number, mention: Written): Drafted {
  const { name } = task.language;
  if (name === 'csv') return draftColumn(task);
  if (name === 'markdown') return draftProse(task, lines, index);
  if (name === 'thrift' || (name === 'protobuf' && task.adding === 'member')) return draftNumbered(task, mention);
  const outline = /\.ipynb$/i.test(task.path) ? undefined : parseOutline(task.path, task.text);
  if (task.adding === 'field' && /\.av(sc|pr)$/i.test(task.path))
    throw open('an Avro field needs a default that fits its type: write it');
  if (!outline)
    throw open(`no parser here reads this file: see what the new ${task.adding === 'field' ? 'field' : 'one'} needs`);
  return (task.adding === 'field' ? draftField : draftMember)(task, outline, mention);
}

function draftSite(file: Task, lines: Written[], site: Site): Drafted[] {
  const isPresent = (name: string) => site.present?.some((present) => sameName(present, name));
  const additions = file.additions.filter(({ name, requested = name }) => !isPresent(name) && !isPresent(requested));
  const task = { ...file, additions, role: site.role };
  const line = lines[site.line - 1];
  if (!line) return [];
  if (!additions.length) return [untouched(line.start, skipped(ALREADY_THERE))];
  const mentions = findMentions(task, line).filter(({ isOwn }) => isOwn);
  if (mentions.length > MOST_MENTIONS)
    return [untouched(line.start, open(`this line names ${task.precedent} over ${MOST_MENTIONS} times`))];
  return mentions.map(({ identifier }) => {
    const drafted = attempt(() => draftMention(task, lines, site.line - 1, identifier));
    const { scopes = [] } = (!task.language.isData && parseOutline(task.path, task.text)?.at(identifier.start)) || {};
    const within = scopes.find(({ kind }) => kind === 'function') ?? { start: 0, end: task.text.length };
    return { ...(drafted instanceof NotCopied ? untouched(identifier.start, drafted) : drafted), within };
  });
}

export function takeBack(unit: Drafted, reason: string): void {
  Object.assign(unit, { outcome: 'open', reason, edits: [], numbers: [], uses: [], widens: undefined });
}

export const listCopied = ({ units }: DraftedFile) => units.filter(({ edits }) => edits.length);

export const writeText = (file: DraftedFile, units = listCopied(file)) =>
  applyEdits(
    file.task.text,
    units.flatMap(({ edits }) => edits),
  );

function takeBackBroken(file: DraftedFile): void {
  const { path, text } = file.task;
  const check = (units: Drafted[]) => {
    const after = writeText(file, units);
    if (!file.encode(after)) return 'its encoding cannot hold the new text';
    return findNewError(path, text, after);
  };
  const copied = listCopied(file);
  const whole = copied.length ? check(copied) : undefined;
  const kept: Drafted[] = [];
  for (const unit of whole ? copied : []) {
    const problem = copied.length > MOST_TRIES ? whole : check([...kept, unit]);
    if (problem) takeBack(unit, `a plain copy would break the file: ${problem}`);
    else kept.push(unit);
  }
}

/** A list of columns must stay in step with the rows that are written under it, and cannot follow a grouping. */
function takeBackOutOfStep({ units, task }: DraftedFile): void {
  const unsettled = units.filter(({ outcome }) => outcome === 'open');
  const row = unsettled.find(({ kind }) => kind === 'row');
  for (const unit of units.filter(({ kind, edits }) => kind === 'columns' && edits.length && !task.language.isData)) {
    const isAfterOpen = unsettled.some(({ at, within }) => at < unit.at && within && holds(within, unit.at));
    if (row) takeBack(unit, 'values may go by the positions of this list: add the new field last, to both');
    else if (isAfterOpen) takeBack(unit, 'an earlier step, which is still open, has to give this list the new field');
  }
}

/** Drafts every site of one file, and keeps only the copies after which it parses as well as it did. */
export function draftFile(brief: Brief, path: string, bytes: Buffer, sites: Site[]): DraftedFile | undefined {
  const decoded = decodeFile(bytes);
  if (!decoded) return undefined;
  const task: Task = { ...brief, path, text: decoded.text, language: findLanguage(path) };
  const lines = splitLines(task.text);
  const found = sites.map((site) => [site, draftSite(task, lines, site)] as const);
  const units = new Map<number, Drafted>();
  for (const drafted of found.flatMap(([, own]) => own)) {
    const known = units.get(drafted.at);
    if (!known || (!known.edits.length && pickWorst([known, drafted]) === drafted)) units.set(drafted.at, drafted);
  }
  const bySite = new Map(found.map(([site, own]) => [site, own.map((unit) => units.get(unit.at) ?? unit)]));
  const file = { task, encode: decoded.encode, units: [...units.values()].sort((a, b) => a.at - b.at), bySite };
  takeBackBroken(file);
  takeBackOutOfStep(file);
  return file;
}
