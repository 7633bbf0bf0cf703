/** What a branch breaks, and what it may break where the flow cannot see. */
import { fileKey } from '../../../contracts/site.js';
import { listNames, pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, knownColumns, type Relation, type Resolved } from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import { findUnseen } from '../questions/impact.js';
import { anyEdge, copies, findOrigins, walkUp } from '../questions/walk.js';
import { findCaptured } from '../verdict/captured.js';
import { listProblems } from '../verdict/problems.js';
import { isRedefined } from '../verdict/touched.js';
import { type Change, type Difference, type Fault, isEdited, isLoss, isMade } from './changes.js';
import { judgeDangling, listNewUnknowns, ONLY_WARNS } from './dangling.js';

/** A column that is gone or has another name. */
type Loss = Change & Required<Pick<Change, 'old'>>;

export const listLosses = (changes: Change[]) => changes.filter((each): each is Loss => isLoss(each) && !!each.old);

const describeLoss = ({ old, now }: Loss) =>
  `${formatColumn(old)}, which the branch ${now ? `renames to ${now.name}` : 'removes'}`;

const listUnknowns = (flow: Flow, relation: Relation) => flow.resolve(relation).flatMap(({ unknowns }) => unknowns);

/** What the database or dbt would refuse now, and did not before. */
function findRefused({ base, branch }: Difference, relation: Relation, old: Relation | undefined, losses: Loss[]) {
  const known = new Set(old ? listProblems(base, old).map(({ message }) => message) : []);
  const isWhole = !listUnknowns(branch, relation).length;
  return listProblems(branch, relation).flatMap(({ place, message, missing, isOptional }): Fault[] => {
    const named = losses.filter((each) => each.old.key === missing?.toLowerCase());
    const isListed = relation.lists.some(({ columns }) => columns.some((column) => column.place === place));
    const loss = named.find((each) => (each.relation === relation) === isListed);
    if ((known.has(message) || isOptional) && !loss) return [];
    // What a template could not work out may be just what the query lacks.
    if (!loss) return [{ outcome: isWhole ? 'breaks' : 'unknown', relation, place, message }];
    if (isOptional) {
      const warning = `${relation.name} still builds, with a null in place of ${describeLoss(loss)}.`;
      return [{ outcome: 'warning', relation, place, message: warning }];
    }
    const told = isListed ? message : `${relation.name} reads ${describeLoss(loss)}.`;
    return [{ outcome: 'breaks', relation, place, message: told, from: formatColumn(loss.old) }];
  });
}

/** A lost name that still resolves, but in a subquery and to a column of the query around it. */
function findCapturedLosses({ base, branch }: Difference, relation: Relation, old: Relation, losses: Loss[]): Fault[] {
  return findCaptured(base, branch, old, relation).map(({ place, message, missing }) => {
    const named = losses.filter((each) => each.old.key === missing?.toLowerCase());
    // Of several, any may be the subquery's.
    const [loss] = named.length === 1 ? named : [];
    if (!loss) return { outcome: 'breaks', relation, place, message };
    const told = `${relation.name} reads ${describeLoss(loss)}. The subquery now takes that name from the query around it.`;
    return { outcome: 'breaks', relation, place, message: told, from: formatColumn(loss.old) };
  });
}

const listNamed = ({ steps }: Resolved) =>
  steps
    .flatMap((step) => [...step.logic, ...knownColumns(step.shape).flatMap(({ inputs }) => inputs)])
    .filter(({ reference }) => reference);

/** A lost name that still resolves, but only since a source whose columns are not known may have any. */
function findStrayed({ base, branch }: Difference, relation: Relation, old: Relation, losses: Loss[]): Fault[] {
  if (!losses.length) return [];
  const taken = new Set(
    base
      .resolve(old)
      .flatMap(listNamed)
      .flatMap(({ from }) => (from.shape.relation ? from : [...findOrigins(from, copies)])),
  );
  return branch.resolve(relation).flatMap((owner) =>
    listNamed(owner).flatMap(({ from, reference }): Fault[] => {
      const loss = losses.find((each) => each.old.key === from.key && taken.has(each.old));
      if (!loss || [...walkUp(branch, [from], copies)].some(({ shape, key }) => shape.named.has(key))) return [];
      // Had the other source had that name too, the query as it stands would have been ambiguous.
      const isSure = !loss.mayRemain && !isRedefined(old, relation);
      const doubt = isSure ? '' : ' It works only if a source whose columns are not known has that name.';
      const message = `${relation.name} reads ${describeLoss(loss)}.${doubt}`;
      return [
        {
          outcome: isSure ? 'breaks' : 'unknown',
          relation,
          place: findOwnPlace(owner, reference),
          message,
          from: formatColumn(loss.old),
        },
      ];
    }),
  );
}

/**
 * A query that nobody edited, and whose column no longer takes what it did. `*` in a union does that with no error:
 * by position it mixes columns up, and by name it gives nulls.
 */
