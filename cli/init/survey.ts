import { posix } from 'node:path';
import type { Tree } from '../../activities/store/tree.js';
import { guessCategory } from '../../activities/syntax/categories.js';
import { chooseFreeName } from './names.js';
import { findGenerators, withoutCommand } from './recognisers/generated.js';
import type { LinkNeed } from './recognisers/needs.js';
import {
  type CheckStep,
  type GenerateStep,
  type Project,
  type PythonNeed,
  prefixFolder,
  type Recipe,
  scopeToFolder,
  type Toolchain,
} from './recognisers/project.js';
import { findEnvironment, hasEnvironment, isOnPath, planEnvironment } from './recognisers/python-environment.js';
import { TOOLCHAINS, WRAPPERS } from './recognisers/toolchains.js';

/** The commands recognised in a repository, as run from its top. */
export interface Survey {
  setup: string[];
  generate: GenerateStep[];
  format?: string;
  checks: CheckStep[];
  /** What the commands need and this machine does not have. */
  lacks: string[];
  /** A `link` depends on its set-up. */
  isLinked: boolean;
}

interface Found {
  toolchain: string;
  project: Project;
  recipe: Recipe;
}

const DEEPEST_PROJECT = 2;
/** More than this of one toolchain are the parts of a larger build, which the table does not know. */
const MOST_PROJECTS = 6;
const BESIDE_THE_PIPELINE = /(^|\/)(\.[^/]+|docs?|[\w-]+-docs|website|site|dev|tools|scripts?|benchmarks?)\//;

/** The projects of a toolchain that have checks, in the outermost folders below the top of the repository. */
async function findNestedProjects(toolchain: Toolchain, top: Project): Promise<Found[]> {
  const marked = top.paths
    .filter((path) => toolchain.marks.includes(posix.basename(path)) && path.split('/').length <= DEEPEST_PROJECT + 1)
    .filter((path) => guessCategory(path) === 'source' && !BESIDE_THE_PIPELINE.test(path))
    .map(posix.dirname)
    .filter((folder) => folder !== '.');
  const outermost = [...new Set(marked)].filter((folder) => !marked.includes(posix.dirname(folder)));
  if (outermost.length > MOST_PROJECTS) return [];
  const found = await Promise.all(outermost.map((folder) => askToolchain(toolchain, top.open(folder))));
  // One with no check would only cost its set-up.
  return found.filter(({ recipe }) => recipe.checks.length);
}

async function askToolchain(toolchain: Toolchain, project: Project): Promise<Found> {
  const recipe = await toolchain.recipe(project);
  return { toolchain: toolchain.name, project: recipe.project ?? project, recipe };
}

async function collectRecipes(top: Project): Promise<Found[]> {
  const found: Found[] = [];
  for (const toolchain of TOOLCHAINS) {
    const atTop = top.has(...toolchain.marks) ? await askToolchain(toolchain, top) : undefined;
    if (atTop) found.push(atTop);
    if (!atTop?.recipe.checks.length) found.push(...(await findNestedProjects(toolchain, top)));
  }
  for (const wrapper of WRAPPERS) {
    const isChecked = found.some(({ project, recipe }) => project.folder === '.' && recipe.checks.length);
    if (!isChecked && top.has(...wrapper.marks)) found.push(await askToolchain(wrapper, top));
  }
  return found;
}

function nameChecks(found: Found[]): CheckStep[] {
  const checks: CheckStep[] = [];
  for (const { toolchain, project, recipe } of found) {
    for (const check of recipe.checks) {
      const prefix = project.folder === '.' ? '' : `${project.folder}-`;
      const taken = checks.map(({ name }) => name);
      const name = chooseFreeName([`${prefix}${check.name}`, `${prefix}${toolchain}-${check.name}`], taken);
      const fallback = check.fallback && {
        name: chooseFreeName([`${prefix}${check.fallback.name}`], taken),
        run: prefixFolder(project.folder, check.fallback.run),
      };
      checks.push({ ...check, name, run: prefixFolder(project.folder, check.run), fallback });
    }
  }
  return checks;
}

/** `format` is given every changed file, so each formatter is handed only those that it understands. */
function combineFormatters(found: Found[]): string | undefined {
  const formatters = found.flatMap(({ project, recipe }) => (project.folder === '.' && recipe.format) || []);
  const cases = formatters.map(({ files, run }) => `${files}) ${run} "$f" ;;`);
  return cases.length ? `for f in "$@"; do case "$f" in ${cases.join(' ')} esac; done` : undefined;
}

/** Projects that share a Python environment have it made once, with all that each of them needs. */
function planEnvironments(wishes: { project: Project; python?: PythonNeed }[]) {
  const owners = new Map<string, { owner: Project; needs: PythonNeed[] }>();
  for (const { project, python } of wishes) {
    if (!python) continue;
    const owner = findEnvironment(project);
    owners.set(owner.folder, { owner, needs: [...(owners.get(owner.folder)?.needs ?? []), python] });
  }
  return Promise.all(
    [...owners.values()].map(async ({ owner, needs }) => ({ ...(await planEnvironment(owner, needs)), ...owner })),
  );
}

/** With no `links`, no command is wanted. Otherwise they are what `link` commands need of this repository. */
export async function survey(tree: Tree, top: Project, links: LinkNeed[] | undefined): Promise<Survey> {
  const generate = await findGenerators(tree, top);
  if (!links) return { setup: [], generate: generate.map(withoutCommand), checks: [], lacks: [], isLinked: false };
  const found = await collectRecipes(top);
  const generatesInPython = hasEnvironment(top) && generate.some(({ run }) => run);
  const environments = await planEnvironments([
    ...found.map(({ project, recipe }) => ({ project, python: recipe.python })),
    ...links,
    ...(generatesInPython ? [{ project: top, python: { packages: [], importsCode: true } }] : []),
  ]);
  const setups = [
    ...environments,
    ...found.map(({ project, recipe }) => ({ folder: project.folder, setup: recipe.setup })),
    ...links.map(({ project, setup }) => ({ folder: project.folder, setup })),
  ];
  const inUse = found.filter(({ recipe }) => recipe.setup || recipe.checks.some(({ held }) => !held));
  const programs = inUse.flatMap(({ recipe }) => recipe.programs).filter((program) => !isOnPath(program));
  return {
    setup: [...new Set(setups.flatMap(({ folder, setup }) => (setup ? scopeToFolder(folder, setup) : [])))],
    generate,
    format: combineFormatters(found),
    checks: nameChecks(found),
    lacks: [...new Set([...environments.flatMap(({ lacks }) => lacks), ...programs])],
    isLinked: links.length > 0,
  };
}

/** Whether any command is written to run as it is. */
export const runsAnything = ({ generate, format, checks, isLinked }: Survey) =>
  isLinked || Boolean(format) || generate.some(({ run }) => run) || checks.some(({ held }) => !held);
