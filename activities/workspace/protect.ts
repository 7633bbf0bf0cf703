import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Repo } from '../../contracts/workspace.js';
import { localPath } from '../store/repository.js';
import { listScripts } from './scripts.js';
import { ADDITIONS, type OpenWorkspace } from './workspace-file.js';

/** What judges a change, or steers git, in any repository. */
const ALWAYS = [
  '{.github,.gitea,.forgejo,.gitlab,.circleci,.buildkite,.woodpecker,.teamcity,.ci,.husky}/**',
  '{.semaphore,.tekton,.azure-pipelines,.githooks}/**',
  '**/{*.gitlab-ci,appveyor,.appveyor,.cirrus,buildspec*,lefthook}.{yml,yaml}',
  '**/{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines*,bitbucket-pipelines,cloudbuild*,.pre-commit-config}.{yml,yaml}',
  '**/{Jenkinsfile*,CODEOWNERS,.gitmodules,.gitattributes,fieldwork.yaml}',
  `**/${ADDITIONS}/**`,
];

/** The scripts of every command in a part of the workspace, wherever its key lies. */
function findScripts(settings: unknown): string[] {
  if (typeof settings !== 'object' || !settings) return [];
  return Object.entries(settings).flatMap(([key, value]) =>
    key === 'run' && typeof value === 'string' ? listScripts(value) : findScripts(value),
  );
}

/** Two paths may reach one folder through a link, as on a Mac all do that start with /tmp or /var. */
const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);

const literal = (path: string) => path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');

/** Globs of the files in a repository that no specialist may change. */
export function protectedGlobs({ workspace, folder, file }: OpenWorkspace, repo: Repo): string[] {
  // These run in the workspace's folder.
  const shared = findScripts({ ...workspace, repos: workspace.repos.map(({ deployed, parts }) => [deployed, parts]) });
  const root = localPath(repo.url, folder);
  // Checkouts lie side by side, so a repository's command reaches another's files through `..` too.
  const inCheckout = new RegExp(`^(\\$\\{?FIELDWORK_REPOS\\}?|\\.\\.)/${literal(repo.name)}/`);
  const paths = [
    ...findScripts(repo),
    ...(root ? [file, ...shared].map((path) => relative(real(root), real(resolve(folder, path)))) : []),
    ...findScripts(workspace)
      .filter((path) => inCheckout.test(path))
      .map((path) => path.replace(inCheckout, '')),
  ];
  const inside = paths.filter((path) => !/^(\.\.|\/|\.?\/?$)|\$/.test(path));
  return [...repo.protect, ...ALWAYS, ...new Set(inside.map(literal))];
}
