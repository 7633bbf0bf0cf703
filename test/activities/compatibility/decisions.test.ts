import { expect, it } from 'vitest';
import { deciding, rulesFor } from './change.js';

const proto = (line = '') => `message Order {\n  string id = 1;\n  ${line}\n}\n`;
const table = (line = '') => `create table orders (\n  ${line}\n  id integer\n);\n`;
const TIP = { name: 'tip_cents', type: 'int64' };

it('wants the decided name in a changed repository, in any spelling', async () => {
  expect(await rulesFor('a.ts', 'let a;\n', 'let a;\nlet tip;\n', deciding(TIP))).toEqual(['decision-not-kept:2']);
  expect(await rulesFor('a.ts', 'let a;\n', 'let a;\ngetTipCents();\n', deciding(TIP))).toEqual([]);
  expect(await rulesFor('a.ts', 'let a;\n', 'let b;\n', deciding({ ...TIP, repo: 'other' }))).toEqual([]);
});

it.each([
  ['optional int64 tip_cents = 2;', {}, []],
  ['string tip_cents = 2;', {}, ['decision-not-kept:3']],
  ['int32 tip_cents = 2;', {}, ['decision-not-kept:3']],
  ['uint32 tip_cents = 2;', { declaredType: 'uint32' }, []],
  ['int64 tip_cents = 2;', { type: 'timestamp' }, []],
  ['int64 tip_cents = 5;', { numbers: { 'a.proto': 5 } }, []],
  ['int64 tip_cents = 2;', { numbers: { 'a.proto': 5 } }, ['decision-not-kept:3']],
  ['int64 tip_cents = 2;', { numbers: { 'a.proto': 1 } }, []],
])('judges %s against %j', async (line, decided, expected) => {
  expect(await rulesFor('a.proto', proto(), proto(line), deciding({ ...TIP, ...decided }))).toEqual(expected);
});

it.each([
  ['integer', 'int64', []],
  ['integer', 'bool', []],
  ['text', 'timestamp', []],
  ['integer', 'string', ['decision-not-kept:2']],
  ['bigint', 'double', ['decision-not-kept:2']],
])('judges a column of %s for a decided %s', async (written, type, expected) => {
  expect(await rulesFor('a.sql', table(), table(`tip_cents ${written},`), deciding({ ...TIP, type }))).toEqual(
    expected,
  );
});

it('does not take the types in an expression for that of its result', async () => {
  const after = 'select id,\n  cast(a as int64) / cast(b as int64) as tip_cents\nfrom t';
  expect(await rulesFor('a.sql', 'select id\nfrom t', after, deciding({ ...TIP, type: 'double' }))).toEqual([]);
});

it.each([
  ['rows.py', 'class Row:\n    id: str\n«    tip_cents: bool\n»', ['decision-not-kept:3']],
  ['rows.py', 'class Row:\n    id: str\n«    tip_cents: int | None\n»', []],
  ['rows.py', 'def fill(row):\n    pass\n«    tip_cents = bool(row)\n»', []],
  ['a.thrift', 'struct Order {\n  1: string id\n«  2: optional i32 tip_cents\n»}\n', ['decision-not-kept:3']],
  ['fields.yml', '- name: id\n  type: string\n«- name: tip_cents\n  type: boolean\n»', ['decision-not-kept:3']],
])('judges a declaration in %s: %j', async (path, text, expected) => {
  const [before, after] = [text.replace(/«[^»]*»/, ''), text.replace(/[«»]/g, '')];
  expect(await rulesFor(path, before, after, deciding(TIP))).toEqual(expected);
});
