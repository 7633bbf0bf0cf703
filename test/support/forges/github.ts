import { Answer, paged, serve } from './server.js';

const REPO = '/api/v3/repos/acme/shop';
const invalid = (message) => new Answer(422, { message: 'Validation Failed', errors: [{ code: 'custom', message }] });
const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';

/** A GitHub Enterprise server with the repository acme/shop, after the REST and GraphQL reference. */
export async function mockGitHub() {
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
  const notFound = new Answer(404, { message: 'Not Found' });
  const storage = await serve({ 'GET /(\\d+)': (_, id) => state.logs[id] }, { notFound });

  function open({ head, base, title, body, draft = false }, owner = 'acme') {
    const label = `${owner}:${head}`;
    if (state.pulls.some((each) => each.state === 'open' && each.head.label === label && each.base.ref === base)) {
      return invalid(`A pull request already exists for ${label}.`);
    }
    if (draft && !state.hasDrafts) return invalid(NO_DRAFTS);
    if (body?.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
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
      merged_at: null,
      merge_commit_sha: 'f'.repeat(40),
    });
    return new Answer(201, pull(number));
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

  function comment(login, body) {
    const id = state.comments.length + 1;
    state.comments.push({ id, user: login && { login }, body, created_at: new Date(id * 60_000).toISOString() });
    return new Answer(201, state.comments.at(-1));
  }

  const server = await serve(
    {
      'GET /api/v3/user': () => ({ login: 'bot' }),
      'POST /api/graphql': graphql,
      [`GET ${REPO}`]: () => ({ full_name: 'acme/shop' }),
      [`GET ${REPO}/pulls`]: list,
      [`POST ${REPO}/pulls`]: ({ body }) => open(body),
      [`GET ${REPO}/pulls/(\\d+)`]: (_, number) => pull(number),
      [`PATCH ${REPO}/pulls/(\\d+)`]: ({ body: { title, body, base } }, number) =>
        Object.assign(pull(number), { title, body }, base && { base: { ref: base } }),
      [`POST ${REPO}/pulls/(\\d+)/requested_reviewers`]: requestReviewers,
      [`POST ${REPO}/issues/(\\d+)/labels`]: ({ body }, number) => {
        if (state.labels && body.labels.some((name) => !state.labels.includes(name)))
          return new Answer(403, { message: 'You do not have permission to create labels on this repository.' });
        pull(number).labels.push(...body.labels.map((name) => ({ name })));
        return pull(number).labels;
      },
      [`GET ${REPO}/issues/1/comments`]: (request) => paged(request, state.comments),
      [`POST ${REPO}/issues/1/comments`]: ({ body }) => comment('bot', body.body),
      [`PATCH ${REPO}/issues/comments/(\\d+)`]: ({ body }, id) => Object.assign(state.comments[id - 1], body),
      [`GET ${REPO}/pulls/\\d+/reviews`]: (request) => paged(request, state.reviews),
      [`GET ${REPO}/pulls/1/comments`]: (request) => paged(request, state.lineComments),
      [`GET ${REPO}/collaborators/([^/]+)/permission`]: (_, login) =>
        state.permissions[login] && { permission: state.permissions[login] },
      [`GET ${REPO}/commits/(\\w+)/check-runs`]: (request, commit) =>
        paged(request, state.checkRuns[commit] ?? [], (check_runs) => ({ check_runs })),
      [`GET ${REPO}/actions/runs`]: (request) =>
        paged(request, state.workflowRuns[request.url.searchParams.get('head_sha')] ?? [], (workflow_runs) => ({
          workflow_runs,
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
    { unauthorized: new Answer(401, { message: 'Bad credentials' }), notFound },
  );
  return {
    ...server,
    url: `${server.origin}/acme/shop.git`,
    state,
    storage,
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
    },
  };
}
