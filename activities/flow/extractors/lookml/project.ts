/** A project's views and explores, each with what it extends and what refines it, and the fields of each view. */
import { pushTo } from '../../graph/catalog.js';
import { makePlace, type Place } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';
import { findChild, type Parameter, readValue } from './parse.js';

/** A view, an explore or a field, with its parameters from all the blocks that have a say in it. */
export interface Merged extends Parameter {
  name: string;
  place: Place;
}

export interface View extends Merged {
  id: string;
  /** By their names. */
  fields: Map<string, Merged>;
  /** What it extends that is not in the repository. */
  absent: string[];
}

const FIELDS = new Set(['dimension', 'dimension_group', 'measure', 'filter', 'parameter']);
const MAX_EXTENDED = 200;

export const locateName = ({ file, value, start }: Parameter) => makePlace(file, value?.start ?? start, value?.end);

/** The last block gives it its name and its place. */
function merge(blocks: Parameter[], own = blocks.at(-1) as Parameter): Merged {
  return {
    ...own,
    name: own.value?.text ?? '',
    place: locateName(own),
    children: blocks.flatMap(({ children }) => children),
  };
}

/** The blocks with these keys, with those of one name made one. */
export function mergeChildren({ children }: Parameter, keys: Set<string>): Map<string, Merged> {
  const blocks = new Map<string, Parameter[]>();
  for (const child of children) if (keys.has(child.key) && child.value) pushTo(blocks, child.value.text, child);
  return new Map(
    [...blocks].map(([name, own]) => [
      name,
      merge(
        own,
        own.findLast((each) => findChild(each, 'sql')),
      ),
    ]),
  );
}

const countShared = (a: string, b: string) => [...a].findIndex((letter, index) => letter !== b[index]) >>> 0;

/** Models may each include their own view of one name. The nearest file's is taken. */
const findNearest = <Item extends Parameter>(namesakes: Item[] | undefined, path: string) =>
  namesakes?.toSorted((a, b) => countShared(b.file.path, path) - countShared(a.file.path, path))[0];

function mergeAll(parameters: Parameter[], key: string): (Merged & Pick<View, 'absent'>)[] {
  const named = new Map<string, Parameter[]>();
  for (const each of parameters) if (each.key === key && each.value) pushTo(named, each.value.text, each);
  const collect = (block: Parameter, met: Set<Parameter>, absent: string[]): Parameter[] => {
    if (met.has(block) || met.add(block).size > MAX_EXTENDED) return [];
    const own = [block, ...(named.get(`+${block.value?.text}`) ?? [])];
    const extended = own
      .flatMap((each) => findChild(each, 'extends')?.items ?? [])
      .flatMap(({ text }) => {
        const base = findNearest(named.get(text), block.file.path);
        if (!base) absent.push(text);
        return base ? collect(base, met, absent) : [];
      });
    return [...extended, ...own];
  };
  return [...named].flatMap(([name, blocks]) => {
    // A refinement of what another project defines stands by itself.
    const isOrphan = name.startsWith('+') && !named.has(name.slice(1));
    if (isOrphan) return { ...merge(blocks), name: name.slice(1), absent: [name.slice(1)] };
    return (name.startsWith('+') ? [] : blocks.filter((block) => readValue(block, 'extension') !== 'required')).map(
      (block) => {
        const absent: string[] = [];
        return { ...merge(collect(block, new Set(), absent), block), absent };
      },
    );
  });
}

const JOINS = new Set(['join']);

/** The name of the view behind each of an explore's names for one. */
export function listAliases(explore: Merged): Map<string, string> {
  const base = readValue(explore, 'view_name') ?? explore.name;
  const joins = [...mergeChildren(explore, JOINS).values()];
  return new Map([
    [base, readValue(explore, 'from') ?? base],
    ...joins.map((join) => [join.name, readValue(join, 'from') ?? join.name] as const),
  ]);
}

export class Project {
  readonly views: View[];
  readonly explores: Merged[];
  readonly constants = new Map<string, string>();
  private readonly named = new Map<string, View[]>();
  /** Those of all explores, for a field that names another view and may be used in any. */
  private readonly aliases: Map<string, string>;

  constructor(
    readonly id: string,
    readonly dialect: DialectName,
    parameters: Parameter[],
  ) {
    this.views = mergeAll(parameters, 'view').map((view) => ({
      ...view,
      id: `${id}:${view.file.path}:${view.name}`,
      fields: mergeChildren(view, FIELDS),
    }));
    for (const view of this.views) pushTo(this.named, view.name, view);
    this.explores = mergeAll(parameters, 'explore');
    this.aliases = new Map(this.explores.flatMap((explore) => [...listAliases(explore)]));
    // The project that installs this one gives a constant that it must override its value.
    for (const each of parameters.filter(({ key }) => key === 'constant')) {
      const value = readValue(each, 'export') === 'override_required' ? undefined : readValue(each, 'value');
      if (each.value && value !== undefined) this.constants.set(each.value.text, value.replace(/\\(.)/g, '$1'));
    }
  }

  findView(name: string, path: string, aliases?: Map<string, string>): View | undefined {
    const namesakes = this.named.get(aliases?.get(name) ?? name) ?? this.named.get(this.aliases.get(name) ?? '');
    return findNearest(namesakes, path);
  }

  findAliases(explore: string | undefined, path: string): Map<string, string> | undefined {
    const found = findNearest(
      this.explores.filter(({ name }) => name === explore),
      path,
    );
    return found && listAliases(found);
  }
}

/** The field that a name means. A group has one for each timeframe, as `created_date`, or interval, as `days_open`. */
export function findField({ fields }: View, name: string): Merged | undefined {
  const own = fields.get(name);
  if (own && own.key !== 'dimension_group') return own;
  const cuts = Array.from(name.matchAll(/_/g), ({ index }) => index);
  const groups = [...cuts.map((at) => name.slice(0, at)).reverse(), name.slice((cuts[0] ?? -1) + 1)];
  return groups.map((group) => fields.get(group)).find((field) => field?.key === 'dimension_group') ?? own;
}
