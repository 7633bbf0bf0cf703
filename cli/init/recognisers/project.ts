import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import type { Tree } from '../../../activities/store/tree.js';
import { shellPath } from '../../../activities/syntax/shell.js';

/** A folder of a repository that one toolchain builds. Paths are relative to it. */
export interface Project {
  /** `.` for the top of the repository. */
  folder: string;
  paths: string[];
  /** The branch that changes start from. */
  base: string;
  has(...paths: string[]): boolean;
  /** The text of these files, joined; one that is missing adds nothing. */
  text(...paths: string[]): Promise<string>;
  /** The text of each file whose path matches. */
  read(pattern: RegExp): Promise<Map<string, string>>;
  /** Another folder, by its path from the top of the repository. */
  open(folder: string): Project;
}

export interface Step {
  run: string;
  network?: true;
  env?: string[];
  files?: string[];
  /** Why it cannot run as it is. It is then written commented out. */
  held?: string;
}

export interface CheckStep extends Step {
  name: string;
  after?: 'schema';
  /** A check that asks less, to stand in if this one is tried and fails on the base. */
  fallback?: { name: string; run: string };
}

export interface GenerateStep extends Partial<Omit<Step, 'held'>> {
  inputs: string[];
  outputs: string[];
}

export interface Formatter {
  /** A shell pattern of the files that it understands. */
  files: string;
  run: string;
}

/** What commands need of the Python environment that they run in. */
export interface PythonNeed {
  /** As pip takes them. The repository's own pin of one comes first. */
  packages: string[];
  /** The commands import the repository's code, and so need all that it depends on. */
  importsCode?: boolean;
}

/** The commands that a toolchain has for a project, as run in the project's folder. */
export interface Recipe {
  /** Where they run, if that is not the folder that was asked about. */
  project?: Project;
  /** The programs that the machine must have. */
  programs: string[];
  python?: PythonNeed;
  setup?: string;
  format?: Formatter;
  checks: CheckStep[];
}

export interface Toolchain {
  name: string;
  /** A folder that holds one of these files is a project. */
  marks: string[];
  recipe(project: Project): Promise<Recipe> | Recipe;
}

export const NO_RECIPE: Recipe = { programs: [], checks: [] };

/** Where set-up installs a program that this machine lacks. Test runners and dbt pass over a folder with a dot. */
export const TOOLS = '.tools';

export function openProject(tree: Tree, all: string[], base: string, folder = '.'): Project {
  const inside = (path: string) => path.startsWith(`${folder}/`);
  const paths = folder === '.' ? all : all.filter(inside).map((path) => path.slice(folder.length + 1));
  async function readFiles(wanted: string[]) {
    const files = await tree.readAll(wanted.map((path) => posix.join(folder, path)));
    return new Map([...files].map(([path, bytes]) => [posix.relative(`/${folder}`, `/${path}`), bytes.toString()]));
  }
  return {
    folder,
    paths,
    base,
    has: (...wanted) => wanted.some((path) => paths.includes(path)),
    text: async (...wanted) => [...(await readFiles(wanted)).values()].join('\n'),
    read: (pattern) => readFiles(paths.filter((path) => pattern.test(path))),
    open: (other) => openProject(tree, all, base, other),
  };
}

/** The project, and each folder around it up to the top of the repository. */
export const listAncestors = (project: Project): Project[] => [
  project,
  ...(project.folder === '.' ? [] : listAncestors(project.open(posix.dirname(project.folder)))),
];

/** A path from the top of the repository, as a command in the project's folder must write it. */
export const relativise = (project: Project, path: string) => posix.relative(`/${project.folder}`, `/${path}`) || '.';

export const prefixFolder = (folder: string, line: string) =>
  folder === '.' ? line : `cd ${shellPath(folder)} && ${line}`;

/** The same, for a line that others follow. */
export const scopeToFolder = (folder: string, line: string) =>
  folder === '.' ? line : `(${prefixFolder(folder, line)})`;

export const joinLines = (...lines: (string | false | undefined)[]) => lines.filter(Boolean).join(' && ');

export const CI_FILE = /^\.\w+\/workflows\/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$|^\.circleci\/config\.yml$/;

/** A file that is not YAML, or not JSON, says nothing, and is no reason to write no workspace. */
export function parseSettings(text: string): unknown {
  try {
    const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
    return document.errors.length ? undefined : document.toJS({ maxAliasCount: 10_000 });
  } catch {
    return undefined;
  }
}
