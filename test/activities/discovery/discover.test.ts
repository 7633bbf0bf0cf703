import { describe, expect, test } from 'vitest';
import { fieldsOf, historyOf, lineageOf } from '../../../activities/discovery/index.js';
import { BadInput } from '../../../contracts/bad-input.js';
import { LIMITS } from '../../../contracts/limits.js';
import { commit, git, headTree, makeRepo, makeTree, scratch } from '../../support/repos.js';
import { FIELDS, message, ref, searchFiles, searchTrees, select, table } from './search.js';

const PIPELINE = [
  makeTree(
    {
      'dbt_project.yml': 'name: shop\n',
      'ddl/tables.sql': table('raw_orders', FIELDS),
      'models/stg_orders.sql': select(FIELDS, 'raw_orders'),
      'models/fct_orders.sql': select(['*', 'total_cents / 100 as total'], ref('stg_orders')),
      'models/revenue.sql': select(['sum(total) as revenue'], ref('fct_orders')),
    },
    'warehouse',
  ),
  makeTree(
    {
      'fill.py': `def read(order, cart):\n${FIELDS.map((field) => `    order.${field} = cart["${field}"]\n`).join('')}`,
    },
    'service',
  ),
  makeTree({ 'shop.proto': message('Order', [...FIELDS, 'internal_note']) }, 'schemas'),
];

describe('several repositories', () => {
  test('give one route, upstream first, and the same answer each time', async () => {
    const found = await searchTrees(PIPELINE);
    expect(found.route.map(({ path }) => path)).toEqual([
      'shop.proto',
      'fill.py',
      'ddl/tables.sql',
      'models/stg_orders.sql',
    ]);
    expect(found.kinds).toEqual({ warehouse: ['dbt', 'sql'], service: ['python'], schemas: ['protobuf'] });
    expect((await searchTrees(PIPELINE)).sites).toEqual(found.sites);
  });

  test('are cut at a repository that until names', async () => {
    expect((await searchTrees(PIPELINE, { until: ['service'] })).files('edit')).toEqual(['fill.py', 'shop.proto']);
  });

  test("have each stage's fields listed", async () => {
    expect(
      (await fieldsOf(PIPELINE, ['orders'])).map(({ path, role, names, open }) => [path, role, names, open]),
    ).toEqual([
      ['shop.proto', 'declares', [...FIELDS, 'internal_note'], false],
      ['fill.py', 'fills', FIELDS, false],
      ['ddl/tables.sql', 'declares', FIELDS, false],
      ['models/stg_orders.sql', 'carries', FIELDS, false],
      ['models/fct_orders.sql', 'carries', ['total'], true],
    ]);
  });

  test('have a lineage, nearest first', async () => {
    const { upstream, downstream } = await lineageOf(PIPELINE, 'stg_orders');
    expect(upstream).toEqual([{ name: 'raw_orders', repo: 'warehouse', path: 'ddl/tables.sql' }]);
    expect(downstream.map(({ name }) => name)).toEqual(['fct_orders', 'revenue']);
  });
});

describe('with no precedent', () => {
  test('picks a plain field that goes the whole way, and says why', async () => {
    const found = await searchTrees(PIPELINE, { follow: [] });
    expect(found.follow).toEqual(['promo_code']);
    expect(found.picked).toContain('its name is like coupon_code');
  });

  test("picks a JSON schema's field, and neither a keyword nor a setting", async () => {
    const field = { type: 'string', description: 'Text.' };
    const schema = {
      definitions: {
        Order: { type: 'object', description: 'An order.', properties: { currency: field, order_id: field } },
        Money: field,
      },
    };
    const found = await searchFiles(
      {
        'orders.schema.json': JSON.stringify(schema, null, 2),
        'topics/orders.yaml': 'retention_hours: 1\ncleanup_policy: delete\n',
      },
      { follow: [] },
    );
    expect(found.follow).toEqual(['currency']);
  });

  test("gives the entity's declaration where it has no field to follow", async () => {
    const found = await searchFiles({ 'shop.proto': 'syntax = "proto3";\nmessage Order {\n}\n' }, { follow: [] });
    expect(found.sites).toEqual([expect.objectContaining({ line: 2, rank: 'edit', role: 'declares' })]);
    expect(found.sites[0]).not.toHaveProperty('name');
  });

  test("and nothing to add, gives the entity's own places", async () => {
    expect((await searchTrees(PIPELINE, { follow: [], adds: [] })).files('edit')).toHaveLength(5);
  });
});

