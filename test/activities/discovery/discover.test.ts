import { describe, expect, test } from 'vitest';
import { findFieldLists, readHistory } from '../../../activities/discovery/index.js';
import { BadInput } from '../../../contracts/bad-input.js';
import { LIMITS } from '../../../contracts/limits.js';
import { commit, git, headTree, makeRepo, makeTree, scratch } from '../../support/repos.js';
import { dataclass, FIELDS, list, ORDERS_TABLE, searchFiles, searchTrees } from './search.js';

const ORDER = { 'order.py': dataclass('Order', FIELDS) };
const FILL = `def read(order, cart):\n${FIELDS.map((field) => `    order.${field} = cart["${field}"]\n`).join('')}`;
const PIPELINE = [
  makeTree({ 'order.py': dataclass('Order', [...FIELDS, 'internal_note']) }, 'schemas'),
  makeTree({ 'fill.py': FILL }, 'service'),
  makeTree({ 'export.py': list('ORDER_COLUMNS', FIELDS) }, 'exports'),
];

describe('several repositories', () => {
  test('give one route, upstream first, and the same answer each time', async () => {
    const found = await searchTrees(PIPELINE);
    expect(found.route.map(({ path }) => path)).toEqual(['order.py', 'fill.py', 'export.py']);
    expect(found.kinds.service).toEqual(['python']);
    expect((await searchTrees(PIPELINE)).sites).toEqual(found.sites);
  });

  test.each(['service', 'fill.py'])('are cut where until names %s', async (stop) => {
    expect((await searchTrees(PIPELINE, { until: [stop] })).edits).toEqual(['fill.py:7', 'order.py:7']);
  });

  test("have each stage's fields listed", async () => {
    expect((await findFieldLists(PIPELINE, ['orders'])).map(({ path, role, names }) => [path, role, names])).toEqual([
      ['order.py', 'declares', [...FIELDS, 'internal_note']],
      ['fill.py', 'fills', FIELDS],
      ['export.py', 'carries', FIELDS],
    ]);
  });
});

test('passes over the files and the SQL that the flow answers for', async () => {
  const found = await searchFiles(
    { 'a.sql': 'select promo_code from raw_orders', 'job.py': `run("select promo_code from raw_orders")\n${FILL}` },
    { traced: { ...ORDERS_TABLE, settled: new Set(['repo/a.sql']) } },
  );
  expect(found.sites.map(({ path, line }) => `${path}:${line}`)).toEqual(['job.py:8']);
});

describe('with no precedent', () => {
  test('picks a plain field that goes the whole way, and says why', async () => {
    const found = await searchTrees(PIPELINE, { follow: [] });
    expect(found.follow).toEqual(['promo_code']);
    expect(found.picked).toContain('its name is like coupon_code');
  });

  test('picks a field and not a setting', async () => {
    const table =
      'name: orders\nretention:\n  hours: 1\n  policy: x\ncolumns:\n  - name: order_id\n  - name: currency\n';
    expect((await searchFiles({ 'orders.yaml': table }, { follow: [] })).follow).toEqual(['currency']);
  });

  test("and nothing to add, gives the entity's own places", async () => {
    expect((await searchTrees(PIPELINE, { follow: [], adds: [] })).edits).toHaveLength(3);
  });
});

test.each([
  [{ entity: ['ordres'] }, /^entity: "ordres" .* Did you mean "orders?"/i],
  [{ follow: ['promo_cod'] }, /^like: "promo_cod" .* Did you mean "promo_code"/],
  [{ follow: ['card'] }, /^like: "card" .* name one that orders has: .*order_id, customer_id/],
  [{ until: ['servise'] }, /^until: "servise" .* Did you mean "service"/],
  [{ entity: ['--(*'] }, /^entity: /],
])('refuses %j', async (search, expected) => {
  const error = await searchTrees(PIPELINE, search).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BadInput);
  expect(error.message).toMatch(expected);
});

