// What the web UI shows of a batch, under User Metadata.

import { ApplicationFailure, setCurrentDetails, setDefaultSignalHandler, workflowInfo } from '@temporalio/workflow';
import { type BatchProgress, type BatchReport, outlineRun, type RunOutline } from '../contracts/batch.js';
import type { Result } from '../contracts/result.js';
import { describeRefusal } from './details.js';
import { findCause } from './failures.js';
import { type Part, renderSections, type Section, shorten } from './markdown.js';

/** A long batch hands its report from one execution to the next. */
const MOST_OUTLINES = 40;

const isDone = ({ status }: RunOutline) => /^(succeeded|exists|planned)/.test(status);

/** A run that failed has its result in the failure, unless it was refused. */
export function outlineFailure(runId: string, error: unknown): RunOutline {
  const { cause } = error as Error;
  const result = cause instanceof ApplicationFailure ? (cause.details?.[0] as Result | undefined) : undefined;
  if (result) return outlineRun(result);
  return { runId, status: 'failed', summary: shorten(findCause(error), 300) };
}

function linkTo(runId: string): Part {
  const encode = (name: string) =>
    encodeURIComponent(name.replace(/\p{Cs}/gu, '')).replace(/[()]/g, (mark) => (mark === '(' ? '%28' : '%29'));
  // Relative, since the web UI may be served under any path.
  return { label: runId, path: `./namespaces/${encode(workflowInfo().namespace)}/workflows/${encode(runId)}` };
}

function describeRun({ runId, status, summary, branches = [], evidence = [], openSites, next }: RunOutline): Section {
  const items: Part[][] = [
    [linkTo(runId)],
    [summary],
    ...branches.map((code) => ['Branch:', { code }]),
    ...evidence.map((text) => ['Evidence:', text]),
    ...(openSites?.length ? [['Open:', ...openSites.map((code) => ({ code }))]] : []),
    ['Next:', { code: `fieldwork ${next ?? `status ${runId}`}` }],
  ];
  return { title: status, items };
}

/** Keeps the batch's page and its report, from the report that an earlier execution left. */
export function trackBatch(report: BatchReport = { counts: {}, runs: [] }) {
  let progress: BatchProgress = { active: [], queued: [], later: 0 };
  let refusal: string | undefined;

  function render(): void {
    const waiting = progress.queued.length + progress.later;
    const counts = Object.entries(report.counts);
    const ended = counts.reduce((sum, [, count]) => sum + count, 0);
    const unlisted = ended - report.runs.length;
    const sections: Section[] = [
      describeRefusal(refusal),
      {
        title: `${ended} of ${ended + progress.active.length + waiting} runs have ended`,
        items: [...counts, ...(waiting ? [['not started', waiting]] : [])].map(([what, count]) => [
          `${what}: ${count}`,
        ]),
      },
      { title: 'Running, or waiting for a person', items: progress.active.map((runId) => [linkTo(runId)]) },
      {
        title: 'It goes on in a new execution',
        items: progress.later && !progress.active.length ? [[linkTo(workflowInfo().workflowId)]] : [],
      },
      ...report.runs.map(describeRun),
      { title: `${unlisted} more`, items: unlisted ? [[{ code: 'fieldwork list' }, 'has every run.']] : [] },
    ];
    setCurrentDetails(renderSections(sections));
  }

  setDefaultSignalHandler(() => {
    refusal = 'A batch takes no signal. Reply to the run that waits.';
    render();
  });
  return {
    report,
    show(now: BatchProgress): void {
      progress = now;
      render();
    },
    add(outline: RunOutline): void {
      report.counts[outline.status] = (report.counts[outline.status] ?? 0) + 1;
      const runs = [...report.runs, outline].sort((a, b) => Number(isDone(a)) - Number(isDone(b)));
      report.runs = runs.slice(0, MOST_OUTLINES);
    },
  };
}
