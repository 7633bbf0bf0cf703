import { expect, it } from 'vitest';
import { judge } from '../../../../activities/flow/verdict/index.js';
import { flowOf, goalFinder, listImpact, unmark } from '../../../support/flow.js';

const PARCELS = { 'parcels.sql': 'create view parcels as select id, ship_code«, gift_note» from raw.boxes;' };

it('no column seems changed behind a query that does not parse, and has the name of its own reader as a word', async () => {
  const { before, after } = unmark({
    ...PARCELS,
    'odd.sql': 'create view odd as select id, ship_code, post from parcels what ever );',
    'mid.sql': 'create view mid as select id, ship_code from odd;',
    'post.sql': 'create view post as select * from mid union all by name select * from parcels;',
  });
  // A flow resolves a query when a question reaches it, and the two flows are asked different questions.
  for (const first of ['odd', 'mid', 'post']) {
    const [base, change] = [await flowOf(before), await flowOf(after)];
    for (const relation of change.relations.filter(({ name }) => name === first)) change.resolve(relation);
    for (const relation of base.relations.filter(({ name }) => name === 'post')) base.resolve(relation);
    const { failures, judgements } = judge(base, change, { adds: goalFinder(base, {})(change) });
    expect([...failures, ...judgements], first).toEqual([]);
  }
});

it('a query that picks columns by a pattern is not said to have a syntax error', async () => {
  const { before, after } = unmark({
    ...PARCELS,
    'post.sql': "create view post as select ‹id›«columns('^ship')» from parcels;",
  });
  expect(await listImpact(after)).toEqual([
    'post.ship_code unknown post.sql:1 it picks columns by a pattern or a position',
  ]);
  const { failures } = judge(await flowOf(before), await flowOf(after), { mayGain: () => true });
  expect(failures.map(({ message }) => message)).toEqual([
    'The flow can no longer read post: it picks columns by a pattern or a position.',
  ]);
});
