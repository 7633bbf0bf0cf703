/** Reads a repository's SQLMesh projects, with no Python or warehouse. */
import { findReferences, locateText, quoteFile, toQuery } from '../../formats/sql-text.js';
import { get, getText, items, locate, openYaml } from '../../formats/yaml.js';
import {
  type ColumnList,
  type Definition,
  type Extracted,
  type Extractor,
  joinExtracted,
} from '../../graph/extractor.js';
import { withBudget } from '../../jinja/budget.js';
import { parseBlocks, tryTemplate } from '../../jinja/parse.js';
import type { Statement } from '../../jinja/syntax.js';
import { plain } from '../../jinja/text.js';
import { explainLimit } from '../../jinja/variants.js';
import { UNKNOWN_VALUE } from '../../source/pieces.js';
import { makePlace, type Place, type TextFile, type Unknown } from '../../source/place.js';
import { loadSqlParser } from '../../sql/parser.js';
import type { TableName } from '../../sql/syntax.js';
import { type Audit, defineAudits, readAuditCall } from './audits.js';
import { defineModel, findSeedPath, parseTableName, type SqlModel, spellTable } from './models.js';
import { findProjects, type Project, PYTHON_MODEL, readDialect } from './projects.js';
import { readPythonModels } from './python-models.js';
import { expandProperty, isDefinition, renderStatements } from './render.js';
import { type Block, listItems, readBlocks, readCall, readProperties, unquote } from './syntax.js';
import { listExternalColumns, listTestColumns, readExternalAudits } from './yaml-files.js';

/** One project, as far as it has been read. */
class Reading {
  readonly parts: Partial<Extracted>[] = [];
  readonly unknowns: Unknown[] = [];
  readonly macros: Statement[] = [];
  readonly models: SqlModel[] = [];
  readonly audits = new Map<string, Audit>();
  readonly metrics: Audit[] = [];
  private readonly ids = new Map<string, string>();

  constructor(readonly project: Project) {}

  readonly findModel = (name: string) => this.ids.get(spellTable(parseTableName(name)).toLowerCase());

  /** A name that is declared twice, as for two gateways, is one relation. */
  claimId(table: TableName): string {
    const name = spellTable(table).toLowerCase();
    this.ids.set(name, `${this.project.id}:${name}`);
    return `${this.project.id}:${name}`;
  }

  /** Work on one file, which may go past a bound. */
  attempt(place: Place, work: () => void): void {
    try {
      withBudget(work);
    } catch (error) {
      this.unknowns.push({ place, cause: explainLimit(error) });
    }
  }
}

/** A model with blueprints is one model for each of them. */
function readModels(reading: Reading, block: Audit): void {
  const { project } = reading;
  const { file, place } = block;
  const blueprints = listItems(expandProperty(block, block.properties.get('blueprints')));
  for (const blueprint of blueprints.length ? blueprints : [plain('')]) {
    const variables = new Map([...block.variables, ...readProperties(readCall(blueprint)?.inner)]);
    const expand = (key: string) => [key, expandProperty({ place, variables }, block.properties.get(key))] as const;
    const properties = new Map([...block.properties.keys()].map(expand));
    const byPath = file.path.slice(`${project.folder}models/`.length, -'.sql'.length).split('/').slice(-3).join('.');
    const table = parseTableName(properties.get('name')?.value || byPath);
    if (blueprint.gap || table.name.includes(UNKNOWN_VALUE)) {
      reading.unknowns.push({ place, cause: 'only a run can name its model' });
      continue;
    }
    variables.set('this_model', plain(spellTable(table)));
    const dialect = readDialect(properties.get('dialect')?.value) ?? project.dialect;
    reading.models.push({ ...block, id: reading.claimId(table), table, dialect, variables, properties });
  }
}

