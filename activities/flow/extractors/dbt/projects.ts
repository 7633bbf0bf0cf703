/** Finds a repository's dbt projects, with their files, macros and packages. */
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Repository } from '../../graph/extractor.js';
import type { Macro } from '../../jinja/syntax.js';
import type { Dict } from '../../jinja/values.js';
import type { TextFile } from '../../source/place.js';
import { asDict, asList, asName, readBlocks, readSettings } from './files.js';
import { chooseWarehouse, type Warehouse } from './warehouse.js';

const PROJECT_FILE = 'dbt_project.yml';
const MAX_STARS = 4;
/** No path is longer, and the matcher refuses a pattern that is much longer. */
const LONGEST_PATTERN = 4096;
const PACKAGE_FOLDERS = ['dbt_packages', 'dbt_modules', 'dbt_internal_packages'];

/** For each kind of file: the settings that name its folders, the folders that hold it otherwise, and its endings. */
const SEARCHES = {
  model: [['model-paths', 'source-paths'], ['models'], /\.(sql|py|ya?ml|md)$/],
  seed: [['seed-paths', 'data-paths'], ['seeds', 'data'], /\.(csv|ya?ml|md)$/],
  snapshot: [['snapshot-paths'], ['snapshots'], /\.(sql|ya?ml|md)$/],
  macro: [['macro-paths'], ['macros'], /\.(sql|ya?ml|md)$/],
  test: [['test-paths'], ['tests'], /\.(sql|csv|ya?ml|md)$/],
  analysis: [['analysis-paths'], ['analyses', 'analysis'], /\.(sql|ya?ml|md)$/],
  docs: [['docs-paths'], [], /\.md$/],
} satisfies Record<string, [string[], string[], RegExp]>;

export type FileKind = keyof typeof SEARCHES | 'properties' | 'fixture';

export interface ProjectFile {
  kind: FileKind;
  path: string;
  /** The folders between the one that is searched and the file, by which the project's settings reach it. */
  folders: string[];
  /** Absent if it could not be read. */
  file?: TextFile;
}

export interface Package {
  name: string;
  folder: string;
  file: TextFile;
  settings: Dict;
  files: ProjectFile[];
  macros: Map<string, { macro: Macro; file: TextFile }>;
  /** It lies where `dbt deps` puts packages, so it is not the repository's own work. */
  installed: boolean;
}

export interface Project extends Package, Warehouse {
  id: string;
  /** By name, with itself and the packages of its packages. */
  packages: Map<string, Package>;
}

/** Whether one of the repository's projects has the other as a local package. */
export const installs = (installer: Project, project: Project) =>
  installer !== project && installer.packages.get(project.name)?.folder === project.folder;

const join = (folder: string, path: string) => posix.join(folder, path.replaceAll('\\', '/')).replace(/\/$/, '');

function listUnder(sorted: string[], folder: string): string[] {
  if (folder === '.') return sorted;
  const findFirst = (from: string) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] ?? '') < from) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  // `0` is the character after `/`.
  return sorted.slice(findFirst(`${folder}/`), findFirst(`${folder}0`));
}

