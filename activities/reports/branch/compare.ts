/** Compares a branch with its merge base, in all repositories. It needs no run. */
import pluralize from 'pluralize';
import type { ColumnChange, Comparison, Note } from '../../../contracts/comparison.js';
import { LIMITS } from '../../../contracts/limits.js';
import { type FileRef, type Finding, fileKey, type Impact } from '../../../contracts/site.js';
import { toImpact } from '../../columns/impact-report.js';
import { type FlowSource, openFlow } from '../../columns/open-flow.js';
import { noteSwitchedOff } from '../../columns/unseen.js';
import { findIncompatibilities, ONLY_FLAGGED } from '../../compatibility/index.js';
import { findFaults, listLosses } from '../../flow/difference/breaks.js';
import { type Change, type Difference, type Fault, findDifference } from '../../flow/difference/changes.js';
import { findHalfWay } from '../../flow/difference/half-way.js';
import { findReachOfLosses, findReachOfValues } from '../../flow/difference/reach.js';
import type { Flow } from '../../flow/graph/flow.js';
import type { Place } from '../../flow/source/place.js';
import { findPrograms } from '../../search/trace.js';
import { changedFiles } from '../../store/tree.js';
import { guessCategory } from '../../syntax/categories.js';
import { mayHoldSql } from '../../syntax/embedded-sql.js';
import { findMentions, listWords } from './outside.js';
import { summarise } from './wording.js';

/** One repository at the merge base and on the branch. The two are the same where it has no such branch. */
export interface Sides {
  before: FlowSource;
  after: FlowSource;
}

/** Of each list, so that a comparison fits in a result. */
const MOST_LISTED = 500;
const MOST_NAMED = 5;

const locate = (flow: Flow, place: Place) => ({ repo: place.repo, path: place.path, line: flow.findLine(place) });

/** The SQL in a program is read if the branch edits the program, or if that names a relation which has changed. */
async function openDifference(sides: Sides[], edited: FileRef[]): Promise<Difference> {
  const isProgram = ({ path }: FileRef) => mayHoldSql(path, 'select ') && guessCategory(path) === 'source';
  const programs = new Map(edited.filter(isProgram).map((file) => [fileKey(file), file]));
  const open = (side: keyof Sides) =>
    openFlow(
      sides.map(({ [side]: source }) => {
        const own = [...programs.values()].filter(({ repo }) => repo === source.tree.repo);
        return { ...source, programs: own.map(({ path }) => path) };
      }),
    );
  const trees = sides.map(({ after }) => after.tree);
  for (;;) {
    const difference = findDifference(await open('before'), await open('after'));
    const relations = new Set([...difference.gone, ...difference.changes.map(({ relation }) => relation)]);
    const known = programs.size;
    for (const [repo, paths] of Object.entries(await findPrograms(trees, [...relations].flatMap(listWords))))
      for (const path of paths) programs.set(fileKey({ repo, path }), { repo, path });
    if (programs.size === known) return difference;
  }
}

/** A reader that breaks has lost its inputs, which is no change of its own. */
function listChanges({ base, branch, changes }: Difference, broken: Fault[]): ColumnChange[] {
  const relations = new Set(broken.map(({ relation }) => relation));
  const isSymptom = ({ change, relation, inherited }: Change) =>
    change === 'computed' && inherited && relations.has(relation);
  return changes
    .filter((each) => !isSymptom(each))
    .map(({ change, relation, place, old, now, was, type, inherited }) => ({
      ...locate(change === 'removed' ? base : branch, place),
      ...{ change, relation: relation.name, column: (now ?? old)?.name, was, type, inherited },
    }));
}

function listTouched(difference: Difference, broken: Fault[]): Impact[] {
  const { base, branch } = difference;
  const reached = [
    ...toImpact(base, findReachOfLosses(difference, broken)),
    ...toImpact(branch, findReachOfValues(difference)),
  ];
  const drawn = new Set(reached.flatMap(({ breaks, relation, from }) => (breaks ? `${relation} ${from}` : [])));
  const others = broken.flatMap(({ relation, place, from }): Impact[] => {
    if (!relation || !from || drawn.has(`${relation.name} ${from}`)) return [];
    const isListed = relation.kind === 'test' || from.startsWith(`${relation.name}.`);
    const column = from.slice(from.lastIndexOf('.') + 1);
    return [
      {
        ...locate(branch, place),
        relation: relation.name,
        column,
        edge: isListed ? 'tests' : 'logic',
        breaks: true,
        from,
      },
    ];
  });
  return [...others, ...reached].sort((a, b) => Number(b.breaks) - Number(a.breaks));
}

