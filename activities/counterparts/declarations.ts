/** Finds the files and declarations that are the precedent's own. */

import { findEndOfUp } from '../flow/extractors/plain-sql/migrations.js';
import { isWayDown, recogniseMigration } from '../migrations/index.js';
import { blank, readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { type Entry, parseOutline, type Span, type Unit } from '../syntax/outline.js';
import { getBaseName, getFolder, type Source } from '../syntax/sources.js';
import { findName, sameName } from '../syntax/spellings.js';
import { findMentions, isOwnName, type Naming, namesPrecedent } from './names.js';

export interface Declaration extends Span {
  source: Source;
  name: string;
  /** A whole file, an entry of a parsed one, a statement of SQL, or a run of lines. */
  form: 'file' | 'entry' | 'statement' | 'lines';
  unit?: Unit;
}

const CREATE = /^create\s+(?:\w+\s+){0,3}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?(?:\S+\.)?["`[]?(\w+)/i;
const READS = /\b(?:from|join)\s+(\{\{.*?\}\}|\$\{.*?\}|[\w."`-]+)/gis;
const BLOCK = /^[ \t]*(?:message|struct|record|model|type|table|input)[ \t]+(\w+)[^{};\n]*\{/gm;
const IMPORT =
  /^\s*(import\b|from\s+\S+\s+import\b|#\s*include\b|(pub\s+)?(use|mod)\s|export\s+(type\s+)?(\*|\{))|\brequire\(/;

export const isImport = (text: string) => IMPORT.test(text);
export const isSql = ({ path }: { path: string }) => findLanguage(path).name === 'sql';
export const readOwnText = ({ source, start, end }: Declaration) => source.text.slice(start, end);
const getShortName = (path: string) => getBaseName(path).split('.')[0] ?? '';

/** A query that takes rows from the precedent alone and does not aggregate them: the first model of a table. */
function onlyPassesOn(naming: Naming, code: string): boolean {
  const steps = Array.from(code.matchAll(/(\w+)\s+as\s*\(/gi), ([, name = '']) => name.toLowerCase());
  const inputs = Array.from(code.matchAll(READS), ([, input = '']) => input).filter(
    (input) => !steps.includes(input.toLowerCase()) && !/\bthis\b/.test(input),
  );
  const isRaw = (input: string) => namesPrecedent(naming, input) && !/\bref\(\W*(stg|int|base)_/.test(input);
  return inputs.length > 0 && inputs.every(isRaw) && !/\bgroup\s+by\b/i.test(code);
}

function isOwnStatement(naming: Naming, name: string, code: string): boolean {
  if (!isOwnName(naming, name)) return false;
  if (/\bselect\b/i.test(code)) return onlyPassesOn(naming, code.replace(CREATE, ''));
  return findName(name, naming.like).length > 0;
}

function findStatements(naming: Naming, source: Source): Declaration[] {
  const wayUp = readCode(source).slice(0, findEndOfUp(source));
  const code = wayUp.replace(/'[^']*'|\$(\w*)\$[\s\S]*?\$\1\$/g, blank);
  return [...code.matchAll(/(?<=^|;)(\s*)(create\b[^;]*)/gi)].flatMap(({ 1: gap = '', 2: statement = '', index }) => {
    const [, name = ''] = CREATE.exec(statement) ?? [];
    const start = index + gap.length;
    const text = wayUp.slice(start, start + statement.length).trimEnd();
    return isOwnStatement(naming, name, text)
      ? { source, name, form: 'statement' as const, start, end: start + text.length }
      : [];
  });
}

function findBlocks(naming: Naming, source: Source): Declaration[] {
  const code = readCode(source);
  return [...code.matchAll(BLOCK)].flatMap(({ 0: head, 1: name = '', index: start }) => {
    if (!isOwnName(naming, name) || !namesPrecedent(naming, name)) return [];
    let depth = 0;
    for (const { 0: mark, index } of code.slice(start).matchAll(/"[^"\n]*"|[{}]/g)) {
      depth += Number(mark === '{') - Number(mark === '}');
      if (!depth && index >= head.length - 1)
        return { source, name, form: 'lines' as const, start, end: start + index + 1 };
    }
    return [];
  });
}

const findSections = (naming: Naming, source: Source): Declaration[] =>
  [...source.text.matchAll(/^(#{2,6}) +[`*]*([\w.-]+)[`*]*[ \t]*\r?$/gm)].flatMap(
    ({ 1: level = '', 2: name = '', index: start }) => {
      const length = source.text.slice(start + 1).search(new RegExp(`\\s*(\\n#{1,${level.length}} |$)`)) + 1;
      return isOwnName(naming, name) && namesPrecedent(naming, name)
        ? { source, name, form: 'lines' as const, start, end: start + length }
        : [];
    },
  );

/** What an entry declares, unless it only refers to something or is one value of a list. */
function nameDeclared({ entry, scope }: Unit, isData: boolean): string | undefined {
  const { key, value, type }: Entry = entry;
  const made = value?.scope;
  if (isImport(entry.text)) return undefined;
  if (isData) return made?.kind === 'record' ? (key?.name ?? made.name) : undefined;
  if (/\benum\b|Enum\)|Choices\)/.test(scope.head ?? '') || !/block|type/.test(scope.kind)) return undefined;
  if (!key) return made && /type|function/.test(made.kind) ? made.name : undefined;
  return key.kind === 'identifier' && (scope.kind === 'block' || made) && (value || type) ? key.name : undefined;
}

function findEntries(naming: Naming, source: Source, models: string[]): Declaration[] {
  const outline = parseOutline(source.path, source.text);
  const isData = findLanguage(source.path).isData ?? false;
  const found = new Map<Entry, Declaration>();
  for (const { start } of outline ? findMentions(naming, source.text) : []) {
    for (const unit of outline?.at(start).units ?? []) {
      const { entry, scope } = unit;
      const name = nameDeclared(unit, isData);
      const isModel = models.some((model) => sameName(model, name ?? ''));
      const isAbout = isData
        ? !/^(columns|fields|properties|tests|data_tests|metrics|exposures|semantic_models)$/.test(scope.key ?? '') &&
          (isModel || (scope.key !== 'models' && namesPrecedent(naming, name ?? '')))
        : namesPrecedent(naming, entry.text);
      // A Go constant in a group is a value of an enum.
      const isValue = scope.kind === 'block' && source.text.startsWith('const (', scope.start);
      if (name && isOwnName(naming, name) && isAbout && !isValue) {
        found.set(entry, { source, name, form: 'entry', unit, start: entry.start, end: entry.end });
        break;
      }
      if (entry.value?.scope?.kind === 'function') break;
    }
  }
  return [...found.values()];
}

function findOwnFile(naming: Naming, source: Source, models: string[]): Declaration | undefined {
  const folder = getBaseName(getFolder(source.path).slice(0, -1));
  const name = [getShortName(source.path), folder].find(
    (each, index) => isOwnName(naming, each) && (!index || namesPrecedent(naming, each)),
  );
  if (!name || findLanguage(source.path).name === 'csv') return undefined;
  const code = readCode(source);
  const isOwn = isSql(source)
    ? isOwnStatement(naming, name, code.trim())
    : models.includes(name) ||
      namesPrecedent(naming, naming.isTable && name !== naming.stem ? name : `${naming.isTable ? '' : name} ${code}`);
  return isOwn ? { source, name, form: 'file', start: 0, end: source.text.length } : undefined;
}

/** Of a table that migrations made more than once, the last counts. */
export function findDeclarations(naming: Naming, sources: Source[]): Declaration[] {
  const sql = sources.filter((source) => isSql(source) && !isWayDown(source.path));
  const statements = sql
    .toSorted((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }))
    .flatMap(
      (source) => (!recogniseMigration(source) && findOwnFile(naming, source, [])) || findStatements(naming, source),
    );
  const toKey = ({ source, name, start }: Declaration) =>
    `${source.repo} ${name} ${recogniseMigration(source)?.folder ?? source.path + start}`;
  const tables = [...new Map(statements.map((each) => [toKey(each), each])).values()];
  const models = tables.map(({ name }) => name);
  const others = sources.filter(
    (source) => !isSql(source) && source.category !== 'migration' && !recogniseMigration(source),
  );
  return [
    ...tables,
    ...others.flatMap((source) => {
      const { name, isInterface } = findLanguage(source.path);
      const inside = name === 'markdown' ? findSections : isInterface && !naming.isTable ? findBlocks : undefined;
      return (
        findOwnFile(naming, source, models) ?? (inside ? inside(naming, source) : findEntries(naming, source, models))
      );
    }),
  ];
}
