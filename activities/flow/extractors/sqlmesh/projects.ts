/** Finds a repository's SQLMesh projects, with their settings and files. */

import { quoteScalar } from '../../formats/sql-text.js';
import { asText, entries, get, getText, items, openYaml, type Value } from '../../formats/yaml.js';
import type { Repository } from '../../graph/extractor.js';
import { concat, plain, type Text } from '../../jinja/text.js';
import type { TextFile, Unknown } from '../../source/place.js';
import { DIALECTS, type DialectName } from '../../sql/dialects.js';
import type { Variables } from './macros.js';

export interface Project {
  id: string;
  /** Empty at the top of the repository, and else with a slash at its end. */
  folder: string;
  dialect: DialectName;
  variables: Variables;
  /** The audits that every model has. */
  audits: Text[];
  /** Its files whose paths, from its folder on, match. */
  read(pattern: RegExp): Promise<TextFile[]>;
  repository: Repository;
}

const FIRST_BLOCK = /^(?:\s|--.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*model\s*\(/i;
export const PYTHON_MODEL = /^@model\(/m;

const OTHER_NAMES = new Map([
  ['postgres', 'postgresql'],
  ['mssql', 'tsql'],
  ['fabric', 'tsql'],
  ['presto', 'trino'],
]);

export function readDialect(written = ''): DialectName | undefined {
  const word = /\w+/.exec(written)?.[0].toLowerCase() ?? '';
  const name = OTHER_NAMES.get(word) ?? word;
  return Object.hasOwn(DIALECTS, name) ? (name as DialectName) : undefined;
}

function quoteVariable(value: Value): Text {
  const written = asText(value);
  if (written === undefined) return concat(['[', concat(items(value).map(quoteVariable), ', '), ']']);
  return plain(/^(-?[\d.]+|true|false)$/i.test(written) ? written : `'${written.replaceAll("'", "''")}'`);
}

/** A project is known by its models, since many tools have a `config.yaml`. */
export async function findProjects(
  repository: Repository,
  taken: Set<string>,
  unknowns: Unknown[],
): Promise<Project[]> {
  const paths = repository.paths.filter(
    (path) => !taken.has(path) && !/(^|\/)(site-packages|node_modules)\//.test(path),
  );
  const configured = new Set(
    paths.flatMap(
      (path) =>
        /^(.*\/)?config\.(ya?ml|py)$/
          .exec(path)
          ?.slice(1, 2)
          .map((folder) => folder ?? '') ?? [],
    ),
  );
  const listFolders = (path: string) =>
    Array.from(path.matchAll(/(?<=^|\/)models\//g), ({ index }) => path.slice(0, index));
  const findFolder = (path: string) =>
    listFolders(path).findLast((folder) => configured.has(folder)) ?? listFolders(path).at(-1);
  const mayBeModel = (path: string) =>
    path.endsWith('.sql')
      ? findFolder(path) !== undefined
      : path.endsWith('.py') && configured.has(findFolder(path) ?? '/');
  const isModel = ({ path, text }: TextFile) =>
    path.endsWith('.py')
      ? PYTHON_MODEL.test(text) && text.includes('sqlmesh')
      : FIRST_BLOCK.test(text.slice(0, 20_000));
  const models = (await repository.read(paths.filter(mayBeModel))).filter(isModel);
  const projects: Project[] = [];
  for (const folder of new Set(models.map(({ path }) => findFolder(path) ?? ''))) {
    const read = (pattern: RegExp) =>
      repository.read(paths.filter((path) => path.startsWith(folder) && pattern.test(path.slice(folder.length))));
    const [[yaml], [python]] = [await read(/^config\.ya?ml$/), await read(/^config\.py$/)];
    // Its Jinja gives secrets and hosts, and YAML cannot read it.
    const blanked = yaml && {
      ...yaml,
      id: `${yaml.id} blanked`,
      text: yaml.text.replace(/\{\{.*?\}\}/g, (tag) => '_'.repeat(tag.length)),
    };
    const config = blanked && openYaml(blanked, unknowns);
    const stated =
      getText(config, 'model_defaults', 'dialect') ?? /\bdialect\s*=\s*['"](\w+)/.exec(python?.text ?? '')?.[1];
    const ofGateways = entries(get(config, 'gateways')).flatMap(([, gateway]) => entries(get(gateway, 'variables')));
    // A variable that a gateway sets may differ from one run to the next.
    const variables = entries(get(config, 'variables')).filter(
      ([name, value]) => !ofGateways.some(([other]) => other === name) && !asText(value)?.includes('____'),
    );
    projects.push({
      id: `sqlmesh:${repository.name}/${folder}`,
      folder,
      dialect: repository.dialect ?? readDialect(stated) ?? 'duckdb',
      variables: new Map(variables.map(([name, value]) => [name.toLowerCase(), quoteVariable(value)])),
      audits: items(get(config, 'model_defaults', 'audits')).map(quoteScalar),
      read,
      repository,
    });
  }
  return projects;
}
