/** Takes out of a copy what is true of the precedent alone: its descriptions, its comments and its logic. */
import { DESCRIPTION_KEY } from '../draft/descriptors.js';
import { type Edit, replacement, splitLines } from '../draft/edits.js';
import { escapeMarkdown, writeCommentLines, writeDescription } from '../draft/literals.js';
import { open, type Task } from '../draft/task.js';
import { readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { parseOutline, type Span } from '../syntax/outline.js';
import { findName, sameName } from '../syntax/spellings.js';
import { isSql } from './declarations.js';
import { findBody, isWithin, listFields, type Region, walkEntries } from './fields.js';
import { normaliseLine } from './names.js';
import { editRegion } from './swap.js';

/** The lines of each sibling's counterpart, normalised, and with its name changed as the precedent's is. */
export type SiblingLines = Set<string>[];

const FOR_TOOLS = /licen[cs]e|copyright|spdx|^#!|noqa|eslint|pylint|nolint|type: ?ignore|coding[:=]|\bgo:|@ts-|biome-/i;

const isShared = (siblings: SiblingLines, line: string) => siblings.some((lines) => lines.has(normaliseLine(line)));
const listLines = (text: string) => text.split('\n').filter((line) => /\w/.test(line));

export const makeTask = ({ path, text }: Pick<Region, 'path' | 'text'>, precedent = ''): Task => ({
  path,
  text,
  language: findLanguage(path),
  adding: 'member',
  entity: [],
  precedent,
  aliases: [],
  additions: [],
});

/** A comment stays if a sibling has it too, if a tool reads it, or if it is about a field that stays. */
export function dropComments(region: Region, siblings: SiblingLines, kept: string[]): Region {
  const code = readCode(region);
  const fields = listFields(region).filter(({ name }) => kept.some((each) => sameName(each, name)));
  const runs: (Span & { isAlone: boolean; next: number })[] = [];
  for (const { start, end, text } of splitLines(region.text).filter(isWithin(region))) {
    const plain = code.slice(start, end).trimEnd();
    if (plain.length === text.trimEnd().length) continue;
    const last = runs.at(-1);
    const next = end + (/^\r?\n/.exec(region.text.slice(end, end + 2))?.[0].length ?? 0);
    if (
      !plain &&
      last?.isAlone &&
      (last.next === start || /\/\*(?![\s\S]*\*\/)/.test(region.text.slice(last.start, last.end)))
    )
      Object.assign(last, { end, next });
    else runs.push({ start: start + plain.length, end, next, isAlone: !plain });
  }
  const edits = runs.flatMap(({ start, end, next, isAlone }) => {
    const text = region.text.slice(start, end);
    const isAboutKept = fields.some((field) =>
      isAlone
        ? field.start >= next && !code.slice(next, field.start).replace('-', '').trim()
        : field.end <= start && !code.slice(field.end, start).includes('\n'),
    );
    const stays =
      FOR_TOOLS.test(text) ||
      isAboutKept ||
      (isAlone &&
        !(isSql(region) && code.slice(region.start, start).trim()) &&
        listLines(text).every((line) => isShared(siblings, line)));
    return stays ? [] : replacement({ start, end: isAlone ? Math.min(next, region.end) : end }, '');
  });
  return editRegion(region, edits);
}

function describeInMarkdown(region: Region, siblings: SiblingLines, description: string): Edit[] {
  const own = region.text.slice(region.start, region.end);
  const paragraphs = [...own.matchAll(/(?:\r?\n){2,}(?![#|`*+-]|\s)(.+(?:\r?\n.+)*)/g)];
  return paragraphs
    .filter(({ 1: text = '' }) => !listLines(text).every((line) => isShared(siblings, line)))
    .map(({ 0: whole, 1: text = '', index }, count) => {
      const end = region.start + index + whole.length;
      return count
        ? { start: end - whole.length, end, text: '' }
        : { start: end - text.length, end, text: escapeMarkdown(description) };
    });
}

/** The first description that is not a field's or a sibling's too is the event's or the table's own. */
export function describe(region: Region, siblings: SiblingLines, description: string): Region {
  const task = makeTask(region);
  if (task.language.name === 'markdown') return editRegion(region, describeInMarkdown(region, siblings, description));
  const fields = new Set(listFields(region).map(({ start }) => start));
  const edits: Edit[] = [];
  walkEntries(region, ({ key, name = '', value, start, text }, scope) => {
    const isDocstring = !key && /block|type/.test(scope.kind) && /^("""|''')/.test(text);
    const isOwn =
      value?.kind === 'string' && !isShared(siblings, text) && (isDocstring || (key && DESCRIPTION_KEY.test(name)));
    const docstring = `"""${writeCommentLines(description, false).join('').replaceAll('"', "'").replaceAll('\\', '/')}"""`;
    if (isOwn)
      edits.push(replacement(value, isDocstring ? docstring : writeDescription(task, description, value.text)));
    return !fields.has(start);
  });
  return editRegion(region, edits);
}

/**
 * A function's body is kept only if each of its lines is a sibling's too or carries a field, since the precedent's
 * side effects are not the new event's. Any other gives way to a statement that fails. Also gives their names.
 */
export function clearLogic(
  region: Region,
  siblings: SiblingLines,
  fields: string[],
): { region: Region; cleared: string[] } {
  const code = readCode(region);
  const declared = parseOutline(region.path, region.text)?.declarations() ?? [];
  const functions = declared.filter((scope) => scope.kind === 'function' && isWithin(region)(scope));
  const carries = (line: string) =>
    fields.some(
      (field) =>
        findName(line, field).length > 1 || (findName(line, field).length && /^\s*return [\w.]+;?\s*$/.test(line)),
    );
  const cleared = functions.flatMap((callable) => {
    const entries = findBody(region, callable)?.entries ?? [];
    const span = { start: entries[0]?.start ?? 0, end: entries.at(-1)?.end ?? 0 };
    const isConstant = (line: string) => /^\s*(return ("[\w.-]*"|'[\w.-]*');?|pass|""".*""")\s*$/.test(line);
    const isPlain = listLines(code.slice(span.start, span.end)).every(
      (line) => isShared(siblings, line) || carries(line) || isConstant(line),
    );
    return isPlain ? [] : { ...span, name: callable.name ?? '' };
  });
  const { unwritten } = findLanguage(region.path);
  if (cleared.length && !unwritten) throw open('its logic is its own');
  return {
    region: editRegion(
      region,
      cleared.map((span) => replacement(span, unwritten ?? '')),
    ),
    cleared: cleared.map(({ name }) => name),
  };
}
