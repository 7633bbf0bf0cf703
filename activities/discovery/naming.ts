import type { FileRef } from '../../contracts/site.js';
import { isData } from '../syntax/scan.js';
import { folderOf, stemOf } from '../syntax/sources.js';
import { bestFit, byFit, type Entity, type Fit, identifiersFor, isExact } from './entity.js';
import type { Place } from './places.js';

/** How well the names around a place stand for the entity, and which name does so best. */
export interface Naming extends Fit {
  label: string;
  by: 'declaration' | 'path';
}

/** By what holds the place, and by the types in a function's signature. */
export function declarationNaming({ within, declared, source }: Place, entity: Entity): Naming {
  const signatures = isData(source.scan) ? [] : within.flatMap(({ header }) => identifiersFor(header, entity));
  const labels = [declared ?? '', ...within.flatMap(({ name }) => name ?? []).reverse(), ...signatures];
  const best = bestFit(labels.map(entity.fit));
  return { ...best, by: 'declaration', label: labels.find((label) => entity.fit(label) === best) ?? '' };
}

const known = new WeakMap<Place, Naming>();

export function namingOf(place: Place, entity: Entity): Naming {
  const naming = known.get(place) ?? bestNaming(place, entity);
  known.set(place, naming);
  return naming;
}

function bestNaming(place: Place, entity: Entity): Naming {
  const inner = declarationNaming(place, entity);
  const path = entity.fitOfPath(place.source.path);
  // A file of the entity's may also declare other things, and their own names say so.
  const own = place.declared && !place.source.path.includes(place.declared) ? entity.fit(place.declared).extra : 0;
  const outer: Naming = {
    ...path,
    extra: path.extra + (place.isType || isData(place.source.scan) ? own : 0),
    by: 'path',
  };
  return byFit(inner, outer) <= 0 ? inner : outer;
}

/**
 * Tells whether a path names a relative of the entity, as `order_refunds/` does beside `orders/`: it has more words than
 * a file or folder of the same kind next to it.
 */
export function relativeTest(files: FileRef[], entity: Entity): (file: FileRef) => boolean {
  const slotOf = ({ repo, path }: FileRef) => {
    const { label } = entity.fitOfPath(path);
    const isFile = label === stemOf(path);
    const parent = isFile ? folderOf(path) : path.slice(0, path.lastIndexOf(`${label}/`));
    return { label, slot: [repo, parent, isFile ? path.slice(path.lastIndexOf('.')) : '/'].join('\0') };
  };
  const slots = files.filter(({ path }) => entity.mayOccurIn(path)).map(slotOf);
  const taken = new Set(slots.filter(({ label }) => isExact(entity.fit(label))).map(({ slot }) => slot));
  return (file) => {
    const { label, slot } = slotOf(file);
    const { share, extra } = entity.fit(label);
    return share > 0 && extra > 0 && taken.has(slot);
  };
}
