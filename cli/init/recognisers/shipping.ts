import { posix } from 'node:path';
import { FORGES } from '../../../activities/forge/forges/index.js';
import { guessCategory } from '../../../activities/syntax/categories.js';
import type { ForgeKind } from '../../../contracts/workspace.js';
import { listActionsJobs } from './ci-actions.js';
import { listGitlabJobs } from './ci-gitlab.js';
import { type Project, parseSettings } from './project.js';

/** What a repository shows of how its changes are shipped. */
export interface Shipping {
  forge?: ForgeKind;
  ci: string[];
  /** Globs of its migrations. */
  migrations: string[];
  changelog?: { path: string; under?: string; entry?: string };
}

const MOST_LISTED = 8;

/** Only the jobs that report on every pull request, since a run waits for each that is listed. */
async function listJobs(top: Project, forge: ForgeKind | undefined): Promise<string[]> {
  if (!forge) return [];
  if (forge === 'gitlab') return listGitlabJobs(parseSettings(await top.text('.gitlab-ci.yml')), top.base);
  // Gitea reads GitHub's folder only where it finds none of its own.
  const own = await top.read(forge === 'gitea' ? /^\.(gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/ : /^$/);
  const files = own.size ? own : await top.read(/^\.github\/workflows\/[^/]+\.ya?ml$/);
  return [...files].flatMap(([path, text]) =>
    listActionsJobs(parseSettings(text), top.base).map(
      ({ workflow = posix.basename(path), name }) => FORGES[forge].nameStatus?.({ workflow, name }) ?? name,
    ),
  );
}

/** Only a changelog that people keep by hand has a section for what is not released yet. */
async function findChangelog(top: Project): Promise<Shipping['changelog']> {
  const path = top.paths.find((each) => /^(change(log|s)|history)\.md$/i.test(each));
  const text = path ? await top.text(path) : '';
  const under = /^#+ \[?unreleased\]?/im.exec(text)?.[0];
  if (!path || !under) return undefined;
  return {
    path,
    ...(under !== '## Unreleased' && { under }),
    ...(/^[-*] /m.exec(text)?.[0] === '* ' && { entry: '* {title}' }),
  };
}

export async function readShipping(top: Project, url: string): Promise<Shipping> {
  const { paths } = top;
  const kinds = Object.keys(FORGES) as ForgeKind[];
  const forge =
    kinds.find((kind) => url.includes(`${kind}.com`)) ??
    kinds.find((kind) => paths.some((path) => FORGES[kind].ownFiles.test(path)));
  const folders = paths.flatMap(
    (path) => (guessCategory(path) === 'migration' && /^(.*?migrat[^/]*|.*)\//i.exec(path)?.[1]) || [],
  );
  return {
    forge,
    ci: [...new Set(await listJobs(top, forge))].slice(0, MOST_LISTED),
    migrations: [...new Set(folders)].slice(0, MOST_LISTED).map((folder) => `${folder}/**`),
    changelog: await findChangelog(top),
  };
}
