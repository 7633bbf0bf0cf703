// What the web UI shows of a run, under User Metadata.

import { describeOutage } from '../contracts/outage.js';
import {
  describeCheck,
  describeStatus,
  explainUnverified,
  listBranches,
  listNextSteps,
  listReplies,
  type NextStep,
  START_ANEW,
  titleFiles,
  toResume,
  withoutFences,
  writeReply,
} from '../contracts/report.js';
import { checkKey, type Preview, type Result, type WaitingFor } from '../contracts/result.js';
import type { Progress } from '../contracts/run.js';
import { fileKey } from '../contracts/site.js';
import { type Part, prose, renderSections, type Section, verbatim } from './markdown.js';

/** How many logs, and how many reports, a page quotes. */
const MOST_QUOTED = 3;

/** Git's four lines before a changed file, with its path as the group. The page is narrow, and needs only that. */
const FILE_HEADER = /^diff --git .*\nindex .*\n--- a\/(.*)\n\+\+\+ .*/gm;

/** A list's item is one short line, and a command that was joined or cut would do something else. */
const toCommand = (command = ''): Part =>
  command && (/^.{1,500}$/.test(command) ? { code: command } : '("fieldwork status" has its command.)');

const toItems = (lines: string[]): Part[][] => lines.map((line) => [line]);

const toCommands = (steps: NextStep[]): Part[][] =>
  steps.map(({ words, purpose }) => [{ code: `fieldwork ${words.join(' ')}` }, `(${purpose})`]);

const listFiles = (preview: Preview): Section[] => [
  { title: 'Fields', items: toItems(preview.fields) },
  {
    title: titleFiles(preview),
    items: preview.files.map((file) => [{ code: fileKey(file) }, file.note]),
    more: preview.moreFiles,
  },
];

function describeWait(runId: string, waitingFor: WaitingFor): Section[] {
  const updates =
    waitingFor.kind === 'approval' ? [{ code: 'approve' }, 'or', { code: 'reject' }] : [{ code: 'answer' }];
  const replies: Section[] = [
    {
      title: 'To reply here',
      items: [['Under More Actions, Send an Update, choose', ...updates, 'and give it this data:']],
      block: writeReply(waitingFor),
    },
    { title: 'To reply at a terminal', items: toCommands(listReplies(runId, waitingFor)) },
  ];
  if (waitingFor.kind === 'answers') {
    const items = waitingFor.questions.map(({ id, text, choices }) => [
      { code: id },
      text,
      choices?.length ? `(${choices.join(', ')})` : '',
    ]);
    return [{ title: 'Waiting for answers to', items }, ...replies];
  }
  const { reasons, plan, preview } = waitingFor;
  return [
    { title: 'Waiting for approval of', items: toItems(reasons) },
    ...(preview ? listFiles(preview) : []),
    ...replies,
    { title: 'The plan', block: plan === preview?.diff ? undefined : plan },
    { title: 'The diff', block: preview?.diff?.replace(FILE_HEADER, '\n$1').trimStart() },
  ];
}

function describeChecks({ checks, proof, status, runId }: Result): Section[] {
  const items = checks.map((check) => [`${status === 'planned' ? 'would run' : check.outcome}:`, describeCheck(check)]);
  const failures = checks.filter(({ outcome }) => outcome === 'failed').slice(0, MOST_QUOTED);
  return [
    { title: 'Checks', items: [...items, ...(proof === 'not-run' ? [] : [[`${proof}: proof`]])] },
    ...failures.map((check) => ({
      title: `From the log of ${checkKey(check)}`,
      block: `${check.excerpt ?? ''}\n\nThe whole log: fieldwork logs ${runId}`,
    })),
  ];
}

/** The report of a run that has ended. What a person acts on comes first, and long quotations last. */
export function buildReport(result: Result): Section[] {
  const { status, summary, decisions, sites, evidence = [], rollout, reports } = result;
  const open = sites.filter(({ outcome }) => outcome === 'open');
  const changed = [...new Set(sites.filter(({ outcome }) => outcome === 'changed').map(fileKey))];
  const branches = listBranches(result).map(({ key, branch, commit, baseBranch, pullRequest, standing }): Part[] => [
    `${key}:`,
    { code: branch },
    `at ${commit.slice(0, 10)} on ${baseBranch}`,
    pullRequest ? { code: pullRequest.url } : '',
    standing && `(${standing})`,
  ]);
  const departures = decisions.notes.filter(({ kind }) => kind === 'departure');
  return [
    { title: describeStatus(result), items: [[summary]] },
    { title: 'Next', items: toCommands(listNextSteps(result)) },
    { title: 'Departures from the request', items: toItems(departures.map(({ text }) => text)) },
    { title: 'Not verified', items: toItems(explainUnverified(result)) },
    { title: 'Warnings', items: toItems(result.warnings) },
    {
      title: 'Branches',
      items: [...branches, ...result.patches.map(({ repo }) => [`${repo}: a patch for its owner`])],
    },
    {
      title: `${status === 'planned' ? 'Sites to edit' : 'Open sites'} (${open.length})`,
      items: open.map((site) => [{ code: `${fileKey(site)}:${site.line}` }, site.reason]),
    },
    { title: `Changed files (${changed.length})`, items: changed.map((file) => [{ code: file }]) },
    { title: 'Evidence', items: evidence.map(({ outcome, repo, text }) => [`${outcome} in ${repo}:`, text]) },
    {
      title: 'Approvals',
      items: result.approvals.map(({ approved, by, reason }) => [
        `${approved ? 'approved' : 'rejected'} by ${by}${reason ? `: ${reason}` : ''}`,
      ]),
    },
    {
      title: 'Rollout',
      isNumbered: true,
      items: rollout.map(({ text, command }) => [text, toCommand(command)]),
    },
    ...describeChecks(result),
    ...reports.slice(0, MOST_QUOTED).map(({ title, text }) => ({ title, block: withoutFences(text) })),
  ];
}

/** The report of a run that was refused, or failed before it had a result. */
export const buildFailureReport = (summary: string, runId?: string): Section[] => [
  { title: 'failed', items: toItems(summary.split('\n')) },
  { title: 'Next', items: toCommands([START_ANEW, ...(runId ? [toResume(runId)] : [])]) },
];

export const describeRefusal = (refusal: string | undefined): Section => ({
  title: 'A reply was not taken',
  items: refusal ? [[refusal]] : [],
});

export function renderDetails(progress: Progress, report: Section[] | undefined): string {
  const { runId, title, status, step, stages, waitingFor, outage, refusedSignal } = progress;
  const heading = `## ${prose(title)}`;
  if (report) return `${heading}\n\n${renderSections(report)}`;
  const sections = renderSections([
    describeRefusal(refusedSignal),
    ...(waitingFor ? describeWait(runId, waitingFor) : []),
    { title: 'Stages', items: toItems(stages.map((stage) => `${stage.name}: ${stage.status}`)) },
  ]);
  const doing = status === 'running' && `**running**: ${prose(step)}`;
  return [heading, doing, outage && verbatim(describeOutage(outage)), sections].filter(Boolean).join('\n\n');
}
