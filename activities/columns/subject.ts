/** Finds what a request is about in the flow, and finds it again at a later commit. */
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { fileKey, type Search, type Subject } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, findColumn, isConsumer, type Relation, type Step } from '../flow/graph/nodes.js';
import { findKnownColumn, findNamed, type Located, listColumns, locate, nameKey } from '../flow/questions/entity.js';
import { findSource } from '../flow/questions/feeds.js';
import { findUses } from '../flow/questions/impact.js';
import { findRoute, getRelation, type Route } from '../flow/questions/route.js';
import { anyEdge, carries, walkDown, walkUp } from '../flow/questions/walk.js';
import type { Expression } from '../flow/sql/syntax.js';

/** What each repository calls the entity. */
export type Names = { repo: string; names: string[] }[];

/** Each name's relations, in tiers. `isKnown` says whether a word stands anywhere in the workspace. */
export async function findTiers(
  flow: Flow,
  asked: Names,
  isKnown: (word: string) => Promise<boolean>,
): Promise<Relation[][][]> {
  const found: Relation[][][] = [];
  for (const name of new Set(asked.flatMap(({ names }) => names))) {
    const repos = asked.filter(({ names }) => names.includes(name)).map(({ repo }) => repo);
    const isWithin = (relation: Relation) =>
      [relation, ...relation.definitions].some(({ place }) => repos.includes(place.repo));
    const tiers = findNamed(flow, name, isWithin);
    const [bare = '', schema] = name.split('.').reverse();
    const namesakes = schema && !tiers.flat().length ? findNamed(flow, bare, isWithin) : [];
    // A model's schema comes from a profile that the repository need not hold.
    const unplaced =
      schema && namesakes.flat().length && (await isKnown(schema))
        ? (namesakes[0] ?? []).filter(({ table }) => table && !table.schema)
        : [];
    if (namesakes.flat().length && !unplaced.length) {
      const known = namesakes.flat().map((each) => each.name);
      throw new BadInput(
        `entity: there is no ${name}.${didYouMean(name, known) || ` Use one of: ${known.slice(0, 8).join(', ')}.`}`,
      );
    }
    found.push(unplaced.length ? [unplaced] : tiers);
  }
  return found;
}

export function locateAll(flow: Flow, tiers: Relation[][][], field: string | undefined, everyLayer: boolean): Located {
  const each = tiers.map((own) => locate(flow, own, field, everyLayer));
  return {
    relations: [...new Set(each.flatMap(({ relations }) => relations))],
    columns: [...new Set(each.flatMap(({ columns }) => columns))],
    choices: each.find(({ choices }) => choices)?.choices,
  };
}

const MOST_CANDIDATES = 200;

/** It is compared with another source's column, or grouped by. */
function isKeyOf(step: Step, columns: Set<Column>): boolean {
  if (step.kind !== 'select') return false;
  const { node, logic, keys = [], sources } = step;
  const own = logic.filter(({ from }) => columns.has(from));
  const joins = ({ references }: Expression) => {
    const inputs = logic.filter(({ reference }) => reference && references.includes(reference));
    return (
      inputs.some((input) => own.includes(input)) && new Set(inputs.map((each) => findSource(step, each))).size > 1
    );
  };
  return (
    (Boolean(node.groups) && keys.some((key) => columns.has(key))) ||
    own.some(({ from }) => sources.some(({ using }) => using.has(from.key))) ||
    node.conditions.some(joins)
  );
}

/**
 * With no precedent named: the column that is copied furthest, and that no logic depends on. Of equals, the last. A key
 * goes where no other column does, so it is the last resort.
 */
