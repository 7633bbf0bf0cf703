/** The graph of a workspace's columns. A query is parsed and resolved only when a question reaches it. */

import { type FileRef, fileKey } from '../../../contracts/site.js';
import { OTHER_COLUMNS, type Sql } from '../source/pieces.js';
import type { Place, Span, TextFile, Unknown } from '../source/place.js';
import { readStatement } from '../sql/read-statement.js';
import type { TableName } from '../sql/syntax.js';
import { Catalog, formatTableName, listNames, listTables, pushTo } from './catalog.js';
import type { Definition, Extracted, Query } from './extractor.js';
import {
  addColumn,
  isOpen,
  listedColumn,
  newShape,
  type Relation,
  type Resolved,
  type Rest,
  type Shape,
} from './nodes.js';
import { findOwnPlace } from './own-place.js';
import { resolveWrite } from './write.js';

const splitWords = (text: string) => text.toLowerCase().match(/[\p{L}\d_]+/gu) ?? [];

/** Most renderings are the same objects at the next commit. */
const vocabularies = new WeakMap<Sql, string[]>();

const listVariants = (query: Query) => (query.compiled ? [query.compiled] : query.variants);

function collectWords(sql: Sql): string[] {
  const words = vocabularies.get(sql) ?? [...new Set(splitWords(sql.text))];
  vocabularies.set(sql, words);
  return words;
}

/** Another project's seed only stands in for a source, in that project's tests, and may lack some of its columns. */
const hasStandIn = ({ definitions }: Relation) =>
  definitions.some(
    (seed) =>
      seed.kind === 'seed' && definitions.some(({ kind, project }) => kind === 'source' && project !== seed.project),
  );

export type Part = Extracted & { repo: string; family: string };

export class Flow {
  readonly unknowns: Unknown[];
  /** The files that it answers for, by their keys, each with its family: `tables`, or the format of its records. */
  readonly settled: Map<string, string>;
  private readonly catalog: Catalog;
  /** The relations whose queries have a word, or refer to an id. Only these can read a table of that name. */
  private readonly users = new Map<string, Relation[]>();
  private readonly shapes = new Map<Relation, Shape>();
  private readonly resolved = new Map<Relation, Resolved[]>();
  private readonly inputs = new Map<Relation, Set<Relation>>();
  /** The inputs that only a word in unread text points to. */
  private readonly guessed = new Map<Relation, Set<Relation>>();
  private readonly spellers = new Map<string, Set<string | undefined>>();
  private readonly lineStarts = new Map<string, number[]>();

  constructor(
    parts: Part[],
    private readonly files: Map<string, TextFile>,
  ) {
    this.unknowns = parts.flatMap(({ unknowns }) => unknowns);
    this.settled = new Map(
      parts.flatMap(({ repo, paths, family }) => paths.map((path) => [fileKey({ repo, path }), family])),
    );
    this.catalog = new Catalog(
      parts.flatMap(({ definitions }) => definitions),
      parts.flatMap(({ lists }) => lists),
    );
    for (const relation of this.relations) {
      const words = relation.definitions.flatMap((definition) => {
        const { query, dependsOn = [] } = definition;
        const written = query ? [...listVariants(query).flatMap(collectWords), ...Object.values(query.relations)] : [];
        return [...written, ...dependsOn, ...splitWords(this.unrenderedText(definition))];
      });
      for (const word of new Set(words)) pushTo(this.users, word, relation);
    }
  }

  /** Those that the workspace defines, and those outside it that have been met so far. */
  get relations(): Relation[] {
    return this.catalog.relations;
  }

  relation(id: string): Relation | undefined {
    return this.catalog.byId.get(id);
  }

  readText(file: FileRef): string {
    return this.files.get(fileKey(file))?.text ?? '';
  }

