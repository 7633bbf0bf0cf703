import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writePullRequestBody } from '../../../activities/forge/body.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { serve } from '../../support/service.js';

function serveRepo(files) {
  const folder = scratch();
  makeRepo(files, join(folder, 'dw'));
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'library', repos: [{ name: 'dw', url: 'dw' }] }) });
  return serve(join(folder, 'fieldwork.yaml'));
}

const PROJECT = {
  'dbt_project.yml': 'name: library\n',
  'models/stg_desk__loan.sql': 'select\n  loan_id,\n  branch,\n  days\nfrom raw.loan\n',
  'models/long_loans.sql':
    "select\n  loan_id,\n  branch as home_branch\nfrom {{ ref('stg_desk__loan') }}\nwhere days > 9\n",
  'models/busy.sql': "select count(*) as n from {{ ref('long_loans') }} where home_branch = 'x'\n",
  'models/schema.yml': 'models:\n  - name: long_loans\n    columns:\n      - name: loan_id\n      - name: fine\n',
};
const ADD = {
  template: 'field-onboarding',
  entity: 'loan',
  like: 'branch',
  fields: [{ name: 'shelf', type: 'string' }],
};
const IMPACT = { template: 'impact-report', entity: 'loan', field: 'branch' };
const openSites = ({ sites }) =>
  sites.filter(({ outcome }) => outcome === 'open').map(({ path, reason }) => `${path}: ${reason}`);

