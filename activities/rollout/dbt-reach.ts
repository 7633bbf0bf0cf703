import type { Decisions } from '../../contracts/decisions.js';
import { rowsOf } from '../syntax/csv-rows.js';
import { changesCode, type Diff, type FileDiff, hunksOf } from '../syntax/diff.js';
import { columnsOf, modelsOf } from '../syntax/models.js';
import { dbtRelationsIn } from '../syntax/selects.js';
import { type Source, stemOf } from '../syntax/sources.js';
import { findName } from '../syntax/spellings.js';
import { type DbtProject, type Membership, membershipOf } from './dbt-project.js';
import { starredBy } from './stars.js';

/** A model, seed or snapshot that exists already, and whose output the change alters. */
export interface Reached extends Membership {
  name: string;
  source: Source;
  gained: string[];
  lost: string[];
  /** How the change reaches it, if its own file does not show that. */
  through?: string;
}

const nameOf = ({ path, code }: Source) => /\{%-?\s*snapshot\s+(\w+)/.exec(code)?.[1] ?? stemOf(path);

function columnsIn(source: Source | undefined): string[] {
  if (source?.path.endsWith('.csv')) return rowsOf(source)[0]?.cells ?? [];
  const model = source && modelsOf(source).at(-1);
  return model ? columnsOf(model).names : [];
}

/** The decided names that a file gained, which finds the columns that Jinja writes. */
const namesGained = ({ before, after }: FileDiff, { fields }: Decisions) =>
  [...new Set(fields.map(({ name }) => name))].filter(
    (name) => findName(after?.code ?? '', name).length && !findName(before?.code ?? '', name).length,
  );

function reachedByEdit(edit: FileDiff, source: Source, membership: Membership, decisions: Decisions): Reached {
  const [old, current] = [columnsIn(edit.before), columnsIn(source)];
  const seen = current.filter((name) => !old.includes(name));
  const gained = seen.length ? seen : namesGained(edit, decisions);
  return { ...membership, name: nameOf(source), source, gained, lost: old.filter((name) => !current.includes(name)) };
}

/** The macros of a file that hold a changed line. */
function changedMacros(edit: FileDiff, { code, scan }: Source): string[] {
  const heads = Array.from(code.matchAll(/\{%-?\s*macro\s+(?:\w+?__)?(\w+)/g));
  const holding = (line: number) => heads.findLast(({ index }) => index < (scan.lineStarts[line] ?? code.length))?.[1];
  return [...new Set(hunksOf(edit).flatMap(({ line }) => holding(line) ?? []))];
}

/** All that the change reaches, each after those that it reads. */
export async function reachedBy(diff: Diff, projects: DbtProject[], decisions: Decisions): Promise<Reached[]> {
  const reached = new Map<string, Reached>();
  const added = new Set(diff.edits.filter(({ status }) => status === 'added').map(({ path }) => path));
  const extend = (source: Source, change: Pick<Reached, 'gained' | 'lost' | 'through'>) => {
    const membership = membershipOf(projects, source.path);
    if (!membership || membership.resource === 'macros' || added.has(source.path)) return false;
    const known = reached.get(source.path) ?? {
      ...membership,
      name: nameOf(source),
      source,
      gained: [],
      lost: [],
      through: change.through,
    };
    const [gained, lost] = [new Set([...known.gained, ...change.gained]), new Set([...known.lost, ...change.lost])];
    reached.set(source.path, { ...known, gained: [...gained], lost: [...lost] });
    return gained.size + lost.size > known.gained.length + known.lost.length;
  };
  const naming = async (names: string[]) => diff.after.read(await diff.after.containing(names, ['*.sql']));

  const macros = new Map<string, string[]>();
  for (const edit of diff.edits.filter((one) => one.before && /\.(sql|csv)$/.test(one.path) && changesCode(one))) {
    const membership = membershipOf(projects, edit.path);
    if (!edit.after || !membership) continue;
    const gained = namesGained(edit, decisions);
    if (membership.resource !== 'macros')
      reached.set(edit.path, reachedByEdit(edit, edit.after, membership, decisions));
    else if (gained.length) for (const macro of changedMacros(edit, edit.after)) macros.set(macro, gained);
  }
  for (const caller of await naming([...macros.keys()])) {
    for (const [macro, gained] of macros) {
      if (new RegExp(`\\b${macro}\\s*\\(`).test(caller.code))
        extend(caller, { gained, lost: [], through: `the macro ${macro}` });
    }
  }
  let front = [...reached.values()].filter(({ gained, lost }) => gained.length + lost.length);
  while (front.length) {
    const grown: string[] = [];
    for (const reader of await naming(front.map(({ name }) => name))) {
      const starred = modelsOf(reader).flatMap(starredBy);
      for (const { name, gained, lost } of front.filter((upstream) => starred.includes(upstream.name))) {
        if (extend(reader, { gained, lost, through: `its select * from ${name}` })) grown.push(reader.path);
      }
    }
    front = [...new Set(grown)].flatMap((path) => reached.get(path) ?? []);
  }
  return upstreamFirst([...reached.values()]);
}

function upstreamFirst(all: Reached[]): Reached[] {
  const [entered, ordered] = [new Set<Reached>(), [] as Reached[]];
  const enter = (one: Reached) => {
    if (entered.has(one)) return;
    entered.add(one);
    const reads = dbtRelationsIn(one.source.code);
    for (const upstream of all.filter(({ name }) => reads.includes(name))) enter(upstream);
    ordered.push(one);
  };
  for (const one of all) enter(one);
  return ordered;
}
