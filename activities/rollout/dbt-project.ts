import { parse } from 'yaml';
import { baseNameOf, folderOf, type Source, type Sources, stemOf } from '../syntax/sources.js';

export type Resource = 'models' | 'seeds' | 'snapshots' | 'macros';

export interface DbtProject {
  /** Empty, or with a slash at its end. */
  folder: string;
  settings: unknown;
}

/** The keys of `dbt_project.yml` that name each resource's folders. */
const FOLDER_KEYS: Record<Resource, string[]> = {
  models: ['model-paths', 'source-paths'],
  seeds: ['seed-paths', 'data-paths'],
  snapshots: ['snapshot-paths'],
  macros: ['macro-paths'],
};

/** What a YAML value holds under a key, if it is a mapping. */
export const under = (value: unknown, key: string): unknown =>
  value && typeof value === 'object' && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

function yamlIn({ text }: Source): unknown {
  try {
    return parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  } catch {
    return undefined;
  }
}

export const entriesIn = (file: Source, resource: Resource): unknown[] => [under(yamlIn(file), resource) ?? []].flat();

/** Innermost first. */
export async function projectsIn(sources: Sources): Promise<DbtProject[]> {
  const files = await sources.read(sources.all.filter(({ path }) => baseNameOf(path) === 'dbt_project.yml'));
  return files
    .map((file) => ({ folder: folderOf(file.path), settings: yamlIn(file) }))
    .sort((a, b) => b.folder.length - a.folder.length);
}

/** The project that a file belongs to, and as what. */
export interface Membership {
  project: DbtProject;
  resource: Resource;
  /** Its folders and its name, below the resource's folder. */
  parts: string[];
}

export function membershipOf(projects: DbtProject[], path: string): Membership | undefined {
  const project = projects.find(({ folder }) => path.startsWith(folder));
  if (!project) return undefined;
  for (const resource of Object.keys(FOLDER_KEYS) as Resource[]) {
    const folders = FOLDER_KEYS[resource].map((key) => under(project.settings, key)).find(Boolean) ?? resource;
    const root = [folders]
      .flat()
      .map((folder) => `${project.folder}${String(folder).replace(/^\.\/|\/$/g, '')}/`)
      .find((folder) => path.startsWith(folder));
    if (root) return { project, resource, parts: [...path.slice(root.length).split('/').slice(0, -1), stemOf(path)] };
  }
  return undefined;
}

/** Reads a model's settings as dbt ranks them: its own file, then its YAML, then the deepest folder in the project file. */
export function configOf(model: Source, { project, resource, parts }: Membership, properties: unknown) {
  const tags = model.scan.spans
    .filter(({ kind }) => kind === 'jinja')
    .map(({ start, end }) => model.text.slice(start, end))
    .filter((tag) => /config/i.test(tag));
  const top = under(project.settings, resource);
  const levels = [top];
  for (const part of [String(under(project.settings, 'name')), ...parts]) levels.unshift(under(levels[0], part));
  return (key: string): string | undefined => {
    const own = new RegExp(`\\b${key}["']?\\s*[=:]\\s*((?:[^,()}\\n]|\\([^()]*\\))+)`).exec(tags.join('\n'))?.[1];
    const inherited = levels.flatMap((level) => [under(level, `+${key}`), under(level, key)]);
    const value = [own, under(under(properties, 'config'), key), ...inherited].find((one) => one !== undefined);
    return value === undefined ? undefined : String(value).replace(/["']/g, '').trim().toLowerCase();
  };
}
