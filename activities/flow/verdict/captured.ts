/** Names in a subquery that its own tables have lost. SQL takes them from the query around it, and says nothing. */
import type { Flow } from '../graph/flow.js';
import type { Relation } from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import { type Remark, remark } from './types.js';

/** The unqualified names of each select. A select is known across commits by what it calls its sources. */
function listBareNames(flow: Flow, relation: Relation) {
  return flow.resolve(relation).flatMap((owner) =>
    owner.steps.flatMap((step) => {
      if (step.kind !== 'select' || !step.sources.length) return [];
      const inputs = [...step.logic, ...step.shape.columns.flatMap((column) => column.inputs)];
      const shapes = new Set([step.shape, ...step.sources.map(({ shape }) => shape)]);
      const own = new Set(inputs.filter(({ from }) => shapes.has(from.shape)).map(({ reference }) => reference));
      const sources = step.sources.map(({ alias }) => alias?.text.toLowerCase());
      return inputs.flatMap(({ from, reference }) => {
        if (reference?.parts.length !== 1) return [];
        const isListed = shapes.has(from.shape) && from.shape.named.has(from.key);
        return { owner, reference, from, isListed, isOuter: !own.has(reference), id: `${sources} ${from.key}` };
      });
    }),
  );
}

export function findCaptured(base: Flow, change: Flow, old: Relation, relation: Relation): Remark[] {
  const outer = listBareNames(change, relation).filter(({ isOuter }) => isOuter);
  const before = outer.length ? listBareNames(base, old) : [];
  return outer.flatMap(({ owner, reference, from, id }) => {
    const same = before.filter((each) => each.id === id);
    if (!same.some(({ isListed }) => isListed) || same.some(({ isOuter }) => isOuter)) return [];
    const message = `In ${relation.name}, a subquery's own table no longer has ${from.name}, so it takes ${from.name} from the query around it.`;
    return { ...remark('broken', relation, findOwnPlace(owner, reference), message), missing: from.name };
  });
}
