import type { Discovery, Site } from '../../contracts/site.js';
import { readDeclaredType } from '../draft/index.js';
import { nearby } from '../search/question.js';
import { openTree } from '../state/change.js';
import { warn } from '../state/evidence.js';
import type { Run } from '../state/run.js';
import { findName, sameName } from '../syntax/spellings.js';
import { type Entry, isStructured, readEntry } from './annotations.js';

/** The places that are known to be the entity's. */
const known = (found: Discovery) => nearby(found).filter(({ basis }) => basis !== 'hint');

const toEdit = (found: Discovery) => known(found).filter(({ rank }) => rank === 'edit');

export async function readText(run: Run<'change'>, { repo, path }: Site): Promise<string> {
  return (await openTree(run, repo).read(path))?.toString() ?? '';
}

/** Only a warning, since a database may rightly keep a timestamp as text. */
export async function warnOfOtherTypes(run: Run<'change' | 'evidence'>, found: Discovery): Promise<void> {
  const declarations = toEdit(found).filter(({ role }) => role === 'declares');
  for (const { name, type } of run.request.fields ?? []) {
    const types = new Set<string | undefined>();
    for (const site of declarations) {
      const text = await readText(run, site);
      for (const [index, line] of text.split('\n').entries()) {
        if (findName(line, name).length) types.add(readDeclaredType(site.path, text, index + 1, name));
      }
    }
    types.delete(undefined);
    if (type && types.size && !types.has(type))
      warn(run, `${name} is declared as ${[...types].join(' or ')}, not as ${type}.`);
  }
}

/** A known place of a followed name, with its entry if its file is YAML or JSON. */
export interface Place {
  site: Site;
  text: string;
  entry?: Entry;
}

async function readPlaces(run: Run<'change'>, found: Discovery, column: string): Promise<Place[]> {
  const isColumn = (name = column) => sameName(name, column) || !found.follow.some((other) => sameName(name, other));
  const places: Place[] = [];
  for (const site of known(found).filter(({ name, generated }) => isColumn(name) && !generated)) {
    const text = await readText(run, site);
    const entry = isStructured(site.path) ? readEntry(text, site.line, site.name ?? column) : undefined;
    places.push({ site, text, entry });
  }
  return places;
}

/** Whether something holds of the places of every followed name. */
export async function holdsForEach(
  run: Run<'change'>,
  found: Discovery,
  holds: (places: Place[], column: string) => boolean,
) {
  for (const column of found.follow) if (!holds(await readPlaces(run, found, column), column)) return false;
  return found.follow.length > 0;
}