test("says so when the precedent is another entity's, and lists the entity's own fields", async () => {
  const files = { ...ORDER, 'people.py': dataclass('Person', ['born', 'surname']) };

  expect((await searchFiles(files, { follow: ['surname'] })).notes).toEqual([
    expect.stringMatching(/^surname was found only outside orders.*: order_id, customer_id/),
  ]);
  expect((await searchFiles(files)).notes).toEqual([]);
});

test('a fixture that lacks the precedent is a candidate only where the route is in doubt', async () => {
  const files = { ...ORDER, 'tests/orders.csv': `${FIELDS.slice(0, -1).join(',')}\n` };

  expect((await searchFiles(files)).candidates).toEqual([]);
  expect((await searchFiles({ ...files, 'a.py': list('ALL', FIELDS) })).candidates).toContain('tests/orders.csv:1');
});

test.each([
  ['UTF-16', Buffer.from('\ufeffcreate table orders (promo_code text)', 'utf16le')],
  ['over 2048 KB', `-- promo_code\n${' '.repeat(LIMITS.fileBytes)}`],
])('a file that is %s is reported as unread', async (why, content) => {
  const found = await searchFiles({ 'orders.sql': content, 'orders.bin': Buffer.from('\0promo_code') });
  expect(found.sites).toMatchObject([{ path: 'orders.sql', unread: true, reason: expect.stringContaining(why) }]);
});

test('says where it stopped reading a file', async () => {
  const found = await searchFiles({ ...ORDER, 'notes.py': '# promo_code\n'.repeat(1500) });
  expect(found.sites.filter(({ unread }) => unread)).toMatchObject([{ path: 'notes.py' }]);
});

test('gets past a page whose script is one line of a megabyte', async () => {
  const page = `<script>${'a=1;'.repeat(250_000)}var b={\npromo_code:1}</script>`;
  expect((await searchFiles({ ...ORDER, 'site/index.html': page })).edits).toEqual(['order.py:7']);
});

test('refuses a change with more sites to edit than the limit', async () => {
  const many = Array.from({ length: 12 }, (_, index) => [`v${index}/a.py`, 'order.promo_code = None\n'.repeat(190)]);
  await expect(searchFiles(Object.fromEntries(many))).rejects.toThrow(`over ${LIMITS.sites} sites to edit`);
});

test('copes with CRLF, a byte order mark and odd names', async () => {
  const found = await searchFiles({ 'the *ü*/a.py': `\ufeff${ORDER['order.py'].replaceAll('\n', '\r\n')}` });
  expect(found.edits).toEqual(['the *ü*/a.py:7']);
});

describe('history', () => {
  const dir = makeRepo({ 'order.py': dataclass('Order', ['id']) });
  commit(dir, { 'order.py': dataclass('Order', ['id', 'promo_code']), 'docs.md': 'x\n' }, 'Add promo_code');
  commit(dir, { 'order.py': dataclass('Order', ['id', 'promo_code']) + dataclass('Job', ['tries']) }, 'Add jobs');

  test('lists the commits that touched a path, or that added a name, with all their files', async () => {
    const all = await readHistory(headTree(dir), ['order.py']);
    expect(all.map(({ subject }) => subject)).toEqual(['Add jobs', 'Add promo_code']);
    expect(await readHistory(headTree(dir), ['order.py'], 'promo_code')).toEqual([
      { commit: git(dir, 'rev-parse', 'HEAD~'), subject: 'Add promo_code', paths: ['docs.md', 'order.py'] },
    ]);
  });

  test('of the entity has only the commits that added a field to it', async () => {
    expect((await searchTrees([headTree(dir)])).history).toMatchObject([{ added: ['promo_code'] }]);
  });

  test('is empty in a shallow clone', async () => {
    const clone = scratch();
    git(clone, 'clone', '-q', '--depth=1', `file://${dir}`, '.');
    expect(await readHistory(headTree(clone), ['order.py'])).toEqual([]);
  });
});
