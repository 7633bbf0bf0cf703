import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { FileRef, Search } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { modelNameOf } from '../syntax/models.js';
import type { Source, Sources } from '../syntax/sources.js';
import { findName, wordsOf } from '../syntax/spellings.js';
import { type Entity, entityOf } from './entity.js';
import { filesNaming, listsOf } from './fields.js';
import { nearestFiles } from './nearest.js';

const FILES_READ = 200;
const FIELDS_SHOWN = 12;
const DECLARATION = '(class|struct|message|interface|record|table|view|name.?:) +.?[A-Za-z_]';

/** Refuses an entity none of whose words occurs, in a path or a file. */
export async function requireEntity(trees: Tree[], sources: Sources, entity: Entity): Promise<void> {
  if (!entity.names.length) return;
  if (sources.all.some(({ path }) => entity.mayOccurIn(path) && entity.fit(path).share > 0)) return;
  const words = entityOf(entity.names.flatMap(wordsOf));
  const files = await sources.read((await sources.containing(words.needles)).slice(0, FILES_READ));
  const occursIn = (text: string) =>
    (text.match(/\w+/g) ?? []).some((name) => words.mayOccurIn(name) && words.fit(name).share > 0);
  if (files.some(({ text }) => occursIn(text))) return;

  const declarations = (
    await Promise.all(trees.map((tree) => tree.grep([DECLARATION], { regex: true, ignoreCase: true })))
  ).flat();
  const names = [
    ...sources.all.map(({ path }) => modelNameOf(path)),
    ...declarations.flatMap(({ text }) => text.slice(0, 200).match(/\w+/g) ?? []),
  ];
  const [first = ''] = entity.names;
  const advice =
    didYouMean(first, new Set([...names, ...names.flatMap(wordsOf)])) || ' Name a table, message, model or event.';
  throw new BadInput(`entity: "${entity.names.join(', ')}" occurs in none of the repositories.${advice}`);
}

/** Refuses a followed name that occurs nowhere. `read` are those of the `hits` that have been read. */
export async function requireNames(read: Source[], hits: FileRef[], sources: Sources, entity: Entity, search: Search) {
  for (const name of search.follow) {
    const isIn = (text: string) => findName(text, name).length > 0;
    if (read.some(({ text }) => isIn(text))) continue;
    if (search.unit !== 'field' && sources.all.some(({ path }) => isIn(path))) continue;
    if (!(await sources.read(hits)).some(({ text }) => isIn(text))) throw await unknownName(name, sources, entity);
  }
}

async function unknownName(name: string, sources: Sources, entity: Entity): Promise<BadInput> {
  const unknown = `like: "${name}" occurs in none of the repositories.`;
  const fields = await namesListedFor(sources, entity);
  if (fields.length) return new BadInput(unknown + (didYouMean(name, fields) || ` ${choiceAmong(fields, entity)}`));
  const sharing = await sources.containing([...wordsOf(name).filter((word) => word.length > 2), ...entity.needles]);
  const files = await sources.read(nearestFiles(sharing, entity, FILES_READ));
  const identifiers = new Set(files.flatMap(({ text }) => text.match(/\w{2,80}/g) ?? []));
  const others = [...identifiers].filter((other) => !findName(other, name).length);
  return new BadInput(unknown + (didYouMean(name, others) || ' Name one that exists, or leave it out.'));
}

/** What to say when the precedent occurs, but only in other entities. */
export async function strangerNotes(sources: Sources, entity: Entity, { follow }: Search): Promise<string[]> {
  const fields = await namesListedFor(sources, entity);
  const stranger = `${follow.join(', ')} was found only outside ${entity.names.join(', ')}, so it shows no route.`;
  return fields.length ? [`${stranger} ${choiceAmong(fields, entity)}`] : [];
}

async function namesListedFor(sources: Sources, entity: Entity): Promise<string[]> {
  return [...new Set(listsOf(await filesNaming(sources, entity), entity).flatMap(({ names }) => names))];
}

function choiceAmong(fields: string[], { names }: Entity): string {
  const shown = [...fields.slice(0, FIELDS_SHOWN), ...(fields.length > FIELDS_SHOWN ? ['…'] : [])];
  return `Leave it out, or name one that ${names.join(', ')} has: ${shown.join(', ')}`;
}
