/** Edits to the workspace file during a run. The run takes those that make it stricter, and names the others. */

import { isDeepStrictEqual } from 'node:util';
import { fileKey } from '../../contracts/site.js';
import type { Repo, Workspace } from '../../contracts/workspace.js';
import { noteNewGates } from '../gates/gates.js';
import { findGenerator, isProtected } from '../owners/choose.js';
import { listChangedFiles, moveTo, openTree, resetTo } from '../state/change.js';
import { dropChecks, warn, warnForNow } from '../state/evidence.js';
import { getLiveRepo, makeStamp, openBase, repin } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, dropSites, settle } from '../state/sites.js';
import { keepContext } from '../state/specialists.js';
import { commitFrom } from '../store/commit.js';
import { changedFiles } from '../store/tree.js';
import { protectedGlobs } from '../workspace/protect.js';

const listAdded = (old: string[], now: string[]) => now.filter((each) => !old.includes(each));

/** A repository's pinned settings with what is stricter in the file, and those things in words. */
function tightenRepo(run: Run, repo: Repo): { repo: Repo; taken: string[] } {
  const live = getLiveRepo(run, repo.name);
  if (!live) return { repo, taken: [] };
  const checks = live.checks.filter(({ name }) => !repo.checks.some((each) => each.name === name));
  const ci = listAdded(repo.ci, live.ci);
  // A new check's script is protected with it.
  const protect = listAdded(repo.protect, checks.length ? protectedGlobs(run.live, live) : live.protect);
  const isLocked = live.readOnly && !repo.readOnly && !run.shipping.published.length;
  // Branches that are published stay branches. Nothing more reaches them, since `readOnly` allows no forge.
  if (live.readOnly && !repo.readOnly && !isLocked)
    warn(run, `${repo.name} has become readOnly, so its pull request is no longer followed or pushed to.`);
  const taken = [
    ...(isLocked ? ['readOnly'] : []),
    ...checks.map(({ name }) => `the check ${name}`),
    ...ci.map((name) => `the CI job ${name}`),
    ...protect.filter((glob) => live.protect.includes(glob)).map((glob) => `the protection of ${glob}`),
  ];
  return {
    repo: {
      ...repo,
      checks: [...repo.checks, ...checks],
      ci: [...repo.ci, ...ci],
      protect: [...repo.protect, ...protect],
      ...(isLocked && { readOnly: true, forge: undefined, parts: [], ci: live.ci }),
    },
    taken: taken.map((each) => `${each} in ${repo.name}`),
  };
}

/** Takes back Fieldwork's edits to a repository's protected files, and leaves each file open for a person. */
async function restoreProtected(run: Run, repo: string): Promise<void> {
  const base = openBase(run, repo);
  const paths = (await listChangedFiles(run))
    .filter((file) => file.repo === repo && isProtected(run, file) && !findGenerator(run, file))
    .filter((file) => fileKey(file) in run.sites.owners && !run.change.personal?.[fileKey(file)])
    .map(({ path }) => path);
  if (!paths.length) return;
  await moveTo(run, await commitFrom(openTree(run, repo), base, makeStamp(run, 'Restore protected files'), paths));
  if (!(await changedFiles(base, openTree(run, repo))).length)
    resetTo(run, { ...run.change.commits, [repo]: base.commit });
  for (const [owner, context] of Object.entries(run.specialists.contexts))
    keepContext(run, owner, { ...context, commits: run.change.commits });
  const reason = 'The file was protected during the run, so its edit was taken back, and a person must make it.';
  for (const path of paths) {
    const { line = 1, inFlow } = run.sites.all.find((site) => site.repo === repo && site.path === path) ?? {};
    dropSites(run, (site) => site.repo === repo && site.path === path);
    const site = addSite(run, { repo, path, line, inFlow, rank: 'edit', origin: 'search', basis: 'fact', reason });
    settle(site, 'open', reason);
  }
}

/** Whether there was anything to take. The checks and the gates are then due again. */
export async function takeTightening(run: Run): Promise<boolean> {
  const hasNewGates = noteNewGates(run);
  const { workspace } = run.snapshot;
  const tightened = workspace.repos.map((repo) => tightenRepo(run, repo));
  const proof = workspace.proof ?? run.live.workspace.proof;
  const taken = [...tightened.flatMap((each) => each.taken), ...(proof === workspace.proof ? [] : ['the proof'])];
  if (!taken.length) return hasNewGates;
  const repos = tightened.map(({ repo }) => repo);
  const isWhole = (name: string | undefined) => repos.some((repo) => repo.name === name && repo.readOnly);
  const order = workspace.order?.map((key) => (isWhole(key.split('/')[0]) ? key.replace(/\/.*/, '') : key));
  await repin(run, { workspace: { ...workspace, repos, proof, order: order && [...new Set(order)] } });
  warn(run, `Added to the workspace file during the run, and honoured: ${taken.join(', ')}.`);
  dropChecks(run, ({ repo, part }) => part !== undefined && isWhole(repo));
  for (const [index, { name, protect }] of repos.entries()) {
    const isStricter = protect.length > (workspace.repos[index]?.protect.length ?? 0);
    if (isStricter && !run.shipping.published.length) await restoreProtected(run, name);
  }
  return true;
}

/** What is always read from the file as it is now, or is compared in its own way. */
const NOT_PINNED = ['name', 'repos', 'store', 'gates', 'incidents', 'follow', 'url', 'protect'];

/** As a snapshot would store it. An empty list is as good as a key that an earlier version lacked. */
const normalise = (value: unknown) =>
  JSON.parse(JSON.stringify(value ?? null).replace(/^(\[\]|\{\}|false)$/, 'null')) as unknown;

function listEditedKeys<Settings extends Workspace | Repo>(pinned: Settings, live: Settings): string[] {
  const keys = [...new Set([...Object.keys(pinned), ...Object.keys(live)])] as (keyof Settings & string)[];
  return keys.filter(
    (key) => !NOT_PINNED.includes(key) && !isDeepStrictEqual(normalise(pinned[key]), normalise(live[key])),
  );
}

/** A forge's address and a pin's `bump` are read live, and the order of checks says nothing. */
const keepPinned = (repo: Repo, hasForge: boolean): Repo => ({
  ...repo,
  forge: hasForge ? undefined : repo.forge,
  needs: repo.needs.map((need) => ({ ...need, bump: undefined })),
  checks: repo.checks.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
  ci: repo.ci.toSorted(),
});

export function warnOfUntaken(run: Run<'evidence'>): void {
  const [pinned, live] = [run.snapshot.workspace, run.live.workspace];
  const inRepos = live.repos.flatMap((now) => {
    const repo = pinned.repos.find(({ name }) => name === now.name);
    if (!repo) return `the repository ${now.name}`;
    const keys = listEditedKeys(keepPinned(repo, Boolean(repo.forge)), keepPinned(now, Boolean(repo.forge)));
    const isProtectEdited =
      listAdded(protectedGlobs(run.live, now), repo.protect).length > 0 ||
      listAdded(repo.protect, now.protect).length > 0;
    return [...keys, ...(isProtectEdited ? ['protect'] : [])].map((key) => `${key} in ${now.name}`);
  });
  const edited = [...listEditedKeys(pinned, live), ...inRepos];
  if (!edited.length) return;
  warnForNow(
    run,
    `Changed in the workspace file during the run, and not taken: ${edited.join(', ')}. Run the request again to use the file as it is.`,
  );
}
