import { type CheckStep, joinLines, type Project, type Toolchain } from './project.js';
import { readDependencies, runInPython } from './python-environment.js';

const SCRATCH_DATABASE = '.check.db';
const DATABASE_URL = /(DATABASE|DB|SQL|POSTGRES|PG).*(URL|URI|DSN)$/;

/** The code of the files that match, less the lines that are comments. */
const readCode = async (project: Project, pattern: RegExp) =>
  [...(await project.read(pattern)).values()].join('\n').replace(/^[ \t]*#.*/gm, '');

/** The environment variables that Python code reads, each with whether it fails without. */
function findVariables(code: string): { name: string; isRequired: boolean }[] {
  const reads = code.matchAll(
    /\b(environ\[|environ\.get\(|getenv\(|env(?:\.\w+)?\(|config\()\s*["']([A-Z_]\w*)["']\s*(,?)/g,
  );
  return [...reads].map(([, how = '', name = '', fallback]) => ({
    name,
    isRequired: !fallback && (!/get/.test(how) || name.endsWith('SECRET_KEY')),
  }));
}

/** Every database is a scratch file, and any other setting that has no default is 1, which reads as any type. */
const inventVariables = (code: string, url: string) =>
  Object.fromEntries(
    findVariables(code).flatMap(({ name, isRequired }) =>
      DATABASE_URL.test(name) ? [[name, url]] : isRequired ? [[name, '1']] : [],
    ),
  );

/** `alembic check` compares the models with a database, so the migrations first build one in SQLite. */
export const alembic: Toolchain = {
  name: 'alembic',
  marks: ['alembic.ini'],
  async recipe(project) {
    const script = await readCode(project, /^(?!.*site-packages\/)(.*\/)?env\.py$/);
    const revisions = await readCode(project, /(^|\/)versions\/.*\.py$/);
    const isAsync = /\basync_engine_from_config|create_async_engine/.test(script);
    const url = `sqlite${isAsync ? '+aiosqlite' : ''}:///${SCRATCH_DATABASE}`;
    const variables = inventVariables(script, url);
    const steps = ['upgrade head', ...(/^target_metadata\s*=\s*None/m.test(script) ? [] : ['check'])];

    // Migrations are applied only where the URL is known to be ours: one from the application may be a live one.
    const readsSettings =
      /engine_from_config/.test(script) && !/set_(main|section)_option|\.url["']\]\s*=|\burl=(?!url\b)/.test(script);
    const isRedirected = readsSettings || Object.values(variables).includes(url);
    const needsServer =
      /sqlalchemy\.dialects|\bop\.(alter_column|create_foreign_key|drop_constraint|create_unique_constraint)\(/;
    const python = { packages: ['alembic'], importsCode: true };
    if (!isRedirected || needsServer.test(revisions)) {
      const held = isRedirected
        ? 'The migrations need more than SQLite has. Point this at a scratch database.'
        : 'It cannot be told which database env.py connects to. Point this at a scratch one.';
      const check = runInPython(
        project,
        steps.map((step) => `alembic ${step}`),
      );
      return { programs: [], python, checks: [{ name: 'migrations', run: check, network: true, held }] };
    }
    const run = joinLines(
      `sed 's|^sqlalchemy\\.url.*|sqlalchemy.url = ${url}|' alembic.ini > .check.ini`,
      runInPython(
        project,
        steps.map((step) => `alembic -c .check.ini ${step}`),
        variables,
      ),
    );
    const packages = [...python.packages, ...(isAsync ? ['aiosqlite', 'greenlet'] : [])];
    return { programs: [], python: { ...python, packages }, checks: [{ name: 'migrations', run }] };
  },
};

export const django: Toolchain = {
  name: 'django',
  marks: ['manage.py'],
  async recipe(project) {
    if (!/django/.test(await project.text('manage.py'))) return { programs: [], checks: [] };
    const settings = await readCode(project, /^([^/]+\/){0,2}settings(\/[^/]+)?\.py$/);
    const url = `sqlite:///${SCRATCH_DATABASE}`;
    const variables = inventVariables(settings, url);
    const manage = (line: string) => runInPython(project, [`python manage.py ${line}`], variables);
    // With no database to reach, makemigrations warns and goes on.
    const checks: CheckStep[] = [{ name: 'migrations', run: manage('makemigrations --check --dry-run') }];
    if (
      project.paths.some((path) => /(^|\/)test[^/]*\.py$/.test(path)) &&
      !(await readDependencies(project))('pytest')
    ) {
      const held = /db\.backends\.(?!sqlite)/.test(settings) ? 'The tests need a database server.' : undefined;
      checks.push({ name: 'test', run: manage('test --noinput'), held });
    }
    return { programs: [], python: { packages: ['django'], importsCode: true }, checks };
  },
};
