import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { workspace } from '../../../contracts/workspace.js';
import { scratch } from '../../support/repos.js';
import { forFiles, linesOf } from './fixture.js';

const ACTIVATE = '. .venv/bin/activate && ';
const PROJECT = { 'dbt_project.yml': 'name: depot\nprofile: depot\n' };
const profile = (outputs) => JSON.stringify({ depot: { target: Object.keys(outputs)[0], outputs } });
const DUCKDB = { type: 'duckdb', path: 'depot.duckdb' };
const BIGQUERY = { type: 'bigquery', project: "{{ env_var('PROJECT') }}" };

/** Runs the part of set-up that writes a profile, and reads that. */
function writeProfile({ setup }) {
  const folder = scratch();
  execFileSync('sh', ['-c', /mkdir -p .dbt-offline.*?> .dbt-offline\/profiles.yml/.exec(setup.run)[0]], {
    cwd: folder,
  });
  return parse(readFileSync(join(folder, '.dbt-offline/profiles.yml'), 'utf8'));
}

describe('a dbt project', () => {
  it('with no profile is parsed on DuckDB, with its packages and stand-ins for its variables', async () => {
    const model = "select {{ env_var('DAYS') | int }}, {{ env_var('ZONE', 'UTC') }}";
    const { repo } = await forFiles({
      ...PROJECT,
      'packages.yml': '',
      'models/a.sql': model,
      'requirements.txt': 'faker',
    });
    expect(linesOf(repo)).toEqual({ parse: `${ACTIVATE}export DAYS=1 && dbt parse --profiles-dir .dbt-offline` });
    expect(repo.setup.run).toMatch(/venv .venv && .venv\/bin\/pip install -q dbt-duckdb 'dbt-core<1.12' && .*dbt deps/);
    expect(writeProfile(repo).depot.outputs.dev.type).toBe('duckdb');
  });

  it('on a warehouse is parsed with its own adapter, and its build is valid once uncommented', async () => {
    const files = { 'profiles.yml': profile({ live: BIGQUERY }), 'requirements/gcp.txt': 'dbt-bigquery==1.9.0' };
    const { repo, text } = await forFiles({ ...PROJECT, ...files });
    expect(Object.keys(linesOf(repo))).toEqual(['parse']);
    expect(repo.setup.run).toContain('install -q -r requirements/gcp.txt && mkdir');
    expect(writeProfile(repo).depot.outputs.live).toMatchObject({ type: 'bigquery', project: 'offline' });
    const [enabled] = workspace.parse(parse(text.replace('# - { name: build', '- { name: build'))).repos;
    expect(enabled.checks[1]).toMatchObject({ run: `${ACTIVATE}dbt build`, network: true, env: ['PROJECT'] });
  });

  it.each([
    ['its own profile', { 'profiles.yml': profile({ dev: DUCKDB }) }, 'dbt build'],
    ['a second target', { 'profiles.yml': profile({ live: BIGQUERY, ci: DUCKDB }) }, 'dbt build --target=ci'],
    ["CI's folder", { 'ci/profiles.yml': profile({ ci: DUCKDB }) }, 'dbt build --profiles-dir ci'],
    ['a sample', { 'profiles.yml.example': profile({ dev: DUCKDB }) }, 'dbt build --profiles-dir .dbt-offline'],
    [
      'its own profile, seeds first',
      { 'profiles.yml': profile({ dev: DUCKDB }), 'seeds/a.csv': '' },
      'dbt seed && dbt build --exclude resource_type:seed',
    ],
  ])('is built on the DuckDB of %s', async (_, files, line) => {
    expect(linesOf((await forFiles({ ...PROJECT, ...files })).repo).build).toBe(ACTIVATE + line);
  });

  it('is built on the profile that CI writes', async () => {
    const script = [
      "cat > profiles.yml <<'END'",
      'depot:',
      '  target: ci',
      '  outputs:',
      `    ci: { type: duckdb, schema: "it's && more" }`,
      'END',
    ];
    const workflow = `jobs:\n  a:\n    steps:\n      - run: |\n${script.map((line) => `          ${line}\n`).join('')}`;
    const { repo } = await forFiles({ ...PROJECT, '.github/workflows/ci.yml': workflow });
    expect(Object.keys(linesOf(repo))).toEqual(['parse', 'build']);
    expect(writeProfile(repo)).toEqual({
      depot: { target: 'ci', outputs: { ci: { type: 'duckdb', schema: "it's && more" } } },
    });
  });

  it('is never built into a database outside the checkout', async () => {
    const withPath = (path) => forFiles({ ...PROJECT, 'profiles.yml': profile({ dev: { type: 'duckdb', path } }) });
    expect(writeProfile((await withPath('/srv/depot.duckdb')).repo).depot.outputs.dev.path).toBe('depot.duckdb');
    expect(Object.keys(linesOf((await withPath('md:depot')).repo))).toEqual(['parse']);
  });

  it('fetches no packages if they are committed, and gets the dbt that it requires', async () => {
    const files = { 'dbt_project.yml': 'require-dbt-version: [">=1.7.0", "<1.9.0"]', 'packages.yml': '' };
    const { repo } = await forFiles({ ...files, 'dbt_packages/kit/dbt_project.yml': '' });
    expect(repo.setup.run).toContain("'dbt-core>=1.7.0,<1.9.0'");
    expect(repo.setup.run).not.toContain('dbt deps');
  });

  it('that is a package is parsed through the project that tests it', async () => {
    const { repo } = await forFiles({
      'dbt_project.yml': 'name: kit',
      'integration_tests/dbt_project.yml': 'profile: depot',
    });
    expect(repo.checks.map(({ run }) => run)).toEqual([
      'cd integration_tests && . ../.venv/bin/activate && dbt parse --profiles-dir .dbt-offline',
    ]);
  });
});

it("a SQLMesh project is tested on a gateway that is not the team's", async () => {
  const config =
    'gateways:\n  live:\n    connection: { type: snowflake, user: "{{ env_var(\'WHO\') }}" }\nmodel_defaults: {}';
  const { repo } = await forFiles({ 'config.yaml': config });
  expect(repo.setup.run).toContain("'sqlmesh[snowflake]'");
  expect(linesOf(repo).test).toMatch(/WHO=offline .*sqlmesh --gateway offline test$/);
  expect((await forFiles({ 'config.yaml': 'port: 80' })).repo.checks).toEqual([]);
});

it('a Dataform project is compiled with the core that it names', async () => {
  const { repo } = await forFiles({ 'workflow_settings.yaml': 'dataformCoreVersion: "3.0.8"\n' });
  expect(repo.setup.run).toMatch(/@dataform\/core@3.0.8 @dataform\/cli@3.0$/);
  expect(linesOf(repo).compile).toMatch(/dataform compile$/);
});
