/** Plans the move of readers from one relation to another. What they give keeps its names. */
import { sliceText, spell, spellQualifier } from '../edit/item.js';
import { joinEdits, replaceText } from '../edit/source.js';
import type { Task } from '../edit/task.js';
import { formatTableName } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import {
  type Column,
  isOpen,
  knownColumns,
  listedColumn,
  type Relation,
  type SelectStep,
  type Step,
} from '../graph/nodes.js';
import { findPiece } from '../source/pieces.js';
import { detectLineBreak, type Edit, findLineStart, makePlace, type Place } from '../source/place.js';
import type { Item, Name, Source } from '../sql/syntax.js';
import {
  hasOwnItem,
  isTaken,
  listMentions,
  listPassed,
  listSteps,
  locateInStep,
  locateItem,
  walkPassed,
} from './lineage.js';
import { renameMention } from './mentions.js';
import { leaveOpen, makeTask, type Reshaping } from './reshaping.js';
import { addAlias, findItemSpan, locateWhole, makeQueryTask, spellAlias } from './sql-edits.js';
import { listUnseenReaders } from './unseen.js';

export interface Move {
  flow: Flow;
  from: Relation;
  to: Relation;
  /** New names by old ones. A column that maps to null has no place in the new relation. */
  mapping: Record<string, string | null>;
}

/** A column's name in the new relation, or why it has none. */
function mapColumn({ flow, to, mapping }: Move, name: string): string | { refusal: string } {
  const [, mapped = name] = Object.entries(mapping).find(([old]) => old.toLowerCase() === name.toLowerCase()) ?? [];
  if (mapped !== null && !/^[\p{L}_][\p{L}\d_]*$/u.test(mapped) && mapped !== name)
    return { refusal: `${name} maps to an expression, and not to a column.` };
  const shape = flow.resolveShape(to);
  return mapped !== null && (isOpen(shape) || listedColumn(shape, mapped))
    ? mapped
    : { refusal: `${to.name} has no column for ${name}.` };
}

