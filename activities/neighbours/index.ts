/**
 * Keeps a run's wire numbers and migration versions apart from those of other runs that are not merged yet.
 *
 * Whoever writes a number, the draft or a specialist, goes by the base alone. The numbers are then read from the change
 * and entered in a ledger that all runs share, and those that a neighbour holds are raised.
 */

import { toFollowId } from '../../contracts/follow.js';
import type { Finding } from '../../contracts/site.js';
import { makeFinding } from '../compatibility/rule.js';
import { whyLocked } from '../owners/send.js';
import { listChanges, openTree } from '../state/change.js';
import { replaceWarnings } from '../state/evidence.js';
import { type Claim, recordNumbering } from '../state/numbering.js';
import { getLiveRepo, listBaseCommits, openBase, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { withoutCredentials } from '../store/git.js';
import { hash } from '../store/hash.js';
import { readDiff } from '../syntax/diff.js';
import type { Source } from '../syntax/sources.js';
import { type Holder, listBranchHolders } from './branches.js';
import { chooseNumbers, isSameClaim, type Wish } from './choose.js';
import { claimKey, type FoundClaim, listClaims, toClaim } from './claims.js';
import { type Entries, openLedger } from './ledger.js';
import { writeNotes } from './notes.js';
import { isQuoted, type Moves, predictPath, renumber } from './renumber.js';

/** Temporal does not know a run of another workspace file's host, which therefore holds its numbers for this long. */
const DAY = 24 * 60 * 60 * 1000;

const identifyRepo = (run: PinnedRun, repo: string) =>
  hash(withoutCredentials(getLiveRepo(run, repo)?.url ?? repo)).slice(0, 8);

async function listOwnClaims(run: Run<'change'>): Promise<FoundClaim[]> {
  const claims = listChanges(run).map((change) => listClaims(change, identifyRepo(run, change.after.repo)));
  return (await Promise.all(claims)).flat();
}

const readOwnDiff = (run: Run<'change'>, repo: string) =>
  readDiff({ before: openBase(run, repo), after: openTree(run, repo) });

async function judgeMoving(run: Run<'change'>, claim: FoundClaim, isTooLate = false): Promise<Wish['moves']> {
  const isByCode =
    !isTooLate &&
    !whyLocked(run, claim) &&
    !(claim.label && run.change.written && isQuoted(claim, await readOwnDiff(run, claim.repo)));
  // In a chain, the count in a file's name orders nothing.
  return isByCode ? 'by code' : claim.migration?.tool.links && !claim.isId ? 'never' : 'by its owner';
}

/** The entries that hold nothing any more. Those of other messages and series are asked about only once they are old. */
async function findEnded(run: PinnedRun, entries: Entries, own: Claim[]): Promise<Entries> {
  const ended = Object.entries(entries).map(async ([runId, entry]) => {
    const isOld = Date.now() - entry.at > DAY;
    const isNear = entry.claims.some(({ space }) => own.some((claim) => claim.space === space));
    if (runId === run.ref.id || !(isOld || isNear)) return [];
    return ((await run.isOpen(entry.workflowId)) ?? !isOld) ? [] : [[runId, entry]];
  });
  return Object.fromEntries((await Promise.all(ended)).flat());
}

/** Whether a claim's base has moved since the run took its numbers. */
function hasBaseMoved(run: Run, { repo }: Claim): boolean {
  const bases = run.numbers.numbering?.bases;
  return bases !== undefined && bases[repo] !== openBase(run, repo).commit;
}

/** Enters the claims in the ledger, under numbers that nobody else holds. */
async function takeNumbers(run: Run, claims: FoundClaim[], isTooLate: boolean) {
  const { id } = run.ref;
  const { held = [], moves = [] } = run.numbers.numbering ?? {};
  const ledger = await openLedger(run);
  // In this order: a run that has ended has published all that it will.
  const ended = await findEnded(run, ledger.entries, claims);
  const listings = [...new Set(claims.map(({ repo }) => repo))].map((repo) =>
    listBranchHolders(
      run,
      identifyRepo(run, repo),
      claims.filter((claim) => claim.repo === repo),
    ),
  );
  const branches = (await Promise.all(listings)).flat();
  const published = branches.filter(({ runId }) => runId === id).flatMap((holder) => holder.claims);
  const wishes: Wish[] = [];
  for (const claim of claims) {
    const findIn = <Each extends Claim>(some: readonly Each[]) =>
      some.find((each) => claimKey(each) === claimKey(claim));
    const [move, was] = [findIn(moves), findIn(held)];
    // One that the run has seen under another number has been changed on purpose.
    const kept = was
      ? was.number === claim.number
        ? was
        : undefined
      : findIn([...(ledger.entries[id]?.claims ?? []), ...published]);
    const isProposed = run.shipping.following && findIn(published)?.number === claim.number;
    const earlier = move?.number === claim.number ? move.to : kept?.number;
    const isPassed = claim.kind === 'version' && hasBaseMoved(run, claim) && !claim.isFree(claim.number);
    wishes.push({ claim, earlier, isPassed, moves: isProposed ? 'never' : await judgeMoving(run, claim, isTooLate) });
  }
  const dropEnded = (entries: Entries) =>
    Object.entries(entries).filter(([runId, entry]) => runId !== id && hash(entry) !== hash(ended[runId] ?? null));
  return ledger.update((latest) => {
    const working = dropEnded({ ...ledger.entries, ...latest }).map(([runId, entry]) => ({
      runId,
      claims: entry.claims,
    }));
    // A branch that is stacked on this run's has this run's claims too.
    const holders: Holder[] = [...branches.filter(({ runId }) => runId !== id), ...working].map((holder) => ({
      ...holder,
      claims: holder.claims.filter((claim) => !published.some((own) => isSameClaim(own, claim))),
    }));
    const chosen = chooseNumbers(
      wishes,
      holders.flatMap((holder) => holder.claims),
      id,
    );
    const granted = [...chosen].map(([claim, number]) =>
      toClaim({ ...claim, number, path: predictPath(claim, number) }),
    );
    const entry = {
      workflowId: run.shipping.following ? toFollowId(id) : id,
      execution: run.execution,
      claims: granted,
    };
    const own =
      latest[id] && hash({ ...latest[id], ...entry }) === hash(latest[id]) ? latest[id] : { ...entry, at: Date.now() };
    return { entries: { ...Object.fromEntries(dropEnded(latest)), [id]: own }, wishes, chosen, granted, holders };
  });
}

const listNumbers = (claims: readonly Claim[]) =>
  String(claims.map((claim) => `${claimKey(claim)} ${claim.number}`).sort());

/**
 * Makes sure that the run holds the numbers in its change, and gives what their owners must renumber themselves. It asks
 * nobody unless they or their bases have changed, or `isFinal` and there are neighbours, of whom the report should have the latest.
 */
export async function settleNumbers(run: Run, { isFinal = false } = {}): Promise<Finding[]> {
  if (run.template.report) return [];
  const [claims, before] = [await listOwnClaims(run), run.numbers.numbering];
  const isHeld =
    before?.execution === run.execution &&
    listNumbers(before.held) === listNumbers(claims) &&
    !claims.some((claim) => hasBaseMoved(run, claim));
  if (before ? isHeld && !(isFinal && before.warnings.length) : !claims.length) return [];

  // What the generators have written by now would keep the old number.
  const isTooLate = isFinal && run.snapshot.workspace.repos.some(({ generate }) => generate.some((each) => each.run));
  const { wishes, chosen, granted, holders } = await takeNumbers(run, claims, isTooLate);
  const listMoves = (by: Wish['moves']): Moves =>
    wishes.flatMap(({ claim, moves }) => {
      const to = chosen.get(claim) as string;
      return moves === by && to !== claim.number ? [[claim, to]] : [];
    });
  const moves = listMoves('by code');
  await renumber(run, moves);
  const notes = writeNotes(moves.length ? await listOwnClaims(run) : claims, holders);
  replaceWarnings(run, before?.warnings ?? [], notes.warnings);
  const earlier = (before?.moves ?? []).flatMap((move) => {
    const again = moves.find(([claim]) => claimKey(claim) === claimKey(move));
    return again ? (again[0].number === move.to ? { ...move, to: again[1] } : []) : move;
  });
  const all = [...earlier, ...moves.map(([claim, to]) => ({ ...toClaim(claim), to }))];
  const distinct = all.filter((move, at) => all.findIndex((each) => claimKey(each) === claimKey(move)) === at);
  recordNumbering(run, {
    execution: run.execution,
    held: granted,
    bases: listBaseCommits(run),
    moves: distinct,
    ...notes,
  });
  return Promise.all(listMoves('by its owner').map(([claim, to]) => askForNumber(run, claim, to)));
}

async function askForNumber(run: Run<'change'>, claim: FoundClaim, to: string): Promise<Finding> {
  const [source] = await (await readOwnDiff(run, claim.repo)).after.read([claim]);
  const message = `Another change that is not merged here has taken ${claim.number}. Give ${claim.name} ${to}, wherever that is written.`;
  return makeFinding(
    source as Source,
    claim.offset,
    claim.member ? 'number-reused' : 'migration-version-taken',
    message,
  );
}

/** Lets `draft` find the change as it numbered it, since a later stage's draft writes on in the files of an earlier one. */
export async function draftAmongNeighbours(run: Run, draft: () => Promise<void>): Promise<void> {
  const { numbering } = run.numbers;
  const claims = numbering?.moves.length ? await listOwnClaims(run) : [];
  const back: Moves = [];
  const moves = (numbering?.moves ?? []).map((move) => ({ ...move }));
  for (const claim of claims) {
    const move = moves.find((each) => claimKey(each) === claimKey(claim) && each.to === claim.number);
    if (!move || (await judgeMoving(run, claim)) !== 'by code') continue;
    // The base may have moved on, and taken the first number or the very file.
    const isAlone = claims.filter(({ space }) => space === claim.space).length === 1;
    const first = claim.isFree(move.number) ? move.number : isAlone && claim.isFree(claim.number) && claim.next;
    if (!first || first === claim.number) continue;
    if (claim.migration && (await openBase(run, claim.repo).entries()).has(predictPath(claim, first))) continue;
    move.number = first;
    back.push([claim, first]);
  }
  if (numbering) recordNumbering(run, { ...numbering, moves });
  await renumber(run, back);
  await draft();
  await settleNumbers(run);
}
