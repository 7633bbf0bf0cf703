/** What a Python job says beside the SQL in its strings: the tables that its names stand for, and where a result goes. */
import { listParts, parseFile } from '../../../syntax/trees/parse.js';
import { holds, type Node } from '../../../syntax/trees/tree.js';
import { pushTo } from '../../graph/catalog.js';
import type { TextFile } from '../../source/place.js';

export interface Job {
  /** The table that `{NAME}` or `{{ params.name }}`, at an offset, stands for. */
  findTable(written: string, offset: number): string | undefined;
  /** The head of the statement that stores the result of the query at an offset. */
  findHead(offset: number): string | undefined;
}

/** Spark's methods that name a DataFrame, each with the statement that does the same. */
const SINKS = new Map([
  ['createOrReplaceTempView', 'create temporary view % as '],
  ['createTempView', 'create temporary view % as '],
  ['saveAsTable', 'create table % as '],
  ['insertInto', 'insert into % '],
]);

/** Its methods that leave a DataFrame's columns as they are. */
const KEEPS_COLUMNS = /^(write|mode|format|options?|partitionBy|bucketBy|sortBy|cache|persist|repartition|coalesce)$/;

const NO_JOB: Job = { findTable: () => undefined, findHead: () => undefined };

export function readJob({ path, text }: TextFile): Job {
  const parsed = path.endsWith('.py') ? parseFile(path, text) : undefined;
  if (!parsed) return NO_JOB;
  const quote = (node: Node | undefined) => (node ? text.slice(node.start, node.end) : '');
  // A name that is bound twice, or that a function takes, may have any value.
  const bindings = new Map<string, (Node | undefined)[]>();
  for (const node of parsed.find(['assignment', 'augmented_assignment', 'for_statement', 'for_in_clause']))
    for (const name of quote(node.field('left')).match(/[\w.]+/g) ?? [])
      pushTo(
        bindings,
        name,
        node.kind === 'assignment' && name === quote(node.field('left')) ? node.field('right') : undefined,
      );
  for (const node of parsed.find(['parameters', 'lambda_parameters']).flatMap(listParts))
    pushTo(bindings, /\w+/.exec(quote(node))?.[0] ?? '', undefined);
  const lookUp = (name: string) => (bindings.get(name)?.length === 1 ? bindings.get(name)?.[0] : undefined);
  const follow = (node: Node | undefined) => (node?.kind === 'identifier' ? lookUp(quote(node)) : node);
  const readName = (node: Node | undefined) => /^(['"])([\w.]+)\1$/.exec(quote(follow(node)))?.[2];
  const readFirst = (call: Node) => listParts(call.field('arguments') ?? call)[0];

  // A DataFrame that is used for anything else gives its rows to the program too.
  const mentions = new Map<string, Node[]>();
  for (const node of parsed.find(['identifier'])) pushTo(mentions, quote(node), node);
  const followFrame = (node: Node | undefined) =>
    node?.kind === 'identifier' && mentions.get(quote(node))?.length !== 2 ? undefined : follow(node);

  const params: { call: Node; pairs: Node[] }[] = [];
  const heads: { query: Node; head: string }[] = [];
  for (const call of parsed.find(['call'])) {
    const given = listParts(call.field('arguments') ?? call).find((each) => quote(each.field('name')) === 'params');
    if (given) params.push({ call, pairs: follow(given.field('value'))?.children() ?? [] });
    const sink = SINKS.get(quote(call.field('function')?.field('attribute')));
    const table = sink && readName(readFirst(call));
    if (!sink || !table) continue;
    let frame = followFrame(call.field('function')?.field('object'));
    for (const met = new Set<number>(); frame && met.size < met.add(frame.end).size; ) {
      const member = frame.field('function') ?? frame;
      const method = quote(member.field('attribute'));
      const query = method === 'sql' ? follow(readFirst(frame)) : undefined;
      if (query) heads.push({ query, head: sink.replace('%', table) });
      frame = KEEPS_COLUMNS.test(method) ? followFrame(member.field('object')) : undefined;
    }
  }

  return {
    findHead: (offset) => heads.find(({ query }) => holds(query, offset))?.head,
    findTable(written, offset) {
      const key = /^\{+\s*params(?:\.|\[['"])(\w+)\W*$/.exec(written)?.[1];
      if (!key) return readName(lookUp(/^\{?(\w+)\}?$/.exec(written)?.[1] ?? ''));
      const listValues = (among: typeof params) =>
        among
          .flatMap(({ pairs }) => pairs)
          .filter((pair) => readName(pair.field('key')) === key)
          .map((pair) => readName(pair.field('value')));
      // The operator's own come before the DAG's.
      const own = listValues(params.filter(({ call }) => holds(call, offset)));
      const values = new Set(own.length ? own : listValues(params));
      return values.size === 1 ? [...values][0] : undefined;
    },
  };
}
