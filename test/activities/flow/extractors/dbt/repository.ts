import { createHash } from 'node:crypto';
import { dbt } from '../../../../../activities/flow/extractors/dbt/index.js';
import type { Definition, Query, Repository } from '../../../../../activities/flow/graph/extractor.js';
import type { Place } from '../../../../../activities/flow/source/place.js';

export const toFile = (path: string, text: string) => ({
  repo: 'r',
  path,
  text,
  id: createHash('sha1').update(text).digest('hex'),
});

/** The SQL on one line, with `~` for each made-up schema. */
export const spell = (query?: Query) =>
  query?.variants.map(({ text }) =>
    text
      .replace(/dbt_[\da-f]{10}/g, '~')
      .replace(/\s+/g, ' ')
      .trim(),
  );

/** Reads a repository that has a project `shop` at its root, unless the files say otherwise. */
export async function extract(given: Record<string, string>, more: Partial<Repository> = {}) {
  const files: Record<string, string> = { 'dbt_project.yml': 'name: shop', ...given };
  const read = async (paths: string[]) => paths.map((path) => toFile(path, files[path] ?? ''));
  const extracted = await dbt.extract({ name: 'r', paths: Object.keys(files), read, ...more }, new Set());
  const find = (name: string): Definition => {
    const found = extracted.definitions.find((each) => each.name === name);
    if (!found) throw new Error(`${name} is not defined.`);
    return found;
  };
  return {
    ...extracted,
    find,
    sql: (name: string) => spell(find(name).query),
    inputs: (name: string) => Object.values(find(name).query?.relations ?? {}),
    show: (place?: Place) => place && files[place.path]?.slice(place.start, place.end),
  };
}
