import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadSqlParser, parseSql } from '../../../activities/flow/sql/parser.js';
import { WAREHOUSES } from '../../../activities/warehouses/dialects/index.js';
import { SCALARS } from '../../../activities/warehouses/warehouse.js';
import { SQL_DIALECTS } from '../../../contracts/workspace.js';

const without = { default: 'INT', notNull: 'INT' };
const column = (name) => ({ name, written: name, definition: 'INT', type: 'INT', others: '', without });
const [id, tip] = [column('id'), column('tip')];
const table = { written: 't', target: 't', head: 'CREATE TABLE', constraints: [], tail: '', indexes: [] };
const change = {
  old: { ...table, columns: [id] },
  table: { ...table, columns: [id, tip] },
  added: [tip],
  kept: [[id, id]],
  dropped: [],
};
const view = { kind: 'view', written: 'v', head: 'CREATE VIEW v AS ', text: 'CREATE VIEW v AS SELECT 1', sources: [] };

it('has each warehouse in its folder, in the list, in the contract and in the published schema', () => {
  const names = SQL_DIALECTS.toSorted();
  expect(readdirSync('activities/warehouses/dialects').sort()).toEqual(
    [...names, 'index'].map((name) => `${name}.ts`).sort(),
  );
  expect(Object.keys(WAREHOUSES).sort()).toEqual(names);
  expect(readFileSync('schemas/workspace.json', 'utf8').replace(/\s/g, '')).toContain(JSON.stringify(SQL_DIALECTS));
  expect(new Set(Object.values(WAREHOUSES).map(({ ddl }) => ddl.name)).size).toBe(names.length);
});

describe.each(Object.entries(WAREHOUSES))('%s', (name, { types, quotes, ddl }) => {
  it('has a word for each type, which the parser reads in its dialect', async () => {
    await loadSqlParser();
    expect(types.split('|')).toHaveLength(SCALARS.length);
    const columns = types
      .split('|')
      .flatMap((type, at) => (type === '-' ? [] : `${quotes[0]}c${at}${quotes[1]} ${type}`));
    expect(parseSql(`CREATE TABLE t (${columns.join(', ')})`, name)).toMatchObject({ dialect: name });
  });

  it('has a command, or says what to do, for each change', () => {
    expect(ddl.add(tip, change).sql.join()).toMatch(/^ALTER TABLE t ADD .*tip INT/);
    const answers = [
      ddl.rename(id, tip, change),
      ddl.retype(id, { ...id, type: 'BIGINT' }, change),
      ddl.setDefault({ ...id, default: '1' }, change),
      ddl.drop(id, change),
      ddl.copy(id, tip, change.table),
      ddl.replaceView(view) ?? ddl.createView(view),
    ];
    expect(answers.filter(({ sql, note }) => !sql && !note)).toEqual([]);
  });

  it('is in the manual', () => expect(readFileSync('docs/flow.md', 'utf8')).toContain(`\`${name}\``));
});
