/** Finds the entries that describe, mark and test a column, and amends them as far as the flow then confirms it. */
import { fileKey } from '../../contracts/site.js';
import { findLineComment } from '../flow/formats/line-comments.js';
import { Refusal } from '../flow/formats/new-columns.js';
import type { Amendment, Annotator, Entry } from '../flow/graph/annotations.js';
import { pushTo } from '../flow/graph/catalog.js';
import type { Definition } from '../flow/graph/extractor.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, findColumn } from '../flow/graph/nodes.js';
import { locateColumn } from '../flow/questions/impact.js';
import { getRelation } from '../flow/questions/route.js';
import { applyEdits, type Edit } from '../flow/source/place.js';
import { judge } from '../flow/verdict/index.js';

/** One definition's entry for one column, by names that hold at every commit. */
export interface EntryRef {
  definition: string;
  column: string;
}

export interface FoundEntry extends EntryRef {
  entry: Entry;
  annotator: Annotator;
}

/** A query that has no other place for it says what it has to in a comment after the column. */
function annotateQuery(flow: Flow, { id, query, inProgram, isHistory }: Definition): Annotator | undefined {
  const relation = flow.relation(id);
  if (!relation || !query || inProgram || isHistory) return undefined;
  function findComment(name: string) {
    const column = relation && findColumn(flow.resolveShape(relation), name);
    const place = column && locateColumn(flow, column);
    if (!place || place === relation?.place) return undefined;
    const text = flow.readText(place);
    const written = /^[\p{L}\d_$."`[\]]*/u.exec(text.slice(place.start, place.start + 500))?.[0] ?? '';
    const comment = findLineComment(text, { ...place, end: place.start + written.length });
    return comment && { place, ...comment };
  }
  return {
    label: 'its SQL',
    read(name) {
      const comment = findComment(name);
      return (
        comment && { place: comment.place, isWritten: comment.words !== '', description: comment.words, labels: [] }
      );
    },
    write: (amendments) =>
      amendments.flatMap(
        ({ column, description, lead, personal }) =>
          findComment(column)?.write(description ?? personal?.lead ?? lead ?? '', description !== undefined) ?? [],
      ),
  };
}

export function readEntry(flow: Flow, { definition: id, column }: EntryRef): FoundEntry | undefined {
  const own = flow.relation(id)?.definitions.filter((each) => each.id === id) ?? [];
  const definition = own.find(({ annotator }) => annotator) ?? own[0];
  const annotator = definition && (definition.annotator ?? annotateQuery(flow, definition));
  const entry = annotator?.read(column);
  return annotator && entry && { definition: id, column, entry, annotator };
}

/** Those that are written, and one that could be for each way in which the relation is defined. */
export function findEntries(flow: Flow, column: Column): FoundEntry[] {
  const { definitions } = getRelation(column);
  const hasSource = definitions.some(({ kind, annotator }) => kind === 'source' && annotator);
  const annotated = definitions.filter(({ annotator }) => annotator);
  const found = (annotated.length ? annotated : definitions.slice(0, 1)).flatMap(({ id, kind }) => {
    const own = readEntry(flow, { definition: id, column: column.name });
    // A seed that is also a source only stands in for it.
    return own && (own.entry.isWritten || kind !== 'seed' || !hasSource) ? own : [];
  });
  // A table's comments may stand in another file than its definition.
  const isSql = ({ annotator }: FoundEntry) => annotator.label === 'its SQL';
  const isCommented = found.some((each) => isSql(each) && each.entry.description);
  return found.filter((each) => !isSql(each) || !isCommented || each.entry.description);
}

/** What is asked of one entry. */
export interface Demand extends EntryRef {
  holds(entry: Entry): boolean;
  /** Throws a `Refusal` if code cannot say what belongs there. */
  amend(entry: Entry): Omit<Amendment, 'column'>;
}

export interface Annotating {
  base: Flow;
  /** The base's flow, with some files replaced. They are given by their keys. */
  flowWith(texts: Map<string, string>): Promise<Flow>;
  /** Why a file must not be written, if it must not. */
  whyLocked(edit: Edit, beside: Edit[]): Promise<string | undefined>;
}

interface Batch {
  demands: Demand[];
  edits: Edit[];
}

export function isMet(flow: Flow, demand: Demand): boolean {
  const found = readEntry(flow, demand);
  return found !== undefined && demand.holds(found.entry);
}

/** One definition's edits. A column that is refused does not hold the others back. */
async function planBatch(flow: Flow, all: Demand[], { whyLocked }: Annotating, refusals: Map<Demand, string>) {
  const planned = new Map<Demand, Amendment>();
  let annotator: Annotator | undefined;
  for (const demand of all) {
    try {
      const found = readEntry(flow, demand);
      if (!found) throw new Refusal('Its entry is no longer there.');
      const amendment = { column: demand.column, ...demand.amend(found.entry) };
      const locked = (
        await Promise.all(found.annotator.write([amendment]).map((edit, _, beside) => whyLocked(edit, beside)))
      ).find(Boolean);
      if (locked) throw new Refusal(locked);
      planned.set(demand, amendment);
      annotator = found.annotator;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.set(demand, error.message);
    }
  }
  return { demands: [...planned.keys()], edits: annotator?.write([...planned.values()]) ?? [] };
}

/** Two entries that would be written at one place go one after the other, so that the second sees the first. */
function keepApart(batches: Batch[]): Batch[] {
  const taken = new Map<string, string | undefined>();
  const locate = (edit: Edit) => `${fileKey(edit)}:${edit.start}`;
  // New items of one YAML list need not wait for each other.
  const readDash = ({ text }: Edit) => /^\s*\n *- /.exec(text)?.[0];
  const collides = (edit: Edit) =>
    taken.has(locate(edit)) && (!readDash(edit) || taken.get(locate(edit)) !== readDash(edit));
  return batches.filter(({ edits }) => {
    if (edits.some(collides)) return false;
    for (const edit of edits) taken.set(locate(edit), readDash(edit));
    return true;
  });
}

/** The new texts by their files' keys, and the reason for each demand that they do not meet. */
export async function draftAnnotations(annotating: Annotating, demands: Demand[]) {
  const refusals = new Map<Demand, string>();
  let [flow, texts] = [annotating.base, new Map<string, string>()];

  /** Keeps the edits if the flow reads back what was asked for, and nothing else has changed. Else it says why not. */
  async function attempt(batches: Batch[]): Promise<string | undefined> {
    const met = [...demands.filter((demand) => isMet(flow, demand)), ...batches.flatMap((batch) => batch.demands)];
    const byFile = new Map<string, Edit[]>();
    for (const edit of batches.flatMap(({ edits }) => edits)) pushTo(byFile, fileKey(edit), edit);
    const next = new Map(texts);
    for (const [key, edits] of byFile) next.set(key, applyEdits(flow.readText(edits[0] as Edit), edits));
    const change = await annotating.flowWith(next);
    const { failures, judgements } = judge(flow, change, { mayGain: ({ kind }) => kind === 'source' });
    const [fault] = [...failures, ...judgements];
    if (fault) return `The plain edit would not do. ${fault.message}`;
    if (!met.every((demand) => isMet(change, demand))) return 'The plain edit would not be read back as it was meant.';
    [flow, texts] = [change, next];
    return undefined;
  }

  // Once a round has failed, the batches go one at a time, to find the one that is at fault.
  for (let isAlone = false; ; ) {
    const due = new Map<string, Demand[]>();
    for (const demand of demands)
      if (!refusals.has(demand) && !isMet(flow, demand)) pushTo(due, demand.definition, demand);
    if (!due.size) return { texts, refusals };
    const planned: Batch[] = [];
    for (const own of due.values()) planned.push(await planBatch(flow, own, annotating, refusals));
    const batches = keepApart(planned.filter((batch) => batch.demands.length)).slice(0, isAlone ? 1 : undefined);
    const fault = batches.length ? await attempt(batches) : undefined;
    if (fault && batches.length > 1) isAlone = true;
    else if (fault) for (const demand of batches.flatMap((batch) => batch.demands)) refusals.set(demand, fault);
  }
}
