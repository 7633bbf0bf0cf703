import type { FileRef, Role } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { isKeptByTools } from '../syntax/categories.js';
import { distinctFiles, openSources, type Source, type Sources, toFileRef } from '../syntax/sources.js';
import { buildEntityMatcher, type Entity, nameKey } from './entity.js';
import { findOwner } from './facts.js';
import { fitPath } from './hints.js';
import type { Place } from './place.js';
import { readPlace } from './places.js';

/** One stage of an entity: a declaration or a list, with its fields. */
export interface FieldList extends FileRef {
  line: number;
  role: Role;
  names: string[];
  /** It has fields besides those that it lists. */
  open: boolean;
}

const FILES_READ = 150;
const LINES_READ = 5000;
const ROLE_ORDER: Role[] = ['declares', 'fills', 'carries', 'reads', 'describes', 'tests'];
/** What the flow reads: its lists of fields are relations. */
const FLOW_FORMAT = /\.(sql|proto|avsc)$|[./]schema\.json$/;
const FIELD_LIST = /^(properties|columns|fields)$/;

/** The files that people write and that name the entity, those whose path does first. */
export async function readFilesNaming(
  sources: Sources,
  entity: Entity,
  settled = new Set<string>(),
): Promise<Source[]> {
  const keys = entity.needles.map(nameKey);
  const named = sources.all.filter(({ path }) => keys.some((key) => nameKey(path).includes(key)));
  const files = distinctFiles([...named, ...(await sources.containing(entity.needles))])
    .filter(({ repo, path }) => !isKeptByTools(path) && !settled.has(`${repo}/${path}`))
    .map((file) => ({ file, fit: fitPath(file, entity) }))
    .sort((a, b) => b.fit - a.fit);
  const read = await sources.read(files.slice(0, FILES_READ).map(({ file }) => file));
  return read.filter(({ category }) => !['generated', 'released', 'foreign'].includes(category));
}

/** The word of a line that may name a member: what is assigned or keyed, else the first quoted word, else the first. */
const MEMBERS = [/(?<=^\W*name: *)\w+/, /\w+(?=["']? *[:=;])/, /(?<=["'])\w+(?=["'])/, /\w+/];

/** The lists in a file, each with the place of its first member. */
export function findLists(source: Source): (FieldList & { place: Place })[] {
  const lists = new Map<number, FieldList & { place: Place }>();
  let next = 0;
  for (const [index, line] of source.text.split('\n', LINES_READ).entries()) {
    const offset = next;
    next += line.length + 1;
    const found = MEMBERS.map((pattern) => pattern.exec(line.slice(0, 300))).find(Boolean);
    if (!found) continue;
    const [name] = found;
    const start = offset + found.index;
    const place = readPlace(source, { start, end: start + name.length }, (other) => other === name);
    if (place.containers[0]?.names.length === 0 && place.containers[0].kind !== 'value') continue;
    if (!place.isParsed || !['member', 'target'].includes(place.use) || lists.has(place.list.start)) continue;
    const role = source.category === 'test' ? 'tests' : place.role;
    const names = [...new Set(place.list.members())].filter((each) => /^(?!__)\w+$/.test(each));
    lists.set(place.list.start, { ...toFileRef(source), line: index + 1, role, names, open: false, place });
  }
  return [...lists.values()];
}

/** The lists that are the entity's own, upstream first. */
export function findOwnLists(files: Source[], entity: Entity): FieldList[] {
  const known = { entity, bound: new Set<string>(), others: new Set<string>() };
  // Under any other key, a mapping in a data file may as well configure the entity as list its fields.
  const isSettings = ({ use, containers }: Place, path: string) =>
    use === 'target' && /\.(ya?ml|json)$/.test(path) && !FIELD_LIST.test(containers[0]?.names[0] ?? '');
  const isLocals = ({ containers, receiver }: Place) => containers[0]?.kind === 'function' && !receiver;
  return files
    .filter(({ category }) => category !== 'migration')
    .flatMap(findLists)
    .filter(
      (list) =>
        list.names.length > 1 &&
        !isSettings(list.place, list.path) &&
        !isLocals(list.place) &&
        findOwner(list.place, known).is === 'own',
    )
    .map(({ place: _, ...list }) => list)
    .sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
}

/** The fields that each of an entity's declarations in code, data or docs has, upstream first. */
export async function findFieldLists(trees: Tree[], names: string[]): Promise<FieldList[]> {
  const entity = buildEntityMatcher(names);
  const files = await readFilesNaming(await openSources(trees), entity);
  const isDbt = ({ path, text }: Source) => /\.ya?ml$/.test(path) && /^(models|sources|seeds|snapshots):/m.test(text);
  const own = files.filter((file) => !FLOW_FORMAT.test(file.path) && !isDbt(file));
  return findOwnLists(own, entity).filter(({ role }) => role !== 'tests');
}