function listLimits({ branch, changes }: Difference, outside: FileRef[]): string[] {
  const named = outside.slice(0, MOST_NAMED).map(fileKey).join(', ');
  return [
    ...(outside.length
      ? [
          `The flow reads nothing, or only the SQL, of ${pluralize('changed file', outside.length, true)}: ${named}${outside.length > MOST_NAMED ? ' and more' : ''}.`,
        ]
      : []),
    ...(changes.some(({ change }) => change === 'retyped')
      ? ['The flow does not check that readers can take a new type.']
      : []),
    ...new Set(listLosses(changes).flatMap(({ relation, old }) => noteSwitchedOff(branch, [relation], [old.key]))),
  ];
}

/** SQL that the flow passed over, and a schema too large for it, could hold anything. */
async function findTooLarge(sides: Sides[], outside: FileRef[]): Promise<Note[]> {
  const notes: Note[] = [];
  for (const { repo, path } of outside.filter((file) => /\.(sqlx?|proto|avsc|lkml)$/.test(file.path))) {
    const entries = await sides.find(({ after }) => after.tree.repo === repo)?.after.tree.entries();
    if ((entries?.get(path)?.size ?? 0) > LIMITS.fileBytes)
      notes.push({ repo, path, line: 1, message: 'The branch changes this file, which is too large to read.' });
  }
  return notes;
}

export async function compareBranch(sides: Sides[]): Promise<Comparison> {
  const moved = sides
    .map(({ before, after }) => ({ before: before.tree, after: after.tree }))
    .filter(({ before, after }) => before.commit !== after.commit);
  const listEdited = async ({ before, after }: (typeof moved)[number]) =>
    (await changedFiles(before, after)).map(({ path }) => ({ repo: after.repo, path }));
  const edited = (await Promise.all(moved.map(listEdited))).flat();
  const difference = await openDifference(sides, edited);
  const { base, branch } = difference;
  const toNote = ({ place, message }: Pick<Fault, 'place' | 'message'>): Note => ({
    ...locate(branch, place),
    message,
  });

  const faults = findFaults(difference);
  const pick = (wanted: Fault['outcome']) => faults.filter(({ outcome }) => outcome === wanted);
  const broken = pick('breaks');
  const incompatible = await findIncompatibilities(moved, { fields: [], notes: [] }, branch);
  const isFlagged = ({ rule }: Finding) => ONLY_FLAGGED.includes(rule);
  const breaks = [
    ...incompatible.filter((each) => !isFlagged(each)),
    ...broken.map((each) => ({ rule: 'flow-broken', ...toNote(each) })),
  ];
  const doubts = pick('unknown').map(toNote);
  const told = new Set([...breaks, ...doubts].map(fileKey));
  const outside = edited.filter((file) => !base.settled.has(fileKey(file)) && !branch.settled.has(fileKey(file)));
  const mentions = await findMentions(
    difference,
    sides.map(({ after }) => after.tree),
  );
  const unseen = [
    ...doubts,
    ...[...(await findTooLarge(sides, outside)), ...mentions.unseen].filter((each) => !told.has(fileKey(each))),
  ];
  const lists = {
    changes: listChanges(difference, broken),
    breaks,
    unseen,
    warnings: [
      ...pick('warning').map((each) => ({ rule: 'flow-warning', ...toNote(each) })),
      ...incompatible.filter(isFlagged),
      ...mentions.warnings.filter((each) => !told.has(fileKey(each))),
    ],
    halfWay: findHalfWay(difference).map(toNote),
    touched: listTouched(difference, broken),
  };
  const cut = Object.entries(lists).filter(([, list]) => list.length > MOST_LISTED);
  const untold = outside.filter((file) => !told.has(fileKey(file)));
  return {
    outcome: breaks.length ? 'breaks' : unseen.length ? 'unknown' : 'passed',
    summary: moved.length ? summarise(lists, untold.length) : 'The base holds the branch already.',
    repos: moved.map(({ before, after }) => ({ name: after.repo, base: before.commit, commit: after.commit })),
    ...lists,
    ...Object.fromEntries(cut.map(([key, list]) => [key, list.slice(0, MOST_LISTED)])),
    limits: [
      ...cut.map(([key, list]) => `Of ${list.length} entries under "${key}", only the first ${MOST_LISTED} are kept.`),
      ...listLimits(difference, untold),
    ].slice(0, MOST_LISTED),
  };
}
