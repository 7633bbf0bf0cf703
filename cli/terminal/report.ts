import pluralize from 'pluralize';
import { fieldText } from '../../activities/text/field.js';
import { phrase } from '../../activities/text/phrase.js';
import type { Decisions, FieldDecision } from '../../contracts/decisions.js';
import { partKey } from '../../contracts/merge-order.js';
import { checkKey, type Result, type RolloutStep, type Status } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { formatMoney } from './money.js';
import { print, type Style, table } from './print.js';
import { formatSites } from './sites.js';

interface Section {
  title: string;
  /** A line may hold line breaks of its own. What follows them is indented, so that it cannot pass for a heading. */
  lines: string[];
  style?: Style;
}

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

function explainUnverified({ verified, repos, patches, checks }: Result): string[] {
  const changed = [...repos.map(({ name }) => name), ...patches.map(({ repo }) => repo)];
  if (verified || !changed.length) return [];
  const unchecked = changed.filter((name) => !checks.some(({ repo }) => repo === name));
  const reasons = [
    ...unchecked.map((name) => `${name} has no checks. Add them to the workspace file.`),
    ...checks
      .filter(({ outcome, pending }) => outcome !== 'passed' || pending)
      .map((check) => {
        if (check.pending) return `${checkKey(check)} does not count yet. ${check.pending}`;
        if (check.outcome === 'not-run') return `${checkKey(check)} did not run.`;
        if (!check.alreadyFailing) return `${checkKey(check)} fails.`;
        return `${checkKey(check)} fails, as it does on the base. Mend it there, or take it out of the workspace file.`;
      }),
  ];
  return reasons.length ? reasons : ['The checks did not all run on the final commits.'];
}

function formatWait({ waitingFor }: Result): string[] {
  if (waitingFor?.kind === 'approval') return [...waitingFor.reasons, ...(waitingFor.plan ? [waitingFor.plan] : [])];
  return (waitingFor?.questions ?? []).map(({ id, text, choices }) =>
    phrase(' ', `${id}: ${text}`, choices?.length ? `(${choices.join(', ')})` : ''),
  );
}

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

function formatChecks({ status, checks, proof, repos }: Result): string[] {
  if (status === 'planned') return checks.map((check) => `would run ${checkKey(check)}`);
  if (!repos.length && checks.every(({ outcome }) => outcome === 'not-run')) return [];
  if (!checks.length && proof === 'not-run') return [];
  const lines = checks.map((check) => {
    const remark = phrase(
      ', ',
      check.alreadyFailing && 'fails on the base too',
      check.flaky && 'flaky',
      check.pending && 'does not count yet',
    );
    const head = phrase(' ', check.outcome.padEnd(8), checkKey(check), remark && `(${remark})`);
    return phrase('\n', head, check.outcome !== 'passed' && check.excerpt?.trimEnd());
  });
  return [...lines, `${proof.padEnd(8)} proof`];
}

function formatEvidence({ evidence = [] }: Result): string[] {
  const isOneRepo = evidence.every(({ repo }) => repo === evidence[0]?.repo);
  return evidence.map(({ outcome, repo, text }) => `${outcome.padEnd(8)} ${isOneRepo ? '' : `${repo}: `}${text}`);
}

/** A terminal cannot draw a report's graph, and needs no fence around its tree. */
const withoutFences = (markdown: string) =>
  markdown.replace(/^```mermaid\n.*?^```$/gms, '').replace(/^```text\n(.*?)\n```$/gms, '$1');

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

/** The flags of `revise` that a result gives cause for. A report's sites have no owner, and it cannot be revised. */
function listRevisions({ repos, patches, sites, landings }: Result): string[][] {
  if (landings?.every(({ state }) => state !== 'open')) return [];
  const hasChange = repos.length + patches.length > 0;
  const hasOpen = sites.some(({ outcome, owner }) => outcome === 'open' && (owner || hasChange));
  return [
    ...(hasChange ? [['--drop', 'take an edit out; or --take a skipped site, or say what to change in words']] : []),
    ...(hasOpen ? [['--skip', 'settle an open site as not needed; or --take it']] : []),
  ];
}

