import pluralize from 'pluralize';
import { fieldText } from '../../activities/text/field.js';
import { phrase } from '../../activities/text/phrase.js';
import type { Decisions, FieldDecision } from '../../contracts/decisions.js';
import {
  describeCheck,
  describeStatus,
  explainUnverified,
  listBranches,
  listNextSteps,
  withoutFences,
} from '../../contracts/report.js';
import { checkKey, type Result, type RolloutStep, type Status } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { formatMoney } from './money.js';
import { print, printSections, type Section, table } from './print.js';
import { formatSites } from './sites.js';
import { buildWaitSections, formatUpdate } from './wait.js';

const COLOURS: Record<Status, 'green' | 'yellow' | 'red' | 'cyan'> = {
  succeeded: 'green',
  exists: 'green',
  planned: 'cyan',
  running: 'cyan',
  waiting: 'yellow',
  'needs-attention': 'yellow',
  cancelled: 'yellow',
  blocked: 'red',
  failed: 'red',
};

/** Less where its value comes from, which the person has just typed. */
const formatField = (field: FieldDecision) => fieldText({ ...field, expression: undefined, source: undefined });

/** A field that looks the same in several repositories is said once. */
function formatDecisions({ precedent, fields, notes }: Decisions): string[] {
  const repos = new Map<string, string[]>();
  for (const field of fields) repos.set(formatField(field), [...(repos.get(formatField(field)) ?? []), field.repo]);
  return [
    ...(precedent ? [phrase(': ', `precedent ${precedent.name}`, precedent.reason)] : []),
    ...[...repos].map(([text, names]) => `${text} (${names.join(', ')})`),
    ...notes.filter(({ kind }) => kind !== 'departure').map(({ kind, by, text }) => `${kind} by ${by}: ${text}`),
  ];
}

function formatChecks({ runId, status, checks, proof, repos, verified }: Result, options: Options): string[] {
  if (status === 'planned') return checks.map((check) => `would run ${checkKey(check)}`);
  if (!repos.length && checks.every(({ outcome }) => outcome === 'not-run')) return [];
  if (!checks.length && proof === 'not-run') return [];
  const openLog = (key: string) => `The whole log: ${formatCommand(options, 'logs', runId, key)}`;
  const lines = checks.map((check) =>
    phrase(
      '\n',
      `${check.outcome.padEnd(8)} ${describeCheck(check)}`,
      check.outcome !== 'passed' && check.excerpt?.trimEnd(),
      check.outcome === 'failed' && openLog(checkKey(check)),
    ),
  );
  if (verified && proof === 'not-run') return lines;
  return [...lines, phrase('\n', `${proof.padEnd(8)} proof`, proof === 'failed' && openLog('proof'))];
}

function formatEvidence({ evidence = [] }: Result): string[] {
  const isOneRepo = evidence.every(({ repo }) => repo === evidence[0]?.repo);
  return evidence.map(({ outcome, repo, text }) => `${outcome.padEnd(8)} ${isOneRepo ? '' : `${repo}: `}${text}`);
}

function formatReview({ review, repos, usage }: Result): string[] {
  if (review.outcome === 'not-run' && !review.findings.length && !repos.length) return [];
  const findings = review.findings.map(
    ({ resolved, repo, path, line, rule, message }) =>
      `${resolved ? 'resolved' : 'open'}  ${repo}/${path}:${line}  ${message} [${rule}]`,
  );
  const why = review.outcome === 'not-run' && !usage.modelCalls && 'a review takes a model, and none was called';
  return [phrase(': ', review.outcome, review.summary, why), ...findings];
}

const formatRolloutStep = ({ text, command, oldRows }: RolloutStep, index: number) =>
  phrase('\n', `${index + 1}. ${text}`, command && `$ ${command}`, oldRows && `Old rows: ${oldRows}`);

function buildSiteSections({ sites, impact = [], status, repos, patches }: Result): Section[] {
  const onlyLooked = !repos.length && !patches.length && (status === 'succeeded' || status === 'exists');
  const titles = {
    open: status === 'planned' ? 'Sites to edit' : 'Open sites',
    changed: 'Changed',
    skipped: onlyLooked ? 'Sites' : 'Skipped',
  };
  const drawn = new Set(impact.map((each) => `${fileKey(each)}:${each.line}`));
  return (['open', 'changed', 'skipped'] as const).map((outcome) => {
    const chosen = sites.filter(
      (site) => site.outcome === outcome && (outcome === 'open' || !drawn.has(`${fileKey(site)}:${site.line}`)),
    );
    return { title: `${titles[outcome]} (${chosen.length})`, lines: formatSites(chosen, outcome) };
  });
}

