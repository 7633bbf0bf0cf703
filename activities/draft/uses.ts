// A use is drafted only together with its declaration.
import pluralize from 'pluralize';
import type { Tree } from '../store/tree.js';
import { classifyFile } from '../syntax/categories.js';
import { decodeFile } from '../syntax/encoding.js';
import { findLanguage } from '../syntax/languages/index.js';
import { type Outline, parseOutline, type Scope, type Written } from '../syntax/outline.js';
import { listSpellings, sameName, splitWords } from '../syntax/spellings.js';
import { findMentions, rename } from './names.js';
import type { Addition, Task, Use } from './task.js';

/** The variables and members that a copy of some code would read or write. */
export function findUses(task: Task, outline: Outline, code: Written, additions: Addition[], isPattern = false): Use[] {
  return findMentions(task, code).flatMap(({ identifier, isQuoted }): Use[] => {
    const { token, access, unit, units, scopes } = outline.at(identifier.start);
    if (token.kind === 'comment' || (isQuoted && !access)) return [];
    const use = {
      name: identifier.text,
      newNames: isQuoted
        ? additions.map(({ name }) => name)
        : additions.map((addition) => rename(task, identifier, addition)),
    };
    if (access) {
      const type = access.type ?? (/^[A-Z]\w*$/.test(access.receiver) ? access.receiver : undefined);
      return [{ ...use, owner: { text: access.receiver, type, isKeyed: isQuoted } }];
    }
    const scope = unit?.scope;
    const outer = units.at(-2)?.entry;
    if (isPattern && outer) {
      const type = outer.type?.text ?? (outer.value && outline.findType(outer.value.text, outer.start));
      return [{ ...use, owner: { text: outer.value?.text ?? '', type } }];
    }
    const isMember = scope && (scope.kind === 'record' || scope.kind === 'call') && unit.entry.start === code.start;
    const isReturned = /^return\s*\(?$/.test(task.text.slice(outer?.start, scope?.start).slice(0, 20));
    const returned = isReturned ? scopes.findLast(({ kind }) => kind === 'function')?.type : undefined;
    const type = scope?.kind === 'call' ? scope.name : (scope?.type ?? returned);
    const isFree = !type || /^dict$/.test(type) || task.text[identifier.start - 1] === '"';
    const member =
      isMember && !isFree && (unit.part === 'key' || !unit.entry.key) ? [{ ...use, owner: { text: type, type } }] : [];
    // A function that is copied whole brings its own name and its parameter.
    const isOwn =
      (outline.resolve(identifier.text, identifier.start)?.scope.start ?? -1) >= code.start || scope?.kind === 'type';
    return unit?.part === 'key' || isOwn ? member : [...member, use];
  });
}

/** A file of a program, as it would be after the draft. */
export interface Program {
  path: string;
  text: string;
  outline: Outline;
  isGenerated: boolean;
  types: Scope[];
}

const MOST_FILES = 300;
const listNames = (type = '') => type.match(/[A-Z]\w*/g) ?? [];

/** The programs that may declare the precedent, or declare or construct one of some types. */
export async function readPrograms(tree: Tree, names: string[], types: string[]): Promise<Map<string, string>> {
  const heads = types
    .flatMap(listNames)
    .flatMap((name) => [`${name}(`, `${name}{`, `${name} {`, `class ${name}`, `interface ${name}`]);
  const hits = await tree.grep([...new Set([...names.flatMap(listSpellings), ...heads])]);
  const paths = [...new Set(hits.map(({ path }) => path))].filter((path) => findLanguage(path).types);
  const files = await tree.readAll(paths.slice(0, MOST_FILES));
  return new Map([...files].map(([path, bytes]) => [path, decodeFile(bytes)?.text ?? '']));
}

export function outlinePrograms(texts: Map<string, string>): Program[] {
  return [...texts].flatMap(([path, text]) => {
    const isGenerated = classifyFile(path, text) === 'generated';
    const outline = parseOutline(path, text);
    return outline
      ? [{ path, text, outline, isGenerated, types: outline.declarations().filter(({ kind }) => kind === 'type') }]
      : [];
  });
}

interface Declared {
  program: Program;
  scope: Scope;
}

const dropAccessor = (name: string) => name.replace(/^(get|set|has|with)(_|(?=[A-Z]))/i, '');

function hasMember({ program, scope }: Declared, name: string): boolean {
  const assigned = program.text.slice(scope.start, scope.end).matchAll(/\b(?:self|this)\.(\w+)\s*(?::[^=\n]+)?=(?!=)/g);
  return [...scope.entries.map((entry) => entry.name), ...Array.from(assigned, ([, own]) => own)].some(
    (own) => own && sameName(own, name),
  );
}

/** Whether a type has the precedent's member, and if so whether it has the additions' too. */
function gains(type: Declared, { name, newNames }: Use): boolean | undefined {
  if (hasMember(type, name)) return newNames.every((each) => hasMember(type, each));
  return hasMember(type, dropAccessor(name))
    ? newNames.every((each) => hasMember(type, dropAccessor(each)))
    : undefined;
}

const stem = (name: string) => splitWords(name).map((word) => pluralize.singular(word));

/** Why a member would not be there after the draft. Nothing if it would, or if its owner is of no type in sight. */
export function explainMissing(use: Use, { path, entity }: Task, programs: Program[]): string | undefined {
  const { text = '', type, isKeyed } = use.owner ?? {};
  const language = findLanguage(path);
  const types = programs
    .filter((program) => findLanguage(program.path) === language)
    .flatMap((program) => program.types.map((scope) => ({ program, scope })));
  const names = new Set<string>(listNames(type));
  const own: Declared[] = [];
  for (const name of names) {
    const namesakes = types.filter(({ scope }) => scope.name === name);
    const local = namesakes.filter(({ program }) => program.path === path);
    for (const found of local.length ? local : namesakes) {
      own.push(found);
      for (const base of listNames(found.scope.head)) names.add(base);
    }
  }
  const lacks = (found: Declared) => !found.program.isGenerated && gains(found, use) === false;
  const explain = ({ scope, program }: Declared) =>
    `${scope.name} in ${program.path} does not declare ${use.newNames.join(' or ')}: add it there first, or say where the value comes from`;
  const lacking = own.find(lacks);
  if (lacking) return explain(lacking);
  if (isKeyed || own.some((found) => found.program.isGenerated || gains(found, use))) return undefined;
  const isOpaque =
    names.size > 0 && ![...names].some((name) => /^(Any|Record|Dict|Map|Mapping|Object|Row|JsonNode)$/.test(name));
  if (isOpaque || (type && type === text)) {
    // The entity's own type may be generated from a schema in another repository.
    const isEntity = entity.some((name) =>
      stem(name).some((word) =>
        stem(type ?? '')
          .join(' ')
          .replace(/ (builder|message|proto)$/, '')
          .endsWith(word),
      ),
    );
    return isEntity
      ? undefined
      : `it cannot be seen whether ${type} has ${use.newNames.join(' or ')}: see where it is declared`;
  }
  // With no type written, it may be any that has the precedent. One that it is named after settles that.
  const called = stem(text.split('.').at(-1) ?? '').join(' ');
  const containers = types.filter((found) => !found.program.isGenerated && gains(found, use) !== undefined);
  const namesakes = containers.filter(({ scope }) =>
    stem(scope.name ?? '')
      .join(' ')
      .endsWith(called),
  );
  const nearby = containers.filter(({ program }) => program.path === path);
  const suspect = (namesakes.length ? namesakes : containers.every(lacks) ? containers : nearby).find(lacks);
  return suspect && explain(suspect);
}

/** A place that constructs a type by position, which one more member with no default would break. */
export function findPositionalCall(type: string, programs: Program[]): string | undefined {
  for (const { path, text, outline } of programs) {
    for (const { 0: head, index } of text.matchAll(new RegExp(`\\b${type}[({]\\s*`, 'g'))) {
      const { scope, entry } = outline.at(index + head.length).unit ?? {};
      const isPositional =
        scope?.kind === 'call' && scope.name === type && entry && !entry.key && !entry.text.startsWith('*');
      if (isPositional) return `${path}:${text.slice(0, index).split('\n').length}`;
    }
  }
  return undefined;
}
