import { type Discovery, type FileRef, fileKey, type Search } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { distinctFiles, folderOf, type Source, type Sources } from '../syntax/sources.js';
import { aliasesAt } from './aliases.js';
import { homesAmong } from './company.js';
import type { Entity } from './entity.js';
import { graphOf } from './graph.js';
import { fieldAdditions } from './history.js';
import { memberOf } from './members.js';
import { type Followed, type Mention, mentionsIn } from './mentions.js';
import { relativeTest } from './naming.js';
import { worthReading } from './nearest.js';
import type { Place } from './places.js';
import { type Route, routeOf, startsOf } from './route.js';
import { type Judged, judge } from './sites.js';
import type { Scope } from './ties.js';
import { requireNames } from './unknown.js';

/** Where the followed names lead. */
export interface Trace {
  judged: Judged[];
  names: Followed[];
  scope: Scope;
  history: Discovery['history'];
  /** Files with a hit that were not read. */
  unread: FileRef[];
  /** Those of them that are past the size limit. */
  tooLarge: FileRef[];
}

const ALIAS_ROUNDS = 3;
const RARE_FILES = 15;

const sure = (mentions: Mention[]) => mentions.filter(({ lookalike }) => !lookalike);

/** Judges every mention of the followed names, then of the other names that those turn out to have. */
export async function trace(trees: Tree[], sources: Sources, entity: Entity, search: Search): Promise<Trace> {
  const names: Followed[] = search.follow.map((name) => ({ name }));
  const hits = await sources.containing(search.follow);
  const wanted = search.unit === 'entity' ? hits : await worthReading(hits, sources, entity);
  let files = await sources.read(wanted);
  await requireNames(files, hits, sources, entity, search);

  const mentionsOf = (source: Source) => mentionsIn(source, names, entity, search.unit);
  const first = new Map(files.map((source) => [source, mentionsOf(source)]));
  const places = [...new Set(sure([...first.values()].flat()).map(({ place }) => place))];
  const homes = homesAmong(places, entity);
  const graph = graphOf(sources);
  graph.add(files);
  const starts = search.unit === 'field' ? startsOf(graph, places, homes, entity) : [];
  const [history, firstRoute] = await Promise.all([
    historyOfHomes(trees, homes),
    routeOf(graph, starts, search.follow, search),
  ]);
  const spread = hits.length > files.length ? hits.length : new Set(places.map(({ source }) => source)).size;
  const known = {
    search,
    entity,
    homes,
    isRare: spread <= RARE_FILES,
    isRelative: relativeTest(sources.all, entity),
    isModel: graph.isFiled,
    changedBefore: new Set(history.flatMap(({ repo, paths }) => paths.map((path) => fileKey({ repo, path })))),
  };

  for (let round = 1; ; round++) {
    const plain = names.map(({ name }) => name);
    const route = round === 1 ? firstRoute : await routeOf(graph, starts, plain, search);
    files = distinctFiles([...files, ...(await filesOfRoute(route, hits, sources))]);
    const found = files.map((source) => ({ source, all: (round === 1 && first.get(source)) || mentionsOf(source) }));
    const scope: Scope = { ...known, route, mentions: new Map(found.map(({ source, all }) => [source, sure(all)])) };
    const judged = found.flatMap(({ all }) => all.flatMap((mention) => judge(mention, scope) ?? []));
    const edits = judged
      .filter(({ site }) => site.rank === 'edit' && site.role !== 'tests')
      .map(({ mention }) => mention);
    const aliases = round < ALIAS_ROUNDS ? aliasesAt(edits, names, search) : [];
    if (!aliases.length) {
      const read = new Set(files.map(fileKey));
      const isUnread = (file: FileRef) => !read.has(fileKey(file));
      return { judged, names, scope, history, unread: hits.filter(isUnread), tooLarge: wanted.filter(isUnread) };
    }
    names.push(...aliases);
    // What code reads a value from is followed no further than its own file.
    const travelling = aliases.filter(({ alias }) => alias?.side === 'after' || alias?.place.model);
    const more = await sources.containing(travelling.map(({ name }) => name));
    files = distinctFiles([...files, ...(await sources.read(await worthReading(more, sources, entity)))]);
  }
}

async function historyOfHomes(trees: Tree[], homes: Place[]): Promise<Discovery['history']> {
  const files = distinctFiles(homes.map(({ source }) => source));
  const histories = trees.map(async (tree) => {
    const paths = files.filter(({ repo }) => repo === tree.repo).map(({ path }) => path);
    const changes = paths.length ? await fieldAdditions(tree, paths, (line) => memberOf(line) !== undefined) : [];
    return changes.map((change) => ({ repo: tree.repo, ...change }));
  });
  return (await Promise.all(histories)).flat();
}

/** The models on the route, and the files with a hit that lie beside them and may describe them. */
async function filesOfRoute(route: Route, hits: FileRef[], sources: Sources): Promise<Source[]> {
  const models = [...route.values()].flatMap((hop) => hop.models.map(({ source }) => source));
  const folderKey = ({ repo, path }: FileRef) => fileKey({ repo, path: folderOf(path) });
  const folders = new Set(models.map(folderKey));
  const describing = hits.filter((file) => /\.(ya?ml|json|md)$/.test(file.path) && folders.has(folderKey(file)));
  return [...models, ...(await sources.read(describing))];
}
