/** Flows of files that are held in memory, and the draft and the verdict of a new field in them. */
import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { draftColumns } from '../../activities/columns/draft.js';
import { findStops, locateAll, recallRoute, rememberColumns } from '../../activities/columns/subject.js';
import type { Flow } from '../../activities/flow/graph/flow.js';
import { buildFlow } from '../../activities/flow/index.js';
import { findNamed } from '../../activities/flow/questions/entity.js';
import { findUses } from '../../activities/flow/questions/impact.js';
import { type ColumnForm, getRelation, type NewField } from '../../activities/flow/questions/route.js';
import type { DialectName } from '../../activities/flow/sql/dialects.js';
import { type Expectation, judge, type Verdict } from '../../activities/flow/verdict/index.js';

/** Texts by path. */
export type Files = Record<string, string>;

const REPO = 'r';

/** Every file that is neither SQL, YAML nor CSV is offered as a program. */
export function flowOf(files: Files, dialect?: DialectName): Promise<Flow> {
  const paths = Object.keys(files);
  const toFile = (path: string, text: string) => ({
    repo: REPO,
    path,
    text,
    id: createHash('sha1').update(text).digest('hex'),
  });
  const read = async (wanted: string[]) =>
    wanted.flatMap((path) => (files[path] === undefined ? [] : toFile(path, files[path])));
  const programs = paths.filter((path) => !/\.(sql|ya?ml|csv)$/.test(path));
  return buildFlow([{ name: REPO, paths, read, dialect, programs }]);
}

/** By default, `gift_note` is added to `parcels` like `ship_code`. */
export interface Asked {
  entity?: string;
  like?: string;
  /** An `expression` is computed in the entity. */
  fields?: Partial<ColumnForm>[];
  until?: string[];
  dialect?: DialectName;
}

/** Locates the request in the base, as a run does, and gives what finds its route again in any flow. */
export function goalFinder(base: Flow, { entity = 'parcels', like = 'ship_code', fields = [{}], until = [] }: Asked) {
  const { columns, relations } = locateAll(base, [findNamed(base, entity)], like, true);
  if (!columns.length) throw new Error(`${entity} has no ${like}.`);
  const ids = relations.map(({ id }) => id);
  const subject = {
    ...findStops(base, until, [REPO]),
    programs: {},
    columns: rememberColumns(columns),
    relations: ids,
  };
  const toField = ({ expression, ...given }: Partial<ColumnForm>): NewField => {
    const form = { name: 'gift_note', nullable: true, ...given };
    return {
      name: form.name,
      startsAtEntity: expression !== undefined,
      getForm: ({ id }) => (columns.some((each) => getRelation(each).id === id) ? { ...form, expression } : form),
    };
  };
  return (flow: Flow) => ({ route: recallRoute(flow, subject, like), fields: fields.map(toField) });
}

/** `files` are all of them after the draft, `changed` those that it wrote, and `open` the reasons of its open tasks. */
export async function draftField(before: Files, asked: Asked = {}) {
  const base = await flowOf(before, asked.dialect);
  const byPath = (texts: Map<string, string>): Files =>
    Object.fromEntries([...texts].map(([key, text]) => [key.slice(REPO.length + 1), text]));
  const { tasks, texts } = await draftColumns({
    base,
    buildGoal: goalFinder(base, asked),
    flowWith: (changed) => flowOf({ ...before, ...byPath(changed) }, asked.dialect),
    whyLocked: async () => undefined,
  });
  const changed = byPath(texts);
  const open = tasks.filter(({ state }) => state === 'open').map(({ reason }) => reason);
  return { files: { ...before, ...changed }, changed, tasks, open };
}

/** The verdict on a change that was to add a field. */
export async function judgeField(before: Files, after: Files, asked: Asked = {}): Promise<Verdict> {
  const [base, change] = [await flowOf(before, asked.dialect), await flowOf(after, asked.dialect)];
  return judge(base, change, { adds: goalFinder(base, asked)(change) });
}

export const judgeChange = async (before: Files, after: Files, expectation?: Expectation) =>
  judge(await flowOf(before), await flowOf(after), expectation);

/** All that keeps a verdict from passing, in sentences. */
export const listObjections = ({ failures, judgements, arrivals }: Verdict): string[] => [
  ...[...failures, ...judgements].map(({ message }) => message),
  ...arrivals.flatMap(({ field, arrived, expected }) =>
    expected.filter((each) => !arrived.includes(each)).map(({ name }) => `${name} lacks ${field}.`),
  ),
];

/** In marked files, what a change adds stands between « and », and what it takes away between ‹ and ›. */
export function unmark(marked: Files): { before: Files; after: Files } {
  const without = (pattern: RegExp) =>
    Object.fromEntries(
      Object.entries(marked).flatMap(([path, text]) => {
        const plain = text.replace(pattern, '');
        return plain ? [[path, plain]] : [];
      }),
    );
  return { before: without(/«[^»]*»|[‹›]/g), after: without(/‹[^›]*›|[«»]/g) };
}

/** The draft makes just the marked edits. It leaves open what `open` matches, and with nothing open the verdict passes. */
export async function expectDraft(marked: Files, asked: Asked = {}, open: RegExp[] = []): Promise<void> {
  const { before, after } = unmark(marked);
  const draft = await draftField(before, asked);
  expect({ files: draft.files, open: draft.open }).toEqual({
    files: after,
    open: open.map((reason) => expect.stringMatching(reason)),
  });
  if (!open.length) expect(listObjections(await judgeField(before, after, asked))).toEqual([]);
}

/** What uses `ship_code` of `parcels`, each as `relation.column edge path:line`, with `BREAKS` or a cause after it. */
export async function listImpact(files: Files, entity = 'parcels', field = 'ship_code'): Promise<string[]> {
  const flow = await flowOf(files);
  const { columns } = locateAll(flow, [findNamed(flow, entity)], field, false);
  return findUses(flow, columns).map(({ relation, column, edge, place, breaks, cause }) =>
    [
      `${relation.name}.${column}`,
      edge,
      `${place.path.split('/').at(-1)}:${flow.findLine(place)}`,
      breaks && 'BREAKS',
      cause,
    ]
      .filter(Boolean)
      .join(' '),
  );
}
