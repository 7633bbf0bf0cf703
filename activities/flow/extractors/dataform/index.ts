/** Reads a repository's Dataform projects, with no Dataform, packages or warehouse. */
import { addToSqlFixture, readSqlFixture } from '../../formats/sql-fixture.js';
import { locateText } from '../../formats/sql-text.js';
import {
  type ColumnList,
  type Definition,
  type Extracted,
  type Extractor,
  joinExtracted,
  type RelationKind,
} from '../../graph/extractor.js';
import { getMember } from '../../javascript/builtins.js';
import { stringify } from '../../javascript/values.js';
import { concat, plain } from '../../jinja/text.js';
import type { Callable, Value } from '../../jinja/values.js';
import { makePlace, type Place, type Unknown } from '../../source/place.js';
import { loadSqlParser } from '../../sql/parser.js';
import { defineStatements } from '../plain-sql/statements.js';
import { listConfigColumns, listTexts, readSetting } from './config.js';
import { findProjects, type Project } from './projects.js';
import { Renderer, type Target } from './render.js';
import { Session } from './session.js';

type Defined = Pick<Extracted, 'definitions' | 'lists'>;

const KINDS = new Map<string, RelationKind>([
  ['declaration', 'source'],
  ['assertion', 'test'],
  ['operations', 'table'],
]);

/** A query that has conditions on the action's own rows. */
const selectWhere =
  (conditions: Value[]): Callable =>
  (call) => {
    const self = (getMember(call.args[0], plain('self')) as Callable)(call);
    const texts = conditions.map((each) => stringify(typeof each === 'function' ? each(call) : each));
    return concat(['select 1 from ', stringify(self), ' where (', concat(texts, '\n) and ('), '\n)']);
  };

function defineAction(project: Project, renderer: Renderer, target: Target): Defined {
  const { id, type, table, config, place, file, sql } = target;
  const kind = KINDS.get(type) ?? 'model';
  const own = { id, name: table.name, place, project: project.id };
  const isOperation = type === 'operations';
  const hasTable = kind !== 'test' && (!isOperation || config.get('hasOutput') === true);
  const query = isOperation || kind === 'source' ? undefined : renderer.render(target, sql.query ?? []);
  const definitions: Definition[] =
    hasTable || query ? [{ ...own, kind, table: hasTable ? table : undefined, query }] : [];
  const lists = hasTable ? listConfigColumns(project, target) : [];

  const conditions = listTexts(readSetting(config, 'assertions', 'rowConditions'));
  const defineReader = (label: string, more: Partial<Definition>, where: Value[]) => {
    const reader = { id: `${id}:${label}`, name: `${table.name} (${label})`, kind: 'query' as const };
    definitions.push({ ...own, ...reader, ...more, query: renderer.render(target, [selectWhere(where)]) });
  };
  if (conditions[0])
    defineReader('rowConditions', { kind: 'test', testOf: id, place: locateText(conditions[0]) ?? place }, conditions);
  if (sql.incremental_where) defineReader('incremental_where', {}, sql.incremental_where);

  for (const block of ['pre_operations', ...(isOperation ? (['query'] as const) : []), 'post_operations'] as const) {
    const statements = sql[block];
    if (!statements) continue;
    const owner = { ...own, id: `${id}:${block}`, name: block === 'query' ? table.name : `${table.name} (${block})` };
    const rendered = renderer.render(target, statements);
    // A hook may well give nothing.
    const unknowns = rendered.unknowns.filter(({ cause }) => cause !== 'the template gives no SQL');
    const made = defineStatements(file, owner, { ...rendered, unknowns });
    definitions.push(...made.definitions);
    lists.push(...made.lists);
  }
  return { definitions, lists };
}

/** A unit test's inputs must have what the table reads of them, and its result every column of the table. */
async function listFixtures(
  project: Project,
  renderer: Renderer,
  test: Target,
  unknowns: Unknown[],
): Promise<ColumnList[]> {
  const { file, config, table } = test;
  const lists: ColumnList[] = [];
  for (const { input, span } of test.fixtures) {
    const place = makePlace(file, span.start);
    const relation = renderer.find(input ?? [config.get('dataset')]).id;
    const fixture = await readSqlFixture(file, file.text.slice(span.start, span.end), span.start, project.dialect);
    if (!fixture) unknowns.push({ place, cause: "the unit test's SQL is not a select that names each of its columns" });
    if (!fixture || !relation) continue;
    const add: ColumnList['add'] = (added, like) => addToSqlFixture(fixture, added, like);
    const label = `the unit test ${table.name}`;
    lists.push({
      relation,
      role: 'tests',
      label,
      place,
      columns: fixture.columns,
      mustBeWhole: !input,
      mustExist: !input,
      add,
    });
  }
  return lists;
}

/** A list of names that is a key as well must not gain a column, so a query's new column goes beside it. */
function protectKeys({ definitions, lists }: Defined): void {
  const identify = ({ path, start }: Place) => `${path} ${start}`;
  const keys = new Set(
    lists.filter(({ add }) => !add).flatMap(({ columns }) => columns.map(({ place }) => identify(place))),
  );
  for (const { pieces } of definitions.flatMap(({ query }) => query?.variants ?? []))
    for (const piece of pieces) if (piece.element && keys.has(identify(piece.place))) piece.element = undefined;
}

async function extractProject(project: Project): Promise<Extracted> {
  const session = new Session(project);
  const renderer = new Renderer(project, session);
  const { unknowns } = session;
  const parts: Defined[] = [];
  for (const target of renderer.targets) {
    if (target.type !== 'test') parts.push(defineAction(project, renderer, target));
    else parts.push({ definitions: [], lists: await listFixtures(project, renderer, target, unknowns) });
  }
  const defined = {
    definitions: parts.flatMap((part) => part.definitions),
    lists: parts.flatMap((part) => part.lists),
  };
  protectKeys(defined);
  // What was not run in full is left to the search by name, and so are the includes that it may have used.
  const unread = new Set(unknowns.map(({ place }) => place.path));
  const isUnderstood = (path: string) => !unread.has(path) && (path.endsWith('.sqlx') || !unread.size);
  const paths = [...session.loaded.keys(), ...(project.settingsPath ? [project.settingsPath] : [])].filter(
    isUnderstood,
  );
  return { ...defined, paths, unknowns };
}

export const dataform: Extractor = {
  name: 'dataform',
  reads: 'tables',
  async extract(repository, taken) {
    const unknowns: Unknown[] = [];
    const projects = await findProjects(repository, taken, unknowns);
    if (projects.length) await loadSqlParser();
    const parts = await Promise.all(projects.map(extractProject));
    return joinExtracted([...parts, { unknowns }]);
  },
};
