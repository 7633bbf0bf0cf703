/** Compares the flow of a change with its base's. It needs no warehouse, and judges a model's edits as it does the draft's. */
import { fileKey } from '../../contracts/site.js';
import { type Plan, planFields } from './edit/plan.js';
import type { Flow } from './flow.js';
import {
  type Column,
  findColumn,
  isConsumer,
  isOpen,
  knownColumns,
  listedColumn,
  type Relation,
  type Resolved,
} from './graph.js';
import { placeOfColumn } from './impact.js';
import { ownPlace } from './pieces.js';
import type { Place } from './place.js';
import { keyFinder, type NewField, type Route, relationOf } from './route.js';
import { printOf } from './sql/read-expression.js';
import { anyEdge, carries, copies, findOrigins, walkDown, walkUp } from './walk.js';

export interface Remark {
  rule: 'not-arrived' | 'broken' | 'changed' | 'spread' | 'grain' | 'rows' | 'unseen' | 'still-there';
  relation: string;
  place: Place;
  message: string;
}

export interface Verdict {
  failures: Remark[];
  /** What may be right, and only a specialist or a person can tell: a change of grain, of a join or of a filter. */
  judgements: Remark[];
  /** What the flow could not see of the relations that it compared. */
  unseen: Remark[];
  /** For each new field: the relations that have it, of those that should. */
  arrivals: { field: string; arrived: Relation[]; expected: Relation[] }[];
  compared: Relation[];
}

/** What was asked for, as questions to the flow of the change. */
export interface Expectation {
  adds?: { route: Route; fields: NewField[] };
  /** The columns that are to go, each with the id of its relation. */
  removes?: { relation: string; name: string }[];
  /** The readers that were to move to another relation, and have not. */
  stillRead?: Relation[];
  mayDrop?(relation: Relation, column: string): boolean;
  /** A column that was asked to change, or any of the relation's where none is named. */
  mayChange?(relation: Relation, column?: string): boolean;
  /** A relation off the route that is meant to gain columns. */
  mayGain?(relation: Relation): boolean;
}

const printDefinitions = ({ definitions, lists }: Relation) =>
  [
    ...definitions.flatMap(({ query }) =>
      query ? [query.compiled ?? [], query.variants].flat().map(({ text }) => text) : [],
    ),
    ...lists.map(({ label, columns }) => `${label}: ${columns.map(({ name, type }) => `${name} ${type}`)}`),
  ].join('\0');

const printNames = (flow: Flow, relation: Relation | undefined) =>
  relation
    ? flow
        .shapeOf(relation)
        .columns.map(({ key }) => key)
        .join()
    : '';

/** The relations whose definitions differ, and the readers of those whose columns do. */
export function findTouched(base: Flow, change: Flow): Set<Relation> {
  const differs = (relation: Relation) => {
    const old = base.relation(relation.id);
    const isSame =
      old?.definitions.length === relation.definitions.length && old.lists.length === relation.lists.length;
    if (
      isSame &&
      old.definitions.every((each, at) => each.query === relation.definitions[at]?.query) &&
      old.lists.every((each, at) => each === relation.lists[at])
    )
      return false;
    return !old || printDefinitions(old) !== printDefinitions(relation);
  };
  const touched = new Set(change.relations.filter((each) => each.definitions.length && differs(each)));
  const gone = base.relations.filter(({ id, definitions }) => definitions.length && !change.relation(id));
  for (const { id } of gone.flatMap((each) => base.readersOf(each)))
    if (change.relation(id)) touched.add(change.relation(id) as Relation);
  for (const relation of touched) {
    if (printNames(change, relation) !== printNames(base, base.relation(relation.id)))
      for (const reader of change.readersOf(relation)) touched.add(reader);
  }
  return touched;
}

