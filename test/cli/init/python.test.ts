import { beforeEach, describe, expect, it } from 'vitest';
import { forFiles, linesOf, onMachineWith } from './fixture.js';

const PYTHONS = {
  python3: 'Python 3.11.7',
  'python3.11': 'Python 3.11.7',
  'python3.10': 'Python 3.10.2',
  'python3.12': 'Python 3.12.1',
};
const TESTED = { 'requirements.txt': 'pytest\n', 'test_a.py': '' };
const ACTIVATE = '. .venv/bin/activate && ';
const setupFor = async (files) => (await forFiles(files)).repo.setup.run.split(' && ');

describe('the version of Python', () => {
  const range = (text) => ({ 'pyproject.toml': `[project]\nrequires-python = "${text}"\n` });
  const ci = { '.github/workflows/ci.yml': 'jobs:\n  a:\n    steps:\n      - with:\n          python-version: 3.10\n' };

  it.each([
    ['nothing', {}, 'python3'],
    ['.python-version', { '.python-version': '3.12.9\n', ...ci }, 'python3.12'],
    ['.tool-versions', { '.tool-versions': 'nodejs 20.1.0\npython 3.10.4\n' }, 'python3.10'],
    ['a range that the usual one is in', range('>=3.9'), 'python3.11'],
    ['a range that it is not in', range('>=3.8,<3.11'), 'python3.10'],
    ['a range that its patch is not in', range('>=3.11.8'), 'python3.12'],
    ["Poetry's range", { 'pyproject.toml': '[tool.poetry.dependencies]\npython = "~3.10"\n' }, 'python3.10'],
    ['setup.py', { 'setup.py': 'setup(python_requires=">=3.12")' }, 'python3.12'],
    ['CI', ci, 'python3.10'],
  ])('follows %s', async (_, files, program) => {
    onMachineWith(PYTHONS);
    expect((await setupFor({ ...TESTED, ...files }))[0]).toBe(`${program} -m venv .venv`);
  });

  it('is said to be lacking, unless uv can fetch it', async () => {
    const files = { ...TESTED, '.python-version': '3.9' };
    onMachineWith(PYTHONS);
    expect((await forFiles(files)).said).toContain('needs Python 3.9, which this machine lacks');
    onMachineWith({ uv: '' });
    expect((await setupFor(files))[0]).toBe('uv venv -q --seed --python 3.9 .venv');
  });
});

describe('set-up', () => {
  beforeEach(() => onMachineWith({ python3: 'Python 3.11.7', poetry: '' }));

  it('adds pytest where the repository does not list it', async () => {
    expect(
      (await setupFor({ 'requirements.txt': 'requests\n', 'requirements-docs.txt': 'sphinx', 'test_a.py': '' })).slice(
        1,
      ),
    ).toEqual(['.venv/bin/pip install -q -r requirements.txt', '.venv/bin/pip install -q pytest']);
  });

  it('installs a package with the extra that has pytest, whatever that is called', async () => {
    const pyproject =
      '[build-system]\nrequires = []\n[project]\n[project.optional-dependencies]\nqa = ["pytest"]\ngpu = ["torch"]';
    expect((await setupFor({ 'pyproject.toml': pyproject, 'test_a.py': '' })).slice(1)).toEqual([
      ".venv/bin/pip install -q -e '.[qa]'",
    ]);
  });

  it('installs the dependencies of a project that is no package', async () => {
    const pyproject =
      '[project]\ndependencies = ["six>=1"]\n[dependency-groups]\ndev = ["pytest", { include-group = "a" }]';
    expect((await setupFor({ 'pyproject.toml': pyproject, 'test_a.py': '' })).at(-1)).toBe(
      ".venv/bin/pip install -q 'six>=1' pytest",
    );
  });

  it('installs uv where the machine lacks it', async () => {
    const pyproject = '[project]\n[dependency-groups]\ndev = ["ruff"]\ntest = ["pytest>=8"]';
    const { repo } = await forFiles({ 'pyproject.toml': pyproject, 'uv.lock': '', 'tests/test_a.py': '' });
    expect(repo.setup.run).toMatch(/pip install -q uv && .tools\/bin\/uv sync --inexact --frozen --group test$/);
    expect(linesOf(repo)).toEqual({
      lint: '.tools/bin/uv run --no-sync ruff check',
      test: '.tools/bin/uv run --no-sync python -m pytest -q',
    });
  });

  it("uses the machine's Poetry", async () => {
    const { repo } = await forFiles({
      'pyproject.toml': '[tool.poetry.dev-dependencies]\npytest = "^8"',
      'poetry.lock': '',
      'test_a.py': '',
    });
    expect([repo.setup.run, linesOf(repo)]).toEqual([
      'poetry install --no-interaction',
      { test: 'poetry run python -m pytest -q' },
    ]);
  });

  it('installs buf where the machine lacks it', async () => {
    const { repo } = await forFiles({ 'buf.yaml': '' });
    expect(repo.setup.run).toContain('@bufbuild/buf');
    expect(linesOf(repo)['buf-lint']).toBe('.tools/node_modules/.bin/buf lint');
  });
});

describe('migrations', () => {
  const alembic = (script, revision = '') => ({ 'alembic.ini': '', 'db/env.py': script, 'db/versions/a.py': revision });
  const FROM_SETTINGS = 'engine = engine_from_config(section)\n';

  it('of Alembic are applied to a scratch SQLite file, and compared with the models', async () => {
    const { repo } = await forFiles(alembic(FROM_SETTINGS));
    expect(linesOf(repo).migrations).toMatch(/sqlite:\/\/\/.check.db.*upgrade head && alembic -c .check.ini check$/);
  });

  it('get that file through the variable that env.py reads', async () => {
    const { repo } = await forFiles(alembic('engine = create_async_engine(os.environ["APP_DB_URL"])'));
    expect(linesOf(repo).migrations).toContain('export APP_DB_URL=sqlite+aiosqlite:///.check.db');
    expect(repo.setup.run).toContain('aiosqlite');
  });

  it.each([
    [alembic(`config.set_main_option("sqlalchemy.url", settings.url)\n${FROM_SETTINGS}`), 'which database'],
    [alembic(FROM_SETTINGS, 'from sqlalchemy.dialects import postgresql'), 'more than SQLite'],
  ])("are left to a person where the database is the application's, or must be a server", async (files, reason) => {
    const { repo, text } = await forFiles(files);
    expect(repo.checks).toEqual([]);
    expect(text).toContain(reason);
  });

  it('of Django are checked with stand-ins for the settings that have no default', async () => {
    const settings =
      'KEY = os.environ["KEY"]\nDEBUG = env("DEBUG", default=False)\nENGINE = "django.db.backends.mysql"';
    const { repo, text } = await forFiles({
      'manage.py': 'import django',
      'web/settings.py': settings,
      'web/tests.py': '',
    });
    expect(linesOf(repo)).toEqual({
      migrations: `${ACTIVATE}export KEY=1 && python manage.py makemigrations --check --dry-run`,
    });
    expect(text).toContain('The tests need a database server.');
  });
});
