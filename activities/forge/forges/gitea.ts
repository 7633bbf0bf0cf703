import { z } from 'zod';
import { unlessRefused } from '../driver/error.js';
import type { CommitStatus, Driver, Http, ListedComment, Proposal, Provider } from '../driver/forge.js';

const user = z.object({ id: z.number(), login: z.string() });
const named = z.object({ name: z.string() });
const team = z.object({ id: z.number(), units_map: z.record(z.string(), z.string()).nullable() });

const pullRequest = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean(),
  title: z.string(),
  body: z.string(),
  user: user.nullable(),
  head: z.object({ ref: z.string(), sha: z.string(), repo_id: z.number() }),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
  labels: z.array(named).nullable(),
  merged_at: z.string().nullable(),
  merge_commit_sha: z.string().nullable(),
});
type Pull = z.output<typeof pullRequest>;

const written = z.object({ id: z.number(), user: user.nullable(), body: z.string() });
const comment = written.extend({
  created_at: z.string(),
  path: z.string().optional(),
  position: z.number().optional(),
});

/** A request for a review is listed as a review too. */
const review = written.extend({
  state: z.string(),
  submitted_at: z.string(),
  comments_count: z.number(),
  team: named.nullish(),
});

const commitStatus = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
});

/** Any other status is a failure, as a warning is to Gitea's own branch protection. */
const STATES: Record<string, CommitStatus['state']> = { success: 'passed', pending: 'pending', skipped: 'skipped' };

/** Gitea Actions gives a cancelled job as a failure with these words, though it has said nothing of the commit. */
const CANCELLED = 'Has been cancelled';

const allowsWriting = (permission = '') => ['write', 'admin', 'owner'].includes(permission);

const writeTitle = ({ title, draft }: Proposal) => (draft ? `WIP: ${title}` : title);

function connect(http: Http, project: string): Driver<Pull> {
  const repo = `/repos/${project}`;

  async function find(branch: string): Promise<Pull | undefined> {
    const open = await http.list(`${repo}/pulls?state=open`, pullRequest);
    const ours = open.filter(({ head, base }) => head.ref === branch && head.repo_id === base.repo_id);
    return ours.sort((a, b) => a.number - b.number)[0];
  }

  async function open(proposal: Proposal): Promise<Pull> {
    const { branch: head, base, body } = proposal;
    const opened = await http.write(
      'POST',
      `${repo}/pulls`,
      { head, base, body, title: writeTitle(proposal) },
      pullRequest,
    );
    // Gitea takes no lock, so two workers at the same moment both get one. The later gives way.
    const first = (await find(head)) ?? opened;
    if (first.number !== opened.number)
      await http.write('PATCH', `${repo}/pulls/${opened.number}`, { state: 'closed' });
    return first;
  }

  async function update(pull: Pull, proposal: Proposal): Promise<void> {
    const { body, base } = proposal;
    const title = writeTitle(proposal);
    if (title !== pull.title || body.trim() !== pull.body.trim() || base !== pull.base.ref) {
      await http.write('PATCH', `${repo}/pulls/${pull.number}`, { title, body, base });
    }
    const lacking = (held: { name: string }[] | null) =>
      proposal.labels.filter((label) => !held?.some(({ name }) => name === label));
    const add = (labels: string[]) =>
      unlessRefused(http.write('POST', `${repo}/issues/${pull.number}/labels`, { labels }, z.array(named)));
    if (!lacking(pull.labels).length) return;
    const held = await add(lacking(pull.labels));
    if (!held || !lacking(held).length) return;
    // Gitea passes over a label that does not exist. It also drops all but one of an exclusive scope, which do exist.
    const unknown = lacking([...held, ...((await unlessRefused(http.list(`${repo}/labels`, named))) ?? [])]);
    for (const name of unknown) await unlessRefused(http.write('POST', `${repo}/labels`, { name, color: '#ededed' }));
    if (unknown.length) await add(unknown);
  }

  async function askReviewers(pull: Pull, names: string[]): Promise<void> {
    const reviews = await http.list(`${repo}/pulls/${pull.number}/reviews`, review);
    const asked = [pull.user?.login, ...reviews.map((each) => (each.team ? `/${each.team.name}` : each.user?.login))];
    for (const name of names) {
      const [, slug] = name.split('/');
      if (asked.some((each) => each?.toLowerCase() === (slug ? `/${slug}` : name).toLowerCase())) continue;
      const body = slug ? { team_reviewers: [slug] } : { reviewers: [name] };
      await unlessRefused(http.write('POST', `${repo}/pulls/${pull.number}/requested_reviewers`, body));
    }
  }

  async function listComments(number: number): Promise<ListedComment[]> {
    const toComment = (
      kind: string,
      { id, user: author, body }: z.output<typeof written>,
      at: string,
    ): ListedComment => ({
      id: `${kind}-${id}`,
      author: author?.login ?? 'Ghost',
      // Deleted accounts and Gitea's own have negative ids.
      authorId: author && author.id > 0 ? author.login : '',
      at,
      body,
    });
    const conversation = await http.get(`${repo}/issues/${number}/comments`, z.array(comment));
    const found: ListedComment[] = conversation.map((each) => ({
      ...toComment('comment', each, each.created_at),
      editableId: each.id,
    }));
    for (const each of await http.list(`${repo}/pulls/${number}/reviews`, review)) {
      if (each.state === 'PENDING') continue;
      found.push(toComment('review', each, each.submitted_at));
      if (!each.comments_count) continue;
      for (const onLine of await http.get(`${repo}/pulls/${number}/reviews/${each.id}/comments`, z.array(comment))) {
        found.push({
          ...toComment('line', onLine, onLine.created_at),
          path: onLine.path,
          line: onLine.position || undefined,
        });
      }
    }
    return found;
  }

  /** No one call answers this. Where Gitea will not tell this account, the answer is no. */
  async function canWrite(login: string): Promise<boolean> {
    const name = encodeURIComponent(login);
    // Only an administrator is told this, and it leaves out what a team gives.
    const access = http.get(`${repo}/collaborators/${name}/permission`, z.object({ permission: z.string() }));
    if (allowsWriting((await unlessRefused(access, 403, 404))?.permission)) return true;
    // The assignees are all who write, but also the members of teams that only read.
    const assignees = await http.get(`${repo}/assignees`, z.array(user));
    if (!assignees.some((each) => each.login === login)) return false;
    const teams = (await unlessRefused(http.get(`${repo}/teams`, z.array(team)), 405)) ?? [];
    const writing = teams.filter(({ units_map }) => allowsWriting(units_map?.['repo.code']));
    if (writing.length === teams.length) return true;
    // A team's members are shown to each other, and to the organisation's owners.
    for (const { id } of writing) {
      if (await unlessRefused(http.get(`/teams/${id}/members/${name}`, user), 403, 404)) return true;
    }
    return false;
  }

  /** A status of Gitea Actions links to its job's page, not to its id. Only the repository's owners may look that up. */
  async function fetchLog(commit: string, page: string): Promise<string | undefined> {
    if (!page.includes('/actions/runs/')) return undefined;
    const listed = z.object({ id: z.number(), html_url: z.string() });
    for (const run of await http.list(`${repo}/actions/runs?head_sha=${commit}`, listed, 'workflow_runs')) {
      const jobs = await http.list(
        `${repo}/actions/runs/${run.id}/jobs`,
        listed.extend({ status: z.string() }),
        'jobs',
      );
      const job = jobs.find(({ html_url, status }) => html_url.endsWith(page) && status === 'completed');
      if (job) return http.log(`${repo}/actions/jobs/${job.id}/logs`);
    }
    return undefined;
  }

  async function statuses(commit: string): Promise<CommitStatus[]> {
    const all = await http.list(`${repo}/commits/${commit}/statuses?sort=leastindex`, commitStatus);
    const latest = new Map(all.sort((a, b) => a.id - b.id).map((each) => [each.context, each]));
    return [...latest.values()].map(({ context, status, description, target_url }) => ({
      name: context,
      state: description === CANCELLED ? 'pending' : (STATES[status] ?? 'failed'),
      url: target_url && URL.canParse(target_url, http.api) ? new URL(target_url, http.api).href : undefined,
      log: async () => (await unlessRefused(fetchLog(commit, target_url))) || description,
    }));
  }

  return {
    find,
    open,
    update,
    askReviewers,
    listComments,
    canWrite,
    statuses,
    account: async () => (await http.get('/user', user)).login,
    reach: () => http.get(repo, z.object({ full_name: z.string() })),
    get: (number) => http.get(`${repo}/pulls/${number}`, pullRequest),
    retarget: (number, base) => http.write('PATCH', `${repo}/pulls/${number}`, { base }),
    describe: (pull) => ({
      number: pull.number,
      url: pull.html_url,
      state: pull.merged_at ? 'merged' : pull.state,
      draft: pull.draft,
      head: pull.head.sha,
      base: pull.base.ref,
      ...(pull.merged_at && { mergeCommit: pull.merge_commit_sha ?? undefined, mergedAt: pull.merged_at }),
    }),
    comment: (number, body) => http.write('POST', `${repo}/issues/${number}/comments`, { body }),
    editComment: (_, id, body) => http.write('PATCH', `${repo}/issues/comments/${id}`, { body }),
  };
}