/** Equal for columns that are made in the same way from the same columns of other relations, however they are passed along. */
function printer(): (column: Column) => number {
  const prints = new Map<Column, number>();
  const printInner = (column: Column): number => {
    const known = prints.get(column);
    if (known !== undefined) return known;
    const { item, inputs } = column;
    const parts = inputs.map(({ from }) =>
      from.shape.relation ? printOf(from.shape.relation.id, from.key) : printInner(from),
    );
    const isCopy =
      !item ||
      item.star ||
      (item.expression.plain && !item.expression.isCast && inputs.every(({ edge }) => edge === 'copies'));
    const distinct = isCopy ? [...new Set(parts)] : parts;
    prints.set(
      column,
      isCopy && distinct.length === 1
        ? (distinct[0] as number)
        : printOf(String(isCopy || item?.expression.print), String(distinct)),
    );
    return prints.get(column) as number;
  };
  return printInner;
}

function listProblems(flow: Flow, relation: Relation | undefined): Remark[] {
  if (!relation) return [];
  const remark = (place: Place, message: string): Remark => ({
    rule: 'broken',
    relation: relation.name,
    place,
    message,
  });
  const shape = flow.shapeOf(relation);
  const inQuery = (owner: Resolved) => [
    ...owner.problems.map(({ text, span }) => remark(ownPlace(owner, span), `In ${relation.name}, ${text}.`)),
    ...(owner.statement.error && !owner.query.unknowns.length
      ? [remark(owner.definition.place, `The SQL of ${relation.name} does not parse.`)]
      : []),
  ];
  const inLists = relation.lists.flatMap(({ columns, label, place, mustExist, mustBeWhole }) => [
    ...(mustExist ? columns : [])
      .filter(({ name }) => !findColumn(shape, name))
      .map((each) => remark(each.place, `${relation.name} has no column ${each.name}, which is in ${label}.`)),
    ...(mustBeWhole ? shape.columns : [])
      .filter(({ key }) => key && !columns.some(({ name }) => name.toLowerCase() === key))
      .map(({ name }) =>
        remark(place, `${name} of ${relation.name} is missing from ${label}, which must list every column.`),
      ),
  ]);
  return [...flow.resolve(relation).flatMap(inQuery), ...inLists];
}

/** What decides a relation's rows: its keys, and its joins and filters. A new column's own part in them is left out. */
function printRows(
  flow: Flow,
  relation: Relation,
  print: (column: Column) => number,
  isExempt: (column: Column) => boolean,
) {
  const selects = flow.resolve(relation).flatMap(({ steps }) => steps.filter((step) => step.kind === 'select'));
  const printKey = (column: Column) =>
    column.shape.relation ? printOf(column.shape.relation.id, column.key) : print(column);
  const keys = selects.flatMap((step) =>
    step.keys ? String([...new Set(step.keys.filter((key) => !isExempt(key)).map(printKey))].sort()) : [],
  );
  const filters = selects.flatMap(({ node, sources, logic }) => {
    const named = logic.filter(({ reference }) =>
      node.conditions.some(({ references }) => references.includes(reference as (typeof references)[number])),
    );
    return sources.length > 1 || node.conditions.length
      ? String([
          sources.map(({ join, using }) => [join, ...using]),
          node.conditions.map((each) => each.print),
          named.map(({ from }) => printKey(from)),
        ])
      : [];
  });
  const arms = flow
    .resolve(relation)
    .flatMap(({ steps }) =>
      steps.flatMap((step) => (step.kind === 'set' ? `${step.arms.length} ${step.node.isDistinct}` : [])),
    );
  return { keys: String(keys.sort()), filters: String([...filters, ...arms].sort()) };
}

