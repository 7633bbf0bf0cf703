/** What became of each relation and column of one flow in another. */
import type { ColumnChange } from '../../../contracts/comparison.js';
import { listTables, pushTo } from '../graph/catalog.js';
import type { Definition } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { type Column, findColumn, isConsumer, listedColumn, type Relation } from '../graph/nodes.js';
import { locateColumn } from '../questions/impact.js';
import { copies, sortUpstreamFirst, walkUp } from '../questions/walk.js';
import { findOwnCast } from '../reshape/casts.js';
import type { Place } from '../source/place.js';
import { Fingerprinter } from '../verdict/fingerprints.js';
import { findTouched, isRedefined } from '../verdict/touched.js';

export interface Change extends Pick<ColumnChange, 'change' | 'was' | 'type' | 'inherited'> {
  /** The branch's, unless it is gone. */
  relation: Relation;
  place: Place;
  /** The column in the base, and in the branch. */
  old?: Column;
  now?: Column;
  /** A source whose columns are not known may still give a column of the old name. */
  mayRemain?: boolean;
}

export interface Difference {
  base: Flow;
  branch: Flow;
  /** The branch's relations that may be affected, upstream first, each with what it was. */
  pairs: Map<Relation, Relation | undefined>;
  /** The base's relations that no longer go by their name. */
  gone: Relation[];
  changes: Change[];
}

export interface Fault {
  /** `unknown`: the flow cannot show that it does not break. `warning`: it is amiss, and fails no build. */
  outcome: 'breaks' | 'unknown' | 'warning';
  relation?: Relation;
  place: Place;
  message: string;
  /** The column or relation that it lacks, as the base calls it. */
  from?: string;
}

/** The workspace itself says which columns it has. */
export const isMade = ({ definitions, lists }: Relation) =>
  definitions.some(({ query }) => query) || lists.some(({ role }) => role === 'declares');

export const isLoss = ({ change }: Change) => change === 'removed' || change === 'renamed';

/** Where a template cannot be read in full, its SQL may be as it was though its file is not. */
export function isEdited(
  { base, branch }: Pick<Difference, 'base' | 'branch'>,
  old: Relation | undefined,
  relation: Relation,
) {
  const isRewritten = ({ query, place }: Definition) =>
    query?.unknowns.length && base.readText(place) !== branch.readText(place);
  return !old || isRedefined(old, relation) || relation.definitions.some(isRewritten);
}

/** A record's id has its path, so one that was moved is known by its name. */
function pairRelations(base: Flow, branch: Flow): Map<Relation, Relation> {
  const arrivals = new Map<string, Relation[]>();
  const label = ({ kind, name, place }: Relation) => `${place.repo} ${kind} ${name}`;
  for (const each of branch.relations) if (!base.relation(each.id)) pushTo(arrivals, label(each), each);
  return new Map(
    base.relations.flatMap((old) => {
      const now = branch.relation(old.id) ?? arrivals.get(label(old))?.shift();
      return now && old.definitions.length && (isMade(now) || !isMade(old)) ? [[old, now]] : [];
    }),
  );
}

/** As DDL, a schema or YAML declares it, or else as the relation's own query casts it. */
function findType(flow: Flow, relation: Relation, column: Column): { declared?: string; cast?: string } {
  const listed = relation.lists.flatMap(({ columns }) => columns).filter(({ name }) => name === column.name);
  const sized = listed.map(({ written }) => /^\w+\s*(\([\d\s,]+\))?/.exec(written?.definition ?? '')?.[0]);
  const inner = walkUp(flow, [column], (input, own) => copies(input, own) && !input.from.shape.relation);
  const [cast] = [...inner].flatMap((each) => {
    const span = findOwnCast(each);
    return span ? (each.shape.step?.owner.sql.text.slice(span.start, span.end) ?? []) : [];
  });
  const tidy = (type: string | undefined) => type?.trim().toLowerCase().replace(/\s+/g, ' ');
  return { declared: tidy(sized.find(Boolean) ?? listed.find(({ type }) => type)?.type), cast: tidy(cast) };
}

class Comparer {
  /** The new key of each renamed column, by its relation's id and old key. */
  private readonly renames = new Map<string, string>();
  private readonly printNew = new Fingerprinter();
  private readonly printOld = new Fingerprinter({
    keepsOld: false,
    find: (relation, key) => ({
      relation: this.successors.get(relation)?.id ?? relation.id,
      key: this.renames.get(`${relation.id} ${key}`) ?? key,
    }),
  });

  constructor(
    private readonly base: Flow,
    private readonly branch: Flow,
    private readonly successors: Map<Relation, Relation>,
  ) {}

