/** What the macros that come with SQLMesh do to columns. Those that steer the rendering are in `macros.ts`. */
import { concat, plain, type Text } from '../../jinja/text.js';
import { byName } from '../../jinja/values.js';
import { listItems, unquote } from './syntax.js';

export interface MacroCall {
  /** With their own macros expanded. */
  args: Text[];
  named: Map<string, Text>;
  test(condition: Text): boolean;
  /** A table's columns, once the flow knows all of them. */
  listColumns(table: Text): string[] | undefined;
  /** SQL that stands for what cannot be known. */
  giveUp(cause: string): Text;
}

const NOTHING = plain('');
const take = ({ args, named }: MacroCall, index: number, name: string) => named.get(name) ?? args[index];
const takeWord = (call: MacroCall, index: number, name: string) => unquote(take(call, index, name) ?? NOTHING).value;
const bracket = (text: Text) => concat(['(', text, ')']);
const compute = ({ args }: MacroCall) => concat(['computed(', concat(args.flatMap(listItems), ', '), ')']);

function star(call: MacroCall): Text {
  const table = take(call, 0, 'relation') ?? NOTHING;
  const qualifier = takeWord(call, 1, 'alias') || table.value.split('.').at(-1);
  const excluded = listItems(call.named.get('except_') ?? take(call, 2, 'exclude'));
  const [prefix, suffix] = [takeWord(call, 3, 'prefix'), takeWord(call, 4, 'suffix')];
  if (!prefix && !suffix)
    return concat([`${qualifier}.*`, ...(excluded.length ? [' except (', concat(excluded, ', '), ')'] : [])]);
  const skipped = new Set(excluded.map((each) => unquote(each).value.toLowerCase()));
  const kept = call.listColumns(table)?.filter((name) => !skipped.has(name.toLowerCase()));
  if (!kept) return call.giveUp(`@STAR renames the columns of ${table.value}, which are not all known`);
  return concat(
    kept.map((name) => `${qualifier}.${name} as ${prefix}${name}${suffix}`),
    ', ',
  );
}

/** It keeps the columns that all its tables have. */
function union(call: MacroCall): Text {
  const [first = NOTHING] = call.args;
  const hasCondition = first.gap || /^(true|false)$|[=<>]/i.test(first.value);
  const rest = call.args.slice(Number(Boolean(hasCondition)));
  const tables = rest.filter(({ value }) => !value.startsWith("'"));
  const arms = hasCondition && !call.test(first) ? tables.slice(0, 1) : tables;
  const lists = tables.map((table) => call.listColumns(table));
  const common = lists.includes(undefined)
    ? undefined
    : lists[0]?.filter((name) => lists.every((list) => list?.includes(name)));
  const operator = /^'distinct'$/i.test(rest[0]?.value ?? '') ? 'union distinct' : 'union all';
  const selects = arms.map((table) => concat([`select ${common?.join(', ') ?? '*'} from `, table]));
  return concat(selects, ` ${operator} ${common ? '' : 'by name '}`);
}

function pivot(call: MacroCall): Text {
  const [prefix, suffix] = [takeWord(call, 5, 'prefix'), takeWord(call, 6, 'suffix')];
  const [column, then] = [take(call, 0, 'column') ?? NOTHING, take(call, 7, 'then_value') ?? plain('1')].map(unquote);
  const items = listItems(take(call, 1, 'values')).map((value) => {
    const name = `${prefix}${unquote(value).value}${suffix}`.replace(/[^\p{L}\d_]/gu, '_').replace(/^(?=\d)/, '_');
    return concat(['sum(case when ', column ?? '', ' = ', value, ' then ', then ?? '', ` end) as ${name}`]);
  });
  return concat(items, ', ');
}

function deduplicate(call: MacroCall): Text {
  const [keys, order] = [take(call, 1, 'partition_by'), take(call, 2, 'order_by')].map((list) =>
    concat(listItems(list).map(unquote), ', '),
  );
  const window = concat(['row_number() over (partition by ', keys ?? '', ' order by ', order ?? '', ')']);
  return concat(['select * from ', take(call, 0, 'relation') ?? '', ' qualify ', window, ' = 1']);
}

const connect =
  (word: string) =>
  ({ args }: MacroCall) => {
    const conditions = args.filter(({ value }) => !/^(null)?$/i.test(value));
    return conditions.length ? concat(conditions.map(bracket), ` ${word} `) : plain('true');
  };

export const BUILTIN_MACROS = byName<(call: MacroCall) => Text>({
  star,
  union,
  pivot,
  deduplicate,
  and: connect('and'),
  or: connect('or'),
  generate_surrogate_key: (call) => concat(['md5(', compute(call), ')']),
  safe_add: compute,
  safe_sub: compute,
  safe_div: compute,
  haversine_distance: compute,
  date_spine: (call) => plain(`select current_date as date_${takeWord(call, 0, 'datepart').replace(/\W/g, '')}`),
  resolve_template: () => plain("''"),
  eval: ({ args }) => args[0] ?? NOTHING,
  sql: ({ args }) => unquote(args[0] ?? NOTHING),
});
