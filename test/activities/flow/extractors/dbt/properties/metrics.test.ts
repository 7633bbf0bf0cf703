import { parse } from '@polyglot-sql/sdk';
import { expect, it } from 'vitest';
import { readProject } from './project.js';

const LAYER = `
semantic_models:
  - name: lending
    model: ref('loans')
    defaults: {agg_time_dimension: lent}
    entities: [{name: loan, type: primary, expr: id}, {name: reader, type: foreign}]
    dimensions: [{name: lent, type: time}]
    measures: [{name: fees, agg: sum, expr: fee + fine}, {name: loans, agg: sum, expr: 1, create_metric: true}]
  - name: people
    model: ref('readers')
    entities: [{name: reader, type: primary}]
    dimensions: [{name: town, type: categorical}]
metrics:
  - name: local_fees
    type_params: {measure: {name: fees, filter: "{{ TimeDimension('metric_time', 'day') }} > '2020-01-01'"}}
    filter: |
      {{ Dimension('loan__reader__town') }} = 'Ely'
  - {name: share, type: ratio, type_params: {numerator: local_fees, denominator: {name: loans}}}
  - {name: growth, type: derived, type_params: {expr: loans - earlier, metrics: [loans, {name: loans, alias: earlier}]}}
  - {name: so_far, type: cumulative, type_params: {measure: fees}}
  - {name: fined, type: conversion, type_params: {conversion_type_params: {base_measure: loans, conversion_measure: fees, entity: reader}}}
  - {name: old, model: "ref('loans')", expression: fee, timestamp: lent, filters: [{field: late, operator: is, value: 'true'}]}
  - {name: older, calculation_method: derived, expression: "{{ metric('old') }} * 2"}
  - {name: lost, type_params: {measure: nothing}}
saved_queries:
  - {name: weekly, query_params: {metrics: [share], group_by: ["TimeDimension('loan__lent', 'week')"]}}
exposures:
  - {name: board, depends_on: ["ref('loans')", "source('desk', 'slips')", "metric('share')"]}
`;

const { sql, definitions, textAt } = await readProject({ 'layer.yml': LAYER });
const find = (name: string) => definitions.find((definition) => definition.name === name);
const LENDING = '<library:semantic-model:lending> as t0';

it("selects a semantic model's elements from its model", () => {
  expect(sql('lending')).toBe(
    'select id as "loan", t0.reader as "reader", t0.lent as "lent", fee + fine as "fees", 1 as "loans" from <loans> as t0',
  );
  const pieces = find('lending')?.query?.variants[0]?.pieces.filter(({ kind }) => kind === 'text');
  expect(pieces?.map(({ place }) => textAt(place))).toEqual(['id', 'reader', 'lent', 'fee + fine', '1']);
});

it.each([
  ['loans', `select sum(t0."loans") as "loans" from ${LENDING}`],
  [
    'local_fees',
    `cross join <library:semantic-model:people> as t1 where (coalesce(t0."lent", null) > '2020-01-01') and (      t1."town" = 'Ely')`,
  ],
  ['share', 'sum(t0."local_fees" / t1."loans") as "share" from <library:metric:local_fees> as t0'],
  [
    'growth',
    'sum(loans - earlier) as "growth" from (select t0."loans" as loans, t0."loans" as earlier from <library:metric:loans>',
  ],
  ['so_far', 't0."lent"'],
  ['fined', '(t0."reader") is not null'],
  ['old', 'sum(fee) as "old" from <loans> as t0 where ((lent) is not null) and ((late) is not null)'],
  ['older', 'sum(t0."old" * 2)'],
  [
    'weekly',
    'select t0."share" from <library:metric:share> as t0 cross join <library:semantic-model:lending> as t1 where ((t1."lent")',
  ],
])('composes %s from what it reads', (name, text) => {
  expect(sql(name)).toContain(text);
  expect(find(name)?.query?.unknowns).toEqual([]);
  expect(parse(find(name)?.query?.variants[0]?.text ?? '').success).toBe(true);
});

it('does not know a metric whose measure is missing', () => {
  expect(find('lost')?.query?.unknowns).toMatchObject([{ cause: 'nothing is not in the semantic layer' }]);
});

it('has an exposure depend on models, sources and metrics', () => {
  expect(find('board')).toMatchObject({ kind: 'exposure', dependsOn: ['loans', 'desk.slips', 'library:metric:share'] });
});
