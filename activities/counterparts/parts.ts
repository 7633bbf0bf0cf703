import type { FileRef, Role } from '../../contracts/site.js';
import type { SqlDialect } from '../../contracts/workspace.js';
import { nameKey } from '../discovery/entity.js';
import type { Addition } from '../draft/task.js';
import { loadSqlParser } from '../flow/sql/parser.js';
import { type MigrationEdit, recogniseMigration } from '../migrations/index.js';
import type { Tree } from '../store/tree.js';
import { readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { parseOutline } from '../syntax/outline.js';
import { getFolder, openSources, type Source, type Sources } from '../syntax/sources.js';
import { findName, sameName } from '../syntax/spellings.js';
import { type Copy, copyDeclaration, toRegion } from './copy.js';
import { type Declaration, findDeclarations, isImport, isSql, readOwnText } from './declarations.js';
import { listFields } from './fields.js';
import { findMentions, makeNaming, type Naming, rename } from './names.js';
import { findRegistrations } from './registrations.js';
import { findSiblings, type Sibling } from './siblings.js';

export interface Onboarding {
  like: string;
  name: string;
  isTable: boolean;
  entity: string[];
  description: string;
  listFields(repo: string): Addition[];
  getDialect(repo: string): SqlDialect | undefined;
  isGenerated(file: FileRef): boolean;
}

/** One thing that the precedent has. */
export interface Part extends FileRef {
  line: number;
  lastLine: number;
  does: 'declared' | 'stored' | 'handled' | 'described' | 'imported' | 'registered' | 'routed';
  role: Role;
  /** As the precedent's is called, and as the new one's is to be. */
  name: string;
  newName: string;
  /** Its counterpart goes in a new file. */
  newFile: boolean;
  /** It lists fields, so its counterpart has the request's. */
  hasFields: boolean;
  /** The counterpart, where there is one already. */
  present?: FileRef & { line: number; text: string };
  /** The keys of the names that it makes, and of those that it needs. */
  declares: string[];
  uses: string[];
  /** Throws `NotCopied`. */
  copy(): Promise<Copy>;
}

const MOST_FILES = 400;

const countLines = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

async function readFiles(naming: Naming, sources: Sources): Promise<Source[]> {
  const names = naming.pairs.map(([from]) => from);
  const named = sources.all.filter(({ path }) => findMentions(naming, path).length);
  // A table's stem is in many files, and those that matter have it in their path or have the table's name.
  const holding = await sources.containing(naming.isTable ? [naming.like, `stg_${naming.stem}`] : names);
  return sources.read([...named, ...holding].slice(0, MOST_FILES));
}

/** The identifiers in some code that have the precedent's name. A string or a key of a data file refers to nothing. */
function listIdentifiers(naming: Naming, source: Source, start: number, end: number): string[] {
  const outline = findLanguage(source.path).isData ? undefined : parseOutline(source.path, source.text);
  const code = readCode(source).slice(start, end);
  const found = findMentions(naming, code).filter(
    (each) => findLanguage(source.path).isInterface || outline?.at(start + each.start).token.kind === 'identifier',
  );
  return [...new Set(found.map(({ identifier }) => nameKey(code.slice(identifier.start, identifier.end))))];
}

/** Tables have names apart from those of code. A query needs the tables that it names, and a model's docs need the model. */
function listTableKeys(declaration: Declaration, all: Declaration[]): Pick<Part, 'declares' | 'uses'> {
  const isTable = ({ source }: Declaration) => isSql(source) || findLanguage(source.path).name === 'yaml';
  const toKey = ({ name }: Declaration) => `table ${nameKey(name)}`;
  const others = all.filter(
    (other) => other !== declaration && other.source.repo === declaration.source.repo && isTable(other),
  );
  if (isSql(declaration.source)) {
    const named = others.filter(
      ({ name }) => name !== declaration.name && findName(readOwnText(declaration), name).some(({ whole }) => whole),
    );
    return { declares: [toKey(declaration)], uses: named.map(toKey) };
  }
  const own = isTable(declaration) ? [toKey(declaration)] : [];
  const isDocs = others.some(({ source, name }) => isSql(source) && name === declaration.name);
  return isDocs ? { declares: [], uses: own } : { declares: own, uses: [] };
}

/** An event keeps the fields that all its siblings have. A table has its own, and those that its loader adds. */
function splitFields({ isTable }: Naming, declarations: Declaration[], siblings: Sibling[]) {
  const list = (all: Declaration[]) => [
    ...new Set(all.flatMap((each) => listFields(toRegion(each)).map(({ name }) => name))),
  ];
  const own = list(declarations);
  const others = siblings.map((sibling) => list(sibling.declarations)).filter((fields) => fields.length);
  const isShared = (name: string) => others.every((fields) => fields.some((other) => sameName(name, other)));
  const kept = own.filter((name) => (isTable ? name.startsWith('_') : others.length > 0) && isShared(name));
  return { kept, dropped: own.filter((name) => !kept.includes(name)) };
}

function classify(declaration: Declaration): Pick<Part, 'does' | 'role'> {
  const { source } = declaration;
  const text = readOwnText(declaration);
  if (source.category === 'docs') return { does: 'described', role: 'describes' };
  if (isSql(source)) return { does: 'stored', role: /\bselect\b/i.test(text) ? 'fills' : 'declares' };
  const scopes = parseOutline(source.path, source.text)
    ?.declarations()
    .filter(({ start }) => start >= declaration.start && start < declaration.end);
  const isCode = scopes?.some(({ kind }) => kind === 'function') && !listFields(toRegion(declaration)).length;
  return isCode ? { does: 'handled', role: 'fills' } : { does: 'declared', role: 'declares' };
}

/** Its like under the new name: in the file that would be its own, in the same file, or in the same folder. */
function findCounterpart(naming: Naming, old: Declaration, made: Declaration[]): Declaration | undefined {
  const { repo, path } = old.source;
  const root = recogniseMigration(old.source)?.folder.replace(/[^/]+\/$/, '');
  const near = made.filter(({ source }) => source.repo === repo && (root === undefined || recogniseMigration(source)));
  const isNamed = ({ name }: Declaration) => sameName(name, rename(naming, old.name));
  const ending = (each: string) => each.slice(each.lastIndexOf('.'));
  return (
    near.find((each) => each.source.path === rename(naming, path) && (old.form === 'file' || isNamed(each))) ??
    near.find(
      (each) =>
        isNamed(each) &&
        ending(each.source.path) === ending(path) &&
        each.source.path.startsWith(root ?? getFolder(path)) &&
        old.form !== 'entry',
    )
  );
}

/** Someone may have written it in another way than the precedent's is, but in the same function, list or file. */
function isNamedBeside(renamed: Naming, source: Source, offset: number, own: Declaration[]): boolean {
  const outline = parseOutline(source.path, source.text);
  const findHolder = (at: number) =>
    outline?.at(at).scopes.findLast(({ kind, key }) => kind === 'function' || kind === 'type' || key)?.start;
  const code = readCode(source);
  return findMentions(renamed, code).some(
    ({ start }) =>
      !isImport(code.slice(code.lastIndexOf('\n', start) + 1, start)) &&
      !own.some((each) => each.source === source && each.start <= start && start < each.end) &&
      findHolder(start) === findHolder(offset),
  );
}

export async function listParts(trees: Tree[], asked: Onboarding): Promise<{ parts: Part[]; generated: string[] }> {
  const sources = await openSources(trees);
  const naming = makeNaming(asked.like, asked.name, asked.isTable);
  const renamed: Naming = {
    ...naming,
    like: naming.name,
    stem: naming.pairs[1]?.[1] ?? naming.name,
    pairs: naming.pairs.map(([, to]) => [to, to]),
  };
  const isEdited = (file: Source) =>
    ['source', 'docs', 'migration'].includes(file.category) && !asked.isGenerated(file);
  const all = await readFiles(naming, sources);
  const files = all.filter(isEdited);
  await loadSqlParser();
  const declarations = findDeclarations(naming, files);
  const made = findDeclarations(renamed, (await readFiles(renamed, sources)).filter(isEdited));
  // The new one's name may hold the precedent's, as `order_sent_event` holds `order_sent`.
  const own = declarations.filter(
    (old) => !made.some(({ source, start }) => source === old.source && start === old.start),
  );
  const siblings = await findSiblings(naming, files, sources, isEdited);
  const { kept, dropped } = splitFields(naming, own, siblings);
  const copying = {
    naming,
    siblings,
    sources,
    description: asked.description,
    kept,
    dropped: dropped.map((name) => rename(naming, name)),
  };
  const locate = ({ source: { repo, path, text }, start, end }: Pick<Declaration, 'source' | 'start' | 'end'>) => ({
    repo,
    path,
    line: countLines(text, start),
    lastLine: countLines(text, end),
  });

  const declared = own.map((declaration): Part => {
    const { source, start, end, name, form } = declaration;
    const there = findCounterpart(naming, declaration, made);
    const inside =
      form === 'file'
        ? (parseOutline(source.path, source.text)?.declarations() ?? []).flatMap((scope) => scope.name ?? [])
        : [];
    const uses = listIdentifiers(naming, source, start, end);
    const tables = listTableKeys(declaration, own);
    const isCode = source.category !== 'docs' && !isSql(source);
    const hasFields = listFields(toRegion(declaration)).length > 0;
    const declares = isCode
      ? [...inside, ...(form === 'file' && !hasFields && inside.length ? [] : [name])].map(nameKey)
      : [];
    return {
      ...locate(declaration),
      ...classify(declaration),
      name,
      newName: rename(naming, name, form === 'file' ? '' : source.path),
      newFile: form === 'file' || recogniseMigration(source) !== undefined,
      hasFields,
      present: there && { ...locate(there), text: readOwnText(there) },
      declares: [...declares, ...(form === 'file' && hasFields ? uses : []), ...tables.declares],
      uses: [...uses, ...tables.uses],
      copy: () =>
        copyDeclaration(declaration, {
          ...copying,
          added: asked.listFields(source.repo),
          dialect: asked.getDialect(source.repo),
        }),
    };
  });

  const generated = all
    .filter((file) => file.category === 'generated' || asked.isGenerated(file))
    .flatMap(({ text }) => [
      ...new Set(
        findMentions(naming, text).map(({ identifier }) => nameKey(text.slice(identifier.start, identifier.end))),
      ),
    ]);
  const names = [...own.map(({ name }) => name), ...declared.flatMap(({ declares }) => declares), ...generated];
  const registering = { naming, siblings, entity: asked.entity, description: asked.description, declared: names };
  const registered = files
    .filter((source) => !isSql(source) && source.category !== 'migration')
    .flatMap((source) =>
      findRegistrations(
        source,
        [...own, ...made].filter((each) => each.source === source),
        registering,
      ),
    )
    .map((registration): Part => {
      const { source, start, end, does, edits, declares } = registration;
      const identifiers = listIdentifiers(naming, source, start, end);
      const isThere =
        !edits.length ||
        (does === 'imported'
          ? findName(readCode(source), renamed.stem).length > 0
          : isNamedBeside(renamed, source, start, made));
      const copy = { edits: edits.map((edit): MigrationEdit => ({ ...edit, path: source.path })) };
      return {
        ...locate(registration),
        does,
        role: does === 'described' ? 'describes' : 'declares',
        name: naming.like,
        newName: naming.name,
        newFile: false,
        hasFields: false,
        present: isThere ? { ...locate(registration), text: '' } : undefined,
        declares: declares ? identifiers : [],
        uses: declares ? [] : identifiers,
        copy: async () => copy,
      };
    });
  return { parts: [...declared, ...registered], generated };
}
