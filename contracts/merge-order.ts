import type { z } from 'zod';
import { didYouMean } from './bad-input.js';

/** What one pull request holds: a repository's whole change, or one of its parts. */
export interface PartRef {
  repo: string;
  part?: string;
}

interface Layout {
  order?: string[];
  repos: { name: string; parts: { name: string; paths?: string[] }[]; needs: { repo: string }[] }[];
}

/** What the part of all other files is called where it needs a name. */
export const REST = 'rest';

export const partKey = ({ repo, part }: PartRef) => (part ? `${repo}/${part}` : repo);

/** The files that no part's `paths` match go last, unless a part without `paths` gives them another place. */
function listOwnParts({ name: repo, parts }: Layout['repos'][number]): PartRef[] {
  const named = parts.map(({ name: part }) => ({ repo, part }));
  return parts.some(({ paths }) => !paths) ? named : [...named, { repo }];
}

/** Every part of every repository. Those that `order` leaves out follow it, as the workspace lists them. */
export function listMergeOrder({ repos, order = [] }: Layout): PartRef[] {
  const rank = (each: PartRef) =>
    [order.indexOf(partKey(each)), order.indexOf(each.repo)].find((index) => index >= 0) ?? order.length;
  return repos.flatMap(listOwnParts).sort((a, b) => rank(a) - rank(b));
}

/** Refuses an order that names what is not there, or in which some pull request would wait for ever. */
export function checkOrder(layout: Layout, context: z.RefinementCtx): void {
  const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
  const merged = listMergeOrder(layout);
  const names = layout.repos.map(({ name }) => name);
  const known = [...new Set([...names, ...merged.map(partKey)])];
  for (const [index, key] of (layout.order ?? []).entries()) {
    const advice = didYouMean(key, known) || ` Use one of: ${known.join(', ')}.`;
    if (!known.includes(key)) refuse(['order', index], `"${key}" is no repository or part.${advice}`);
    else if (layout.order?.indexOf(key) !== index) refuse(['order', index], `"${key}" is there twice. Remove one.`);
  }
  const findLastPart = (name: string) => merged.findLastIndex(({ repo }) => repo === name);
  for (const [index, repo] of layout.repos.entries()) {
    const own = listOwnParts(repo).map(partKey);
    if (merged.filter((each) => each.repo === repo.name).some((each, at) => partKey(each) !== own[at])) {
      refuse(['order'], `each part builds on those before it, so keep them as they are listed: ${own.join(', ')}.`);
    }
    for (const [at, { repo: upstream }] of repo.needs.entries()) {
      const path = ['repos', index, 'needs', at];
      if (upstream === repo.name) refuse(path, 'a repository cannot need itself. Remove this entry.');
      else if (!names.includes(upstream)) {
        refuse(path, `there is no repository "${upstream}".${didYouMean(upstream, names) || ' Add it to "repos".'}`);
      } else if (findLastPart(upstream) > findLastPart(repo.name)) {
        refuse(
          path,
          `${upstream} must be merged first. Put it before ${repo.name} in "${layout.order ? 'order' : 'repos'}".`,
        );
      }
    }
  }
}