describe('a run on the flow', () => {
  test('lets the verdict settle a page and stray settings, and never code', async () => {
    const inert = { 'README.md': '# Setup\n\n```yml\nvars:\n  branch: main\n```\n', 'ci/form.yml': 'branch: main\n' };
    const passed = await (await serveRepo({ ...PROJECT, ...inert })).run(ADD);
    expect(passed.status).toBe('succeeded');
    expect(passed.sites.filter(({ basis }) => basis === 'hint')).toContainEqual(
      expect.objectContaining({ path: 'ci/form.yml', outcome: 'skipped', reason: expect.stringContaining('verdict') }),
    );

    const loader = { 'ci/load.py': 'def pull(row):\n    return {"branch": row["branch"]}\n' };
    const doubted = await (await serveRepo({ ...PROJECT, ...inert, ...loader })).run(ADD);
    expect(openSites(doubted)).toEqual([expect.stringContaining('ci/load.py')]);
  });

  test('adds a field, gives the verdict as evidence, and then finds that it exists', async () => {
    const service = await serveRepo(PROJECT);
    const result = await service.run(ADD);
    const text = 'shelf arrives in 2 of 2 models, if raw.loan has shelf; no other column changed.';
    expect(result).toMatchObject({
      status: 'succeeded',
      evidence: [{ repo: 'dw', kind: 'flow', outcome: 'passed', text }],
    });
    expect(service.show(result, 'dw/models/long_loans.sql')).toContain(
      '  branch as home_branch,\n  shelf as home_shelf\n',
    );
    expect(writePullRequestBody({ result, repo: 'dw', others: [] })).toContain(`## Evidence\n\n- ${text}`);
    service.merge(result);
    expect((await service.run(ADD)).status).toBe('exists');
  });

  test('gives the same readers for an entity and for its staging model, and refuses a column that it lacks', async () => {
    const service = await serveRepo(PROJECT);
    const readers = async (entity) =>
      (await service.run({ ...IMPACT, entity })).impact.filter(({ relation }) => relation !== 'stg_desk__loan');
    expect(await readers('loan')).toEqual(await readers('stg_desk__loan'));
    expect(await readers('loan')).toMatchObject([
      { path: 'models/long_loans.sql', line: 3, column: 'home_branch', edge: 'copies', breaks: true },
      { path: 'models/busy.sql', edge: 'logic', breaks: true },
    ]);
    await expect(service.run({ ...IMPACT, entity: 'long_loans', field: 'n' })).rejects.toThrow(
      /long_loans has no column "n".*home_branch/,
    );
  });

  test('asks which of two tables is meant or, with nobody to ask, ends with the question', async () => {
    const table = (schema) => `create table ${schema}.loan (id int, branch text);\n`;
    const service = await serveRepo({ 'town.sql': table('town'), 'county.sql': table('county') });
    const { runId, waitingFor } = await service.run(ADD);
    expect(waitingFor.questions).toMatchObject([{ id: 'entity', choices: ['county.loan', 'town.loan'] }]);
    await service.fieldwork.answer(runId, { answers: { entity: 'town.loan' } });
    expect(service.changed(await service.fieldwork.wait(runId))).toEqual(['dw/town.sql']);

    const unattended = await service.run({ ...ADD, fields: [{ name: 'floor' }] }, { unattended: true });
    expect(unattended).toMatchObject({
      status: 'needs-attention',
      repos: [],
      summary: expect.stringContaining('county.loan or town.loan'),
    });
  });

  test('blocks a removal on a filter under another name, and finds drift in both directions', async () => {
    const service = await serveRepo(PROJECT);
    const removal = await service.run({ template: 'remove-field', entity: 'loan', field: 'branch' });
    expect([removal.status, openSites(removal)]).toEqual([
      'blocked',
      ['models/busy.sql: busy uses long_loans.home_branch in its logic.'],
    ]);
    expect(openSites(await service.run({ template: 'drift-report', entity: 'long_loans' }))).toEqual([
      'models/schema.yml: Lacks home_branch, which the SQL of long_loans gives.',
      'models/schema.yml: Has fine, which the SQL of long_loans does not give.',
    ]);
  });

  test('moves no reader that the new table is made from, and says what does not map', async () => {
    const service = await serveRepo({
      'old.sql': 'select id, branch, days from raw.loan',
      'cleaned.sql': 'select id, branch from old',
      'fresh.sql': 'select id, branch as site from cleaned',
      'report.sql': 'select branch, days from old',
    });
    const { sites, reports } = await service.run(
      { template: 'pipeline-migration', from: 'old', to: 'fresh', mapping: { branch: 'site' } },
      { dryRun: true },
    );
    expect(sites.find(({ path }) => path === 'cleaned.sql')).toMatchObject({
      outcome: 'skipped',
      reason: expect.stringContaining('cycle'),
    });
    expect(reports[0].text).toMatch(
      /Readers:\n- dw\/report.sql:1\n\n.*What does not map:\n- days: used by dw\/report.sql\n/s,
    );
  });

  test('leaves open a reader that it cannot see into, and one whose table it cannot name', async () => {
    const service = await serveRepo({
      ...PROJECT,
      'models/wide.sql': "select {{ acme.spread('branch') }} from {{ ref('stg_desk__loan') }}",
      'models/beyond.sql': "select branch from {{ ref('wide') }}",
      'adhoc.sql': 'select branch from {{ params.table }}',
    });
    const result = await service.run(ADD);
    expect(result.status).toBe('needs-attention');
    expect(openSites(result).sort()).toEqual([
      expect.stringMatching(/^adhoc.sql: .*only a run can name/),
      expect.stringMatching(/^models\/beyond.sql: .*beyond a query that the flow cannot see/),
      expect.stringMatching(/^models\/wide.sql: .*acme\.spread/),
    ]);
    expect(result.evidence.map(({ text }) => text).join('\n')).toMatch(/Not seen: wide: .*acme\.spread/);
  });

  test("edits SQL in the encoding that it has, and SQL in a string beside the program's own edit", async () => {
    const table = (more) =>
      Buffer.from(
        `\ufeffCREATE TABLE [dbo].[loan] (\r\n  [branch] NVARCHAR(9),${more}\r\n  [days] INT\r\n)\r\nGO\r\n`,
        'utf16le',
      );
    const program =
      'class Loan:\n    branch: str\n    days: int\n\n\nCOPY = "create table kept as select branch, days from loan"\n';
    const service = await serveRepo({ 'loan.sql': table(''), 'loans.py': program });
    const result = await service.run(ADD);
    service.merge(result);
    expect(readFileSync(join(service.folder, 'dw/loan.sql'))).toEqual(table('\r\n  [shelf] NVARCHAR(9),'));
    expect(service.show(result, 'dw/loans.py')).toMatch(/shelf: str.*select branch, shelf, days/s);
  });

  test('computes a field in a query, beside a plain one, and is not done with a computed one in a table', async () => {
    const fields = [...ADD.fields, { name: 'is_late', type: 'bool', expression: 'days > 30' }];
    const inQuery = await serveRepo(PROJECT);
    const computed = await inQuery.run({ ...ADD, fields });
    expect(computed.status).toBe('succeeded');
    expect(inQuery.show(computed, 'dw/models/stg_desk__loan.sql')).toContain(
      '  branch,\n  shelf,\n  days > 30 as is_late,\n',
    );
    const inTable = await serveRepo({ 'loan.sql': 'create table loan (branch text, days int);\n' });
    expect(openSites(await inTable.run({ ...ADD, fields }))).toEqual([
      expect.stringContaining('nothing gives is_late its own value'),
    ]);
  });

  test('lists, for a value that it cannot compute, the YAML that waits for it and where it may come from', async () => {
    const service = await serveRepo({
      ...PROJECT,
      'models/all_long.sql': "select * from {{ ref('long_loans') }}",
      'models/schema.yml': 'models:\n  - name: long_loans\n    columns:\n      - name: home_branch\n',
    });
    const fields = [{ name: 'region', expression: 'the region that the branch lies in' }];
    const result = await service.run({ template: 'derive-field', entity: 'long_loans', like: 'home_branch', fields });
    expect(
      result.sites.filter(({ outcome }) => outcome === 'open').map(({ path, basis }) => `${path} ${basis}`),
    ).toEqual(['models/long_loans.sql fact', 'models/schema.yml fact', 'models/stg_desk__loan.sql hint']);
  });

  test("finds what anyone's branch breaks", async () => {
    const service = await serveRepo(PROJECT);
    const repo = join(service.folder, 'dw');
    git(repo, 'checkout', '-qb', 'trim');
    commit(repo, { 'models/stg_desk__loan.sql': 'select loan_id, branch from raw.loan\n' });
    git(repo, 'checkout', '-q', 'main');
    expect(openSites(await service.run({ template: 'review-branch', branch: 'trim' }))).toEqual([
      'models/long_loans.sql: long_loans reads stg_desk__loan.days, which the branch removes.',
    ]);
  });
});
