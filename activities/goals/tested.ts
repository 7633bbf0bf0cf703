import { listInputNames } from '../../contracts/request.js';
import { findEntries } from '../columns/annotations.js';
import { Refusal } from '../flow/formats/new-columns.js';
import type { ColumnTest, Entry } from '../flow/graph/annotations.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Column } from '../flow/graph/nodes.js';
import { findKnownColumn, findNamed } from '../flow/questions/entity.js';
import { getRelation } from '../flow/questions/route.js';
import { annotateColumns, describeWanted, keepNamed } from './annotated.js';
import { findCheckedPlace } from './homes.js';
import { holdsForEach, type Place } from './places.js';
import { readWantedTests, type WantedTest } from './wanted-tests.js';

/** `customers.id`, or `customers` for its column of the same name. Nothing unless one relation has it. */
function resolveTest(flow: Flow, column: Column, test: WantedTest): ColumnTest | undefined {
  if (test.kind !== 'relationships') return test;
  const dot = test.to.lastIndexOf('.');
  const readings = [[test.to, test.field ?? column.name]];
  if (!test.field && dot > 0) readings.unshift([test.to.slice(0, dot), test.to.slice(dot + 1)]);
  for (const [name = '', field = ''] of readings) {
    const [tier = []] = findNamed(flow, name).filter((each) => each.length);
    const named = tier.filter((relation) => relation.name.toLowerCase() === name.toLowerCase());
    const [target, rival] = (named.length ? named : tier).flatMap((each) => findKnownColumn(flow, each, field) ?? []);
    const to = target && !rival && target !== column && findEntries(flow, target).find(({ entry }) => entry.tests);
    if (to) return { kind: test.kind, to: to.definition, field: to.column };
  }
  return undefined;
}

function formatTest(flow: Flow, test: ColumnTest): string {
  if (test.kind === 'accepted_values') return `${test.kind} (${[...new Set(test.values)].sort().join(', ')})`;
  return test.kind === 'relationships'
    ? `${test.kind} (${flow.relation(test.to)?.name}.${test.field.toLowerCase()})`
    : test.kind;
}

const isAsserted = ({ site, text }: Place) =>
  site.role === 'tests' && /^\s*(self\.)?(assert|expect\()/i.test(text.split('\n')[site.line - 1] ?? '');

/** Each column has the tests that the input `expect` names or, with none, any test. */
const hasTests = annotateColumns({
  followsCopies: false,
  want(run, flow, own) {
    const [expected] = listInputNames(run.request, 'expect');
    const { tests: asked, others } = readWantedTests(expected ?? '');
    return keepNamed(run, own).flatMap((column) => {
      const resolved = asked.map((test) => resolveTest(flow, column, test));
      const tests = resolved.filter((test) => test !== undefined);
      const unknown = asked.flatMap((test, index) => ('to' in test && !resolved[index] ? test.to : []));
      const listLacking = (entry: Entry) =>
        tests.filter((test) => !entry.tests?.some((each) => formatTest(flow, each) === formatTest(flow, test)));
      const beyond = [
        ...others.map((clause) => `"${clause}" is none of the standard tests, so it needs a model or a person.`),
        ...unknown.map((name) => `${name} names no one column for it to refer to.`),
      ];
      const isTested = ({ tests: has = [] }: Entry) =>
        has.length > 0 ||
        getRelation(column).lists.some(
          ({ role, columns }) => role === 'tests' && columns.some(({ name }) => name.toLowerCase() === column.key),
        );
      const demand = expected
        ? {
            claim: tests.length ? `is tested for ${tests.map((test) => formatTest(flow, test)).join(', ')}` : '',
            beyond: beyond.join(' ') || undefined,
            holds: (entry: Entry) => !listLacking(entry).length,
            amend: (entry: Entry) => ({ tests: listLacking(entry) }),
          }
        : { claim: '', holds: isTested, amend: refuseToGuess };
      return findEntries(flow, column)
        .filter(({ entry }) => entry.tests)
        .map((found) => ({ ...describeWanted(column, found), ...demand }));
    });
  },
  holdsOutside: async (run, found, isInFlow) =>
    isInFlow || (!run.request.expect && holdsForEach(run, found, (places) => places.some(isAsserted))),
});

export const tested = { ...hasTests, findHome: findCheckedPlace };

function refuseToGuess(): never {
  throw new Refusal('Say under "expect" what must hold: not null, unique, one of some values, or a reference.');
}
