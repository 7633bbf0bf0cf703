import { inKilobytes, LIMITS } from '../../contracts/limits.js';
import { type Discovery, type FileRef, fileKey, type Search, type Site, type Traced } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { isSql, modelNameOf } from '../syntax/models.js';
import { natureOfPath } from '../syntax/nature.js';
import { refOf, type Source, type Sources, sourcesOf } from '../syntax/sources.js';
import { type Entity, entityOf, nameKey } from './entity.js';
import { declarationsOf, filesNaming, listsOf } from './fields.js';
import { kindsOf } from './kinds.js';
import { listSites, routeAmong } from './listing.js';
import { MENTIONS_A_FILE } from './mentions.js';
import { likelySources, neighbours } from './neighbours.js';
import { filesNamedAfter, settleMigrations } from './new-files.js';
import { pickPrecedent } from './precedent.js';
import { presentIn } from './present.js';
import { depthsOf } from './route.js';
import { modelsNamed } from './tables.js';
import { type Trace, trace } from './trace.js';
import { requireEntity, strangerNotes } from './unknown.js';
import { sitesInStepWith, sitesOfSilentHop } from './unnamed.js';
import { cutAtUntil } from './until.js';

type Findings = Pick<Discovery, 'sites' | 'route' | 'history' | 'notes'>;

/** Finds the places that a change may need, in all repositories at once. The same trees always give the same answer. */
export async function discover(trees: Tree[], search: Search, traced?: Traced): Promise<Discovery> {
  const found = await searchAll(trees, traced?.follow.length ? { ...search, follow: traced.follow } : search);
  return { ...found, sites: found.sites.filter((site) => !traced?.settled.has(fileKey(site))) };
}

async function searchAll(trees: Tree[], search: Search): Promise<Discovery> {
  const sources = await sourcesOf(trees);
  const isNewTable = search.unit === 'entity' && search.follow.length > 0;
  const entity = entityOf(isNewTable ? search.follow : search.entity);
  if (!isNewTable) await requireEntity(trees, sources, entity);
  const kinds = Object.fromEntries(await Promise.all(trees.map(async (tree) => [tree.repo, await kindsOf(tree)])));
  if (search.follow.length) return { follow: search.follow, kinds, ...(await follow(trees, sources, entity, search)) };

  const files = await filesNaming(sources, entity);
  const picked = pickPrecedent(files, entity, search);
  if (!picked) return { follow: [], kinds, ...(await placesOfEntity(files, sources, entity, search)) };
  const findings = await follow(trees, sources, entity, { ...search, follow: [picked.name] });
  return { follow: [picked.name], picked: picked.why, kinds, ...findings };
}

async function follow(trees: Tree[], sources: Sources, entity: Entity, search: Search): Promise<Findings> {
  const traced = await trace(trees, sources, entity, search);
  const found = await settleMigrations(await sitesOf(traced, sources, search), sources, entity, search);
  if (search.adds.length && search.unit === 'field') {
    found.push(...(await likelySources(traced, sources)), ...neighbours(found, traced, sources));
  }
  found.push(...traced.tooLarge.map((file) => unreadSite(file, search)));
  const depthOf = sqlDepths(traced);
  const { sites, notes } = listSites(cutAtUntil(found, routeAmong(found, depthOf), traced, sources), traced.unread);
  for (const [file, mentions] of traced.scope.mentions) {
    if (mentions.length < MENTIONS_A_FILE || !sites.some((site) => site.path === file.path)) continue;
    notes.push(
      `Only the first ${MENTIONS_A_FILE} lines of ${file.repo}/${file.path} that have the name were looked at.`,
    );
  }
  if (search.unit === 'field' && search.adds.length && traced.judged.every(({ site }) => site.rank === 'elsewhere')) {
    notes.push(...(await strangerNotes(sources, entity, search)));
  }
  return { sites, notes, route: routeAmong(sites, depthOf), history: traced.history };
}

/** Nothing can edit it, so source that has the name stays open for a person. Test data that large is seldom kept in step. */
const unreadSite = (file: FileRef, { follow }: Search): Site => ({
  ...refOf(file),
  line: 1,
  rank: natureOfPath(file.path) === 'source' && !/\.(csv|tsv|jsonl?|txt)$/.test(file.path) ? 'edit' : 'consider',
  reason: `This file has ${follow.join(' or ') || 'the name'}, but is over ${inKilobytes(LIMITS.fileBytes)} and was not read.`,
});

/** For a SQL file, how many models of the route lie before it. */
function sqlDepths({ judged, scope }: Trace): (file: FileRef) => number | undefined {
  const ofHop = depthsOf(scope.route);
  const ofFile = new Map(judged.map(({ site, tie }) => [fileKey(site), ofHop.get(nameKey(tie.hop?.name ?? ''))]));
  return (file) => (isSql(file.path) ? (ofFile.get(fileKey(file)) ?? 0) : undefined);
}

async function sitesOf({ judged, names, scope }: Trace, sources: Sources, search: Search): Promise<Site[]> {
  const plain = names.map(({ name }) => name);
  const named = judged.map(({ site }) => site);
  if (search.unit === 'value') return named;
  if (search.unit === 'field') {
    if (!search.adds.length) return named;
    const edits = new Map(judged.filter(({ site }) => site.rank === 'edit').map((one) => [one.mention.place, one]));
    return [
      ...named,
      ...[...edits.values()].flatMap(({ mention, site }) =>
        sitesInStepWith(mention, site.role ?? 'carries', search.adds),
      ),
      ...[...scope.route.values()].flatMap((hop) => sitesOfSilentHop(hop, plain, search.adds)),
    ];
  }
  if (search.adds.length) {
    const own = await filesNamedAfter(names, sources, search);
    const ownFiles = new Set(own.map(fileKey));
    return [...own, ...named.filter((site) => !ownFiles.has(fileKey(site)))];
  }
  const keys = search.follow.map(nameKey);
  const filed = await sources.read(
    sources.all.filter(({ path }) => isSql(path) && keys.includes(nameKey(modelNameOf(path)))),
  );
  return [...modelsNamed(filed, search), ...named];
}

/** With no name to follow, the sites are the entity's own lists of fields. */
async function placesOfEntity(files: Source[], sources: Sources, entity: Entity, search: Search): Promise<Findings> {
  const subject = entity.names.join(', ');
  const lists = listsOf(files, entity);
  const found = lists.map(({ place, line, role, open }): Site => {
    const needsNothing = search.adds.length > 0 && (open || role === 'tests');
    return {
      ...refOf(place.source),
      line,
      rank: needsNothing || (search.reach === 'readers' && role !== 'reads') ? 'consider' : 'edit',
      reason: `${place.declared ?? 'This place'} lists the fields of ${subject}.`,
      role,
      present: presentIn(place, search.adds),
    };
  });
  for (const declaration of found.length ? [] : declarationsOf(files, entity)) {
    found.push({ ...declaration, rank: 'edit', reason: `This declares ${subject}.`, role: 'declares' });
  }
  const { sites, notes } = listSites(await settleMigrations(found, sources, entity, search), []);
  if (!sites.length) notes.push(`No declaration of ${subject} was found. Name one of its fields in "like".`);
  const order = lists.map(fileKey);
  return { sites, notes, route: routeAmong(sites, (file) => order.indexOf(fileKey(file))), history: [] };
}
