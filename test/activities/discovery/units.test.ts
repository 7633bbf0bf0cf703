import { describe, expect, test } from 'vitest';
import { dataclass, FIELDS, list, searchFiles } from './search.js';

describe('an event', () => {
  const SEARCH = { unit: 'event', follow: ['order_shipped'], adds: ['order_returned'] };
  const layOut = (events) => ({
    ...Object.fromEntries(events.map((event) => [`events/${event}.py`, `EVENT = Event("${event}")\n`])),
    'kinds.py': list('ORDER_EVENTS', events),
    'routes.py': `def route(kind):\n${events.map((event) => `    if kind == "${event}": handle_${event}()\n`).join('')}`,
  });
  const EVENTS = layOut(['order_paid', 'order_shipped']);

  test("needs a file like the precedent's and a place in the entity's list, and may need a route", async () => {
    const found = await searchFiles(EVENTS, SEARCH);
    expect([found.edits, found.candidates]).toEqual([['events/order_shipped.py:1', 'kinds.py:3'], ['routes.py:3']]);
    expect(found.at('events/order_shipped.py').newFile).toBe(true);
    expect(found.sites.some(({ present }) => present)).toBe(false);
  });

  test('is present everywhere once it has been added', async () => {
    const { sites } = await searchFiles(layOut(['order_paid', 'order_shipped', 'order_returned']), SEARCH);
    expect(sites.map(({ present }) => present)).toEqual(Array(3).fill(['order_returned']));
  });

  test('is not present for a longer name that holds its own', async () => {
    const files = { 'kinds.py': list('ORDER_EVENTS', ['order_shipped', 'order_returned_late']) };
    expect((await searchFiles(files, SEARCH)).sites[0].present).toBeUndefined();
  });

  test('takes a sibling event for its precedent, and not a field', async () => {
    const found = await searchFiles({ ...EVENTS, 'order.py': dataclass('Order', FIELDS) }, { ...SEARCH, follow: [] });
    expect(found.follow).toEqual(['order_shipped']);
  });

  test('is a candidate under its short name, and another version of it is not', async () => {
    const found = await searchFiles(
      {
        'order.proto': 'enum Kind {\n  SHOP_WEB_CART_FILLED = 1;\n  SHOP_WEB_CART_FILLED_V2 = 2;\n}\n',
        'topics.yaml': 'topics:\n  - cart-filled\n',
      },
      { unit: 'event', follow: ['SHOP_WEB_CART_FILLED'], adds: ['SHOP_WEB_LIST_SHARED'] },
    );
    expect([found.edits, found.candidates]).toEqual([['order.proto:2'], ['topics.yaml:2']]);
  });
});

test('a value is added to the lists of its own enum', async () => {
  const found = await searchFiles(
    { 'shop.proto': 'enum OrderState {\n  OPEN = 0;\n  PAID = 1;\n}\nenum Door {\n  OPEN = 0;\n  HELD = 1;\n}\n' },
    { unit: 'value', entity: ['order state'], follow: ['OPEN'], adds: ['HELD'] },
  );
  expect([found.edits, found.skips, found.sites[0].present]).toEqual([['shop.proto:2'], ['shop.proto:6'], undefined]);
});

describe('a table', () => {
  test('has its readers beyond the flow as candidates', async () => {
    const found = await searchFiles(
      { 'feed.py': 'consumer.subscribe(["sales"])\nsales_targets = 1\n', 'README.md': 'The sales table is big.\n' },
      { unit: 'entity', entity: ['sales'], follow: ['sales'], adds: [], reach: 'readers' },
    );
    expect([found.edits, found.candidates]).toEqual([[], ['feed.py:1']]);
  });

  test('is the model for a new one, in a new file', async () => {
    const search = { unit: 'entity', entity: ['refunds'], follow: ['raw_orders'], adds: ['raw_refunds'] };
    const files = { 'tables/raw_orders.sql': 'create table raw_orders (id text);\n' };
    expect((await searchFiles(files, search)).sites).toMatchObject([{ rank: 'edit', basis: 'fact', newFile: true }]);
    const after = await searchFiles(
      { ...files, 'tables/raw_refunds.sql': 'create table raw_refunds (id text);\n' },
      search,
    );
    expect(after.sites[0].present).toEqual(['raw_refunds']);
  });
});
