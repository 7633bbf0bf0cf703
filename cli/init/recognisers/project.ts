import { posix } from 'node:path';
import type { Tree } from '../../../activities/store/tree.js';
import { shellPath } from '../../../activities/syntax/shell.js';

/** A folder of a repository that one toolchain builds. Paths are relative to it. */
export interface Project {
  /** `.` for the top of the repository. */
  folder: string;
  paths: string[];
  /** The branch that changes start from. */
  base: string;
  /** The top of the repository, if this is not it. */
  top?: Project;
  has(...paths: string[]): boolean;
  /** The text of these files, joined; one that is missing adds nothing. */
  text(...paths: string[]): Promise<string>;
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

/** The commands that a toolchain has for a project, as run in the project's folder. */
export interface Recipe {
  /** The programs that the machine must have. */
  programs: string[];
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

export function openProject(tree: Tree, all: string[], base: string, folder = '.'): Project {
  const inside = (path: string) => path.startsWith(`${folder}/`);
  const paths = folder === '.' ? all : all.filter(inside).map((path) => path.slice(folder.length + 1));
  return {
    folder,
    paths,
    base,
    top: folder === '.' ? undefined : openProject(tree, all, base),
    has: (...wanted) => wanted.some((path) => paths.includes(path)),
    text: async (...wanted) =>
      [...(await tree.readAll(wanted.map((path) => posix.join(folder, path)))).values()].join('\n'),
  };
}

export const prefixFolder = (folder: string, line: string) =>
  folder === '.' ? line : `cd ${shellPath(folder)} && ${line}`;