  /** Relations must come upstream first, so that a reader which follows a renaming is seen to be as it was. */
  compare(old: Relation, relation: Relation): Change[] {
    const { base, branch } = this;
    if (!base.parses(old) || !branch.parses(relation)) return [];
    const [before, after] = [base.resolveShape(old), branch.resolveShape(relation)];
    const isOwn = isRedefined(old, relation);
    // An open list gives a column of any name, which is the old one only if it is made alike.
    const isKept = (column: Column) => {
      const now = findColumn(after, column.name);
      return now && (after.named.has(column.key) || this.isMadeAlike(column, now));
    };
    const isOld = (column: Column) => {
      const was = findColumn(before, column.name);
      return was && (before.named.has(column.key) || this.isMadeAlike(was, column));
    };
    const fresh = new Set(after.columns.filter((column) => column.name && !isOld(column)));
    const changes = before.columns.flatMap((column): Omit<Change, 'relation' | 'place'>[] => {
      if (!column.name || listedColumn(before, column.name) !== column) return [];
      const kept = listedColumn(after, column.name);
      if (isKept(column)) return kept ? this.compareColumn(old, relation, column, kept, isOwn) : [];
      const mayRemain = findColumn(after, column.name) !== undefined;
      const now = [...fresh].find((each) => this.isRenaming(old, relation, column, each));
      if (!now) return [{ change: 'removed', old: column, mayRemain }];
      fresh.delete(now);
      this.renames.set(`${old.id} ${column.key}`, now.key);
      return [{ change: 'renamed', old: column, now, was: column.name, mayRemain }];
    });
    for (const now of fresh) changes.push({ change: 'added', now });
    if (isOwn && !this.hasSameRows(old, relation)) changes.push({ change: 'rows' });
    const locate = ({ old: was, now }: Pick<Change, 'old' | 'now'>) =>
      now ? locateColumn(branch, now) : was ? locateColumn(base, was) : relation.place;
    return changes.map((each) => ({ ...each, relation, place: locate(each), inherited: !isOwn || undefined }));
  }

  private isMadeAlike(old: Column, now: Column): boolean {
    return this.printOld.column(old) === this.printNew.column(now);
  }

  /** A declared column is made of nothing, so it is known by its position and type. */
  private isRenaming(old: Relation, relation: Relation, was: Column, now: Column): boolean {
    if (!relation.lists.some(({ role }) => role === 'declares')) return this.isMadeAlike(was, now);
    return (
      was.shape.columns.indexOf(was) === now.shape.columns.indexOf(now) &&
      findType(this.base, old, was).declared === findType(this.branch, relation, now).declared
    );
  }

  private compareColumn(old: Relation, relation: Relation, was: Column, now: Column, isOwn: boolean) {
    const isAlike = this.isMadeAlike(was, now);
    if (isAlike && !isOwn) return [];
    const [before, after] = [findType(this.base, old, was), findType(this.branch, relation, now)];
    const types = (['declared', 'cast'] as const)
      .map((how) => ({ was: before[how], type: after[how] }))
      .find((each) => each.was && each.type && each.was !== each.type);
    if (types) return [{ change: 'retyped' as const, old: was, now, ...types }];
    return isAlike ? [] : [{ change: 'computed' as const, old: was, now }];
  }

  private hasSameRows(old: Relation, relation: Relation): boolean {
    const print = (printer: Fingerprinter, flow: Flow, each: Relation) => {
      const steps = flow.resolve(each).flatMap((owner) => owner.steps);
      const { keys, filters } = printer.rows(steps, () => false);
      return `${keys} ${filters}`;
    };
    return print(this.printOld, this.base, old) === print(this.printNew, this.branch, relation);
  }
}

const spellTables = (relation: Relation) =>
  String([...new Set(listTables(relation).map(({ name }) => name.toLowerCase()))].sort());

export function findDifference(base: Flow, branch: Flow): Difference {
  const successors = pairRelations(base, branch);
  const predecessors = new Map([...successors].map(([old, now]) => [now, old]));
  const defined = base.relations.filter((each) => each.definitions.length && !isConsumer(each));
  const isAliased = (old: Relation) => spellTables(old) !== spellTables(successors.get(old) ?? old);
  const gone = defined.filter((old) => !successors.has(old) || isAliased(old));
  const stranded = gone.flatMap((old) => base.findReaders(old)).flatMap((reader) => successors.get(reader) ?? []);
  const edited = [...successors].flatMap(([old, now]) => (isEdited({ base, branch }, old, now) ? now : []));
  const touched = sortUpstreamFirst(branch, [...findTouched(base, branch), ...edited, ...stranded]);
  const pairs = new Map(touched.map((each) => [each, predecessors.get(each) ?? base.relation(each.id)]));
  const comparer = new Comparer(base, branch, successors);
  const changes = [
    ...gone.filter(isMade).map((old): Change => {
      const now = successors.get(old);
      if (!now) return { change: 'removed', relation: old, place: old.place };
      return { change: 'renamed', relation: now, place: now.place, was: old.table?.name };
    }),
    ...[...pairs].flatMap(([relation, old]): Change[] => {
      if (isConsumer(relation) || !isMade(relation)) return [];
      return old && isMade(old)
        ? comparer.compare(old, relation)
        : [{ change: 'added', relation, place: relation.place }];
    }),
  ];
  return { base, branch, pairs, gone, changes };
}
