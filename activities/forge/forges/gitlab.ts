import picomatch from 'picomatch';
import { z } from 'zod';
import { unlessRefused } from '../driver/error.js';
import type { CommitStatus, Driver, Http, Proposal, Provider } from '../driver/forge.js';

const user = z.object({ id: z.number(), username: z.string() });

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.enum(['opened', 'locked', 'merged', 'closed']),
  draft: z.boolean(),
  title: z.string(),
  description: z.string().nullable(),
  author: user.nullable(),
  sha: z.string().nullable(),
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  labels: z.array(z.string()),
  reviewers: z.array(user).nullish(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  squash_commit_sha: z.string().nullish(),
});
type Pull = z.output<typeof mergeRequest>;

const note = z.object({
  id: z.number(),
  author: user,
  body: z.string(),
  created_at: z.string(),
  system: z.boolean(),
  position: z.object({ new_path: z.string().nullish(), new_line: z.number().nullish() }).nullish(),
});

const commitStatus = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});

const withPipeline = z.object({ head_pipeline: z.object({ sha: z.string() }).nullish() });

/** Any other status is of a job that has yet to say anything of the commit, as one that was cancelled has. */
const STATES: Record<string, CommitStatus['state']> = { success: 'passed', failed: 'failed', skipped: 'skipped' };

/** What a pipeline passes over in a job that has `allow_failure`, as a manual one has unless it says otherwise. */
const ALLOWED: typeof STATES = { failed: 'tolerated', canceled: 'skipped', manual: 'skipped' };

const DEVELOPER = 30;

