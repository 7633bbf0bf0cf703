/** Resolves the names of one select against its sources, its own aliases and the selects around it. */

import type { Reference } from '../sql/syntax.js';
import {
  type BoundSource,
  type Column,
  findColumn,
  type Input,
  isOpen,
  listedColumn,
  type Resolved,
  type Shape,
} from './nodes.js';

export interface Scope {
  sources: BoundSource[];
  /** The select's own columns so far, which later items and clauses may name. */
  aliases?: Shape;
  /** All its items have been read. */
  isListed?: boolean;
  outer?: Scope;
}

function* outwards(scope: Scope | undefined): Generator<Scope> {
  for (let at = scope; at; at = at.outer) yield at;
}

export function findSource(scope: Scope, alias: string): BoundSource | undefined {
  for (const { sources } of outwards(scope)) {
    const source = sources.findLast((each) => each.alias?.text.toLowerCase() === alias.toLowerCase());
    if (source) return source;
  }
  return undefined;
}

/** Their columns may be named, but are not the join's own. */
export const isHidden = ({ join }: BoundSource) => /Semi|Anti|With|Excluded/.test(join ?? '');

/** `USING` makes one column of several: the left one, unless the join keeps the right side's rows. */
export function mergeUsing(
  key: string,
  holders: BoundSource[],
  find: (source: BoundSource) => Column | undefined,
): Column[] {
  let kept: BoundSource[] = [];
  for (const source of holders) {
    if (!kept.length || !source.using.has(key) || /Full|^Outer$/.test(source.join ?? '')) kept.push(source);
    else if (/Right/.test(source.join ?? '')) kept = [source];
  }
  return kept.flatMap((source) => find(source) ?? []);
}

/** An alias that is made from a column of its own name leaves that name to the column. */
function findAlias({ aliases }: Scope, key: string): Column | undefined {
  const alias = aliases && listedColumn(aliases, key);
  return alias?.item?.alias && !alias.inputs.some(({ from }) => from.key === key) ? alias : undefined;
}

function findUnqualified(
  scope: Scope,
  { parts, mayBeKeyword }: Reference,
): { columns: Column[]; isAmbiguous?: boolean } {
  const name = parts[0]?.text ?? '';
  const key = name.toLowerCase();
  const inner: Column[] = [];
  for (const each of outwards(scope)) {
    const all = each.sources.filter(({ shape }) => shape.named.has(key));
    const holders = all.some((source) => !isHidden(source)) ? all.filter((source) => !isHidden(source)) : all;
    const joins = holders.slice(1).filter(({ using, join }) => !using.has(key) && join !== 'Array');
    const columns = mergeUsing(key, holders, ({ shape }) => listedColumn(shape, key));
    const alias = findAlias(each, key) ?? (joins.length ? each.aliases && listedColumn(each.aliases, key) : undefined);
    // `GROUP BY` and `HAVING` may name the select's own column where two of its sources have that name.
    if (alias && (!columns.length || (joins.length && each.isListed))) return { columns: [alias] };
    if (columns.length) return { columns: [...inner, ...columns], isAmbiguous: joins.length > 0 };
    // A subquery's own table may have it, though the query around it has too.
    const tables = mayBeKeyword ? [] : each.sources.filter(({ isMade }) => !isMade);
    inner.push(...tables.flatMap(({ shape }) => (each.outer && findColumn(shape, name)) || []));
  }
  const row = parts.length === 1 ? findSource(scope, name) : undefined;
  if (row && !isOpen(row.shape)) return { columns: row.shape.columns };
  for (const { sources } of mayBeKeyword ? [] : outwards(scope)) {
    // Any of the open sources may be the one that has it.
    const columns = sources.flatMap((source) => (source.join === 'With' ? [] : (findColumn(source.shape, name) ?? [])));
    if (columns.length) return { columns };
  }
  return { columns: [] };
}

/** The columns that a reference means. A member of a column, and a whole row, are computed from what they are part of. */
export function resolveReference(scope: Scope, reference: Reference, { problems }: Resolved): Input[] {
  const { parts } = reference;
  const written = parts.map(({ text }) => text).join('.');
  const qualifier = parts.slice(0, -1).findIndex(({ text }) => findSource(scope, text));
  const source = qualifier < 0 ? undefined : findSource(scope, parts[qualifier]?.text ?? '');
  const name = parts[qualifier + 1]?.text ?? '';
  const qualified = source && (findColumn(source.shape, name) ?? listedColumn(source.shape, source.alias?.text ?? ''));
  const { columns, isAmbiguous } = qualified
    ? { columns: [qualified], isAmbiguous: false }
    : findUnqualified(scope, reference);
  const isMissing = source
    ? !qualified && !columns.some(({ key }) => key === parts[0]?.text.toLowerCase())
    : !columns.length;
  if (isMissing) {
    if (!reference.mayBeKeyword)
      problems.push({ text: `${written} is no column there`, span: reference, missing: name });
    return [];
  }
  if (isAmbiguous) problems.push({ text: `${written} is ambiguous`, span: reference });
  const last = parts.at(-1)?.text.toLowerCase();
  const isWhole = parts.length === qualifier + 2;
  return columns.map((from) => ({
    from,
    edge: reference.inWindow ? 'logic' : isWhole && from.key === last ? 'copies' : 'computes',
    reference,
  }));
}
