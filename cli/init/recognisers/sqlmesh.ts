import { NO_RECIPE, type Toolchain } from './project.js';
import { runInPython } from './python-environment.js';

const MARKS = ['config.yaml', 'config.yml', 'config.py'];

/** The engines whose driver is an extra of SQLMesh. It refuses a gateway whose driver is missing, used or not. */
const ENGINES = [
  'athena',
  'bigquery',
  'clickhouse',
  'databricks',
  'mssql',
  'mysql',
  'postgres',
  'redshift',
  'snowflake',
  'trino',
];

/** `sqlmesh test` loads every model, and runs the unit tests on DuckDB. A gateway of its own keeps it off the real state. */
export const sqlmesh: Toolchain = {
  name: 'sqlmesh',
  marks: MARKS,
  async recipe(project) {
    const settings = await project.text(...MARKS);
    if (!/\bmodel_defaults\b/.test(settings)) return NO_RECIPE;
    const engines = ENGINES.filter((name) =>
      new RegExp(`type:\\s*["']?${name}|${name}ConnectionConfig`, 'i').test(settings),
    );
    const reads = settings.matchAll(/(?:env_var\(|environ\[|getenv\()\s*["']([A-Za-z_]\w*)["']\s*[)\]]/g);
    const variables = {
      ...Object.fromEntries([...reads].map(([, name = '']) => [name, /PORT$/.test(name) ? '1' : 'offline'])),
      SQLMESH__GATEWAYS__OFFLINE__CONNECTION__TYPE: 'duckdb',
      SQLMESH__DISABLE_ANONYMIZED_ANALYTICS: 'true',
    };
    return {
      programs: [],
      python: {
        packages: [engines.length ? `sqlmesh[${engines.join(',')}]` : 'sqlmesh'],
        importsCode: project.paths.some((path) => path.endsWith('.py')),
      },
      checks: [{ name: 'test', run: runInPython(project, ['sqlmesh --gateway offline test'], variables) }],
    };
  },
};
