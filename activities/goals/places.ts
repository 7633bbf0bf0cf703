import { namesIn } from '../../contracts/request.js';
import type { Discovery, Site } from '../../contracts/site.js';
import type { Template } from '../../contracts/template.js';
import { buildEntityMatcher } from '../discovery/entity.js';
import { readDeclaredType } from '../draft/index.js';
import { openSources } from '../syntax/sources.js';
import { findName, sameName, splitWords } from '../syntax/spellings.js';
import {
  type Entry,
  isStructured,
  listClaims,
  listTests,
  readAnnotatedLine,
  readDescription,
  readEntry,
} from './annotations.js';
import { driftOf } from '../reports/drift.js';
import { formsIn } from '../search/hops.js';
import { changesOf, type Run, treeOf, treesOf, warn } from '../state/run.js';
import { searchOf } from '../search/question.js';

export const nearby = ({ sites }: Discovery) => sites.filter((site) => site.rank !== 'elsewhere');

/** The places that are known to be the entity's. */
const known = (found: Discovery) => nearby(found).filter(({ basis }) => basis !== 'hint');

const toEdit = (found: Discovery) => known(found).filter(({ rank }) => rank === 'edit');

async function readText(run: Run, { repo, path }: Site): Promise<string> {
  return (await treeOf(run, repo).read(path))?.toString() ?? '';
}

