/** Proves that a query's record has gained new fields as members, and is otherwise packed as it was. */
import { findItemTokens, type MemberKeys } from '../edit/members.js';
import type { Flow } from '../graph/flow.js';
import type { Column } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { copies, walkUp } from '../questions/walk.js';
import type { Token } from '../sql/parser.js';
import { PACKS } from '../sql/read-expression.js';
import { listOutermost, readKeyword, splitList } from '../sql/tokens.js';
import type { Comparison } from './comparison.js';

interface Member {
  key: Token | undefined;
  value: Token[];
}

const print = (tokens: (Token | undefined)[]) => JSON.stringify(tokens.map((token) => [token?.type, token?.text]));
const printMembers = (members: Member[]) => String(members.map(({ key, value }) => print([key, ...value])));

/** As in `'key', value`, `'key': value`, `value as key` or a bare column. */
function listMembers(tokens: Token[], from: number): Member[] {
  const items = splitList(tokens, from);
  if (items[0]?.length === 1 && items[0][0]?.type === 'STRING')
    return items.flatMap((item, at) =>
      at % 2 ? [] : { key: item[0], value: [...item.slice(1), ...(items[at + 1] ?? [])] },
    );
  return items.map((item) => {
    if (/^(:|:=|=>|VALUE)$/.test(readKeyword(item[1]))) return { key: item[0], value: item.slice(2) };
    return { key: item.at(-1), value: readKeyword(item.at(-2)) === 'AS' ? item.slice(0, -2) : item };
  });
}

const hasKey = ({ key }: Member, name: string) =>
  key?.type === 'STRING' ? key.text === name : key?.text.toLowerCase() === name.toLowerCase();

/** Its value is a column of its own name, and nothing more. */
const isPlain = ({ key, value }: Member) =>
  value.every(({ type }, at) => (at % 2 ? type === 'DOT' : type !== 'STRING')) &&
  normaliseName(value.at(-1)?.text ?? '') === normaliseName(key?.text ?? '');

/** The tokens differ only in one record that has the precedent, and there only by a plain member for each new key. */
function hasMoreMembers(old: Token[], now: Token[], keys: MemberKeys[]): boolean {
  return now.some((token, at) => {
    if (token.type !== 'L_BRACE' && !(token.type === 'L_PAREN' && PACKS.test(now[at - 1]?.text ?? ''))) return false;
    const printAround = (tokens: Token[]) =>
      print([...tokens.slice(0, at + 1), ...tokens.slice(([...listOutermost(tokens, at + 1)].at(-1) ?? at) + 1)]);
    const [before, after] = [listMembers(old, at + 1), listMembers(now, at + 1)];
    const gained = keys
      .filter(
        ({ like, added }) => before.some((each) => hasKey(each, like)) && !before.some((each) => hasKey(each, added)),
      )
      .flatMap(({ added }) => after.find((each) => hasKey(each, added) && isPlain(each)) ?? []);
    const kept = after.filter((each) => !gained.includes(each));
    return gained.length > 0 && printAround(old) === printAround(now) && printMembers(kept) === printMembers(before);
  });
}

function findPacking(flow: Flow, column: Column): Column | undefined {
  const inner = [...walkUp(flow, [column], (input, own) => copies(input, own) && !input.from.shape.relation)];
  const [made, ...others] = inner.filter(
    ({ inputs }) => !inputs.length || inputs.some(({ edge }) => edge !== 'copies'),
  );
  return made?.item?.expression.packs && !others.length ? made : undefined;
}

export function packsMore({ base, change, printOld, printNew, memberKeys }: Comparison, old: Column, now: Column) {
  const [was, is] = [findPacking(base, old), findPacking(change, now)];
  if (!was || !is || !hasMoreMembers(findItemTokens(was), findItemTokens(is), memberKeys)) return false;
  const packed = new Set(printNew.inputs(is));
  return printOld.inputs(was).every((each) => packed.has(each));
}
