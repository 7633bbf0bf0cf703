import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { findHost } from '../../dist/cli/host/link.js';
import { git, REPOS } from './pipeline.mjs';

/** The processes whose command lines name the folder: the command, the host, the server, git, hooks and checks. */
export function processesIn(folder) {
  const listing = execFileSync('ps', ['-Aww', '-o', 'pid=,args='], { encoding: 'utf8' });
  return [...listing.matchAll(/^ *(\d+) (.*)$/gm)]
    .map(([, pid, args]) => ({ pid: Number(pid), args }))
    .filter(({ args }) => args.includes(`${folder}/`));
}

/** Processes, and git's lock files. Fieldwork's own locks are folders, which lapse by themselves within seconds. */
export function leftIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const locks = entries.filter((entry) => entry.isFile() && entry.name.endsWith('.lock'));
  return [...processesIn(folder).map(({ args }) => args), ...locks.map((lock) => join(lock.parentPath, lock.name))];
}

/** What each remote and its forge hold. */
export function publishedIn(folder, forges) {
  return REPOS.map((name) => {
    const remote = join(folder, `${name}.git`);
    const refs = git(remote, 'for-each-ref', '--format=%(refname)').split('\n');
    const branches = refs.filter((ref) => ref !== 'refs/heads/main');
    return {
      name,
      branches: branches.map((ref) => ({
        ref,
        tree: git(remote, 'rev-parse', `${ref}^{tree}`),
        commits: Number(git(remote, 'rev-list', '--count', `main..${ref}`)),
        pushes: git(remote, 'reflog', ref).split('\n').length,
      })),
      pullRequests: forges[name].state.pulls.map(({ title, draft, head }) => ({ title, draft, branch: head.ref })),
    };
  });
}

export function workerStartsIn(folder) {
  const log = readFileSync(join(folder, '.fieldwork/hosts/fieldwork.yaml/worker.log'), 'utf8');
  return [...log.matchAll(/"time":(\d+).*"Worker started"/g)].map(([, time]) => Number(time));
}

/** When each task that was carried out began, and since when it had been waiting, by the server's history. */
async function tasksIn(temporal) {
  const tasks = [];
  for await (const { workflowId, runId } of temporal.workflow.list()) {
    const { events } = await temporal.workflow.getHandle(workflowId, runId).fetchHistory();
    const timeOf = (id) => Number(events[id - 1].eventTime.seconds) * 1000 + events[id - 1].eventTime.nanos / 1e6;
    // A workflow task that was lost is scheduled anew, so the wait counts from the first of those.
    let firstScheduled;
    for (const event of events) {
      const activity = event.activityTaskStartedEventAttributes;
      const completed = event.workflowTaskCompletedEventAttributes;
      if (activity) tasks.push({ since: timeOf(activity.scheduledEventId), began: timeOf(event.eventId) });
      if (event.workflowTaskScheduledEventAttributes) firstScheduled ??= event.eventId;
      if (!completed) continue;
      tasks.push({ since: timeOf(firstScheduled), began: timeOf(completed.startedEventId) });
      firstScheduled = undefined;
    }
  }
  return tasks;
}

const inSeconds = (milliseconds) => Math.round(milliseconds / 100) / 10;

/** For each worker that replaced another, how long it was until the last of the tasks that waited for it began. */
export async function resumesIn(folder, workerStarts, kills) {
  const link = await findHost(join(folder, 'fieldwork.yaml'));
  // The last kill may have come so late that no command needed another host.
  if (!link) return [];
  const connection = Connection.lazy({ address: (await link.hear('ready')).address });
  const tasks = await tasksIn(new Client({ connection })).finally(() => {
    link.release();
    return connection.close();
  });
  return workerStarts.flatMap((back, index) => {
    const kill = kills.findLast(({ victim, at }) => victim !== 'command' && at < back);
    const next = workerStarts[index + 1] ?? Number.POSITIVE_INFINITY;
    const waited = tasks.filter(({ since, began }) => since < back && began >= back && began < next);
    if (!kill || !waited.length) return [];
    const last = Math.max(...waited.map(({ began }) => began));
    return { sinceBack: inSeconds(last - back), sinceKill: inSeconds(last - kill.at) };
  });
}