const CALL = /\b(ref|source)\s*\(\s*(["'])[^()]*\)/g;

/** The one call of `ref` or `source` in a stretch of a file, for the new relation. */
function replaceCall({ flow, to }: Move, place: Place, project: string | undefined): Edit[] | undefined {
  const [call, ...others] = flow.readText(place).slice(place.start, place.end).matchAll(CALL);
  const own = to.definitions.filter((each) => each.project === project);
  const target = own.find(({ kind }) => kind === 'source') ?? own[0];
  if (!call || others.length || !target) return undefined;
  const names = target.kind === 'source' ? target.name.split('.') : [target.name];
  const text = `${target.kind === 'source' ? 'source' : 'ref'}(${names.map((name) => call[2] + name + call[2]).join(', ')})`;
  return [{ ...makePlace(place, place.start + call.index, place.start + call.index + call[0].length), text }];
}

function moveSource(move: Move, step: SelectStep, { table, alias }: Source): Task {
  const { owner } = step;
  const parts = table?.parts ?? [];
  const last = parts.at(-1) as Name;
  const piece = findPiece(owner.sql, last.end - 1);
  const name = move.to.table ?? { name: move.to.name };
  // A part of the name that the workspace does not know for the new one is taken to be the old one's.
  const written = formatTableName({ ...name, database: table?.database && name.database }).split('.');
  const span = { start: (parts.at(-written.length) ?? parts[0] ?? last).start, end: last.end };
  const isPlain =
    parts.every(({ text }) => !text.includes('.')) &&
    !move.to.definitions.some(({ project }) => project && project === owner.definition.project);
  const spelled = written.map((part) => spell(owner, part, last)).join('.');
  const edits =
    piece?.kind === 'text'
      ? isPlain
        ? replaceText(owner, span, spelled)
        : undefined
      : piece && replaceCall(move, piece.tag ?? piece.place, owner.definition.project);
  const qualifiers = [
    ...owner.steps.flatMap(listMentions).flatMap(({ reference }) => reference.parts.slice(-2, -1)),
    ...step.node.items.flatMap(({ star }) => star?.qualifier ?? []),
  ].filter(({ text }) => !alias && text.toLowerCase() === table?.name.toLowerCase());
  const requalified = qualifiers.map((each) => replaceText(owner, each, spell(owner, name.name, each)));
  const spot = { ...locateInStep(step, last, move.from.name), role: 'reads' as const };
  return makeQueryTask(
    step,
    spot,
    `${owner.relation.name} reads ${move.from.name}.`,
    joinEdits([edits, ...requalified]),
  );
}

/** The old relation's columns, by their old names, in place of a `*`. */
function listColumns(move: Move, step: SelectStep, item: Item): Task {
  const { flow, from } = move;
  const { owner } = step;
  const span = findItemSpan(step, item);
  const spot = locateInStep(step, span, from.name);
  const reason = `${owner.relation.name} passes on all the columns of ${from.name}, which are not those of ${move.to.name}.`;
  const own = step.shape.columns.filter((column) => column.item === item);
  const isPlain =
    !isOpen(flow.resolveShape(from)) && (item.star?.qualifier || step.sources.length < 2) && !item.star?.replace.length;
  const place = isPlain && span && locateWhole(owner, span);
  if (!place) return leaveOpen(spot, `${reason} List the columns that it is to give.`);
  const qualifier = item.star?.qualifier ? spellQualifier(owner, item.star.qualifier) : '';
  const items: string[] = [];
  for (const { name, inputs } of own) {
    const mapped = mapColumn(move, inputs[0]?.from.name ?? name);
    if (typeof mapped !== 'string') return makeTask(spot, reason, mapped);
    if (/[^\p{L}\d_]/u.test(name + mapped)) return leaveOpen(spot, `${reason} The name ${name} would need quoting.`);
    items.push(
      qualifier + spell(owner, mapped, undefined) + (mapped === name ? '' : spellAlias(owner, name, undefined)),
    );
  }
  const text = flow.readText(place);
  const lead = text.slice(findLineStart(text, place.start), place.start);
  return makeQueryTask(step, spot, reason, [
    { ...place, text: items.join(lead.trim() ? ', ' : `,${detectLineBreak(text)}${lead}`) },
  ]);
}

/** The stars over the old relation whose columns reach what a reader gives, or a step that takes them all. */
function findTellingStars(move: Move, steps: Step[]): Map<Item, SelectStep> {
  const { flow, from, to, mapping } = move;
  const [old, next] = [flow.resolveShape(from), flow.resolveShape(to)];
  const listNames = ({ columns }: typeof old) => String(columns.map(({ key }) => key));
  if (!Object.keys(mapping).length && (isOpen(old) || isOpen(next) || listNames(old) === listNames(next)))
    return new Map();
  const whole = steps.flatMap((step) => {
    if (step.kind === 'select') return step.node.isDistinct ? step.shape : [];
    return step.kind === 'set'
      ? step.arms
      : step.kind === 'write' && step.owner.relation.kind === 'test'
        ? []
        : step.from;
  });
  const shapes = new Set(whole);
  for (const shape of shapes) {
    const passed = [
      ...shape.columns.flatMap(listPassed).map((column) => column.shape),
      ...shape.rest.flatMap((rest) => rest.from ?? []),
    ];
    for (const each of passed) if (!each.relation) shapes.add(each);
  }
  const stars = [...shapes].flatMap(({ step, columns, rest }) => {
    const items = [
      ...columns.filter((column) => listPassed(column).some(({ shape }) => shape === old)),
      ...rest.filter((each) => each.from === old),
    ];
    return step?.kind === 'select' ? items.flatMap(({ item }) => (item?.star ? [[item, step] as const] : [])) : [];
  });
  return new Map(stars);
}

function moveQueries(move: Move, reader: Relation): Task[] {
  const { flow, from } = move;
  const steps = listSteps(flow, [reader]);
  const old = flow.resolveShape(from);
  const stars = findTellingStars(move, steps);
  const findMapped = (column: Column) => {
    const passed = walkPassed(flow, [column], (each) =>
      each.shape.relation || stars.has(each.item as Item) ? [] : listPassed(each).filter(({ key }) => key === each.key),
    );
    return [...passed].some(({ shape }) => shape === old) ? mapColumn(move, column.name) : undefined;
  };
  const findName = (column: Column) => {
    const mapped = findMapped(column);
    return typeof mapped === 'string' && mapped.toLowerCase() !== column.key ? mapped : undefined;
  };
  const isInStar = (step: Step, at: number) =>
    [...stars].some(([item, own]) => own === step && item.star?.except.some(({ start }) => start === at));
  return steps.flatMap((step) => {
    if (step.kind !== 'select') return [];
    const sources = step.node.sources.filter((_, index) => step.sources[index]?.shape === old);
    const mentions = listMentions(step)
      .filter(({ reference }) => !isInStar(step, reference.start))
      .flatMap((mention) => {
        const refusal = mention.inputs
          .map((input) => findMapped(input.from))
          .find((mapped) => typeof mapped === 'object');
        const spot = locateInStep(step, mention.reference, sliceText(step.owner, mention.reference));
        return refusal
          ? makeTask(spot, `${reader.name} names ${spot.name} here.`, refusal)
          : renameMention(flow, mention, findName);
      });
    const aliases = knownColumns(step.shape)
      .filter(
        (column) =>
          column.name &&
          hasOwnItem(column) &&
          !column.item?.alias &&
          column.inputs.some((input) => findName(input.from)),
      )
      .map((column) =>
        makeQueryTask(
          step,
          locateItem(column),
          `${reader.name} gives ${column.name} here.`,
          addAlias(step, column, column.name),
        ),
      );
    const listed = step.node.items.filter((item) => stars.has(item)).map((item) => listColumns(move, step, item));
    return [...sources.map((source) => moveSource(move, step, source)), ...mentions, ...aliases, ...listed];
  });
}

/** A reader's unit tests give it rows of the new relation from now on. */
function moveFixtures(move: Move, reader: Relation): Task[] {
  return move.from.lists
    .filter(({ inputOf }) => inputOf?.includes(reader.id))
    .flatMap(({ label, place, columns, alter }) => {
      const spot = { relation: reader, place, name: move.from.name, role: 'tests' as const };
      const reason = `${reader.name} is given rows of ${move.from.name} in ${label}.`;
      const edits = replaceCall(move, place, reader.definitions[0]?.project);
      const renamed = columns.flatMap(({ name }) => {
        const to = mapColumn(move, name);
        const change =
          typeof to === 'string' ? ({ does: 'rename', name, to } as const) : ({ does: 'drop', name } as const);
        return to === name ? [] : makeTask(spot, reason, alter?.(change) ?? { refusal: 'Its rows cannot be edited.' });
      });
      return [makeTask(spot, reason, edits ? { edits } : { refusal: 'Its input is no plain reference.' }), ...renamed];
    });
}

export function planMove(move: Move, readers: Relation[]): Reshaping {
  const { flow, from, to, mapping } = move;
  const tasks = readers.flatMap((reader) => {
    const own = moveQueries(move, reader);
    const spot = { relation: reader, place: reader.place, name: from.name, role: 'reads' as const };
    const [unseen] = flow.resolve(reader).flatMap(({ unknowns }) => unknowns);
    if (unseen)
      return [
        ...own,
        leaveOpen(spot, `${reader.name} reads ${from.name}, and the flow cannot tell how: ${unseen.cause}.`),
      ];
    const unnamed = leaveOpen(spot, `${reader.name} depends on ${from.name}, and no query of it names that.`);
    return own.some(({ role }) => role === 'reads') ? [...own, ...moveFixtures(move, reader)] : [unnamed];
  });
  const renamed = knownColumns(flow.resolveShape(from)).filter(({ name }) => mapColumn(move, name) !== name);
  const switchedOff = listUnseenReaders(flow, renamed).filter(
    ({ relation, role }) => role !== 'reads' && readers.includes(relation),
  );
  const find = ({ id }: Relation, key: string) => {
    const mapped = id === from.id && mapColumn({ flow, from, to, mapping }, key);
    return typeof mapped === 'string' ? { relation: to.id, key: mapped.toLowerCase() } : undefined;
  };
  const tests = new Set(readers.filter(isTaken).map(({ id }) => id));
  return {
    tasks: [...tasks, ...switchedOff],
    holdsBack: 'none',
    expectation: { successors: { keepsOld: true, find }, mayDrop: ({ id }) => tests.has(id) },
  };
}
