import { existsSync, statSync } from 'node:fs';
import { cp, readdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import { isWithin } from '../../activities/checks/sandbox/folders.js';
import { resolveFrom } from '../../activities/checks/sandbox/user-files.js';
import { writeWhole } from '../../activities/store/files.js';
import { localPath } from '../../activities/store/repository.js';
import { protectedGlobs } from '../../activities/workspace/protect.js';
import { ADDITIONS, type OpenWorkspace } from '../../activities/workspace/workspace-file.js';
import { listMergeOrder } from '../../contracts/merge-order.js';
import type { Template } from '../../contracts/template.js';
import { type Workspace, workspace as workspaceSchema } from '../../contracts/workspace.js';
import { DEFAULT_WORKSPACE } from '../invocation/options.js';
import type { Start } from './history.js';

/** Where a repository's clone lies in a case's folder. */
export const locateClone = (repo: string) => join('.clones', `${repo}.git`);

/**
 * The workspace as a replay has it. Keys are let in one by one, so that no forge, gate or store, nor any later way to
 * reach beyond this machine, comes along unasked.
 */
export function buildReplaySettings(opened: OpenWorkspace, templates: Template[], withCommands: boolean): Workspace {
  const { name, budget, repos, proof, commands } = opened.workspace;
  // A command that watches live data has nothing to say of a past commit.
  const watches = templates.flatMap(({ stages }) => stages.map(({ watch }) => watch));
  const offline = Object.fromEntries(Object.entries(commands).filter(([key]) => !watches.includes(key)));
  const settings = {
    name,
    budget,
    order: [
      ...new Set(
        listMergeOrder(opened.workspace)
          .map(({ repo }) => repo)
          .reverse(),
      ),
    ].reverse(),
    ...(withCommands && { proof, commands: offline }),
    repos: repos.map((repo) => ({
      name: repo.name,
      url: locateClone(repo.name),
      owners: repo.owners,
      entities: repo.entities,
      dialect: repo.dialect,
      // A replay makes no release, so no pin is raised.
      needs: repo.needs.map((need) => ({ repo: need.repo, ...(withCommands && { link: need.link }) })),
      protect: protectedGlobs(opened, repo),
      generate: repo.generate.map(({ inputs, outputs }) => ({ inputs, outputs })),
      ...(withCommands && {
        setup: repo.setup,
        format: repo.format,
        generate: repo.generate,
        compile: repo.compile,
        checks: repo.checks,
      }),
    })),
  };
  const anchored = (key: string, value: unknown) =>
    key === 'files' && Array.isArray(value) ? value.map((path) => resolveFrom(opened.folder, path)) : value;
  return workspaceSchema.parse(JSON.parse(JSON.stringify(settings), anchored));
}

/**
 * What the commands that run in the workspace's folder need of it: the folders that they name, and the files beside
 * the scripts that they name. A folder that is or holds a repository stays behind, since it holds the answer.
 */
async function findScripts({ proof, commands }: Workspace, { workspace, folder }: OpenWorkspace): Promise<string[]> {
  const repos = workspace.repos.flatMap(({ url }) => localPath(url, folder) ?? []);
  const named = [proof, ...Object.values(commands)]
    .flatMap((command) => command?.run.split(/[\s;&|<>()'"=]+/) ?? [])
    .map((word) => resolve(folder, word))
    .filter((path) => path !== folder && isWithin(path, folder) && existsSync(path));
  const paths = new Set<string>();
  for (const path of named.filter((each) => !repos.some((repo) => isWithin(repo, each)))) {
    paths.add(path);
    const beside = statSync(path).isFile() ? await readdir(dirname(path), { withFileTypes: true }) : [];
    for (const entry of beside.filter((each) => each.isFile() && !each.name.startsWith('.'))) {
      paths.add(join(dirname(path), entry.name));
    }
  }
  return [...paths];
}

/** Writes one case's workspace into `folder`, under a name of its own, with the workspace's additions beside it. */
export async function writeWorkspace(folder: string, settings: Workspace, starts: Start[], opened: OpenWorkspace) {
  const repos = settings.repos.flatMap((repo) => {
    const start = starts.find(({ history }) => history.repo === repo.name);
    const needs = repo.needs.filter((need) => starts.some(({ history }) => history.repo === need.repo));
    return start ? { ...repo, needs, base: start.history.base.branch } : [];
  });
  const workspace: Workspace = {
    ...settings,
    name: basename(folder),
    order: settings.order?.filter((name) => repos.some((repo) => repo.name === name)),
    repos,
  };
  const copied = [join(opened.folder, ADDITIONS), ...(await findScripts(settings, opened))];
  for (const path of copied.filter((each) => existsSync(each))) {
    await cp(path, join(folder, relative(opened.folder, path)), { recursive: true, dereference: true });
  }
  await writeWhole(join(folder, DEFAULT_WORKSPACE), stringify(workspace));
  return workspace;
}
