import type { FileRef, Role } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { columnsOf, finalSelect, modelsOf } from '../syntax/models.js';
import { natureOfPath } from '../syntax/nature.js';
import { isData, lineAt } from '../syntax/scan.js';
import { refOf, type Source, type Sources, sourcesOf } from '../syntax/sources.js';
import { bestFit, byFit, type Entity, entityOf, nameKey, namesEntity } from './entity.js';
import { memberOf } from './members.js';
import { namingOf } from './naming.js';
import { nearestFiles } from './nearest.js';
import { FIELD_LIST, lineOf, membersOf, type Place, placeAt, TYPE } from './places.js';
import { isInTest } from './roles.js';
import { depthsOf } from './route.js';

/** One stage of an entity: a declaration, a table or a model, with its fields. */
export interface FieldList extends FileRef {
  line: number;
  role: Role;
  names: string[];
  /** It selects `*`, so it has the fields of what it reads as well. */
  open: boolean;
}

export type Listed = FieldList & { place: Place };

const FILES_READ = 150;
const LINES_READ = 6000;
const ROLE_ORDER: Role[] = ['declares', 'fills', 'carries', 'reads', 'describes', 'tests'];

const SCHEMA_KEYWORD =
  /^(type|description|title|properties|additionalProperties|required|items|format|minimum|maximum|default|enum)$/;

/** What a schema says about one field or type, which is no list of fields itself. */
function isAttributes(place: Place): boolean {
  const members =
    isData(place.source.scan) && !FIELD_LIST.test(place.within.at(-1)?.name ?? '') ? membersOf(place) : [];
  return members.filter((name) => SCHEMA_KEYWORD.test(name)).length * 2 > members.length;
}

/** The places of a file that list fields. Finding a line's place is slow, so it is done once for each run of lines. */
export function listsIn(source: Source): Place[] {
  const models = modelsOf(source);
  if (models.length) return models.map((model) => placeAt(source, finalSelect(model)?.start ?? model.start, []));
  const places = new Set<Place>();
  const lastAtDepth = new Map<number, Place>();
  for (const [index, start] of source.scan.lineStarts.slice(0, LINES_READ).entries()) {
    const text = lineOf(source, index + 1);
    const depth = text.search(/\S/);
    if (start < (lastAtDepth.get(depth)?.end ?? 0) || !memberOf(text)) continue;
    const place = placeAt(source, start + depth, []);
    lastAtDepth.set(depth, place);
    places.add(place);
  }
  // In a data file, the top level and the keys that hold named entries are not lists of fields.
  const holdsAnother = (outer: Place) =>
    [...places].some(
      (inner) =>
        inner !== outer &&
        inner.start >= outer.start &&
        inner.end <= outer.end &&
        FIELD_LIST.test(inner.within.at(-1)?.name ?? ''),
    );
  const isFieldKey = ({ within }: Place) => FIELD_LIST.test(within.at(-1)?.name ?? '');
  const isOuter = (place: Place) =>
    isData(source.scan) ? !isFieldKey(place) && holdsAnother(place) : !place.within.length && places.size > 1;
  return [...places].filter((place) => !isOuter(place) && !isAttributes(place));
}

function roleOf(place: Place): Role {
  const { source, select, model, isType, start, end } = place;
  if (isInTest(place)) return 'tests';
  if (source.nature === 'docs' || /^(models|sources|seeds):/m.test(source.text)) return 'describes';
  if (model) return select ? 'carries' : 'declares';
  if (isType || isData(source.scan)) return 'declares';
  const roles = source.code
    .slice(start, end)
    .split('\n')
    .flatMap((line) => memberOf(line)?.role ?? []);
  const count = (...wanted: string[]) => roles.filter((role) => wanted.includes(role)).length;
  if (count('declares') * 2 > roles.length) return 'declares';
  return count('fills', 'key') * 2 > roles.length ? 'fills' : 'carries';
}

function listed(place: Place): Listed {
  const { source, model, select } = place;
  const { names, open } = model && select ? columnsOf(model) : { names: membersOf(place), open: false };
  const first = place.start + Math.max(0, source.code.slice(place.start, place.end).search(/\S/));
  return { ...refOf(source), line: lineAt(source.scan, first), role: roleOf(place), names, open, place };
}

/** The files that people write and that name the entity, in their path or their text. */
export async function filesNaming(sources: Sources, entity: Entity): Promise<Source[]> {
  const named = sources.all.filter(({ path }) => entity.mayOccurIn(path) && entity.fitOfPath(path).share === 1);
  const naming = await sources.containing(entity.needles);
  const candidates = [...named, ...naming].filter(({ path }) => !['foreign', 'generated'].includes(natureOfPath(path)));
  const files = await sources.read(nearestFiles(candidates, entity, FILES_READ));
  return files.filter(({ nature }) => nature !== 'generated' && nature !== 'released');
}

/** The lines that declare a type named for the entity, whether it has fields or not. */
export function declarationsOf(files: Source[], entity: Entity): (FileRef & { line: number })[] {
  return files.flatMap((source) =>
    source.code
      .split('\n')
      .flatMap((text, index) =>
        TYPE.test(text) && namesEntity(text, entity) ? { ...refOf(source), line: index + 1 } : [],
      ),
  );
}

/** A mapping in a data file may as well configure the entity as list its fields, unless its key or its entries say so. */
function mayBeSettings(place: Place): boolean {
  const { source, start, end, within } = place;
  if (!isData(source.scan) || isInTest(place) || FIELD_LIST.test(within.at(-1)?.name ?? '')) return false;
  return (source.code.slice(start, end).match(/\bname"?:/g) ?? []).length < 2;
}

/** The lists of fields that are named best for the entity, upstream first. */
export function listsOf(files: Source[], entity: Entity): Listed[] {
  const named = files.flatMap(listsIn).filter((place) => namingOf(place, entity).share === 1);
  const hasSchema = named.some((place) => !isInTest(place) && !mayBeSettings(place));
  const lists = named
    .filter((place) => !hasSchema || !mayBeSettings(place))
    .map(listed)
    .filter(({ names, open, place }) => open || names.length > (place.model ? 0 : 1));
  const isCode = ({ role }: Listed) => role !== 'tests' && role !== 'describes';
  const best = bestFit((lists.some(isCode) ? lists.filter(isCode) : lists).map(({ place }) => namingOf(place, entity)));
  const own = lists.filter(({ place }) => byFit(namingOf(place, entity), best) <= 0);

  const models = own.flatMap(({ place }) => place.model ?? []);
  const depths = depthsOf(
    new Map(models.map((model) => [nameKey(model.name), { name: model.name, distance: 0, models: [model] }])),
  );
  const order = ({ place, role }: Listed) =>
    place.model
      ? 3 + (depths.get(nameKey(place.model.name)) ?? 0) / 100 + Number(role !== 'declares') / 200
      : ROLE_ORDER.indexOf(role);
  return own.sort((a, b) => order(a) - order(b));
}

/** The fields that each stage of an entity has, upstream first. */
export async function fieldsOf(trees: Tree[], entity: string[]): Promise<FieldList[]> {
  const wanted = entityOf(entity);
  const lists = listsOf(await filesNaming(await sourcesOf(trees), wanted), wanted);
  const stages = lists.filter(({ role }) => role !== 'tests');
  return stages.map(({ place: _, ...list }) => list);
}
