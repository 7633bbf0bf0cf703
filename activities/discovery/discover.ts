import { type Discovery, fileKey, type Search, type Site, type Traced } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { saysGenerated } from '../syntax/categories.js';
import { distinctFiles, openSources, type Source, toFileRef } from '../syntax/sources.js';
import { buildEntityMatcher, nameKey } from './entity.js';
import { findOwnLists, readFilesNaming } from './fields.js';
import type { EntityFacts } from './hints.js';
import { findAdditions } from './history.js';
import { type Followed, findHits, HITS_A_FILE, type Hit, isPlaced } from './hits.js';
import { guessRepoKinds } from './kinds.js';
import { findFilesWithoutName, holdBackTests, keepWithinLimit, summariseGenerated } from './listing.js';
import { findOwnFiles, settleMigrations } from './new-files.js';
import { pickPrecedent } from './precedent.js';
import { cutAtUntil, cutUpstream, listRoute } from './reach.js';
import { leaveUnread, readFiles, requireNames, type SearchContext } from './reading.js';
import { findAliases, learnTypes, listSites, type Scored } from './sites.js';
import { listFields, offerChoice, requireEntity } from './unknown.js';

const RARE_FILES = 15;

/** Finds the places that a change may need, beyond those that the flow has. The same trees always give the same answer. */
export async function discover(trees: Tree[], search: Search, traced?: Traced): Promise<Discovery> {
  const sources = await openSources(trees);
  const { unit, reach } = search;
  const relations = traced?.relations.map(({ name }) => name) ?? [];
  const isNewTable = unit === 'entity' && search.follow.length > 0;
  const entity = buildEntityMatcher(isNewTable ? search.follow : search.entity, unit === 'field' ? relations : []);
  if (!isNewTable && !relations.length) await requireEntity(sources, entity);
  const kinds = Object.fromEntries(
    await Promise.all(trees.map(async (tree) => [tree.repo, await guessRepoKinds(tree)])),
  );
  const isTraced = traced !== undefined && (unit === 'field' || reach === 'readers');
  const settled = isTraced ? traced.settled : new Set<string>();
  const searching = {
    trees,
    sources,
    search,
    traced,
    settled,
    entity,
    unit,
    skipsSql: isTraced && relations.length > 0,
  };

  const given = traced?.follow.length ? traced.follow : search.follow;
  const naming = given.length ? [] : await readFilesNaming(sources, entity, settled);
  const picked = given.length ? undefined : pickPrecedent(naming, entity, search);
  const follow = picked ? [picked.name] : given;
  const found = follow.length
    ? await followNames({ ...searching, search: { ...search, follow } })
    : listDeclarations(naming, searching);
  const repos = trees.map(({ repo }) => repo);
  return {
    ...found,
    follow,
    picked: picked?.why,
    kinds,
    sites: keepWithinLimit(found.sites),
    route: listRoute(found.sites, repos),
  };
}

type Findings = Pick<Discovery, 'sites' | 'history' | 'notes'>;

/** With no name to follow, the sites are the entity's own lists of fields. */
function listDeclarations(files: Source[], { entity, search, traced }: SearchContext): Findings {
  const subject = entity.names.join(', ');
  const sites = findOwnLists(files, entity).map(({ names, open: _, ...list }): Site => {
    const present = search.adds.filter((name) => names.map(nameKey).includes(nameKey(name)));
    return { ...list, rank: 'edit', basis: 'fact', reason: `This lists the fields of ${subject}.`, present };
  });
  const isLost = !sites.length && !traced?.relations.length;
  return {
    sites,
    history: [],
    notes: isLost ? [`No declaration of ${subject} was found. Name one of its fields in "like".`] : [],
  };
}