/** Patterns are regular expressions for the whole path, `!` turns one round, every match counts, and `@` is optional. */
function parseCodeOwners(lines: string[]) {
  const rules = lines.flatMap((line) => {
    const uncommented = /^(?:\\.|[^\\#])*/.exec(line)?.[0] ?? '';
    const [pattern, ...names] = (uncommented.match(/(?:\\.|\S)+/g) ?? []).map((word) => word.replace(/\\(.)/g, '$1'));
    if (!pattern) return [];
    const owners = names.map((name) => name.replace(/^@?/, '@'));
    try {
      return [
        { owners, negated: pattern.startsWith('!'), expression: new RegExp(`^${pattern.replace(/^!?\/?/, '')}$`) },
      ];
    } catch {
      // Gitea, too, passes over a line that is no regular expression.
      return [];
    }
  });
  return (path: string) =>
    rules.flatMap(({ owners, negated, expression }) => (expression.test(path) !== negated ? owners : []));
}

export const gitea: Provider = {
  name: 'Gitea',
  tokenVariable: 'GITEA_TOKEN',
  tokenNeeds: 'the scopes write:repository, write:issue, read:user and read:organization',
  gitUser: 'oauth2',
  pageSize: 'limit',
  locate: (origin, path) => ({
    api: [origin, ...path.slice(0, -2), 'api/v1'].join('/'),
    project: path.slice(-2).join('/'),
  }),
  ownFiles: /^\.(gitea|forgejo)\//,
  nameStatus: ({ workflow, name }) => `${workflow} / ${name}*`,
  // Gitea states no limit.
  longestBody: 250_000,
  writeGapMs: 0,
  templates: { default: /^\.gitea\/pull_request_template(?:\.md|\.txt)?$/i },
  codeOwnersPaths: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitea/CODEOWNERS'],
  parseCodeOwners,
  connect,
};
