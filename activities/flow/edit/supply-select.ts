/** Gives a select the new field: by an item beside the precedent's, or by leaving it to `*`. */
import { type Column, formatColumn, isOpen, knownColumns, type SelectStep } from '../graph/nodes.js';
import { type Feed, isSameWay, listFeeds } from '../questions/feeds.js';
import { keepsGrain } from '../questions/grain.js';
import { getRelation } from '../questions/route.js';
import { copies } from '../questions/walk.js';
import { findPiece } from '../source/pieces.js';
import { readStatement } from '../sql/read-statement.js';
import type { Item } from '../sql/syntax.js';
import { readKeyword } from '../sql/tokens.js';
import { findOwnKey, sliceText, spellQualifier } from './item.js';
import { findTokens } from './layout.js';
import { findLackingRecord, spellKey } from './members.js';
import { type PlannedColumn, Stop } from './needs.js';
import type { Supplier } from './supplier.js';

/** An expression that is one SQL value, and nothing else. */
function isSqlValue(expression: string, { owner }: SelectStep): boolean {
  if (/;|--|\/\*|\{[{%#]|\$\{|[#\r\n]/.test(expression)) return false;
  const [write, ...more] = readStatement(`select ${expression}`, owner.statement.dialect).writes;
  if (write?.query.kind !== 'select' || more.length) return false;
  const { items, sources, conditions } = write.query;
  return items.length === 1 && !items[0]?.alias && !items[0]?.star && !sources.length && !conditions.length;
}

function compute(supplier: Supplier, column: Column, step: SelectStep): PlannedColumn {
  const { name, expression } = supplier.getForm(column);
  if (expression && column.item && isSqlValue(expression, step))
    return supplier.share(column, [expression], () => supplier.insert(step, column, { name, expression }));
  const how = expression
    ? `computed here: ${expression}`
    : `given its value here, as ${column.name || supplier.route.like} is`;
  throw new Stop(column, 'edit', `${name} has to be ${how.replace(/\.?$/, '.')}`);
}

/** Where the precedent is born. Only a key of a document says how its like would be. */
function extract(supplier: Supplier, column: Column, step: SelectStep): PlannedColumn {
  const { name, expression } = supplier.getForm(column);
  const key = findOwnKey(step, column);
  if (!key || expression) return compute(supplier, column, step);
  const record = findLackingRecord(supplier.route.flow, column, name);
  if (record)
    throw new Stop(column, 'waits', `${column.name} is taken from ${formatColumn(record)}, which has no ${name} yet.`);
  return supplier.insert(step, column, { name, extracts: spellKey(name, sliceText(step.owner, key)) });
}

/** The `*` that takes along a new column of a feed's source. A template's loop over its columns is one, and no item. */
function findStar({ node }: SelectStep, column: Column, { source }: Feed, name: string): Item | undefined {
  const isSame = (a: string, b: string | undefined) => a.toLowerCase() === b?.toLowerCase();
  return [column.item as Item, ...node.items].find(
    ({ star }) =>
      star &&
      source &&
      (!star.qualifier || isSame(star.qualifier.text, source.alias?.text)) &&
      ![...star.except, ...star.rename.map(([from]) => from)].some(({ text }) => isSame(text, name)),
  );
}

/** The last of a select's columns that stands before where `*` puts a new one. */
function findPlaceInStar({ shape, node }: SelectStep, star: Item, feed: Feed, after: Column) {
  const { columns } = feed.from.shape;
  const before = new Set(columns.slice(0, columns.indexOf(after) + 1).map(({ key }) => key));
  const isOwn = ({ item }: Column) => item === star || star.star?.replace.includes(item as Item);
  const isBefore = (own: Column) =>
    own.item === star
      ? listFeeds(own, copies).some((each) => isSameWay(each, feed) && before.has(each.from.key))
      : before.has(own.key);
  const earlier = node.items.slice(0, node.items.indexOf(star));
  return (
    shape.columns.findLast((own) => isOwn(own) && isBefore(own)) ??
    shape.columns.findLast(({ item }) => earlier.includes(item as Item))
  );
}

/** A macro that lists another relation's columns under other names will list the new one too. */
function isListedByMacro({ owner }: SelectStep, { reference }: Feed): boolean {
  const last = reference?.parts.at(-1);
  const piece = last && findPiece(owner.sql, Math.floor((last.start + last.end) / 2));
  return piece?.kind === 'computed' && owner.definition.query?.withColumns !== undefined;
}

function refuseGrain(supplier: Supplier, column: Column, step: SelectStep, feed: Feed): void {
  if (!step.keys || keepsGrain(supplier.route.flow, step, feed)) return;
  const does = step.node.groups ? 'groups by' : 'is distinct on';
  const fact = `${getRelation(column).name} ${does} ${column.name} and on no declared key of ${getRelation(supplier.findOrigin(column)).name}`;
  const risk = `${supplier.getForm(column).name} could split its rows`;
  throw new Stop(column, 'judgement', `${fact}, so ${risk}. Add it only if it cannot.`);
}

const HIDES = /^(\w*(HASH|MASK|CRYPT|REDACT|ANONYM)\w*|MD5\w*|SHA\d*(_\w+)?)$/;

/** A plain copy beside a value that is hashed or masked could give away what the query is there to hide. */
function refuseExposure(supplier: Supplier, column: Column, step: SelectStep): void {
  const item = column.item as Item;
  const whole = step.node.items.find((each) => each === item || each.star?.replace.includes(item));
  const tokens = (whole && !item.star && !item.expression.plain && findTokens(step, whole)) || [];
  const call = tokens.find((token, at) => HIDES.test(readKeyword(token)) && tokens[at + 1]?.type === 'L_PAREN');
  if (!call) return;
  const reason = `${column.name} is hidden by ${call.text} here. Decide whether ${supplier.getForm(column).name} is to be too.`;
  throw new Stop(column, 'judgement', reason);
}

/** Stops where a plain copy of the precedent's item would be a guess. */
function refuseGuess(supplier: Supplier, column: Column, step: SelectStep, feed: Feed): void {
  const { name } = supplier.getForm(column);
  const { star, expression } = column.item as Item;
  const { definition, relation } = step.owner;
  if (
    !star &&
    !expression.plain &&
    (expression.aggregates || expression.subqueries.length || column.inputs.length > 1)
  ) {
    const how = expression.aggregates ? 'aggregated' : 'combined with other columns';
    throw new Stop(column, 'judgement', `${column.name} is ${how} here. Decide how ${name} is to be.`);
  }
  refuseGrain(supplier, column, step, feed);
  if (definition.inProgram && relation.kind === 'query') {
    const reason = `A program takes ${column.name} from this query. Decide whether it needs ${name} too.`;
    throw new Stop(column, 'judgement', reason);
  }
}

/** Nothing lists an outside table's columns. In a join, it is taken to have the field only if nothing speaks against that. */
function refuseWrongSide(column: Column, step: SelectStep, feed: Feed, name: string): void {
  const { shape } = feed.from;
  const isOutside = isOpen(shape) && shape.relation?.definitions.every(({ query }) => !query);
  if (!isOutside || step.sources.length < 2) return;
  const holder = step.sources.find((other) => other !== feed.source && other.shape.named.has(name.toLowerCase()));
  if (!holder && column.key === feed.from.key) return;
  const doubt = holder ? `${holder.alias?.text ?? 'another table'} has one` : 'nothing shows that it has one';
  const reason = `${column.name} comes from ${formatColumn(feed.from)} in a join. Decide where ${name} comes from: ${doubt}.`;
  throw new Stop(column, 'judgement', reason);
}

/** A name needs its source's where the precedent has none and another source may have that name too. */
function findQualifier(supplier: Supplier, step: SelectStep, { source, reference }: Feed, name: string) {
  if (!source?.alias || (reference && reference.parts.length > 1)) return undefined;
  const mayClash = step.sources.some(
    (other) =>
      other !== source &&
      (isOpen(other.shape) ||
        other.shape.named.has(name.toLowerCase()) ||
        knownColumns(other.shape).some((each) => supplier.isCarried(each))),
  );
  return mayClash ? spellQualifier(step.owner, source.alias) : undefined;
}

export function supplySelect(supplier: Supplier, column: Column, step: SelectStep): PlannedColumn {
  const { route, field } = supplier;
  const form = supplier.getForm(column);
  const isInEntity = route.entity.some((each) => getRelation(each) === step.owner.relation);
  if (field.startsAtEntity && isInEntity && route.upstream.has(column)) return compute(supplier, column, step);
  const feeds = supplier.listFeeds(column);
  const [counterpart] = feeds.map(({ from }) => supplier.take(from, column));
  const [feed] = feeds;
  if (!feed || !counterpart) return extract(supplier, column, step);
  if (!column.item) {
    const reason = `${column.name} passes a pivot here, so ${form.name} could change its rows.`;
    throw new Stop(column, 'judgement', `${reason} Add it only if it cannot.`);
  }
  const isOutput = step.owner.steps.some((each) => each.kind === 'write' && each.from === column.shape);
  if (isOutput && form.expression) return compute(supplier, column, step);
  refuseExposure(supplier, column, step);
  const isRenamed = isOutput && form.name !== supplier.formBefore(column).name;
  const reads = { name: counterpart.name, qualifier: findQualifier(supplier, step, feed, counterpart.name) };
  const star = isRenamed ? undefined : findStar(step, column, feed, counterpart.name);
  if (star) {
    if (counterpart.after) refuseGrain(supplier, column, step, feed);
    const after = counterpart.after && (findPlaceInStar(step, star, feed, counterpart.after) ?? column);
    return supplier.share(column, [counterpart, feed.source], () =>
      supplier.gain({ name: counterpart.name, column, after, key: reads }),
    );
  }
  refuseGuess(supplier, column, step, feed);
  refuseWrongSide(column, step, feed, counterpart.name);
  const name = isRenamed ? form.name : supplier.chooseName(column, { from: feed.from, counterpart });
  if (isListedByMacro(step, feed)) return supplier.gain({ name, column, after: column });
  return supplier.share(column, [counterpart, feed.source, name], () => supplier.insert(step, column, { name, reads }));
}
