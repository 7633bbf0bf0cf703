/** The tables and views that are defined in place, not by migrations, so that nothing applies a change to them. */
import type { Creation, Definition, ListedColumn } from '../flow/graph/extractor.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { readCode } from '../syntax/comments.js';
import { type Diff, oneLine } from '../syntax/diff.js';
import { recogniseMigration } from '../syntax/migration-tools.js';
import { findName } from '../syntax/spellings.js';
import { type Change, isLive } from './step.js';

export interface Created extends Creation {
  kind: 'table' | 'view' | 'materialized view';
  path: string;
  /** The name as `ALTER TABLE` needs it, with any `ON CLUSTER`. */
  target: string;
  /** The statement on one line, with no comments. */
  code: string;
  columns: ListedColumn[];
  relation: Relation;
  definition: Definition;
  /** How the base defined it; nothing if it is new. */
  was?: Created;
}

export function readCreated(flow: Flow, id: string): Created | undefined {
  const relation = flow.relation(id);
  const definition = relation?.definitions.findLast((each) => each.id === id && each.creation);
  if (!relation || !definition?.creation) return undefined;
  const { creation, place } = definition;
  const code = oneLine(readCode({ path: '.sql', text: creation.text }));
  const at = code.indexOf(` ${creation.written}`) + 1;
  const [head, rest] = [code.slice(0, at), code.slice(at + creation.written.length)];
  return {
    ...creation,
    name: creation.name.toLowerCase(),
    kind: /\bview\b/i.test(head) ? (/\bmaterialized\b/i.test(head) ? 'materialized view' : 'view') : 'table',
    path: place.path,
    target: creation.written + (/^ on cluster [^\s(]+/i.exec(rest)?.[0] ?? ''),
    code,
    columns: relation.lists.findLast((list) => list.relation === id && list.role === 'declares')?.columns ?? [],
    relation,
    definition,
  };
}

/** Those of the edited files, and those that the change reaches from elsewhere. */
export function listCreated({ repo, edits, base, change, touched }: Change): Created[] {
  const edited = new Set(edits.map(({ path }) => path));
  const inEdited = change.relations.flatMap(({ definitions }) =>
    definitions.filter(({ place }) => edited.has(place.path)),
  );
  const ids = [...touched.flatMap(({ definitions }) => definitions), ...inEdited]
    .filter(
      ({ creation, place }) => creation && place.repo === repo && isLive({ ...place, text: change.readText(place) }),
    )
    .map(({ id }) => id);
  return [...new Set(ids)].flatMap((id) => {
    const created = readCreated(change, id);
    return created ? { ...created, was: readCreated(base, id) } : [];
  });
}

/** A new migration names all of these, so the definition only mirrors it, as a schema dump does. */
export const isMigrated = ({ edits }: Diff, ...names: string[]) =>
  edits.some(
    ({ status, after }) =>
      status === 'added' && recogniseMigration(after) && names.every((name) => findName(readCode(after), name).length),
  );
