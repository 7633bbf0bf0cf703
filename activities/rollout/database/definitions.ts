/** The tables and views that are defined in place, not by migrations, so that nothing applies a change to them. */
import { type FileRef, fileKey } from '../../../contracts/site.js';
import type { SqlDialect } from '../../../contracts/workspace.js';
import type { Creation, Definition } from '../../flow/graph/extractor.js';
import type { Flow } from '../../flow/graph/flow.js';
import type { Relation } from '../../flow/graph/nodes.js';
import { recogniseMigration } from '../../migrations/index.js';
import { readCode } from '../../syntax/comments.js';
import { oneLine } from '../../syntax/diff.js';
import { findName } from '../../syntax/spellings.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { alter, declare, STANDARD } from '../../warehouses/standard.js';
import type { Ddl, View } from '../../warehouses/warehouse.js';
import { type Change, isLive } from '../plan/step.js';
import type { Database } from './wording.js';

export interface Created extends Omit<Creation, 'isGuessed'>, Database {
  kind: 'table' | View['kind'];
  dialect: SqlDialect;
  /** The name as `ALTER TABLE` needs it, with any `ON CLUSTER`. */
  target: string;
  /** The statement on one line, with no comments. */
  code: string;
  relation: Relation;
  definition: Definition;
}

/** A table or a view as the base and the change define it. One of the two is there. */
export interface Redefined {
  old?: Created;
  created?: Created;
}

/** Oracle is no dialect of the flow's, but its tables are read as PostgreSQL's are. */
const ORACLE: Ddl = {
  ...STANDARD,
  name: 'Oracle',
  claims: /\bvarchar2\b/i,
  add: (column, { table }) => alter(table, `ADD ${declare(column)}`),
  retype: (_, { written, type }, { table }) => alter(table, `MODIFY ${written} ${type}`),
  setRequired: ({ written, isRequired }, { table }) =>
    alter(table, `MODIFY ${written} ${isRequired ? 'NOT NULL' : 'NULL'}`),
  setDefault: ({ written, default: value = 'NULL' }, { table }) => alter(table, `MODIFY ${written} DEFAULT ${value}`),
};

const DDLS = [...Object.values(WAREHOUSES).map(({ ddl }) => ddl), ORACLE];

/** A short name may also be a part of one of the words before it. */
export const findNameStart = (statement: string, written: string) =>
  statement.indexOf(written, /^.*?\b(table|view)\b\s*(if\s+not\s+exists\b)?/is.exec(statement)?.[0].length);

export function readCreated({ dialects }: Change, flow: Flow, definition: Definition): Created | undefined {
  const { id, creation, place } = definition;
  const relation = flow.relation(id);
  if (!relation || !creation || !isLive({ ...place, text: flow.readText(place) })) return undefined;
  const code = oneLine(readCode({ path: '.sql', text: creation.text }));
  const at = findNameStart(code, creation.written);
  const [head, rest] = [code.slice(0, at), code.slice(at + creation.written.length)];
  const isKnown = dialects?.[place.repo] || (definition.inProgram && /spark/i.test(flow.readText(place)));
  const claimant = isKnown ? undefined : DDLS.find(({ claims }) => claims?.test(code));
  return {
    ...creation,
    repo: place.repo,
    path: place.path,
    ddl: claimant ?? WAREHOUSES[creation.dialect].ddl,
    isGuessed: creation.isGuessed && !claimant,
    kind: (/\b((materialized )?view|dynamic table)\b/i.exec(head)?.[0].toLowerCase() ?? 'table') as Created['kind'],
    target: creation.written + (/^ on cluster [^\s(]+/i.exec(rest)?.[0] ?? ''),
    code,
    relation,
    definition,
  };
}

export const listEdited = ({ diffs }: Change) =>
  new Set(diffs.flatMap(({ repo, edits }) => edits.map(({ path }) => fileKey({ repo, path }))));

/** The relations that the edited files define, or say anything of. */
export function findEdited(change: Change, flow: Flow): Relation[] {
  const edited = listEdited(change);
  const isEdited = ({ place }: { place: FileRef }) => edited.has(fileKey(place));
  return flow.relations.filter(
    ({ definitions, lists }) =>
      definitions.some(isEdited) || lists.some((list) => isEdited(list) || list.columns.some(isEdited)),
  );
}

/** Pairs what two sets of relations create. A definition that moved to another file keeps its name. */
export function pairCreated(change: Change, olds: Relation[], news: Relation[]): Redefined[] {
  const readAll = (flow: Flow, relations: Relation[], others: Relation[]) => {
    const twins = others.flatMap(({ definitions }) => definitions.flatMap(({ id }) => flow.relation(id) ?? []));
    const definitions = [...new Set([...relations, ...twins])].flatMap((each) => each.definitions);
    const all = definitions.flatMap((each) => readCreated(change, flow, each) ?? []);
    return new Map(all.map((each) => [each.definition.id, each]));
  };
  const [before, after] = [readAll(change.base, olds, news), readAll(change.change, news, olds)];
  const nameKey = ({ repo, written }: Created) => `${repo} ${written.toLowerCase()}`;
  const gone = new Map([...before].flatMap(([id, old]) => (after.has(id) ? [] : [[nameKey(old), old] as const])));
  const pairs = [...after].map(([id, created]) => ({ created, old: before.get(id) ?? gone.get(nameKey(created)) }));
  const paired = new Set(pairs.map(({ old }) => old));
  return [...pairs, ...[...gone.values()].filter((old) => !paired.has(old)).map((old) => ({ old }))];
}

/** A new migration names all of these, so the definition only mirrors it, as a schema dump does. */
export const isMigrated = ({ diffs }: Change, ...names: string[]) =>
  diffs.some(({ edits }) =>
    edits.some(
      ({ status, after }) =>
        status === 'added' &&
        recogniseMigration(after) &&
        names.every((name) => findName(readCode(after), name).length),
    ),
  );
