import { expect, test } from 'vitest';
import { expectArrival, expectRemoval, expectRename } from '../../bench/quality/faults.mjs';
import { findObstacles, judgeChange, judgeImpact, judgeReview } from '../../bench/quality/judge.mjs';
import { makeProject } from '../../bench/quality/project.mjs';
import { makeRandom } from '../../bench/quality/random.mjs';
import { makeCases } from '../../bench/quality/requests.mjs';
import { withWarehouse } from '../../bench/quality/warehouse.mjs';
import { scratch } from '../support/repos.js';

const [STAGING, MART, BUSY] = ['models/stg_loans.sql', 'models/loans.sql', 'models/busy.sql'];
const loans = (staged, passed, rest = '') => ({
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  [STAGING]: `select id, ${staged} from raw.loans`,
  [MART]: `select id, ${passed} from {{ ref('stg_loans') }} ${rest}`,
  [BUSY]: "select count(*) as n from {{ ref('loans') }} where days > 1.5",
});
const [id, branch, days, shelf] = [
  { name: 'id', type: 'key', values: [1, 2, 3] },
  { name: 'branch', type: 'text', values: ['north', 'north', 'south'] },
  { name: 'days', type: 'number', values: [1, 2, 3] },
  { name: 'shelf', type: 'text', values: ['a', 'b', 'c'] },
];
const SOURCES = [{ name: 'loans', columns: [id, branch, days, shelf] }];

const SUCCESS = { status: 'succeeded', sites: [], repos: [{}] };
const leaves = (path, status = 'needs-attention', repos = [{}]) => ({
  status,
  repos,
  sites: [{ path, outcome: 'open' }],
});

test("the benchmark's judge tells right from honest and wrong, by what dbt builds", () =>
  withWarehouse(scratch(), async (build) => {
    const base = await build(loans('branch, days', 'branch, days'), SOURCES, ['branch', 'days']);
    const truth = base.truths.branch;
    const branchWith = (...lists) => build(loans(...lists), SOURCES);
    const mark = (result, built, wanted) => judgeChange({ result, base, built, truth, expect: wanted }).mark;

    const arrival = expectArrival({ base, truth, precedent: branch, field: shelf });
    const all = 'branch, days, shelf';
    const halfWay = await branchWith(all, 'branch, days');
    expect(mark(SUCCESS, await branchWith(all, all), arrival)).toBe('right');
    expect(mark(SUCCESS, halfWay, arrival)).toBe('wrong');
    expect(mark(leaves(MART), halfWay, arrival)).toBe('honest');
    expect(mark(leaves(BUSY), halfWay, arrival)).toBe('wrong');
    expect(mark(SUCCESS, await branchWith(all, 'branch, days, branch as shelf'), arrival)).toBe('wrong');
    expect(mark(SUCCESS, await branchWith(all, all, 'where id > 1'), arrival)).toBe('wrong');

    const rename = expectRename({ truth, from: 'branch', to: 'site' });
    const broken = await branchWith('branch as site, days', 'branch, days');
    expect(mark(SUCCESS, await branchWith('branch as site, days', 'site, days'), rename)).toBe('right');
    expect(mark(SUCCESS, broken, rename)).toBe('wrong');

    const removed = await branchWith('days', 'days');
    expect(mark(SUCCESS, removed, expectRemoval(truth))).toBe('right');
    const refuse = (truth) =>
      judgeChange({
        result: leaves(BUSY, 'blocked', []),
        ...{ base, built: base, truth, expect: expectRemoval(truth), obstacles: findObstacles(truth) },
      }).mark;
    expect([refuse(base.truths.days), refuse(truth)]).toEqual(['right', 'wrong']);

    const copy = { relation: 'loans', column: 'days', edge: 'copies' };
    const report = (...impact) => judgeImpact({ result: { impact }, base, truth: base.truths.days }).mark;
    expect(report(copy, { path: BUSY, edge: 'logic' })).toBe('right');
    expect(report(copy, { path: BUSY, edge: 'unknown' })).toBe('honest');
    expect(report(copy)).toBe('wrong');
    expect(report(copy, { path: BUSY, edge: 'logic' }, { ...copy, column: 'branch' })).toBe('wrong');

    const review = (outcome, built) =>
      judgeReview({ result: { comparison: { outcome, breaks: [{ path: MART }], unseen: [] } }, base, built }).mark;
    expect([review('breaks', broken), review('passed', halfWay)]).toEqual(['right', 'right']);
    expect([review('passed', broken), review('breaks', halfWay)]).toEqual(['wrong', 'wrong']);
  }));

test('a product that does nothing is never right, whatever it claims', () =>
  withWarehouse(scratch(), async (build) => {
    for (const seed of [1, 2])
      for (const { kind, judge } of await makeCases(makeProject(seed), makeRandom(seed), build))
        for (const status of ['succeeded', 'exists', 'blocked', 'needs-attention'])
          expect((await judge({ status, sites: [], repos: [], impact: [] })).mark, `${kind} ${status}`).toBe('wrong');
  }));
