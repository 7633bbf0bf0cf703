/** Plans the lists beside a relation's queries that have the precedent: each gains the fields that it lacks. */
import type { Purpose } from '../../migrations/index.js';
import type { Addition, ColumnList, ListedColumn, NewColumn } from '../graph/extractor.js';
import type { Column, Relation } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { getRelation } from '../questions/route.js';
import { LIST_ROLES, type Task } from './task.js';

/** A field by its name in the request, and as it is to be in the relation. */
export interface Wanted {
  field: string;
  form: NewColumn;
}

const findListed = (columns: ListedColumn[] | undefined, { name }: NewColumn) =>
  columns?.find((each) => normaliseName(each.name) === normaliseName(name));

function addTo(
  relation: Relation,
  list: ColumnList,
  like: string,
  forms: NewColumn[],
  isLast: boolean,
  purpose: Purpose,
): Addition {
  const reserved = forms.map((form) => findListed(list.reserved, form)).find(Boolean);
  if (reserved) {
    const fact = `${reserved.name} is reserved in ${relation.name}: it was a field once.`;
    return { refusal: `${fact} Give the new one another name.` };
  }
  const refusal = `${like} is in ${list.label} of ${relation.name}. It must list every column.`;
  return list.add?.(forms, like, isLast ? 'last' : undefined, purpose) ?? { refusal };
}

function planList(column: Column, list: ColumnList, wanted: Wanted[], isLast: boolean, purpose: Purpose): Task[] {
  const entry = list.columns.find(({ name }) => name.toLowerCase() === column.key);
  const like = entry ?? (list.mustBeWhole ? list.columns.at(-1) : undefined);
  if (!like || !(list.add || list.role === 'declares' || list.mustBeWhole)) return [];
  const relation = getRelation(column);
  const reason = `${like.name} is in ${list.label} of ${relation.name}.`;
  const task = { relation, place: like.place, role: LIST_ROLES[list.role], name: like.name, reason, edits: [], list };
  const there = wanted.filter(({ form }) => findListed(list.columns, form));
  const lacking = wanted.filter((each) => !there.includes(each));
  const present: Task[] = there.length ? [{ ...task, state: 'present', fields: there.map(({ field }) => field) }] : [];
  if (!lacking.length) return present;
  const fields = lacking.map(({ field }) => field);
  const forms = lacking.map(({ form }) => form);
  const addition = addTo(relation, list, like.name, forms, isLast, purpose);
  if ('refusal' in addition)
    return [...present, { ...task, fields, state: 'open', needs: 'edit', reason: addition.refusal }];
  return addition.edits.length ? [...present, { ...task, ...addition, fields, state: 'edit' }] : present;
}

export const planLists = (column: Column, wanted: Wanted[], isLast: boolean, purpose: Purpose): Task[] =>
  getRelation(column).lists.flatMap((list) => planList(column, list, wanted, isLast, purpose));
