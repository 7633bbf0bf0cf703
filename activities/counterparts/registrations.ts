/** Finds where the precedent is listed, imported or routed, and writes the same for the new one. */
import { nameKey } from '../discovery/entity.js';
import { detectLineBreak, type Edit, insertion, slice, splitLines } from '../draft/edits.js';
import { insertAfter } from '../draft/insert.js';
import { draftProse } from '../draft/markdown.js';
import { draftMember } from '../draft/members.js';
import { chooseNumber, draftNumbered } from '../draft/numbered.js';
import { attempt, NotCopied, type Task } from '../draft/task.js';
import { readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { parseOutline, type Span, type Written } from '../syntax/outline.js';
import type { Source } from '../syntax/sources.js';
import { isImport } from './declarations.js';
import { findMentions, isOwnName, type Mention, type Naming, namesPrecedent, normaliseLine, rename } from './names.js';
import { makeTask } from './particulars.js';
import type { Sibling } from './siblings.js';

export interface Registration extends Span {
  source: Source;
  does: 'imported' | 'registered' | 'routed' | 'described';
  /** None where the new one has it already. */
  edits: Edit[];
  /** It makes the name that it lists, as an enum does. */
  declares?: boolean;
}

export interface Registering {
  naming: Naming;
  siblings: Sibling[];
  entity: string[];
  description: string;
  /** The names of the precedent's own files and declarations. */
  declared: string[];
}

type Found = Omit<Registration, 'source'> | undefined;

const MOST_MENTIONS = 200;
const LONGEST_ROUTE = 12;

const measureIndent = ({ text }: Written) => text.search(/\S|$/);
const normalise = (text: string) => text.split('\n').map(normaliseLine).join('');

/** An enum, a union, a list of all events, or a table of the docs. */
function copyMember(task: Task, lines: Written[], index: number, { identifier }: Mention): Found {
  const written = slice(task.text, identifier.start, identifier.end);
  const outline = parseOutline(task.path, task.text);
  const isPage = task.language.name === 'markdown';
  const drafted = attempt(() => {
    if (isPage) return draftProse(task, lines, index);
    return outline
      ? draftMember(task, outline, written)
      : task.language.isInterface
        ? draftNumbered(task, written)
        : undefined;
  });
  if (!drafted || drafted instanceof NotCopied || drafted.outcome === 'open') return undefined;
  if (!drafted.edits.length && drafted.reason !== 'already there') return undefined;
  return {
    ...identifier,
    does: isPage ? 'described' : 'registered',
    edits: drafted.edits,
    declares: !isPage && (!outline || Boolean(drafted.declares)),
  };
}

/** A schema's `enum` of one value tells its record from the others. A second value there would make two events of one. */
function isTag({ path, text }: Source, offset: number): boolean {
  const scope = findLanguage(path).isData ? parseOutline(path, text)?.at(offset).scopes.at(-1) : undefined;
  return scope?.key === 'enum' && scope.entries.length === 1;
}

/** A line, with those that are indented under it and the bracket that closes them. */
function readBlock(lines: Written[], index: number): Written[] {
  const first = lines[index] as Written;
  let end = index + 1;
  while (lines[end]?.text.trim() && measureIndent(lines[end] as Written) > measureIndent(first)) end++;
  const isClosed = /[{([]\s*$/.test(first.text) && /^\s*[})\]]+[,;]?\s*$/.test(lines[end]?.text ?? '');
  return lines.slice(index, end + Number(isClosed && !/^\s*\}/.test(first.text)));
}

/** The first `if` of a chain is followed by an `else`, which a copy has to be one of. */
function continueChain(text: string, next = ''): string {
  const lead = /^\s*(\}\s*else\s+|else\s+|el(?=if|se\s*:))/.exec(next.replace(/else\s*(\{\s*)?$/, 'else '))?.[1];
  return lead ? text.replace(/^(\s*)(?=if\b)/, `$1${lead}`) : text;
}

