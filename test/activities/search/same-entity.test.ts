import { expect, test } from 'vitest';
import { listEntityKeys } from '../../../activities/search/same-entity.js';

const REPOS = [{ entities: { customers: ['Client', 'crm.accounts'] } }, { entities: { customers: ['buyer'] } }];

function isOneEntity(...names) {
  const [one, other] = listEntityKeys(REPOS, names);
  return one.some((key) => other.includes(key));
}

test.each([
  ['address', 'addresses'],
  ['category', 'CATEGORIES'],
  ['person', 'people'],
  ['status', 'statuses'],
  ['OrderItem', 'order-items'],
  ['orderitems', 'order items'],
  ['orders', 'public.orders'],
  ['shop.v1.Order', 'orders'],
  ['db.Sales.orders', '"sales"."Order"'],
  ['stg_orders', 'fct_orders'],
  ['stg_github__issue', 'issues'],
  ['clients', 'customer'],
  ['Client', 'public.buyers'],
  ['crm.accounts', 'buyer'],
  ['注文', 'public.注文'],
])('%s and %s are one entity', (...names) => expect(isOneEntity(...names)).toBe(true));

test.each([
  ['sales.orders', 'purchasing.orders'],
  ['stg_github__issue', 'stg_jira__issue'],
  ['orders', 'order_items'],
  ['sales.orders', 'sales_orders'],
  ['注文', '顧客'],
])('%s and %s are two', (...names) => expect(isOneEntity(...names)).toBe(false));

test("a name with a schema meets the key that a long batch's earlier execution gave the plain name", () => {
  const [[key]] = listEntityKeys([], ['order_items']);
  expect(listEntityKeys([], ['public.OrderItem', key])[0]).toContain(key);
});
