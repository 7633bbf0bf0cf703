import { describe, expect, it } from 'vitest';
import { stateVerdict } from '../../../../activities/columns/evidence.js';
import { type Files, flowOf, judgeChange, judgeField, listObjections, unmark } from '../../../support/flow.js';

const TABLES = {
  'parcels.sql': 'create table parcels (id int primary key, depot int, ship_code text«, gift_note text»);',
  'depots.sql': 'create table depots (depot int, city text, gift_note text);',
};

const view = (sql: string) => ({ ...TABLES, 'post.sql': `create view post as ${sql};` });

function judgeMarked(marked: Files, entity?: string) {
  const { before, after } = unmark(marked);
  return judgeField(before, after, { entity });
}

describe('the verdict on a new field', () => {
  it('fails where a template lists every column but the precedent', async () => {
    const verdict = await judgeMarked({
      'dbt_project.yml': 'name: depot\n',
      'models/parcels.sql': 'select id, ship_code«, gift_note» from raw.boxes',
      'models/post.sql': `select 1 as n
        {% for column in adapter.get_columns_in_relation(ref('parcels')) if column.name != 'ship_code' %}, {{ column.name }}{% endfor %}
        from {{ ref('parcels') }}`,
    });
    expect(listObjections(verdict)).toEqual([expect.stringContaining('post gained gift_note')]);
  });

  it.each([
    ['a hop is left out', 'select id, ship_code from parcels', /does not arrive in post/],
    ['a null stands for it', 'select ship_code«, null as gift_note» from parcels', /does not arrive in post/],
    [
      'the precedent stands for it',
      'select ship_code«, ship_code as gift_note» from parcels',
      /does not arrive in post/,
    ],
    [
      "another table's stands for it",
      'select ship_code«, d.gift_note» from parcels join depots d using (depot)',
      /does not arrive in post/,
    ],
    [
      'it is ambiguous',
      'select ship_code«, gift_note» from parcels join depots using (depot)',
      /gift_note is ambiguous/,
    ],
    [
      'it makes an old name ambiguous',
      'select gift_note as motto from parcels join depots using (depot)',
      /gift_note is ambiguous/,
    ],
    [
      'it comes from the wrong side of a self-join',
      'select a.ship_code«, b.gift_note» from parcels a join parcels b on b.id = a.id + 1',
      /does not come from the same rows/,
    ],
    [
      'one arm has a null for it',
      'select ship_code«, gift_note» from parcels union all select ship_code«, null» from parcels',
      /does not come from the same rows/,
    ],
    [
      'one arm has it out of order',
      'select ship_code«, gift_note» from parcels union all select «null, »city from depots',
      /post.ship_code is no longer made as it was/,
    ],
    [
      'one arm lacks it',
      'select * from parcels union all select 1, depot, city from depots',
      /different numbers of columns/,
    ],
    [
      'a star after IN takes it along',
      'select city from depots where (depot, depot, city) in (select * from parcels)',
      /a subquery after IN gives 4 columns, not 3/,
    ],
    ['it shifts an ordinal', 'select ship_code«, gift_note», id from parcels order by 2', /position in ORDER BY/],
    ['it passes a star that stops the precedent', 'select * exclude (ship_code) from parcels', /post gained gift_note/],
    ['it goes where the precedent does not', 'select id«, gift_note» from parcels', /post gained gift_note/],
    [
      'an old column changes',
      'select id« + 1 as id», ship_code«, gift_note» from parcels',
      /post.id is no longer made/,
    ],
    [
      'an old column changes sides',
      'select ‹a›«b».depot from parcels a join parcels b on b.id = a.id + 1',
      /post.depot is no longer made/,
    ],
    ['an old column goes', 'select ‹id, ›ship_code«, gift_note» from parcels', /post.id is gone/],
    ['a query no longer parses', 'select ship_code«, (gift_note» from parcels', /does not parse/],
  ])('fails where %s', async (_, sql, message) => {
    const { failures } = await judgeMarked(view(sql));
    expect(failures.map((each) => each.message)).toContainEqual(expect.stringMatching(message));
  });

  it.each<[string, Files, RegExp]>([
    [
      'a constant',
      { 'parcels.sql': "create view parcels as select ship_code«, '' as gift_note» from inbox;" },
      /is a constant/,
    ],
    [
      'the precedent',
      { 'parcels.sql': 'create view parcels as select ship_code«, ship_code as gift_note» from inbox;' },
      /only a copy/,
    ],
    [
      'a null in one arm',
      {
        'parcels.sql':
          'create view parcels as select ship_code«, gift_note» from a union all select ship_code«, null» from b;',
      },
      /is a constant/,
    ],
    [
      'nothing, by a writer that fills the precedent',
      { ...TABLES, 'load.sql': 'insert into parcels (id, ship_code) select id, ship_code from inbox;' },
      /does not arrive in parcels/,
    ],
  ])('fails where the entity is given %s', async (_, files, message) => {
    const { failures } = await judgeMarked(files);
    expect(failures.map((each) => each.message)).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    ['splits groups', 'select ship_code«, gift_note», count(*) as n from parcels group by all', 'grain'],
    ['splits distinct rows', 'select distinct ship_code«, gift_note» from parcels', 'grain'],
    [
      'splits the rows of a union',
      'select ship_code«, gift_note» from parcels union select city«, null» from depots',
      'grain',
    ],
    ['comes with a filter', 'select ship_code«, gift_note» from parcels« where gift_note is not null»', 'rows'],
    [
      'comes by a join back to the entity',
      'with c as (select id, ship_code from parcels) select c.ship_code«, p.gift_note» from c« join parcels p on p.id = c.id»',
      'rows',
    ],
  ])('asks for a judgement where it %s', async (_, sql, rule) => {
    const { failures, judgements } = await judgeMarked(view(sql));
    expect([failures, judgements.map((each) => each.rule)]).toEqual([[], [rule]]);
  });

  it.each([
    ['stands elsewhere in the list', 'select «gift_note, »id, ship_code from parcels'],
    ['is cleaned on its way', 'select ship_code«, trim(gift_note) as gift_note» from parcels'],
    [
      'comes with a query that is written anew',
      '‹select ship_code from parcels›«with c as (select * from parcels) select c.ship_code, c.gift_note from c»',
    ],
    [
      'is not among what IN compares',
      'select city from depots where (depot, city) in (select id, ship_code from parcels)',
    ],
    ['leaves an old fault as it was', 'select nosuch, ship_code«, gift_note» from parcels'],
  ])('passes where it %s', async (_, sql) => {
    expect(listObjections(await judgeMarked(view(sql)))).toEqual([]);
  });

  it('fails where one branch of a template lacks it', async () => {
    const { failures } = await judgeMarked({
      'dbt_project.yml': 'name: post',
      'models/parcels.sql':
        "select {% if target.name == 'prod' %}ship_code«, gift_note»{% else %}null as ship_code{% endif %} from inbox",
    });
    expect(failures.map(({ message }) => message)).toEqual([expect.stringMatching(/missing from one branch/)]);
  });

  it('fails where only some rows of an insert have it', async () => {
    const load = "insert into parcels (id, ship_code«, gift_note») values (1, 'a'«, 'b'»), (2, 'c');";
    const { failures } = await judgeMarked({ ...TABLES, 'load.sql': load });
    expect(failures[0].message).toMatch(/different numbers of columns/);
  });

  it('passes where a new file updates the table too', async () => {
    const { before, after } = unmark(view('select id, ship_code«, gift_note» from parcels'));
    const filled = { ...after, 'a_backfill.sql': "update parcels set gift_note = '' where id > 0;" };
    const objections = listObjections(await judgeField(before, filled, {}));
    expect(objections.filter((message) => message.includes('post'))).toEqual([]);
  });

  it('passes where it is born of another column', async () => {
    const files = { 'parcels.sql': 'create view parcels as select ship_code«, upper(note) as gift_note» from inbox;' };
    expect(listObjections(await judgeMarked(files))).toEqual([]);
  });

  it.each([
    [
      'select ship_code«, gift_note» from parcels',
      ['passed: gift_note arrives in 2 of 2 tables and models; no other column changed.'],
    ],
    [
      'select ship_code from parcels',
      [
        'failed: gift_note arrives in 1 of 2 tables and models; no other column changed.',
        'failed: gift_note does not arrive in post as ship_code does (r/post.sql:1).',
      ],
    ],
    [
      'select distinct ship_code«, gift_note» from parcels',
      [
        'passed: gift_note arrives in 2 of 2 tables and models; no other column changed.',
        'unknown: Left to judgement: post groups by other columns than it did, so its rows may split or merge (r/post.sql:1).',
      ],
    ],
  ])('is stated in sentences for %s', async (sql, sentences) => {
    const evidence = stateVerdict(await flowOf(unmark(view(sql)).after), await judgeMarked(view(sql)));
    expect(evidence.map(({ outcome, text }) => `${outcome}: ${text}`)).toEqual(sentences);
  });
});

describe('the verdict on a removal', () => {
  const { before, after } = unmark({
    'parcels.sql': 'create table parcels (id int‹, ship_code text›);',
    'post.sql': 'create view post as select id, ship_code from parcels;',
  });
  const allowed = { mayDrop: () => true, mayChange: () => true };

  it('fails for a reader that still names the column', async () => {
    const { failures } = await judgeChange(before, after, allowed);
    expect(failures.map(({ message }) => message)).toEqual(['In post, ship_code is no column there.']);
  });

  it('fails while the column is still there', async () => {
    const parcels = (await flowOf(before)).relations.filter(({ name }) => name === 'parcels');
    const removes = parcels.map(({ id }) => ({ relation: id, name: 'ship_code' }));
    const { failures } = await judgeChange(before, before, { ...allowed, removes });
    expect(failures.map(({ message }) => message)).toEqual(['parcels still has ship_code.']);
  });
});

it('takes a name among the spread members of a value for one of them, not for a column that is missing', async () => {
  const sql =
    'with s as (select id, (select as struct ship_code«, gift_note» from unnest([1])).* from parcels) select ship_code«, gift_note» from s';
  expect(listObjections(await judgeMarked(view(sql))).join('\n')).not.toContain('no column there');
});
