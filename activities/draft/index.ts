import type { FieldDecision } from '../../contracts/decisions.js';
import type { FieldType } from '../../contracts/field.js';
import type { Search, Site } from '../../contracts/site.js';
import type { FileChange, Tree } from '../store/tree.js';
import { decodeFile } from '../syntax/encoding.js';
import { sameName } from '../syntax/spellings.js';
import { type Brief, type DraftedFile, draftFile, listCopied, writeText } from './file.js';
import { readDeclaredType } from './inspect.js';
import { askForMigration, settleUses } from './settle.js';
import { type DraftOutcome, isComputed, open, pickWorst, skipped } from './task.js';

export { readDeclaredType, readUnitText } from './inspect.js';

export interface DraftInput {
  tree: Tree;
  /** All the edit sites of some of the repository's files. */
  sites: Site[];
  search: Search;
  fields: FieldDecision[];
  /** The edit sites of the whole run, upstream first: they show what is declared or computed elsewhere. */
  everySite?: Site[];
}

export interface Draft {
  changes: FileChange[];
  /** Parallel to the sites. */
  outcomes: DraftOutcome[];
  numbers: { field: string; path: string; number: number }[];
}

const MOST_DECLARATIONS = 40;

function findPrecedentType(sites: Site[], files: Map<string, Buffer>, precedent: string): FieldType | undefined {
  const declaringFirst = sites.toSorted((a, b) => Number(b.role === 'declares') - Number(a.role === 'declares'));
  for (const { path, line, name = precedent } of declaringFirst.slice(0, MOST_DECLARATIONS)) {
    const bytes = files.get(path);
    const type = bytes && readDeclaredType(path, decodeFile(bytes)?.text ?? '', line, name);
    if (type) return type;
  }
  return undefined;
}

/** Copying cannot compute a value or give an event its own fields, so a draft that needed either is not whole. */
function keepUnfinishedOpen({ search, fields, sites, everySite = sites }: DraftInput, outcomes: DraftOutcome[]): void {
  const unfinished = search.unit === 'field' ? fields.find(isComputed) : fields[0];
  if (!unfinished || outcomes.some(({ outcome }) => outcome === 'open')) return;
  const lacking = everySite.filter(({ generated, present }) => !generated && !present?.includes(unfinished.name));
  const maker =
    lacking.find(({ role }) => role === 'fills') ?? lacking.find(({ role }) => role === 'carries') ?? lacking[0];
  const index = sites.findIndex(({ repo, path }) => repo === maker?.repo && path === maker.path);
  const missing =
    search.unit === 'field' ? `nothing gives ${unfinished.name} its own value` : 'nothing declares its own fields';
  const copied = outcomes[index]?.outcome === 'changed' ? `copied from ${search.follow[0]}, but ` : '';
  if (index >= 0) outcomes[index] = open(`${copied}${missing} yet`);
}

/** A migration may have been applied. Its path is only a hint of that, so it refuses an edit and settles nothing. */
const mustStay = ({ newFile, path }: Site) =>
  newFile || /(^|\/)(\w*migrations?|versions)\/(.*\/)?[vV]?\d[^/]*$/.test(path);

function judgeSite(site: Site, file: DraftedFile | undefined): DraftOutcome {
  if (site.generated) return skipped('a generator writes this file');
  if (mustStay(site)) return open('this file must stay as it is: write the change in a new one beside it');
  return pickWorst(file?.bySite.get(site) ?? []) ?? open(site.reason);
}

/** The edits that plain code can make by copying the precedent, and what became of each site. */
export async function draft(input: DraftInput): Promise<Draft> {
  const { tree, sites, search, fields, everySite = sites } = input;
  const [precedent = ''] = search.follow;
  const isField = search.unit === 'field';
  const paths = new Set(sites.map(({ path }) => path));
  // What a later stage will declare is drafted too, only to see whether it can be relied on.
  const later = everySite.filter(
    (site) => site.repo === tree.repo && !paths.has(site.path) && site.role === 'declares',
  );
  const contents = await tree.readAll([...new Set([...paths, ...later.map(({ path }) => path)])]);
  const names = new Set([...search.follow, ...sites.flatMap(({ name }) => name ?? [])]);
  const brief: Brief = {
    adding: isField ? 'field' : 'member',
    entity: search.entity,
    precedent,
    aliases: [...names].filter((name) => !sameName(name, precedent)),
    precedentType: isField && precedent ? findPrecedentType([...sites, ...later], contents, precedent) : undefined,
    additions: isField ? fields : search.adds.slice(0, 1).map((name) => ({ name, nullable: true })),
  };
  const canCopy = precedent !== '' && brief.additions.length > 0 && search.unit !== 'entity';
  const byPath = new Map<string, Site[]>();
  for (const site of canCopy ? [...sites, ...later] : []) {
    if (site.generated || mustStay(site) || site.basis === 'hint') continue;
    if (!byPath.get(site.path)?.push(site)) byPath.set(site.path, [site]);
  }
  const files = [...byPath].flatMap(([path, own]) => {
    const bytes = contents.get(path);
    const isFilledElsewhere = everySite.some(
      (site) => site.role === 'fills' && !(site.repo === tree.repo && site.path === path),
    );
    return (bytes && draftFile({ ...brief, isFilledElsewhere }, path, bytes, own)) || [];
  });
  await settleUses(tree, brief, files);
  await askForMigration(tree, files, everySite);
  const asked = new Map(files.filter(({ task }) => paths.has(task.path)).map((file) => [file.task.path, file]));
  const outcomes = sites.map((site) => judgeSite(site, asked.get(site.path)));
  keepUnfinishedOpen(input, outcomes);
  const changed = [...asked].filter(([, file]) => listCopied(file).length);
  return {
    changes: changed.map(([path, file]) => ({ path, content: file.encode(writeText(file)) as Buffer })),
    outcomes: outcomes.map(({ outcome, reason }) => ({ outcome, reason })),
    numbers: changed.flatMap(([path, { units }]) =>
      units.flatMap(({ numbers = [] }) => numbers.map((each) => ({ ...each, path }))),
    ),
  };
}