/** Only a warning, since a database may rightly keep a timestamp as text. */
export async function warnOfOtherTypes(run: Run, found: Discovery): Promise<void> {
  const declarations = toEdit(found).filter(({ role }) => role === 'declares');
  for (const { name, type } of run.state.request.fields ?? []) {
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
interface Place {
  site: Site;
  text: string;
  entry?: Entry;
}

async function readPlaces(run: Run, found: Discovery, column: string): Promise<Place[]> {
  const isColumn = (name = column) => sameName(name, column) || !found.follow.some((other) => sameName(name, other));
  const places: Place[] = [];
  for (const site of known(found).filter(({ name, generated }) => isColumn(name) && !generated)) {
    const text = await readText(run, site);
    const entry = isStructured(site.path) ? readEntry(text, site.line, site.name ?? column) : undefined;
    places.push({ site, text, entry });
  }
  return places;
}

/** The entries of the entity itself, as opposed to those of the models before and after it. */
function keepOwnEntries(run: Run, places: Place[]): Place[] {
  const asked = run.state.request.entity ?? [];
  const entity = buildEntityMatcher(asked);
  const entries = places.filter(({ entry }) => entry);
  const named = entries.filter(({ entry }) => asked.some((name) => sameName(name, entry?.owner ?? '')));
  return named.length ? named : entries.filter(({ entry }) => !entry?.owner || entity.fit(entry.owner).extra === 0);
}

/** Where a column's tests, tags and description are kept: its own entry in a YAML or JSON file. */
export async function findEntry(run: Run, found: Discovery): Promise<Site | undefined> {
  const places = await readPlaces(run, found, found.follow[0] ?? '');
  return (keepOwnEntries(run, places)[0] ?? places.find(({ entry }) => entry))?.site;
}

/** Whether something holds of the places of every followed name. */
async function holdsForEach(run: Run, found: Discovery, holds: (places: Place[], column: string) => boolean) {
  for (const column of found.follow) if (!holds(await readPlaces(run, found, column), column)) return false;
  return found.follow.length > 0;
}

const readPattern = ({ template }: Run) => new RegExp(template.alreadyThere.pattern ?? '', 'i');

/** A name says nothing of its column, and neither does a denial: `personal_email` is no tag, nor is "not personal". */
function isMarked(run: Run, { site, text, entry }: Place, column: string): boolean {
  const { keys } = run.template.alreadyThere;
  const pattern = readPattern(run);
  if (isStructured(site.path) && entry) {
    const said = Object.entries(entry.properties).filter(([key]) => (keys ? keys.includes(key) : key !== 'name'));
    return listClaims(Object.fromEntries(said)).some((claim) => pattern.test(withoutNames(claim)));
  }
  return pattern.test(withoutNames(readAnnotatedLine(text, site.line)));

  function withoutNames(written: string): string {
    const names = [column, site.name ?? column, ...(run.state.request.entity ?? [])];
    const spans = names.flatMap((name) => findName(written, name).map(({ identifier }) => identifier));
    const blank = (rest: string, { start, end }: (typeof spans)[number]) =>
      rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end);
    return spans.reduce(blank, written).replace(/\b(not?|non)[\s_-]+\w+|\w+\s*[=:]\s*false\b/gi, '');
  }
}

/** The generic tests that `expect` names, as `not_null` in "It is never null". Anything else in it matches no test. */
function listWantedTests({ state }: Run): string[] {
  const FILLER = ['it', 'they', 'is', 'are', 'be', 'must', 'should', 'always', 'a', 'test'];
  return namesIn(state.request, 'expect')
    .flatMap((text) => text.split(/,|;|\band\b/))
    .map((part) => splitWords(part.replace(/\bnever\b/i, 'not')).filter((word) => !FILLER.includes(word)))
    .flatMap((words) => (words.length ? words.join('_') : []));
}

/** For each thing to add, the names that it has in a repository. */
function namesAlong(run: Run, found: Discovery, repo: string): string[][] {
  const { unit, adds = [] } = searchOf(run) ?? {};
  const fields = unit === 'field' ? formsIn(run, found, repo) : [];
  return fields.length ? fields.map((forms) => forms.map(({ field }) => field.name)) : adds.map((name) => [name]);
}

type Rule = (run: Run, found: Discovery) => Promise<boolean>;

/** Each rule looks for the thing itself. In doubt it is not there, and the run goes on. */
export const ALREADY_THERE: Record<Template['alreadyThere']['rule'], Rule> = {
  async added(run, found) {
    const edit = run.template.search?.edit;
    // A likely place that lacks the name is a doubt, though it could not vouch for one that has it.
    const needed = found.sites.filter(
      ({ rank, role }) =>
        rank === 'edit' &&
        (!role || (['declares', 'fills', 'carries'].includes(role) && (edit?.includes(role) ?? true))),
    );
    const hasAll = (repo: string) => {
      const own = needed.filter((site) => site.repo === repo).map(({ present = [] }) => present);
      // Where a field changes its name, each place has it under one of them, and some place under the last.
      return namesAlong(run, found, repo).every(
        (names) =>
          own.every((present) => names.some((name) => present.includes(name))) &&
          own.some((present) => present.includes(names.at(-1) ?? '')),
      );
    };
    return needed.some(({ basis }) => basis !== 'hint') && [...new Set(needed.map(({ repo }) => repo))].every(hasAll);
  },
  async gone(run, { sites }) {
    // A table that readers have left is still filled. An applied migration names a column for ever.
    const uses = run.template.search?.unit === 'entity' ? ['reads'] : ['reads', 'fills', 'carries'];
    const isLive = ({ rank, name, role, basis }: Site) =>
      basis === 'hint'
        ? name !== undefined
        : rank === 'edit' || (rank === 'consider' && name !== undefined && uses.includes(role ?? ''));
    return !sites.some((site) => site.unread || (!site.newFile && !site.generated && isLive(site)));
  },
  async typed(run, found) {
    const declarations = nearby(found).filter(({ rank, role, name }) => rank === 'edit' && role === 'declares' && name);
    const types = await Promise.all(
      declarations.map(
        async (site) => site.type ?? readDeclaredType(site.path, await readText(run, site), site.line, site.name ?? ''),
      ),
    );
    return types.length > 0 && types.every((type) => type === run.state.request.to);
  },
  marked: (run, found) =>
    holdsForEach(run, found, (places, column) => {
      const edit = run.template.search?.edit ?? [];
      const due = places.filter(({ site }) => site.rank === 'edit' && site.role && edit.includes(site.role));
      const marked = places.filter((place) => isMarked(run, place, column));
      const isDone = (place: Place) =>
        place.entry ? marked.includes(place) : marked.some(({ site }) => site.repo === place.site.repo);
      return marked.length > 0 && due.every(isDone);
    }),
  described: (run, found) =>
    holdsForEach(run, found, (places) => {
      const entries = keepOwnEntries(run, places).filter(({ site }) => site.role !== 'tests');
      const pages = places.filter(({ site }) => site.rank === 'edit' && /\.mdx?$/.test(site.path));
      const descriptions = [
        ...entries.map(({ entry }) => entry?.properties.description ?? entry?.properties.doc),
        ...(entries.length ? [] : pages.map(({ site, text }) => readDescription(text, site.line))),
      ];
      const isWritten = (text: unknown) => typeof text === 'string' && !/^\W*(todo|tbd|n\/a)?\W*$/i.test(text);
      return descriptions.length > 0 && descriptions.every(isWritten);
    }),
  tested: (run, found) =>
    holdsForEach(run, found, (places) => {
      const wanted = listWantedTests(run);
      const tests = keepOwnEntries(run, places).map(({ entry }) => (entry ? listTests(entry) : []));
      const has = (own: ReturnType<typeof listTests>) =>
        own.length > 0 && wanted.every((name) => own.some((test) => test.isPlain && test.name === name));
      const isAsserted = ({ site, text }: Place) =>
        site.role === 'tests' && /^\s*(self\.)?(assert|expect\()/i.test(text.split('\n')[site.line - 1] ?? '');
      return tests.length ? tests.every(has) : !wanted.length && places.some(isAsserted);
    }),
  async covered(run, { follow }) {
    const { request } = run.state;
    const pattern = readPattern(run);
    const entity = buildEntityMatcher(request.entity ?? []);
    // A file that is merely called `alerts`, or a model in such a folder, is a table like any other.
    const isKeptAsOne = (path: string) => {
      const folders = path.split('/').slice(0, -1);
      return folders.some((folder) => pattern.test(folder)) && !folders.includes('models') && !path.endsWith('.md');
    };
    // Another threshold or another date makes it another job.
    const terms = Object.entries(run.template.inputs)
      .flatMap(([name, { kind }]) => (kind === 'text' ? namesIn(request, name) : []))
      .flatMap((text) => text.toLowerCase().match(/\d+(?:[.-]\d+)*|\bnull\b/g) ?? []);
    const sources = await openSources(treesOf(run));
    const files = await sources.read(sources.all.filter(({ path }) => isKeptAsOne(path)));
    const covers = (column: string, text: string) => {
      const code = text.replace(/^\s*(#|\/\/|--).*/gm, '');
      const words: string[] = code.match(/\d+(?:[.-]\d+)*|\w+/g) ?? [];
      const isEntity = (word: string) => entity.fit(word).share === 1 && entity.fit(word).extra === 0;
      const hasTerm = (term: string) => words.some((word) => word.toLowerCase() === term);
      return words.some((word) => sameName(word, column)) && words.some(isEntity) && terms.every(hasTerm);
    };
    return follow.length > 0 && follow.every((column) => files.some(({ text }) => covers(column, text)));
  },
  agreed: async (run) => (await driftOf(run)).findings.length === 0,
  merged: async (run) => changesOf(run).length === 0,
};
