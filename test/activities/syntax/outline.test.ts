import { describe, expect, it } from 'vitest';
import { type Outline, parseOutline } from '../../../activities/syntax/outline.js';

/** The spot that `§` stands before. */
function look(path: string, marked: string) {
  const outline = parseOutline(path, marked.replace('§', '')) as Outline;
  const spot = outline.at(marked.indexOf('§'));
  const chain = spot.scopes
    .filter(({ kind }) => kind !== 'block')
    .map(({ kind, name, key }) => [kind, name ?? key].filter(Boolean).join(' '));
  return { ...spot, outline, chain, siblings: spot.unit?.scope.entries.map(({ name }) => name) };
}

describe('a member of a type', () => {
  it.each([
    ['a.py', '@dataclass\nclass Trip(Base):\n    id: str  # é😀\n    §fare: int = 0\n', 'int'],
    ['a.go', 'package a\ntype Trip struct {\n\tid string\n\t§fare int64 `json:"fare"`\n}\n', 'int64'],
    ['a.ts', 'export interface Trip { id: string; §fare?: number }', 'number'],
    ['a.ts', 'export type Trip = { id: string; §fare: number }', 'number'],
    ['A.java', 'class Trip { String id; @Json("f") private long §fare = 0; }', 'long'],
    ['A.java', 'record Trip(String id, long §fare) {}', 'long'],
    ['a.kt', 'data class Trip(val id: String, val §fare: Long? = null)', 'Long?'],
    ['a.scala', 'case class Trip(id: String, §fare: Option[Long] = None)', 'Option[Long]'],
    ['a.rs', 'struct Trip { id: String, #[serde(default)] pub §fare: i64 }', 'i64'],
    ['a.h', 'struct Trip { public: std::string id; int64_t §fare = 0; };', 'int64_t'],
  ])('is found in %s with its type and siblings', (path, text, type) => {
    const { chain, unit, siblings, token, outline } = look(path, text);
    expect(chain).toEqual(['type Trip']);
    expect(token).toMatchObject({ kind: 'identifier', text: 'fare' });
    expect(unit).toMatchObject({ part: 'key', entry: { name: 'fare', type: { text: type } } });
    expect(siblings).toEqual(['id', 'fare']);
    expect(outline.declarations().map(({ name }) => name)).toEqual(['Trip']);
    expect(outline.errors()).toEqual([]);
  });
});

describe('a copy from one record to another', () => {
  it.each([
    ['a.py', 'def row(t: Trip) -> Row:\n    return Row(id=t.id, fare=t.§fare)\n', 'call Row'],
    ['a.go', 'package a\nfunc row(t Trip) Row { return Row{id: t.id, fare: t.§fare} }\n', 'record Row'],
    ['a.ts', 'const row = (t: Trip): Row => { const r: Row = { id: t.id, fare: t.§fare }; }', 'record r'],
    ['a.kt', 'fun row(t: Trip): Row { return Row(id = t.id, fare = t.§fare) }', 'call Row'],
    ['a.scala', 'def row(t: Trip): Row = Row(id = t.id, fare = t.§fare)', 'call Row'],
    ['a.rs', 'fn row(t: Trip) -> Row { Row { id: t.id, fare: t.§fare } }', 'record Row'],
    ['a.cc', 'Row row(const Trip& t) { return Row{.id = t.id, .fare = t.§fare}; }', 'record Row'],
  ])('shows its source and its target in %s', (path, text, target) => {
    const { chain, access, unit, siblings, scopes } = look(path, text);
    expect(chain).toEqual(['function row', target]);
    expect(scopes.find(({ kind }) => kind === 'function')).toMatchObject({ type: 'Row', entries: [{ name: 't' }] });
    expect(access).toEqual({ receiver: 't', type: 'Trip' });
    expect(unit).toMatchObject({ part: 'value', entry: { value: { kind: 'access', name: 'fare' } } });
    expect(siblings).toEqual(['id', 'fare']);
  });
});