test.each([
  [{ entity: ['ordres'] }, /^entity: "ordres" .* Did you mean "orders?"/i],
  [{ follow: ['promo_cod'] }, /^like: "promo_cod" .* Did you mean "promo_code"/],
  [{ follow: ['card'] }, /^like: "card" .* name one that orders has: .*order_id, customer_id/],
  [{ until: ['stg_ordrs'] }, /^until: "stg_ordrs" .* Did you mean "stg_orders"/],
  [{ entity: ['--(*'] }, /^entity: /],
])('refuses %j', async (search, expected) => {
  const error = await searchTrees(PIPELINE, search).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BadInput);
  expect(error.message).toMatch(expected);
});

test("says so when the precedent is another entity's, and lists the entity's own fields", async () => {
  const files = { 'orders.sql': table('orders', FIELDS), 'people.sql': table('people', ['id', 'born', 'surname']) };

  expect((await searchFiles(files, { follow: ['surname'] })).notes).toEqual([
    expect.stringMatching(/^surname was found only outside orders.*: order_id, customer_id/),
  ]);
  expect((await searchFiles(files)).notes).toEqual([]);
});

test('gets past a page whose script is one line of a megabyte', async () => {
  const page = `<script>${'a=1;'.repeat(250_000)}var b={\npromo_code:1}</script>`;
  const found = await searchFiles({ 'orders.sql': table('orders', FIELDS), 'site/index.html': page });

  expect(found.files('edit')).toEqual(['orders.sql']);
});

test('counts far hits by folder, and still finds the near one', async () => {
  const far = Array.from({ length: 400 }, (_, index) => [
    `ads/slot_${index}.sql`,
    select(['slot', 'promo_code'], 'ads'),
  ]);
  const found = await searchFiles({ ...Object.fromEntries(far), 'z/orders.sql': select(FIELDS, 'checkout') });
  expect(found.files('edit')).toEqual(['z/orders.sql']);
  expect(found.notes).toEqual([expect.stringContaining(`${400 - found.files('elsewhere').length} in repo/ads/`)]);
});

test('refuses a change with more sites to edit than the limit', async () => {
  const many = Array.from({ length: 12 }, (_, index) => [
    `v${index}/orders.py`,
    'order.promo_code = None\n'.repeat(190),
  ]);
  await expect(searchFiles(Object.fromEntries(many))).rejects.toThrow(`over ${LIMITS.sites} sites to edit`);
});

test('copes with CRLF, a byte order mark, odd names and binary files', async () => {
  const found = await searchFiles({
    'the *orders* ü/orders.sql': `\ufeff${select(FIELDS, 'checkout').replaceAll('\n', '\r\n')}`,
    'orders.bin': Buffer.from('\0promo_code'),
  });
  expect(found.lines('edit')).toEqual(['the *orders* ü/orders.sql:7']);
});

describe('history', () => {
  const dir = makeRepo({ 'orders.sql': 'a\n' });
  commit(dir, { 'orders.sql': 'a\npromo_code\n', 'docs.md': 'x\n' }, 'Add promo_code');
  commit(dir, { 'orders.sql': 'b\npromo_code\n' }, 'Rename a');

  test('lists the commits that touched a path, or that added a name, with all their files', async () => {
    expect((await historyOf(headTree(dir), ['orders.sql'])).map(({ subject }) => subject)).toEqual([
      'Rename a',
      'Add promo_code',
    ]);
    expect(await historyOf(headTree(dir), ['orders.sql'], 'promo_code')).toEqual([
      { commit: git(dir, 'rev-parse', 'HEAD~'), subject: 'Add promo_code', paths: ['docs.md', 'orders.sql'] },
    ]);
  });

  test('is empty in a shallow clone', async () => {
    const clone = scratch();
    git(clone, 'clone', '-q', '--depth=1', `file://${dir}`, '.');
    expect(await historyOf(headTree(clone), ['orders.sql'])).toEqual([]);
  });
});
