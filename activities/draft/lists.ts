import pluralize from 'pluralize';
import type { Entry, Location, Scope, Unit } from '../syntax/outline.js';
import { splitWords } from '../syntax/spellings.js';
import { findMentions } from './names.js';
import { byPosition, open, skipped, type Task } from './task.js';

/** Arguments and settings whose columns are picked for what they are, which says nothing of a new field. */
const KEYS =
  /^((drop )?duplicated?|distinct on|subset|(left |right )?on|ordering|sort( value| within partition)?|repartition|(set )?index( col)?|unique( constraint| together)?|(order|sort|partition|partitioned|cluster|bucket) by|(primary|unique|sort|partition|merge|join|dedup\w*) key( constraint)?|(partition|clustering) (col|field))$/;
const GROUPS = /\b(group|groupby|rollup|cube|agg|pivot|unpivot|melt|stack|crosstab)\b/;

const words = (list: string) => new Set(list.split(' '));
const NOUNS = {
  field: words('column col field fieldname header attribute attr property slot select usecol schema'),
  member: words('enum symbol value event type kind name literal choice option table topic stream'),
};
/** Words that do not narrow a list, as `required` or `terminal` would. */
const NEUTRAL = words(
  'all to export output input csv raw table source target expected list name of known valid allowed supported accepted',
);

const spaced = (name = '') =>
  splitWords(name)
    .map((word) => pluralize.singular(word))
    .join(' ');

/** The names that introduce a list: its own, and those of the call that it is an argument of. */
function findHeads({ scopes }: Location, list: Scope): Scope[] {
  const outer = scopes[scopes.indexOf(list) - 1];
  return outer?.kind === 'call' && list.kind === 'list' ? [list, outer] : [list];
}

const nameHead = ({ kind, name, key }: Scope) => spaced(kind === 'call' ? name : key);

/** Refuses whatever stands, at any depth, in a key, a grouping or a pivot. */
export function refuseKeys(task: Task, { scopes, token }: Location): void {
  const inner = scopes.slice(scopes.findLastIndex(({ kind }) => kind !== 'call' && kind !== 'list') + 1);
  const heads = inner.map(nameHead);
  if (heads.some((head) => GROUPS.test(head) && !/^group (attribute|column|field)/.test(head))) {
    throw open(
      `rows are grouped or pivoted by ${task.precedent} here: decide what becomes of the new field`,
      'grouping',
    );
  }
  // With one argument, `join` makes a line of text.
  const isJoin = ({ name, entries }: Scope) =>
    name === 'join' && entries.length > 1 && entries[0]?.value?.kind !== 'string';
  const key = inner.findLast((scope) => KEYS.test(nameHead(scope)) || isJoin(scope));
  const isName = token.kind === 'string' && inner.at(-1)?.entries.every(({ value }) => value?.kind !== 'access');
  if (key && isName && !heads.some((head) => /^(select|get|put|set)\b/.test(head) && head === heads.at(-1))) {
    throw skipped(
      `${task.precedent} is part of a key or an order here (${key.kind === 'call' ? key.name : key.key}), which stays as it is`,
    );
  }
}

/** Whether its name says that a list has all of the entity's columns, or all of its events. */
export function isWholeList(task: Task, location: Location, list: Scope): boolean {
  const entity = new Set(task.entity.flatMap((name) => spaced(name).split(' ')));
  const [own = '', callee] = findHeads(location, list).map(nameHead);
  if (task.adding === 'field' && list.kind === 'list') {
    // These name what lies in some position already, and `frame[[...]]` selects.
    if (/^(data frame|from record|read csv)$/.test(callee ?? '') && own !== 'usecol') return false;
    if (/\.columns\s*=\s*$/.test(task.text.slice(Math.max(0, list.start - 20), list.start))) return false;
    if (/[\w)]\[$/.test(task.text.slice(Math.max(0, list.start - 2), list.start))) return true;
    if (!own && /^(writerow|write header|write)$/.test(callee ?? '')) return true;
  }
  const named =
    (own && (list.kind !== 'call' || !/^(seq|list|list of|as list|of|array|array of|vec)$/.test(own))
      ? own
      : spaced(list.key) || callee) ?? '';
  const said = named.split(' ').filter((word) => !NEUTRAL.has(word) || NOUNS[task.adding].has(word));
  return said.length > 0 && said.every((word) => NOUNS[task.adding].has(word) || entity.has(word));
}

const isName = ({ key, value, text }: Entry) =>
  !key && (value?.kind === 'string' ? !/\s/.test(text) : /^[\w.]*\(["'][\w.*]+["']\)/.test(text));

/** Whether an entry is one of a list of columns by name, as in `["id", "total"]` or `select(col("id"), "total")`. */
export const isListedName = ({ entry, scope }: Unit) =>
  isName(entry) &&
  (scope.kind === 'list' ||
    (scope.kind === 'call' &&
      (/^select$/i.test(scope.name ?? '') || (scope.entries.length > 1 && scope.entries.every(isName)))));

/** Refuses a list of names that is a selection, or that goes by position with another. */
export function checkColumns(task: Task, location: Location, { scope }: Unit): void {
  if (scope.key === 'required' && task.additions.every(({ nullable }) => nullable)) {
    throw skipped('the new field may be absent, so it is not required');
  }
  if (!isWholeList(task, location, scope)) {
    throw open(
      `${task.precedent} is in a list that may hold only some fields: decide whether the new one belongs`,
      'row',
    );
  }
  const container = location.units.findLast((unit) => unit.scope !== scope && unit.scope.start <= scope.start)?.scope;
  const isTwin = ({ value }: Entry) =>
    value?.scope?.kind === 'list' &&
    value.scope.entries.length === scope.entries.length &&
    !findMentions(task, value).length;
  if (scope.entries.length > 2 && container?.entries.some(isTwin)) throw byPosition(task);
}
