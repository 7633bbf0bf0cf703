import { describe, expect, it } from 'vitest';
import { typeAt, unitAt } from '../../../activities/draft/index.js';
import { parses } from '../../../activities/syntax/parses.js';
import { drafted, expectDraft, expectLeft, GIFT } from './drafting.js';

const SELECT = 'select id, ship_code from p';
const computed = { field: { expression: 'the first line of the message' } };

describe('draft', () => {
  it('skips what a site has already', async () => {
    await expectLeft('skipped', 'p.sql', SELECT, /^already there$/, { site: { present: ['gift_note'] } });
    await expectLeft('skipped', 'p.sql', 'select gift_note, ship_code from p', /^already there$/);
    const fields = [GIFT, { ...GIFT, name: 'gift_wrap' }];
    await expectDraft('p.sql', 'select ship_code«, gift_wrap» from p', { fields, site: { present: ['gift_note'] } });
  });

  it('never edits a generated file', () =>
    expectLeft('skipped', 'p.sql', SELECT, /generator/, { site: { generated: true } }));

  it('leaves open a site that never names the precedent', async () => {
    const sites = [{ path: 'p.py', line: 1, reason: 'counts the columns' }];
    expect((await drafted({ 'p.py': 'WIDTH = 2\n' }, { sites })).open).toEqual(['counts the columns']);
  });

  it('follows an alias', async () => {
    const sites = [{ path: 'q.sql', line: 1, name: 'label', reason: 'an alias' }];
    const { texts } = await drafted(
      { 'p.sql': 'select label as ship_code from q', 'q.sql': 'select label from r' },
      { sites },
    );
    expect(texts).toEqual({
      'p.sql': 'select label as ship_code, gift_note from q',
      'q.sql': 'select label, gift_note from r',
    });
  });

  it('does not guess what a source with its own names calls the field', async () => {
    const sites = [{ path: 'q.sql', line: 1, name: 'label', reason: 'an alias' }];
    const files = { 'p.sql': 'select q.label as ship_code from q', 'q.sql': 'select label from r' };
    expect((await drafted(files, { sites, site: { role: 'fills' } })).open).toEqual([
      expect.stringContaining('another name'),
    ]);
  });

  it('does not skip a line where the precedent is known to get its value', () =>
    expectLeft('open', 'p.py', 'load(p, "ship_code")\n', /cannot be copied/, { site: { role: 'fills' } }));

  it("takes the precedent's type from a file that is not among the sites", async () => {
    const files = {
      'p.sql': 'create table p (ship_code text)',
      'p.py': 'p.a = f(d.a)\np.b = f(d.b)\np.ship_code = f(d.ship_code)\n',
    };
    expect((await drafted(files, { only: ['p.py'] })).texts['p.py']).toContain('p.gift_note = f(d.gift_note)');
    expect((await drafted(files, { only: ['p.py'], field: { type: 'bool' } })).open).toHaveLength(1);
  });
});

describe('a field that is computed', () => {
  it('is declared and passed on, and open where its value is made', async () => {
    const files = { 'p.h': 'struct P { int ship_code; };', 'p.py': 'p.ship_code = row["ship_code"]', 'p.sql': SELECT };
    const { outcomes } = await drafted(files, { field: { ...computed.field, type: undefined } });
    expect(outcomes.map(({ outcome }) => outcome)).toEqual(['changed', 'open', 'changed']);
  });

  it('leaves a site open even where none makes the value', async () => {
    expect((await drafted({ 'p.sql': SELECT }, computed)).open).toEqual([expect.stringContaining('gift_note')]);
  });

  it('leaves none open here if another file makes the value', async () => {
    const everySite = (sites) => [...sites, { repo: 'other', path: 'fill.py', line: 1, role: 'fills' }];
    expect((await drafted({ 'p.sql': SELECT }, { ...computed, everySite })).open).toEqual([]);
  });
});

