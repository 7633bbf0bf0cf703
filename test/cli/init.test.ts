import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { writeWorkspace } from '../../cli/init/write.js';
import { BadInput } from '../../contracts/bad-input.js';
import { workspace } from '../../contracts/workspace.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../support/repos.js';

async function written(sources, { checks = true, folder = scratch() } = {}) {
  const out = join(folder, 'fieldwork.yaml');
  const said = await writeWorkspace(sources, { out, checks });
  const text = readFileSync(out, 'utf8');
  const { name, repos } = workspace.parse(parse(text));
  return { said, text, name, repos, repo: repos[0] };
}

const forFiles = (files, options = {}) => written([makeRepo(files)], options);
const linesOf = (repo) => Object.fromEntries(repo.checks.map(({ name, run }) => [name, run]));
const packageWith = (scripts) => JSON.stringify({ scripts });
const profile = (settings) => `shop:\n  outputs:\n    dev:\n      ${settings}\n`;

const PROJECTS = {
  npm: [
    { 'package.json': packageWith({ lint: 'eslint', test: 'vitest', start: 'x' }), 'package-lock.json': '' },
    'npm ci',
    { lint: 'npm run lint', test: 'npm run test' },
  ],
  pnpm: [
    { 'package.json': packageWith({ build: 'tsc', test: 'echo "Error: no test specified"' }), 'pnpm-lock.yaml': '' },
    'pnpm install --frozen-lockfile',
    { build: 'pnpm run build' },
  ],
  'a broken package.json': [{ 'package.json': '{' }, undefined, {}],
  uv: [
    { 'pyproject.toml': 'dev = ["pytest>=8", "ruff"]', 'uv.lock': '', 'tests/test_a.py': '' },
    'uv sync --frozen',
    { lint: 'uv run --no-sync ruff check', test: 'uv run --no-sync python -m pytest -q' },
  ],
  poetry: [
    { 'pyproject.toml': '[tool.poetry.dev-dependencies]\npytest = "^8"', 'poetry.lock': '', 'test_a.py': '' },
    'poetry install --no-interaction',
    { test: 'poetry run python -m pytest -q' },
  ],
  pip: [
    { 'requirements.txt': 'requests\n', 'test_a.py': '' },
    'python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt && .venv/bin/pip install -q pytest',
    { test: '. .venv/bin/activate && python -m pytest -q' },
  ],
  'Go, not its Makefile': [
    { 'go.mod': '', Makefile: 'test:\n\tgo test\n' },
    'go mod download',
    { build: 'go build ./...', test: 'go test ./...' },
  ],
  'Cargo in a folder, not in examples': [
    { 'my core/Cargo.toml': '', 'my core/part/Cargo.toml': '', 'examples/a/Cargo.toml': '' },
    "(cd 'my core' && cargo fetch)",
    { 'my-core-test': "cd 'my core' && cargo test --offline" },
  ],
  Maven: [{ 'pom.xml': '' }, 'mvn -B -q test -Dmaven.test.failure.ignore', { test: 'mvn -B -q --offline test' }],
  Gradle: [{ 'build.gradle': '', gradlew: '' }, expect.any(String), { test: './gradlew --no-daemon --offline test' }],
  CMake: [{ 'CMakeLists.txt': '' }, undefined, { build: expect.stringContaining('ctest') }],
  make: [
    { Makefile: 'test := x\nlint:\n\tdocker run x\ncheck: all\r\n\t./run\r\n' },
    undefined,
    { test: 'make check' },
  ],
  scripts: [{ 'lint.py': '', 'run_tests.sh': '' }, undefined, { lint: 'python3 lint.py', test: 'bash run_tests.sh' }],
  buf: [
    { 'proto/buf.yaml': '' },
    undefined,
    {
      'proto-buf-lint': 'cd proto && buf lint',
      'proto-buf-breaking': "cd proto && buf breaking --against '../.git#branch=main,subdir=proto'",
    },
  ],
  'dbt on a local file': [
    { 'dbt_project.yml': '', 'packages.yml': '', 'profiles.yml': profile('type: duckdb'), '.sqlfluff': '' },
    'dbt deps',
    { parse: 'dbt parse', build: 'dbt build', sqlfluff: 'sqlfluff lint models' },
  ],
};

