/** Tells which of a batch's names stand for one entity, before any run has looked at the repositories. */

import { snakeCase } from 'change-case';
import type { Repo } from '../../contracts/workspace.js';
import { nameKey, withoutLayer } from '../flow/questions/entity.js';
import { entitiesCalled } from './entities.js';

/** `Sales."stg_Orders"` is `order`, of `sale`. */
function parseName(name: string) {
  const [table = '', schema] = name
    .replace(/["`[\]]/g, '')
    .split('.')
    .reverse();
  const { own, system } = withoutLayer(
    table
      .split('__')
      .map((part) => snakeCase(part))
      .join('__'),
  );
  return { own: own || table, qualifier: nameKey(system ?? schema ?? '') };
}

const toKey = (own: string, qualifier = '') => `${qualifier}.${nameKey(own)}`;

/**
 * Keys for each name, the widest last. Two names share one if they differ only in case, separators, number or layer, if
 * the workspace lists them for one entity, or if one leaves out the other's schema. A key is a name too.
 */
export function listEntityKeys(repos: Repo[], names: string[]): string[][] {
  const meanings = names.map((name) => {
    const listed = [name, parseName(name).own].map((each) => entitiesCalled(repos, each)).find(({ length }) => length);
    return [name, ...(listed ?? [])].map(parseName);
  });
  const bare = new Set(meanings.flat().flatMap(({ own, qualifier }) => (qualifier ? [] : toKey(own))));
  return meanings.map((parsed) => {
    const keys = parsed.flatMap(({ own, qualifier }) => [
      toKey(own, qualifier),
      ...(bare.has(toKey(own)) ? [toKey(own)] : []),
    ]);
    return [...new Set(keys)];
  });
}