describe('a file that must stay as it is', () => {
  const newFile = { site: { newFile: true } };
  const CREATE = 'CREATE TABLE parcels (\n  ship_code TEXT NOT NULL\n);\n';

  it.each([
    [['db/009_start.sql'], { 'db/010_add_gift_note.sql': 'ADD COLUMN gift_note TEXT' }],
    [['db/V2__start.sql', 'db/V10__more.sql'], { 'db/V11__add_gift_note.sql': 'ADD COLUMN gift_note TEXT' }],
    [
      ['db/1_a.up.sql', 'db/1_a.down.sql'],
      {
        'db/2_add_gift_note.up.sql': 'ADD COLUMN gift_note TEXT',
        'db/2_add_gift_note.down.sql': 'DROP COLUMN gift_note',
      },
    ],
  ])('gets the migration that follows %s', async (paths, wanted) => {
    const { texts, open } = await drafted(
      Object.fromEntries(paths.map((path, index) => [path, index ? '' : CREATE])),
      newFile,
    );
    expect(open).toEqual([]);
    expect(texts).toEqual(
      Object.fromEntries(Object.entries(wanted).map(([path, change]) => [path, `ALTER TABLE parcels ${change};\n`])),
    );
  });

  it.each([
    [{ 'db/1_a.py': 'add(Column("ship_code", Text))' }, /only migrations in plain SQL/],
    [{ 'db/start.sql': CREATE }, /no numbering/],
    [{ 'db/1_a.sql': `-- +goose Up\n${CREATE}` }, /marks/],
    [{ 'db/1_a.sql': CREATE, 'db/2_b.sql': 'ALTER TABLE parcels RENAME TO boxes;' }, /renamed/],
    [{ 'db/1_start.sql': CREATE, 'db/journal.json': '["1_start"]' }, /journal.json/],
    [{ 'db/1_a.sql': CREATE }, /need a value/, { nullable: false }],
  ])('is left open where that is not safe: %#', async (files, reason, field) => {
    const { changes, open } = await drafted(files, { ...newFile, field });
    expect(changes).toEqual([]);
    expect(open).toEqual([expect.stringMatching(reason)]);
  });
});

describe('typeAt', () => {
  it.each([
    ['p.sql', 'create table p (\n  ship_code varchar(9) not null)', 'string'],
    ['p.proto', 'message P {\n  repeated uint64 ship_code = 1; }', 'list<int64>'],
    ['p.go', 'type P struct {\n\tShipCode *time.Time\n}', 'timestamp'],
    ['p.rs', 'struct P {\n  ship_code: Option<Vec<u8>>,\n}', 'bytes'],
    ['p.py', 'F = [\n  Field("ship_code", "int64", description="Some text")]', 'int64'],
    ['p.avsc', '{"fields": [\n{"name": "ship_code", "type": ["null", "boolean"]}]}', 'bool'],
    ['p.yml', 'columns:\n  - name: ship_code\n    data_type: numeric(9, 2)', 'decimal'],
    ['p.sql', 'select\n  ship_code from p', undefined],
  ])('reads %s', (path, text, type) => expect(typeAt(path, text, 2, 'ship_code')).toBe(type));
});

describe('unitAt', () => {
  it.each([
    [
      'p.proto',
      'message P {\n  // Private.\n  string a = 1 [\n    pii = true];\n  string b = 2;\n}',
      '// Private.\n  string a = 1 [\n    pii = true];',
    ],
    ['p.yml', 'columns:\n  - name: b\n  - name: a\n    tags: [pii]\n  - name: c\n', '- name: a\n    tags: [pii]'],
    ['p.json', '[\n  {\n    "name": "a",\n    "pii": true\n  }\n]', '{\n    "name": "a",\n    "pii": true\n  }'],
    ['p.sql', 'select\n  b\n  , a -- pii\nfrom p', 'a -- pii'],
  ])('takes the whole unit in %s', (path, text, unit) => expect(unitAt(path, text, 3)).toBe(unit));
});

describe('parses', () => {
  const problem = (path, before, after) => parses(path, Buffer.from(before), Buffer.from(after));

  it.each([
    ['p.json', '\ufeff{"a": 1}', '{"a": 1,}'],
    ['p.jsonl', '{}\n{}\n', '{}\n{,}\n'],
    ['p.yaml', 'a: 1', 'a: 1\na: 2'],
    ['p.yaml', 'a: 1', 'a: *b'],
    ['p.yaml', 'a: &x 1', 'a: &x 1\nb: &x 2'],
    ['p.sql', 'select (1)', "select ('1)"],
    ['p.go', 'f(")")', 'f(")"'],
  ])('names what an edit broke in %s', (path, before, after) => {
    expect(problem(path, before, after)).toBeTruthy();
    expect(problem(path, before, before)).toBeUndefined();
  });

  it('does not blame an edit for a file that was broken before', () =>
    expect(problem('p.json', '{', '{{')).toBeUndefined());
});
