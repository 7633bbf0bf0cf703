import { posix } from 'node:path';
import { satisfies, validRange } from '@renovatebot/pep440';
import { z } from 'zod';
import { shellPath, shellWord } from '../../../activities/syntax/shell.js';
import { listOf } from '../../../contracts/bad-input.js';
import {
  findRequiredVariables,
  findTargets,
  isLocal,
  liesInCheckout,
  moveIntoCheckout,
  OFFLINE_CONNECTIONS,
  type Target,
} from './dbt-profiles.js';
import { type CheckStep, joinLines, type Project, parseSettings, type Recipe, type Toolchain } from './project.js';
import { readDependencies, runInPython } from './python-environment.js';

/** Where set-up writes a profile, for a project that has none that works without credentials. */
const OFFLINE = '.dbt-offline';

const projectFile = z
  .object({
    profile: z.string().optional(),
    'require-dbt-version': listOf(z.string()).optional(),
    'packages-install-path': z.string().optional(),
  })
  .catch({});

const readProjectFile = async (project: Project) =>
  projectFile.parse(parseSettings(await project.text('dbt_project.yml')));

/** The profile that checks run with. */
interface Profile {
  adapter: string;
  flags: string;
  /** The line that writes it, if it is not the project's own. */
  setup?: string;
}

function writeProfile(name: string | undefined, target: string, connection: Target['connection']): Profile {
  const text = JSON.stringify({ [name ?? 'offline']: { target, outputs: { [target]: connection } } });
  return {
    adapter: connection.type,
    flags: ` --profiles-dir ${OFFLINE}${name ? '' : ' --profile offline'}`,
    setup: `mkdir -p ${OFFLINE} && printf %s ${shellWord(text)} > ${OFFLINE}/profiles.yml`,
  };
}

function useLocalTarget(project: Project, name: string | undefined, target: Target): Profile {
  const { profilesDir, connection, isDefault } = target;
  const isInCheckout = liesInCheckout(target, project);
  if (!profilesDir || !isInCheckout) {
    return writeProfile(name, target.name, isInCheckout ? connection : moveIntoCheckout(target));
  }
  const folder = profilesDir === '.' ? '' : ` --profiles-dir ${shellPath(profilesDir)}`;
  return { adapter: 'duckdb', flags: `${folder}${isDefault ? '' : ` --target=${shellWord(target.name)}`}` };
}

/** Macros dispatch on the adapter, so the stand-in is of the project's own kind wherever that can be told. */
async function inventProfile(project: Project, name: string | undefined, targets: Target[]): Promise<Profile> {
  const uses = await readDependencies(project, true);
  const known = Object.keys(OFFLINE_CONNECTIONS);
  const named = targets.map(({ connection }) => connection.type).filter((type) => known.includes(type));
  const type = [...named, ...known].find((each) => uses(`dbt-${each}`)) ?? named[0] ?? 'duckdb';
  const target = targets.find(({ connection }) => connection.type === type)?.name ?? 'dev';
  return writeProfile(name, target, { type, schema: 'offline', ...OFFLINE_CONNECTIONS[type] });
}

/** A command that reaches the real warehouse, which is the team's to switch on. */
async function holdForWarehouse(project: Project, name: string, line: string, targets: Target[]): Promise<CheckStep> {
  const own = targets.find(({ profilesDir }) => profilesDir);
  const settings = JSON.stringify([own?.chosenBy, own?.connection]) + (await project.text('dbt_project.yml'));
  const env = Object.keys(findRequiredVariables(settings));
  const folder = own?.profilesDir && own.profilesDir !== '.' ? { DBT_PROFILES_DIR: own.profilesDir } : undefined;
  return {
    name,
    run: runInPython(project, [line], folder),
    held: "Needs the warehouse's credentials, and would run a model's SQL with them.",
    network: true,
    env: env.length ? env : undefined,
    files: own ? undefined : ['~/.dbt/profiles.yml'],
  };
}

/** A package has no profile. It is parsed through the project that tests it. */
async function findRunnableProject(project: Project): Promise<Project> {
  const isPackage = project.has('integration_tests/dbt_project.yml') && !(await readProjectFile(project)).profile;
  return isPackage ? project.open(posix.join(project.folder, 'integration_tests')) : project;
}

/** Installing dbt-core 1.12 downloads a program from outside the package index, which a mirror cannot serve. */
const USUAL_CORE = { range: '<1.12', newest: '1.11.99' };

