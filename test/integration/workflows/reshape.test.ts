import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { serve } from '../../support/service.js';

function serveRepos(repos) {
  const folder = scratch();
  for (const [name, files] of Object.entries(repos)) makeRepo(files, join(folder, name));
  const order = Object.keys(repos);
  const workspace = { name: 'library', order, repos: order.map((name) => ({ name, url: name })) };
  writeFiles(folder, { 'fieldwork.yaml': stringify(workspace) });
  return serve(join(folder, 'fieldwork.yaml'));
}

const REPOS = {
  desk: { 'loan.proto': 'syntax = "proto3";\nmessage Loan {\n  int32 id = 1;\n  int32 days = 2;\n}\n' },
  dw: {
    'dbt_project.yml': 'name: library\n',
    'models/stg_loans.sql': 'select id, cast(days as int) as days from raw.desk',
    'models/late.sql': "select id, days from {{ ref('stg_loans') }}",
  },
};
const RENAME = { template: 'rename-field', entity: 'loan', field: 'days', to: 'term' };

/** It succeeds, and finds the change there once that is merged. */
async function runTwice(service, request) {
  const result = await service.run(request);
  expect(result.status, JSON.stringify(result.sites, null, 1)).toBe('succeeded');
  service.merge(result);
  const again = await service.run(request);
  expect(again.status, JSON.stringify(again.sites, null, 1)).toBe('exists');
  return result;
}

const listWaits = ({ repos }) => repos.flatMap(({ waitsFor = [] }) => waitsFor);

describe('with no model', () => {
  test('a field is renamed in two phases, and readers give up the old name first', async () => {
    const service = await serveRepos(REPOS);
    expect(listWaits(await runTwice(service, RENAME))).toEqual(['the merge of desk']);
    const contracted = await runTwice(service, { ...RENAME, phase: 'contract' });
    expect(listWaits(contracted)).toEqual(['the merge of dw']);
    expect(service.show(contracted, 'dw/models/stg_loans.sql')).toContain(
      'select id, cast(days as int) as term from raw.desk',
    );
    expect(service.show(contracted, 'desk/loan.proto')).toContain('reserved 2;\n  reserved "days";\n  int32 term = 3;');
  });

  test('a field is renamed in one step, and keeps its number', async () => {
    const service = await serveRepos(REPOS);
    const result = await runTwice(service, { ...RENAME, phase: 'one-step' });
    expect(service.show(result, 'dw/models/late.sql')).toContain('select id, term from');
    expect(service.show(result, 'desk/loan.proto')).toContain('int32 term = 2;');
  });

  test('a field is widened where it is taken before where it is sent', async () => {
    const service = await serveRepos(REPOS);
    const result = await runTwice(service, { ...RENAME, template: 'widen-type', to: 'int64' });
    expect(listWaits(result)).toEqual(['the merge of dw']);
    expect(service.show(result, 'dw/models/stg_loans.sql')).toContain('cast(days as bigint)');
  });

  test('readers move by a plain mapping', async () => {
    const service = await serveRepos({ dw: { ...REPOS.dw, 'models/fresh.sql': 'select id, term from raw.desk' } });
    const request = { template: 'pipeline-migration', from: 'stg_loans', to: 'fresh', mapping: { days: 'term' } };
    const { runId } = await service.run(request);
    await service.fieldwork.approve(runId, { by: 'Tester' });
    const result = await service.fieldwork.wait(runId);
    expect(result.status, JSON.stringify(result.sites, null, 1)).toBe('succeeded');
    expect(service.show(result, 'dw/models/late.sql')).toContain("select id, term as days from {{ ref('fresh') }}");
  });

  test('a column leaves its model by a new migration, whatever an old one did with it', async () => {
    const service = await serveRepos({
      app: {
        'migrations/versions/a1_loans.py': `import sqlalchemy as sa
from alembic import op

revision = "a1"
down_revision = None


def upgrade():
    op.create_table("loans", sa.Column("id", sa.Integer()), sa.Column("days", sa.Integer()))
    op.execute("delete from loans where days < 0")
`,
        'tables.py': `import sqlalchemy as sa


class Loan(Base):
    __tablename__ = "loans"
    id = sa.Column(sa.Integer, primary_key=True)
    days = sa.Column(sa.Integer)
`,
      },
    });
    const result = await runTwice(service, { template: 'remove-field', entity: 'loans', field: 'days' });
    const [migration, ...others] = service.changed(result);
    expect(others).toEqual(['app/tables.py']);
    expect(service.show(result, migration)).toMatch(/drop_column\(.loans., .days.\)/);
  });
});

test.each([{ template: 'remove-field', to: undefined }, { phase: 'one-step' }])(
  'what exposures hold back is drafted once a person has skipped the last of them: %j',
  async (asked) => {
    const expose = (name) => `exposures:\n  - name: ${name}\n    depends_on: ["ref('late')"]\n`;
    const service = await serveRepos({ dw: { ...REPOS.dw, 'models/a.yml': expose('a'), 'models/b.yml': expose('b') } });
    const held = await service.run({ ...RENAME, entity: 'stg_loans', ...asked });
    const skip = async (path) => service.wait((await service.fieldwork.revise(held.runId, { skip: [path] })).runId);
    expect(held).toMatchObject({ status: 'needs-attention', repos: [] });
    expect(held.sites.find(({ path }) => path === 'models/late.sql').reason).toContain('has to change together with');

    expect(await skip('models/a.yml')).toMatchObject({ status: 'needs-attention', repos: [] });

    const done = await skip('models/b.yml');
    expect(done.status, JSON.stringify(done.sites, null, 1)).toBe('succeeded');
    expect(service.show(done, 'dw/models/late.sql')).not.toContain('days');
  },
);

test("a hop's first name is read from an undeclared table as it is given", async () => {
  const models = {
    'dbt_project.yml': 'name: library\n',
    'models/loans.sql': 'select duedate as due_date from raw.desk',
  };
  const service = await serveRepos({ dw: models });
  const fields = [{ name: 'shelf_txt', hops: [{ at: 'loans', name: 'shelf_mark' }] }];

  const result = await service.run({ template: 'field-onboarding', entity: 'loans', like: 'due_date', fields });

  expect(service.show(result, 'dw/models/loans.sql')).toContain('shelf_txt as shelf_mark');
});

test("a column that only the models upstream have is not taken for the entity's", async () => {
  const columns = 'id, days, shelf, branch, reader, fine';
  const service = await serveRepos({
    dw: {
      'dbt_project.yml': 'name: library\n',
      'models/stg_desk.sql': `select ${columns}, status from raw.desk`,
      'models/fct_loans.sql': `select ${columns} from {{ ref('stg_desk') }}`,
      'scripts/make_loans.py': `ROW = {${[...columns.split(', '), 'status'].map((name) => `"${name}": 1`).join(', ')}}\n`,
    },
  });
  const absence = 'fct_loans has no column "status"';

  await expect(service.run({ template: 'impact-report', entity: 'fct_loans', field: 'status' })).rejects.toThrow(
    absence,
  );
  const added = await service.run({
    template: 'field-onboarding',
    entity: 'fct_loans',
    like: 'status',
    fields: [{ name: 'note' }],
  });
  expect(added).toMatchObject({ status: 'needs-attention', warnings: [expect.stringContaining(absence)] });
});
