import { expect, test } from 'vitest';
import { giveWay } from './giving-way.js';

const message = (...lines) => `syntax = "proto3";\nmessage P {\n${lines.join('\n')}\n}\n`;
const revision = (id, parent) =>
  `"""Revision ID: ${id}\n"""\nrevision = "${id}"\ndown_revision = "${parent}"\nSIZE = 3\n`;

test('fields keep their order, and pass over what is reserved', async () => {
  const old = ['bool a = 1;', 'reserved 4 to 5;'];
  const { files } = await giveWay(
    { 'p.proto': message(...old) },
    { 'p.proto': message(...old, 'bool b = 2;', 'bool c = 3;') },
    ['2'],
  );
  expect(files['p.proto']).toBe(message(...old, 'bool b = 3;', 'bool c = 6;'));
});

test('copies of a message take one number, which is free in both', async () => {
  const [one, other] = [['bool a = 1;'], ['bool a = 1;', 'reserved 3;']];
  const { moves } = await giveWay(
    { 'one/p.proto': message(...one), 'other/p.proto': message(...other) },
    { 'one/p.proto': message(...one, 'bool b = 2;'), 'other/p.proto': message(...other, 'bool b = 2;') },
  );
  expect(moves).toEqual([
    ['2', '4'],
    ['2', '4'],
  ]);
});

test('a number that no neighbour holds stays', async () => {
  const { moves } = await giveWay({ 'p.proto': message() }, { 'p.proto': message('bool b = 2;') }, ['3']);
  expect(moves).toEqual([]);
});

test("migrations keep their order, after the neighbours' highest", async () => {
  const before = { 'migrations/08_make.sql': '' };
  const { files } = await giveWay(before, { 'migrations/09_a.sql': 'a', 'migrations/10_b.sql': 'b' }, ['11']);
  expect(files).toEqual({ ...before, 'migrations/12_a.sql': 'a', 'migrations/13_b.sql': 'b' });
});

test("counted revisions of Alembic are raised along their chain, which still starts at the base's head", async () => {
  const before = { 'versions/2_make.py': revision(2, 1) };
  const edits = { 'versions/3_a.py': revision(3, 2), 'versions/4_b.py': revision(4, 3) };
  const { files } = await giveWay(before, edits, ['3']);
  expect(files).toEqual({ ...before, 'versions/4_a.py': revision(4, 2), 'versions/5_b.py': revision(5, 4) });
});

test('a hashed revision that a neighbour has too gets another, and the count before it is raised', async () => {
  const before = { 'versions/02_aaa_make.py': revision('aaa', 'first') };
  const { files, moves } = await giveWay(before, { 'versions/03_a1b2c3_add.py': revision('a1b2c3', 'aaa') });
  const id = Object.fromEntries(moves).a1b2c3;
  expect(id).toMatch(/^[\da-f]{12}$/);
  expect(files).toEqual({ ...before, [`versions/04_${id}_add.py`]: revision(id, 'aaa') });
});
