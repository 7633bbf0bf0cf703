import protobufjs from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { protobuf } from '../../../../../activities/flow/extractors/protobuf/index.js';
import { readProto } from '../../../../../activities/syntax/proto-file.js';
import { HOSTILE } from '../../../../support/hostile.js';
import { using } from '../extracting.js';

const { extract, add, expectAdded } = using(protobuf, 'p.proto');
const message = (...lines) => `message P {\n  ${lines.join('\n  ')}\n}\n`;
const BARE = { description: undefined };

describe('reading Protobuf', () => {
  it('keeps nested messages apart, and links them across files', async () => {
    const { records, definitions, lists, textAt } = await extract({
      'api/shop/order.proto': `syntax = "proto3"; package shop.v1; import "shop/money.proto";
        // message Ghost { string no = 1; }
        message Order {
          option (note) = { text: "}; é" inner { n: 1 } };
          reserved 9, 0x10 to 20; reserved "fax";
          message Item { string sku = 1; }
          enum Kind { KIND_NONE = 0; }
          repeated Item items = 1 [(rules).repeated = { min: 1, max: 2 }];
          map<string, .shop.Money> fees = 2;
          oneof by { uint64 user = 3; Kind kind = 4; }
          google.protobuf.Timestamp at = 5;
          repeated google.protobuf.BoolValue message = 6;
        }
        service Orders { rpc Get(Order) returns (Order) {} }`,
      'api/shop/money.proto': 'syntax = "proto3"; package shop; message Money { sint32 cents = 1; }',
    });
    expect(records).toEqual({
      Order: ['items →Item', 'fees →Money', 'user int64', 'kind', 'at timestamp', 'message list<bool>'],
      Item: ['sku string'],
      Money: ['cents int32'],
    });
    expect(definitions[1].aliases).toEqual(['shop.v1.Order.Item', 'Order.Item']);
    expect(lists[0].reserved.map(({ name }) => name)).toEqual(['fax']);
    for (const { name, place } of lists[0].columns) expect(textAt(place)).toBe(name);
  });

  it('reads groups and editions', async () => {
    const { records, lists } = await extract({
      'a.proto': 'message A { repeated group Hit = 1 { required string url = 2; } extensions 5 to max; }',
      'b.proto': 'edition = "2024"; export message B { reserved old; bool reserved = 1; }',
    });
    expect(records).toEqual({ A: ['hit →Hit'], Hit: ['url string'], B: ['reserved bool'] });
    expect(lists[2].reserved.map(({ name }) => name)).toEqual(['old']);
  });

  it.each([
    ['is cut short', 'message P { string a = 1;', /brace/],
    ['lacks a semicolon', 'message P {\n string a = 1\n string b = 2; }', /line 3/],
    ['uses a name twice', message('string a = 1;', 'string a = 2;'), /duplicate/],
    ['is nested without end', 'message P {'.repeat(5000), /nested/],
    ['is too large', null, /too large/],
  ])('does not know a file that %s', async (_, text, cause) => {
    const { paths, unknowns } = await extract({ 'p.proto': text });
    expect(paths).toEqual([]);
    expect(unknowns).toMatchObject([{ place: { path: 'p.proto' }, cause: expect.stringMatching(cause) }]);
  });

  it('leaves alone a file that another extractor has read', async () =>
    expect((await extract(message('string a = 1;'), ['p.proto'])).paths).toEqual([]));

  it('gives enums and oneofs with their spans and numbers', () => {
    const text =
      'enum K {\n  // None.\n  A = 0;\n  B = -010 [(x) = "y"]; // Less.\n}\nmessage P { oneof o { K k = 0x1F; } }';
    const { enums, messages } = readProto(text);
    const at = ({ start, end }) => text.slice(start, end);
    const [a, b] = enums[0].members;
    expect([at(a.leading), at(b), b.number, at(b.trailing)]).toEqual([
      '// None.',
      'B = -010 [(x) = "y"];',
      -8,
      '// Less.',
    ]);
    expect(messages[0].oneofs).toMatchObject([{ name: 'o', members: [{ name: 'k', type: 'K', number: 31 }] }]);
  });
});

