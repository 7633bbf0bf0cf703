import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { jsonSchema } from '../../../../../activities/flow/extractors/json-schema/index.js';
import { HOSTILE } from '../../../../support/hostile.js';
import { using } from '../extracting.js';

const { extract, add, expectAdded } = using(jsonSchema, 'p.json');
const SCHEMA = '{\n  "type": "object",\n  "properties": {\n';
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const json = JSON.stringify;
const TEXT = { type: 'string' };
const pair = (old, added) => `${SCHEMA}    "ship_code": { ${old} }«,\n    "gift_note": { ${added} }»\n  }\n}`;

describe('reading JSON Schema', () => {
  it('keeps nested objects apart, and follows references', async () => {
    const properties = {
      at: { type: ['string', 'null'], format: 'date-time' },
      to: object({ city: TEXT }),
      items: { type: 'array', items: { $ref: '#/$defs/Item' } },
      fee: { anyOf: [{ $ref: 'common/money.yaml' }, { type: 'null' }] },
      count: { $ref: 'common/count.json' },
      parent: { $ref: '#' },
    };
    const { records, definitions, lists, textAt } = await extract({
      'orders.v2.schema.json': json(
        object(properties, { title: 'An order', required: ['at'], $defs: { Item: object({ sku: TEXT }) } }),
      ),
      'common/money.yaml': 'type: object\nproperties:\n  cents: {type: integer, format: int32}\n',
      'common/count.json': '{"type": "integer"}',
    });
    expect(records).toEqual({
      orders: ['at timestamp', 'to →to', 'items →Item', 'fee →money', 'count int64', 'parent →orders'],
      to: ['city string'],
      Item: ['sku string'],
      money: ['cents int32'],
    });
    expect(definitions[0].aliases).toEqual(['An order']);
    expect(lists.at(-1)).toMatchObject({ role: 'logic', mustExist: true, columns: [{ name: 'at' }] });
    for (const { name, place } of lists.flatMap(({ columns }) => columns)) expect(textAt(place)).toBe(name);
  });

  it('gives a record the properties of all its parts, and says which part it cannot see', async () => {
    const base = { $id: 'https://example.com/base', ...object({ id: TEXT }) };
    const parts = [{ $ref: 'https://example.com/base' }, { $ref: 'https://example.com/far' }, object({ own: TEXT })];
    const { records, unknowns } = await extract({
      'base.json': json(base),
      'event/jsonschema/1-0-0': json({ allOf: parts, oneOf: [object({ a: TEXT }), object({ a: TEXT, b: TEXT })] }),
    });
    expect(records).toEqual({ base: ['id string'], event: ['id string', 'own string', 'a string', 'b string'] });
    expect(unknowns.map(({ cause }) => cause)).toEqual([
      'the schema https://example.com/far is not in this repository',
    ]);
  });

  it("reads an API's components, and the schemas that it writes in place", async () => {
    const { records } = await extract({
      'api.yaml': `openapi: 3.0.0
paths:
  /pets:
    post:
      operationId: addPet
      requestBody: {content: {application/json: {schema: {properties: {pet: {$ref: '#/components/schemas/Pet'}}}}}}
components:
  schemas:
    Pet:
      properties: &named
        name: {type: string}
    Cat:
      properties:
        <<: *named
        lives: {type: integer}
`,
    });
    expect(records).toEqual({ Pet: ['name string'], Cat: ['name string', 'lives int64'], addPet: ['pet →Pet'] });
  });

  it("lends a file's names to the definition that its root refers to", async () => {
    const { definitions } = await extract({
      'clicks.json': json({ $ref: '#/definitions/Main', definitions: { Main: object({ a: TEXT }) } }),
    });
    expect(definitions).toMatchObject([{ name: 'Main', aliases: ['clicks'] }]);
  });

  it('leaves files of other shapes out, and does not know a schema that is broken', async () => {
    const laughs = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
    const { paths, unknowns } = await extract({
      'map.json': json({ type: 'Feature', properties: { kind: TEXT } }),
      'index.json': json({ properties: { a: { type: 'keyword' }, b: { type: 'integer' } } }),
      'chart.yaml': '{{ if .x }}\nspec:\n  type: object\n  properties: [\n',
      'cut.json': `${SCHEMA}"a": {`,
      'deep.json': `${SCHEMA}"a": ${'['.repeat(50_000)}${']'.repeat(50_000)}}}`,
      'laughs.yaml': `type: object\nproperties: &a0 {}\n${laughs}`,
    });
    expect(paths).toEqual([]);
    expect(unknowns.map(({ place }) => place.path)).toEqual(['cut.json', 'deep.json', 'laughs.yaml']);
  });
});

