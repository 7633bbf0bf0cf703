/** Writes new items into a select, and keeps its `GROUP BY` and its positions in step. */
import type { Flow } from '../graph/flow.js';
import type { Column, SelectStep } from '../graph/nodes.js';
import { findPiece } from '../source/pieces.js';
import type { Edit } from '../source/place.js';
import type { Token } from '../sql/parser.js';
import type { Item } from '../sql/syntax.js';
import { measureTokens, readKeyword, splitList } from '../sql/tokens.js';
import { renaming } from './item.js';
import { findLayout, findTokens } from './layout.js';
import type { PlannedColumn } from './needs.js';
import { type Copy, type IsShared, insertItems, joinEdits, replaceText } from './source.js';

function addItems(flow: Flow, step: SelectStep, gains: PlannedColumn[], isShared: IsShared): Edit[] | undefined {
  const written = gains.filter(({ item }) => item);
  const parts = [...new Set(written.map(({ after }) => after?.item as Item))].map((after) => {
    const whole = step.node.items.find((each) => each === after || each.star?.replace.includes(after));
    const tokens = findTokens(step, whole as Item);
    const items = written.filter((each) => each.after?.item === after).flatMap(({ item }) => item ?? []);
    return tokens && insertItems(flow, step.owner, measureTokens(tokens), items, isShared);
  });
  return joinEdits(parts);
}

/** Where `GROUP BY` names the precedent, by its alias or by what it reads. */
function addKeys(flow: Flow, step: SelectStep, gains: PlannedColumn[], isShared: IsShared): Edit[] | undefined {
  const { owner, node, logic } = step;
  const groups = Array.isArray(node.groups) ? node.groups : [];
  const keyed = gains.filter(({ key }) => key);
  const parts = [...new Set(keyed.map(({ column }) => column))].map((column) => {
    const meant = [column, ...column.inputs.map(({ from }) => from)];
    const reference = groups
      .flatMap((key) => (typeof key === 'number' ? [] : key.references))
      .find((each) => logic.some((input) => input.reference === each && meant.includes(input.from)));
    const last = reference?.parts.at(-1);
    const tokens = findLayout(owner, node)
      ?.clauses.get('GROUP')
      ?.find((each) => each.some(({ start }) => start === last?.start));
    if (!reference || !last || !tokens) return [];
    // A key inside ROLLUP or CUBE stands for several groupings, and a plain one beside it would change them.
    if (/^(rollup|cube|grouping)$/i.test(tokens[0]?.text ?? '')) return undefined;
    const copies = keyed
      .filter((each) => each.column === column)
      .map(({ key, name }): Copy => {
        const qualifier = reference.parts.length === 1 ? key?.qualifier : undefined;
        return { of: reference, changes: [renaming(owner, last, key?.name ?? name, qualifier)] };
      });
    return insertItems(flow, owner, measureTokens(tokens), copies, isShared);
  });
  return joinEdits(parts);
}

/** The positions that a clause is to have, once new columns have come between. */
function shiftPositions({ shape }: SelectStep, gains: PlannedColumn[], old: number[], isGroup: boolean): number[] {
  const findPosition = (column: Column | undefined) => shape.columns.indexOf(column as Column) + 1;
  const sorted = gains
    .filter(({ after }) => findPosition(after))
    .sort((a, b) => findPosition(a.after) - findPosition(b.after));
  const shifted = old.map((position) => position + sorted.filter(({ after }) => findPosition(after) < position).length);
  if (!isGroup) return shifted;
  const added = sorted.flatMap(({ column, after }, index) =>
    old.includes(findPosition(column)) ? findPosition(after) + index + 1 : [],
  );
  return [...shifted, ...added].sort((a, b) => a - b);
}

/** A macro that counts from 1 is given its new count. */
export function raiseCount(
  flow: Flow,
  { owner }: SelectStep,
  positions: Token[],
  wanted: number[],
): Edit[] | undefined {
  const count = findPiece(owner.sql, measureTokens(positions).end - 1)?.place;
  const isCount = count && flow.readText(count).slice(count.start, count.end) === String(positions.length);
  const countsUp = wanted.every((each, index) => each === index + 1);
  return isCount && countsUp ? [{ ...count, text: String(wanted.length) }] : undefined;
}

export type Clause = 'GROUP' | 'ORDER' | 'DISTINCT';

function listEntries({ owner, node }: SelectStep, clause: Clause): Token[][] {
  const layout = findLayout(owner, node);
  if (clause !== 'DISTINCT') return layout?.clauses.get(clause) ?? [];
  const first = layout?.items[0] ?? [];
  return first.slice(0, 2).map(readKeyword).join(' ') === 'DISTINCT ON' ? splitList(first, 3) : [];
}

export const listPositions = (step: SelectStep, clause: Clause) =>
  listEntries(step, clause)
    .filter(([first, second]) => first?.type === 'NUMBER' && !/^\W/.test(second?.text ?? ''))
    .map(([first]) => first as Token);

/** `GROUP BY 1, 2`, `ORDER BY 3` and `DISTINCT ON (1)`. */
function renumber(flow: Flow, step: SelectStep, clause: Clause, gains: PlannedColumn[]): Edit[] | undefined {
  const { owner } = step;
  const positions = listPositions(step, clause);
  const old = positions.map(({ text }) => Number(text));
  const wanted = shiftPositions(step, gains, old, clause === 'GROUP');
  const gap = positions.length > 1 && owner.sql.text[(positions.at(-1) as Token).start - 1] === ',' ? ',' : ', ';
  const parts = positions.map((token, index) => {
    const text = wanted.slice(index, index === positions.length - 1 ? undefined : index + 1).join(gap);
    return text === token.text ? [] : replaceText(owner, token, text);
  });
  return joinEdits(parts) ?? raiseCount(flow, step, positions, wanted);
}

/** Nothing if some part of it has no place in a file. */
export function editSelect(
  flow: Flow,
  step: SelectStep,
  gains: PlannedColumn[],
  isShared: IsShared,
): Edit[] | undefined {
  return joinEdits([
    addItems(flow, step, gains, isShared),
    addKeys(flow, step, gains, isShared),
    renumber(flow, step, 'GROUP', gains),
    renumber(flow, step, 'ORDER', gains),
    renumber(flow, step, 'DISTINCT', gains),
  ]);
}
