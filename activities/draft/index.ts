import { posix } from 'node:path';
import type { FieldDecision } from '../../contracts/decisions.js';
import type { FieldType } from '../../contracts/field.js';
import type { Search, Site } from '../../contracts/site.js';
import type { FileChange, Tree } from '../store/tree.js';
import { sameName, spellings } from '../syntax/spellings.js';
import { decode } from './edits.js';
import { type Brief, type DraftedFile, draftFile } from './file.js';
import { precedentTypeAt, readingTask } from './inspect.js';
import { draftMigration } from './migration.js';
import { type DraftOutcome, isComputed, open, skipped } from './task.js';

export { typeAt, unitAt } from './inspect.js';

export interface DraftInput {
  tree: Tree;
  /** All the edit sites of some of the repository's files. */
  sites: Site[];
  search: Search;
  fields: FieldDecision[];
  /** The edit sites of the whole run, upstream first: they show whether a computed value is made elsewhere. */
  everySite?: Site[];
}

export interface Draft {
  changes: FileChange[];
  /** Parallel to the sites. */
  outcomes: DraftOutcome[];
  numbers: { field: string; path: string; number: number }[];
}

type DraftOutcomes = Map<Site, DraftedFile['verdicts'][number]>;

const DOC_BLOCK = /\{%-?\s*docs\s+(\w+)/g;
const docBlocksIn = (text: string) => Array.from(text.matchAll(DOC_BLOCK), ([, name = '']) => name);

function grouped(sites: Site[], keyOf: (site: Site) => string): Map<string, Site[]> {
  const groups = new Map<string, Site[]>();
  for (const site of sites) groups.set(keyOf(site), [...(groups.get(keyOf(site)) ?? []), site]);
  return groups;
}

const MOST_PLACES = 40;

/** The precedent's type, as the sites declare it, else as the rest of the repository does. */
async function precedentTypeOf({ tree, sites }: DraftInput, precedent: string): Promise<FieldType | undefined> {
  const declaredAt = async (places: { path: string; line: number; name?: string }[]) => {
    const files = await tree.readAll([...new Set(places.map(({ path }) => path))]);
    for (const { path, line, name = precedent } of places) {
      const bytes = files.get(path);
      const type = bytes && precedentTypeAt(readingTask(path, decode(bytes).text, name), line);
      if (type) return type;
    }
    return undefined;
  };
  const declaringFirst = sites.toSorted((a, b) => Number(b.role === 'declares') - Number(a.role === 'declares'));
  const own = await declaredAt(declaringFirst.slice(0, MOST_PLACES));
  return own ?? declaredAt((await tree.grep(spellings(precedent))).slice(0, MOST_PLACES));
}

async function briefOf(input: DraftInput, files: Map<string, Buffer>): Promise<Brief> {
  const { tree, sites, search, fields } = input;
  const [precedent = ''] = search.follow;
  const isField = search.unit === 'field';
  const additions = isField ? fields : search.adds.slice(0, 1).map((name) => ({ name, nullable: true }));
  const names = [...search.follow, ...sites.flatMap(({ name }) => name ?? [])];
  const usesDocBlocks = [...files.values()].some((bytes) => bytes.includes('doc('));
  const documented = usesDocBlocks
    ? await tree.grep(
        additions.map(({ name }) => name),
        { paths: ['*.md'] },
      )
    : [];
  return {
    adding: isField ? 'field' : 'member',
    precedent,
    aliases: [...new Set(names)].filter((name) => !sameName(name, precedent)),
    precedentType: isField && precedent ? await precedentTypeOf(input, precedent) : undefined,
    additions,
    docBlocks: new Set(documented.flatMap(({ text }) => docBlocksIn(text))),
  };
}

/** Copying cannot compute a value or give an event its own fields, so a draft that needed either is not whole. */
function keepUnfinishedOpen({ search, fields, sites, everySite = sites }: DraftInput, verdicts: DraftOutcomes) {
  const unfinished = search.unit === 'field' ? fields.find(isComputed) : fields[0];
  if (!unfinished || [...verdicts.values()].some(({ outcome }) => outcome === 'open')) return;
  const lacking = everySite.filter(({ generated, present }) => !generated && !present?.includes(unfinished.name));
  const maker =
    lacking.find(({ role }) => role === 'fills') ?? lacking.find(({ role }) => role === 'carries') ?? lacking[0];
  if (!sites.some(({ repo, path }) => repo === maker?.repo && path === maker.path)) return;
  const changed = [...verdicts].filter(([, { outcome }]) => outcome === 'changed');
  const [site = sites.find((own) => own.path === maker?.path)] =
    changed.find(([, { carries }]) => carries) ?? changed[0] ?? [];
  const missing =
    search.unit === 'field' ? `nothing gives ${unfinished.name} its own value` : 'nothing declares its own fields';
  if (site) verdicts.set(site, open(`${changed.length ? `copied from ${search.follow[0]}, but ` : ''}${missing} yet`));
}

/** The edits that plain code can make by copying the precedent, and what became of each site. */
export async function draft(input: DraftInput): Promise<Draft> {
  const { tree, sites, search } = input;
  const files = await tree.readAll([...new Set(sites.map(({ path }) => path))]);
  const brief = await briefOf(input, files);
  const changes: FileChange[] = [];
  const numbers: Draft['numbers'] = [];
  const verdicts: DraftOutcomes = new Map();
  const record = (own: Site[], found: DraftOutcome[]) => {
    for (const [index, site] of own.entries()) verdicts.set(site, found[index] ?? open(site.reason));
  };
  const canCopy = brief.precedent !== '' && brief.additions.length > 0 && search.unit !== 'entity';
  const writable = canCopy ? sites.filter(({ generated }) => !generated) : [];
  // Doc blocks come first, so that what is copied after them can refer to them.
  const inPlace = writable
    .filter(({ newFile }) => !newFile)
    .sort((a, b) => Number(b.path.endsWith('.md')) - Number(a.path.endsWith('.md')));
  for (const [path, own] of grouped(inPlace, (site) => site.path)) {
    const bytes = files.get(path);
    if (!bytes) continue;
    const file = draftFile(brief, path, bytes, own);
    record(own, file.verdicts);
    numbers.push(...file.numbers.map((number) => ({ ...number, path })));
    if (!file.content) continue;
    changes.push({ path, content: file.content });
    for (const name of docBlocksIn(file.content.toString())) brief.docBlocks.add(name);
  }
  for (const [folder, own] of grouped(
    writable.filter(({ newFile }) => newFile),
    (site) => posix.dirname(site.path),
  )) {
    const migration = await draftMigration(brief, tree, folder, own);
    record(own, migration.verdicts);
    changes.push(...migration.changes);
  }
  keepUnfinishedOpen(input, verdicts);
  const outcomes = sites.map((site) => {
    const { outcome, reason } = site.generated
      ? skipped('a generator writes this file')
      : (verdicts.get(site) ?? open(site.reason));
    return { outcome, reason };
  });
  return { changes, outcomes, numbers };
}
