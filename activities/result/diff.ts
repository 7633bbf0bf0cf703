import { BadInput } from '../../contracts/bad-input.js';
import { readSettings } from '../../contracts/settings.js';
import { listChanges, openTree } from '../state/change.js';
import { openBase } from '../state/pinned.js';
import { openRun, type Run } from '../state/run.js';
import { openStore } from '../store/store.js';
import { diffText } from '../store/tree.js';
import { openWorkspace } from '../workspace/index.js';
import { writePatch } from './branches.js';

/** Opens a checkpoint outside any activity, to read it. */
async function readRun(workspaceFile: string, id: string, checkpoint: string): Promise<Run> {
  const live = await openWorkspace(workspaceFile);
  const around = {
    live,
    store: openStore(live, id),
    settings: readSettings({}),
    env: {},
    execution: '',
    isOpen: async () => undefined,
    signal: new AbortController().signal,
  };
  return openRun(around, { id, workspace: live.workspace.name, startedAt: 0, unattended: true, checkpoint });
}

/** One repository's change, as `git apply` takes it there. */
export async function patchOfRun(workspaceFile: string, runId: string, checkpoint: string, repo: string) {
  const run = await readRun(workspaceFile, runId, checkpoint);
  const names = Object.keys(run.snapshot.bases);
  if (names.includes(repo)) return writePatch(openBase(run, repo), openTree(run, repo));
  throw new BadInput(`--repo: the run has no repository "${repo}". Use one of: ${names.join(', ')}.`);
}

export async function diffOfRun(workspaceFile: string, runId: string, checkpoint: string): Promise<string> {
  const run = await readRun(workspaceFile, runId, checkpoint);
  return (await Promise.all(listChanges(run).map(({ before, after }) => diffText(before, after)))).join('\n');
}
