/** What the report and the rollout say of the neighbours. */

import type { RolloutStep } from '../../contracts/result.js';
import { joinNames } from '../rollout/plan/step.js';
import type { Claim, Numbering } from '../state/numbering.js';
import type { Holder } from './branches.js';
import { isSameClaim, isSameNumber } from './choose.js';
import type { FoundClaim } from './claims.js';

const MOST_NAMED = 8;

const BY_VERSION =
  'Merge and apply them in the order of their versions: a migration that comes after a higher one has run may be skipped or refused, and needs a new version first.';

function nameHolder({ runId, branch }: Holder): string {
  if (!runId) return `${branch}, since this run began,`;
  return branch ? `the open branch ${branch}` : `the open run ${runId}`;
}

/** Each neighbour is named for what it adds, and not again for what it is stacked on or has since published. */
function describeHolders(own: FoundClaim[], holders: Holder[], describe: (claim: Claim) => string): string[] {
  const named: Claim[] = [...own];
  const getRank = ({ runId, branch }: Holder) => (runId ? (branch ? 1 : 2) : 0);
  const sorted = holders.toSorted((a, b) => getRank(a) - getRank(b) || a.claims.length - b.claims.length);
  const phrases = sorted.flatMap((holder) => {
    const isNamed = (claim: Claim) =>
      named.some((other) =>
        isSameClaim(own.includes(other as FoundClaim) ? claim : { ...claim, digest: other.digest }, other),
      );
    const claims = holder.claims.filter((claim) => claim.space === own[0]?.space && !isNamed(claim));
    named.push(...claims);
    return claims.length ? `${nameHolder(holder)} has ${joinNames([...new Set(claims.map(describe))])}` : [];
  });
  const more = phrases.length - MOST_NAMED;
  return more > 1 ? [...phrases.slice(0, MOST_NAMED), `${more} more have others`] : phrases;
}

export function writeNotes(claims: FoundClaim[], holders: Holder[]): Pick<Numbering, 'warnings' | 'steps'> {
  const [warnings, steps]: [string[], RolloutStep[]] = [[], []];
  for (const space of new Set(claims.map((claim) => claim.space))) {
    const own = claims.filter((claim) => claim.space === space);
    const [{ repo, path, migration }] = own as [FoundClaim];
    const describe = (claim: Claim) =>
      migration ? claim.path.replace(migration.folder, '') : `${claim.name} = ${claim.number}`;
    const theirs = describeHolders(own, holders, describe);
    if (!theirs.length) continue;
    const isShared = (claim: Claim) =>
      holders.some((holder) =>
        holder.claims.some(
          (other) =>
            other.space === space && isSameNumber(claim, claim.number, other.number) && !isSameClaim(claim, other),
        ),
      );
    const advice = migration
      ? (migration.tool.onSecondMerge ?? BY_VERSION)
      : own.some(isShared)
        ? 'One of them must take another number before both are merged.'
        : 'They can be merged in any order. Where git sees a conflict, keep the lines of both.';
    const ours = joinNames([...new Set(own.map(describe))]);
    const text = `In ${repo}/${migration?.folder ?? path}, ${theirs.join('; ')}. This change has ${ours}. ${advice}`;
    warnings.push(text);
    if (migration) steps.push({ kind: 'ddl', repo, path, text });
  }
  return { warnings, steps };
}
