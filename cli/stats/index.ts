/** `fieldwork stats`: how much landed, how soon, and at what cost. */
import type { Options } from '../invocation/options.js';
import { withSession } from '../session/open.js';
import { findScope } from '../session/scope.js';
import { formatMoney, makeCostColumn } from '../terminal/money.js';
import { percent, print, printJson, table } from '../terminal/print.js';
import { gather } from './gather.js';
import { type Stats, summarise } from './summarise.js';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

function formatDuration(seconds: number | null): string {
  if (seconds === null) return '-';
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? ['s', 1];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

function formatHeadline({ runs, tokens, usage, pullRequests }: Stats): string[] {
  const { open, merged, closed, withoutSignificantEdits, share } = pullRequests;
  const money = formatMoney(usage);
  return [
    `Runs: ${runs}. Tokens: ${tokens.toLocaleString('en')}.${money ? ` Cost: ${money}.` : ''}`,
    `Pull requests: ${merged} merged, ${closed} closed, ${open} open.`,
    share === null
      ? 'Landed without significant edits: not known until a pull request is merged or closed.'
      : `Landed without significant edits: ${percent(share)} (${withoutSignificantEdits} of ${merged + closed}), ` +
        'meaning merged with at most a fifth of the lines edited.',
  ];
}

const tabulate = (header: string[], rows: (string | number)[][]) =>
  table([header, ...rows.map((row) => row.map((cell) => cell.toLocaleString('en')))]);

function buildSections(stats: Stats): string[][] {
  const times = Object.entries({ branch: stats.secondsToBranch, merge: stats.secondsToMerge });
  const cost = makeCostColumn(stats.usage);
  return [
    formatHeadline(stats),
    tabulate(
      ['FROM REQUEST TO', 'RUNS', 'MEDIAN', '90TH PERCENTILE'],
      times.map(([end, { runs, median, p90 }]) => [end, runs, formatDuration(median), formatDuration(p90)]),
    ),
    tabulate(
      ['TEMPLATE', 'RUNS', 'SUCCEEDED', 'NEED ATTENTION', 'FAILED', 'TOKENS', ...cost.heading, 'LANDED'],
      stats.templates.map(({ template, runs, succeeded, needsAttention, failed, tokens, usage, share }) => [
        template,
        runs,
        succeeded,
        needsAttention,
        failed,
        tokens,
        ...cost.fill(usage),
        percent(share),
      ]),
    ),
    tabulate(
      [
        'SPECIALIST',
        'RUNS',
        'CALLS',
        'TOKENS',
        ...cost.heading,
        'FAILED CHECKS',
        'FINDINGS',
        'CORRECTIONS',
        'OPEN SITES',
      ],
      stats.specialists.map(({ specialist, runs, modelCalls, tokens, usage, ...counts }) => [
        specialist,
        runs,
        modelCalls,
        tokens,
        ...cost.fill(usage),
        ...Object.values(counts),
      ]),
    ),
  ];
}

export default async function stats(options: Options): Promise<void> {
  const workspace = await findScope(options);
  const records = await withSession(options, 'read', (session) =>
    session.use((fieldwork) => gather(fieldwork, workspace)),
  );
  const summary = summarise(records);
  if (options.json) return printJson(summary);
  print(
    records.length
      ? buildSections(summary)
          .map((lines) => lines.join('\n'))
          .join('\n\n')
      : 'There are no runs yet.',
  );
}
