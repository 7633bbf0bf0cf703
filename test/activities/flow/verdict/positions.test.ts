import { describe, expect, it } from 'vitest';
import { buildFlow } from '../../../../activities/flow/index.js';
import { judge } from '../../../../activities/flow/verdict/index.js';

const flowOf = (path, text) =>
  buildFlow([
    {
      name: 'repo',
      paths: [path],
      programs: [path],
      read: async (paths) => paths.map(() => ({ repo: 'repo', path, id: text, text })),
    },
  ]);

/** The verdict's failures. Each case is one text, in which `«...»` is what the change added. */
async function check(path, text) {
  const [base, change] = [
    await flowOf(path, text.replace(/«[^»]*»/g, '')),
    await flowOf(path, text.replace(/[«»]/g, '')),
  ];
  return judge(base, change, { mayGain: () => true }).failures.map(({ message }) => message);
}

const saying = (...parts) => parts.map((part) => expect.stringContaining(part));

describe('INSERT', () => {
  const TOO_FEW = saying('fewer values');

  it.each([
    ['insert into t (a«, b») values (1«, f(2, 3)»)', []],
    ['insert into t (a«, b»)\nwith c as (select 1, 2) select a from c', TOO_FEW],
    ['insert into t (a«, b») select * from s', []],
    ['insert into t (a«, b») select {{ columns() }} from s', []],
    ['merge into t using s on x when not matched then insert (a«, b») values (s.a)', TOO_FEW],
  ])('%s', async (text, expected) => expect(await check('load.sql', text)).toEqual(expected));

  it.each([
    ['load.py', 'run(\n"INSERT INTO t (a«, b») "\n"VALUES (?)")', TOO_FEW],
    ['load.py', 'run("""INSERT INTO t (a, b«, c») VALUES (%s, %s)""")', TOO_FEW],
    ['load.go', 'db.Exec(`INSERT INTO t (a«, b») VALUES ($1)`, a)', TOO_FEW],
    ['load.ts', 'run("INSERT INTO t (a«, b») VALUES ($1«, $2»)")', []],
  ])('in %s: %s', async (path, text, expected) => expect(await check(path, text)).toEqual(expected));
});

describe('UNION', () => {
  const UNEVEN = saying('different numbers of columns');

  it.each([
    ['select a«, b» from x\nunion all\nselect a«, null as b,» from y', []],
    ['select a«, b» from x\nunion all\nselect a from y', UNEVEN],
    ['(select a«, b» from x)\nunion all\n(select a from y)', UNEVEN],
    ['select a«, b», c from x\nunion\nselect a, c«, b» from y', saying('c is no longer made as it was')],
    ['with x as (select a«, b» from s), y as (select a from t)\nselect * from x union all select * from y', UNEVEN],
    ['select a«, b» from x union all by name select a from y', []],
    ['select a«, b» from x union all select * from y', []],
    ['select a«, b» from x union all select a {% if z %}, b{% endif %} from y', []],
    ['select a«, struct<p int, q int>(1, 2)» from x union all select a«, null» from y', []],
  ])('%s', async (text, expected) => expect(await check('all.sql', text)).toEqual(expected));
});

describe('GROUP BY', () => {
  it.each([
    ['select a«, b», count(*) from t group by 1«, 2»', []],
    ['select a«, t.b as c», count(*) from t group by a«, c»', []],
    ["select a, count(*)«, max(b) as b, 'x' as c, 0xff as d» from t group by 1", []],
    ['select a«, b», count(*) from t group by a', saying('b is neither grouped')],
    ['select «lower(b) as b, »upper(a) as a, count(*) from t group by 1', saying('a is neither grouped')],
    ['select a, count(*)«, b» from t group by 1«, 2»', saying('names an aggregate', 'b is neither grouped')],
    ['select a«, b», count(*) from t group by all', []],
    ['select a, loose«, b», count(*) from t group by a', saying('b is neither grouped')],
  ])('%s', async (text, expected) => expect(await check('daily.sql', text)).toEqual(expected));
});
