/** Reads a repository's LookML: views with their fields and derived tables, explores, and dashboards. */
import { get, getText, items, locate, openYaml } from '../../formats/yaml.js';
import { pushTo } from '../../graph/catalog.js';
import {
  type Definition,
  type Extracted,
  type Extractor,
  joinExtracted,
  type Repository,
} from '../../graph/extractor.js';
import { makePlace, type TextFile, type Unknown } from '../../source/place.js';
import { detectDialect } from '../../sql/dialects.js';
import { loadSqlParser } from '../../sql/parser.js';
import { composeQuery } from './compose.js';
import { LookmlError, type Parameter, parseLookml } from './parse.js';
import { listAliases, type Merged, Project } from './project.js';
import { listDashboardFields, listUses } from './uses.js';
import { createSetting, defineView } from './views.js';

const isDashboard = ({ path }: TextFile) => path.endsWith('.dashboard.lookml');

function defineExplore(project: Project, explore: Merged): Definition {
  const { name, place, children } = explore;
  const setting = createSetting(project, { place, aliases: listAliases(explore) });
  const query = composeQuery(setting, (composer) => composer.select([], listUses(composer, children)));
  return {
    id: `${project.id}:${place.path}:explore:${name}`,
    kind: 'semantic-model',
    name: `explore ${name}`,
    project: project.id,
    place,
    query,
  };
}

function defineDashboards(project: Project, file: TextFile): Partial<Extracted> {
  const unknowns: Unknown[] = [];
  const definitions = items(openYaml(file, unknowns)).flatMap((dashboard): Definition[] => {
    const [name, place] = [getText(dashboard, 'dashboard'), locate(get(dashboard, 'dashboard') ?? dashboard)];
    const fields = listDashboardFields(dashboard);
    if (!fields) unknowns.push({ place, cause: 'the dashboard is too large to read' });
    if (!name || !fields) return [];
    const aliases = new Map(
      [...new Set(fields.map(({ explore }) => explore))].map((explore) => [
        explore,
        project.findAliases(explore, file.path),
      ]),
    );
    const query = composeQuery(createSetting(project, { place }), (composer) =>
      composer.select(
        [],
        fields.map((field) => {
          const [alias = '', own] = field.name.split('.');
          return composer.refer(`${aliases.get(field.explore)?.get(alias) ?? alias}.${own}`, field.place);
        }),
      ),
    );
    return [
      {
        id: `${project.id}:${file.path}:${name}`,
        kind: 'dashboard',
        name: `dashboard ${name}`,
        project: project.id,
        place,
        query,
      },
    ];
  });
  return { definitions, unknowns, paths: unknowns.length ? [] : [file.path] };
}

function readFile(file: TextFile): Partial<Extracted> & { parameters: Parameter[] } {
  try {
    return { parameters: parseLookml(file), paths: [file.path] };
  } catch (error) {
    if (!(error instanceof LookmlError)) throw error;
    return {
      parameters: [],
      unknowns: [{ place: makePlace(file, error.offset), cause: `the LookML does not parse: ${error.message}` }],
    };
  }
}

function extractProject({ name, dialect }: Repository, folder: string, files: TextFile[]): Extracted {
  const read = files.filter((file) => !isDashboard(file)).map(readFile);
  const parameters = read.flatMap((each) => each.parameters);
  const sql = parameters
    .flatMap(({ children }) => children.flatMap((child) => [child, ...child.children]))
    .flatMap(({ key, value }) => (key.startsWith('sql') && value ? value.text : []))
    .join('\n');
  const shown = sql.includes('`') ? 'bigquery' : detectDialect(sql);
  const project = new Project(`lookml:${name}/${folder}`, dialect ?? shown ?? 'postgresql', parameters);
  return joinExtracted([
    ...read,
    ...project.views.map((view) => defineView(project, view)),
    { definitions: project.explores.map((explore) => defineExplore(project, explore)) },
    ...files.filter(isDashboard).map((file) => defineDashboards(project, file)),
  ]);
}

export const lookml: Extractor = {
  name: 'lookml',
  reads: 'tables',
  async extract(repository, taken) {
    const paths = repository.paths.filter((path) => /\.(lkml|dashboard\.lookml)$/.test(path) && !taken.has(path));
    const folders = paths.flatMap((path) =>
      /(^|\/)manifest\.lkml$/.test(path) ? path.slice(0, -'manifest.lkml'.length) : [],
    );
    folders.sort((a, b) => b.length - a.length);
    const projects = new Map<string, TextFile[]>();
    for (const file of await repository.read(paths))
      pushTo(projects, folders.find((folder) => file.path.startsWith(folder)) ?? '', file);
    if (projects.size) await loadSqlParser();
    return joinExtracted([...projects].map(([folder, files]) => extractProject(repository, folder, files)));
  },
};