it.each([
  ['a.py', 'class Trip:\n    def f(self):\n        return self.§fare\n'],
  ['a.py', 'def f():\n    t = Trip()\n    return t["§fare"]\n'],
  ['a.go', 'package a\nfunc (t *Trip) f() int { return t.§fare }\n'],
  ['a.go', 'package a\nfunc f() int { t := &Trip{}; return t.§fare }\n'],
  ['A.java', 'class A { Trip t; long f() { return t.§getFare(); } }'],
  ['A.java', 'class A { long f() { var t = new Trip(); return t.§fare; } }'],
  ['a.cc', 'long Trip::f() { return this->§fare; }'],
  ['a.cc', 'long f(Trip* t) { return t->§fare(); }'],
  ['a.kt', 'fun f(t: Trip) { t.§fare = 1 }'],
  ['a.rs', 'impl Trip { fn f(&self) -> i64 { self.§fare } }'],
])('knows the type of a receiver in %s: %s', (path, text) => {
  expect(look(path, text).access?.type).toBe('Trip');
});

it('does not give a variable the type of a namesake in another function', () => {
  expect(look('a.py', 'def f(t: Trip): pass\ndef g(t):\n    return t.§fare\n').access).toEqual({ receiver: 't' });
});

it('puts an argument in its own call of a chain, and no other', () => {
  const { chain, scopes, siblings } = look('a.py', 'df.select("id", "§fare").dropDuplicates(["id"])');
  expect(chain).toEqual(['call select']);
  expect(scopes.at(-1)?.receiver).toBe('df');
  expect(siblings).toEqual(['id', 'fare']);
});

it('names a list by its variable, and lists a union of any length', () => {
  expect(look('a.go', 'package a\nvar cols = []string{"id", "§fare"}\n').chain).toEqual(['list cols']);
  const union = look('a.ts', "type Kind = '§a' | 'b' | 'c'");
  expect([union.chain, union.siblings]).toEqual([['list Kind'], ['a', 'b', 'c']]);
});

it('tells comments, strings and what is interpolated apart', () => {
  expect(look('a.py', 'x = 1  # §fare').token.kind).toBe('comment');
  expect(look('a.py', 'x = f"§fare {y}"').token.kind).toBe('string');
  expect(look('a.py', 'x = f"a {§fare}"').token.kind).toBe('identifier');
  expect(look('a.yml', 'a: 1 # §fare\nb: 2').token.kind).toBe('comment');
});

it.each([
  ['a.yml', 'tables:\n  - name: trips\n    fields:\n      - name: id\n      - name: §fare\n        type: int\n'],
  ['a.json', '\uFEFF{"tables": [{"name": "trips", "fields": [{"name": "id"}, {"name": "§fare", "type": "int"}]}]}'],
])('names the mappings of %s by their `name`', (path, text) => {
  const { chain, units, outline } = look(path, text);
  expect(chain).toEqual(['record', 'list tables', 'record trips', 'list fields', 'record fare']);
  expect(units.at(-2)?.scope.entries.map(({ name }) => name)).toEqual(['id', 'fare']);
  expect(outline.declarations().map(({ name }) => name)).toEqual(['trips', 'id', 'fare']);
  expect(outline.errors()).toEqual([]);
});

it.each([
  ['a.py', 'x = {"a": 1, "b": ""}', 'x = {"a": 1 "b": ""}'],
  ['A.java', 'class A { int a; String b = ""; }', 'class A { int a String b = ""; }'],
  ['a.go', 'package a\nvar x = f(``, 1)\n', 'package a\nvar x = f(``, 1\n'],
  ['a.rs', 'struct A { a: i32, b: i32 }', 'struct A { a: i32 b: i32 }'],
  ['a.jsonl', '{"a": 1}\n{"a": 2}\n', '{"a": 1}\n{"a": 2,}\n'],
  ['a.yml', 'a: 1\nb: 2\n', 'a: 1\na: 2\n'],
])('finds a syntax error in %s', (path, sound, broken) => {
  expect(parseOutline(path, sound)?.errors()).toEqual([]);
  expect(parseOutline(path, broken)?.errors()).not.toEqual([]);
});

it('has nothing to say of a format with no parser, or of data that is nested too deep', () => {
  expect(parseOutline('a.thrift', 'struct A {}')).toBeUndefined();
  expect(parseOutline('a.json', '['.repeat(100_000))).toBeUndefined();
});

it('looks at every element of a long list in time that grows with its length', () => {
  const text = `x = [${'"fare", '.repeat(20_000)}]`;
  const outline = parseOutline('long.py', text);
  const started = performance.now();
  for (const { index } of text.matchAll(/fare/g)) outline?.at(index);
  expect(performance.now() - started).toBeLessThan(20_000);
});
