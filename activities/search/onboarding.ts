/** The sites of a new event or table: all that its precedent has. */
import { sentenceCase } from 'change-case';
import { type Discovery, type FileRef, fileKey, type Search, type Site } from '../../contracts/site.js';
import { listParts, type Part } from '../counterparts/index.js';
import { openTrees } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { type Commits, getRepo } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { guessCategory } from '../syntax/categories.js';
import { getFolder } from '../syntax/sources.js';
import { matchesAny } from '../workspace/globs.js';

export function findParts(run: Run<'decisions' | 'change'>, search: Search, like: string, commits?: Commits) {
  const { description, fields = [] } = run.request;
  const [name = ''] = search.adds;
  return listParts(openTrees(run, commits), {
    like,
    name,
    isTable: search.unit === 'entity',
    entity: search.entity,
    description: typeof description === 'string' ? description : `${sentenceCase(name)}.`,
    listFields(repo) {
      const decided = getDecisions(run).fields.filter((field) => field.repo === repo);
      return (decided.length ? decided : fields).map((field) => ({ ...field, type: field.type ?? 'string' }));
    },
    getDialect: (repo) => getRepo(run, repo).dialect,
    isGenerated: ({ repo, path }) => getRepo(run, repo).generate.some(({ outputs }) => matchesAny(outputs, path)),
  });
}

export const describePart = ({ name, does, newFile }: Part) =>
  `${name} is ${does} here. The new one needs the like${newFile ? ', in a new file' : ''}.`;

/** The parts take the place of the search's hits in them. What they do not explain stays as the search judged it. */
export async function addParts(run: Run<'decisions' | 'change'>, search: Search, found: Discovery): Promise<Discovery> {
  const [like] = found.follow;
  if (!like) return found;
  const { parts } = await findParts(run, search, like);
  // One new migration answers for all of its series.
  const toFolder = ({ repo, path }: FileRef) => fileKey({ repo, path: getFolder(path) });
  const series = parts.filter(({ path, newFile }) => newFile && guessCategory(path) === 'migration').map(toFolder);
  const isExplained = (site: Site) =>
    series.includes(toFolder(site)) ||
    parts.some(
      (part) =>
        fileKey(part) === fileKey(site) && (part.newFile || (part.line <= site.line && site.line <= part.lastLine)),
    );
  const sites = parts.map((part): Site => {
    const { repo, path, line, role, name, newFile, present } = part;
    const reason = describePart(part);
    return {
      repo,
      path,
      line,
      role,
      name,
      rank: 'edit',
      basis: 'fact',
      reason,
      ...(newFile && { newFile }),
      ...(present && { present: search.adds }),
    };
  });
  const distinct = [
    ...new Map(sites.toReversed().map((site) => [`${fileKey(site)}:${site.line}`, site])).values(),
  ].reverse();
  return { ...found, sites: [...distinct, ...found.sites.filter((site) => !isExplained(site))] };
}
