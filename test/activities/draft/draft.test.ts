import { describe, expect, it } from 'vitest';
import { readDeclaredType, readUnitText } from '../../../activities/draft/index.js';
import { findBrokenSyntax } from '../../../activities/syntax/parses.js';
import { drafted, expectDraft, expectLeft, GIFT } from './drafting.js';

const COLUMNS = 'COLUMNS = ["id", "ship_code"]\n';
const computed = { field: { expression: 'the first line of the message' } };
const sameType = { field: { type: undefined } };

describe('draft', () => {
  it('skips what a site has already', async () => {
    await expectLeft('skipped', 'p.py', COLUMNS, /^already there$/, { site: { present: ['gift_note'] } });
    await expectLeft('skipped', 'p.py', 'COLUMNS = ["gift_note", "ship_code"]', /^already there$/);
    const fields = [GIFT, { ...GIFT, name: 'gift_wrap' }];
    await expectDraft('p.py', 'COLUMNS = ["ship_code"«, "gift_wrap"»]', { fields, site: { present: ['gift_note'] } });
  });

  it('never edits a generated file', () =>
    expectLeft('skipped', 'p.py', COLUMNS, /generator/, { site: { generated: true } }));

  it('never edits where only a hint points', () =>
    expectLeft('open', 'p.py', COLUMNS, /names it/, { site: { basis: 'hint' } }));

  it.each([
    ['db/1_start.py', { newFile: true }],
    ['db/migrations/0001_start.py', {}],
    ['db/migrations/archive/0001_start.py', {}],
  ])('never edits the migration %s', (path, site) =>
    expectLeft('open', path, 'op.create_table("p", Column("ship_code", Text))\n', /must stay as it is/, { site }),
  );

  it('leaves open a site that never names the precedent', async () => {
    const sites = [{ path: 'p.py', line: 1, reason: 'counts the columns' }];
    expect((await drafted({ 'p.py': 'WIDTH = 2\n' }, { sites })).open).toEqual(['counts the columns']);
  });

  it('follows an alias', async () => {
    const sites = [{ path: 'q.py', line: 1, name: 'parcel_ship_code', reason: 'an alias' }];
    const { texts } = await drafted({ 'q.py': 'COLUMNS = ["parcel_ship_code"]' }, { only: [], sites });
    expect(texts['q.py']).toBe('COLUMNS = ["parcel_ship_code", "parcel_gift_note"]');
  });

  it('does not guess what a source with its own names calls the field', () => {
    const sites = [{ path: 'p.py', line: 1, name: 'label', role: 'fills' }];
    return expectLeft('open', 'p.py', 'p.ship_code = row["label"]', /another name/, { only: [], sites });
  });
});

describe('keys, groups and pivots', () => {
  it.each([
    'dropDuplicates(["id", "ship_code"])',
    'join(other, on=["id", "ship_code"])',
    'orderBy("id", "ship_code")',
    'write.partitionBy("ship_code")',
    'set_index(["id", "ship_code"])',
  ])('leaves %s as it is, while the selection gains the field', (call) =>
    expectDraft('job.py', `df = df.select("ship_code", "id"«, "gift_note"»)\ndf.${call}\n`),
  );

  it.each(['groupBy("id", "ship_code").count()', 'pivot(index="id", columns=["ship_code"])'])(
    'selects nothing new after %s',
    (call) => expectLeft('open', 'job.py', `df = df.${call}\ndf.select("id", "ship_code")\n`, /grouped or pivoted/),
  );

  it('takes neither a header nor the columns of orders for a key', async () => {
    await expectLeft('open', 'p.py', 'line = ",".join(["id", "ship_code"])\n', /only some fields/);
    await expectLeft('open', 'p.py', 'ORDER_COLUMNS = ["id", "ship_code"]\n', /only some fields/);
  });

  it('adds no filter', () => expectLeft('open', 'p.yml', 'filters:\n  - field: ship_code\n', /only some fields/));

  it('adds nothing to a list of some of the fields', () =>
    expectLeft('open', 'p.py', 'MASKED_COLUMNS = ["email", "ship_code"]\n', /only some fields/));
});

