/** Drafts a request to annotate columns, on files that are held in memory. */
import { expect } from 'vitest';
import { draftAnnotations, isMet } from '../../../activities/columns/annotations.js';
import { locateAll } from '../../../activities/columns/subject.js';
import { findNamed } from '../../../activities/flow/questions/entity.js';
import type { DialectName } from '../../../activities/flow/sql/dialects.js';
import type { Annotation } from '../../../activities/goals/annotated.js';
import { NOTHING_FOUND } from '../../../activities/state/sites.js';
import { type Files, flowOf, unmark } from '../../support/flow.js';

export const PROJECT = { 'dbt_project.yml': 'name: harbour\n' };

/** By default, it is about `skipper` of `boats`. */
export interface Inputs {
  entity?: string;
  columns?: string[];
  dialect?: DialectName;
  [input: string]: unknown;
}

/** The draft makes just the marked edits and leaves open what `open` matches. With nothing open, the goal then holds. */
export async function expectAnnotated(
  goal: Pick<Annotation, 'want'>,
  marked: Files,
  inputs: Inputs = {},
  open: RegExp[] = [],
) {
  const { entity = 'boats', columns = ['skipper'], dialect, ...more } = inputs;
  const request = { template: '', entity: [entity], ...more };
  const { before, after } = unmark(marked);
  async function ask(files: Files) {
    const flow = await flowOf(files, dialect);
    const findOwn = (name: string) => locateAll(flow, [findNamed(flow, entity)], name, true).columns;
    return { flow, wanted: columns.flatMap((name) => goal.want({ request }, flow, findOwn(name), NOTHING_FOUND)) };
  }
  const overlay = (texts: Map<string, string>) => ({
    ...before,
    ...Object.fromEntries([...texts].map(([key, text]) => [key.slice(key.indexOf('/') + 1), text])),
  });
  const { flow: base, wanted } = await ask(before);
  const { texts, refusals } = await draftAnnotations(
    { base, flowWith: (changed) => flowOf(overlay(changed), dialect), whyLocked: async () => undefined },
    wanted,
  );
  expect(wanted).not.toEqual([]);
  expect({ files: overlay(texts), open: wanted.flatMap((one) => refusals.get(one) ?? one.beyond ?? []) }).toEqual({
    files: after,
    open: open.map((reason) => expect.stringMatching(reason)),
  });
  const again = await ask(after);
  if (!open.length) expect(again.wanted.filter((one) => !isMet(again.flow, one))).toEqual([]);
}
