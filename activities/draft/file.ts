import type { Site } from '../../contracts/site.js';
import { parses } from '../syntax/parses.js';
import { lineAt, lineRange, scan } from '../syntax/scan.js';
import { findName, sameName } from '../syntax/spellings.js';
import { gofmtAround } from './align.js';
import { CONTROL } from './choose.js';
import { codeOf, decode, type Edit, edited, encode, textOf } from './edits.js';
import { draftMention } from './mention.js';
import { isOwnName, mentionsIn } from './names.js';
import {
  ALREADY_THERE,
  type Drafted,
  type DraftOutcome,
  gravest,
  onlyUsed,
  open,
  skipped,
  type Task,
  untouched,
} from './task.js';
import { undeclaredIn } from './variables.js';

/** A task, before it is given a file. */
export type Brief = Omit<Task, 'path' | 'scan'>;

export interface DraftedFile {
  content?: Buffer;
  /** Parallel to the sites. */
  verdicts: (DraftOutcome & { carries?: boolean })[];
  numbers: { field: string; number: number }[];
}

const FIXTURE = /(^|[/_.-])(tests?|spec|fixtures?|examples?|samples?|testdata)[/_.-]/i;

export function taskAt(file: Task, site: Site): Task {
  const isPresent = (name: string) => site.present?.some((present) => sameName(present, name));
  const additions = file.additions.filter(({ name, requested = name }) => !isPresent(name) && !isPresent(requested));
  return { ...file, additions, role: site.role ?? (FIXTURE.test(site.path) ? 'tests' : undefined) };
}

/** A line with nothing to copy is taken for logic, unless it fills the precedent or is in a language with no row. */
function isLogicInDoubt({ scan: scanned }: Task, { role, line }: Site): boolean {
  const code = codeOf(scanned, lineRange(scanned, line)).trim();
  return role === 'fills' || (scanned.language.name === 'generic' && role !== 'reads' && !CONTROL.test(code));
}

function draftSite(task: Task, site: Site): Drafted[] {
  const line = lineRange(task.scan, site.line);
  if (!task.additions.length) return [untouched(line.start, skipped(ALREADY_THERE))];
  const mentions = mentionsIn(task, line);
  const own = mentions.filter((mention) => isOwnName(task.scan, mention));
  const drafted = (own.length ? own : mentions).map(({ start }) => draftMention(task, start));
  if (own.length && isLogicInDoubt(task, site) && drafted.every(({ reason }) => reason === onlyUsed(task).reason)) {
    const doubt = open(`the way ${task.precedent} is used here cannot be copied: see what the new field needs`);
    return [untouched(line.start, doubt)];
  }
  if (drafted.length) return drafted;
  const isInComment = findName(textOf(task.scan, line), site.name ?? task.precedent).length > 0;
  return [
    untouched(line.start, isInComment ? skipped(`only mentions ${task.precedent} in a comment`) : open(site.reason)),
  ];
}

function written(file: Task, units: Drafted[]): string {
  const edits = units.flatMap((unit) => unit.edits);
  const text = edited(file.scan.text, edits);
  if (!file.scan.language.tabulated) return text;
  const after = scan(file.path, text);
  const growthOf = (some: Edit[]) => some.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  const realigned = units.flatMap(({ edits: own, lead = '' }) => {
    const last = own.at(-1);
    if (!last) return [];
    const start = last.start + growthOf(edits.filter((edit) => edit !== last && edit.end <= last.start));
    return gofmtAround(after, { start, end: start + last.text.length }, lead);
  });
  return edited(text, realigned);
}

/** Drafts every site of one file, and keeps only the edits after which it still parses. */
export function draftFile(brief: Brief, path: string, bytes: Buffer, sites: Site[]): DraftedFile {
  const { mark, text } = decode(bytes);
  const file: Task = { ...brief, path, scan: scan(path, text) };
  const units = new Map<number, Drafted>();
  const bySite = sites.map((site) =>
    draftSite(taskAt(file, site), site).map((drafted) => {
      const known = units.get(drafted.at);
      if (!known || (!known.edits.length && gravest([known, drafted]) === drafted)) units.set(drafted.at, drafted);
      return drafted.at;
    }),
  );
  const contentWith = (kept: Drafted[]) => encode(mark + written(file, kept));
  const everyUnit = [...units.values()];
  for (const unit of everyUnit) {
    const variable = undeclaredIn(file, unit, everyUnit);
    if (variable)
      units.set(unit.at, untouched(unit.at, open(`nothing declares ${variable} here: say where its value comes from`)));
  }
  let kept = [...units.values()].filter(({ edits }) => edits.length).sort((a, b) => a.at - b.at);
  if (kept.length && parses(path, bytes, contentWith(kept))) {
    const candidates = kept;
    kept = [];
    for (const unit of candidates) {
      const problem = parses(path, bytes, contentWith([...kept, unit]));
      if (problem) units.set(unit.at, untouched(unit.at, open(`a plain copy would break the file: ${problem}`)));
      else kept.push(unit);
    }
  }
  const editedLines = new Set(kept.flatMap(({ edits }) => edits.map(({ start }) => lineAt(file.scan, start))));
  const verdicts = sites.map((site, index): DraftOutcome => {
    if (!site.name && editedLines.has(site.line))
      return { outcome: 'changed', reason: 'kept in step with the new column' };
    return gravest(bySite[index]?.flatMap((at) => units.get(at) ?? []) ?? []) ?? open(site.reason);
  });
  return {
    content: kept.length ? contentWith(kept) : undefined,
    verdicts,
    numbers: kept.flatMap(({ numbers = [] }) => numbers),
  };
}
