import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { getStem, type Sources } from '../syntax/sources.js';
import { findName, splitWords } from '../syntax/spellings.js';
import { buildEntityMatcher, type Entity } from './entity.js';
import { findOwnLists, readFilesNaming } from './fields.js';

const FILES_READ = 200;
const FIELDS_SHOWN = 12;

const listWords = (files: { text: string }[]) => new Set(files.flatMap(({ text }) => text.match(/\w{2,80}/g) ?? []));

/** Refuses an entity none of whose words occurs, in a path or a file. */
export async function requireEntity(sources: Sources, entity: Entity): Promise<void> {
  const [first] = entity.names;
  const words = buildEntityMatcher(entity.names.flatMap(splitWords));
  const isOne = (name: string) => words.fit(name).share > 0;
  if (!first || sources.all.some(({ path }) => isOne(path))) return;
  const files = await sources.read((await sources.containing(words.needles)).slice(0, FILES_READ));
  if ([...listWords(files)].some(isOne) || (await sources.containingWide(words.needles)).length) return;
  const declared = (await sources.read(sources.all.slice(0, FILES_READ))).flatMap(({ text }) =>
    Array.from(
      text.matchAll(/\b(?:class|struct|message|interface|record|table|view|name:) +(\w+)/gi),
      ([, name = '']) => name,
    ),
  );
  const names = [...sources.all.map(({ path }) => getStem(path)), ...declared];
  const advice =
    didYouMean(first, new Set([...names, ...names.flatMap(splitWords)])) || ' Name a table, message, model or event.';
  throw new BadInput(`entity: "${entity.names.join(', ')}" occurs in none of the repositories.${advice}`);
}

/** The entity's fields, as the flow or its own declarations list them. */
export async function listFields(sources: Sources, entity: Entity, columns: string[]): Promise<string[]> {
  if (columns.length) return columns;
  return [...new Set(findOwnLists(await readFilesNaming(sources, entity), entity).flatMap(({ names }) => names))];
}

export function offerChoice(fields: string[], { names }: Entity): string {
  const shown = [...fields.slice(0, FIELDS_SHOWN), ...(fields.length > FIELDS_SHOWN ? ['…'] : [])];
  return `Leave it out, or name one that ${names.join(', ')} has: ${shown.join(', ')}`;
}

/** The error for a followed name that occurs nowhere. */
export async function refuseName(name: string, sources: Sources, entity: Entity, fields: string[]): Promise<BadInput> {
  if (name.includes('.'))
    return new BadInput(`like: "${name}" is a path. Name the field alone, or the column that a query makes of it.`);
  const unknown = `like: "${name}" occurs in none of the repositories.`;
  if (fields.length) return new BadInput(unknown + (didYouMean(name, fields) || ` ${offerChoice(fields, entity)}`));
  const others = [...listWords(await readFilesNaming(sources, entity))].filter(
    (other) => !findName(other, name).length,
  );
  return new BadInput(unknown + (didYouMean(name, others) || ' Name one that exists, or leave it out.'));
}
