import { describe, expect, it } from 'vitest';
import { findingsOf, rulesFor } from './change.js';

const proto = (...lines) => `message Order {\n${lines.join('\n')}\n}\n`;
const ID = 'string id = 1;';

describe('Protobuf numbers', () => {
  it.each([
    ['a fresh number', [ID], [ID, 'optional int64 tip = 2 [json_name = "t"];'], []],
    ['a taken number', [ID], [ID, 'int64 tip = 1;'], ['number-reused:3']],
    ['a taken number, above its holder', [ID], ['int64 tip = 1;', ID], ['number-reused:2']],
    [
      'a number taken in a oneof',
      ['oneof by { string user = 2; }'],
      ['oneof by { string user = 2; }', 'bool tip = 2;'],
      ['number-reused:3'],
    ],
    ['a number of a nested message', [ID], [ID, 'message Item { map<string, int32> tags = 1; }'], []],
    ["a removed field's number", [ID, 'string fax = 2;'], [ID, 'string tip = 2;'], ['number-reused:3']],
    ['a reserved range', ['reserved 2, 5 to 9;'], ['reserved 2, 5 to 9;', 'bool tip = 7;'], ['number-reserved:3']],
    ['a reservation taken away', ['reserved 2;'], ['bool tip = 2;'], ['number-reserved:2']],
    [
      'an extension range',
      ['extensions 100 to max;'],
      ['extensions 100 to max;', 'bool tip = 500;'],
      ['number-reserved:3'],
    ],
    ["Protobuf's own range", [ID], [ID, 'bool tip = 19001;'], ['number-reserved:3']],
    ['a reserved name', ['reserved "tip";'], ['reserved "tip";', 'bool tip = 2;'], ['name-reserved:3']],
    ['a renumbered field', [ID], ['string id = 2;'], ['number-changed:2']],
    ['a new required field', [`optional ${ID}`], [`optional ${ID}`, 'required bool tip = 2;'], ['required-added:3']],
    ['a removal', [ID, 'string fax = 2;'], [ID], ['number-not-reserved:1']],
    ['a removal with a reservation', [ID, 'string fax = 2;'], [ID, 'reserved 2;'], []],
    ['a clash that the base had', [ID, 'bool a = 1;'], [ID, 'bool a = 1;', 'bool tip = 2;'], []],
    [
      'options and comments',
      [ID],
      [ID, 'option size = 1;', '// bool old = 1;', 'bool tip = 2 [(rules) = { min: 1 }];'],
      [],
    ],
    ['a taken enum value', ['enum Kind { A = 0; }'], ['enum Kind { A = 0; B = 0; }'], ['number-reused:2']],
    ['an enum alias', ['enum Kind { A = 0; }'], ['enum Kind { option allow_alias = true; A = 0; B = 0; }'], []],
  ])('judges %s', async (_, before, after, expected) => {
    expect(await rulesFor('order.proto', proto(...before), proto(...after))).toEqual(expected);
  });

  it('says which number is free', async () => {
    const base = proto(ID, 'reserved 2 to 4;');
    expect(
      await findingsOf({ 'a/order.proto': base }, { 'a/order.proto': proto(ID, 'reserved 2 to 4;', 'bool tip = 1;') }),
    ).toEqual([
      {
        repo: 'repo',
        path: 'a/order.proto',
        line: 4,
        rule: 'number-reused',
        message: 'Number 1 of Order belongs to id. Give tip the number 5.',
      },
    ]);
  });
});

describe('Thrift ids', () => {
  const struct = (...lines) =>
    `struct Order {\n  1: required map<string, i32> counts = {"a": 1},\n${lines.join('\n')}\n}\n`;

  it.each([
    ['a fresh id', [], ['2: optional list<string> tags'], []],
    ['a taken id', [], ['1: optional i64 tip;'], ['number-reused:3']],
    [
      'a retired id',
      ['// 2: optional string fax'],
      ['// 2: optional string fax', '2: optional i64 tip'],
      ['number-reserved:4'],
    ],
    ['a changed id', ['2: i64 tip'], ['3: i64 tip'], ['number-changed:3']],
    ['a required field', [], ['2: required i64 tip'], ['required-added:3']],
    ['a removal', ['2: i64 tip'], [], []],
  ])('judges %s', async (_, before, after, expected) => {
    expect(await rulesFor('order.thrift', struct(...before), struct(...after))).toEqual(expected);
  });
});
