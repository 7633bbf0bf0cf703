import { snakeCase } from 'change-case';
import pluralize from 'pluralize';
import { BadInput } from '../../contracts/bad-input.js';
import type { Discovery, Search, Traced } from '../../contracts/site.js';
import type { Repo } from '../../contracts/workspace.js';
import { discover } from '../discovery/index.js';
import { openTrees } from '../state/change.js';
import type { Run } from '../state/run.js';

/** A name without its case and number, between underscores, so that one name can be found in another. */
export const entityKey = (name: string) => `_${snakeCase(name).split('_').map(pluralize.singular).join('_')}_`;

const isSame = (one: string) => (other: string) => entityKey(one) === entityKey(other);

/** The entities of the workspace that a name stands for. An entity's own name wins over another's local one. */
export function entitiesCalled(repos: Repo[], name: string): string[] {
  const listed = repos.flatMap(({ entities }) => Object.entries(entities));
  const own = listed.filter(([entity]) => isSame(name)(entity));
  return (own.length ? own : listed.filter(([, names]) => names.some(isSame(name)))).map(([entity]) => entity);
}

/** What one repository calls the entities that a request names. */
export function namesInRepo(repos: Repo[], { entities }: Repo, asked: string[]): string[] {
  const names = asked.flatMap((name) => {
    const meant = entitiesCalled(repos, name);
    const local = Object.entries(entities).flatMap(([entity, own]) => (meant.some(isSame(entity)) ? own : []));
    return [local, meant].find((each) => each.length) ?? [name];
  });
  return names.filter((name, index) => names.findIndex(isSame(name)) === index);
}

/** Every name that the entities have anywhere. */
export const listEveryName = (repos: Repo[], asked: string[]) => [
  ...asked,
  ...asked.flatMap((name) => entitiesCalled(repos, name)),
  ...repos.flatMap((repo) => namesInRepo(repos, repo, asked)),
];

/**
 * Discovery, with each repository judged by its own names for the entity: one's name for it may be another's name for
 * something else. Each search still reads all repositories, since lineage crosses them.
 */
export async function discoverEverywhere(run: Run<'change'>, search: Search, traced?: Traced): Promise<Discovery> {
  const { repos } = run.snapshot.workspace;
  const groups = new Map<string, { entity: string[]; repos: string[] }>();
  for (const repo of repos) {
    const entity = run.request.entity ? namesInRepo(repos, repo, search.entity) : search.entity;
    groups.set(String(entity), { entity, repos: [...(groups.get(String(entity))?.repos ?? []), repo.name] });
  }
  const founds: Discovery[] = [];
  const unknown: BadInput[] = [];
  for (const group of groups.values()) {
    const follow = founds.find((each) => each.follow.length)?.follow ?? search.follow;
    try {
      const found = await discover(openTrees(run), { ...search, follow, entity: group.entity }, traced);
      const own = <Item extends { repo: string }>(items: Item[]) =>
        items.filter(({ repo }) => group.repos.includes(repo));
      founds.push({ ...found, sites: own(found.sites), route: own(found.route), history: own(found.history) });
    } catch (error) {
      // A repository that lists no name for the entity need not have it at all.
      if (!(error instanceof BadInput && error.message.startsWith('entity:'))) throw error;
      unknown.push(error);
    }
  }
  const leading = founds.find(({ follow }) => follow.length) ?? founds[0];
  if (!leading) throw unknown[0];
  return {
    ...leading,
    sites: founds.flatMap(({ sites }) => sites),
    route: founds.flatMap(({ route }) => route),
    history: founds.flatMap(({ history }) => history),
    notes: [...new Set(founds.flatMap(({ notes }) => notes))],
  };
}
