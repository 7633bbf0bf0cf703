import { describe, expect, it } from 'vitest';
import { lines, readProject } from './project.js';

it("declares a seed's columns by its header", async () => {
  const { summary, paths } = await readProject({ 'seeds/books.csv': 'id_2,"a,b",id\n1,2,3\n' });
  expect(summary).toEqual(["books declares in the seed's header: id_2 a,b id"]);
  expect(paths).toEqual(['seeds/books.csv']);
});

it.each([
  ['id,title\n1,é😀\n\n2,b\n', undefined, 'id,title,shelf\n1,é😀,\n\n2,b,\n'],
  ['id,title\r\n1,"a\r\nb"\r\n2,c', 'x,"y"', 'id,title,shelf\r\n1,"a\r\nb","x,""y"""\r\n2,c,"x,""y"""'],
  ['"id","title"\n', 0, '"id","title","shelf"\n'],
  ['ID\n1\n', false, 'ID,SHELF\n1,false\n'],
])('appends a column to %j', async (before, value, after) => {
  const { add } = await readProject({ 'seeds/books.csv': before });
  expect(add('id', { default: value })).toEqual({ 'seeds/books.csv': after });
});

it.each(['id,title\n1\n', 'id,title\n1,"open\n'])('refuses to append to %j', async (text) => {
  expect((await readProject({ 'seeds/books.csv': text })).add('id')).toEqual({
    refusal: expect.stringContaining('CSV'),
  });
});

it('does not know the columns of an empty seed', async () => {
  expect((await readProject({ 'seeds/books.csv': '' })).unknowns).toMatchObject([{ cause: 'the seed has no header' }]);
});

it("takes the delimiter and the types from the project's folders and from properties", async () => {
  const project = (...types: string[]) =>
    lines(
      'name: library',
      'seeds:',
      '  library:',
      '    stock:',
      '      +delimiter: ";"',
      '      +column_types:',
      ...types.map((type) => `        ${type}`),
    );
  const { add, summary } = await readProject({
    'dbt_project.yml': project('id: varchar(8)', 'other: date'),
    'seeds/stock/books.csv': 'id;title\n1;a,b\n',
    's.yml': 'seeds: [{name: books, config: {column_types: {title: text}}}]',
  });
  expect(summary.slice(1)).toEqual(['books describes in column_types: title', 'books describes in column_types: id']);
  expect(add('id')).toEqual({
    'dbt_project.yml': project('id: varchar(8)', 'shelf: varchar(8)', 'other: date'),
    'seeds/stock/books.csv': 'id;title;shelf\n1;a,b;\n',
  });
  expect(add('title', { type: 'decimal' })).toMatchObject({
    's.yml': expect.stringContaining('{title: text, shelf: "decimal(38, 9)"}'),
  });
});

it('refuses aliased types only if another seed has them too', async () => {
  const files = {
    'dbt_project.yml': 'name: library\nseeds: {library: {a: &t {+column_types: {id: int}}, b: *t}}',
    'seeds/a.csv': 'id\n',
  };
  expect((await readProject(files)).add('id')).toMatchObject({
    'dbt_project.yml': expect.stringContaining('{id: int, shelf: int}'),
  });
  expect((await readProject({ ...files, 'seeds/b.csv': 'id\n' })).add('id')).toEqual({
    refusal: expect.stringContaining('anchor'),
  });
});

describe('a new column whose cells do not show its type', () => {
  const BOOKS = { 'seeds/books.csv': 'id,title,price,note\n1,a,1.5,\n' };
  const entry = (...rest: string[]) => lines('seeds:', '  - name: books', ...rest);
  const typed = (type: string) => entry('    config:', '      column_types:', `        shelf: ${type}`);
  const adding = async (files, like, column, statedDialects = ['duckdb']) =>
    (await readProject({ ...BOOKS, ...files }, { statedDialects })).add(like, column);

  it.each([
    ['id', { type: 'string' }, 'varchar'],
    ['title', {}, 'varchar'],
    ['price', {}, 'double'],
    ['title', { type: 'string', default: '007' }, 'varchar'],
    ['id', { type: 'decimal', default: 0 }, 'decimal(38, 9)'],
    ['id', { type: 'int64' }, 'bigint'],
  ])("is declared in the seed's entry: like %s, %j", async (like, column, type) => {
    expect((await adding({ 's.yml': entry() }, like, column))['s.yml']).toBe(typed(type));
  });

  it.each([
    ['id', {}, ['duckdb']],
    ['note', {}, ['duckdb']],
    ['title', { default: 'web' }, ['duckdb']],
    ['title', { type: 'json' }, ['duckdb']],
    ['title', {}, []],
    ['title', {}, ['postgresql', 'bigquery']],
  ])('is not declared without need or on a guess: like %s, %j, in %j', async (like, column, dialects) => {
    expect(Object.keys(await adding({ 's.yml': entry() }, like, column, dialects))).toEqual(['seeds/books.csv']);
  });

  it("is declared apart from the entry's columns, which gain it too", async () => {
    const columns = lines('    columns:', '      - name: title');
    expect((await adding({ 's.yml': entry() + columns }, 'title', {}))['s.yml']).toBe(
      `${typed('varchar')}${columns}      - name: shelf\n`,
    );
  });

  it("joins the seed's own column_types, and not its folder's", async () => {
    const project = (seeds: string) => ({ 'dbt_project.yml': `name: library\nseeds: {library: ${seeds}}` });
    const own = { ...project('{books: {+column_types: {id: int}}}'), 's.yml': entry() };
    expect(await adding(own, 'title', {})).toEqual({
      ...project('{books: {+column_types: {id: int, shelf: varchar}}}'),
      'seeds/books.csv': expect.any(String),
    });
    for (const seeds of ['{+column_types: {id: int}}', '{books: &t {+column_types: {id: int}}, other: *t}'])
      expect(Object.keys(await adding(project(seeds), 'title', {}))).toEqual(['seeds/books.csv']);
  });
});
