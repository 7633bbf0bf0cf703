import type { CheckStep, Project, Step, Toolchain } from './project.js';
import { inEnvironment, unlessInstalled } from './python.js';

const LOCAL_WAREHOUSES = ['duckdb', 'sqlite'];

/** What a command that connects to a dbt project's warehouse must be given; nothing if that is a local file. */
async function warehouseNeeds(project: Project): Promise<Omit<Step, 'run'>> {
  const profiles = await project.text('profiles.yml');
  const types = [...profiles.matchAll(/^\s+type:\s*["']?(\w+)/gm)].map(([, type = '']) => type);
  const settings = profiles + (await project.text('dbt_project.yml'));
  const required = [...settings.matchAll(/env_var\(\s*["']([A-Za-z_]\w*)["']\s*\)/g)].map(([, name = '']) => name);
  const env = required.length ? [...new Set(required)] : undefined;
  const isLocal = types.length && types.every((type) => LOCAL_WAREHOUSES.includes(type)) && !profiles.includes('md:');
  if (isLocal && !env) return {};
  return {
    held: isLocal
      ? 'Needs these variables to be set.'
      : "Needs the warehouse's credentials, and would run a model's SQL with them.",
    network: true,
    env,
    files: profiles ? undefined : ['~/.dbt/profiles.yml'],
  };
}

export const dbt: Toolchain = {
  name: 'dbt',
  marks: ['dbt_project.yml'],
  async recipe(project) {
    const needs = await warehouseNeeds(project);
    const deps = project.has('packages.yml', 'dependencies.yml') ? 'dbt deps' : undefined;
    // Parsing needs a complete profile, but no connection.
    const canParse = project.has('profiles.yml') && !needs.env;
    const parse: CheckStep = { name: 'parse', run: inEnvironment(project, 'dbt parse'), after: 'schema' };
    const build = [!canParse && deps, 'dbt build'].flatMap((line) => line || []);
    return {
      programs: unlessInstalled(project, ['dbt']),
      setup: canParse && deps ? inEnvironment(project, deps) : undefined,
      checks: [...(canParse ? [parse] : []), { name: 'build', run: inEnvironment(project, ...build), ...needs }],
    };
  },
};

export const sqlfluff: Toolchain = {
  name: 'sqlfluff',
  marks: ['.sqlfluff'],
  async recipe(project) {
    // The dbt templater connects to the warehouse.
    const needs = /^templater\s*=\s*dbt/m.test(await project.text('.sqlfluff')) ? await warehouseNeeds(project) : {};
    const run = inEnvironment(project, project.has('dbt_project.yml') ? 'sqlfluff lint models' : 'sqlfluff lint');
    return { programs: unlessInstalled(project, ['sqlfluff']), checks: [{ name: 'sqlfluff', run, ...needs }] };
  },
};
