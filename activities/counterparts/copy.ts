/** Makes the counterpart of one of the precedent's own files or declarations. */
import { detectLineBreak, type Edit, insertion, readLineStart } from '../draft/edits.js';
import { insertAfter } from '../draft/insert.js';
import { open } from '../draft/task.js';
import {
  listSeries,
  listSeriesPaths,
  type MigrationEdit,
  recogniseMigration,
  writeStatements,
} from '../migrations/index.js';
import { readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { findNewError } from '../syntax/parses.js';
import type { Sources } from '../syntax/sources.js';
import { findName, sameName } from '../syntax/spellings.js';
import { type Declaration, isImport, readOwnText } from './declarations.js';
import { listFields, type Region } from './fields.js';
import { type Naming, normaliseLine, rename } from './names.js';
import { clearLogic, describe, dropComments, makeTask } from './particulars.js';
import type { Sibling } from './siblings.js';
import { type Swap, swapFields } from './swap.js';

export interface Copying extends Swap {
  naming: Naming;
  siblings: Sibling[];
  description: string;
  sources: Sources;
}

/** The edits, and what is left to do in them, as a clause. */
export interface Copy {
  edits: MigrationEdit[];
  left?: string;
}

/** A statement is read by itself, since in a migration it is history and could not be edited. */
export function toRegion({ source, start, end, form }: Declaration, own = source.text.slice(start, end)): Region {
  if (form === 'statement') return { path: 'statement.sql', text: own, start: 0, end: own.length };
  return {
    path: source.path,
    text: source.text.slice(0, start) + own + source.text.slice(end),
    start,
    end: start + own.length,
  };
}

/** What the siblings have in the same place, as it would read under the new name. */
function readSiblings({ source, name }: Declaration, { naming, siblings }: Copying): string[] {
  return siblings.flatMap(({ toSibling, own, declarations }) => {
    const same = declarations.find(
      (other) =>
        other.source.repo === source.repo &&
        sameName(other.name, rename(toSibling, name)) &&
        (other.source.path === rename(toSibling, source.path) || recogniseMigration(source)),
    );
    const pairs = own.pairs.map(([from], index): [string, string] => [from, naming.pairs[index]?.[1] ?? naming.name]);
    return same ? rename({ ...own, name: naming.name, pairs }, readOwnText(same), source.path) : [];
  });
}

const toLines = (text: string) => new Set(text.split('\n').map(normaliseLine));

/** What the copy has of the precedent that no sibling has: a setting, a filter, a number. */
function findParticular(copy: Region, original: string, siblings: string[], fields: string[]): string | undefined {
  const old = toLines(original);
  const shared = siblings.map(toLines);
  const listed = listFields(copy);
  let offset = copy.start;
  return readCode(copy)
    .slice(copy.start, copy.end)
    .split('\n')
    .find((line) => {
      const [start, key] = [offset, normaliseLine(line)];
      offset += line.length + 1;
      if (
        !/\w/.test(line) ||
        !old.has(key) ||
        isImport(line) ||
        listed.some((field) => field.start < offset && field.end > start)
      )
        return false;
      if (fields.some((field) => findName(line, field).length)) return false;
      return shared.length
        ? !shared.some((lines) => lines.has(key))
        : /[=:]\s*["']?(\d{2,}|[\da-f]{8}-)|^[^(]*= *\d+\W*$|^\s*(where|qualify)\b/i.test(line);
    });
}

/** Where a sibling's function does something that the precedent's does not, events differ in their logic. */
function isHandler(copy: Region, siblings: string[], siblingFields: string[]): boolean {
  const { language } = makeTask(copy);
  if (!language.unwritten || !/\)[^\n;]*[{:]\s*\n|=>/.test(copy.text.slice(copy.start, copy.end))) return false;
  const own = toLines(copy.text.slice(copy.start, copy.end));
  const differs = (line: string) =>
    /^\s*(if|for|while|switch|match|try)\b|^\s*(await )?[\w.:>-]+\(/.test(line) &&
    !own.has(normaliseLine(line)) &&
    (/^\s*if\b/.test(line) || !siblingFields.some((field) => findName(line, field).length));
  return siblings.some((text) => text.split('\n').some(differs));
}

async function placeInMigration(
  declaration: Declaration,
  text: string,
  { naming, sources }: Copying,
): Promise<MigrationEdit[]> {
  const { repo, path } = declaration.source;
  const paths = listSeriesPaths(
    sources.all.filter((file) => file.repo === repo).map((file) => file.path),
    ({ writeSql }) => Boolean(writeSql),
  );
  const series = listSeries(await sources.read(paths.map((each) => ({ repo, path: each })))).find(({ ups }) =>
    ups.some(({ file }) => file.path === path),
  );
  const [, kind = '', name = ''] =
    /\b(table|view)\s+(?:if\s+not\s+exists\s+)?([^\s(]+(?:\s+on\s+cluster\s+\S+)?)/i.exec(text) ?? [];
  const script = {
    up: [`${text};`],
    down: [`DROP ${kind.toUpperCase()} ${name};`],
    order: /\bselect\b|\bDistributed\(/i.test(text) ? 2 : 0,
  };
  if (!series || series.tool.models) throw open("its table belongs in the migration tool's own schema");
  const written = writeStatements(series, script, { does: 'add', names: [naming.name], like: naming.like });
  if ('refusal' in written) throw open(written.refusal);
  return written.edits;
}

function placeBeside({ source, unit, form, start, end }: Declaration, text: string): Edit[] {
  const lineBreak = detectLineBreak(source.text, end);
  const after = end + source.text.slice(end).search(/\r?\n|$/);
  if (unit && unit.scope.kind !== 'block') return insertAfter(makeTask(source), unit.scope, unit.entry, [{ text }]);
  const rest = readCode(source).slice(end, after).trim();
  if (rest && rest !== ';') throw open('it does not have its lines to itself');
  const isTopLevel = source.text[start - 1] === '\n' || !start;
  const blankLines =
    !text.includes('\n') && form === 'entry'
      ? 0
      : isTopLevel && /^(@|class |(async )?def )/.test(text) && source.path.endsWith('.py')
        ? 2
        : 1;
  const margin = /^\s*/.exec(readLineStart(source.text, start))?.[0] ?? '';
  return [
    insertion(
      after,
      `${form === 'statement' && !rest ? ';' : ''}${lineBreak.repeat(blankLines + 1)}${margin}${text}${rest}`,
    ),
  ];
}

/** Throws `NotCopied` where nothing can be written. */
export async function copyDeclaration(declaration: Declaration, copying: Copying): Promise<Copy> {
  const { source, form } = declaration;
  const { naming, kept, dropped, description } = copying;
  const original = rename(naming, readOwnText(declaration), source.path);
  const siblings = readSiblings(declaration, copying);
  const shared = siblings.map(toLines);
  const plain = describe(dropComments(toRegion(declaration, original), shared, kept), shared, description);
  const { region, cleared } = clearLogic(plain, shared, [...kept, ...dropped]);
  const { region: copy, unset } = await swapFields(region, copying);
  const error = findNewError(copy.path, toRegion(declaration).text, copy.text);
  if (error) throw open(`a copy would not parse: ${error}`);
  const text = copy.text.slice(copy.start, copy.end);
  const siblingFields = copying.siblings.flatMap(({ declarations }) =>
    declarations.flatMap((each) => listFields(toRegion(each)).map(({ name }) => name)),
  );
  const particular =
    findLanguage(copy.path).name === 'markdown'
      ? undefined
      : findParticular(copy, original, siblings, [...kept, ...copying.added.map(({ name }) => name)]);
  const left = [
    cleared.length && `${cleared.join(', ')} has no logic yet: write it`,
    isHandler(copy, siblings, siblingFields) &&
      `it does only what ${naming.like} shares with the others: add the logic that ${naming.name} needs`,
    unset.length && `it has no ${unset.join(' or ')}, which named a field of ${naming.like}: choose one`,
    particular && `\`${particular.trim().slice(0, 60)}\` may hold for ${naming.like} alone: confirm or change it`,
  ].find((each) => typeof each === 'string');
  if (form === 'file')
    return {
      edits: [{ path: rename(naming, source.path), start: 0, end: 0, text: copy.text.replace(/(\r?\n)\s+$/, '$1') }],
      left,
    };
  if (recogniseMigration(source)) return { edits: await placeInMigration(declaration, text, copying), left };
  // A new type may have brought an import.
  const head = form === 'entry' && copy.start !== declaration.start ? copy.text.slice(0, copy.start) : undefined;
  const imports = head === undefined ? [] : [diffHead(source.text.slice(0, declaration.start), head)];
  return {
    edits: [...imports, ...placeBeside(declaration, text)].map((edit) => ({ ...edit, path: source.path })),
    left,
  };
}

/** The one edit that turns a text into another, as short as their ends allow. */
function diffHead(before: string, after: string): Edit {
  let [start, tail] = [0, 0];
  while (start < before.length && before[start] === after[start]) start++;
  while (tail < before.length - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}