async function followNames(searching: SearchContext): Promise<Findings> {
  const { trees, sources, search, traced, entity, settled } = searching;
  const columns = [...new Set(traced?.relations.flatMap((relation) => (relation.isEntity ? relation.columns : [])))];
  const [{ all, files, unread }, wide] = await Promise.all([
    readFiles(search.follow, searching),
    sources.containingWide(search.follow),
  ]);
  unread.push(
    ...wide
      .filter((file) => !settled.has(fileKey(file)))
      .map((file) => leaveUnread(file, 'is in UTF-16 and was not read', search.follow)),
  );
  if (!unread.length) await requireNames(files, all, searching, columns);

  const hits = new Map<Source, Hit[]>();
  const collect = (source: Source, names: Followed[], most?: number) =>
    hits.set(source, [
      ...(hits.get(source) ?? []),
      ...names.flatMap((followed) => findHits(source, followed, searching, most)),
    ]);
  const asked = search.follow.map((name) => ({ name }));
  const generated = new Set(files.filter(({ path, text }) => saysGenerated(path, text)));
  for (const source of files) collect(source, asked, generated.has(source) ? 20 : undefined);
  const placed = [...hits.values()].flat().filter(isPlaced);
  // The messages that the flow answers for still tell which types are another's.
  const messages = await sources.read(all.filter((file) => settled.has(fileKey(file)) && file.path.endsWith('.proto')));
  const declaring = messages
    .flatMap((source) => asked.flatMap((followed) => findHits(source, followed, searching)))
    .filter(isPlaced);
  const { types, origins, fields, keys, declared, own } = learnTypes([...placed, ...declaring], searching, columns);

  const homes = distinctFiles([
    ...own.filter(({ place }) => place.role === 'declares').map(({ source }) => source),
    ...(traced?.route ?? []),
  ]);
  const history =
    search.unit === 'field' ? (await Promise.all(trees.map((tree) => findAdditions(tree, homes, fields)))).flat() : [];
  const known: EntityFacts = { entity, fields: keys, origins, isRare: all.length <= RARE_FILES };

  const given = (traced?.aliases ?? []).map((name) => ({ name, aliasOf: search.follow[0] }));
  const aliases = [
    ...given,
    ...findAliases(
      placed.filter(({ source }) => !generated.has(source)),
      types,
      known,
      search,
    ),
  ];
  const further = aliases.length
    ? (
        await readFiles(
          aliases.map(({ name }) => name),
          searching,
        )
      ).files
    : [];
  for (const source of further.filter(({ path, text }) => !saysGenerated(path, text))) collect(source, aliases);

  let sites: Scored[] = [...hits].flatMap(([source, found]) => {
    const listed = listSites(found, searching, types, known, search);
    if (generated.has(source)) return summariseGenerated(listed);
    const isCut = found.length >= HITS_A_FILE && listed.every(({ basis }) => basis === 'fact');
    return isCut
      ? [...listed, leaveUnread(source, `only its first ${HITS_A_FILE} mentions were read`, search.follow)]
      : listed;
  });
  sites = holdBackTests(await settleMigrations(sites, sources, entity, search));
  if (search.adds.length && (search.unit === 'event' || search.unit === 'entity')) {
    const ownFiles = findOwnFiles(
      [...asked, ...aliases].map(({ name }) => name),
      sites,
      sources,
      search,
    );
    sites = [...ownFiles, ...sites.filter((site) => !ownFiles.some((file) => fileKey(file) === fileKey(site)))];
  }
  if (search.adds.length && sites.some(({ basis }) => basis === 'hint'))
    sites.push(...(await findFilesWithoutName(sites, known, searching)));
  const repos = trees.map(({ repo }) => repo);
  const byKey = new Map([...declared].map(([name, source]) => [nameKey(name), toFileRef(source)]));
  sites = cutAtUntil(cutUpstream([...sites, ...unread], repos, search, traced), repos, sources, byKey, search, traced);

  const isOutsideEntity = search.unit === 'field' && search.adds.length > 0 && !own.length && !traced?.relations.length;
  const choices = isOutsideEntity ? await listFields(sources, entity, []) : [];
  const note = `${search.follow.join(', ')} was found only outside ${entity.names.join(', ')}, so it shows no route.`;
  const isListed = choices.some((name) => search.follow.map(nameKey).includes(nameKey(name)));
  return { sites, history, notes: choices.length && !isListed ? [`${note} ${offerChoice(choices, entity)}`] : [] };
}
