import { z } from 'zod';
import { unlessRefused } from '../../driver/error.js';
import type { CommitStatus, Http } from '../../driver/forge.js';

/** A check run, or a job of GitHub Actions, which has the id of its check run. */
const job = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z
    .object({ title: z.string().nullish(), summary: z.string().nullish(), text: z.string().nullish() })
    .nullish(),
});
type Job = z.output<typeof job>;

const workflowRun = z.object({ id: z.number(), workflow_id: z.number(), check_suite_id: z.number() });

const commitStatus = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});

const ACTIONS = 'github-actions';

/** Any other state or conclusion is a failure. A job that was cancelled has yet to say anything of the commit. */
const STATES: Record<string, CommitStatus['state']> = {
  success: 'passed',
  neutral: 'passed',
  pending: 'pending',
  action_required: 'pending',
  cancelled: 'pending',
  stale: 'pending',
  skipped: 'skipped',
};

const BEST_FIRST: CommitStatus['state'][] = ['skipped', 'passed', 'pending', 'failed'];

const listWorkflowRuns = (http: Http, repo: string, commit: string) =>
  http.list(`${repo}/actions/runs?head_sha=${commit}`, workflowRun, 'workflow_runs');

async function listJobs(http: Http, repo: string, commit: string): Promise<Job[]> {
  const checkRuns = await unlessRefused(http.list(`${repo}/commits/${commit}/check-runs`, job, 'check_runs'), 403);
  if (checkRuns) return checkRuns;
  // A fine-grained token cannot read a private repository's check runs, but it can read the jobs of GitHub Actions.
  const jobs: Job[] = [];
  for (const { id, check_suite_id } of await listWorkflowRuns(http, repo, commit)) {
    const listed = await http.list(`${repo}/actions/runs/${id}/jobs`, job, 'jobs');
    jobs.push(...listed.map((each) => ({ ...each, app: { slug: ACTIONS }, check_suite: { id: check_suite_id } })));
  }
  return jobs;
}

/** Each event on a commit starts a suite of its own, and GitHub lists the jobs of the old suites beside the new. */
async function listNewestJobs(http: Http, repo: string, commit: string): Promise<Job[]> {
  const all = await listJobs(http, repo, commit);
  // A suite that skips a job takes nothing back.
  const ran = new Set(all.filter(({ conclusion }) => conclusion !== 'skipped').map(({ name }) => name));
  const jobs = all.filter(({ name, conclusion }) => conclusion !== 'skipped' || !ran.has(name));
  if (new Set(jobs.map(({ name }) => name)).size === jobs.length) return jobs;
  // Another workflow's job of the same name is no new attempt.
  const runs = (await unlessRefused(listWorkflowRuns(http, repo, commit))) ?? [];
  const findWorkflow = ({ check_suite }: Job) =>
    runs.find((run) => run.check_suite_id === check_suite?.id)?.workflow_id;
  const oldestFirst = jobs.sort((a, b) => a.id - b.id);
  return [
    ...new Map(oldestFirst.map((each) => [`${each.app?.slug} ${findWorkflow(each)} ${each.name}`, each])).values(),
  ];
}

/** One status for each name. Of different jobs that share a name, the worst speaks. */
export async function listStatuses(http: Http, repo: string, commit: string): Promise<CommitStatus[]> {
  const jobs = await listNewestJobs(http, repo, commit);
  const posted = await http.list(`${repo}/commits/${commit}/status`, commitStatus, 'statuses');
  const all: CommitStatus[] = [
    ...jobs.map(({ id, name, conclusion, html_url, app, output }) => ({
      name,
      state: STATES[conclusion ?? 'pending'] ?? 'failed',
      url: html_url ?? undefined,
      async log() {
        const log = app?.slug === ACTIONS && (await unlessRefused(http.log(`${repo}/actions/jobs/${id}/logs`)));
        return log || [output?.title, output?.summary, output?.text].filter(Boolean).join('\n');
      },
    })),
    ...posted.map(({ context, state, description, target_url }) => ({
      name: context,
      state: STATES[state] ?? 'failed',
      url: target_url ?? undefined,
      log: async () => description ?? '',
    })),
  ];
  const worst = new Map<string, CommitStatus>();
  for (const status of all) {
    const { state } = worst.get(status.name) ?? status;
    if (BEST_FIRST.indexOf(status.state) >= BEST_FIRST.indexOf(state)) worst.set(status.name, status);
  }
  return [...worst.values()];
}
