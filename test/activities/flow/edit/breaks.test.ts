import { describe, expect, it } from 'vitest';
import { draftColumns } from '../../../../activities/columns/draft.js';
import { stateVerdict } from '../../../../activities/columns/evidence.js';
import { judge } from '../../../../activities/flow/verdict/index.js';
import { expectDraft, flowOf, goalFinder, judgeField, unmark } from '../../../support/flow.js';

const TABLES = {
  'parcels.sql': 'create table parcels (id int, ship_code text«, gift_note text», weight int);',
  'letters.sql': 'create table letters (id int, stamp text, grams int);',
};
const view = (name, sql) => ({ [`${name}.sql`]: `create view ${name} as ${sql};` });
const LISTED = view('listed', 'select id, ship_code, weight from parcels');
const UNION = view('post', 'select * from listed union all select * from letters');

describe('a field that * would take into a query that it breaks', () => {
  it('stops at the last edit before it, and goes on along the other ways', () =>
    expectDraft(
      { ...TABLES, ...LISTED, ...UNION, ...view('labels', 'select ship_code«, gift_note» from parcels') },
      {},
      [/^listed cannot have gift_note yet, since \* would take it on and break post\b/, /cannot be given a null/],
    ));

  it('stops above the models that only pass it on', () =>
    expectDraft(
      {
        ...TABLES,
        ...LISTED,
        ...view('passing', 'select * from listed'),
        ...view('post', 'select * from passing union all select * from letters'),
      },
      {},
      [/^listed cannot have gift_note yet/, /passing takes ship_code from listed/, /cannot be given a null/],
    ));

  it('stops where it would not even come out of that query', () =>
    expectDraft(
      {
        ...TABLES,
        ...LISTED,
        ...view('post', 'with u as (select * from listed union all select * from letters) select id from u'),
      },
      {},
      [/^listed cannot have gift_note yet/, /cannot be given a null/],
    ));

  it('stops where the arms would stay equally wide, and mix their columns up', () =>
    expectDraft(
      {
        ...TABLES,
        ...view('early', 'select ship_code, id, weight from parcels'),
        ...view('late', 'select id, weight, ship_code from parcels'),
        ...view('post', 'select * from early union all select * from late'),
      },
      {},
      [/cannot have gift_note yet/, /cannot have gift_note yet/, /goes by position/],
    ));

  it('is drafted all the same for a specialist, who has then only that query to mend', async () => {
    const { before } = unmark({ ...TABLES, ...LISTED, ...UNION });
    const base = await flowOf(before);
    const { texts } = await draftColumns({
      base,
      hasSpecialist: true,
      buildGoal: goalFinder(base, {}),
      flowWith: (changed) =>
        flowOf({ ...before, ...Object.fromEntries([...changed].map(([key, text]) => [key.slice(2), text])) }),
      whyLocked: async () => undefined,
    });
    expect([...texts.keys()]).toEqual(['r/parcels.sql', 'r/listed.sql']);
  });
});

describe('the first line of the evidence says what failed', () => {
  it.each([
    [
      'select *, 1 as n from parcels union all select *, 2 from letters',
      /^gift_note arrives in \d of 2 tables and models; the change breaks post; other columns changed in post\.$/,
    ],
    ['select ship_code«, gift_note, weight» from parcels', /2 of 2 .*; a column that was not asked for is in post\.$/],
  ])('for %s', async (sql, text) => {
    const { before, after } = unmark({ ...TABLES, ...view('post', sql) });
    const [head] = stateVerdict(await flowOf(after), await judgeField(before, after));
    expect(head).toMatchObject({ outcome: 'failed', text: expect.stringMatching(text) });
  });

  it('for a column that was to go', async () => {
    const flow = await flowOf(unmark(TABLES).before);
    const removes = [{ relation: flow.relations.find(({ name }) => name === 'parcels').id, name: 'weight' }];
    const [head] = stateVerdict(flow, judge(flow, flow, { removes }));
    expect(head.text).toBe('The change is not complete in parcels; no other column changed.');
  });
});
