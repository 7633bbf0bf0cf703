// The raw tables. No two columns share a value, so a value in a model says where it came from.

const DOMAINS = [
  {
    entity: 'order',
    owner: 'customer',
    texts: ['status', 'channel', 'promo_code'],
    numbers: ['amount', 'tax'],
    own: ['segment', 'region'],
  },
  {
    entity: 'ticket',
    owner: 'agent',
    texts: ['priority', 'topic', 'origin'],
    numbers: ['minutes_open', 'score'],
    own: ['team', 'site'],
  },
  {
    entity: 'shipment',
    owner: 'carrier',
    texts: ['service', 'country', 'label'],
    numbers: ['weight', 'cost'],
    own: ['fleet', 'tier'],
  },
];

const ROWS = 24;

/** A column's `type` is `key`, `text` or `number`. Logic compares it with its `samples`. */
function makeTable(random, { name, index, rows, keys, texts, numbers }) {
  const shuffled = (valueAt) =>
    random.shuffle(Array.from({ length: rows }, (_, row) => (row === rows - 1 ? null : valueAt(row))));
  const payload = (type, valueAt) => (column, at) => ({
    name: column,
    type,
    values: shuffled((row) => valueAt(column, at, row)),
    samples: [0, 1, 2].map((row) => valueAt(column, at, row)),
  });
  return {
    name,
    columns: [
      ...Object.entries(keys).map(([key, valueAt]) => ({
        name: key,
        type: 'key',
        values: Array.from({ length: rows }, (_, row) => valueAt(row)),
      })),
      ...texts.map(payload('text', (column, _, row) => `${name}_${column}_${row % 4}`)),
      ...numbers.map(payload('number', (_, at, row) => 10_000 + 1000 * at + 7 * row + 3 * index)),
    ],
  };
}

/** `main` is what requests are about. `twin` has the same columns, and `lookup` has two of their names. */
export function makeSources(random) {
  const { entity, owner, texts, numbers, own } = random.pick(DOMAINS);
  const [key, ownerKey] = [`${entity}_id`, `${owner}_id`];
  const facts = (name, index) => {
    const keys = { [key]: (row) => 100 * index + row + 1, [ownerKey]: (row) => (row % 6) + 1 };
    return makeTable(random, { name, index, rows: ROWS, keys, texts, numbers });
  };
  const lookup = makeTable(random, {
    name: `${owner}s`,
    index: 2,
    rows: 6,
    keys: { [ownerKey]: (row) => row + 1 },
    texts: [random.pick(texts), ...own],
    numbers: [random.pick(numbers)],
  });
  return { entity, owner, key, ownerKey, main: facts(`${entity}s`, 0), twin: facts(`legacy_${entity}s`, 1), lookup };
}

/** The table once a new field has landed in it. Every row has a value of its own, which splits any group by it. */
export function withField(table, name, type) {
  const values = Array.from({ length: ROWS }, (_, row) => (type === 'text' ? `new_${row}` : 900_000 + row));
  return { ...table, columns: [...table.columns, { name, type, values }] };
}