  findLine(place: Place): number {
    const starts =
      this.lineStarts.get(fileKey(place)) ?? Array.from(this.readText(place).matchAll(/\n/g), ({ index }) => index);
    this.lineStarts.set(fileKey(place), starts);
    let [low, high] = [0, starts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) < place.start) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }

  /** The relations whose queries have a word that passes the test. Their inputs, outside tables too, are then known. */
  using(isWanted: (word: string) => boolean): Relation[] {
    const found = new Set([...this.users].flatMap(([word, relations]) => (isWanted(word) ? relations : [])));
    for (const relation of found) this.findInputs(relation);
    return [...found];
  }

  /** The relations that it reads. */
  findInputs(relation: Relation): Set<Relation> {
    const known = this.inputs.get(relation);
    if (known) return known;
    const inputs = new Set<Relation>();
    const mentioned: Relation[] = [];
    this.inputs.set(relation, inputs);
    for (const definition of relation.definitions) {
      const { query, dependsOn = [] } = definition;
      for (const id of [...dependsOn, ...Object.values(query?.relations ?? {})])
        inputs.add(this.relation(id) ?? relation);
      for (const sql of query ? listVariants(query) : []) {
        const { tables, error } = readStatement(sql.text, (query as Query).dialect);
        for (const table of tables) inputs.add(this.lookUp(table, definition, query as Query, definition.place));
        if (error && !definition.project) mentioned.push(...this.findMentioned(sql.text));
      }
      mentioned.push(...this.findMentioned(this.unrenderedText(definition)));
    }
    if (mentioned.length) this.guessed.set(relation, new Set(mentioned.filter((other) => !inputs.has(other))));
    for (const other of mentioned) inputs.add(other);
    inputs.delete(relation);
    return inputs;
  }

  /** Its inputs, less the guesses that read it themselves: in a cycle, columns would depend on which query is asked for first. */
  private listEarlier(relation: Relation): Relation[] {
    const inputs = [...this.findInputs(relation)];
    const guessed = this.guessed.get(relation);
    if (!guessed?.size) return inputs;
    const readers = new Map<Relation, Relation[]>();
    const above = new Set(guessed);
    for (const each of above)
      for (const input of this.findInputs(each)) {
        above.add(input);
        pushTo(readers, input, each);
      }
    const below = new Set([relation]);
    for (const each of below) for (const reader of readers.get(each) ?? []) below.add(reader);
    return inputs.filter((input) => !guessed.has(input) || !below.has(input));
  }

  /** The source of a template that gave no SQL, and so did not get as far as all its references. */
  private unrenderedText({ query, dependsOn, place }: Definition): string {
    return query && !listVariants(query).length && !dependsOn ? this.readText(place) : '';
  }

  /** Text that does not parse may read any relation that it names. */
  private findMentioned(text: string): Relation[] {
    return [...new Set(splitWords(text))].flatMap((word) => this.catalog.named(word));
  }

  findReaders(relation: Relation): Relation[] {
    const names = listNames(relation).flatMap((name) => splitWords(name).slice(0, 1));
    const candidates = new Set(
      [...relation.definitions.map(({ id }) => id), ...names].flatMap((word) => this.users.get(word) ?? []),
    );
    const mayRead = (reader: Relation) =>
      !relation.definitions.length &&
      reader.definitions.some(({ query }) =>
        query?.variants.some(({ text }) => readStatement(text, query.dialect).error),
      );
    return [...candidates].filter((reader) => this.findInputs(reader).has(relation) || mayRead(reader));
  }

  private lookUp(table: TableName, definition: Definition, query: Query, place: Place): Relation {
    const referred = Object.values(query.compiled ? query.relations : {})
      .flatMap((id) => this.relation(id) ?? [])
      .filter((each) => listTables(each).some(({ name }) => name.toLowerCase() === table.name.toLowerCase()));
    const inSchema = referred.find((each) =>
      listTables(each).some(({ schema }) => schema?.toLowerCase() === table.schema?.toLowerCase()),
    );
    const written = formatTableName({ ...table, database: undefined }).toLowerCase();
    const isExternal = (project: string) => this.findSpellers(table.name, written).has(project);
    return (
      this.relation(query.relations[written] ?? '') ??
      inSchema ??
      referred.find((each) => !each.table?.schema) ??
      referred[0] ??
      this.catalog.lookUp(table, definition, place, isExternal)
    );
  }

  /** The projects in which some query spells a table's name out as `written`. */
  private findSpellers(name: string, written: string): Set<string | undefined> {
    const known = this.spellers.get(written);
    if (known) return known;
    const projects = new Set<string | undefined>();
    for (const { project, query } of (this.users.get(name.toLowerCase()) ?? []).flatMap(
      ({ definitions }) => definitions,
    ))
      if (!projects.has(project) && query?.variants.some(({ text }) => text.toLowerCase().includes(written)))
        projects.add(project);
    this.spellers.set(written, projects);
    return projects;
  }

  /** A relation's columns. Those of a declared table are known without a look at what fills it. */
  resolveShape(relation: Relation): Shape {
    if (!this.shapes.has(relation) && this.isDefinedByQuery(relation)) this.resolve(relation);
    const known = this.shapes.get(relation);
    if (known) return known;
    const declared = relation.lists.filter(({ role }) => role === 'declares');
    const shape = {
      ...newShape(declared.length && !hasStandIn(relation) ? [] : [{ edge: 'copies' as const }]),
      relation,
    };
    for (const { name } of (declared.length
      ? declared
      : relation.lists.filter(({ role }) => role === 'describes')
    ).flatMap(({ columns }) => columns)) {
      if (!listedColumn(shape, name)) addColumn(shape, name);
    }
    this.shapes.set(relation, shape);
    return shape;
  }

  private isDefinedByQuery({ lists, definitions }: Relation): boolean {
    const defines = ({ query }: Definition) => {
      const [sql] = query ? listVariants(query) : [];
      const statement = query && sql && readStatement(sql.text, query.dialect);
      return query && (!statement || statement.error || statement.writes[0]?.match === 'defines');
    };
    return !lists.some(({ role }) => role === 'declares') && definitions.some(defines);
  }

  /** Its queries, with every name resolved. What they read is resolved first, with no recursion: chains are long. */
  resolve(relation: Relation): Resolved[] {
    const entered = new Set<Relation>();
    for (const stack = [relation]; stack.length; ) {
      const top = stack.at(-1) as Relation;
      if (this.resolved.has(top)) stack.pop();
      else if (entered.has(top)) this.resolveQueries(top);
      else {
        entered.add(top);
        stack.push(...this.listEarlier(top).filter((each) => !entered.has(each) && this.isDefinedByQuery(each)));
      }
    }
    return this.resolved.get(relation) ?? [];
  }

  /** Each of its queries could be read. */
  parses(relation: Relation): boolean {
    return this.resolve(relation).every(({ statement }) => !statement.error);
  }

  private resolveQueries(relation: Relation): void {
    const all: Resolved[] = [];
    this.resolved.set(relation, all);
    let isFirst = this.isDefinedByQuery(relation);
    const shape = isFirst ? { ...newShape(), relation } : this.resolveShape(relation);
    // Only in a cycle is a query's shape asked for before it is made, and then nothing is known of it.
    const resolveShape = (other: Relation) =>
      this.shapes.get(other) ??
      (this.isDefinedByQuery(other) ? newShape([{ edge: 'unknown' }]) : this.resolveShape(other));
    const listColumns = (id: string) => {
      const other = resolveShape(this.relation(id) ?? relation);
      return [...other.columns.map(({ name }) => name), ...(isOpen(other) ? [OTHER_COLUMNS] : [])];
    };
    const unseen = (): Rest[] =>
      this.listEarlier(relation).map((other) => ({ from: resolveShape(other), edge: 'unknown' }));
    const definesFirst = (definition: Definition) =>
      Number(!this.isDefinedByQuery({ ...relation, definitions: [definition] }));
    for (const definition of relation.definitions.toSorted((a, b) => definesFirst(a) - definesFirst(b))) {
      const { query: written, place } = definition;
      const query = written?.compiled ? written : (written?.withColumns?.(listColumns) ?? written);
      if (!query) continue;
      const variants = listVariants(query);
      for (const sql of variants.length ? variants : [{ text: '', pieces: [] }]) {
        const statement = readStatement(sql.text, query.dialect);
        const unknowns = query.compiled ? [] : [...query.unknowns];
        const owner: Resolved = {
          relation,
          definition,
          query,
          sql,
          statement,
          steps: [],
          reads: new Map(),
          problems: [],
          unknowns,
        };
        all.push(owner);
        const read = (table: TableName & { parts: Span[] }) => {
          const other = this.lookUp(table, definition, query, findOwnPlace(owner, table.parts.at(-1)));
          if (!owner.reads.has(other)) owner.reads.set(other, table.parts.at(-1));
          return resolveShape(other);
        };
        for (const write of statement.writes) {
          resolveWrite({ owner, resolveShape: read, unseen, ctes: new Map() }, write, shape, isFirst);
          this.finishShape(relation, shape, isFirst);
          isFirst = false;
        }
        if (!statement.error) continue;
        if (!unknowns.length) unknowns.push({ place, cause: statement.error });
        if (isFirst) shape.rest.push({ edge: 'unknown' }, ...unseen());
        this.finishShape(relation, shape, isFirst);
        isFirst = false;
      }
    }
  }

  private finishShape(relation: Relation, shape: Shape, isFirst: boolean): void {
    if (isFirst) for (const name of relation.definitions.flatMap(({ appends = [] }) => appends)) addColumn(shape, name);
    this.shapes.set(relation, shape);
  }
}
