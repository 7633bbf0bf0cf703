import { expect, test } from 'vitest';
import { FIELDS, message, searchFiles, table } from './search.js';

const camel = (name) => name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
const pascal = (name) => camel(`_${name}`);
const each = (fields, line) => fields.map(line).join('\n');

/** For each language, a file and how it declares a record. */
const DECLARATIONS = {
  'shop.proto': message,
  'shop.sql': table,
  'shop.py': (name, fields) =>
    `class ${name}:\n    """A record."""\n${each(fields, (field) => `    ${field}: str`)}\n\n`,
  'shop.go': (name, fields) => `type ${name} struct {\n${each(fields, (field) => `\t${pascal(field)} string`)}\n}\n`,
  'shop.ts': (name, fields) =>
    `export interface ${name} {\n${each(fields, (field) => `  ${camel(field)}?: string;`)}\n}\n`,
  'Shop.java': (name, fields) =>
    `class ${name} {\n${each(fields, (field) => `  private String ${camel(field)};`)}\n}\n`,
  'shop.rs': (name, fields) =>
    `pub struct ${name} {\n${each(fields, (field) => `    pub ${field}: Option<String>,`)}\n}\n`,
  'shop.h': (name, fields) => `struct ${name} {\n${each(fields, (field) => `  std::string ${field};`)}\n};\n`,
  'shop.yaml': (name, fields) =>
    `- name: ${name}\n  description: >\n    A record.\n  columns:\n${each(fields, (field) => `    - name: ${field}\n      type: text`)}\n`,
  'shop.yml': (name, fields) =>
    `- name: ${name}\n  columns:\n    [\n${each(fields, (field) => `      {\n        name: ${field},\n        type: text,\n      },`)}\n    ]\n`,
  'shop.avsc': (name, fields) =>
    `{\n  "type": "record",\n  "name": "${name}",\n  "fields": [\n${each(fields, (field) => `    { "name": "${field}", "type": "string" },`)}\n  ]\n}\n`,
  'shop.md': (name, fields) =>
    `# ${name}\n\n| column | type |\n| --- | --- |\n${each(fields, (field) => `| ${field} | text |`)}\n\n`,
};

const PLAN = ['plan_id', 'renews_on', 'seats', 'promo_code', 'coupon_code'];

test.each(Object.entries(DECLARATIONS))(
  'in %s, tells the entity from another with the same field',
  async (path, declare) => {
    const before = await searchFiles({ [path]: declare('Order', FIELDS) + declare('Plan', PLAN) });
    expect(before.sites.map(({ rank, role, present }) => ({ rank, role, present }))).toEqual([
      { rank: 'edit', role: path.endsWith('.md') ? 'describes' : 'declares', present: undefined },
      expect.objectContaining({ rank: 'elsewhere' }),
    ]);

    const after = await searchFiles({ [path]: declare('Order', [...FIELDS, 'coupon_code']) + declare('Plan', PLAN) });
    expect(after.sites[0]).toMatchObject({ rank: 'edit', present: ['coupon_code'] });
  },
);

test('finds plain hits in a language that it has no row for', async () => {
  const found = await searchFiles({ 'orders.ex': 'defstruct [\n  :order_id,\n  :promo_code\n]\n' });
  expect(found.at('orders.ex', 3)).toMatchObject({ name: 'promo_code' });
});

test('follows the precedent into generated accessors, and not into other fields that contain it', async () => {
  const found = await searchFiles({
    'order.proto': message('Order', [...FIELDS, 'promo_code_count']),
    'OrderMapper.java': `class OrderMapper {
  void fill(Order.Builder order, Cart cart) {
    order.setCurrency(cart.getCurrency());
    order.setPromoCode(cart.getPromoCode());
    if (cart.getPromoCode() == null) return;
  }
}
`,
  });
  expect(found.lines('edit')).toEqual(['OrderMapper.java:4', 'order.proto:7']);
  expect(found.at('OrderMapper.java', 4)).toMatchObject({ role: 'fills', name: 'PromoCode' });
  expect(found.at('OrderMapper.java', 5)).toMatchObject({ role: 'reads', rank: 'consider' });
  expect(found.at('order.proto', 8).reason).toContain('only a part of promo_code_count');
});

test('follows the name that a mapper gives it', async () => {
  const found = await searchFiles({
    'order_mapper.py':
      "def to_row(order):\n    return {\n        'id': order.order_id,\n        'voucher': order.promo_code,\n    }\n",
    'orders.sql': table('orders', ['id', 'voucher']),
    'gifts.sql': table('gifts', ['gift_id', 'voucher']),
  });
  expect(found.at('orders.sql')).toMatchObject({ rank: 'edit', name: 'voucher' });
  expect(found.at('gifts.sql')).toBeUndefined();
});

test('takes a schema keyword for a field only in a list of fields', async () => {
  const schema = {
    description: 'An order.',
    properties: { total: { description: 'Cents.' }, description: { type: 'string' } },
  };
  const found = await searchFiles({ 'orders.json': JSON.stringify(schema, null, 2) }, { follow: ['description'] });
  expect(found.lines('edit')).toEqual(['orders.json:7']);
});

test('leaves a list of required fields to consider', async () => {
  const schema = { properties: { promo_code: { type: 'string' } }, required: ['promo_code'] };
  const found = await searchFiles({ 'orders.json': JSON.stringify(schema, null, 2) });
  expect([found.lines('edit'), found.lines('consider')]).toEqual([['orders.json:3'], ['orders.json:8']]);
});

test('takes neither a description nor a setting for a declaration', async () => {
  const found = await searchFiles({
    'orders.py':
      'FIELDS = [\n    Field("promo_code"),\n    Field("total", "The price before the promo_code applies"),\n]\n',
    'orders.yaml': 'dedupe:\n  column: promo_code\n',
  });
  expect(found.lines('edit')).toEqual(['orders.py:2']);
});

test('reads a YAML alias as an entry', async () => {
  const yaml = 'models:\n  - name: orders\n    columns:\n      - *order_id\n      - *promo_code\n';
  expect((await searchFiles({ 'schema.yml': yaml })).at('schema.yml')).toMatchObject({
    rank: 'edit',
    role: 'describes',
  });
});