describe('adding to Protobuf', () => {
  it.each([
    [
      'after the last number, with the options that spell its name',
      'message P {\n  reserved 4, 5 to 7;\n  // On the label.\n  optional string ship_code = 1 [deprecated = true, json_name = "ship_code"];\n  oneof x { int32 a = 3; }\n  message In { int32 b = 20; }\n  int32 c = 2;«\n  // A note.\n  optional int64 gift_note = 8 [json_name = "gift_note"];»\n}\n',
      { type: 'int64' },
    ],
    [
      'a list',
      message('optional string ship_code = 1;«', 'repeated string gift_note = 2;»'),
      { ...BARE, type: 'list<string>' },
    ],
    [
      'a declared type',
      message('string ship_code = 1;«', 'uint32 gift_note = 2;»'),
      { ...BARE, type: 'int64', declaredType: 'uint32' },
    ],
    [
      'no declared type of another language',
      message('bool ship_code = 1;«', 'string gift_note = 2;»'),
      { ...BARE, declaredType: 'VARCHAR(20)' },
    ],
    [
      "the precedent's own type",
      message('fixed64 ship_code = 1;«', 'fixed64 gift_note = 2;»'),
      { ...BARE, type: 'int64' },
    ],
    [
      'a map',
      message('map<string, P> ship_code = 1;«', 'map<string, P> gift_note = 2;»'),
      { ...BARE, type: undefined },
    ],
    ['a description that is the first', message('string ship_code = 1;«', '// A note.', 'string gift_note = 2;»')],
    ['a trailing comment', message('string ship_code = 1; // Its code.«', 'string gift_note = 2; // A note.»')],
    [
      'a block comment',
      message(
        '/**',
        ' * Its code.',
        ' */',
        'string ship_code = 1;«',
        '/**',
        ' * A note.',
        ' */',
        'string gift_note = 2;»',
      ),
    ],
    [
      'with tabs and blank lines',
      'message P {\n\tstring ship_code = 1;\n\n\tbool b = 2;«\n\n\tstring gift_note = 3;»\n}',
      BARE,
    ],
    ['on one line', 'message P { string ship_code = 1;« string gift_note = 2; /* A note. */» }\n'],
    [
      'beside the precedent where numbers are in no order',
      message('bool a = 5;', 'string ship_code = 1;«', 'string gift_note = 6;»', 'bool b = 2;'),
      BARE,
    ],
    [
      'after a closing oneof',
      message('string ship_code = 1;', 'oneof x {', '  bool a = 2;', '}«', 'string gift_note = 3;»'),
      BARE,
    ],
    [
      "in the precedent's oneof",
      message('oneof x {', '  string ship_code = 1;«', '  string gift_note = 3;»', '}', 'bool a = 2;'),
      BARE,
    ],
    [
      'a decided number, in its place',
      message('string ship_code = 1;«', 'string gift_note = 4;»', 'bool a = 9;'),
      { ...BARE, numbers: { 'p.proto': 4 } },
    ],
    [
      'below a range that is set aside',
      message('string ship_code = 1;', 'bool a = 2;«', 'string gift_note = 3;»', 'bool custom = 1000;'),
      BARE,
    ],
    [
      "in the precedent's range",
      message('bool a = 1;', 'string ship_code = 100;«', 'string gift_note = 101;»', 'bool custom = 200;'),
      BARE,
    ],
    ["past Protobuf's own numbers", message('string ship_code = 18999;«', 'string gift_note = 20000;»'), BARE],
    [
      'an optional field with a default in proto2',
      message(
        'required string ship_code = 1 [default = "x"];«',
        'optional string gift_note = 10 [default = "a\\"b"];»',
        'extensions 2 to 9;',
      ),
      { ...BARE, nullable: false, default: 'a"b' },
    ],
    [
      'no label in an edition',
      `edition = "2023";\n${message('string ship_code = 1 [features.field_presence = IMPLICIT];«', 'string gift_note = 2 [features.field_presence = IMPLICIT];»')}`,
      BARE,
    ],
    [
      'a timestamp and its import',
      `syntax = "proto3";\npackage a;«\n\nimport "google/protobuf/timestamp.proto";»\n\n${message('string ship_code = 1;«', 'google.protobuf.Timestamp gift_note = 2;»')}`,
      { ...BARE, type: 'timestamp' },
    ],
    [
      'an import in order',
      `import "a.proto";«\nimport "google/protobuf/struct.proto";»\nimport "z.proto";\n${message('string ship_code = 1;«', 'google.protobuf.Struct gift_note = 2;»')}`,
      { ...BARE, type: 'json' },
    ],
    [
      'a wrapper',
      `import "google/protobuf/wrappers.proto";\n${message('google.protobuf.StringValue ship_code = 1;«', 'google.protobuf.Int64Value gift_note = 2;»')}`,
      { ...BARE, type: 'int64' },
    ],
  ])('adds %s', (_, marked, column) => expectAdded(marked, column));

  it("follows the neighbours' letter case where the precedent shows none", async () => {
    await expectAdded(message('string code = 1;', 'bool isOpen = 2;«', 'string giftNote = 3;»'), BARE, 'code');
    const lines = ['string code = 1 [json_name = "code"];', 'bool is_open = 2 [json_name = "isOpen"];«'];
    await expectAdded(message(...lines, 'string gift_note = 3 [json_name = "giftNote"];»'), BARE, 'code');
  });

  it('numbers several fields, and reports the numbers', async () => {
    const { numbers } = await add(message('string ship_code = 1;', 'reserved 3;'), [{}, { name: 'gift_wrap' }]);
    expect(numbers).toEqual({ gift_note: 2, gift_wrap: 4 });
  });

  it('imports a declared message of the repository', async () => {
    const { text } = await add(
      {
        'api/shop/p.proto': `import "shop/id.proto";\n${message('string ship_code = 1;')}`,
        'api/shop/money.proto': 'message Money {}',
      },
      [{ ...BARE, type: undefined, declaredType: 'Money' }],
    );
    expect(text).toContain('import "shop/money.proto";\nmessage P {\n  string ship_code = 1;\n  Money gift_note = 2;');
  });

  it.each([
    ['a reserved name', 'reserved "gift_note";', {}, /gift_note is reserved/],
    ['a reserved number', 'reserved 7;', { numbers: { 'p.proto': 7 } }, /7 of P is reserved/],
    ['a taken number', '', { numbers: { 'p.proto': 1 } }, /belongs to ship_code/],
    ['a message with no number left', 'reserved 2 to max;', {}, /no free number/],
    ['a type that Protobuf lacks', '', { type: 'decimal' }, /Choose the type/],
    ['a list of lists', '', { type: 'list<list<string>>' }, /Choose the type/],
  ])('refuses %s', async (_, line, column, reason) =>
    expect((await add(message('string ship_code = 1;', line), [column])).refusal).toMatch(reason),
  );

  it.each([
    message('optional string ship_code = 1;'),
    message('optional string ship_code = 1; // Its code.'),
    message('/* Its code. */', 'optional string ship_code = 1;'),
    'message P { optional string ship_code = 1; }',
  ])('keeps descriptions and defaults text in %j', async (before) => {
    const columns = HOSTILE.map((words, at) => ({
      name: `note_n${at}`,
      description: words,
      default: words.toWellFormed(),
    }));
    const { text } = await add(before, columns);
    const fields = protobufjs.parse(text, { keepCase: true }).root.lookupType('P').fieldsArray.slice(1);
    expect(fields.map(({ name }) => name)).toEqual(columns.map(({ name }) => name));
    expect(fields[1].options.default).toBe(HOSTILE[1]);
    expect(fields[3].options.default).toBe(HOSTILE[3]);
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{C}\u2028]/u);
  });
});