export function pickPrecedent(
  flow: Flow,
  relations: Relation[],
  { adds, entity }: Search,
): { name: string; why: string } | undefined {
  const words = (name: string) => name.toLowerCase().split('_');
  const likeness = (name: string) =>
    Math.max(
      ...adds.map((added) => words(added).filter((word) => words(name).includes(word)).length / words(added).length),
    );
  const columns = relations.flatMap((relation) => listColumns(flow, relation).slice(-MOST_CANDIDATES));
  const weighed = [...new Set(columns.map(({ name }) => name))]
    .filter((name) => !adds.some((added) => nameKey(added) === nameKey(name)))
    .map((name) => {
      const own = columns.filter((column) => column.name === name);
      const above = [...walkUp(flow, own, carries)];
      const { columns: below, visited } = walkDown(flow, own, carries);
      const width = new Set([...above, ...below].map(getRelation).filter((each) => !isConsumer(each))).size;
      const uses = findUses(flow, own);
      const steps = [...visited].flatMap((each) => flow.resolve(each)).flatMap((owner) => owner.steps);
      const isComputed = above.some(
        ({ inputs, item }) =>
          item && !item.star && !item.expression.plain && inputs.every(({ edge }) => edge !== 'copies'),
      );
      return {
        name,
        width,
        isKey:
          uses.some(({ list, from }) => list?.isKey && from && below.has(from)) ||
          steps.some((step) => isKeyOf(step, below)),
        isPlain: !isComputed && !uses.some(({ edge, list }) => edge === 'logic' || list?.isKey),
      };
    });
  const score = ({ name, width, isPlain }: (typeof weighed)[number]) =>
    width * (isPlain ? 1 : 0.6) * (1 + likeness(name) / 2);
  const best = weighed.sort((a, b) => Number(b.isKey) - Number(a.isKey) || score(a) - score(b)).at(-1);
  const plain = best?.isPlain ? ', and no logic depends on it' : '';
  return (
    best && {
      name: best.name,
      why: `${best.name} of ${entity.join(', ')} stands in ${best.width} of the tables, models and schemas${plain}.`,
    }
  );
}

export const rememberColumns = (columns: Column[]): Subject['columns'] =>
  columns.map((column) => ({ relation: getRelation(column).id, name: column.name }));

export function recallColumns(flow: Flow, { columns }: Subject): Column[] {
  return columns.flatMap(({ relation: id, name }) => {
    // A table outside the workspace is known once one of its readers has been looked at.
    if (!flow.relation(id)) flow.using((word) => id.split(/[:.]/).at(-1)?.startsWith(word) ?? false);
    const relation = flow.relation(id);
    return (relation && findColumn(flow.resolveShape(relation), name)) ?? [];
  });
}

export function recallRoute(flow: Flow, subject: Subject, like: string): Route {
  const { until, pastRepos, stopsInCode } = subject;
  const isPast = ({ place, kind }: Relation) =>
    pastRepos.includes(place.repo) || (stopsInCode && kind !== 'message' && kind !== 'record');
  const entity = recallColumns(flow, subject).filter((column) => !isPast(getRelation(column)));
  return findRoute(
    flow,
    like,
    entity,
    isPast,
    until.flatMap((id) => flow.relation(id) ?? []),
  );
}

/** What the names in `until` are: relations, repositories, or things that only the search of code can know. */
export function findStops(flow: Flow, until: string[], repos: string[]) {
  const matchFileName = (name: string) => (relation: Relation) =>
    [relation.place.path, fileKey(relation.place), relation.place.path.split('/').at(-1)].includes(name);
  const named = until.map((name) =>
    repos.includes(name)
      ? []
      : ([...findNamed(flow, name).slice(0, 2), flow.relations.filter(matchFileName(name))].find(
          (tier) => tier.length,
        ) ?? []),
  );
  const lastRepo = Math.max(...until.map((name) => repos.indexOf(name)), -1);
  return {
    names: until.filter((_, index) => named[index]?.length),
    until: named.flat().map(({ id }) => id),
    pastRepos: lastRepo < 0 ? [] : repos.slice(lastRepo + 1),
    stopsInCode: until.length > 0 && until.every((name, index) => !repos.includes(name) && !named[index]?.length),
  };
}

/** For a field that starts in the entity: its columns in the first relations that a query makes. */
export function keepComputed(flow: Flow, columns: Column[]): Column[] {
  const isMade = (column: Column) =>
    getRelation(column).definitions.some(({ query }) => query) &&
    !getRelation(column).lists.some(({ role }) => role === 'declares');
  if (columns.some(isMade)) return columns.filter(isMade);
  const first = columns.flatMap((column) =>
    flow
      .findReaders(getRelation(column))
      .filter((reader) =>
        findNamed(flow, getRelation(column).table?.name ?? '')
          .flat()
          .includes(reader),
      )
      .flatMap((reader) => findKnownColumn(flow, reader, column.name) ?? []),
  );
  return first.length ? first : columns;
}

export const findAffected = (flow: Flow, columns: Column[]) =>
  walkDown(flow, [...walkUp(flow, columns, carries)], anyEdge).columns;
