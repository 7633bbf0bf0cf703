import { describe, expect, it } from 'vitest';
import { drafted, expectDraft, expectLeft, GIFT } from './drafting.js';

const int = { field: { type: 'int64', sample: 7 } };

describe('the draft in schemas, docs and fixtures', () => {
  it.each([
    [
      'a Thrift field',
      'p.thrift',
      'struct P {\n  1: required string shipCode,\n  2: i32 n,«\n  3: optional i64 giftNote,»\n}\n',
      int,
    ],
    [
      'a BigQuery field',
      'p.yaml',
      'fields:\n- mode: REQUIRED\n  name: ship_code\n  type: STRING«\n- mode: REPEATED\n  name: gift_note\n  type: INTEGER»\n',
      { field: { type: 'list<int64>' } },
    ],
    [
      'a dbt column, less its tests',
      'p.yml',
      'models:\n  - name: p\n    columns:\n      - name: ship_code\n        description: >\n          Its code (see\n          the label).\n        data_type: varchar\n        tests:\n          - unique«\n\n      - name: gift_note\n        description: A note.\n        data_type: bigint»\n\n      - name: id\n',
      int,
    ],
    [
      'a description that the neighbours have',
      'p.yml',
      'columns:\n  - name: id\n    description: The id.\n  - name: ship_code«\n  - name: gift_note\n    description: A note.»\n',
    ],
    [
      'a neighbour of the right type',
      'p.yaml',
      'columns:\n  [\n    { name: id, type: UInt, args: { size: 64 } },\n    { name: ship_code, type: String },«\n    { name: gift_note, type: UInt, args: { size: 64 } },»\n  ]\n',
      int,
    ],
    [
      'a list of names',
      'p.yaml',
      'columns:\n  - ship_code«\n  - "on"»\nunique_key: [id, ship_code]\n',
      { field: { name: 'on' } },
    ],
    [
      'a table row',
      'p.md',
      '| Column      | Type   | Description |\n| ----------- | ------ | ----------- |\n| `id`        | BIGINT | The id.     |\n| `ship_code` | TEXT   | Its code.   |«\n| `gift_note` | BIGINT | A note.     |»\n\nSet ship_code first.\n',
      int,
    ],
    [
      'a property of an API, which is not required',
      'p.yaml',
      'required: [ship_code]\nproperties:\n  ship_code:\n    type: string\n    maxLength: 3«\n  gift_note:\n    type: integer»\n',
      int,
    ],
    ['a list item', 'p.md', '- `ship_code`: its code,\n  from the label«\n- `gift_note`: A note.»\n- `id`: the id\n'],
    ['a section', 'p.md', '## Fields\n\n### ship_code\n\nIts code.«\n\n### gift_note\n\nA note.»\n\n## More\n'],
    [
      'lines of JSON',
      'fixtures/p.jsonl',
      '{"id": 1, "ship_code": "X"«, "gift_note": 7»}\n{"ship_code":null«,"gift_note":null»,"id":2}\n',
      int,
    ],
    [
      'a YAML fixture',
      'tests/p.yaml',
      '---\n- &base\n  id: 1\n  ship_code: "X"«\n  gift_note: "Enjoy"»\n- ship_code: X«\n  gift_note: Enjoy»\n  <<: *base\n',
    ],
    [
      'a sample that spells the name',
      'tests/p.json',
      '{"ship_code": ["ship_code"]«, "gift_note": ["a"]»}',
      { field: { type: 'list<string>', sample: ['a'] } },
    ],
    ['a CSV fixture', 'tests/p.csv', 'id,ship_code,n«,gift_note»\r\n1,"a,b",2«,Enjoy»\r\n2,,3«,»\r\n'],
    ['a sample in place of a block', 'tests/p.yaml', 'ship_code:\n  - a«\ngift_note: Enjoy»\n'],
  ])('copies %s', (_, path, marked, options) => expectDraft(path, marked, options));

  it.each([
    [
      'a key whose value every neighbour has its own of',
      'p.yaml',
      'fields:\n- name: id\n  position: 1\n- name: ship_code\n  position: 2\n',
      /particular/,
    ],
    ['an alias whose anchor is not copied', 'p.yml', 'a: [&ship_code x]\nb:\n  - *ship_code\n', /./],
    ['a field with an anchor', 'p.yml', 'fields:\n  - &ship_code\n    name: ship_code\n', /anchor/],
    ['fenced code', 'p.md', '```json\n{"ship_code": "X"}\n```\n', /block of code/],
    ['real data', 'data/p.csv', 'id,ship_code\n1,X\n', /real values/],
    ['an object of which nothing would be left', 'p.json', '{"ship_code": {"x": 1}}', /constant/],
  ])('leaves open %s', (_, path, text, reason) => expectLeft('open', path, text, reason));

  it('numbers a Thrift field below a range that is set aside', async () => {
    const { numbers } = await drafted({ 'p.thrift': 'struct P {\n  1: string ship_code\n  1000: i32 custom\n}\n' });
    expect(numbers).toMatchObject([{ number: 2 }]);
  });

  it('numbers several fields, and reports the numbers', async () => {
    const fields = [GIFT, { ...GIFT, name: 'gift_wrap' }];
    const { numbers } = await drafted(
      { 'p.thrift': 'struct P {\n  1: string ship_code\n  // 2: optional i32 retired\n}\n' },
      { fields },
    );
    expect(numbers).toEqual([
      { field: 'gift_note', path: 'p.thrift', number: 3 },
      { field: 'gift_wrap', path: 'p.thrift', number: 4 },
    ]);
  });
});
