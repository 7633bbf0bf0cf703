import { expect, it } from 'vitest';
import { buildFlow } from '../../../../activities/flow/index.js';
import { judge } from '../../../../activities/flow/verdict/index.js';

function buildModel(items, filter) {
  const files = {
    'dbt_project.yml': 'name: library',
    'models/stg.sql': 'select id, days from raw.loans',
    'models/loans.sql': `select ${items} from {{ ref('stg') }} {% if is_incremental() %} where ${filter} {% endif %}`,
  };
  const read = async (paths) => paths.map((path) => ({ repo: 'dw', path, id: files[path], text: files[path] }));
  return buildFlow([{ name: 'dw', paths: Object.keys(files), read }]);
}

it.each([
  ['days > (select max(days) from {{ this }})', [expect.stringContaining('days from the query around it')]],
  ['days > (select max(t.days) from {{ this }} t)', ['In loans, t.days is no column there.']],
  ['days > (select max(id) from {{ this }})', []],
])('judges the removal of days from a model that filters by %s', async (filter, expected) => {
  const [base, change] = [await buildModel('id, days', filter), await buildModel('id', filter)];
  expect(judge(base, change, { mayDrop: () => true }).failures.map(({ message }) => message)).toEqual(expected);
});
