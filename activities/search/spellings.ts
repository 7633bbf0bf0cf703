import { snakeCase } from 'change-case';
import pluralize from 'pluralize';

/** A search attribute past 2 KB would terminate the run. */
const MOST_BYTES = 1800;

/** Names as people might search for them: as written, and then without a schema, in snake case, and in either number. */
export function listSearchSpellings(names: string[]): string[] {
  const others = names.flatMap((name) => {
    const table = name.split('.').at(-1) ?? name;
    return [table, snakeCase(table)].flatMap((each) => [each, pluralize.singular(each), pluralize.plural(each)]);
  });
  let bytes = 0;
  return [...new Set([...names, ...others])].filter((name) => {
    bytes += Buffer.byteLength(JSON.stringify(name)) + 1;
    return name !== '' && bytes <= MOST_BYTES;
  });
}
