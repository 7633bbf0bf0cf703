import { mockLimits, mockTokens } from './github-access.js';
import { checkRequest, completeAnswer } from './openapi.js';
import { Answer, paged, serve, TOKEN } from './server.js';

const REPO = '/api/v3/repos/acme/shop';
const invalid = (message) => new Answer(422, { message: 'Validation Failed', errors: [{ code: 'custom', message }] });
const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';

const TOO_LONG = invalid('body is too long (maximum is 65536 characters)');
const isTooLong = (body) => body?.length > 65_536;
const now = () => new Date(Date.now()).toISOString().replace(/\.\d+/, '');

/**
 * A GitHub Enterprise server with the repository acme/shop. Each REST request and answer is held against GitHub's
 * OpenAPI description, and `stop` throws if one broke it. `isMetered` adds the rate limits, ETags and full pages.
 */
export async function mockGitHub({ isMetered = false, isChecked = true } = {}) {
  const [tokens, meter] = [mockTokens(), mockLimits()];
  const violations = [];
  const state = {
    hasDrafts: true,
    permissions: { bot: 'write', ann: 'admin', bob: 'write', eve: 'read' },
    teams: ['data'],
    /** If set, the only labels that the token may add. */
    labels: undefined,
    pulls: [],
    comments: [],
    reviews: [],
    lineComments: [],
    /** By commit. */
    checkRuns: {},
    workflowRuns: {},
    statuses: {},
    /** By job. */
    logs: {},
  };
  const pull = (number) => state.pulls[number - 1];
  const listComments = (number) => state.comments.filter(({ issue_url }) => issue_url === `${REPO}/issues/${number}`);
  const detail = (number) =>
    pull(number) && {
      ...pull(number),
      comments: listComments(number).length,
      review_comments: state.lineComments.length,
    };
  const notFound = new Answer(404, { message: 'Not Found' });
  const storage = await serve({ 'GET /(\\d+)': (_, id) => state.logs[id] }, { notFound });

  function open({ head, base, title, body, draft = false }, owner = 'acme') {
    const label = `${owner}:${head}`;
    if (state.pulls.some((each) => each.state === 'open' && each.head.label === label && each.base.ref === base)) {
      return invalid(`A pull request already exists for ${label}.`);
    }
    if (draft && !state.hasDrafts) return invalid(NO_DRAFTS);
    if (isTooLong(body)) return TOO_LONG;
    const number = state.pulls.length + 1;
    state.pulls.push({
      number,
      node_id: `PR_${number}`,
      html_url: `${server.origin}/acme/shop/pull/${number}`,
      state: 'open',
      draft,
      title,
      body: body || null,
      user: { login: 'bot' },
      head: { label, ref: head, sha: 'a'.repeat(40) },
      base: { ref: base },
      labels: [],
      requested_reviewers: [],
      requested_teams: [],
      updated_at: now(),
      merged_at: null,
      merge_commit_sha: 'f'.repeat(40),
    });
    return new Answer(201, pull(number));
  }

  function change({ body: { base, ...text } }, number) {
    if (isTooLong(text.body)) return TOO_LONG;
    if (base && pull(number).state !== 'open')
      return invalid('Cannot change the base branch of a closed pull request.');
    Object.assign(pull(number), text, base && { base: { ref: base } }, { updated_at: now() });
    return detail(number);
  }

  function list(request) {
    const head = request.url.searchParams.get('head');
    const wanted = request.url.searchParams.get('state') ?? 'open';
    const matches = (each) => each.state === wanted && (!head?.includes(':') || each.head.label === head);
    return paged(request, state.pulls.filter(matches));
  }

  function requestReviewers({ body: { reviewers = [], team_reviewers: teams = [] } }, number) {
    if (reviewers.includes('bot'))
      return new Answer(422, { message: 'Review cannot be requested from pull request author.' });
    if (reviewers.some((login) => !state.permissions[login]) || teams.some((slug) => !state.teams.includes(slug))) {
      return new Answer(422, { message: 'Reviews may only be requested from collaborators.' });
    }
    pull(number).requested_reviewers.push(...reviewers.map((login) => ({ login })));
    pull(number).requested_teams.push(...teams.map((slug) => ({ slug })));
    return new Answer(201, pull(number));
  }

  function graphql({ body: { query, variables } }) {
    if (query.includes('viewer')) return { data: { viewer: { login: 'bot' } } };
    const [mutation] = /convertPullRequestToDraft|markPullRequestReadyForReview/.exec(query);
    if (!state.hasDrafts)
      return { data: { [mutation]: null }, errors: [{ type: 'UNPROCESSABLE', message: NO_DRAFTS }] };
    state.pulls.find(({ node_id }) => node_id === variables.id).draft = mutation.endsWith('Draft');
    return { data: { [mutation]: { clientMutationId: null } } };
  }

  function comment(login, body, number = 1) {
    if (isTooLong(body)) return TOO_LONG;
    const id = state.comments.length + 1;
    const created_at = new Date(id * 60_000).toISOString();
    state.comments.push({ id, user: login && { login }, body, created_at, issue_url: `${REPO}/issues/${number}` });
    if (pull(number)) pull(number).updated_at = now();
    return new Answer(201, state.comments.at(-1));
  }

  function answerAsDescribed(request, route) {
    const answer = route();
    if (!isChecked || request.line.endsWith('graphql')) return answer;
    const { body, problems } = completeAnswer(request, answer);
    violations.push(...[...checkRequest(request), ...problems].map((problem) => `${request.line}: ${problem}`));
    return new Answer(answer.status, body, answer.headers);
  }

  const server = await serve(
    {
      'GET /api/v3/user': ({ headers }) =>
        headers.authorization.endsWith(TOKEN)
          ? { login: 'bot' }
          : new Answer(403, { message: 'Resource not accessible by integration' }),
      [`GET ${REPO}/installation`]: () => ({ id: 7 }),
      'POST /api/v3/app/installations/7/access_tokens': () => new Answer(201, tokens.issue()),
      'POST /api/graphql': graphql,
      [`GET ${REPO}`]: () => ({ full_name: 'acme/shop' }),
      [`GET ${REPO}/pulls`]: list,
      [`POST ${REPO}/pulls`]: ({ body }) => open(body),
      [`GET ${REPO}/pulls/(\\d+)`]: (_, number) => detail(number),
      [`PATCH ${REPO}/pulls/(\\d+)`]: change,
      [`POST ${REPO}/pulls/(\\d+)/requested_reviewers`]: requestReviewers,
      [`POST ${REPO}/issues/(\\d+)/labels`]: ({ body }, number) => {
        if (state.labels && body.labels.some((name) => !state.labels.includes(name)))
          return new Answer(403, { message: 'You do not have permission to create labels on this repository.' });
        pull(number).labels.push(...body.labels.map((name) => ({ name })));
        return pull(number).labels;
      },
      [`GET ${REPO}/issues/(\\d+)/comments`]: (request, number) => paged(request, listComments(number)),
      [`POST ${REPO}/issues/(\\d+)/comments`]: ({ body }, number) => comment('bot', body.body, number),
      [`PATCH ${REPO}/issues/comments/(\\d+)`]: ({ body }, id) =>
        isTooLong(body.body) ? TOO_LONG : Object.assign(state.comments[id - 1], body),
      [`GET ${REPO}/pulls/\\d+/reviews`]: (request) => paged(request, state.reviews),
      [`GET ${REPO}/pulls/\\d+/comments`]: (request) => paged(request, state.lineComments),
      [`GET ${REPO}/collaborators/([^/]+)/permission`]: (_, login) =>
        state.permissions[login] && { permission: state.permissions[login] },
      [`GET ${REPO}/commits/(\\w+)/check-runs`]: (request, commit) =>
        paged(request, state.checkRuns[commit] ?? [], (check_runs) => ({ check_runs })),
      [`GET ${REPO}/actions/runs`]: (request) =>
        paged(request, state.workflowRuns[request.url.searchParams.get('head_sha')] ?? [], (workflow_runs) => ({
          workflow_runs: workflow_runs.map(({ jobs: _, ...run }) => run),
        })),
      [`GET ${REPO}/actions/runs/(\\d+)/jobs`]: (request, id) =>
        paged(
          request,
          Object.values(state.workflowRuns)
            .flat()
            .find((run) => run.id === Number(id)).jobs,
          (jobs) => ({ jobs }),
        ),
      // With no status at all, the combined state is "pending".
      [`GET ${REPO}/commits/(\\w+)/status`]: (request, commit) =>
        paged(request, state.statuses[commit] ?? [], (statuses) => ({ state: 'pending', statuses })),
      [`GET ${REPO}/actions/jobs/(\\d+)/logs`]: (_, id) =>
        state.logs[id]
          ? new Answer(302, '', { location: `${storage.origin}/${id}` })
          : new Answer(410, { message: 'Gone' }),
    },
    {
      unauthorized: new Answer(401, { message: 'Bad credentials' }),
      notFound,
      accepts: tokens.accepts,
      around(request, route) {
        const usual = () => answerAsDescribed(request, route);
        return isMetered && !request.line.includes('/installation') ? meter.answer(request, usual) : usual();
      },
    },
  );
  return {
    ...server,
    url: `${server.origin}/acme/shop.git`,
    state,
    storage,
    tokens,
    meter,
    comment,
    open: (head) => open({ head, base: 'main', title: 'By a person' }),
    openFromFork: (head) => open({ head, base: 'main', title: 'From a fork' }, 'someone'),
    /** The pull requests, in words that are the same for every forge. */
    pulls: () =>
      state.pulls.map((each) => ({
        title: each.title,
        body: each.body,
        labels: each.labels.map(({ name }) => name),
        reviewers: each.requested_reviewers.map(({ login }) => login),
      })),
    bodies: () => state.comments.map(({ body }) => body),
    close: (number) => Object.assign(pull(number), { state: 'closed' }),
    merge: (number, commit, at) =>
      Object.assign(pull(number), { state: 'closed', merge_commit_sha: commit, merged_at: at }),
    stop() {
      server.stop();
      storage.stop();
      if (violations.length)
        throw new Error(`Against GitHub's OpenAPI description:\n${[...new Set(violations)].join('\n')}`);
    },
  };
}