describe('a use and its declaration', () => {
  const INPUT = 'class ParcelIn:\n    id: int\n    ship_code: str\n';
  const at = (path, line) => ({ repo: 'r', path, line, name: 'ship_code', reason: 'names it' });

  it.each(['given: ParcelIn', 'given'])('reads nothing from `%s` while its class lacks the field', (parameter) => {
    const text = `${INPUT}\ndef save(${parameter}):\n    return {"ship_code": given.ship_code}\n`;
    return expectLeft('open', 'p.py', text, /ParcelIn in p.py does not declare gift_note/, {
      only: [],
      sites: [at('p.py', 6)],
    });
  });

  const FILES = {
    'a.py': INPUT,
    'b.py': 'class Upload(ParcelIn):\n    n: int\n',
    'c.py': 'def save(given: Upload):\n    row.ship_code = given.ship_code\n',
  };

  it('follows a base class into another file', async () => {
    expect(await drafted(FILES, { only: ['c.py'] })).toMatchObject({
      changes: [],
      open: [expect.stringContaining('ParcelIn in a.py')],
    });
    expect((await drafted(FILES)).texts['c.py']).toContain('row.gift_note = given.gift_note');
  });

  it('relies on a declaration that a later stage will draft, without writing it', async () => {
    const everySite = (sites) => [...sites, { ...at('a.py', 3), role: 'declares' }];
    expect(Object.keys((await drafted(FILES, { only: ['c.py'], everySite })).texts)).toEqual(['c.py']);
  });

  it('reads nothing from a type that it cannot see', () =>
    expectLeft(
      'open',
      'p.ts',
      'const f = (c: Charge) => ({ shipCode: c.shipCode });\n',
      /whether Charge has giftNote/,
    ));

  it('adds no argument that a call by position would lack', async () => {
    const files = { 'P.java': 'record P(long id, String shipCode) {}', 'M.java': 'class M { P p = new P(1, "X"); }' };
    expect(await drafted(files)).toMatchObject({ changes: [], open: [expect.stringContaining('M.java:1')] });
  });
});

describe('position', () => {
  it('puts a member last where its type can be built by position', () =>
    expectDraft(
      'p.py',
      '@dataclass\nclass P:\n    ship_code: str\n    id: int«\n    gift_note: str»\n    n: int = 0\n',
    ));

  it('appends to the columns of an export', () =>
    expectDraft('p.py', 'FIELDS_TO_EXPORT = [\n    "ship_code",\n    "id",«\n    "gift_note",»\n]\n'));

  it('adds no header without its value', () =>
    expectLeft(
      'open',
      'p.py',
      'out.writerow(["id", "ship_code"])\nout.writerow([p.id, p.ship_code])\n',
      /by position/,
    ));
});

describe('a type', () => {
  it.each([
    ['p.py', 'class P(Base):\n    ship_code = Column(String(20))«\n    gift_note = Column(String(20))»\n'],
    [
      'p.py',
      'class P(Model):\n    ship_code = models.CharField(max_length=20)«\n    gift_note = models.CharField(max_length=20, null=True, blank=True)»\n',
    ],
    ['p.yml', 'columns:\n  - name: ship_code\n    type: VARCHAR(20)«\n  - name: gift_note\n    type: VARCHAR(20)»\n'],
    ['p.md', '| name | type |\n|-|-|\n| ship_code | VARCHAR(20) |«\n| gift_note | VARCHAR(20) |»\n'],
  ])('that is the same keeps its text in %s: %s', async (path, marked) => {
    await expectDraft(path, marked);
    await expectDraft(path, marked, sameType);
  });

  it('is not written where `type` is no data type', async () => {
    const entries = '  - name: ship_code\n    type: categorical\n';
    await expectLeft('open', 'p.yml', `dimensions:\n${entries}`, /only some fields/);
    await expectLeft('open', 'p.yml', `fields:\n${entries}`, /not known how/);
  });
});

it("leaves a model's new column open until it has a migration, and names their folder", async () => {
  const files = { 'app/p.py': 'class P(Base):\n    ship_code = Column(String)\n', 'alembic/versions/ab_start.py': '' };
  const { texts, open } = await drafted(files);
  expect(texts['app/p.py']).toContain('gift_note = Column(String)');
  expect(open).toEqual([expect.stringContaining('add a migration in alembic/versions/')]);
});

describe('a field that is computed', () => {
  it.each(['df.select("id", "ship_code")', 'row = {"ship_code": p.ship_code}'])('is never a bare name in %s', (text) =>
    expectLeft('open', 'p.py', text, /has to be computed/, computed),
  );

  it('is declared, and open even where no site makes the value', async () => {
    const { texts, open } = await drafted({ 'p.h': 'struct P { std::string ship_code; };' }, computed);
    expect(texts['p.h']).toContain('std::string gift_note;');
    expect(open).toEqual([expect.stringContaining('nothing gives gift_note its own value')]);
  });

  it('is passed on from another file that makes the value', () => {
    const everySite = (sites) => [...sites, { repo: 'other', path: 'fill.py', line: 1, role: 'fills' }];
    return expectDraft('p.py', 'COLUMNS = ["ship_code"«, "gift_note"»]', { ...computed, everySite });
  });
});