function findShifted({ changes }: Difference, relation: Relation, losses: Loss[]): Fault[] {
  return changes.flatMap(({ relation: own, change, inherited, old, now, place }): Fault[] => {
    if (own !== relation || change !== 'computed' || !inherited || !old || !now) return [];
    const getSuccessor = (column: Column) => losses.find((each) => each.old === column)?.now ?? column;
    const [before, after] = [[...findOrigins(old, anyEdge)], [...findOrigins(now, anyEdge)]];
    const isSame = (was: Column, is: Column) => formatColumn(getSuccessor(was)) === formatColumn(is);
    const gains = after.filter((is) => !before.some((was) => isSame(was, is)));
    const lacks = before.filter((was) => !after.some((is) => isSame(was, is)));
    // A column that has moved to another of the query's sources, or come to one more, is still the one meant.
    const lost = lacks.find((was) => !gains.some(({ key }) => key === was.key));
    const stray = gains.find(({ key }) => key !== now.key && !lacks.some((was) => was.key === key));
    const from = lost && formatColumn(lost);
    if (!stray && !from) return [];
    const message = stray
      ? `${formatColumn(now)} now takes ${formatColumn(stray)} ${from ? `in place of ${from}` : 'too'}.`
      : `${formatColumn(now)} no longer takes ${from}, and has nulls in its place.`;
    return [{ outcome: 'breaks', relation, place, message, from }];
  });
}

const isUndefined = ({ definitions }: Relation) => definitions.every((each) => each.isUndefined);

/** It reads a relation that nothing defines any more, or refers to a new one that nothing does. */
function findDangling({ base, branch, gone }: Difference, relation: Relation, old: Relation | undefined): Fault[] {
  const before = old ? base.findInputs(old) : new Set<Relation>();
  return [...branch.findInputs(relation)].flatMap((input): Fault[] => {
    if (isMade(input)) return [];
    const isSame = (each: Relation) =>
      isUndefined(input)
        ? listNames(each).some((name) => listNames(input).includes(name))
        : isMade(each) && input.definitions.some(({ id }) => base.relation(id) === each);
    // A table that it read is not itself, though they share a name.
    const isItsInput = (each: Relation) => [...base.findInputs(each)].some(({ id }) => id === input.id);
    const lost = gone.find((each) => (before.has(each) || isUndefined(input)) && isSame(each) && !isItsInput(each));
    const wasRead = [...before].some(({ id }) => id === input.id) && !(lost && base.relation(input.id) === lost);
    if (wasRead || !(lost || (input.definitions.length && isUndefined(input) && !base.relation(input.id)))) return [];
    const owner = branch.resolve(relation).find(({ reads }) => reads.has(input));
    const place = owner ? findOwnPlace(owner, owner.reads.get(input)) : relation.place;
    const message = lost
      ? `${relation.name} reads ${lost.name}, which the branch removes or renames.`
      : `${relation.name} refers to ${input.name}, which no repository defines. It works only if a package does.`;
    if (lost && relation.kind === 'test' && input.definitions.length && isUndefined(input))
      return [{ outcome: 'warning', relation, place, message: `${message} ${ONLY_WARNS}` }];
    return [{ outcome: lost ? 'breaks' : 'unknown', relation, place, message, from: lost?.name }];
  });
}

/** What cannot be read of a relation that the branch edits, or that reads a lost column. */
function findUnread(
  { base, branch }: Difference,
  relation: Relation,
  old: Relation | undefined,
  losses: Loss[],
): Fault[] {
  const arriving = losses.filter((each) => each.relation !== relation);
  const names = new Set(arriving.map((each) => each.old.key));
  const [unknown] = isEdited({ base, branch }, old, relation)
    ? listUnknowns(branch, relation)
    : branch
        .resolve(relation)
        .flatMap((owner) => (names.size && owner.unknowns.length ? findUnseen(owner, names) : []));
  if (!unknown) return [];
  const [loss] = arriving;
  const lead = loss ? `${relation.name} may read ${describeLoss(loss)}` : `The branch changes ${relation.name}`;
  const place = fileKey(unknown.place) === fileKey(relation.place) ? unknown.place : relation.place;
  return [{ outcome: 'unknown', relation, place, message: `${lead}, but ${unknown.cause}.` }];
}

function findUnreadFiles(difference: Difference): Fault[] {
  return listNewUnknowns(difference).map(
    (unknown) =>
      judgeDangling(difference, unknown) ?? {
        outcome: 'unknown',
        place: unknown.place,
        message: `The flow cannot read this: ${unknown.cause}.`,
      },
  );
}

export function findFaults(difference: Difference): Fault[] {
  const { branch, pairs, changes } = difference;
  const lost = new Map<Relation, Loss[]>();
  for (const loss of listLosses(changes)) pushTo(lost, loss.relation, loss);
  const inRelations = [...pairs].flatMap(([relation, old]) => {
    const losses = [...branch.findInputs(relation), relation].flatMap((each) => lost.get(each) ?? []);
    const captured = old ? findCapturedLosses(difference, relation, old, losses) : [];
    const strayed = old ? findStrayed(difference, relation, old, losses) : [];
    const faults = [
      ...(branch.parses(relation) ? findRefused(difference, relation, old, losses) : []),
      ...captured,
      ...strayed.filter(
        ({ place }) => !captured.some((each) => branch.findLine(each.place) === branch.findLine(place)),
      ),
      ...findDangling(difference, relation, old),
      ...listUnknowns(branch, relation).flatMap((unknown) => judgeDangling(difference, unknown) ?? []),
    ];
    if (!faults.length) faults.push(...findShifted(difference, relation, losses));
    if (relation.definitions.length && relation.definitions.every(({ isDisabled }) => isDisabled))
      return faults.map(
        (each): Fault => ({
          ...each,
          outcome: 'warning',
          message: `${each.message} It is disabled, so no build fails.`,
        }),
      );
    return faults.some(({ outcome }) => outcome === 'breaks')
      ? faults
      : [...faults, ...findUnread(difference, relation, old, losses)];
  });
  const all = [...inRelations, ...findUnreadFiles(difference)];
  const identify = ({ place, message }: Fault) => `${fileKey(place)} ${branch.findLine(place)} ${message}`;
  return [...new Map(all.map((each) => [identify(each), each])).values()];
}
