import { LIMITS } from '../../contracts/limits.js';
import type { Result } from '../../contracts/result.js';
import { clip } from '../text/clip.js';

const MOST_KEPT = 100;

/** What gives way, least missed first. */
const CUTS: ((result: Result) => Partial<Result>)[] = [
  ({ sites }) => ({ sites: sites.filter(({ outcome }) => outcome !== 'skipped') }),
  ({ lessons, patches }) => ({ lessons: lessons.slice(0, 20), patches: patches.map(({ diff: _, ...patch }) => patch) }),
  ({ reports }) => ({ reports: reports.slice(0, 20).map(({ title, text }) => ({ title, text: clip(text, 8000) })) }),
  ({ sites }) => ({
    sites: sites.toSorted((a, b) => Number(b.outcome === 'open') - Number(a.outcome === 'open')).slice(0, MOST_KEPT),
  }),
  ({ review, rollout, warnings }) => ({
    review: { ...review, findings: review.findings.slice(0, MOST_KEPT) },
    rollout: rollout.slice(0, MOST_KEPT),
    warnings: warnings.slice(0, MOST_KEPT),
  }),
  ({ impact }) => ({
    impact: impact?.toSorted((a, b) => Number(b.breaks) - Number(a.breaks)).slice(0, 10 * MOST_KEPT),
  }),
  ({ comparison }) => ({ comparison: comparison && { ...comparison, changes: [], touched: [] } }),
  ({ decisions }) => ({ decisions: { ...decisions, fields: [], notes: decisions.notes.slice(0, MOST_KEPT) } }),
];

/** A result that Temporal will take. One that it refused would leave branches pushed, and nothing to name them. */
export function fitResult(result: Result): Result {
  const fits = (each: Result) => Buffer.byteLength(JSON.stringify(each)) <= LIMITS.payloadBytes;
  if (fits(result)) return result;
  const warning = 'The result was too large, so its lists are cut short. "fieldwork diff" shows the whole change.';
  const short = { ...result, warnings: [warning, ...result.warnings] };
  for (const cut of CUTS) if (!fits(short)) Object.assign(short, cut(short));
  return short;
}