/** The dbt-core to install, unless the repository's own adapter brings it. */
async function chooseCore(project: Project, adapter: string, required: string[] = []): Promise<string[]> {
  if ((await readDependencies(project, true))(`dbt-${adapter}`)) return [];
  const bounds = required
    .flatMap((each) => each.split(','))
    .map((each) => each.replace(/\s/g, '').replace(/^=?(?=\d)/, '=='));
  const range = validRange(bounds.join(',')) ? bounds : [];
  const allowsUsual = satisfies(USUAL_CORE.newest, range.join(','));
  return [`dbt-core${[...range, ...(allowsUsual ? [USUAL_CORE.range] : [])].join(',')}`];
}

async function recipe(marked: Project): Promise<Recipe> {
  const project = await findRunnableProject(marked);
  const { profile: name, ...settings } = await readProjectFile(project);
  const targets = name ? await findTargets(project, name) : [];
  const local = targets.find(isLocal);
  const { adapter, flags, setup } = local
    ? useLocalTarget(project, name, local)
    : await inventProfile(project, name, targets);

  const sources = await marked.read(/^(?!\.|(.*\/)?dbt_packages\/|.*profiles?[^/]*$|packages\.yml).*\.(sql|ya?ml)$/);
  const installed = `${settings['packages-install-path'] ?? 'dbt_packages'}/`;
  const isVendored = project.paths.some((path) => path.startsWith(installed));
  const needsPackages = project.has('packages.yml', 'dependencies.yml') && !isVendored;
  const variables = {
    ...findRequiredVariables([...sources.values()].join('\n')),
    // Committed packages are used as they are, whichever dbt they were fetched for. A real mismatch still fails.
    ...(isVendored && { DBT_VERSION_CHECK: 'false' }),
  };
  const runDbt = (...lines: string[]) =>
    runInPython(
      project,
      lines.map((line) => `dbt ${line}${flags}`),
      variables,
    );
  // A source may be a seed, and dbt does not know to load that first.
  const hasSeeds = project.paths.some((path) => path.endsWith('.csv') && !path.startsWith(installed));
  const build = hasSeeds ? runDbt('seed', 'build --exclude resource_type:seed') : runDbt('build');
  // Sample data often fails a test that real data passes, and the models' SQL is still worth running.
  const fallback = { name: 'models', run: hasSeeds ? runDbt('seed', 'run') : runDbt('run') };
  return {
    project,
    programs: [],
    python: { packages: [`dbt-${adapter}`, ...(await chooseCore(project, adapter, settings['require-dbt-version']))] },
    setup: joinLines(setup, needsPackages && `(${runDbt('deps')})`),
    checks: [
      { name: 'parse', run: runDbt('parse'), after: 'schema' },
      local ? { name: 'build', run: build, fallback } : await holdForWarehouse(project, 'build', 'dbt build', targets),
    ],
  };
}

export const dbt: Toolchain = { name: 'dbt', marks: ['dbt_project.yml'], recipe };

export const sqlfluff: Toolchain = {
  name: 'sqlfluff',
  marks: ['.sqlfluff'],
  async recipe(project) {
    const isDbt = project.has('dbt_project.yml');
    // Given no path, it would lint what set-up has installed too.
    const line = isDbt ? 'sqlfluff lint models' : `sh -c "git ls-files -z '*.sql' | xargs -0 sqlfluff lint"`;
    if (!/^templater\s*=\s*dbt/m.test(await project.text('.sqlfluff'))) {
      const checks = [{ name: 'sqlfluff', run: runInPython(project, [line]) }];
      return { programs: [], python: { packages: ['sqlfluff'] }, checks };
    }
    // The dbt templater compiles, and so connects, with the profile that the user has.
    const { profile } = await readProjectFile(project);
    const targets = profile ? await findTargets(project, profile) : [];
    const [first] = targets;
    const isOffline = first?.profilesDir === '.' && first.isDefault && isLocal(first) && liesInCheckout(first, project);
    if (!isOffline) return { programs: [], checks: [await holdForWarehouse(project, 'sqlfluff', line, targets)] };
    return {
      programs: [],
      python: { packages: ['sqlfluff', 'sqlfluff-templater-dbt'] },
      checks: [{ name: 'sqlfluff', run: runInPython(project, [line], { DBT_PROFILES_DIR: '.' }) }],
    };
  },
};
