import picomatch from 'picomatch';
import { z } from 'zod';
import { ForgeError, unlessRefused } from '../../driver/error.js';
import type { Driver, Http, ListedComment, Proposal, Provider } from '../../driver/forge.js';
import { RATE_LIMIT_PAUSE_MS } from '../../driver/http.js';
import { app } from './app.js';
import { listStatuses } from './statuses.js';

const user = z.object({ login: z.string() });

const pullRequest = z.object({
  number: z.number(),
  node_id: z.string(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  title: z.string(),
  body: z.string().nullable(),
  user: user.nullable(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
  labels: z.array(z.object({ name: z.string() })),
  requested_reviewers: z.array(user).nullish(),
  requested_teams: z.array(z.object({ slug: z.string() })).nullish(),
  updated_at: z.string(),
  // A list of pull requests lacks these two.
  comments: z.number().optional(),
  review_comments: z.number().optional(),
  merged_at: z.string().nullable(),
  merge_commit_sha: z.string().nullish(),
});
type Pull = z.output<typeof pullRequest>;

/** A comment in the conversation, a review, or a review's comment on a line. */
const remark = z.object({
  id: z.number(),
  user: user.nullable(),
  body: z.string().nullish(),
  created_at: z.string().nullish(),
  submitted_at: z.string().nullish(),
  pull_request_review_id: z.number().nullish(),
  path: z.string().optional(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
});

/**
 * GitHub's times are in whole seconds and its lists may lag, so the revision changes once more after a minute. It also
 * changes every six hours, since GitHub does not promise that each review moves `updated_at`.
 */
function writeRevision({ updated_at, comments, review_comments }: Pull): string {
  const minutes = (Date.now() - Date.parse(updated_at)) / 60_000;
  return [updated_at, comments, review_comments, minutes < 1 ? 'new' : Math.floor(minutes / 360)].join(' ');
}

/** Some plans have no drafts in private repositories. There the title says it. */
const DRAFT = 'Draft: ';
const lacksDrafts = (error: unknown) =>
  error instanceof ForgeError && /draft pull requests are not supported/i.test(error.message);

async function graphql<Data>(http: Http, query: string, variables: object, data: z.ZodType<Data>): Promise<Data> {
  const errors = z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]);
  // An Enterprise server has REST at /api/v3 and GraphQL at /api/graphql.
  const path = http.api.endsWith('/v3') ? '/../graphql' : '/graphql';
  const answer = await http.write('POST', path, { query, variables }, z.object({ data: data.nullish(), errors }));
  const [error] = answer.errors;
  if (answer.data && !error) return answer.data;
  const limited = error?.type?.startsWith('RATE_LIMIT');
  // GitHub's own faults have no type.
  const details = { final: !!error?.type && !limited, retryAfterMs: limited ? RATE_LIMIT_PAUSE_MS : undefined };
  throw new ForgeError(`GitHub: GraphQL: ${error?.message ?? 'the answer is empty.'}`, details);
}

/** One name that GitHub refuses fails the whole call. `send` gives nothing when it is refused. */
async function sendAllOrEach(names: string[], send: (names: string[]) => Promise<unknown>): Promise<void> {
  if (!names.length || (await send(names)) || names.length === 1) return;
  for (const name of names) await send([name]);
}

function connect(http: Http, project: string): Driver<Pull> {
  const repo = `/repos/${project}`;

  /** REST cannot change whether a pull request is a draft. Returns false if the repository has no drafts. */
  async function setDraft({ node_id: id }: Pull, draft: boolean): Promise<boolean> {
    const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
    try {
      await graphql(http, query, { id }, z.object({}));
      return true;
    } catch (error) {
      if (lacksDrafts(error)) return false;
      throw error;
    }
  }

  async function update(pull: Pull, { title, body, base, draft, labels }: Proposal): Promise<void> {
    // It becomes a draft before its text changes, and ready only after.
    const byTitle = draft && !pull.draft && (pull.title.startsWith(DRAFT) || !(await setDraft(pull, true)));
    const wanted = { title: byTitle ? DRAFT + title : title, body, ...(base !== pull.base.ref && { base }) };
    if (wanted.title !== pull.title || body.trim() !== (pull.body ?? '').trim() || wanted.base) {
      await http.write('PATCH', `${repo}/pulls/${pull.number}`, wanted);
    }
    const lacking = labels.filter(
      (label) => !pull.labels.some(({ name }) => name.toLowerCase() === label.toLowerCase()),
    );
    // To make a label that the repository lacks, a token must be allowed to write issues too.
    await sendAllOrEach(lacking, (names) =>
      unlessRefused(http.write('POST', `${repo}/issues/${pull.number}/labels`, { labels: names })),
    );
    if (pull.draft && !draft) await setDraft(pull, false);
  }

  async function askReviewers(pull: Pull, reviewers: string[]): Promise<void> {
    const users = [pull.user, ...(pull.requested_reviewers ?? [])].map((each) => each?.login.toLowerCase());
    const teams = (pull.requested_teams ?? []).map(({ slug }) => slug);
    const wanted = reviewers.filter((name) => {
      const [account, team] = name.toLowerCase().split('/');
      return team ? !teams.includes(team) : !users.includes(account);
    });
    if (!wanted.length) return;
    // Whoever reviews leaves the list of those asked, and so does their team. Asking again would nag them.
    const reviews = await http.list(`${repo}/pulls/${pull.number}/reviews`, remark);
    if (reviews.some((review) => !review.user?.login.endsWith('[bot]'))) return;
    const ask = (names: string[]) => {
      const body = {
        reviewers: names.filter((name) => !name.includes('/')),
        team_reviewers: names.flatMap((name) => name.split('/').slice(1)),
      };
      return unlessRefused(http.write('POST', `${repo}/pulls/${pull.number}/requested_reviewers`, body), 422);
    };
    await sendAllOrEach(wanted, ask);
  }

  async function listComments(number: number): Promise<ListedComment[]> {
    const conversation = await http.list(`${repo}/issues/${number}/comments`, remark);
    const reviews = await http.list(`${repo}/pulls/${number}/reviews`, remark);
    const onLines = await http.list(`${repo}/pulls/${number}/comments`, remark);
    const unsent = reviews.filter((review) => !review.submitted_at).map(({ id }) => id);
    const toComment = (kind: string) => (each: z.output<typeof remark>) => ({
      id: `${kind}-${each.id}`,
      author: each.user?.login ?? 'ghost',
      authorId: each.user?.login ?? '',
      at: each.submitted_at ?? each.created_at ?? '',
      body: each.body ?? '',
      path: each.path,
      line: each.line ?? each.original_line ?? undefined,
    });
    return [
      ...conversation.map((each) => ({ ...toComment('comment')(each), editableId: each.id })),
      ...reviews.filter(({ id }) => !unsent.includes(id)).map(toComment('review')),
      ...onLines.filter((each) => !unsent.includes(each.pull_request_review_id ?? 0)).map(toComment('line')),
    ];
  }

  return {
    update,
    askReviewers,
    listComments,
    statuses: (commit) => listStatuses(http, repo, commit),
    async account() {
      // The token of an app, as in GitHub Actions, has no user.
      const viewer = () => graphql(http, '{ viewer { login } }', {}, z.object({ viewer: user }));
      return ((await unlessRefused(http.get('/user', user), 403)) ?? (await viewer()).viewer).login;
    },
    reach: () => http.get(repo, z.object({ full_name: z.string() })),
    async find(branch) {
      // Without the owner, the filter is ignored.
      const head = encodeURIComponent(`${project.split('/')[0]}:${branch}`);
      return (await http.list(`${repo}/pulls?state=open&direction=asc&head=${head}`, pullRequest))[0];
    },
    get: (number) => http.get(`${repo}/pulls/${number}`, pullRequest),
    async open({ branch: head, base, title, body, draft }) {
      const post = (keys: object) => http.write('POST', `${repo}/pulls`, { head, base, body, ...keys }, pullRequest);
      try {
        return await post({ title, draft });
      } catch (error) {
        if (lacksDrafts(error)) return post({ title: DRAFT + title });
        throw error;
      }
    },
    retarget: (number, base) => http.write('PATCH', `${repo}/pulls/${number}`, { base }),
    describe: (pull) => ({
      number: pull.number,
      url: pull.html_url,
      state: pull.merged_at ? 'merged' : pull.state,
      draft: pull.draft || pull.title.startsWith(DRAFT),
      head: pull.head.sha,
      base: pull.base.ref,
      revision: writeRevision(pull),
      // Until the merge, this names a trial merge.
      ...(pull.merged_at && { mergeCommit: pull.merge_commit_sha ?? undefined, mergedAt: pull.merged_at }),
    }),
    async canWrite(login) {
      const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
      const access = await unlessRefused(http.get(path, z.object({ permission: z.string() })), 404);
      return access?.permission === 'admin' || access?.permission === 'write';
    },
    comment: (number, body) => http.write('POST', `${repo}/issues/${number}/comments`, { body }),
    editComment: (_, id, body) => http.write('PATCH', `${repo}/issues/comments/${id}`, { body }),
  };
}

/** Patterns are gitignore's, less `!` and `[ ]`, and `docs/*` stops at one level. The last match wins. */
function parseCodeOwners(lines: string[]) {
  const rules = lines.flatMap((line) => {
    const [pattern, ...owners] = line.replace(/(^|\s)#.*/, '').match(/(?:\\.|\S)+/g) ?? [];
    if (!pattern || /^!|\[.*\]/.test(pattern)) return [];
    const isAnchored = pattern.slice(0, -1).includes('/');
    const glob =
      (isAnchored ? '' : '**/') +
      pattern
        .replace(/^\/|\/$/g, '')
        .replaceAll('\\ ', ' ')
        .replace(/[(){}|+]/g, '\\$&');
    const globs = [...(pattern.endsWith('/') ? [] : [glob]), ...(pattern.endsWith('/*') ? [] : [`${glob}/**/*`])];
    return [{ owners, matches: picomatch(globs, { dot: true }) }];
  });
  return (path: string) => rules.findLast(({ matches }) => matches(path))?.owners ?? [];
}

export const github: Provider = {
  name: 'GitHub',
  tokenVariable: 'GITHUB_TOKEN',
  tokenNeeds: 'the scope "repo", or write for pull requests and read for contents, checks, statuses and actions',
  app,
  gitUser: 'x-access-token',
  // The next version has no `merge_commit_sha`.
  headers: { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' },
  pageSize: 'per_page',
  locate(origin, path) {
    const hosted = /[/.](github\.com|[\w-]+\.ghe\.com)$/.exec(origin)?.[1];
    return { api: hosted ? `https://api.${hosted}` : `${origin}/api/v3`, project: path.slice(-2).join('/') };
  },
  ownFiles: /^\.github\//,
  longestBody: 65_536,
  writeGapMs: 1000,
  // A quiet look is three requests, and four workers that all start at once stay within 900 a minute.
  looksPerMinute: 45,
  templates: {
    default: /^\.github\/pull_request_template(?:\.md|\.txt)?$/i,
    choices: /^(?:\.github\/|docs\/)?pull_request_template\/[^/]+\.md$/i,
  },
  codeOwnersPaths: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
  parseCodeOwners,
  connect,
};
