import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { git, REPOS } from './pipeline.mjs';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** The processes whose command lines name the folder: the command, the host, the server, git, hooks and checks. */
export function processesIn(folder) {
  const listing = execFileSync('ps', ['-Aww', '-o', 'pid=,args='], { encoding: 'utf8' });
  return [...listing.matchAll(/^ *(\d+) (.*)$/gm)]
    .map(([, pid, args]) => ({ pid: Number(pid), args }))
    .filter(({ args }) => args.includes(`${folder}/`));
}

/** Says whether there was such a process to kill. */
export function killProcess(folder, isVictim) {
  const victim = processesIn(folder).find(({ args }) => isVictim(args));
  try {
    return Boolean(victim) && process.kill(victim.pid, 'SIGKILL');
  } catch {
    // It was on its way out, after an earlier kill.
    return false;
  }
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

export const workerStartsIn = (log) =>
  [...log.matchAll(/"time":(\d+).*"Worker started"/g)].map(([, time]) => Number(time));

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

/** For each time that a worker was there again, how long it was until the last of the tasks that waited had begun. */
export async function resumesAt(address, workerStarts, kills) {
  const connection = Connection.lazy({ address });
  const tasks = await tasksIn(new Client({ connection })).finally(() => connection.close());
  return workerStarts.flatMap((back, index) => {
    const kill = kills.findLast(({ victim, at }) => victim !== 'command' && at < back);
    const next = workerStarts[index + 1] ?? Number.POSITIVE_INFINITY;
    const waited = tasks.filter(({ since, began }) => since < back && began >= back && began < next);
    if (!kill || !waited.length) return [];
    const last = Math.max(...waited.map(({ began }) => began));
    return { sinceBack: inSeconds(last - back), sinceKill: inSeconds(last - kill.at) };
  });
}