/** GitLab runs a line that starts with a slash as a command, such as /merge. */
const escapeCommands = (markdown: string) => markdown.replace(/^\//gm, '\u200b/');

const writeText = ({ title, body, base, draft }: Proposal) => ({
  title: draft ? `Draft: ${title}` : title,
  description: escapeCommands(body).trim(),
  target_branch: base,
});

function connect(http: Http, path: string): Driver<Pull> {
  const project = `/projects/${encodeURIComponent(path)}`;
  const requests = `${project}/merge_requests`;
  const commits = `${project}/repository/commits`;

  /** A merged results pipeline runs on a trial merge of the commit, and its jobs are listed under that alone. */
  async function findTrialMerges(commit: string): Promise<string[]> {
    const merges: string[] = [];
    for (const { iid, sha } of await http.list(
      `${commits}/${commit}/merge_requests`,
      mergeRequest.pick({ iid: true, sha: true }),
    )) {
      const tried = sha === commit && (await http.get(`${requests}/${iid}`, withPipeline)).head_pipeline?.sha;
      if (!tried || tried === commit) continue;
      // Just after a push, the pipeline is still that of the commit before.
      const merge = await unlessRefused(
        http.get(`${commits}/${tried}`, z.object({ parent_ids: z.array(z.string()) })),
        404,
      );
      if (merge?.parent_ids.includes(commit)) merges.push(tried);
    }
    return merges;
  }

  return {
    account: async () => (await http.get('/user', user)).username,
    reach: () => http.get(project, z.object({ path_with_namespace: z.string() })),
    async find(branch) {
      const open = await http.list(
        `${requests}?state=opened&sort=asc&source_branch=${encodeURIComponent(branch)}`,
        mergeRequest,
      );
      // A fork may have a branch of the same name.
      return open.find((pull) => pull.source_project_id === pull.target_project_id);
    },
    get: (number) => http.get(`${requests}/${number}`, mergeRequest),
    open(proposal) {
      const body = { ...writeText(proposal), source_branch: proposal.branch, labels: proposal.labels.join() };
      return http.write('POST', requests, body, mergeRequest);
    },
    async update(pull, proposal) {
      const text = writeText(proposal);
      const lacking = proposal.labels.filter((label) => !pull.labels.includes(label));
      const isSame =
        text.title === pull.title &&
        text.description === (pull.description ?? '') &&
        text.target_branch === pull.target_branch;
      if (isSame && !lacking.length) return;
      await http.write('PUT', `${requests}/${pull.iid}`, { ...text, add_labels: lacking.join() });
    },
    async askReviewers(pull, names) {
      const asked = (pull.reviewers ?? []).map(({ id }) => id);
      const ids = new Set(asked);
      // A group is not found among the users, and cannot be a reviewer.
      for (const name of names) {
        const [found] = await http.get(`/users?username=${encodeURIComponent(name)}`, z.array(user));
        if (found && found.id !== pull.author?.id) ids.add(found.id);
      }
      if (ids.size > asked.length) await http.write('PUT', `${requests}/${pull.iid}`, { reviewer_ids: [...ids] });
    },
    retarget: (number, base) => http.write('PUT', `${requests}/${number}`, { target_branch: base }),
    describe: (pull) => ({
      number: pull.iid,
      url: pull.web_url,
      // It is locked while it is being merged.
      state: pull.state === 'opened' || pull.state === 'locked' ? 'open' : pull.state,
      draft: pull.draft,
      head: pull.sha ?? '',
      base: pull.target_branch,
      ...(pull.state === 'merged' && {
        // A fast-forward makes no commit.
        mergeCommit: pull.merge_commit_sha ?? pull.squash_commit_sha ?? pull.sha ?? undefined,
        mergedAt: pull.merged_at ?? undefined,
      }),
    }),
    async listComments(number) {
      const notes = await http.list(`${requests}/${number}/notes?sort=asc`, note);
      return notes
        .filter(({ system }) => !system)
        .map(({ id, author, body, created_at, position }) => ({
          id: `note-${id}`,
          author: author.username,
          authorId: String(author.id),
          editableId: id,
          at: created_at,
          body,
          path: position?.new_path ?? undefined,
          line: position?.new_line ?? undefined,
        }));
    },
    async canWrite(id) {
      const member = http.get(`${project}/members/all/${id}`, z.object({ access_level: z.number() }));
      return ((await unlessRefused(member, 404))?.access_level ?? 0) >= DEVELOPER;
    },
    comment: (number, body) => http.write('POST', `${requests}/${number}/notes`, { body: escapeCommands(body) }),
    editComment: (number, id, body) =>
      http.write('PUT', `${requests}/${number}/notes/${id}`, { body: escapeCommands(body) }),
    async statuses(commit) {
      const lists = [commit, ...(await findTrialMerges(commit))].map((sha) =>
        http.list(`${commits}/${sha}/statuses`, commitStatus),
      );
      const all = (await Promise.all(lists)).flat();
      // Each pipeline of the commit lists the job again. One that skips it takes nothing back.
      const ran = ({ status }: { status: string }) => Number(status !== 'skipped');
      const latest = new Map(all.sort((a, b) => ran(a) - ran(b) || a.id - b.id).map((each) => [each.name, each]));
      return [...latest.values()].map(({ id, name, status, allow_failure, description, target_url }) => ({
        name,
        state: (allow_failure && ALLOWED[status]) || (STATES[status] ?? 'pending'),
        url: target_url ?? undefined,
        // A job has the id of its status. A status from outside has no job.
        log: async () => (await unlessRefused(http.log(`${project}/jobs/${id}/trace`))) || (description ?? ''),
      }));
    },
  };
}

interface Rule {
  matches(path: string): boolean;
  excludes: boolean;
  owners: string[];
}

/** Every section has a say. Within one, the last match wins, unless any line with `!` excludes the path. */
function parseCodeOwners(lines: string[]) {
  const sections = new Map<string, Rule[]>();
  let section = { name: '', owners: [] as string[] };
  for (const line of lines.filter((each) => each && !each.startsWith('#'))) {
    const [, name, defaults = ''] = /^\^?\[(.+?)\](?:\[\d+\])?(\s.*|$)/.exec(line) ?? [];
    if (name) {
      section = { name: name.toLowerCase(), owners: defaults.split(/\s+/) };
      continue;
    }
    const [written = '', ...owners] = line.match(/(?:\\.|\S)+/g) ?? [];
    const pattern = written
      .replace(/^!/, '')
      .replace(/\\([ #])/g, '$1')
      .replace(/[(){}|+]/g, '\\$&');
    const glob = (pattern.startsWith('/') ? pattern.slice(1) : `**/${pattern}`) + (pattern.endsWith('/') ? '**/*' : '');
    const rule = {
      matches: picomatch(glob, { dot: true }),
      excludes: written.startsWith('!'),
      owners: owners.length ? owners : section.owners,
    };
    sections.set(section.name, [...(sections.get(section.name) ?? []), rule]);
  }
  return (path: string) =>
    [...sections.values()].flatMap((rules) => {
      const matching = rules.filter(({ matches }) => matches(path));
      return matching.some(({ excludes }) => excludes) ? [] : (matching.at(-1)?.owners ?? []);
    });
}

export const gitlab: Provider = {
  name: 'GitLab',
  tokenVariable: 'GITLAB_TOKEN',
  tokenNeeds: 'the scope "api"',
  gitUser: 'oauth2',
  pageSize: 'per_page',
  locate: (origin, path) => ({ api: `${origin}/api/v4`, project: path.join('/') }),
  ownFiles: /^\.gitlab(\/|-ci\.yml$)/,
  // The limit is a megabyte, and a character may take four bytes.
  longestBody: 250_000,
  writeGapMs: 0,
  templates: {
    default: /^\.gitlab\/merge_request_templates\/default\.md$/i,
    choices: /^\.gitlab\/merge_request_templates\/[^/]+\.md$/i,
  },
  codeOwnersPaths: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'],
  parseCodeOwners,
  connect,
};
