import { capitalCase } from 'change-case';
import { type FileRef, fileKey, type Site } from '../../contracts/site.js';
import { canEdit, joinsEveryChange, type Specialist } from '../../contracts/specialist.js';
import { openTree } from '../state/change.js';
import { getRepo, getSpecialist, getSpecialistName, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { claimFile } from '../state/sites.js';
import { matchesAny } from '../workspace/globs.js';
import { best, findSource, scoreMatch, type TextFile } from './patterns.js';

/**
 * A change with edit sites in this many files or fewer, and one data source, is not split. In replays of public commits,
 * splitting took more calls and made neighbours guess at each other's edits.
 */
const SMALL_CHANGE = 40;

export type SiteFile = FileRef & TextFile & { sites: Pick<Site, 'role'>[] };

/** The files that sites lie in, in the order of their first site. A file that is not there has no text. */
export async function readSiteFiles(
  run: Run<'change'>,
  sites: (FileRef & Pick<Site, 'role'>)[],
  commits = run.change.commits,
) {
  const files = new Map<string, SiteFile>();
  for (const site of sites) {
    const file = files.get(fileKey(site)) ?? { repo: site.repo, path: site.path, text: '', sites: [] };
    file.sites.push(site);
    files.set(fileKey(site), file);
  }
  for (const repo of new Set(sites.map((site) => site.repo))) {
    const own = [...files.values()].filter((file) => file.repo === repo);
    const contents = await openTree(run, repo, commits).readAll(own.map(({ path }) => path));
    for (const file of own) file.text = contents.get(file.path)?.toString() ?? '';
  }
  return [...files.values()];
}

export const findGenerator = (run: PinnedRun, { repo, path }: FileRef) =>
  getRepo(run, repo).generate.find(({ outputs }) => matchesAny(outputs, path));

export const isProtected = (run: PinnedRun, { repo, path }: FileRef) => matchesAny(getRepo(run, repo).protect, path);

/** A specialist that the template does not name works in the stage of the template's owner. */
export function findStage({ template }: PinnedRun, owner: string): number {
  const find = (name: string) => template.stages.findIndex(({ specialists }) => specialists.includes(name));
  const own = find(getSpecialistName(owner));
  return own < 0 ? find(template.owner) : own;
}

function editors(run: PinnedRun): Specialist[] {
  const names = new Set(run.template.stages.flatMap((stage) => stage.specialists));
  return [...names].map((name) => getSpecialist(run, name)).filter(canEdit);
}

/** By its `owners`, or by the patterns of a specialist that it has written. */
function chosenByWorkspace(run: PinnedRun, file: SiteFile): Specialist | undefined {
  const all = [...new Set([...editors(run), ...run.snapshot.specialists.filter(joinsEveryChange)])];
  return (
    all.find(({ name }) => matchesAny(getRepo(run, file.repo).owners[name] ?? [], file.path)) ??
    best(all, ({ isOwn, patterns }) => (isOwn ? scoreMatch(patterns, file) : 0))
  );
}

/** With no model an owner is only a label, and a label for each stage says more. */
const mayOwnSeveralRepos = ({ snapshot }: PinnedRun) => snapshot.hasModel && snapshot.workspace.specialists !== 'all';

function withSource(specialist: Specialist, source: string | undefined): string {
  return specialist.perSource && source ? `${specialist.name}:${source}` : specialist.name;
}

/** The workspace's globs choose a file's owner, else the best front-matter match, else the template. */
export function bestOwner(run: PinnedRun, file: SiteFile): string {
  const share = ({ patterns }: Specialist) =>
    file.sites.filter(({ role }) => role && patterns.roles.includes(role)).length / Math.max(1, file.sites.length);
  const matched = best(editors(run), (each) => scoreMatch(each.patterns, file) + 2.5 * share(each));
  const specialist = chosenByWorkspace(run, file) ?? matched ?? getSpecialist(run, run.template.owner);
  return withSource(specialist, specialist.perSource ? findSource(run.snapshot.knowledge, file) : undefined);
}

/** Gives every file that has a site to edit its owner. */
export function assignOwners(run: Run<'sites'>, files: SiteFile[]): void {
  const owners = files.map((file) => bestOwner(run, file));
  const sources = new Set(owners.flatMap((owner) => owner.split(':')[1] ?? []));
  const onlySource = sources.size === 1 ? [...sources][0] : undefined;
  const repos = new Set(files.map(({ repo }) => repo));
  const isSmall = files.length <= SMALL_CHANGE && sources.size <= 1 && (repos.size === 1 || mayOwnSeveralRepos(run));
  const whole = withSource(getSpecialist(run, run.template.owner), onlySource);
  for (const [index, file] of files.entries()) {
    const owner = owners[index] as string;
    if (isSmall && !chosenByWorkspace(run, file)) claimFile(run, file, whole);
    else claimFile(run, file, owner.includes(':') ? owner : withSource(getSpecialist(run, owner), onlySource));
  }
}

/** Gives a file that turns up later an owner: in a change that was not split, the one who has all the others. */
export async function adopt(run: Run<'sites' | 'change'>, file: FileRef): Promise<string> {
  const { owners } = run.sites;
  const present = [...new Set(Object.values(owners))];
  const [read] = (await readSiteFiles(run, [file])) as [SiteFile];
  const isUnsplit =
    present.length === 1 &&
    (mayOwnSeveralRepos(run) || Object.keys(owners).some((key) => key.startsWith(`${file.repo}/`)));
  const owner =
    owners[fileKey(file)] ??
    (isUnsplit && !chosenByWorkspace(run, read) ? present[0] : undefined) ??
    bestOwner(run, read);
  return claimFile(run, file, owner);
}

export function toLabel(owner: string): string {
  const [name, source] = owner.split(':');
  return source ? `${name}: ${capitalCase(source)} source` : owner;
}
