/** What the flow is told of one model, seed, snapshot, test or analysis. */
import type { ColumnList, Definition, Query, RelationKind } from '../../graph/extractor.js';
import type { Value } from '../../jinja/values.js';
import { makePlace, type TextFile } from '../../source/place.js';
import type { TableName } from '../../sql/syntax.js';
import type { Catalog } from './catalog.js';
import { listConfigColumns, listHookWords } from './config-lists.js';
import { asDict, asName } from './files.js';
import type { Node } from './nodes.js';
import { type Rendering, renderSetting } from './render.js';
import type { TargetQuestion } from './world.js';

const KINDS: Record<Node['kind'], RelationKind> = {
  model: 'model',
  seed: 'seed',
  snapshot: 'snapshot',
  test: 'test',
  analysis: 'query',
};

const SNAPSHOT_COLUMNS = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'];

/** dbt takes only literals in these calls, so they can be read without a parser. */
const PYTHON_CALL =
  /\bdbt\s*\.\s*(ref|source)\s*\(\s*['"]([^'"\n]+)['"](?:\s*,\s*['"]([^'"\n]+)['"])?(?:\s*,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+))?/g;

const NAME_PART = String.raw`(?:"[^"\n]+"|\x60[^\x60\n]+\x60|\[[^\]\n]+\]|\b\w+)`;
const QUALIFIED_NAME = new RegExp(`${NAME_PART}(?:\\.${NAME_PART})*`, 'g');

/** The compiled text has the warehouse's schemas, where ours has made-up ones. */
function addCompiled(query: Query, node: Node, { text }: TextFile): Query {
  const byTable = new Map<string, Set<string>>();
  for (const [name, id] of Object.entries(query.relations)) {
    const table = name.slice(name.indexOf('.') + 1);
    byTable.set(table, (byTable.get(table) ?? new Set<string>()).add(id));
  }
  const relations = { ...query.relations };
  for (const [written] of text.matchAll(QUALIFIED_NAME)) {
    const [table = '', schema] = written
      .toLowerCase()
      .replace(/["`[\]]/g, '')
      .split('.')
      .reverse();
    const [id, other] = byTable.get(table) ?? [];
    if (schema && id && !other) relations[`${schema}.${table}`] ??= id;
  }
  return { ...query, relations, compiled: { text, pieces: [{ at: 0, kind: 'computed', place: node.place }] } };
}

function createQuery(node: Node, rendering: Rendering, compiled?: TextFile): Query {
  const { variants, relations, unknowns, switchedOff } = rendering;
  const query = {
    dialect: node.project.dialect,
    variants,
    relations,
    unknowns,
    ...(switchedOff.length && { switchedOff }),
  };
  return compiled ? addCompiled(query, node, compiled) : query;
}

function listSnapshotColumns(readSetting: (name: string) => Value): string[] {
  const renamed = asDict(readSetting('snapshot_meta_column_names'));
  const marksDeletes = asName(readSetting('hard_deletes')) === 'new_record';
  return [...SNAPSHOT_COLUMNS, ...(marksDeletes ? ['dbt_is_deleted'] : [])].map(
    (name) => asName(renamed.get(name)) ?? name,
  );
}

function findPythonInputs(node: Node, catalog: Catalog): { dependsOn: string[]; absent: Definition[] } {
  const world = catalog.createWorld(node);
  const inputs = [...(node.file?.text ?? '').matchAll(PYTHON_CALL)].map((call) => {
    const [written, kind, first = '', second, version] = call;
    const question: TargetQuestion =
      kind === 'source' ? ['source', first, second ?? ''] : ['ref', second ?? first, second && first, version];
    return { ...world.findTarget(...question), place: makePlace(node.place, call.index, call.index + written.length) };
  });
  return {
    dependsOn: [...new Set(inputs.map(({ id }) => id))],
    absent: inputs.flatMap(({ id, table, place, absent }) =>
      absent
        ? [{ id, kind: 'source', name: table.name, table, project: node.project.id, place, isUndefined: true }]
        : [],
    ),
  };
}

function defineLookups({ id, name, place, project }: Node, { lookups, relations }: Rendering): Definition[] {
  return lookups.map(({ sql, unknowns }, index) => ({
    id: `${id}:lookup:${index + 1}`,
    kind: 'query',
    name: `${name} (while compiling)`,
    project: project.id,
    place,
    query: { dialect: project.dialect, variants: [sql], relations, unknowns },
  }));
}

/** On every target. A package's node is never taken to be, since a project that installs it may switch it on. */
function isDisabled(node: Node, catalog: Catalog, rendering: Rendering | undefined): boolean {
  if (catalog.installers.length) return false;
  if (rendering?.config.has('enabled')) return rendering.isDisabled;
  const written = node.config.get('enabled');
  const { value, certain } = written === undefined ? {} : renderSetting(written, catalog.createWorld());
  return certain === true && (value === false || asName(value)?.trim().toLowerCase() === 'false');
}

export interface Defined {
  definition: Definition;
  lists: ColumnList[];
  /** The queries that it runs while it is compiled, and what it refers to that nothing in the repository defines. */
  implied: Definition[];
}

export function defineNode(node: Node, catalog: Catalog, compiled?: TextFile): Defined {
  const { id, kind, name, version, place, project } = node;
  const rendering = node.parse && catalog.render(node, 'query');
  const readSetting = (setting: string) => catalog.readConfig(node, setting, rendering);
  const readWritten = (setting: string) => rendering?.config.get(setting) ?? node.config.get(setting);
  const definition: Definition = { id, kind: KINDS[kind], name, project: project.id, place };
  if (isDisabled(node, catalog, rendering)) definition.isDisabled = true;
  let implied = rendering ? [...rendering.absent, ...defineLookups(node, rendering)] : [];

  if (rendering) {
    definition.query = createQuery(node, rendering, compiled);
    if (rendering.asksForColumns) {
      definition.query.withColumns = (listColumns) =>
        createQuery(node, catalog.render(node, 'columns', listColumns), compiled);
    }
  } else if (kind !== 'seed') {
    const cause = node.file ? 'the model is written in Python' : 'the file is too large to read';
    const inputs = findPythonInputs(node, catalog);
    definition.query = { dialect: project.dialect, variants: [], relations: {}, unknowns: [{ place, cause }] };
    definition.dependsOn = inputs.dependsOn;
    implied = inputs.absent;
  }
  if (kind === 'test' || kind === 'analysis') return { definition, lists: [], implied };

  const table: TableName = { name: catalog.nameTable(node, readSetting('alias') ?? null) };
  definition.table = table;
  const readWord = (setting: string) => asName(readSetting(setting))?.trim().toLowerCase();
  definition.build = {
    folder: project.folder,
    materialized: readWord('materialized'),
    onSchemaChange: readWord('on_schema_change'),
    refusesFullRefresh: readSetting('full_refresh') === false || readWord('full_refresh') === 'false',
  };
  if (version) {
    definition.name = `${name}_v${version}`;
    definition.aliases = [`${name}.v${version}`, ...(node.latest ? [name] : [])];
  }
  if (kind === 'snapshot') {
    const { value, certain } = renderSetting(readWritten('target_schema'), catalog.createWorld());
    if (certain && asName(value)) table.schema = asName(value);
    definition.appends = listSnapshotColumns(readSetting);
  }
  const files = [node.file, node.properties].flatMap((file) => file ?? []);
  const lists = [...listConfigColumns(id, place, readSetting, files), ...listHookWords(id, place, readWritten)];
  return { definition, lists, implied };
}
