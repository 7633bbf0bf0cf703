import { expect, test } from 'vitest';
import { drafted } from '../draft/drafting.js';
import { FIELDS, ref, searchFiles, select } from './search.js';

const ROWS = `${FIELDS.join(',')}\n1,7,2027-01-31,900,EUR,promo_code\n`;
const PROJECT = {
  'dbt_project.yml': 'name: shop\nseed-paths: [loads]\n',
  'loads/raw_orders.csv': ROWS,
  'loads/orders_expected_totals.csv': 'promo_code,total\nSPRING,900\n',
  'models/stg_orders.sql': select(FIELDS, ref('raw_orders')),
  'models/orders.sql': select(FIELDS, ref('stg_orders')),
  'notes/orders.txt': `Table orders {\n${FIELDS.map((field) => `  ${field} text\n`).join('')}}\n`,
};

test('the route starts at the header of a seed that a model reads, in whatever folder', async () => {
  const found = await searchFiles(PROJECT);

  expect(found.lines('edit').filter((line) => line.startsWith('loads/'))).toEqual(['loads/raw_orders.csv:1']);
  expect(found.at('loads/raw_orders.csv', 1).role).toBe('declares');
  expect(found.route.map(({ path }) => path)).toEqual([
    'loads/raw_orders.csv',
    'models/stg_orders.sql',
    'models/orders.sql',
  ]);
});

test('a file that is only named like a source table is no seed', async () => {
  const found = await searchFiles({ ...PROJECT, 'models/stg_orders.sql': select(FIELDS, 'raw_orders') });

  expect(found.at('loads/raw_orders.csv', 1)).toMatchObject({ rank: 'consider', role: 'tests' });
});

const draftSeed = (field) =>
  drafted({ 'seeds/parcels.csv': 'id,ship_code\n1,X\n2,\n' }, { field, site: { role: 'declares' } });

test("a seed's rows get no value or the default, and never the sample", async () => {
  const blank = await draftSeed({});
  const defaulted = await draftSeed({ nullable: false, default: 'none, yet' });

  expect(blank.texts['seeds/parcels.csv']).toBe('id,ship_code,gift_note\n1,X,\n2,,\n');
  expect(blank.outcomes[0].reason).toContain('empty in every row');
  expect(defaulted.texts['seeds/parcels.csv']).toBe('id,ship_code,gift_note\n1,X,"none, yet"\n2,,"none, yet"\n');
});

test.each([{ nullable: false }, { expression: 'upper(ship_code)' }])('a seed stays open for %j', async (field) => {
  expect(await draftSeed(field)).toMatchObject({ changes: [], open: [expect.stringContaining('real values')] });
});
