import { type Source, stemOf } from '../syntax/sources.js';
import { nameKey } from './entity.js';
import type { Route } from './route.js';

const REF = /\bref\s*\([^)]*?["'](\w+)["']\s*\)/g;

/**
 * Whether a CSV file is a dbt seed that a model on the route reads. Its header then declares a table's columns. The
 * folder cannot tell: projects choose it, and keep the expected rows of their tests there too.
 */
export function isSeedOnRoute({ path }: Source, route: Route): boolean {
  const name = stemOf(path);
  const hop = route.get(nameKey(name));
  if (!path.endsWith('.csv') || !hop || hop.models.length) return false;
  const models = [...route.values()].flatMap((each) => each.models);
  return models.some(({ source }) => [...source.code.matchAll(REF)].some(([, asked]) => asked === name));
}