describe('adding to JSON Schema', () => {
  it.each([
    [
      'a property, less the constraints',
      `${SCHEMA}    "ship_code": {\n      "type": "string",\n      "maxLength": 3\n    }«,\n    "gift_note": {\n      "type": "string",\n      "format": "date-time"\n    }»\n  },\n  "required": ["ship_code"]\n}`,
      { type: 'timestamp' },
    ],
    [
      'a required property',
      `${SCHEMA}    "ship_code": { "type": "string" }«,\n    "gift_note": { "type": "integer" }»\n  },\n  "required": ["ship_code"«, "gift_note"»]\n}`,
      { type: 'int64', nullable: false },
    ],
    [
      'the first required property',
      `${SCHEMA}    "ship_code": { "type": ["string", "null"] }«,\n    "gift_note": { "type": "string" }»\n  }«,\n  "required": ["gift_note"]»\n}`,
      { nullable: false },
    ],
    ['a type in place of a reference', pair('"$ref": "#/defs/Code"', '"type": "string"')],
    [
      'a reference, if the type is left out',
      pair('"$ref": "#/defs/Code"', '"$ref": "#/defs/Code"'),
      { type: undefined },
    ],
    [
      'null in a list of types',
      pair('"type": ["null", "string"], "format": "email"', '"type": ["null", "boolean"]'),
      { type: 'bool' },
    ],
    ['null as a flag', pair('"type": "string", "nullable": true, "enum": ["a"]', '"type": "string", "nullable": true')],
    [
      'null as a branch',
      pair(
        '"anyOf": [{ "type": "string", "pattern": "x" }, { "type": "null" }], "default": null, "title": "Ship Code"',
        '"anyOf": [{ "type": "string" }, { "type": "null" }], "default": null, "title": "Gift Note"',
      ),
    ],
    ["an enum's type", pair('"enum": [1, 2], "examples": [1]', '"type": "integer"'), { type: undefined }],
    [
      'its own description and default',
      pair(
        '"description": "Its code.", "type": "string"',
        '"description": "A note.", "type": "string", "default": "x"',
      ),
      { default: 'x' },
    ],
    ['a list', pair('"type": "string"', '"type": "array", "items": { "type": "number" }'), { type: 'list<double>' }],
    ['a declared type', pair('"type": "number"', '"type": "string"'), { type: 'decimal', declaredType: 'string' }],
  ])('adds %s', (_, marked, column) => expectAdded(marked, column));

  it.each([
    [
      'in blocks',
      'type: object\nrequired:\n- ship_code # Always.«\n- gift_note»\nproperties:\n    ship_code:\n        type: string\n        description: |\n            Its code.«\n    gift_note:\n        type: array\n        description: A note.\n        items:\n            type: string»\n\n    # The id.\n    id:\n        type: integer\n',
      { type: 'list<string>', nullable: false },
    ],
    [
      'in brackets',
      "type: object\nproperties:\n  ship_code: {type: ['string', 'null']}«\n  gift_note: {type: ['string', 'null']}»\n",
    ],
    [
      'on one line',
      'type: object\nproperties: { ship_code: { type: string }«, "on": { type: string }» }\nrequired: [ship_code«, "on"»]\n',
      { name: 'on', nullable: false },
    ],
    [
      'after an alias',
      'type: object\nproperties:\n  id: &text\n    type: string\n  ship_code: *text«\n  gift_note:\n    type: string»\n',
    ],
    [
      'with its first required property',
      'type: object\nproperties:\n  ship_code:\n    type: string«\n  gift_note:\n    type: string\nrequired:\n  - gift_note»',
      { nullable: false },
    ],
  ])('adds to YAML %s', (_, marked, column) => expectAdded(marked, column, undefined, 'p.yaml'));

  it('adds to a nested record and to its parent where both end on one line', () =>
    expectAdded(
      'type: object\nproperties:\n  ship_code:\n    properties:\n      ship_code:\n        type: string«\n      gift_note:\n        type: string\n  gift_note:\n    type: string»\n',
      {},
      undefined,
      'p.yaml',
    ));

  it('adds once to a schema that others inherit, and to each branch of a choice', async () => {
    const branch = object({ ship_code: TEXT });
    const { texts } = await add({
      'base.json': json(branch),
      'kid.json': json({ allOf: [{ $ref: 'base.json' }, object({ own: TEXT })] }),
      'either.json': json({ oneOf: [branch, branch] }),
    });
    const grown = object({ ship_code: TEXT, gift_note: TEXT });
    expect([texts['base.json'], texts['either.json']]).toEqual([json(grown), json({ oneOf: [grown, grown] })]);
    expect(texts['kid.json']).not.toContain('gift_note');
  });

  it('does not add to a rule about which fields must be there', async () => {
    const rule = { oneOf: [{ required: ['ship_code'] }, { required: ['id'] }] };
    const { text } = await add(json(object({ ship_code: TEXT, id: TEXT }, rule)), [{ nullable: false }]);
    expect(JSON.parse(text)).toMatchObject({ ...rule, required: ['gift_note'] });
  });

  it('refuses properties that a YAML anchor lends', async () => {
    const text = 'x: &x\n  ship_code: {type: string}\ntype: object\nproperties: *x\n';
    expect((await add({ 'p.yaml': text })).refusal).toMatch(/anchor/);
  });

  it.each([
    ['p.json', json(object({ ship_code: { ...TEXT, description: 'x' } }))],
    ['p.yaml', 'type: object\nproperties:\n  ship_code:\n    type: string\n    description: x\n'],
    ['p.yaml', "type: object\nproperties: {ship_code: {type: 'string', description: 'x'}}\n"],
  ])('keeps descriptions and defaults exact in %s', async (path, before) => {
    const columns = HOSTILE.map((words, at) => ({ name: `note_n${at}`, description: words, default: words }));
    const { text } = await add({ [path]: before }, columns);
    const added = Object.values(parse(text, { version: '1.1' }).properties).slice(1);
    expect(added).toEqual(HOSTILE.map((words) => ({ ...TEXT, description: words, default: words })));
  });
});
