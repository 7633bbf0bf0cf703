import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { Request } from '../../contracts/request.js';
import { joinsEveryChange } from '../../contracts/specialist.js';
import type { Template } from '../../contracts/template.js';
import { sandboxProblem } from '../checks/index.js';
import { type ActivityContext, type Commits, openRepository, type Snapshot } from '../state/pinned.js';
import { findFork } from '../store/ancestry.js';
import { findForkOfBranch } from '../store/fork.js';
import { type Base, listBranches, pinBase } from '../store/repository.js';
import { type Known, refuseUnknownNames } from '../workspace/names.js';
import { readKnowledge, readSpecialists } from '../workspace/pages.js';
import { protectedGlobs } from '../workspace/protect.js';

type PinnedCommits = Pick<Snapshot, 'bases' | 'start' | 'stackedOn' | 'forks'>;

export async function pinBases(
  around: ActivityContext,
  runId: string,
  stackedOn: PinnedCommits['stackedOn'],
): Promise<PinnedCommits> {
  const pinned = await Promise.all(
    around.live.workspace.repos.map(async ({ name, base }, index): Promise<[string, Base]> => {
      try {
        return [name, await pinBase(openRepository(around, name), stackedOn[name] ?? base, runId)];
      } catch (error) {
        throw error instanceof BadInput ? new BadInput(`${around.live.file}: repos[${index}].${error.message}`) : error;
      }
    }),
  );
  const forks: Commits = {};
  for (const [name, { commit }] of pinned.filter(([each]) => each in stackedOn)) {
    const source = openRepository(around, name);
    const real = await pinBase(source, around.live.workspace.repos.find((repo) => repo.name === name)?.base, runId);
    forks[name] = (await findFork(source.dir, real.commit, commit)) || real.commit;
  }
  return {
    stackedOn,
    forks,
    bases: Object.fromEntries(pinned),
    start: Object.fromEntries(pinned.map(([name, base]) => [name, base.commit])),
  };
}

/** For a request about a branch: starts on its tip, and takes as the base the commit where it forked. */
export async function pinBranch(
  around: ActivityContext,
  runId: string,
  pinned: PinnedCommits,
  template: Template,
  request: Request,
) {
  const [key] = Object.entries(template.inputs).find(([, input]) => input.kind === 'branch') ?? [];
  const branch = key && (request[key] as string | undefined);
  if (!branch) return pinned;
  const { bases, start } = structuredClone(pinned);
  const known = new Set<string>();
  for (const [name, base] of Object.entries(bases)) {
    const source = openRepository(around, name);
    const branches = await listBranches(source);
    for (const each of [...branches.tips.keys(), ...branches.tracked.keys()]) known.add(each);
    const { fork, tip } = (await findForkOfBranch(source, branches, base, branch, runId)) ?? {};
    if (!fork || !tip || fork === tip) continue;
    base.commit = fork;
    start[name] = tip;
    await around.store.keep(source, fork, tip);
  }
  if (known.has(branch)) return { ...pinned, bases, start };
  throw new BadInput(
    `${key}: no repository has a branch "${branch}".${didYouMean(branch, known) || ' Push it first.'}`,
  );
}

export async function takeSnapshot(
  around: ActivityContext,
  template: Template,
  pinned: PinnedCommits,
  known: Omit<Known, 'specialist'>,
): Promise<Snapshot> {
  const { live } = around;
  const [specialists, knowledge] = await Promise.all([readSpecialists(live.folder), readKnowledge(live.folder)]);
  refuseUnknownNames(live, { ...known, specialist: specialists.map(({ name }) => name) });
  const repos = live.workspace.repos.map((repo) => ({ ...repo, url: '', protect: protectedGlobs(live, repo) }));
  const hasModel = around.settings.model !== undefined;
  const used = ['review', 'validation', ...template.stages.flatMap((stage) => stage.specialists)];
  return {
    workspace: { ...live.workspace, repos, store: undefined, gates: [], incidents: undefined },
    template,
    specialists: specialists.filter((each) => used.includes(each.name) || joinsEveryChange(each)),
    knowledge,
    ...pinned,
    committer: around.settings.committer,
    hasModel,
    hasShell: hasModel && around.settings.sandbox && !(await sandboxProblem()),
  };
}