function judgeArrival(
  base: Flow,
  { route, fields }: NonNullable<Expectation['adds']>,
  plan: Plan,
): Pick<Verdict, 'failures' | 'arrivals'> {
  const { flow } = route;
  const failures = plan.tasks
    .filter(
      ({ state, needs, list }) =>
        (state === 'edit' && (!list || list.role === 'declares' || list.role === 'logic')) ||
        (state === 'open' && needs === 'edit' && !list),
    )
    .map(({ relation, place, fields: names, state, reason }): Remark => {
      const message = `${names.join(', ')} does not arrive in ${relation.name} as ${route.like} does.${state === 'open' ? ` ${reason}` : ''}`;
      return { rule: 'not-arrived', relation: relation.name, place, message };
    });
  const arrivals = fields.map(({ name: field }, index) => {
    const twins = plan.twins[index] ?? new Map<Column, Column>();
    for (const [column, twin] of twins) {
      const relation = relationOf(column);
      const old = base.relation(relation.id);
      if (
        route.columns.has(column) === false ||
        (old && listedColumn(base.shapeOf(old), twin.name)) ||
        !relation.definitions.some(({ query }) => query)
      )
        continue;
      const upstream = walkUp(flow, [twin], copies);
      const isNull =
        relation.kind !== 'table' &&
        [...upstream].every(
          (each) =>
            !each.shape.relation === (each !== twin) &&
            !each.item?.expression.references.length &&
            !each.item?.star &&
            !each.item?.expression.aggregates,
        ) &&
        !fields[index]?.formIn(relation).expression &&
        twin.inputs.length > 0;
      const isPrecedent =
        !fields[index]?.formIn(relation).expression && [...upstream].some((each) => route.columns.has(each));
      const message = `In ${relation.name}, ${twin.name} is ${isNull ? 'a constant' : `only a copy of ${route.like}`}, and not the new value.`;
      if ((isNull || isPrecedent) && (route.upstream.has(column) || route.entity.includes(column)))
        failures.push({ rule: 'not-arrived', relation: relation.name, place: placeOfColumn(flow, twin), message });
    }
    const isLeft = (relation: Relation) =>
      plan.tasks.some((task) => task.relation === relation && task.needs === 'judgement');
    const expected = [...route.relations].filter(([relation, columns]) =>
      relation.definitions.some(({ query }) => query) || relation.lists.some(({ role }) => role === 'declares')
        ? columns.some(
            (column) =>
              twins.has(column) || !route.upstream.has(column) || plan.tasks.some((task) => task.relation === relation),
          )
        : false,
    );
    const has = ([relation, columns]: (typeof expected)[number]) =>
      !isLeft(relation) && columns.every((column) => twins.has(column));
    return {
      field,
      arrived: expected.filter(has).map(([relation]) => relation),
      expected: expected.map(([relation]) => relation),
    };
  });
  return { failures, arrivals };
}

