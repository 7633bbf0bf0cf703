import { describe, expect, it } from 'vitest';
import { avro } from '../../../../../activities/flow/extractors/avro/index.js';
import { HOSTILE } from '../../../../support/hostile.js';
import { using } from '../extracting.js';

const { extract, add, expectAdded } = using(avro, 'p.avsc');
const record = (name, fields, more = {}) => ({
  type: 'record',
  name,
  ...more,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const pair = (old, added) =>
  `{"type": "record", "name": "P", "fields": [\n  {"name": "ship_code", ${old}}«,\n  {"name": "gift_note", ${added}}»\n]}`;

describe('reading Avro', () => {
  it('keeps nested records apart, and follows names within and between files', async () => {
    const fields = {
      at: { type: 'long', logicalType: 'timestamp-micros' },
      to: ['null', record('Address', { city: ['null', 'string'] })],
      stops: { type: 'array', items: 'Address' },
      fees: { type: 'map', values: 'bank.Money' },
      tags: { type: 'array', items: 'int' },
    };
    const { records, definitions, lists, textAt } = await extract({
      'orders.v2.avsc': JSON.stringify(record('Order', fields, { namespace: 'shop' })),
      'bank.json': JSON.stringify([record('bank.Money', { cents: 'long' })]),
      'calls.avpr': JSON.stringify({
        protocol: 'Calls',
        types: [record('Ping', { n: 'int' }), record('Pong', { to: 'Ping' })],
      }),
    });
    expect(records).toEqual({
      Order: ['at timestamp', 'to →Address', 'stops →Address', 'fees →Money', 'tags list<int32>'],
      Address: ['city string'],
      Money: ['cents int64'],
      Ping: ['n int32'],
      Pong: ['to →Ping'],
    });
    expect(definitions.slice(0, 2).map(({ aliases }) => aliases)).toEqual([['shop.Order', 'orders'], ['shop.Address']]);
    for (const { name, place } of lists[0].columns) expect(textAt(place)).toBe(name);
  });

  it('leaves other JSON out, and does not know a schema that is broken', async () => {
    const { paths, unknowns } = await extract({
      'package.json': '{"name": "x"}',
      'notes.json': '{ broken',
      'table.json': JSON.stringify([record('to', { city: 'string' }, { mode: 'NULLABLE' })]),
      'cut.avsc': '{"type": "record",\n"fields": [',
      'bare.avsc': '{"type": "record", "name": "A", "fields": [{"name": "a"}]}',
    });
    expect(paths).toEqual([]);
    expect(unknowns.map(({ place, cause }) => `${place.path}: ${cause}`)).toEqual([
      expect.stringMatching(/^cut.avsc: .* at line 2/),
      expect.stringMatching(/^bare.avsc: .* lacks its name or its type/),
    ]);
  });
});

describe('adding to Avro', () => {
  it.each([
    [
      'a nullable field',
      pair('"type": "string", "doc": "Its code"', '"type": ["null", "long"], "doc": "A note.", "default": null'),
      { type: 'int64' },
    ],
    [
      'a default, whose type comes first',
      pair('"type": ["null", "string"], "default": null', '"type": ["string", "null"], "default": "none"'),
      { default: 'none' },
    ],
    [
      'a required field with a default',
      pair('"type": "int", "aliases": ["sc"]', '"type": "int", "default": 0'),
      { type: undefined, nullable: false, default: 0 },
    ],
    [
      'a declared type',
      pair('"type": "int"', '"type": ["null", "float"], "default": null'),
      { type: 'double', declaredType: 'float' },
    ],
    [
      'a timestamp',
      pair('"type": "int"', '"type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null'),
      { type: 'timestamp' },
    ],
    [
      'a list',
      pair('"type": "int"', '"type": ["null", {"type": "array", "items": "string"}], "default": null'),
      { type: 'list<string>' },
    ],
    [
      "the precedent's own type",
      pair(
        '"type": {"type":"string","avro.java.string":"String"}',
        '"type": ["null", {"type":"string","avro.java.string":"String"}], "default": null',
      ),
    ],
    [
      'a string beside a UUID',
      pair('"type": {"type": "string", "logicalType": "uuid"}', '"type": ["null", "string"], "default": null'),
    ],
    [
      'a named type by its name',
      pair('"type": {"type": "enum", "name": "Code", "symbols": ["A"]}', '"type": ["null", "Code"], "default": null'),
      { type: undefined },
    ],
    [
      'to a record with no name',
      '{"type": "record", "fields": [\n  {"name": "ship_code", "type": "string"}«,\n  {"name": "gift_note", "type": ["null", "string"], "default": null}»\n]}',
    ],
    [
      "in the layout of Avro's tools",
      '{\n  "type" : "record",\n  "name" : "P",\n  "fields" : [ {\n    "name" : "ship_code",\n    "type" : [ "null", "string" ],\n    "default" : null\n  }«, {\n    "name" : "gift_note",\n    "type" : [ "null", "string" ],\n    "default" : null\n  }» ]\n}',
    ],
  ])('adds %s', (_, marked, column) => expectAdded(marked, column));

  it("takes a neighbour's precision and letter case", async () => {
    const price = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 };
    const { text } = await add(
      JSON.stringify(record('P', { code: 'string', unitPrice: price })),
      [{ type: 'decimal' }],
      'code',
    );
    expect(JSON.parse(text).fields[1]).toEqual({ name: 'giftNote', type: ['null', price], default: null });
  });

  it.each([
    ['a required field with no default', { nullable: false }, /required and has no default/],
    ['a default of another type', { type: 'timestamp', default: '2020-01-01' }, /does not fit/],
    ['a decimal of no known precision', { type: 'decimal' }, /Choose the type/],
  ])('refuses %s', async (_, column, reason) =>
    expect((await add(JSON.stringify(record('P', { ship_code: 'string' })), [column])).refusal).toMatch(reason),
  );

  it('keeps descriptions and defaults exact', async () => {
    const columns = HOSTILE.map((words, at) => ({ name: `note_n${at}`, description: words, default: words }));
    const { text } = await add(pair('"type": "string", "doc": "x"', '').replace(/«.*»/s, ''), columns);
    const added = JSON.parse(text).fields.slice(1);
    expect(added.map((field) => [field.doc, field.default])).toEqual(HOSTILE.map((words) => [words, words]));
  });
});
