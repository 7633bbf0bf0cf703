/** Where the precedent is a member of a record, the places that list that record's members are on its route too. */
import { camelCase } from 'change-case';
import type { ColumnList, ListedColumn } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, type SelectStep } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { locateColumn } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import { walkUp } from '../questions/walk.js';
import type { Place } from '../source/place.js';
import { findOwnKey, sliceText } from './item.js';
import { findTokens } from './layout.js';
import type { Supplier } from './supplier.js';
import type { Task } from './task.js';

/** A member that an item takes out of a record or a document. */
interface Member {
  key: string;
  /** The words of the item. */
  words: Set<string>;
  /** The columns that hold it, nearest first, as far as the query that packs it. */
  holders: Column[];
}

/** A place that says which members a record has. */
interface Declaration {
  holder: Column;
  place: Place;
  names: Set<string>;
  /** The columns of the record, where it is a relation of its own. */
  columns?: Column[];
}

const RECORD_TYPE = /\b(struct|row|tuple|nested|object|record)\s*[<(]/i;

const splitWords = (text: string) => new Set((text.match(/[\p{L}\d_]+/gu) ?? []).map(normaliseName));

export const findItemTokens = ({ shape: { step }, item }: Column) =>
  (step?.kind === 'select' && item && findTokens(step, item)) || [];

const listItemWords = (column: Column) =>
  splitWords(
    findItemTokens(column)
      .map(({ text }) => text)
      .join(' '),
  );

/** A new key, in the case of its precedent's. */
export const spellKey = (name: string, like: string) => (/[a-z][A-Z]/.test(like) ? camelCase(name) : name);

function findMember(flow: Flow, column: Column): Member | undefined {
  const { step } = column.shape;
  const span =
    step?.kind === 'select' && column.inputs.some(({ edge }) => edge === 'computes') && findOwnKey(step, column);
  if (!span) return undefined;
  const above = walkUp(flow, [column], ({ edge }, own) => edge !== 'logic' && !own.item?.expression.packs);
  const holders = [...above].slice(1);
  const words = new Set([...above].flatMap((each) => [...listItemWords(each)]));
  return { key: sliceText((step as SelectStep).owner, span), words, holders };
}

const listEntries = ({ shape, key }: Column): [ColumnList, ListedColumn][] =>
  (shape.relation?.lists ?? []).flatMap((list) =>
    list.columns
      .filter(({ name }) => name.toLowerCase() === key)
      .map((entry): [ColumnList, ListedColumn] => [list, entry]),
  );

function declareRecord(flow: Flow, holder: Column, id: string | undefined): Declaration[] {
  const record = flow.relation(id ?? '');
  if (!record) return [];
  const { columns } = flow.resolveShape(record);
  const names = new Set(columns.map(({ name }) => normaliseName(name)));
  // Only a table's schema nests its records, so none holds itself.
  const inner = record.lists.flatMap((list) => list.columns).filter((entry) => entry.record?.startsWith(`${id}#`));
  return [
    { holder, place: record.place, names, columns },
    ...inner.flatMap((entry) => declareRecord(flow, holder, entry.record)),
  ];
}

function listDeclarations(flow: Flow, { key, holders }: Member): Declaration[] {
  const declare = (holder: Column): Declaration[] => {
    if (holder.item?.expression.packs) {
      const names = new Set([...listItemWords(holder), ...holder.inputs.map(({ from }) => normaliseName(from.name))]);
      return [{ holder, place: locateColumn(flow, holder), names }];
    }
    return listEntries(holder).flatMap(([, { place, record, written, recordType = written?.definition ?? '' }]) =>
      RECORD_TYPE.test(recordType)
        ? { holder, place, names: splitWords(recordType) }
        : declareRecord(flow, holder, record),
    );
  };
  return holders.flatMap(declare).filter(({ names }) => names.has(normaliseName(key)));
}

/** The record that a column is a member of, if the workspace lists its members and `name` is not among them. */
export function findLackingRecord(flow: Flow, column: Column, name: string): Column | undefined {
  const member = findMember(flow, column);
  return member && listDeclarations(flow, member).find(({ names }) => !names.has(normaliseName(name)))?.holder;
}

/** Entries such as `address.city`, on the path that the item takes. `waits`: the record has no such member yet. */
function planEntries({ key, words, holders }: Member, supplier: Supplier, name: string, waits: boolean): Task[] {
  return holders.flatMap((holder) =>
    listEntries(holder).flatMap(([list, { members = [] }]) =>
      members.flatMap((entry): Task[] => {
        const path = entry.name.split('.');
        const last = path.pop() ?? '';
        const isRead =
          normaliseName(last) === normaliseName(key) && path.slice(1).every((each) => words.has(normaliseName(each)));
        if (!isRead || !list.add) return [];
        const relation = getRelation(holder);
        const reason = `${entry.name} is in ${list.label} of ${relation.name}.`;
        const fields = [supplier.field.name];
        const task = {
          relation,
          place: entry.place,
          role: 'describes' as const,
          name: entry.name,
          reason,
          list,
          fields,
        };
        if (waits) return [{ ...task, state: 'open', needs: 'waits', edits: [] }];
        const form = { ...supplier.getForm(holder), name: [...path, spellKey(name, last)].join('.') };
        const addition = list.add([form], entry.name);
        if ('refusal' in addition)
          return [{ ...task, state: 'open', needs: 'edit', reason: addition.refusal, edits: [] }];
        return addition.edits.length ? [{ ...task, state: 'edit', edits: addition.edits }] : [];
      }),
    ),
  );
}

/** The keys by which the precedent and a new field are taken out of a record. */
export interface MemberKeys {
  like: string;
  added: string;
}

export interface MemberPlan {
  tasks: Task[];
  keys?: MemberKeys;
  /** The records that have gained the field as a member, and those members where they are columns. */
  holders: Column[];
}

function planMember(supplier: Supplier, column: Column, member: Member): MemberPlan[] {
  const { route, field, counterparts } = supplier;
  const { name, expression } = supplier.getForm(column);
  const counterpart = counterparts.find(column);
  // A field that gets its value in another way asks nothing of the record.
  const added = counterpart && findMember(route.flow, counterpart);
  const isMember = counterpart
    ? added?.holders[0] === member.holders[0]
    : !expression && !field.startsAtEntity && route.entity.some((each) => !counterparts.find(each));
  if (!isMember) return [];
  const key = normaliseName(counterpart?.name ?? name);
  const declarations = listDeclarations(route.flow, member);
  const lacking = declarations.filter(({ names }) => !names.has(key));
  const open = lacking.map(({ holder, place }): Task => {
    const reason = `${member.key} is a member of ${formatColumn(holder)}. Add ${name} beside it.`;
    const site = {
      relation: getRelation(holder),
      place,
      role: holder.item ? ('fills' as const) : ('declares' as const),
    };
    return { ...site, name: member.key, reason, state: 'open', needs: 'edit', fields: [field.name], edits: [] };
  });
  const own = declarations.flatMap(({ columns = [] }) => columns.filter((each) => normaliseName(each.name) === key));
  const holders = counterpart && !lacking.length ? [...member.holders, ...own] : [];
  const tasks = [...open, ...planEntries(member, supplier, counterpart?.name ?? name, open.length > 0)];
  return [{ tasks, holders, keys: added && { like: member.key, added: added.key } }];
}

export function planMembers(supplier: Supplier): MemberPlan[] {
  const { flow, upstream } = supplier.route;
  return [...upstream].flatMap((column) => {
    const member = supplier.listFeeds(column).length ? undefined : findMember(flow, column);
    return member ? planMember(supplier, column, member) : [];
  });
}