/** Lines that every sibling has too, under its own name. */
function copyLines(task: Task, lines: Written[], index: number, { naming, siblings, declared }: Registering): Found {
  const { path, text } = task;
  const block = readBlock(lines, index);
  const [first, last] = [block[0], block.at(-1)] as [Written, Written];
  const own = text.slice(first.start, last.end);
  const starts = new Map(lines.map((line, at) => [normaliseLine(line.text), at]));
  const findAlike = (to: Naming) => {
    const at = starts.get(normaliseLine(rename(to, first.text, path)));
    const other = at === undefined ? [] : readBlock(lines, at);
    const strip = (all: string) => normalise(all).replace(/\}$/, '');
    return strip(other.map((line) => line.text).join('\n')) === strip(rename(to, own, path)) ? other : undefined;
  };
  const alike = siblings.map(({ toSibling }) => findAlike(toSibling));
  const names = findMentions(naming, own).map(({ identifier }) => own.slice(identifier.start, identifier.end));
  const isImported = isImport(first.text);
  const refers = names.some((name) => declared.some((each) => nameKey(each) === nameKey(name)));
  const isConvention = alike.length > 0 && alike.every(Boolean) && (refers || names.length > 1 || alike.length > 1);
  const namesSibling = siblings.some((sibling) => findMentions(sibling.own, own).length);
  // A second `topic: …` would be the same key twice.
  const repeatsKey =
    task.language.isData &&
    /^\s*[\w"]+:/.test(first.text) &&
    !findMentions(naming, first.text.split(':')[0] ?? '').length;
  if (block.length > LONGEST_ROUTE || repeatsKey || namesSibling || !(isConvention || (isImported && refers)))
    return undefined;
  const found = {
    start: first.start,
    end: last.end,
    does: isImported ? 'imported' : names.length > 1 ? 'routed' : 'registered',
  } as const;
  if (findAlike(naming)) return { ...found, edits: [] };
  let copy = continueChain(rename(naming, own, path), lines[index + block.length]?.text);
  if (task.language.isInterface) {
    const code = readCode(task);
    const body = code.slice(
      code.slice(0, first.start).search(/^\w[^\n]*\{(?![\s\S]*^\w)/m),
      first.start + code.slice(first.start).search(/^\}|$(?![\s\S])/m),
    );
    copy = copy.replace(/(?<== *)\d+(?=[^=]*;)/, (like) => String(chooseNumber(body, false, 0, Number(like))));
  }
  const others = alike.flatMap((each) => each?.at(-1) ?? []);
  // Imports are sorted.
  const after = isImported
    ? ([last, ...others].filter((line) => line.text < copy).sort((a, b) => b.start - a.start)[0] ?? last)
    : last;
  const lacksComma =
    !/,\s*$/.test(readCode(task).slice(last.start, last.end)) && others.some((line) => /,\s*$/.test(line.text));
  const comma = lacksComma
    ? [insertion(last.start + readCode(task).slice(last.start, last.end).trimEnd().length, ',')]
    : [];
  return { ...found, edits: [...comma, insertion(after.end, detectLineBreak(text, after.end) + copy)] };
}

/** An import of several names, or a pair or an element that shares its line with the siblings'. */
function copyInLine(task: Task, line: Written, mention: Mention, { naming, siblings, declared }: Registering): Found {
  const { path, text } = task;
  const { start, end } = mention.identifier;
  const name = text.slice(start, end);
  if (
    isImport(line.text) &&
    /(\bimport\s|[{,])\s*$/.test(text.slice(line.start, start)) &&
    !findMentions(naming, /from\s+\S+/.exec(line.text)?.[0] ?? '').length
  ) {
    const copy = rename(naming, name, path);
    const edits = line.text.split(/\W+/).includes(copy) ? [] : [insertion(end, `, ${copy}`)];
    return declared.some((each) => nameKey(each) === nameKey(name))
      ? { start, end, does: 'imported', edits }
      : undefined;
  }
  const { entry, scope } = parseOutline(path, text)?.at(start).unit ?? {};
  if (!entry?.key || scope?.kind !== 'record' || findMentions(naming, entry.text).length < 2 || !siblings.length)
    return undefined;
  const has = (to: Naming) =>
    scope.entries.some((other) => normalise(other.text) === normalise(rename(to, entry.text, path)));
  if (!siblings.every(({ toSibling }) => has(toSibling))) return undefined;
  const edits = has(naming) ? [] : insertAfter(task, scope, entry, [{ text: rename(naming, entry.text, path) }]);
  return { start: entry.start, end: entry.end, does: 'routed', edits };
}

/** A sentence, a link or a later cell of a row only speaks of the precedent. */
function isProse({ path, text }: Source, line: Written, offset: number, naming: Naming): boolean {
  if (findLanguage(path).name === 'markdown')
    return line.text.includes('://') || findMentions(naming, line.text)[0]?.start !== offset - line.start;
  const token = parseOutline(path, text)?.at(offset).token;
  return token?.kind === 'string' && /\w\s+\w/.test(token.text);
}

/** `taken` are the precedent's own declarations in the file. A use that no convention covers is not listed. */
export function findRegistrations(source: Source, taken: Span[], registering: Registering): Registration[] {
  const { naming, entity, description, declared } = registering;
  const code = readCode(source);
  const lines = splitLines(source.text);
  const found: Registration[] = [];
  for (const mention of findMentions(naming, code).slice(0, MOST_MENTIONS)) {
    const identifier = code.slice(mention.identifier.start, mention.identifier.end);
    const isDeclared = declared.some((name) => nameKey(name) === nameKey(identifier));
    const isAbout = (isDeclared && isOwnName(naming, identifier)) || namesPrecedent(naming, identifier);
    if (!isAbout || [...taken, ...found].some(({ start, end }) => start <= mention.start && mention.start < end))
      continue;
    const index = lines.findIndex(({ end }) => end > mention.start);
    const line = lines[index] as Written;
    if (isProse(source, line, mention.start, naming) || isTag(source, mention.start)) continue;
    const precedent = naming.pairs.find(([, to]) => to === mention.to)?.[0] ?? naming.like;
    const task = {
      ...makeTask(source, precedent),
      entity,
      additions: [{ name: mention.to, nullable: true, description }],
    };
    const isOwn = isOwnName(naming, identifier) && task.language.name !== 'markdown';
    const made =
      copyMember(task, lines, index, mention) ??
      (isOwn
        ? (copyInLine(task, line, mention, registering) ?? attempt(() => copyLines(task, lines, index, registering)))
        : undefined);
    if (!made || made instanceof NotCopied) continue;
    // One copy of a row or of an enum's entry renames all that it holds.
    const isRepeated = found.some(({ edits }) => edits.length && JSON.stringify(edits) === JSON.stringify(made.edits));
    if (!isRepeated) found.push({ ...made, source });
  }
  return found;
}
