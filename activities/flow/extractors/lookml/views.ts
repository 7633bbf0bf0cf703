/**
 * A view is a select of the dimensions that are made from its table alone. Each other field is a reader by itself, so
 * that fields may refer to each other across views, and one that cannot be read spoils no other.
 */
import { standFor } from '../../formats/sql-text.js';
import type { ColumnList, Definition, Extracted } from '../../graph/extractor.js';
import { concat, type Text } from '../../jinja/text.js';
import { readStatement } from '../../sql/read-statement.js';
import { type Composer, composeQuery, nameDerivedTable, type Setting } from './compose.js';
import { addDimensions } from './dimensions.js';
import { findChild, type Parameter, readValue } from './parse.js';
import { locateName, type Merged, mergeChildren, type Project, type View } from './project.js';
import { listUses } from './uses.js';

const PLAIN = /^\$\{TABLE\}\.["`[]?\w+["`\]]?$/;

const ownTables = new WeakMap<Merged, boolean>();

function isOfOwnTable({ dialect }: Project, field: Merged): boolean {
  const sql = readValue(field, 'sql');
  const test = () => {
    if (
      !field.key.startsWith('dimension') ||
      findChild(field, 'case') ||
      /^(duration|location|distance|tier|bin)/.test(readValue(field, 'type') ?? '')
    )
      return false;
    if (sql === undefined || PLAIN.test(sql)) return true;
    const bare = sql.replaceAll(`\${TABLE}`, 't');
    const query = /\{/.test(bare) ? undefined : readStatement(`select ${bare}\n as a`, dialect).writes[0]?.query;
    const [item, other] = query?.kind === 'select' ? query.items : [];
    if (!item || other || item.expression.aggregates || item.expression.subqueries.length) return false;
    return item.expression.references.every(({ parts }) => parts.length === 1 || parts[0]?.text === 't');
  };
  ownTables.set(field, ownTables.get(field) ?? test());
  return ownTables.get(field) as boolean;
}

export const createSetting = (project: Project, more: Pick<Setting, 'place' | 'view' | 'aliases'>): Setting => ({
  ...more,
  project,
  findRelation: (view, field) => (isOfOwnTable(project, field) ? view.id : `${view.id}.${field.name}`),
});

const nameItem = (composer: Composer, sql: Text, { name, place }: Pick<Merged, 'name' | 'place'>) =>
  concat([sql, ' as ', standFor(place, composer.quote(name))]);

const lessSql = ({ children }: Parameter) => children.filter(({ key }) => key !== 'sql');

const COLUMNS = new Set(['column']);

/** An explore's query has a row for each set of its dimensions, as `DISTINCT` would give. */
function selectFromExplore(composer: Composer, source: Parameter, aliases: Map<string, string> | undefined): Text {
  const base = [...(aliases?.keys() ?? [])][0] ?? source.value?.text;
  const items = [...mergeChildren(source, COLUMNS).values()].map((column) => {
    const field = findChild(column, 'field');
    return nameItem(
      composer,
      composer.refer(field?.value?.text ?? `${base}.${column.name}`, locateName(field ?? column)),
      column,
    );
  });
  const rest = source.children.filter(({ key }) => !key.endsWith('column'));
  const inner = composer.select(items, listUses(composer, rest), 'select distinct ');
  const derived = [...mergeChildren(source, new Set(['derived_column'])).values()].map((column) =>
    nameItem(
      composer,
      composer.embed(
        column.children.filter(({ key }) => key === 'sql'),
        true,
      ),
      column,
    ),
  );
  return derived.length ? concat(['select *, ', concat(derived, ', '), ' from (', inner, ') as explored']) : inner;
}

function defineDerivedTable(project: Project, view: View): Definition[] {
  const blocks = view.children.filter(({ key }) => key === 'derived_table');
  const last = blocks.at(-1);
  if (!last) return [];
  const sql = blocks.flatMap(({ children }) => children.filter(({ key }) => key === 'sql'));
  const source = blocks.map((block) => findChild(block, 'explore_source')).findLast(Boolean);
  const place = locateName(sql.at(-1) ?? source ?? last);
  const aliases = source && project.findAliases(source.value?.text, place.path);
  const setting = createSetting(project, { place, view: source ? undefined : view, aliases });
  const own = {
    id: nameDerivedTable(view),
    kind: 'model',
    name: `lookml.${view.name}.SQL_TABLE_NAME`,
    project: project.id,
    place,
  } as const;
  if (source)
    return [{ ...own, query: composeQuery(setting, (composer) => selectFromExplore(composer, source, aliases)) }];
  if (sql.length) return [{ ...own, query: composeQuery(setting, (composer) => composer.embed(sql, true)) }];
  // Its statements name the tables that they may read.
  const steps = [findChild(last, 'sql_create') ?? [], findChild(last, 'create_process')?.children ?? []].flat();
  const query = composeQuery(setting, (composer) =>
    concat(
      steps.map((step) => composer.embed([step], true)),
      ';\n',
    ),
  );
  return [{ ...own, query }];
}

function defineField(project: Project, view: View, field: Merged): Definition {
  const { name, place, key } = field;
  const query = composeQuery(createSetting(project, { place, view }), (composer) => {
    const [sql, uses] = [composer.embedField(field), listUses(composer, lessSql(field))];
    if (sql && !findChild(field, 'sql')) composer.readTable(view);
    const inputs = [sql ?? [], uses].flat();
    const isCopy = key !== 'measure' && sql && !uses.length;
    return composer.select([
      nameItem(composer, isCopy ? sql : concat(['computed(', concat(inputs, ', '), ')']), field),
    ]);
  });
  const kind = key === 'measure' ? 'metric' : 'semantic-model';
  return { id: `${view.id}.${name}`, kind, name: `lookml.${view.name}`, project: project.id, place, query };
}

export function defineView(project: Project, view: View): Partial<Extracted> {
  const fields = [...view.fields.values()];
  const dimensions = fields.filter((field) => isOfOwnTable(project, field));
  const setting = createSetting(project, { place: view.place, view });
  const query = composeQuery(setting, (composer) => {
    composer.readTable(view);
    return composer.select(dimensions.map((field) => nameItem(composer, composer.embedField(field) as Text, field)));
  });
  query.declareItems = (items) => addDimensions(view, items);
  const own = { name: `lookml.${view.name}`, project: project.id, place: view.place };
  const definitions: Definition[] = [
    { ...own, id: view.id, kind: 'model', query },
    ...defineDerivedTable(project, view),
    ...fields.filter((field) => !isOfOwnTable(project, field)).map((field) => defineField(project, view, field)),
  ];
  const shown = [
    ...view.children.filter(({ key }) => key === 'set' || key === 'drill_fields'),
    ...dimensions.flatMap(lessSql),
  ];
  const drills = composeQuery(setting, (composer) => composer.select([], listUses(composer, shown)));
  if (Object.keys(drills.relations).length)
    definitions.push({
      ...own,
      id: `${view.id}:drills`,
      kind: 'semantic-model',
      name: `${own.name} (sets, drills and links)`,
      query: drills,
    });
  const columns = dimensions
    .filter((field) => readValue(field, 'primary_key') === 'yes')
    .map(({ name, place }) => ({ name, place }));
  const lists: ColumnList[] = columns[0]
    ? [{ relation: view.id, role: 'logic', label: 'its primary key', place: columns[0].place, columns, isKey: true }]
    : [];
  return { definitions, lists };
}
