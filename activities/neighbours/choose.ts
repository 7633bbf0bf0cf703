/** Chooses for each claim a number that no neighbour holds. */

import { byVersion, raiseVersion } from '../migrations/index.js';
import type { Claim } from '../state/numbering.js';
import { hash } from '../store/hash.js';
import { claimKey, type FoundClaim } from './claims.js';

export interface Wish {
  claim: FoundClaim;
  /** The number that the run was given for it before. */
  earlier?: string;
  /** The base has gained this version or a higher one during the run. */
  isPassed?: boolean;
  /** `by code`: it can be renumbered here. `by its owner`: it must be asked for. `never`: it is published, or only a name. */
  moves: 'by code' | 'by its owner' | 'never';
}

const compare = (a: string, b: string) => byVersion({ version: a }, { version: b });

const findHighest = (versions: string[]) => versions.toSorted(compare).at(-1) ?? '';

export const isSameNumber = ({ kind }: Claim, a: string, b: string) =>
  a !== '' && (kind === 'version' ? compare(a, b) === 0 : a === b);

/** Two runs that add the very same thing do not collide. */
export const isSameClaim = (a: Claim, b: Claim) =>
  claimKey(a) === claimKey(b) && a.number === b.number && a.digest === b.digest;

/** Copies of a message must agree on the wire, and migrations of one name cannot be told apart where they are named. */
const twinKey = ({ kind, repo, name, number, migration }: FoundClaim) =>
  [kind, migration ? repo : '', name, number].join(' ');

function listTwins(wishes: Wish[]): [Wish, ...Wish[]][] {
  const groups = new Map<string, [Wish, ...Wish[]]>();
  for (const wish of wishes) {
    const key = twinKey(wish.claim);
    if (!groups.get(key)?.push(wish)) groups.set(key, [wish]);
  }
  // Migrations keep their order. A field that has had its number keeps it, whatever comes to stand before it.
  const isKept = ({ claim, earlier }: Wish) => Number(!claim.migration && earlier !== undefined);
  return [...groups.values()].sort(([a], [b]) => isKept(b) - isKept(a) || compare(a.claim.number, b.claim.number));
}

/** Each claim with the number that it is to have. `held` is what the neighbours have. */
export function chooseNumbers(wishes: Wish[], held: Claim[], runId: string): Map<FoundClaim, string> {
  const chosen = new Map<FoundClaim, string>();
  for (const twins of listTwins(wishes)) {
    const [{ claim }] = twins;
    const isBeside = (other: Claim) =>
      other.kind === claim.kind && other.number !== '' && twins.some((each) => each.claim.space === other.space);
    const theirs = held
      .filter((other) => isBeside(other) && !twins.some((each) => isSameClaim(each.claim, other)))
      .map(({ number }) => number);
    const given = [...chosen].filter(([other]) => isBeside(other));
    const moved = given.flatMap(([other, number]) => (other.number === number ? [] : number));
    const isFree = (number: string) => claim.kind === 'revision' || twins.every((each) => each.claim.isFree(number));
    const isAmong = (numbers: string[], number: string) => numbers.some((other) => isSameNumber(claim, other, number));
    const earlier = twins.find((each) => each.earlier && isFree(each.earlier))?.earlier;
    const isByCode = twins.every(({ moves }) => moves === 'by code');
    let number = (isByCode && earlier) || claim.number;
    // A new migration goes after the neighbours', so that the order of versions is the order in which they were asked for.
    const before = claim.kind === 'version' ? [...moved, ...(isByCode && !earlier ? theirs : [])] : [];
    const isPassed = isByCode && !earlier && twins.some((each) => each.isPassed);
    const isInTheWay =
      isPassed || isAmong([...theirs, ...moved], number) || before.some((other) => compare(other, number) > 0);
    if (!claim.number || twins.some(({ moves }) => moves === 'never')) number = claim.number;
    else if (isInTheWay) {
      const taken = [...theirs, ...given.map(([, each]) => each)];
      if (claim.kind === 'revision') number = hash([number, runId]).slice(0, 12);
      else if (claim.kind === 'version') {
        const raised = raiseVersion(findHighest([number, ...taken]));
        number = findHighest([raised, ...twins.flatMap((each) => each.claim.next ?? [])]);
      } else number = findAbove(Number(number), (each) => isFree(each) && !isAmong(taken, each)) ?? number;
    }
    for (const each of twins) chosen.set(each.claim, number);
  }
  return chosen;
}

/** Wider than Protobuf's own range, and than any that people reserve short of `max`. */
const FARTHEST = 100_000;

function findAbove(number: number, isFree: (number: string) => boolean): string | undefined {
  for (let next = number + 1; next < number + FARTHEST; next++) if (isFree(String(next))) return String(next);
  return undefined;
}