function readSqlFile(reading: Reading, file: TextFile): void {
  const blocks = readBlocks(quoteFile(file, { start: 0, end: file.text.length }));
  const complete = (block: Block): Audit => ({
    ...block,
    file,
    name: unquote(block.properties.get('name') ?? plain('')).value.toLowerCase(),
    place: makePlace(file, locateText(block.head)?.start ?? 0),
    variables: reading.project.variables,
    macros: reading.macros,
    definitions: block.statements.filter(isDefinition),
    statements: block.statements.filter((each) => !isDefinition(each)),
  });
  for (const block of blocks.map(complete)) {
    if (block.kind === 'model') readModels(reading, block);
    else if (block.kind === 'metric') reading.metrics.push(block);
    // An audit in a model's file is that model's alone.
    else reading.audits.set(blocks[0]?.kind === 'model' ? `${file.path} ${block.name}` : block.name, block);
  }
  if (blocks.length) reading.parts.push({ paths: [file.path] });
  else if (/^\s*model\s*\(/im.test(file.text))
    reading.unknowns.push({ place: makePlace(file, 0), cause: 'its MODEL block does not parse' });
}

function readExternalModels(reading: Reading, file: TextFile): void {
  const top = openYaml(file, reading.unknowns);
  for (const entry of items(top)) {
    const written = get(entry, 'name');
    if (!written) continue;
    const table = parseTableName(getText(entry, 'name') ?? '');
    const [id, name] = [reading.claimId(table), spellTable(table)];
    const dialect = readDialect(getText(entry, 'dialect')) ?? reading.project.dialect;
    reading.parts.push(
      {
        definitions: [{ id, name, table, kind: 'source', place: locate(written) }],
        lists: listExternalColumns(id, entry, dialect),
      },
      ...defineAudits({ id, dialect }, name, readExternalAudits(entry), (audit) => reading.audits.get(audit)),
    );
  }
  if (top) reading.parts.push({ paths: [file.path] });
}

function readPythonFile(reading: Reading, file: TextFile): void {
  for (const { name, place, columns } of PYTHON_MODEL.test(file.text) ? readPythonModels(file) : []) {
    const table = parseTableName(name ?? file.path.slice(0, -'.py'.length).split('/').slice(-2).join('.'));
    const id = reading.claimId(table);
    const query = {
      dialect: reading.project.dialect,
      variants: [],
      relations: {},
      unknowns: [{ place, cause: 'the model is written in Python' }],
    };
    const add = () => ({ refusal: 'The model is written in Python: give it the column there, and in its "columns".' });
    const list: ColumnList = {
      relation: id,
      role: 'describes',
      label: 'the columns of its @model',
      place,
      columns,
      add,
    };
    reading.parts.push({
      definitions: [{ id, name: spellTable(table), table, kind: 'model', place, query }],
      lists: columns.length ? [list] : [],
    });
  }
}

function defineSqlModel(reading: Reading, model: SqlModel, seed: TextFile | undefined): void {
  const calls = [...reading.project.audits, ...listItems(model.properties.get('audits'))].map((text) =>
    readAuditCall(text, model.place),
  );
  const findAudit = (name: string) => reading.audits.get(`${model.file.path} ${name}`) ?? reading.audits.get(name);
  reading.parts.push(
    defineModel(model, seed, reading.findModel),
    ...defineAudits(model, spellTable(model.table), calls, findAudit),
  );
}

function defineStandalone({ project }: Reading, audit: Audit): Definition[] {
  if (!/^true$/i.test(audit.properties.get('standalone')?.value ?? '')) return [];
  const query = toQuery(renderStatements(audit, audit.statements.slice(-1)), project.dialect, {});
  return [{ id: `${project.id}:audit:${audit.name}`, kind: 'test', name: audit.name, place: audit.place, query }];
}

/** A metric names each column with its schema and its model. */
function listMetricColumns({ project, findModel }: Reading, { name, properties, place }: Audit): ColumnList[] {
  const { named } = findReferences(properties.get('expression') ?? plain(''), project.dialect, place);
  return named.flatMap(({ parts, place: start }): ColumnList[] => {
    const [relation, column = ''] = [findModel(parts.slice(0, -1).join('.')), parts.at(-1)];
    const end = start.start + parts.join('.').length;
    const columns = [{ name: column, place: makePlace(start, end - column.length, end) }];
    return relation ? [{ relation, role: 'logic', label: `the metric ${name}`, place, columns, mustExist: true }] : [];
  });
}

async function extractProject(project: Project): Promise<Extracted> {
  const reading = new Reading(project);
  const { parts, unknowns } = reading;
  for (const file of await project.read(/^macros\/.*\.sql$/)) {
    const { content, fault } = tryTemplate(file.text, makePlace(file, 0), file, parseBlocks);
    reading.macros.push(...content);
    parts.push(fault ? { unknowns: [fault] } : { paths: [file.path] });
  }
  const readEach = async (pattern: RegExp, read: (reading: Reading, file: TextFile) => void) => {
    for (const file of await project.read(pattern)) reading.attempt(makePlace(file, 0), () => read(reading, file));
  };
  await readEach(/^(models|audits|metrics)\/.*\.sql$/, readSqlFile);
  await readEach(/^(external_models(\/.*)?|schema)\.ya?ml$/, readExternalModels);
  await readEach(/^models\/.*\.py$/, readPythonFile);
  for (const model of reading.models) {
    const path = findSeedPath(model, project.folder);
    const [seed] = path ? await project.repository.read([path]) : [];
    reading.attempt(model.place, () => defineSqlModel(reading, model, seed));
  }
  parts.push(
    { definitions: [...reading.audits.values()].flatMap((audit) => defineStandalone(reading, audit)) },
    { lists: reading.metrics.flatMap((metric) => listMetricColumns(reading, metric)) },
  );
  for (const file of await project.read(/^tests\/(.*\/)?test[^/]*\.ya?ml$/)) {
    const { lists, isWhole } = listTestColumns(openYaml(file, unknowns), reading.findModel);
    parts.push({ lists, paths: isWhole ? [file.path] : [] });
  }
  return joinExtracted([...parts, { unknowns }]);
}

export const sqlmesh: Extractor = {
  name: 'sqlmesh',
  reads: 'tables',
  async extract(repository, taken) {
    const unknowns: Unknown[] = [];
    const projects = await findProjects(repository, taken, unknowns);
    if (projects.length) await loadSqlParser();
    return joinExtracted([...(await Promise.all(projects.map(extractProject))), { unknowns }]);
  },
};
