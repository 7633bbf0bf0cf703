/** Renames and removes parts of a query, in the files that it was rendered from. Each gives nothing where no file has a place. */
import { keyword, spell } from '../edit/item.js';
import { findLayout, findTokens } from '../edit/layout.js';
import { type Clause, listPositions, raiseCount } from '../edit/select.js';
import { findItemPlace, joinEdits, replaceText } from '../edit/source.js';
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import type { Column, Resolved, SelectStep, Step } from '../graph/nodes.js';
import { findPiece, findWritten } from '../source/pieces.js';
import { type Edit, makeInsertion, makePlace, type Span } from '../source/place.js';
import { removeItem } from '../source/removal.js';
import type { Item, Name } from '../sql/syntax.js';
import { measureTokens } from '../sql/tokens.js';
import { leaveOpen, makeTask, type Spot } from './reshaping.js';

type Edits = Edit[] | undefined;

export const isInPackage = ({ path }: { path: string }) => /(^|\/)dbt_(packages|modules)\//.test(path);

export function makeQueryTask({ owner }: Step, spot: Spot, reason: string, edits: Edits): Task {
  if (!edits || edits.some(isInPackage))
    return leaveOpen(
      spot,
      `${reason} It is put together by a template or a program, and no file has a place for the edit.`,
    );
  // A program's own quotes and escapes are not known here.
  if (owner.definition.inProgram && edits.some(({ text }) => /["'`\\%{}$\n]/.test(text)))
    return leaveOpen(spot, `${reason} The edit would need the program's own escapes.`);
  return { ...makeTask(spot, reason, { edits }), definition: owner.definition };
}

/** Where it is SQL, or where a string of the template has it once. */
export function replaceName(flow: Flow, owner: Resolved, name: Name, to: string): Edits {
  const text = spell(owner, to, name);
  const written = replaceText(owner, name, text);
  const piece = findPiece(owner.sql, Math.floor((name.start + name.end) / 2));
  if (written || piece?.kind !== 'literal') return written;
  const { place } = piece;
  const words = [
    ...flow
      .readText(place)
      .slice(place.start, place.end)
      .matchAll(/[\p{L}\d_$]+/gu),
  ];
  const [only, ...others] = words.filter(([word]) => word.toLowerCase() === name.text.toLowerCase());
  const isQuoted = name.end - name.start > name.text.length;
  if (!only || others.length || (!isQuoted && text.length > to.length)) return undefined;
  const start = place.start + only.index;
  return [{ ...makePlace(place, start, start + only[0].length), text: isQuoted ? text.slice(1, -1) : text }];
}

export const findItemSpan = (step: SelectStep, item: Item): Span | undefined => {
  const tokens = step.node.form === 'select' ? findTokens(step, item) : undefined;
  return tokens && measureTokens(tokens);
};

/** Where an item stands, if the tags that it begins or ends with give nothing else. */
export function locateWhole({ sql }: Resolved, span: Span) {
  const [first, last] = [findPiece(sql, span.start), findPiece(sql, span.end - 1)];
  if (last?.kind === 'text' || !last?.tag || first?.tag?.start !== last.tag.start) return findItemPlace(sql, span);
  const own = sql.pieces.filter(({ tag }) => tag?.start === last.tag?.start);
  const end = sql.pieces[sql.pieces.indexOf(own.at(-1) ?? last) + 1]?.at;
  return (sql.text.slice(own[0]?.at, span.start) + sql.text.slice(span.end, end)).trim() ? undefined : last.tag;
}

export const spellAlias = (owner: Resolved, name: string, like: Span | undefined) =>
  ` ${keyword(owner, 'AS')} ${spell(owner, name, like)}`;

/** Gives an item that has no alias one. */
export function addAlias(step: SelectStep, { item }: Column, name: string): Edits {
  const span = item && findItemSpan(step, item);
  const place = span && locateWhole(step.owner, span);
  return place && [makeInsertion(place, place.end, spellAlias(step.owner, name, item?.expression.plain?.parts.at(-1)))];
}

/** An entry of a list in SQL or, where a loop makes the entries, the element that it is made from. */
export function removeFromList(flow: Flow, owner: Resolved, span: Span): Edits {
  const { sql } = owner;
  const inner = sql.pieces.filter(
    ({ at }, index) => at < span.end && (sql.pieces[index + 1]?.at ?? span.end) > span.start,
  );
  const whole = locateWhole(owner, span);
  const elements = inner.flatMap(({ element }) => element ?? []);
  // A list that is written inside the entry is an argument of it.
  const element = elements.findLast(
    (each) => each.path !== whole?.path || each.start < whole.start || each.end > whole.end,
  );
  const place = element ?? whole;
  if (!place) return undefined;
  const comma = sql.text.lastIndexOf(',', span.start);
  const separator = element || comma < 0 ? undefined : findWritten(sql, { start: comma, end: comma + 1 });
  const text = flow.readText(place);
  return (separator?.path === place.path && removeItem(text, place, separator.start)) || removeItem(text, place);
}

/** Neighbours go as one, since they would otherwise both take the comma between them. */
export function removeItems(flow: Flow, step: SelectStep, items: Item[]): Edits {
  const runs: (Span | undefined)[] = [];
  for (const [index, item] of step.node.items.entries()) {
    if (!items.includes(item)) continue;
    const span = findItemSpan(step, item);
    const before = items.includes(step.node.items[index - 1] as Item) && runs.pop();
    runs.push(before === false ? span : before && span && { start: before.start, end: span.end });
  }
  return joinEdits(runs.map((span) => span && removeFromList(flow, step.owner, span)));
}

/** `GROUP BY 1, 2`, `ORDER BY 3` and `DISTINCT ON (1)`, once some columns have gone. */
export function closePositions(flow: Flow, step: SelectStep, isGone: (column: Column) => boolean): Edits {
  const gone = step.shape.columns.flatMap((column, index) => (isGone(column) ? index + 1 : []));
  const clauses: Clause[] = findLayout(step.owner, step.node) ? ['GROUP', 'ORDER', 'DISTINCT'] : [];
  return joinEdits(
    clauses.map((clause) => {
      const positions = listPositions(step, clause);
      const kept = positions.map(({ text }) => Number(text)).filter((position) => !gone.includes(position));
      const wanted = kept.map((position) => position - gone.filter((each) => each < position).length);
      const parts = positions.map((token, index) => {
        if (index >= wanted.length) return removeFromList(flow, step.owner, token);
        return String(wanted[index]) === token.text ? [] : replaceText(step.owner, token, String(wanted[index]));
      });
      return joinEdits(parts) ?? raiseCount(flow, step, positions, wanted);
    }),
  );
}