/** The commands that a person would type next, each with what it does. */
export function suggestCommands(result: Result, options: Options): string[][] {
  const { runId, status, waitingFor, repos, patches } = result;
  const line = (verb: string, ...rest: string[]) => formatCommand(options, verb, runId, ...rest);
  const diff = repos.length + patches.length ? [[line('diff'), 'read the change']] : [];
  const revise = listRevisions(result).map(([flag = '', purpose = '']) => [line('revise', flag, 'PATH'), purpose]);
  if (waitingFor?.kind === 'answers') {
    return [[line('answer', ...waitingFor.questions.map(({ id }) => `${id}=VALUE`)), 'let the run go on']];
  }
  if (waitingFor) {
    return [
      [line('approve'), 'let the run go on'],
      [line('reject', '--reason', 'TEXT'), 'end it'],
    ];
  }
  if (status === 'running') {
    return [
      [line('status', '--wait'), 'follow the run'],
      [line('cancel'), 'stop it'],
    ];
  }
  if (status === 'exists' || status === 'planned') return diff;
  if (status === 'succeeded') return [...diff, ...revise];
  if (status === 'cancelled') return [...diff, [line('resume'), 'go on after all']];
  const resume = [line('resume'), 'go on with the same request, once the cause is mended'];
  if (status !== 'failed' || result.sites.length) return [...diff, ...revise, resume];
  return [[formatCommand(options, 'run', 'REQUEST'), 'if the fault is in the request'], ...diff, resume];
}

function formatBranches({ repos, landings = [] }: Result): string[] {
  const rows = repos.flatMap(({ name: repo, parts, ...whole }) =>
    (parts ?? [{ ...whole, part: undefined }]).map(
      ({ part, branch, commit, baseBranch, draft, waitsFor, pullRequest }) => {
        const { state = 'open' } = landings.find((each) => each.url === pullRequest?.url) ?? {};
        const standing =
          state === 'open' ? phrase(', ', draft && 'draft', waitsFor && `waits for ${waitsFor.join(' and ')}`) : state;
        return [
          partKey({ repo, part }),
          branch,
          `${commit.slice(0, 10)} on ${baseBranch}`,
          phrase(' ', pullRequest?.url, standing),
        ];
      },
    ),
  );
  return table(rows);
}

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
  const next = isPlan
    ? ['The same command without --dry-run makes the change.']
    : suggestCommands(result, options).map(([command, purpose]) => `${command}  # ${purpose}`);
  return [
    {
      title: 'Departures from the request',
      lines: departures.map(({ by, text }) => `${text} [${by}]`),
      style: 'yellow',
    },
    { title: 'Not verified', lines: explainUnverified(result), style: 'yellow' },
    { title: 'Warnings', lines: warnings, style: 'yellow' },
    { title: `Waiting for ${result.waitingFor?.kind}`, lines: formatWait(result), style: 'yellow' },
    { title: 'Branches', lines: formatBranches(result) },
    ...patches.map(({ repo, note }) => ({ title: `Patch for ${repo}`, lines: note.split('\n') })),
    { title: isPlan ? 'Plan' : 'Stages', lines: status === 'succeeded' || status === 'exists' ? [] : table(stageRows) },
    { title: 'Decisions', lines: formatDecisions(decisions) },
    ...buildSiteSections(result),
    { title: 'Evidence', lines: formatEvidence(result) },
    { title: 'Checks', lines: formatChecks(result) },
    { title: 'Review', lines: formatReview(result) },
    ...reports.map(({ title, text }) => ({ title, lines: withoutFences(text).trimEnd().split('\n') })),
    { title: 'Out of sight', lines: result.outOfSight },
    { title: 'Approvals', lines: verdicts },
    { title: 'Rollout', lines: rollout.map(formatRolloutStep) },
    { title: 'Cost', lines: [formatCost(result)] },
    { title: 'Next', lines: next },
  ];
}

/** Prints what a reviewer needs to act on a run, what is most likely to surprise them first. */
export function printReport(result: Result, options: Options): void {
  const { runId, status, verified, repos, patches, summary } = result;
  const trust = repos.length + patches.length > 0 && (verified ? 'verified' : 'not verified');
  print(`\n${runId}: ${phrase(', ', status, trust)}`, ['bold', COLOURS[status]]);
  print(summary);
  for (const { title, lines, style } of buildSections(result, options)) {
    if (!lines.length) continue;
    print(`\n${title.replace(/\s+/g, ' ')}`, style ?? 'bold');
    for (const line of lines) print(`  ${line.replaceAll('\n', '\n      ')}`.trimEnd());
  }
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