function formatCost({ usage, seconds }: Result): string {
  const count = (number: number) => number.toLocaleString('en-US');
  const money = formatMoney(usage);
  const written = usage.cacheWriteTokens ? `, ${count(usage.cacheWriteTokens)} written to the cache` : '';
  const tokens = `${count(usage.inputTokens)} tokens in (${count(usage.cachedTokens)} cached${written}), ${count(usage.outputTokens)} out${money ? `, ${money}` : ''}`;
  const time = seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
  return `${time}; ${usage.modelCalls ? `${pluralize('model call', usage.modelCalls, true)}, ${tokens}` : 'no model call, 0 tokens'}`;
}

/** The commands that a person would type next, each with what it does. */
export const suggestCommands = (result: Result, options: Options): string[][] =>
  listNextSteps(result).map(({ words, purpose }) => [formatCommand(options, ...words), purpose]);

const formatBranches = (result: Result) =>
  table(
    listBranches(result).map(({ key, branch, commit, baseBranch, pullRequest, standing }) => [
      key,
      branch,
      `${commit.slice(0, 10)} on ${baseBranch}`,
      phrase(' ', pullRequest?.url, standing),
    ]),
  );

function buildSections(result: Result, options: Options): Section[] {
  const { status, decisions, patches, stages, reports, rollout, warnings, approvals } = result;
  const departures = decisions.notes.filter(({ kind }) => kind === 'departure');
  const isPlan = status === 'planned';
  const stageRows = stages.map((stage) => {
    const who = stage.specialists.join(', ');
    return isPlan ? [stage.name, who || '(no site)'] : [stage.name, stage.status, who];
  });
  const verdicts = approvals.map(({ approved, by, at, reason, of }) =>
    phrase('\n', phrase(': ', `${approved ? 'approved' : 'rejected'} by ${by} at ${at}`, reason), ...of),
  );
  const next = suggestCommands(result, options).map(([command, purpose]) => `${command}  # ${purpose}`);
  return [
    {
      title: 'Departures from the request',
      lines: departures.map(({ by, text }) => `${text} [${by}]`),
      style: 'yellow',
    },
    { title: 'Not verified', lines: explainUnverified(result), style: 'yellow' },
    { title: 'Warnings', lines: warnings, style: 'yellow' },
    ...(result.waitingFor ? buildWaitSections(result.waitingFor) : []),
    { title: 'Branches', lines: formatBranches(result) },
    ...patches.map(({ repo, note }) => ({ title: `Patch for ${repo}`, lines: note.split('\n') })),
    { title: isPlan ? 'Plan' : 'Stages', lines: status === 'succeeded' || status === 'exists' ? [] : table(stageRows) },
    { title: 'Decisions', lines: formatDecisions(decisions) },
    ...buildSiteSections(result),
    { title: 'Evidence', lines: formatEvidence(result) },
    { title: 'Checks', lines: formatChecks(result, options) },
    { title: 'Review', lines: formatReview(result) },
    ...reports.map(({ title, text }) => ({ title, lines: withoutFences(text).trimEnd().split('\n') })),
    { title: 'Out of sight', lines: result.outOfSight },
    { title: 'Approvals', lines: verdicts },
    { title: 'Rollout', lines: rollout.map(formatRolloutStep) },
    { title: 'Cost', lines: [formatCost(result)] },
    { title: 'Next', lines: next },
    { title: 'Or, in the web UI or any Temporal client', lines: formatUpdate(result) },
  ];
}

/** Prints what a reviewer needs to act on a run, what is most likely to surprise them first. */
export function printReport(result: Result, options: Options): void {
  const { runId, status, summary } = result;
  print(`\n${runId}: ${describeStatus(result)}`, ['bold', COLOURS[status]]);
  print(summary);
  printSections(buildSections(result, options), print);
}

/** One row a run, then what to type for those that are not done. */
export function printBatch(results: Result[], options: Options): void {
  const rows = results.map(({ runId, status, verified, repos, summary }) => [
    runId,
    status,
    verified ? 'yes' : 'no',
    repos.map(({ name }) => name).join(', '),
    summary,
  ]);
  print(`\n${table([['RUN', 'STATUS', 'VERIFIED', 'CHANGED', 'SUMMARY'], ...rows]).join('\n')}\n`);
  const waiting = results.filter(({ waitingFor }) => waitingFor).flatMap((result) => suggestCommands(result, options));
  for (const [command, purpose] of [...waiting, [formatCommand(options, 'status', 'RUN'), "read a run's report"]]) {
    print(`${command}  # ${purpose}`);
  }
}
