import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  continueAsNew,
  executeChild,
  isCancellation,
  patched,
  sleep,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { BadInput, parse } from '../contracts/bad-input.js';
import {
  type BatchInput,
  type BatchProgress,
  type BatchReport,
  batchInput,
  batchReport,
  outlineRun,
  type RunOutline,
} from '../contracts/batch.js';
import { PAGE_NOTE } from '../contracts/report.js';
import type { Result } from '../contracts/result.js';
import type { RunInput } from '../contracts/run.js';
import { act } from './activities.js';
import { outlineFailure, trackBatch } from './batch-details.js';
import { isBug } from './failures.js';
import { prose } from './markdown.js';
import { getWorkflowType } from './templates/index.js';

const RUNS_AT_ONCE = 8;

/** Each result enters the batch's history, so a long batch continues as new. */
const RUNS_AN_EXECUTION = 50;

type Batch = ReturnType<typeof batchInput.parse>;
type Row = Batch['runs'][number];
type Outcome = { repos: Result['repos']; outline: RunOutline };

const listEntities = ({ request }: Row) =>
  [request.entity ?? request.from].flat().filter((name) => typeof name === 'string');

/** The key that 0.1.0 gave a name. */
const toOldKey = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]|s$/gu, '');

/** Gives a function from a row to its entities' keys. Rows that share one are about the same entity. */
async function matchEntities({ workspace, runs, stacks }: Batch): Promise<(row: Row) => string[]> {
  if (!patched('match-entities')) return (row) => listEntities(row).map(toOldKey);
  const names = [...new Set([...runs.flatMap(listEntities), ...Object.keys(stacks)])];
  const keys = await act('See which requests share an entity').listEntityKeys(workspace, names);
  // An execution of 0.1.0 may have handed on stacks under its own keys.
  const listKeys = (name: string) => [
    ...[toOldKey(name)].filter((key) => Object.hasOwn(stacks, key)),
    ...(keys[names.indexOf(name)] ?? []),
  ];
  return (row) => listEntities(row).flatMap(listKeys);
}

/** Runs one request on top of its entity's earlier branches. A run that is already open is waited for. */
async function runOne({ workspace, unattended, dryRun, stacks }: Batch, row: Row, keys: string[]): Promise<Outcome> {
  const stackOn = Object.assign({}, ...keys.map((entity) => stacks[entity]));
  const { model } = workflowInfo().memo ?? {};
  for (let isJoined = false; ; isJoined = true) {
    const last = await act(`Look up ${row.id}`).lookUpRun(row.id);
    const outline = last.outline ?? { runId: row.id, status: 'failed', summary: 'It ended without a result.' };
    if (isJoined && !last.isOpen) return { repos: last.repos, outline };
    const input: RunInput = { workspace, request: row.request, unattended, dryRun, stackOn, previous: last.checkpoint };
    const options = { workflowId: row.id, args: [input], memo: { model }, parentClosePolicy: 'ABANDON' as const };
    try {
      if (!last.isOpen) {
        const result: Result = await executeChild(getWorkflowType(row.request.template), {
          ...options,
          staticSummary: prose(row.id),
          staticDetails: PAGE_NOTE,
        });
        return { repos: result.repos, outline: outlineRun(result) };
      }
    } catch (error) {
      if (isCancellation(error) || isBug(error)) throw error;
      // One failure stops no other. The run itself holds the cause.
      if (!(error instanceof WorkflowExecutionAlreadyStartedError))
        return { repos: [], outline: outlineFailure(row.id, error) };
    }
    await sleep('10s', { summary: `Until ${row.id} ends` });
  }
}

/** Many requests, each its own run. Those on one entity go in order and stack, so they do not conflict. */
export async function batch(argument: BatchInput, earlier?: BatchReport): Promise<BatchReport> {
  const input = parse(batchInput, argument, "The workflow's argument");
  if (input.runs.some(({ id }) => id === workflowInfo().workflowId)) {
    throw new BadInput("The workflow's argument: runs: one has the batch's own id. Give it another.");
  }
  const page = trackBatch(parse(batchReport.optional(), earlier, "The workflow's second argument"));
  const listEntityKeys = await matchEntities(input);
  const queued = input.runs.slice(0, RUNS_AN_EXECUTION);
  const later = input.runs.slice(RUNS_AN_EXECUTION);
  const active = new Map<Row, Promise<void>>();
  const isHeldBy = (row: Row, other: Row) =>
    row.id === other.id || listEntityKeys(other).some((entity) => listEntityKeys(row).includes(entity));
  const next = () =>
    queued.find((row, index) => ![...active.keys(), ...queued.slice(0, index)].some((other) => isHeldBy(row, other)));

  async function carryOut(row: Row) {
    const { repos, outline } = await runOne(input, row, listEntityKeys(row));
    page.add(outline);
    const branches = Object.fromEntries(repos.map(({ name, branch }) => [name, branch]));
    for (const entity of listEntityKeys(row)) input.stacks[entity] = { ...input.stacks[entity], ...branches };
    active.delete(row);
  }

  while (queued.length || active.size) {
    for (let row = next(); row && active.size < RUNS_AT_ONCE; row = next()) {
      queued.splice(queued.indexOf(row), 1);
      active.set(row, carryOut(row));
    }
    const ids = (rows: Row[]) => rows.map(({ id }) => id);
    const progress: BatchProgress = { active: ids([...active.keys()]), queued: ids(queued), later: later.length };
    upsertMemo({ batch: progress });
    page.show(progress);
    await Promise.race(active.values());
  }
  page.show({ active: [], queued: [], later: later.length });
  return later.length ? continueAsNew<typeof batch>({ ...input, runs: later }, page.report) : page.report;
}
