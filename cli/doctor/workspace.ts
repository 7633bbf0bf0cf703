import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { connectForge } from '../../activities/forge/index.js';
import { git, withoutCredentials } from '../../activities/store/git.js';
import { forget, listParcels } from '../../activities/store/remote.js';
import { listBranches, locateRepository, prepare } from '../../activities/store/repository.js';
import { getRemote, openStore, storeFolder } from '../../activities/store/store.js';
import { type OpenWorkspace, readTemplates } from '../../activities/workspace/index.js';
import { readKnowledge } from '../../activities/workspace/pages.js';
import { didYouMean } from '../../contracts/bad-input.js';
import type { Repo } from '../../contracts/workspace.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { type Condition, fault, note, ok, withinPatience } from './diagnosis.js';

/** Reads what a run would: the specialists, the knowledge and the templates, with the workspace's own. */
export async function checkPages({ file, folder, workspace }: OpenWorkspace): Promise<Condition> {
  await Promise.all([readTemplates(folder, TEMPLATES), readKnowledge(folder)]);
  return ok(`${workspace.name}, in ${file}.`);
}

export async function checkRepository(repo: Repo, { folder, home }: OpenWorkspace): Promise<Condition> {
  const source = locateRepository(repo, folder, home);
  // Git asks the far end for the right to push, and then sends nothing.
  const rehearsal = ['push', '-q', '--dry-run', source.source, `:refs/heads/fieldwork/${randomUUID()}`];
  await withinPatience(() => prepare(source));
  await withinPatience(() => git(source.dir, rehearsal));
  const { tips, tracked, defaultBranch } = await withinPatience(() => listBranches(source));
  const base = repo.base ?? defaultBranch;
  if (!base) return fault('It has no default branch with a commit.', 'Name the branch to start from in "base".');
  if (!tips.has(base) && !tracked.has(base)) {
    return fault(`It has no branch "${base}".${didYouMean(base, tips.keys())}`, 'Name one that exists in "base".');
  }
  const reached = `It can be read and pushed to; runs start from ${base}.`;
  return repo.checks.length ? ok(reached) : note(reached, 'Give it "checks": without any, no change is verified.');
}

export async function checkForge(repo: Repo): Promise<Condition> {
  const account = await connectForge(repo, process.env)?.whoami();
  return ok(`Pull requests are opened on ${repo.forge?.kind} as ${account}.`);
}

/** Saves something as a run would, and takes it away again. */
export async function checkStore(opened: OpenWorkspace): Promise<Condition> {
  const probe = `doctor-${randomUUID()}`;
  const remote = getRemote(opened);
  try {
    const trial = openStore(opened, probe);
    await trial.put(probe);
    await withinPatience(() => trial.share());
  } finally {
    await rm(join(storeFolder(opened.home), probe), { recursive: true, force: true });
    const refs =
      remote && (await git(remote.dir, ['for-each-ref', '--format=delete %(refname)', `refs/runs/${probe}`]));
    if (remote && refs) await git(remote.dir, ['update-ref', '--stdin'], { input: `${refs}\n` });
  }
  if (remote) {
    await withinPatience(async () => forget(remote, await listParcels(remote, probe)));
    return ok(`${withoutCredentials(remote.url)} can be written to.`);
  }
  const writable = `${opened.home} can be written to.`;
  return process.env.TEMPORAL_ADDRESS
    ? note(writable, 'Before you start a worker on another machine, name a git remote in "store".')
    : ok(writable);
}