/** The rules of a `.dbtignore`, which are those of `.gitignore`: the last that matches decides. */
function parseIgnores(text: string): (path: string) => boolean {
  const rules = text.split('\n').flatMap((line) => {
    const pattern = line.trim().replace(/^!/, '').replace(/\/$/, '');
    const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
    // Matching takes exponential time in the number of stars, and to ignore too little is safe.
    if (!pattern || !glob || line.startsWith('#') || pattern.split(/\*+/).length > MAX_STARS + 1) return [];
    if (pattern.length > LONGEST_PATTERN) return [];
    const options = { dot: true, noextglob: true, nobrace: true };
    return [{ keeps: line.startsWith('!'), matches: picomatch([glob, `${glob}/**`], options) }];
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.keeps === false;
}

function classify(searched: keyof typeof SEARCHES, path: string, folders: string[]): FileKind | undefined {
  if (/\.ya?ml$/.test(path)) return 'properties';
  if (path.endsWith('.md')) return 'docs';
  if (searched !== 'test') return searched;
  if (folders[0] === 'fixtures') return 'fixture';
  return path.endsWith('.csv') ? undefined : folders[0] === 'generic' ? 'macro' : 'test';
}

function listFiles({ folder, settings, installed }: Package, sorted: string[], homes: Set<string>, ignores = '') {
  const isIgnored = parseIgnores(ignores);
  const found = new Map<string, ProjectFile>();
  // Macros first, since their folder may lie inside the models'.
  const kinds = ['macro', 'snapshot', 'test', 'analysis', 'seed', 'model', 'docs'] as const;
  for (const searched of installed ? (['macro'] as const) : kinds) {
    const [keys, usual, ending] = SEARCHES[searched];
    const stated = keys.map((key) => settings.get(key)).find(Array.isArray);
    const roots = (stated?.flatMap((each) => asName(each) ?? []) ?? usual).map((root) => join(folder, root));
    for (const root of roots) {
      for (const path of listUnder(sorted, root)) {
        if (!ending.test(path)) continue;
        const folders = (root === '.' ? path : path.slice(root.length + 1)).split('/').slice(0, -1);
        const kind = classify(searched, path, folders);
        const isForeign = folders.some((_, index) => {
          const inner = join(root, folders.slice(0, index + 1).join('/'));
          return inner !== folder && (homes.has(inner) || inner === join(folder, 'target'));
        });
        if (!kind || isForeign || (ignores && isIgnored(posix.relative(folder, path)))) continue;
        // Where the models' folder is inside another that is searched, the nearer one decides.
        if (folders.length < (found.get(path)?.folders.length ?? Number.POSITIVE_INFINITY)) {
          found.set(path, { kind, path, folders });
        }
      }
    }
  }
  return [...found.values()];
}

function indexMacros(home: Package): void {
  for (const { kind, file } of home.files) {
    if (kind !== 'macro' || !file) continue;
    for (const statement of readBlocks(file).content) {
      if (statement.type === 'macro') home.macros.set(statement.macro.name, { macro: statement.macro, file });
    }
  }
}

export async function findProjects(repository: Repository): Promise<{ projects: Project[]; packages: Package[] }> {
  const projectPaths = repository.paths.filter((path) => posix.basename(path) === PROJECT_FILE).sort();
  if (!projectPaths.length) return { projects: [], packages: [] };
  const sorted = repository.paths.toSorted();
  const present = new Set(sorted);
  const texts = new Map<string, TextFile>();
  const read = async (paths: string[]) => {
    const wanted = [...new Set(paths)].filter((path) => present.has(path) && !texts.has(path));
    for (const file of await repository.read(wanted)) texts.set(file.path, file);
  };
  const beside = ['.dbtignore', 'packages.yml', 'dependencies.yml', PROJECT_FILE];
  await read(projectPaths.flatMap((path) => beside.map((name) => join(posix.dirname(path), name))));

  const homes = new Map<string, Package>();
  const installFolders = new Map<string, string[]>();
  for (const file of projectPaths.flatMap((path) => texts.get(path) ?? [])) {
    const [folder, settings] = [posix.dirname(file.path), readSettings(file).content];
    const name = asName(settings.get('name')) ?? posix.basename(folder);
    const stated = asName(settings.get('packages-install-path') ?? settings.get('modules-path'));
    homes.set(folder, { name, folder, file, settings, files: [], macros: new Map(), installed: false });
    installFolders.set(
      folder,
      [...PACKAGE_FOLDERS, ...(stated ? [stated] : [])].map((each) => join(folder, each)),
    );
  }
  const allInstallFolders = new Set([...installFolders.values()].flat());
  const folders = new Set(homes.keys());
  for (const home of homes.values()) {
    const steps = home.folder.split('/');
    home.installed = steps.some(
      (step, index) => PACKAGE_FOLDERS.includes(step) || allInstallFolders.has(steps.slice(0, index + 1).join('/')),
    );
    home.files = listFiles(home, sorted, folders, texts.get(join(home.folder, '.dbtignore'))?.text);
  }
  await read([...homes.values()].flatMap(({ files }) => files.map(({ path }) => path)));
  for (const home of homes.values()) {
    for (const each of home.files) each.file = texts.get(each.path);
    indexMacros(home);
  }

  const findDependencies = ({ folder }: Package): Package[] => {
    const listed = ['packages.yml', 'dependencies.yml'].flatMap((name) => {
      const file = texts.get(join(folder, name));
      return file ? asList(readSettings(file).content.get('packages')) : [];
    });
    const local = listed.flatMap((entry) => asName(asDict(entry).get('local')) ?? []).map((path) => join(folder, path));
    const installed = [...folders].filter((each) => installFolders.get(folder)?.includes(posix.dirname(each)));
    return [...local, ...installed].flatMap((each) => homes.get(each) ?? []);
  };

  const own = [...homes.values()].filter(({ installed }) => !installed);
  const projects: Project[] = [];
  for (const home of own) {
    const packages = new Map([[home.name, home]]);
    for (const each of packages.values()) {
      for (const other of findDependencies(each)) if (!packages.has(other.name)) packages.set(other.name, other);
    }
    const hasNamesake = own.some((other) => other !== home && other.name === home.name);
    const id = `${repository.name}:${home.name}${hasNamesake ? `@${home.folder}` : ''}`;
    const models = home.files.flatMap(({ kind, file }) => (kind === 'model' && file ? [file] : []));
    const warehouse = await chooseWarehouse(repository, home.folder, asName(home.settings.get('profile')), models);
    projects.push({ ...home, ...warehouse, id, packages });
  }
  return { projects, packages: [...homes.values()] };
}
