/** Which warehouse a project is written for. */
import { posix } from 'node:path';
import type { Repository } from '../../graph/extractor.js';
import { byName } from '../../jinja/values.js';
import type { TextFile } from '../../source/place.js';
import { DIALECTS, type DialectName, detectDialect } from '../../sql/dialects.js';
import { asDict, asName, readSettings } from './files.js';

export interface Warehouse {
  dialect: DialectName;
  /** What `target.type` is. */
  adapter: string;
  /** All that the project is said to run on. Absent where `dialect` is a guess. */
  statedDialects?: DialectName[];
}

/** The adapters that are not named as their dialect is. */
const ADAPTERS = byName<DialectName>({
  postgres: 'postgresql',
  sqlserver: 'tsql',
  fabric: 'tsql',
  synapse: 'tsql',
  materialize: 'postgresql',
  risingwave: 'postgresql',
  greenplum: 'postgresql',
  glue: 'spark',
  fabricspark: 'spark',
  presto: 'trino',
  mariadb: 'mysql',
  starrocks: 'mysql',
  singlestore: 'mysql',
});

const REQUIREMENTS = /^(requirements[\w.-]*\.(txt|in)|pyproject\.toml|Pipfile)$/;

const COMMENT = /--[^\n]*|\{#.*?(?:#\}|$)|\/\*.*?(?:\*\/|$)/gs;

function forAdapter(adapter = ''): Warehouse[] {
  const dialect = ADAPTERS.get(adapter) ?? (Object.keys(DIALECTS) as DialectName[]).find((name) => name === adapter);
  return dialect ? [{ dialect, adapter }] : [];
}

const USUAL_ADAPTERS: Partial<Record<DialectName, string>> = { postgresql: 'postgres', tsql: 'sqlserver' };

const forDialect = (dialect: DialectName): Warehouse => ({ dialect, adapter: USUAL_ADAPTERS[dialect] ?? dialect });

function readProfile(file: TextFile, name = ''): Warehouse[] {
  const profile = asDict(readSettings(file).content.get(name));
  const outputs = asDict(profile.get('outputs'));
  const targets = [outputs.get(profile.get('target')), ...outputs.items().map(([, output]) => output)];
  return targets.flatMap((output) => forAdapter(asName(asDict(output).get('type'))));
}

/** A file that names several adapters is a package's, and says nothing of one warehouse. */
function readRequirements({ text }: TextFile): Warehouse[] {
  const adapters = new Set([...text.matchAll(/\bdbt[-_]([a-z]+)/g)].map(([, adapter]) => adapter));
  const named = [...adapters].flatMap((adapter) => forAdapter(adapter));
  return named.length === 1 ? named : [];
}

/** The dialect that most models show signs of, but for those that branch on the warehouse. */
function detect(models: TextFile[]): DialectName {
  const votes = new Map<DialectName, number>();
  for (const { text } of models) {
    const dialect = /\btarget\.type\b/.test(text) ? undefined : detectDialect(text.replace(COMMENT, ' '));
    if (dialect) votes.set(dialect, (votes.get(dialect) ?? 0) + 1);
  }
  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 'postgresql';
}

export async function chooseWarehouse(
  repository: Repository,
  folder: string,
  profile: string | undefined,
  models: TextFile[],
): Promise<Warehouse> {
  if (repository.dialect) return { ...forDialect(repository.dialect), statedDialects: [repository.dialect] };
  const paths = repository.paths.filter((path) => {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (name === 'profiles.yml') return true;
    return REQUIREMENTS.test(name) && `./${folder}/`.startsWith(`./${path.slice(0, -name.length)}`);
  });
  const distance = ({ path }: TextFile) => posix.relative(folder, path).split('/').length;
  const files = (await repository.read(paths)).sort((a, b) => distance(a) - distance(b));
  const stated = [
    ...files.flatMap((file) => (file.path.endsWith('.yml') ? readProfile(file, profile) : [])),
    ...files.flatMap((file) => (file.path.endsWith('.yml') ? [] : readRequirements(file))),
  ];
  return stated[0]
    ? { ...stated[0], statedDialects: stated.map(({ dialect }) => dialect) }
    : forDialect(detect(models));
}
