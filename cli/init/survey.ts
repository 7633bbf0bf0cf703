import { posix } from 'node:path';
import type { Tree } from '../../activities/store/tree.js';
import { guessCategory } from '../../activities/syntax/categories.js';
import { chooseFreeName } from './names.js';
import { findGenerators, withoutCommand } from './recognisers/generated.js';
import {
  type CheckStep,
  type GenerateStep,
  openProject,
  type Project,
  prefixFolder,
  type Recipe,
  type Toolchain,
} from './recognisers/project.js';
import { TOOLCHAINS, WRAPPERS } from './recognisers/toolchains.js';

/** The commands recognised in a repository, as run from its top. */
export interface Survey {
  setup: string[];
  generate: GenerateStep[];
  format?: string;
  checks: CheckStep[];
  programs: string[];
}

interface Found {
  toolchain: string;
  folder: string;
  recipe: Recipe;
}

const DEEPEST_PROJECT = 2;
/** More than this of one toolchain are the parts of a larger build, which the table does not know. */
const MOST_PROJECTS = 6;
const BESIDE_THE_PIPELINE = /(^|\/)(\.[^/]+|docs?|[\w-]+-docs|website|site|dev|tools|scripts?|benchmarks?)\//;

/** The outermost folders below the top of the repository that use a toolchain. */
function findProjectFolders({ marks }: Toolchain, top: Project): string[] {
  const marked = top.paths
    .filter((path) => marks.includes(posix.basename(path)) && path.split('/').length <= DEEPEST_PROJECT + 1)
    .filter((path) => guessCategory(path) === 'source' && !BESIDE_THE_PIPELINE.test(path))
    .map(posix.dirname)
    .filter((folder) => folder !== '.');
  const outermost = [...new Set(marked)].filter((folder) => !marked.includes(posix.dirname(folder)));
  return outermost.length > MOST_PROJECTS ? [] : outermost;
}

async function collectRecipes(tree: Tree, top: Project): Promise<Found[]> {
  const found: Found[] = [];
  const add = async (toolchain: Toolchain, folder: string) => {
    const recipe = await toolchain.recipe(openProject(tree, top.paths, top.base, folder));
    found.push({ toolchain: toolchain.name, folder, recipe });
    return recipe;
  };
  for (const toolchain of TOOLCHAINS) {
    const atTop = top.has(...toolchain.marks) ? await add(toolchain, '.') : undefined;
    if (atTop?.checks.length) continue;
    for (const folder of findProjectFolders(toolchain, top)) await add(toolchain, folder);
  }
  for (const wrapper of WRAPPERS) {
    const isChecked = found.some(({ folder, recipe }) => folder === '.' && recipe.checks.length);
    if (!isChecked && top.has(...wrapper.marks)) await add(wrapper, '.');
  }
  return found;
}

function scopeSetup({ folder, recipe: { setup } }: Found): string[] {
  if (!setup) return [];
  return [folder === '.' ? setup : `(${prefixFolder(folder, setup)})`];
}

function nameChecks(found: Found[]): CheckStep[] {
  const checks: CheckStep[] = [];
  for (const { toolchain, folder, recipe } of found) {
    for (const check of recipe.checks) {
      const prefix = folder === '.' ? '' : `${folder}-`;
      const taken = checks.map(({ name }) => name);
      const name = chooseFreeName([`${prefix}${check.name}`, `${prefix}${toolchain}-${check.name}`], taken);
      checks.push({ ...check, name, run: prefixFolder(folder, check.run) });
    }
  }
  return checks;
}

/** `format` is given every changed file, so each formatter is handed only those that it understands. */
function combineFormatters(found: Found[]): string | undefined {
  const formatters = found.flatMap(({ folder, recipe }) => (folder === '.' && recipe.format) || []);
  const cases = formatters.map(({ files, run }) => `${files}) ${run} "$f" ;;`);
  return cases.length ? `for f in "$@"; do case "$f" in ${cases.join(' ')} esac; done` : undefined;
}

export async function survey(tree: Tree, base: string, withCommands: boolean): Promise<Survey> {
  const top = openProject(tree, await tree.paths(), base);
  const generate = await findGenerators(tree, top);
  if (!withCommands) return { setup: [], generate: generate.map(withoutCommand), checks: [], programs: [] };
  // A project below the top with no check would only cost its set-up.
  const found = (await collectRecipes(tree, top)).filter(
    ({ folder, recipe }) => folder === '.' || recipe.checks.length,
  );
  const inUse = found.filter(({ recipe }) => recipe.setup || recipe.checks.some(({ held }) => !held));
  return {
    setup: found.flatMap(scopeSetup),
    generate,
    format: combineFormatters(found),
    checks: nameChecks(found),
    programs: [...new Set(inUse.flatMap(({ recipe }) => recipe.programs))],
  };
}

/** Whether any command is written to run as it is. */
export const runsAnything = ({ generate, format, checks }: Survey) =>
  Boolean(format) || generate.some(({ run }) => run) || checks.some(({ held }) => !held);
