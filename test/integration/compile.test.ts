import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { makeRepo, scratch, writeFiles } from '../support/repos.js';
import { editWorkspace, serve } from '../support/service.js';

/** Only the database can say which columns `wide` has. */
const PROJECT = {
  '.gitignore': '.venv/\ntarget/\nlogs/\n',
  'dbt_project.yml': 'name: library\nprofile: library\n',
  'profiles.yml': "library:\n  target: t\n  outputs:\n    t: { type: duckdb, path: ':memory:' }\n",
  'models/stg_loans.sql': "select\n  loan_id,\n  branch\nfrom (select 1 as loan_id, 'x' as branch) as loans\n",
  'models/wide.sql': `{% set names = run_query("select 'branch'").columns[0].values() if execute else [] %}
select {{ names | join(', ') }} as site from {{ ref('stg_loans') }}
`,
  'models/north.sql': "select count(*) as n from {{ ref('wide') }} where site = 'north'\n",
};

test("dbt's own SQL shows what the flow's rendering cannot, and a compile that fails falls back to that", async () => {
  const folder = scratch();
  const file = join(folder, 'fieldwork.yaml');
  const setup = "python3 -m venv .venv && .venv/bin/pip install --quiet 'dbt-core<1.11' 'dbt-duckdb<1.11'";
  const compile = {
    run: '.venv/bin/dbt compile --profiles-dir . --no-send-anonymous-usage-stats',
    outputs: 'target/compiled/**',
  };
  makeRepo(PROJECT, join(folder, 'dw'));
  writeFiles(folder, {
    'fieldwork.yaml': stringify({
      name: 'library',
      repos: [{ name: 'dw', url: 'dw', dialect: 'duckdb', setup, compile }],
    }),
  });
  const service = await serve(file);
  const request = { template: 'impact-report', entity: 'stg_loans', field: 'branch' };
  const edges = ({ impact }) => impact.map(({ relation, edge }) => `${relation} ${edge}`);

  const compiled = await service.run(request);
  expect([compiled.status, edges(compiled)]).toEqual(['succeeded', ['wide copies', 'north logic']]);

  const derived = await service.run({
    template: 'derive-field',
    entity: 'stg_loans',
    like: 'loan_id',
    fields: [{ name: 'is_first', expression: 'loan_id = 1' }],
  });
  expect(derived).toMatchObject({ status: 'succeeded', evidence: [{ outcome: 'passed' }] });
  expect(service.show(derived, 'dw/models/stg_loans.sql')).toContain('  loan_id = 1 as is_first,\n');

  editWorkspace(file, ({ repos }) => Object.assign(repos[0].compile, { run: 'echo Error: no profile; false' }));
  const rendered = await service.run(request);
  expect([rendered.status, edges(rendered)]).toEqual(['needs-attention', ['wide unknown']]);
  expect(rendered.warnings.join('\n')).toMatch(/renders the SQL of dw itself.*no profile/s);
});
