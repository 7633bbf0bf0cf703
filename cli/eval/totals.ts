import { addUsage, type Evidence, NO_USAGE, type Status, type Usage } from '../../contracts/result.js';
import { LIKENESSES, type Measure, type Pair, type Share } from './measure.js';

/** Worst first. `none`: the change touched nothing that the flow reads. */
const VERDICTS = ['failed', 'unknown', 'passed', 'none'] as const;

export const sumUpVerdict = (evidence: Evidence[]) =>
  VERDICTS.find((verdict) => evidence.some(({ outcome }) => outcome === verdict)) ?? 'none';

export interface CaseResult extends Measure {
  name: string;
  status: Status;
  verified: boolean;
  verdict: (typeof VERDICTS)[number];
  evidence: Evidence[];
  summary: string;
  usage: Usage;
  seconds: number;
  pairs: Pair[];
}

function average(shares: Share[]): Share {
  const known = shares.filter((share) => share !== null);
  return known.length ? known.reduce((sum, share) => sum + share, 0) / known.length : null;
}

/** Shares are means over the cases, so that one large commit does not speak for all. Costs are sums. */
export function sumUpCases(cases: CaseResult[]) {
  const count = (holds: (each: CaseResult) => boolean) => cases.filter(holds).length;
  const averageShares = (unit: 'files' | 'lines') => ({
    recall: average(cases.map((each) => each[unit].recall)),
    precision: average(cases.map((each) => each[unit].precision)),
  });
  return {
    cases: cases.length,
    failed: count(({ status }) => status === 'failed'),
    falseClaims: count(({ falseClaim }) => falseClaim),
    verdicts: Object.fromEntries(VERDICTS.map((name) => [name, count(({ verdict }) => verdict === name)])),
    likeness: Object.fromEntries(LIKENESSES.map((name) => [name, count(({ likeness }) => likeness === name)])),
    files: averageShares('files'),
    lines: averageShares('lines'),
    sites: { recall: average(cases.map(({ sites }) => sites.recall)) },
    usage: cases.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    seconds: cases.reduce((sum, { seconds }) => sum + seconds, 0),
  };
}
export type Totals = ReturnType<typeof sumUpCases>;
