import { getSpecialistName } from '../../activities/state/pinned.js';
import { addUsage, countTokens, type Landing, NO_USAGE, type Result, type Usage } from '../../contracts/result.js';
import type { RunRecord } from './gather.js';

/** Edits are significant when people changed more than this share of a pull request's lines. */
const SIGNIFICANT = 1 / 5;

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const count = <Item>(items: Item[], test: (item: Item) => boolean) => items.filter(test).length;
const byTokens = (a: { tokens: number }, b: { tokens: number }) => b.tokens - a.tokens;

function sumUsage(all: Usage[]) {
  const usage = all.reduce(addUsage, NO_USAGE);
  return { tokens: countTokens(usage), usage };
}

/** A merge whose edits could not be counted is not taken for a clean one. */
const landedAsWritten = ({ state, lines, editedLines }: Landing) =>
  state === 'merged' && lines !== undefined && editedLines !== undefined && editedLines <= lines * SIGNIFICANT;

function countPullRequests(records: RunRecord[]) {
  const landings = records.flatMap((record) => record.landings);
  const inState = (state: Landing['state']) => count(landings, (landing) => landing.state === state);
  const [open, merged, closed] = [inState('open'), inState('merged'), inState('closed')];
  const withoutSignificantEdits = count(landings, landedAsWritten);
  const share = merged + closed ? withoutSignificantEdits / (merged + closed) : null;
  return { open, merged, closed, withoutSignificantEdits, share };
}

/** A change has merged when the last of its pull requests has. */
function findMergeTime({ landings }: RunRecord): number | undefined {
  const times = landings.map((landing) => Date.parse(landing.mergedAt ?? ''));
  return times.length && !times.some(Number.isNaN) ? Math.max(...times) : undefined;
}

function measureSeconds(records: RunRecord[], findEnd: (record: RunRecord) => number | undefined) {
  const seconds = records
    .flatMap((record) => {
      const end = findEnd(record);
      return end === undefined ? [] : Math.max(0, end - record.requestedAt) / 1000;
    })
    .sort((a, b) => a - b);
  const percentile = (share: number) => seconds[Math.ceil(seconds.length * share) - 1] ?? null;
  return { runs: seconds.length, median: percentile(0.5), p90: percentile(0.9) };
}

function summariseTemplate(template: string, all: RunRecord[]) {
  const records = all.filter(({ result }) => result.template === template);
  const ended = (...statuses: Result['status'][]) => count(records, ({ result }) => statuses.includes(result.status));
  return {
    template,
    runs: records.length,
    succeeded: ended('succeeded', 'exists'),
    needsAttention: ended('needs-attention'),
    failed: ended('failed'),
    ...sumUsage(records.map(({ usage }) => usage)),
    share: countPullRequests(records).share,
  };
}

const listOwners = ({ usageBySpecialist, sites, lessons }: Result) =>
  [
    ...Object.keys(usageBySpecialist),
    ...sites.flatMap(({ owner }) => owner ?? []),
    ...lessons.flatMap(({ specialist }) => specialist ?? []),
  ].map(getSpecialistName);

function summariseSpecialist(specialist: string, all: Result[]) {
  const results = all.filter((result) => listOwners(result).includes(specialist));
  const isOwn = (owner = '') => getSpecialistName(owner) === specialist;
  const usage = results
    .flatMap(({ usageBySpecialist }) => Object.entries(usageBySpecialist))
    .flatMap(([owner, used]) => (isOwn(owner) ? used : []));
  const lessons = results.flatMap((result) => result.lessons).filter((lesson) => isOwn(lesson.specialist));
  const sites = results.flatMap((result) => result.sites).filter(({ owner }) => isOwn(owner));
  return {
    specialist,
    runs: results.length,
    modelCalls: sum(usage.map(({ modelCalls }) => modelCalls)),
    ...sumUsage(usage),
    failedChecks: count(lessons, ({ kind }) => kind === 'check'),
    findings: count(lessons, ({ kind }) => kind === 'finding'),
    corrections: count(lessons, ({ kind }) => kind === 'correction'),
    openSites: count(sites, ({ outcome }) => outcome === 'open'),
  };
}

export function summarise(records: RunRecord[]) {
  const results = records.map(({ result }) => result);
  const distinct = (names: string[]) => [...new Set(names)].sort();
  return {
    runs: records.length,
    ...sumUsage(records.map(({ usage }) => usage)),
    pullRequests: countPullRequests(records),
    secondsToBranch: measureSeconds(records, ({ publishedAt }) => publishedAt),
    secondsToMerge: measureSeconds(records, findMergeTime),
    templates: distinct(results.map(({ template }) => template))
      .map((template) => summariseTemplate(template, records))
      .sort(byTokens),
    specialists: distinct(results.flatMap(listOwners))
      .map((specialist) => summariseSpecialist(specialist, results))
      .sort(byTokens),
  };
}

export type Stats = ReturnType<typeof summarise>;
