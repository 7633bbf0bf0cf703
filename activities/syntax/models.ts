import { languageOf } from './languages/index.js';
import { holds, type Range } from './scan.js';
import { dbtRelationsIn, type Select, selectsOf, tableNameOf } from './selects.js';
import { folderOf, type Source, stemOf } from './sources.js';
import { findName, sameName } from './spellings.js';

/** A SQL statement that makes or fills a table or a view. In dbt and its like, that is a whole file. */
export interface Model extends Range {
  name: string;
  source: Source;
  selects: Select[];
  /** The tables and models that it reads. */
  reads: string[];
}

const TARGET =
  /\b(?:(?:create|alter)\b[\w\s]{0,40}?\b(?:table|view|stream)|(?:insert|merge|replace)\b[\w\s]{0,20}?\b(?:into|overwrite)(?:\s+table)?)\s+(?:if\s+(?:not\s+)?exists\s+)?((?:\{\{[^{}]*\}\}|[\w.`"$[\]-])+)/i;

/** Where each table has a folder, its files have names like these. */
const NAMED_BY_FOLDER = /^(query|view|init|script|model|main|index|table|part\d+|materialized_view)$/;

export const isSql = (path: string) => languageOf(path).name === 'sql';

export function modelNameOf(path: string): string {
  const stem = stemOf(path);
  return NAMED_BY_FOLDER.test(stem) ? (folderOf(path).split('/').at(-2) ?? stem) : stem;
}

const parsed = new WeakMap<Source, Model[]>();

export function modelsOf(source: Source): Model[] {
  const models = parsed.get(source) ?? (isSql(source.path) ? parse(source) : []);
  parsed.set(source, models);
  return models;
}

export const modelAt = (source: Source, offset: number) => modelsOf(source).find((model) => holds(model, offset));

function parse(source: Source): Model[] {
  return Array.from(source.scan.masked.matchAll(/[^;]+/g)).flatMap(({ 0: masked, index: start }) => {
    const range = { start, end: start + masked.length };
    const code = source.code.slice(range.start, range.end);
    const target = TARGET.exec(code)?.[1];
    const selects = selectsOf(source).filter((select) => holds(range, select.start));
    const refs = dbtRelationsIn(code);
    if (!target && !selects.length && !refs.length) return [];
    const ctes = new Set(selects.map(({ cte }) => cte));
    const tables = selects.flatMap(({ relations }) => relations.map(({ name }) => name));
    const name = target && !target.endsWith('}') ? tableNameOf(target) : modelNameOf(source.path);
    const reads = [...new Set([...refs, ...tables.filter((table) => !ctes.has(table))])];
    return [{ ...range, name, source, selects, reads: reads.filter((read) => read !== name) }];
  });
}

/** The select whose rows the model gives: the first branch of the last one that no other holds. */
export function finalSelect({ selects }: Model): Select | undefined {
  const last = selects.findLast(({ within }) => !within) ?? selects.findLast(({ cte }) => cte) ?? selects[0];
  return selects.find(({ start }) => start === last?.union);
}

/** The selects, within the model, that a select reads: its subqueries and the common table expressions it names. */
function inputsOf(model: Model, select: Select, names: string[]): Select[] {
  const from = select.clauses.find(({ keyword }) => keyword === 'from');
  return model.selects.filter(
    (other) =>
      (other.cte && names.includes(other.cte) && other.end < select.start) || (from && holds(from, other.start)),
  );
}

const relationNames = (select: Select) => select.relations.map(({ name }) => name);

/** The columns that a model gives, and whether a `*` adds those of the tables that it reads. */
export function columnsOf(model: Model): { names: string[]; open: boolean } {
  const last = finalSelect(model);
  const reached = new Set(last ? [last] : []);
  let open = !last && model.reads.length > 0;
  for (const select of reached) {
    if (!select.items.some(({ star }) => star)) continue;
    const inputs = inputsOf(model, select, relationNames(select));
    for (const input of inputs) reached.add(input);
    open ||= !inputs.length || relationNames(select).some((name) => !inputs.some(({ cte }) => cte === name));
  }
  const names = [...reached]
    .reverse()
    .flatMap(({ items }) => items.flatMap(({ output, star }) => (star ? [] : (output ?? []))));
  return { names: [...new Set(names)], open };
}

/** The tables that a select takes any of the names from, as far as its qualifiers tell. */
export function originsOf(model: Model, select: Select, names: string[]): string[] {
  const origins = new Set<string>();
  const reached = new Set([select]);
  for (const current of reached) {
    const relations = relationsGiving(model.source, current, names);
    const inputs = inputsOf(model, current, relations);
    for (const input of inputs) reached.add(input);
    const tables = relations.filter((name) => !inputs.some(({ cte }) => cte === name));
    // A relation that Jinja computes, as in a loop over models, may be any that the file refers to.
    const isComputed = (name: string) => model.source.code.includes(`{{ ${name} }}`) || !model.reads.includes(name);
    for (const table of tables.flatMap((name) => (isComputed(name) ? model.reads : name))) origins.add(table);
    if (!relations.length && !inputs.length) for (const table of model.reads) origins.add(table);
  }
  return [...origins];
}

function relationsGiving(source: Source, select: Select, names: string[]): string[] {
  const list = source.code.slice(select.start, select.clauses[0]?.end);
  const qualifiers = names
    .flatMap((name) => findName(list, name))
    .filter(({ whole, start }) => whole && !/\bas\s+$/i.test(list.slice(Math.max(0, start - 20), start)))
    .map(({ start }) => /(\w+)["`]?\.["`]?$/.exec(list.slice(Math.max(0, start - 80), start))?.[1] ?? '');
  const meant = qualifiers.map((qualifier) =>
    select.relations.find(({ name, alias }) => [name, alias].some((label) => label && sameName(label, qualifier))),
  );
  const isTold = meant.length > 0 && meant.every(Boolean);
  return isTold ? meant.flatMap((relation) => relation?.name ?? []) : relationNames(select);
}
