/** Compares the flow of a change with its base's. It needs no warehouse, and judges a model's edits as it does the draft's. */
import { fileKey } from '../../../contracts/site.js';
import { type Plan, planFields } from '../edit/plan.js';
import type { Flow } from '../graph/flow.js';
import { isOpen, listedColumn, type Relation } from '../graph/nodes.js';
import { locateColumn } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import { anyEdge, carries, walkDown, walkUp } from '../questions/walk.js';
import { judgeArrival } from './arrival.js';
import { findCaptured } from './captured.js';
import { compareRows, findChanged, findSpread, findUnrenamed, type Objections } from './compare.js';
import type { Comparison } from './comparison.js';
import { Fingerprinter } from './fingerprints.js';
import { listProblems } from './problems.js';
import { findTouched } from './touched.js';
import { type Expectation, type Remark, remark, type Verdict } from './types.js';

export { type Expectation, findTouched, type Remark, type Verdict };

function startComparison(base: Flow, change: Flow, expectation: Expectation, plan: Plan | undefined): Comparison {
  const counterparts = plan?.counterparts.flatMap((each) => [...each.values()]) ?? [];
  const entity = expectation.adds?.route.entity ?? [];
  const holders = plan?.holders ?? new Set();
  const { successors } = expectation;
  return {
    base,
    change,
    expectation,
    printOld: new Fingerprinter(successors),
    printNew: new Fingerprinter(successors?.keepsOld ? successors : undefined),
    added: walkDown(change, counterparts, carries).columns,
    holders,
    memberKeys: plan?.memberKeys ?? [],
    feeding: walkUp(change, [...counterparts, ...holders], anyEdge),
    reached: new Set([...walkDown(change, entity, anyEdge).columns].map(getRelation)),
  };
}

function judgeRelation(comparison: Comparison, relation: Relation): Objections {
  const { base, change } = comparison;
  const old = base.relation(relation.id);
  const known = new Set(old ? listProblems(base, old).map(({ message }) => message) : []);
  const broken = listProblems(change, relation).filter(({ message }) => !known.has(message));
  if (!old || !change.parses(relation) || !base.parses(old)) return { failures: broken, judgements: [] };
  const changed = findChanged(comparison, old, relation);
  const [spread, rows] = [findSpread(comparison, old, relation), compareRows(comparison, old, relation)];
  return {
    failures: [
      ...broken,
      ...findCaptured(base, change, old, relation),
      ...changed,
      ...spread.failures,
      ...rows.failures,
    ],
    judgements: [...spread.judgements, ...rows.judgements],
  };
}

/** What was to go, and has not. */
function findRemains(change: Flow, { removes = [], stillRead = [] }: Expectation): Remark[] {
  const readers = stillRead.map((reader) =>
    remark('still-there', reader, reader.place, `${reader.name} still reads the old relation.`),
  );
  const columns = removes.flatMap(({ relation: id, name }) => {
    const relation = change.relation(id);
    const column = relation && listedColumn(change.resolveShape(relation), name);
    const isOnlyDescribed = column && isOpen(column.shape) && !column.inputs.length;
    if (!column || isOnlyDescribed) return [];
    return remark('still-there', relation, locateColumn(change, column), `${relation.name} still has ${column.name}.`);
  });
  return [...readers, ...columns];
}

function findUnreadable(base: Flow, change: Flow): Remark[] {
  const unread = new Set(base.unknowns.map(({ place }) => fileKey(place)));
  return change.unknowns
    .filter(({ place }) => !unread.has(fileKey(place)))
    .map(({ place, cause }) => {
      const message = `${place.path} can no longer be read: ${cause}.`;
      return { rule: 'broken', relation: place.path, place, message };
    });
}

function findUnseen(change: Flow, relation: Relation): Remark[] {
  const [first] = change.resolve(relation).flatMap(({ unknowns }) => unknowns);
  return first ? [remark('unseen', relation, first.place, `${relation.name}: ${first.cause}`)] : [];
}

export function judge(base: Flow, change: Flow, expectation: Expectation = {}): Verdict {
  const { adds } = expectation;
  const plan = adds && planFields(adds.route, adds.fields);
  const arrival = adds && plan && judgeArrival(base, adds.route, adds.fields, plan);
  const comparison = startComparison(base, change, expectation, plan);
  const compared = [...findTouched(base, change)];
  const objections = compared.map((relation) => judgeRelation(comparison, relation));
  const judgements = objections.flatMap((each) => each.judgements);
  // A value may come by a new join, and that takes a judgement.
  const isRejoined = (relation: Relation) =>
    judgements.some(({ rule, relation: name }) => rule !== 'spread' && name === relation.name);
  const detours = [...(arrival?.detours ?? [])].flatMap(([relation, detour]) => (isRejoined(relation) ? [] : detour));
  const failures = [
    ...(arrival?.failures ?? []),
    ...detours,
    ...objections.flatMap((each) => each.failures),
    ...findUnrenamed(comparison),
    ...findRemains(change, expectation),
    ...findUnreadable(base, change),
  ];
  return {
    failures: [...new Map(failures.map((each) => [each.message, each])).values()],
    judgements,
    unseen: compared.flatMap((relation) => findUnseen(change, relation)),
    arrivals: arrival?.arrivals ?? [],
    compared,
  };
}