export function judge(base: Flow, change: Flow, expectation: Expectation = {}): Verdict {
  const {
    adds,
    removes = [],
    stillRead = [],
    mayDrop = () => false,
    mayChange = () => false,
    mayGain = () => false,
  } = expectation;
  const plan = adds && planFields(adds.route, adds.fields);
  const verdict: Verdict = {
    failures: [],
    arrivals: [],
    ...(adds && plan && judgeArrival(base, adds, plan)),
    judgements: [],
    unseen: [],
    compared: [...findTouched(base, change)],
  };
  const twins = plan?.twins.flatMap((each) => [...each.values()]) ?? [];
  const added = walkDown(change, twins, carries).columns;
  const feeding = walkUp(change, twins, anyEdge);
  const reached = new Set(adds ? [...walkDown(change, adds.route.entity, anyEdge).columns].map(relationOf) : []);
  const groupsByKey = adds && keyFinder(adds.route);
  const [printOld, printNew] = [printer(), printer()];

  for (const relation of verdict.compared) {
    const old = base.relation(relation.id);
    const remark = (rule: Remark['rule'], place: Place, message: string) => ({
      rule,
      relation: relation.name,
      place,
      message,
    });
    const known = new Set(listProblems(base, old).map(({ message }) => message));
    verdict.failures.push(...listProblems(change, relation).filter(({ message }) => !known.has(message)));
    const unknowns = change.resolve(relation).flatMap((owner) => owner.unknowns);
    verdict.unseen.push(
      ...unknowns.slice(0, 1).map(({ place, cause }) => remark('unseen', place, `${relation.name}: ${cause}`)),
    );
    if (
      !old ||
      change.resolve(relation).some(({ statement }) => statement.error) ||
      base.resolve(old).some(({ statement }) => statement.error)
    )
      continue;
    const [before, after] = [base.shapeOf(old), change.shapeOf(relation)];
    for (const column of before.columns.filter(({ name }) => name && !mayDrop(relation, name))) {
      const now = findColumn(after, column.name);
      const isNewlyRead = !now || (!mayChange(relation, column.name) && printOld(column) !== printNew(now));
      if (isNewlyRead)
        verdict.failures.push(
          remark(
            'changed',
            now ? placeOfColumn(change, now) : relation.place,
            `${relation.name}.${column.name} ${now ? 'is no longer made as it was' : 'is gone'}, and no change to it was asked for.`,
          ),
        );
    }
    const fresh = knownColumns(after).filter((column) => column.name && !findColumn(before, column.name));
    for (const column of isConsumer(relation) || mayGain(relation) || mayChange(relation) ? [] : fresh) {
      const isPassed = [...walkUp(change, [column], ({ from }) => !from.shape.relation)].every(
        ({ item, shape }) =>
          !item || item.star || (shape.step?.kind === 'select' && !item.expression.references.length),
      );
      const origins = [...findOrigins(column, copies)];
      const isExcluded = change
        .resolve(relation)
        .some(({ steps }) =>
          steps.some(
            (step) =>
              step.kind === 'select' &&
              step.node.items.some(({ star }) => star?.except.length) &&
              step.logic.some(
                ({ from, reference }) =>
                  adds?.route.columns.has(from) &&
                  step.node.items.some(({ star }) => star?.except.some(({ start }) => start === reference?.start)),
              ),
          ),
        );
      const onRoute = adds?.route.relations.has(relation);
      if (feeding.has(column) || (isPassed && origins.length && (onRoute || !isExcluded))) continue;
      const message = `${relation.name} gained ${column.name}, which was not asked for there.`;
      const isJudged =
        reached.has(relation) &&
        !isExcluded &&
        !onRoute &&
        [...findOrigins(column, anyEdge)].length > 0 &&
        !origins.length;
      (isJudged ? verdict.judgements : verdict.failures).push(remark('spread', placeOfColumn(change, column), message));
    }
    if (mayChange(relation) || (isOpen(before) !== isOpen(after) && !after.columns.length)) continue;
    const selects = change.resolve(relation).flatMap(({ steps }) => steps.filter((step) => step.kind === 'select'));
    const isSafeKey = (key: Column) =>
      (added.has(key) && selects.every((step) => !step.keys?.includes(key) || groupsByKey?.(step, key.shape))) || false;
    const isRemoved = (key: Column) =>
      [key, ...findOrigins(key, carries)].some(
        ({ shape, key: name }) => shape.relation && mayChange(shape.relation, name),
      );
    const [was, is] = [
      printRows(base, old, printOld, isRemoved),
      printRows(change, relation, printNew, (key) => isSafeKey(key) || isRemoved(key)),
    ];
    if (was.keys !== is.keys)
      verdict.judgements.push(
        remark(
          'grain',
          relation.place,
          `${relation.name} groups by other columns than it did, so its rows may split or merge.`,
        ),
      );
    else if (was.filters !== is.filters)
      verdict.judgements.push(
        remark('rows', relation.place, `The joins or filters of ${relation.name} changed, so its rows may differ.`),
      );
  }
  for (const { name, place } of stillRead)
    verdict.failures.push({
      rule: 'still-there',
      relation: name,
      place,
      message: `${name} still reads the old relation.`,
    });
  for (const { relation: id, name } of removes) {
    const relation = change.relation(id);
    for (const column of relation ? [listedColumn(change.shapeOf(relation), name) ?? []].flat() : []) {
      const isOnlyDescribed = isOpen(column.shape) && !column.inputs.length;
      if (!isOnlyDescribed)
        verdict.failures.push({
          rule: 'still-there',
          relation: relationOf(column).name,
          place: placeOfColumn(change, column),
          message: `${relationOf(column).name} still has ${column.name}.`,
        });
    }
  }
  const unread = new Set(base.unknowns.map(({ place }) => fileKey(place)));
  for (const { place, cause } of change.unknowns.filter((each) => !unread.has(fileKey(each.place)))) {
    verdict.failures.push({
      rule: 'broken',
      relation: place.path,
      place,
      message: `${place.path} can no longer be read: ${cause}.`,
    });
  }
  verdict.failures = [...new Map(verdict.failures.map((each) => [each.message, each])).values()];
  return verdict;
}
