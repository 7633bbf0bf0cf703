import { posix } from 'node:path';
import { z } from 'zod';
import { CI_FILE, type Project, parseSettings, relativise } from './project.js';

const connection = z.looseObject({ type: z.string() });
type Connection = z.output<typeof connection>;

/** One of a profile's outputs. */
export interface Target {
  name: string;
  connection: Connection;
  isDefault: boolean;
  /** The profile's `target`, which may be a template. */
  chosenBy?: string;
  /** The folder to give dbt, if the target stands in a `profiles.yml`, and not in a sample or a script. */
  profilesDir?: string;
}

const profile = z.object({ target: z.string().optional(), outputs: z.record(z.string(), z.unknown()) });
const profiles = z.record(z.string(), z.unknown());

const PROFILES_FILE = /^(?!(.*\/)?dbt_packages\/)(.*\/)?[^/]*profiles?[^/]*\.ya?ml(\.\w+)?$/;

/** The blocks of YAML that a script writes under the profile's name, as CI does with a here-document. */
function findEmbeddedProfiles(script: string, name: string): string[] {
  const lines = script.split(/\r?\n/);
  return lines.flatMap((line, start) => {
    if (line.trim() !== `${name}:`) return [];
    const depth = line.search(/\S/);
    const end = lines.findIndex((later, index) => index > start && later.trim() && later.search(/\S/) <= depth);
    return lines.slice(start, end < 0 ? undefined : end).join('\n');
  });
}

function parseTargets(text: string, name: string, profilesDir?: string): Target[] {
  const { data } = profile.safeParse(profiles.safeParse(parseSettings(text)).data?.[name]);
  return Object.entries(data?.outputs ?? {}).flatMap(([target, output]) => {
    const parsed = connection.safeParse(output);
    return parsed.success
      ? {
          name: target,
          connection: parsed.data,
          isDefault: target === data?.target,
          chosenBy: data?.target,
          profilesDir,
        }
      : [];
  });
}

/** Every target that the repository gives a profile: those beside the project first, and of a file its default. */
export async function findTargets(project: Project, name: string): Promise<Target[]> {
  const top = project.open('.');
  const files = [...(await top.read(PROFILES_FILE))]
    .map(([path, text]) => ({ path: relativise(project, path), text }))
    .sort((a, b) => a.path.split('/').length - b.path.split('/').length);
  const scripts = [...(await top.read(CI_FILE)).values()].flatMap((text) => findEmbeddedProfiles(text, name));
  return [
    ...files.map(({ path, text }) =>
      parseTargets(text, name, posix.basename(path) === 'profiles.yml' ? posix.dirname(path) : undefined),
    ),
    ...scripts.map((text) => parseTargets(text, name)),
  ].flatMap((targets) => targets.sort((a, b) => Number(b.isDefault) - Number(a.isDefault)));
}

/** The variables that dbt fails without, each with a value that the filter after it accepts. */
export function findRequiredVariables(text: string): Record<string, string> {
  const reads = text.matchAll(/env_var\(\s*\\?["']([A-Za-z_]\w*)\\?["']\s*\)(?:\s*\|\s*(\w+))?/g);
  const standIns: Record<string, string> = { as_bool: 'False', as_number: '1', int: '1', float: '1' };
  return Object.fromEntries([...reads].map(([, name, filter = '']) => [name, standIns[filter] ?? 'offline']));
}

/** Whether the target is a DuckDB file that takes no credentials and reaches for nothing. */
export function isLocal({ connection }: Target): boolean {
  const text = JSON.stringify(connection);
  const reachesOut = /\bmd:|motherduck|:\/\/|\$\{|"(secrets|attach|plugins|remote|filesystems)":|httpfs/.test(text);
  return connection.type === 'duckdb' && !reachesOut && !Object.keys(findRequiredVariables(text)).length;
}

/** A database outside the checkout is somebody's own, and one in a folder that git does not have cannot be made. */
export function liesInCheckout({ connection: { path = '' } }: Target, project: Project): boolean {
  const folder = posix.dirname(String(path));
  return folder === '.' || project.paths.some((each) => each.startsWith(`${posix.normalize(folder)}/`));
}

/** The same target with its file in the project's folder. The file's name stays, since DuckDB names the catalog by it. */
export function moveIntoCheckout({ connection }: Target): Connection {
  const path = /[\w.-]+\.\w+(?=["')}\s]*$)/.exec(String(connection.path))?.[0];
  return { ...connection, path: path ?? 'offline.duckdb' };
}

const NOWHERE = 'offline.invalid';
const LOGIN = { user: 'offline', password: 'offline' };
const POSTGRES = { host: NOWHERE, port: 5432, dbname: 'offline', ...LOGIN };

/** The least that each adapter accepts as a target. Parsing never connects. */
export const OFFLINE_CONNECTIONS: Record<string, Record<string, unknown>> = {
  snowflake: { account: 'offline', database: 'offline', warehouse: 'offline', ...LOGIN },
  bigquery: { method: 'oauth', project: 'offline' },
  databricks: { host: NOWHERE, http_path: '/offline', token: 'offline', catalog: 'offline' },
  redshift: POSTGRES,
  postgres: POSTGRES,
  clickhouse: { host: NOWHERE },
  trino: { host: NOWHERE, port: 443, database: 'offline', user: 'offline' },
  athena: { s3_staging_dir: 's3://offline', region_name: 'us-east-1', database: 'offline' },
  // DuckDB names the database after its file, and cannot tell that from a schema of the same name.
  duckdb: { path: 'offline.duckdb', schema: 'main' },
};
