import { LRUCache } from 'lru-cache';
import type { DialectName } from './dialects.js';
import { child, listNodes, type Node, parseSql, unwrap } from './parser.js';
import { listExpressions, readName, readNames } from './read-expression.js';
import {
  emptySelect,
  isQuery,
  type Reading,
  read,
  readCtes,
  readJoins,
  readQuery,
  readRows,
  readSources,
  starItem,
} from './read-query.js';
import type { Item, Name, Select, Statement, Write } from './syntax.js';

const statements = new LRUCache<string, Statement>({
  maxSize: 24 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length + 200,
});

/** What some SQL writes and reads. Where it has a preamble, such as a function's definition, the last query counts. */
export function readStatement(sql: string, dialect: DialectName): Statement {
  const key = `${dialect} ${sql}`;
  const statement = statements.get(key) ?? readAnew(sql, dialect);
  statements.set(key, statement);
  return statement;
}

function readAnew(sql: string, asked: DialectName): Statement {
  const parsed = parseSql(sql, asked);
  if ('error' in parsed)
    return {
      dialect: asked,
      writes: [],
      tables: [],
      error: `its SQL does not parse: ${parsed.error}`,
      isMalformed: true,
    };
  const reading: Reading = { dialect: parsed.dialect, tables: [], ctes: new Set(), picking: [] };
  let writes: Write[] | undefined;
  try {
    writes = parsed.nodes.map((node) => readWrites(reading, node, sql)).findLast((each) => each.length);
  } catch (error) {
    // The parser's own limit on depth misses a long chain of operators in some dialects.
    if (!(error instanceof RangeError)) throw error;
    return { dialect: asked, writes: [], tables: [], error: 'it is nested too deeply' };
  }
  const { dialect, tables, picking } = reading;
  if (picking.length) return { dialect, tables, writes: [], error: 'it picks columns by a pattern or a position' };
  return { dialect, tables, writes: writes ?? [], error: writes ? undefined : 'it holds no query' };
}

/** The parser keeps no place for a view's own column names. They follow the view's name, in order. */
function locate(names: Name[], sql: string, from: number): Name[] {
  let at = from;
  return names.map(({ text }) => {
    const start = sql.indexOf(text, at);
    at = start + text.length;
    return { text, start, end: at };
  });
}

function readWrites(reading: Reading, node: Node, sql: string): Write[] {
  const [type, body] = unwrap(node);
  if (isQuery(node)) return [{ query: readQuery(reading, node), columns: [], match: 'defines' }];
  if (type === 'insert') return readInsert(reading, body);
  if (type === 'merge') return readMerge(reading, body);
  if (type === 'update' || type === 'delete') return [readUpdate(reading, body)];
  const made = type === 'create_view' ? child(body, 'query') : type === 'create_table' && child(body, 'as_select');
  if (!made) return [];
  const query = readQuery(reading, made);
  query.ctes.unshift(...readCtes(reading, { with: body.with_cte }));
  if (body.to_table) return [{ query, columns: [], match: 'name' }];
  if (type === 'create_table')
    return [{ query, columns: [], match: listNodes(body.columns).length ? 'position' : 'defines' }];
  const names = readNames(listNodes(body.columns).map(({ name }) => name));
  return [{ query, columns: locate(names, sql, readName(child(body, 'name', 'name'))?.end ?? 0), match: 'defines' }];
}

function readAssignment(reading: Reading, target: unknown, value: unknown): Item {
  const name = readName(target);
  return { alias: name && { ...name, text: name.text.split('.').at(-1) ?? '' }, expression: read(reading, value) };
}

const readAssignments = (reading: Reading, list: Node | undefined) =>
  listExpressions(child(list, 'tuple')).map((each) =>
    readAssignment(reading, child(each, 'eq')?.left, child(each, 'eq')?.right),
  );

function readInsert(reading: Reading, body: Node): Write[] {
  const rows = Array.isArray(body.values) ? body.values.map(listNodes) : [];
  const ctes = readCtes(reading, body);
  const query = body.query ? readQuery(reading, child(body, 'query')) : readRows(reading, rows);
  query.ctes.unshift(...ctes);
  const partitions = (Array.isArray(body.partition) ? body.partition : []) as [unknown, unknown][];
  const constants = partitions.flatMap(([name, value]) => (value ? (readName(name)?.text ?? []) : []));
  const write: Write = {
    query,
    columns: readNames(body.columns),
    match: body.by_name ? 'name' : 'position',
    constants,
  };
  const conflict = child(body, 'on_conflict', 'on_conflict');
  if (!conflict) return [write];
  const [own] = readSources(reading, { table: body.table });
  const sources = own ? [own, { ...own, alias: readName('excluded'), join: 'Excluded' }] : [];
  const items = readAssignments(reading, child(conflict, 'action') ?? { tuple: conflict });
  const conditions = [read(reading, [conflict.conflict_keys, conflict.where_])];
  return [write, { query: emptySelect('assignments', { items, sources, conditions }), columns: [], match: 'name' }];
}

function readUpdate(reading: Reading, body: Node): Write {
  const conditions = [read(reading, body.where_clause)];
  const others = [...listExpressions(body.from_clause), ...listNodes(body.using).map((table) => ({ table }))];
  const sources = [
    ...[{ table: body.table }, ...others].flatMap((source) => readSources(reading, source, conditions)),
    ...readJoins(reading, { joins: [body.table_joins, body.from_joins].flatMap(listNodes) }, conditions),
  ];
  const pairs = (Array.isArray(body.set) ? body.set : []) as [unknown, unknown][];
  const items = pairs.map(([target, value]) => readAssignment(reading, target, value));
  const query = emptySelect('assignments', { ctes: readCtes(reading, body), items, sources, conditions });
  return { query, columns: [], match: 'name' };
}

/** Each `WHEN` is a write of its own. One that inserts sees no row of the target. */
function readMerge(reading: Reading, body: Node): Write[] {
  const ctes = readCtes(reading, { with: child(body, 'with_', 'with') });
  const [target, using] = [child(body, 'this'), child(body, 'using')].map((each) => readSources(reading, each));
  const select = (form: Select['form'], items: Item[], more: Partial<Select> = {}) =>
    emptySelect(form, { ctes, items, sources: [...(target ?? []), ...(using ?? [])], ...more });
  const whens = listExpressions(child(body, 'whens', 'whens')).map((each) => child(each, 'when') ?? {});
  const conditions = [read(reading, [body.on, ...whens.map(({ condition }) => condition)])];
  const writes = whens.flatMap((when): Write[] => {
    const [verb, first, second] = listExpressions(child(when, 'then', 'tuple'));
    if (!first) return [];
    if (!first.tuple)
      return [{ query: select('select', [starItem()], { sources: using }), columns: [], match: 'name' }];
    if (child(verb, 'var')?.this === 'UPDATE') {
      return [{ query: select('assignments', readAssignments(reading, first)), columns: [], match: 'name' }];
    }
    const items = listExpressions(child(second ?? first, 'tuple')).map((value) => ({
      expression: read(reading, value),
    }));
    const columns = second ? readNames(listExpressions(first.tuple)) : [];
    return [{ query: select('row', items, { sources: using }), columns, match: 'position' }];
  });
  return [...writes, { query: select('assignments', [], { conditions }), columns: [], match: 'name' }];
}
