import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject, onTestFinished, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { connect } from '../../client.js';
import { startWorker } from '../../worker.js';
import { startEndpoint } from './endpoint.js';
import { git } from './repos.js';

export const readYaml = (file) => parse(readFileSync(file, 'utf8'));

export function editWorkspace(file, edit) {
  const workspace = readYaml(file);
  edit(workspace);
  writeFileSync(file, stringify(workspace));
}

/** The variables that point at the suite's Temporal server, and at a task queue that no other test uses. */
export const ownQueue = () => ({
  TEMPORAL_ADDRESS: inject('temporalAddress'),
  FIELDWORK_TASK_QUEUE: `test-${randomUUID()}`,
  FIELDWORK_SANDBOX: 'off',
  FIELDWORK_LOG: 'silent',
  FIELDWORK_GRACE: '0',
});

/** A client, a scripted model if there is a `script`, and a worker unless `worker` is false; all for one test. */
export async function serve(file, { script, env: more, worker = true } = {}) {
  const endpoint = script && (await startEndpoint(script));
  const env = { ...ownQueue(), ...endpoint?.env, ...more };
  // The server is shared, and a run's id comes from the workspace's name.
  const workspace = `${readYaml(file).name.split('--')[0]}--${randomUUID().slice(0, 8)}`;
  editWorkspace(file, (each) => Object.assign(each, { name: workspace }));
  const fieldwork = await connect({ env, workerSeconds: 60 });
  const workers = [];
  const addWorker = async (changes = {}, files = [file]) => {
    workers.push(await startWorker({ workspaces: files, env: { ...env, ...changes } }));
    return workers.at(-1);
  };
  onTestFinished(async () => {
    endpoint?.stop();
    await Promise.all(workers.map((each) => each.stop()));
    await fieldwork.close();
    if (endpoint?.mistakes.length) throw endpoint.mistakes[0];
  });
  if (worker) await addWorker();
  const folder = dirname(file);
  const start = async (request, options) => (await fieldwork.start({ workspace, request, ...options })).runId;
  return {
    fieldwork,
    workspace,
    folder,
    env,
    addWorker,
    requests: endpoint?.requests ?? [],
    start,
    /** Runs a request until it ends or waits. */
    run: async (request, options) => fieldwork.wait(await start(request, options), { until: 'waiting' }),
    wait: (runId) => fieldwork.wait(runId, { until: 'waiting' }),
    /** A file as the run's branch has it. */
    show(result, key) {
      const [repo, ...path] = key.split('/');
      return `${git(join(folder, repo), 'show', `${result.repos.find(({ name }) => name === repo).branch}:${path.join('/')}`)}\n`;
    },
    /** The files that the run's branches change, as `repo/path`. */
    changed: (result) =>
      result.repos
        .flatMap(({ name, base, branch }) =>
          git(join(folder, name), 'diff', '--name-only', base, branch)
            .split('\n')
            .map((path) => `${name}/${path}`),
        )
        .sort(),
    branches: (repo) =>
      git(join(folder, repo), 'branch', '--list', '--format=%(refname:short)', 'fieldwork/*')
        .split('\n')
        .filter(Boolean),
    merge(result) {
      for (const { name, branch } of result.repos) git(join(folder, name), 'merge', '--ff-only', branch);
    },
  };
}

/** Resolves with the first truthy value of `look`. */
export const eventually = (look) => vi.waitUntil(look, { timeout: 120_000, interval: 50 });
