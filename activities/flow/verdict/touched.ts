/** Finds the relations that a change may have affected, so that no other is resolved. */
import type { Flow } from '../graph/flow.js';
import type { Relation } from '../graph/nodes.js';

const fingerprintDefinitions = ({ definitions, lists }: Relation) =>
  [
    ...definitions.flatMap(({ query }) =>
      query ? [query.compiled ?? [], query.variants].flat().map(({ text }) => text) : [],
    ),
    ...lists.map(
      ({ label, columns }) =>
        `${label}: ${columns.map(({ name, type, written }) => `${name} ${written?.definition ?? type}`)}`,
    ),
  ].join('\0');

const fingerprintNames = (flow: Flow, relation: Relation | undefined) =>
  relation
    ? flow
        .resolveShape(relation)
        .columns.map(({ key }) => key)
        .join()
    : '';

/** What was made of the same files is the same objects, which spares most relations their printing. */
function isIdentical(old: Relation, { definitions, lists }: Relation): boolean {
  if (old.definitions.length !== definitions.length || old.lists.length !== lists.length) return false;
  return (
    old.definitions.every(({ query }, at) => query === definitions[at]?.query) &&
    old.lists.every((list, at) => list === lists[at])
  );
}

export const isRedefined = (old: Relation, relation: Relation) =>
  !isIdentical(old, relation) && fingerprintDefinitions(old) !== fingerprintDefinitions(relation);

/** The relations whose definitions differ, and the readers of those whose columns do. */
export function findTouched(base: Flow, change: Flow): Set<Relation> {
  const differs = (relation: Relation) => {
    const old = base.relation(relation.id);
    return !old || isRedefined(old, relation);
  };
  const gone = base.relations.filter(({ id, definitions }) => definitions.length && !change.relation(id));
  const touched = new Set([
    ...change.relations.filter((each) => each.definitions.length && differs(each)),
    ...gone.flatMap((each) => base.findReaders(each)).flatMap(({ id }) => change.relation(id) ?? []),
  ]);
  for (const relation of touched) {
    if (fingerprintNames(change, relation) !== fingerprintNames(base, base.relation(relation.id)))
      for (const reader of change.findReaders(relation)) touched.add(reader);
  }
  return touched;
}
