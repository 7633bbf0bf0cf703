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
import type { Template } from '../../contracts/template.js';
import { type Repo, type Workspace, workspace as workspaceSchema } from '../../contracts/workspace.js';
import { DEFAULT_WORKSPACE } from '../invocation/options.js';
import type { Start } from './history.js';

/** Where a repository's clone lies in a case's folder. */
export const locateClone = (repo: string) => join('.clones', `${repo}.git`);

/** Each key must be let in or kept out by name, so that a new one neither reaches beyond this machine nor is forgotten. */
type EveryKey<Settings> = Record<keyof Settings, unknown>;

function buildReplayRepo(opened: OpenWorkspace, repo: Repo, withCommands: boolean): EveryKey<Repo> {
  const ifRun = <Value>(value: Value) => (withCommands ? value : undefined);
  return {
    name: repo.name,
    url: locateClone(repo.name),
    owners: repo.owners,
    entities: repo.entities,
    dialect: repo.dialect,
    // A replay makes no release, so no pin is raised.
    needs: repo.needs.map((need) => ({ repo: need.repo, link: ifRun(need.link) })),
    parts: repo.parts.map(({ name, paths, checks }) => ({ name, paths, checks: ifRun(checks) })),
    // A rule with a ticket in it would stop every case that names none.
    changelog: repo.changelog && JSON.parse(JSON.stringify(repo.changelog).replaceAll('{ticket}', '{run}')),
    protect: protectedGlobs(opened, repo),
    generate: ifRun(repo.generate) ?? repo.generate.map(({ inputs, outputs }) => ({ inputs, outputs })),
    setup: ifRun(repo.setup),
    format: ifRun(repo.format),
    compile: ifRun(repo.compile),
    checks: ifRun(repo.checks),
    // Each case has its own base, and its change is read from a branch of the scratch clone.
    base: undefined,
    readOnly: undefined,
    branch: undefined,
    title: undefined,
    labels: undefined,
    forge: undefined,
    ci: undefined,
    deployed: undefined,
  };
}

/** The workspace as a replay has it: with all that shapes a change, and with no forge, gate or store. */
export function buildReplaySettings(opened: OpenWorkspace, templates: Template[], withCommands: boolean): Workspace {
  const { version, name, budget, specialists, order, outside, repos, proof, commands } = opened.workspace;
  // A command that watches live data has nothing to say of a past commit.
  const watches = templates.flatMap(({ stages }) => stages.map(({ watch }) => watch));
  const offline = Object.fromEntries(Object.entries(commands).filter(([key]) => !watches.includes(key)));
  const settings: EveryKey<Workspace> = {
    version,
    name,
    budget,
    specialists,
    order,
    outside,
    repos: repos.map((repo) => buildReplayRepo(opened, repo, withCommands)),
    proof: withCommands ? proof : undefined,
    commands: withCommands ? offline : undefined,
    store: undefined,
    follow: undefined,
    gates: undefined,
    incidents: undefined,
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
  const isThere = (key: string) => repos.some(({ name }) => name === key.split('/')[0]);
  const workspace: Workspace = {
    ...settings,
    name: basename(folder),
    order: settings.order?.filter(isThere),
    outside: settings.outside.map((each) => ({
      ...each,
      reads: each.reads.filter(isThere),
      feeds: each.feeds.filter(isThere),
    })),
    repos,
  };
  const copied = [join(opened.folder, ADDITIONS), ...(await findScripts(settings, opened))];
  for (const path of copied.filter((each) => existsSync(each))) {
    await cp(path, join(folder, relative(opened.folder, path)), { recursive: true, dereference: true });
  }
  await writeWhole(join(folder, DEFAULT_WORKSPACE), stringify(workspace));
  return workspace;
}