describe('an encoding', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

  it.each([
    ['little', utf16],
    ['big', (text) => utf16(text).swap16()],
  ])('of UTF-16, %s end first, is kept', async (_, save) => {
    const sites = [{ path: 'p.yml', line: 2, name: 'ship_code' }];
    const { changes } = await drafted({ 'p.yml': save('columns: # 日本\r\n  - ship_code\r\n') }, { sites });
    expect(changes[0].content).toEqual(save('columns: # 日本\r\n  - ship_code\r\n  - gift_note\r\n'));
    expect(findBrokenSyntax('p.json', save('{}'), save('{,}'))).toBeTruthy();
  });

  it('that cannot be told leaves the site open', () =>
    expectLeft('open', 'p.yml', utf16('columns: [ship_code]').subarray(2), /names it/, {
      sites: [{ path: 'p.yml', line: 1, reason: 'names it' }],
    }));

  it('of single bytes takes no letter that it may lack', () =>
    expectLeft('open', 'p.py', Buffer.from('class P:\n    ship_code: str  # caf\xe9\n', 'latin1'), /encoding/, {
      field: { description: '日本' },
    }));
});

describe('readDeclaredType', () => {
  it.each([
    ['p.sql', 'create table p (\n  ship_code varchar(9) not null)', 'string'],
    ['p.proto', 'message P {\n  repeated uint64 ship_code = 1; }', 'list<int64>'],
    ['p.go', 'type P struct {\n\tShipCode *time.Time\n}', 'timestamp'],
    ['p.rs', 'struct P {\n  ship_code: Option<Vec<u8>>,\n}', 'bytes'],
    ['p.py', 'F = [\n  Field("ship_code", "int64", description="Some text")]', 'int64'],
    ['p.avsc', '{"fields": [\n{"name": "ship_code", "type": ["null", "boolean"]}]}', 'bool'],
    ['p.yml', 'columns:\n  - name: ship_code\n    data_type: numeric(9, 2)', 'decimal'],
    ['p.sql', 'select\n  ship_code from p', undefined],
  ])('reads %s', (path, text, type) => expect(readDeclaredType(path, text, 2, 'ship_code')).toBe(type));
});

describe('readUnitText', () => {
  it.each([
    [
      'p.proto',
      'message P {\n  // Private.\n  string a = 1 [\n    pii = true];\n  string b = 2;\n}',
      '// Private.\n  string a = 1 [\n    pii = true];',
    ],
    ['p.yml', 'columns:\n  - name: b\n  - name: a\n    tags: [pii]\n  - name: c\n', 'name: a\n    tags: [pii]'],
    ['p.json', '[\n  {\n    "name": "a",\n    "pii": true\n  }\n]', '{\n    "name": "a",\n    "pii": true\n  }'],
    ['p.sql', 'select\n  b\n  , a -- pii\nfrom p', 'a -- pii'],
  ])('takes the whole unit in %s', (path, text, unit) => expect(readUnitText(path, text, 3)).toBe(unit));
});

describe('parses', () => {
  const problem = (path, before, after) => findBrokenSyntax(path, Buffer.from(before), Buffer.from(after));

  it.each([
    ['p.json', '\ufeff{"a": 1}', '{"a": 1,}'],
    ['p.jsonl', '{}\n{}\n', '{}\n{,}\n'],
    ['p.yaml', 'a: 1', 'a: 1\na: 2'],
    ['p.yaml', 'a: 1', 'a: *b'],
    ['p.yaml', 'a: &x 1', 'a: &x 1\nb: &x 2'],
    ['p.proto', 'message P { string a = 1; }', 'message P { string a = 1 string b = 2; }'],
    ['p.thrift', 'struct P {}', 'struct P {'],
    ['p.py', 'x = {"a": 1, "b": 2}', 'x = {"a": 1 "b": 2}'],
    ['p.go', 'f(")")', 'f(")"'],
  ])('names what an edit broke in %s', (path, before, after) => {
    expect(problem(path, before, after)).toBeTruthy();
    expect(problem(path, before, before)).toBeUndefined();
  });

  it('does not blame an edit for a file that was broken before', () =>
    expect(problem('p.json', '{"a": 1,}', '{"a": 1, "b": [2],}')).toBeUndefined());
});
