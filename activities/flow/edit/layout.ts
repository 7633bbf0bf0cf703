/** Finds the tokens of a select and of its items. */
import type { Resolved, SelectStep } from '../graph/nodes.js';
import { type Token, tokenizeSql } from '../sql/parser.js';
import type { Item, Select } from '../sql/syntax.js';
import { layOutSelects, listOutermost, readKeyword, type SelectLayout } from '../sql/tokens.js';

const layouts = new WeakMap<Resolved, { tokens: Token[]; selects: SelectLayout[] }>();

function layOut(owner: Resolved) {
  const known = layouts.get(owner);
  if (known) return known;
  const tokens = tokenizeSql(owner.sql.text, owner.statement.dialect) ?? [];
  layouts.set(owner, { tokens, selects: layOutSelects(tokens) });
  return layouts.get(owner) as { tokens: Token[]; selects: SelectLayout[] };
}

export const listTokens = (owner: Resolved) => layOut(owner).tokens;

/** An arm that names nothing, as in `UNION SELECT 1, NULL`, is the select that follows the arm before it. */
export function findLayout(owner: Resolved, node: Select): SelectLayout | undefined {
  const { selects } = layOut(owner);
  const { anchor = -1 } = node;
  const arms = owner.steps.flatMap((step) =>
    step.kind === 'set' && step.node.arms.includes(node) ? step.node.arms : [],
  );
  const before = anchor < 0 ? arms[arms.indexOf(node) - 1] : undefined;
  const end = before?.kind === 'select' ? findLayout(owner, before)?.end : undefined;
  const layout =
    selects.findLast(({ start, end: last }) => start <= anchor && anchor < last) ??
    selects.find(({ start }) => end && start >= end);
  return layout?.items.length === node.items.length ? layout : undefined;
}

/** An item's tokens, less what stands between `SELECT` and the first. */
export function findTokens({ owner, node }: SelectStep, item: Item): Token[] | undefined {
  if (node.form === 'select') {
    const tokens = findLayout(owner, node)?.items[node.items.indexOf(item)];
    const words = tokens ? [...listOutermost(tokens, 0)] : [];
    const lead = words.map((index) => readKeyword(tokens?.[index])).join(' ');
    const skipped =
      /^(?:(?:DISTINCT ON \( \)|DISTINCT|ALL|TOP (?:\d+|\( \))|AS (?:STRUCT|VALUE)) )*/.exec(lead)?.[0] ?? '';
    return tokens?.slice(words[skipped.split(' ').length - 1]);
  }
  const { plain, isCast } = item.expression;
  const { tokens } = layOut(owner);
  let first = tokens.findIndex(({ start }) => start === (item.alias ?? plain)?.start);
  while (tokens[first - 1]?.type === 'DOT') first -= 2;
  return plain && !isCast && first >= 0
    ? tokens.slice(first, tokens.findIndex(({ end }) => end === plain.end) + 1)
    : undefined;
}
