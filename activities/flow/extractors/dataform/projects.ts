/** Finds a repository's Dataform projects, with their settings and files. */
import { posix } from 'node:path';
import { asText, entries, get, getText, openYaml } from '../../formats/yaml.js';
import type { Repository } from '../../graph/extractor.js';
import type { TextFile, Unknown } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';

export interface Project {
  id: string;
  /** Empty at the top of the repository, and else with a slash at its end. */
  folder: string;
  dialect: DialectName;
  /** Under the names that `dataform.projectConfig` has for them. */
  settings: Record<
    'defaultDatabase' | 'defaultSchema' | 'assertionSchema' | 'defaultLocation' | 'warehouse',
    string | undefined
  >;
  variables: [string, string][];
  settingsPath?: string;
  /** Its `.sqlx`, JavaScript and JSON, by path. */
  files: Map<string, TextFile>;
}

const SETTINGS = /(?<=^|\/)(workflow_settings\.yaml|dataform\.json)$/;

/** Before version 3, a project could name another warehouse than BigQuery. */
const WAREHOUSES: Record<string, DialectName> = {
  snowflake: 'snowflake',
  redshift: 'redshift',
  postgres: 'postgresql',
  sqldatawarehouse: 'tsql',
};

export async function findProjects(
  repository: Repository,
  taken: Set<string>,
  unknowns: Unknown[],
): Promise<Project[]> {
  const paths = repository.paths.filter((path) => !taken.has(path) && !/(^|\/)node_modules\//.test(path));
  const stated = new Map(paths.flatMap((path) => (SETTINGS.test(path) ? [[path.replace(SETTINGS, ''), path]] : [])));
  const folders = new Set(stated.keys());
  const findFolder = (path: string) =>
    [...folders].filter((folder) => path.startsWith(folder)).sort((a, b) => b.length - a.length)[0];
  // Models may be kept apart from their project's settings.
  for (const path of paths.filter((each) => each.endsWith('.sqlx')))
    folders.add(findFolder(path) ?? /^(.*?\/)??definitions\//.exec(path)?.[1] ?? '');
  const projects: Project[] = [];
  for (const folder of folders) {
    const isOwn = (path: string) =>
      findFolder(path) === folder &&
      (path.endsWith('.sqlx') || /^((definitions|includes)\/.*|[^/]*)\.js(on)?$/.test(posix.relative(folder, path)));
    const settingsPath = stated.get(folder);
    const [file] = settingsPath ? await repository.read([settingsPath]) : [];
    const top = file && openYaml(file, unknowns);
    const read = (...keys: string[]) => keys.map((key) => getText(top, key)).find(Boolean);
    const warehouse = read('warehouse') ?? 'bigquery';
    projects.push({
      id: `dataform:${repository.name}/${folder}`,
      folder,
      dialect:
        repository.dialect ?? (Object.hasOwn(WAREHOUSES, warehouse) ? WAREHOUSES[warehouse] : undefined) ?? 'bigquery',
      settings: {
        warehouse,
        defaultDatabase: read('defaultProject', 'defaultDatabase'),
        defaultSchema: read('defaultDataset', 'defaultSchema'),
        assertionSchema: read('defaultAssertionDataset', 'assertionSchema'),
        defaultLocation: read('defaultLocation'),
      },
      variables: entries(get(top, 'vars')).map(([name, value]) => [name, asText(value) ?? '']),
      settingsPath: top && settingsPath,
      files: new Map((await repository.read(paths.filter(isOwn))).map((each) => [each.path, each])),
    });
  }
  return projects;
}