describe('commands', () => {
  it.each(Object.entries(PROJECTS))('are recognised for %s', async (_, [files, setup, checks]) => {
    const { repo } = await forFiles(files);
    expect(repo.setup?.run).toEqual(setup);
    expect(linesOf(repo)).toEqual(checks);
  });

  it('that need credentials are commented out with the reason, and are valid once uncommented', async () => {
    const remote = profile(`type: bigquery\n      project: "{{ env_var('PROJECT') }}"`);
    const { repo, text } = await forFiles({ 'dbt_project.yml': '', 'profiles.yml': remote });
    expect(repo.checks).toEqual([]);
    expect(text).toContain("# Needs the warehouse's credentials");
    const [enabled] = workspace.parse(parse(text.replace(/^ {4}# /gm, '    '))).repos;
    expect(enabled.checks).toMatchObject([{ run: 'dbt build', network: true, env: ['PROJECT'] }]);
  });

  it('of several toolchains share one set-up, and have names of their own', async () => {
    const { repo } = await forFiles({ ...PROJECTS.pip[0], 'Cargo.toml': '' });
    expect(repo.setup.run).toBe(`${PROJECTS.pip[1]} && cargo fetch`);
    expect(Object.keys(linesOf(repo))).toEqual(['test', 'cargo-test']);
  });

  it('hand a formatter only the files of its language', async () => {
    const { repo } = await forFiles({ 'go.mod': '' });
    const args = ['-c', repo.format.run.replace('gofmt -w', 'echo'), 'sh', 'a b.go', 'c.sql'];
    expect(execFileSync('sh', args, { encoding: 'utf8' })).toBe('a b.go\n');
  });
});

describe('generated files', () => {
  const files = {
    'go.mod': '',
    Makefile: 'proto:\n\tprotoc --go_out=. pb/*.proto\n',
    'pb/row.proto': '',
    'pb/row.pb.go': '// Code generated by protoc-gen-go. DO NOT EDIT.',
    'tools/emit.py': 'STAMP = "// Generated by emit.py. DO NOT EDIT."',
    'tools/row.h.in': '// Generated by emit.py. DO NOT EDIT.',
    'gen/row.h': '// Generated by emit.py. DO NOT EDIT.',
    'src/[row].h': '// Generated by emit.py. DO NOT EDIT.',
    'src/mine.h': '',
    'mocks/row.go': '// Code generated by MockGen. DO NOT EDIT.',
  };

  it('are listed with what makes them', async () => {
    const { repo } = await forFiles(files);
    expect(repo.generate.map(({ run, inputs, outputs }) => [run, inputs, outputs])).toEqual([
      ['make proto', ['**/*.proto'], ['**/*.pb.go']],
      ['python3 tools/emit.py', ['**'], ['gen/**', String.raw`src/\[row\].h`]],
      [undefined, [], ['mocks/**']],
    ]);
  });

  it('are all that is listed when no command is wanted', async () => {
    const { repo, text } = await forFiles(files, { checks: false });
    expect(text).not.toMatch(/run|setup|format|checks|proof/);
    expect(repo.generate.map(({ inputs }) => inputs)).toEqual([['**/*.proto'], [], []]);
  });
});

describe('repositories', () => {
  it('get valid, distinct names and paths from the file, whatever their folders are called', async () => {
    const folder = scratch();
    const paths = ['a/app', 'b/App', '-x: #café', '123', 'null', '数据'];
    const sources = paths.map((path) => makeRepo({ a: '' }, join(folder, path)));
    const { repos } = await written([...sources, `${sources[0]}/`], { folder });
    expect(repos.map(({ name }) => name)).toEqual(['app', 'b-App', 'x-cafe', '123', 'null', 'pipeline']);
    expect(repos.map(({ url }) => url)).toEqual(paths.with(2, `./${paths[2]}`));
  });

  it('may hold the workspace file', async () => {
    const folder = makeRepo({ a: '' }, join(scratch(), 'shop'));
    expect(await written([folder], { folder })).toMatchObject({ name: 'shop', repo: { url: '.' } });
  });

  it("are read as committed on the default branch, not as the user's checkout has them", async () => {
    const dir = makeRepo({ 'go.mod': '' });
    git(dir, 'checkout', '-q', '-b', 'mine');
    commit(dir, { 'pom.xml': '' });
    writeFiles(dir, { 'Cargo.toml': '' });
    expect((await written([dir])).repo.setup.run).toBe('go mod download');
  });

  it('may be URLs, whose password is left out of the file', async () => {
    const dir = makeRepo({ 'go.mod': '' });
    git(dir, 'branch', '-m', 'develop');
    const url = 'https://me:hunter2@example.invalid/team/ingest.git';
    vi.stubEnv('GIT_CONFIG_PARAMETERS', `'url.file://${dir}.insteadOf'='${url}'`);
    const { repo } = await written([url]).finally(vi.unstubAllEnvs);
    expect(repo).toMatchObject({ name: 'ingest', url: 'https://example.invalid/team/ingest.git', base: 'develop' });
    expect(repo.checks).toHaveLength(2);
  });

  function emptyRepo() {
    const dir = scratch();
    git(dir, 'init', '-q');
    return dir;
  }

  it.each([
    ['missing', () => join(scratch(), 'absent'), /^There is no folder .*absent/],
    ['not in git', scratch, /is not a git repository/],
    ['a folder inside one', () => join(makeRepo({ 'src/a': '' }), 'src'), /Give the top folder/],
    ['without a commit', emptyRepo, /no default branch with a commit/],
    ['unreachable', () => `file://${scratch()}/absent`, /cannot be read/],
  ])('that are %s are bad input, and no file is written', async (_, source, message) => {
    const out = join(scratch(), 'fieldwork.yaml');
    const error = await writeWorkspace([source()], { out, checks: true }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(BadInput);
    expect(error.message).toMatch(message);
    expect(existsSync(out)).toBe(false);
  });
});

it('never overwrites a file', async () => {
  const folder = scratch();
  writeFiles(folder, { 'fieldwork.yaml': 'mine' });
  await expect(forFiles({ a: '' }, { folder })).rejects.toThrow(/exists already.*--out/);
  expect(readFileSync(join(folder, 'fieldwork.yaml'), 'utf8')).toBe('mine');
});

it('says what it found, and what to type next', async () => {
  const { said } = await written([makeRepo({ 'lint.py': '' }, join(scratch(), 'app'))]);
  expect(said).toMatch(/1 repository:\n {2}app: 1 check, 0 generators\n.*--dry-run --workspace \S+fieldwork.yaml$/);
});

describe('how changes are shipped', () => {
  const pair = async (own, pinning, options) => {
    const folder = scratch();
    const sources = [makeRepo(pinning, join(folder, 'app')), makeRepo(own, join(folder, 'schemas'))];
    return { ...(await written(sources, { folder, ...options })), app: sources[0], folder };
  };
  const runIn = (cwd, line, env) => execFileSync('sh', ['-c', line], { cwd, env: { ...process.env, ...env } });

  it.each([
    [
      { 'package.json': '{ "name": "@acme/schemas" }' },
      { 'package.json': '{ "dependencies": { "@acme/schemas": "^1.0.0" } }', 'pnpm-lock.yaml': '' },
      'pnpm add @acme/schemas@$FIELDWORK_VERSION',
    ],
    [
      { 'Cargo.toml': '[package]\nname = "schemas"\n' },
      { 'core/Cargo.toml': '[dependencies]\nschemas = "1.3.3"\n' },
      '(cd core && cargo add schemas@$FIELDWORK_VERSION)',
    ],
    [
      { 'go.mod': 'module example.invalid/schemas\n' },
      { 'go.mod': 'module app\nrequire example.invalid/schemas v1.0.0\n' },
      'go get example.invalid/schemas@v$FIELDWORK_VERSION',
    ],
    [{ 'dbt_project.yml': 'name: shop_source\n' }, { 'packages.yml': '- package: acme/shop_source\n' }, undefined],
  ])('finds the pin of %j, and lists that repository first', async (own, pinning, bump) => {
    const { repos } = await pair(own, pinning);
    expect(repos.map(({ name }) => name)).toEqual(['schemas', 'app']);
    expect(repos[1].needs.map((need) => [need.repo, need.bump?.run])).toEqual([['schemas', bump]]);
    expect(repos[1].needs[0].link.run).toContain('"$FIELDWORK_REPOS/schemas"');
  });

  it('writes a bump that raises one pin in a requirements file, and no command with --no-checks', async () => {
    const own = { 'setup.py': 'setup(\n    name="event-schemas",\n)' };
    const pinning = { 'requirements.txt': 'event-schemas-extra==1.0\nevent-schemas==1.3.4 # pinned\n' };
    const { repos, app } = await pair(own, pinning);
    runIn(app, repos[1].needs[0].bump.run, { FIELDWORK_VERSION: '1.3.7' });
    expect(readFileSync(join(app, 'requirements.txt'), 'utf8')).toBe(
      'event-schemas-extra==1.0\nevent-schemas==1.3.7 # pinned\n',
    );
    expect((await pair(own, pinning, { checks: false })).repos[1].needs).toEqual([{ repo: 'schemas' }]);
  });

  it('takes up a changelog, and offers the forge, its jobs and a part for migrations in lines that can be switched on', async () => {
    const { text, repo } = await forFiles({
      'CHANGELOG.md': '# Log\n\n## [Unreleased]\n\n* Old\n',
      'db/migrations/V1__start.sql': '',
      '.github/workflows/ci.yml': 'on: [pull_request]\njobs:\n  lint: {}\n  test: { name: Tests, strategy: {} }\n',
      '.github/workflows/merged.yml': 'on: { pull_request: { types: [closed] } }\njobs:\n  announce: {}\n',
      '.github/workflows/style.yml': 'on: { pull_request: }\njobs:\n  style: {}\n',
      '.github/workflows/release.yml': 'on: { push: {} }\njobs:\n  publish: {}\n',
    });
    expect(repo).toMatchObject({ changelog: { under: '## [Unreleased]', entry: { default: '* {title}' } }, ci: [] });
    expect(workspace.parse(parse(text.replace(/# (?=(forge|ci|parts):)/g, ''))).repos[0]).toMatchObject({
      forge: { kind: 'github' },
      ci: ['lint', 'Tests*', 'style'],
      parts: [{ name: 'migration', paths: ['db/migrations/**'] }],
    });
  });
});
