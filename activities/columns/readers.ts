/** The readers of a table, and what a move to another would ask of them. */
import { fileKey, type Site } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { isOpen, type Relation } from '../flow/graph/nodes.js';
import { findOwnPlace } from '../flow/graph/own-place.js';
import { listColumns, nameKey } from '../flow/questions/entity.js';
import { findUses } from '../flow/questions/impact.js';
import { findAncestors } from '../flow/questions/walk.js';
import { distinctSites, makeSite } from './sites.js';

/** What `to` is itself made from cannot be made to read it. */
const findFeeders = (flow: Flow, to: Relation[]) => new Set(to.flatMap((each) => [each, ...findAncestors(flow, each)]));

export const findReaders = (flow: Flow, from: Relation[]) =>
  [...new Set(from.flatMap((each) => flow.findReaders(each)))].filter((reader) => !from.includes(reader));

/** A test that is declared on the old relation goes on testing it. */
const isOwnTest = ({ kind, place, definitions }: Relation) =>
  kind === 'test' && (/\.ya?ml$/.test(place.path) || definitions.some(({ testOf }) => testOf));

export function findMovers(flow: Flow, from: Relation[], to: Relation[]): Relation[] {
  const feeders = findFeeders(flow, to);
  return findReaders(flow, from).filter((reader) => !feeders.has(reader) && !isOwnTest(reader));
}

export function listReaderSites(flow: Flow, from: Relation[], to: Relation[]): Site[] {
  const movers = findMovers(flow, from, to);
  const [old, next] = [from, to].map((each) => each.map(({ name }) => name).join(', '));
  const made = from
    .filter(({ definitions }) => definitions.length)
    .map(({ name, place }) =>
      makeSite(flow, place, { rank: 'consider', role: 'declares', reason: `${name} is defined here, and stays.` }),
    );
  const reading = findReaders(flow, from)
    .filter((reader) => !isOwnTest(reader))
    .flatMap((reader) => {
      const owners = flow.resolve(reader);
      const places = owners.flatMap((owner) =>
        from.filter((each) => owner.reads.has(each)).map((each) => findOwnPlace(owner, owner.reads.get(each))),
      );
      const cycle = `${reader.name} reads ${old}, but ${next} is made from it, so moving it would make a cycle.`;
      const site = movers.includes(reader)
        ? ({ rank: 'edit', role: 'reads', name: old, reason: `${reader.name} reads ${old}.` } as const)
        : ({ rank: 'consider', role: 'fills', reason: cycle } as const);
      return (places.length ? places : [reader.place]).map((place) => makeSite(flow, place, site));
    });
  return distinctSites([...reading, ...made]);
}

/** The columns of both, those that have no place in the new one, and the readers that cannot move. */
export function describeMove(flow: Flow, from: Relation[], to: Relation[], mapping: Record<string, string | null>) {
  const movers = findMovers(flow, from, to);
  const [old = [], next = []] = [from, to].map((relations) => relations.flatMap((each) => listColumns(flow, each)));
  const isKnown = to.length > 0 && !to.some((each) => isOpen(flow.resolveShape(each)));
  const isMapped = (column: string) => {
    const [, mapped = column] = Object.entries(mapping).find(([name]) => nameKey(name) === nameKey(column)) ?? [];
    // A mapping to an expression, rather than to a name, is the requester's own word.
    return mapped !== null && (/\W/.test(mapped) || next.some(({ name }) => nameKey(name) === nameKey(mapped)));
  };
  const unmapped = old
    .filter(({ name }) => !isMapped(name))
    .map((column) => {
      const users = new Set(
        findUses(flow, [column])
          .filter(({ relation }) => movers.includes(relation))
          .map(({ relation }) => fileKey(relation.place)),
      );
      return `${column.name}: ${users.size ? `used by ${[...users].join(', ')}` : 'no reader names it'}`;
    });
  const cycles = findReaders(flow, from).filter(
    (reader) => !movers.includes(reader) && !to.includes(reader) && !isOwnTest(reader),
  );
  return {
    old: old.length ? old.map(({ name }) => name) : undefined,
    next: next.length ? next.map(({ name }) => name) : undefined,
    unmapped: isKnown && old.length ? unmapped : undefined,
    cycles: cycles.map(({ name }) => name),
  };
}
