import { describe, expect, test } from 'vitest';
import { findTiers, locateAll } from '../../../../activities/columns/subject.js';
import { formatColumn } from '../../../../activities/flow/graph/nodes.js';
import { flowOf } from '../../../support/flow.js';

async function find(files, entity, field = 'branch') {
  const flow = await flowOf(files);
  const isKnown = async (word) => Object.values(files).some((text: string) => text.includes(word));
  const { columns, choices } = locateAll(
    flow,
    await findTiers(flow, [{ repo: 'r', names: [entity] }], isKnown),
    field,
    true,
  );
  return choices ? { choices } : columns.map(formatColumn);
}

const table = (name) => `create table ${name} (id int, branch text);\n`;
const DBT = {
  'dbt_project.yml': 'name: library\n',
  'models/sources.yml': 'sources:\n  - name: desk\n    schema: raw\n    tables: [{ name: lent, identifier: loan }]\n',
  'models/stg_desk__loan.sql': "select id as loan_id, branch from {{ source('desk', 'lent') }}",
  'models/late.sql': "{{ config(alias='overdue') }} select * from {{ ref('stg_desk__loan') }}",
};

describe('an entity', () => {
  test.each([
    ['its own name', 'stg_desk__loan', 'branch', ['stg_desk__loan.branch']],
    ["a source's identifier, in any number and case", 'Loans', 'branch', ['desk.lent.branch']],
    ['the layer that has the column', 'loan', 'loan_id', ['stg_desk__loan.loan_id']],
    ['an alias', 'overdue', 'branch', ['late.branch']],
    ['what its source calls the column', 'stg_desk__loan', 'id', ['stg_desk__loan.loan_id']],
  ])('is found by %s', async (_, entity, field, columns) => expect(await find(DBT, entity, field)).toEqual(columns));

  test('in one schema is not its namesake in another', async () => {
    const files = { 'a.sql': table('town.loans') + table('county.loans') };
    expect(await find(files, 'town.loans')).toEqual(['town.loans.branch']);
    expect(await find(files, 'loans')).toEqual({ choices: ['town.loans', 'county.loans'] });
    await expect(find(files, 'city.loans')).rejects.toThrow(/there is no city\.loans/);
  });

  test('is no question where only one namesake has the column, or one is made from the other', async () => {
    expect(await find({ 'a.sql': `${table('town.loans')}create table county.loans (id int);` }, 'loans')).toEqual([
      'town.loans.branch',
    ]);
    expect(
      await find({ 'a.sql': `${table('raw.loans')}create view mart.loans as select * from raw.loans;` }, 'loans'),
    ).toHaveLength(2);
  });

  test('with a schema that nothing names is no dbt model', () =>
    expect(find(DBT, 'nosuch.late')).rejects.toThrow(/there is no nosuch\.late/));

  test('has its layers that no query links, and its message', async () => {
    const files = {
      'a.sql': table('raw_loans') + table('loans') + table('loan_fees'),
      'loan.proto': 'syntax = "proto3";\nmessage Loan { string branch = 1; }\n',
    };
    expect((await find(files, 'loans')).sort()).toEqual(['Loan.branch', 'loans.branch', 'raw_loans.branch']);
  });
});
