/** The draft of a change to what is there, on files that are held in memory. */
import { expect } from 'vitest';
import { findMovers } from '../../activities/columns/readers.js';
import { draftReshaping } from '../../activities/columns/reshape.js';
import { locateAll } from '../../activities/columns/subject.js';
import type { Flow } from '../../activities/flow/graph/flow.js';
import { findNamed } from '../../activities/flow/questions/entity.js';
import { planMove, planReshape, type Reshape, type Reshaping } from '../../activities/flow/reshape/index.js';
import { type Files, flowOf, unmark } from './flow.js';

export const DBT = { 'dbt_project.yml': 'name: depot\n' };

type Planner = (flow: Flow) => Reshaping;

/** By default, it is about `code` of `parcels`. */
export const ofColumn =
  (reshape: Reshape, entity = 'parcels', field = 'code'): Planner =>
  (flow) =>
    planReshape(flow, locateAll(flow, [findNamed(flow, entity)], field, true).columns, reshape);

/** From `old` to `fresh`. */
export const ofReaders =
  (mapping: Record<string, string | null>): Planner =>
  (flow) => {
    const [from, to] = ['old', 'fresh'].map((name) => findNamed(flow, name).flat()[0]);
    return planMove({ flow, from, to, mapping }, findMovers(flow, [from], [to]));
  };

/** `open` has the reasons of what stays open, less those that only wait for another, and `blocking` those of readers. */
export async function draftPlan(before: Files, plan: Planner) {
  const base = await flowOf(before);
  const overlay = (texts: Map<string, string>) => ({
    ...before,
    ...Object.fromEntries([...texts].map(([key, text]) => [key.slice(2), text])),
  });
  const { tasks, texts } = await draftReshaping(
    { base, flowWith: (changed) => flowOf(overlay(changed)), whyLocked: async () => undefined },
    plan(base),
  );
  const open = tasks.filter(({ state, reason }) => state === 'open' && !reason.includes('has to change together'));
  const listReasons = (own: typeof open) => [...new Set(own.map(({ reason }) => reason))];
  const blocking = open.filter(({ role }) => role === 'reads');
  return { files: overlay(texts), open: listReasons(open), blocking: listReasons(blocking) };
}

/** The draft makes just the marked edits, and leaves open what `open` matches. */
export async function expectEdits(marked: Files, plan: Planner, open: RegExp[] = []): Promise<void> {
  const { before, after } = unmark(marked);
  const draft = await draftPlan(before, plan);
  expect({ files: draft.files, open: draft.open }).toEqual({
    files: after,
    open: open.map((reason) => expect.stringMatching(reason)),
  });
}
