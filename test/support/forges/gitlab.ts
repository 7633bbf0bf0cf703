import { Answer, paged, serve } from './server.js';

const PROJECT = '/api/v4/projects/acme%2Fdata%2Fshop';
const USERS = ['bot', 'ann', 'bob', 'eve', 'stranger'].map((username, index) => ({ id: index + 1, username }));
const ACCESS_LEVELS = { 1: 30, 2: 40, 3: 30, 4: 20 };

/** A GitLab server with the project acme/data/shop, after the REST reference. */
export async function mockGitLab() {
  const state = { pulls: [], notes: [], statuses: {}, parents: {}, traces: {}, commandsRun: [] };
  const pull = (iid) => state.pulls[iid - 1];

  function runCommands(markdown) {
    state.commandsRun.push(...(markdown.match(/^\/\w+/gm) ?? []));
    return markdown.replace(/^\/\w+.*/gm, '').trim();
  }

  function change(request, { title, description, target_branch, add_labels, reviewer_ids }) {
    if (title) Object.assign(request, { title, draft: /^(draft:|\[draft\]|\(draft\))/i.test(title) });
    if (description !== undefined) request.description = runCommands(description);
    if (target_branch) request.target_branch = target_branch;
    if (add_labels) request.labels.push(...add_labels.split(','));
    if (reviewer_ids) request.reviewers = reviewer_ids.map((id) => USERS[id - 1]);
    return request;
  }

  function open({ source_branch, labels, ...rest }, source_project_id = 7) {
    const same = state.pulls.find(
      (each) =>
        each.state === 'opened' && each.source_branch === source_branch && each.source_project_id === source_project_id,
    );
    if (same)
      return new Answer(409, {
        message: [`Another open merge request already exists for this source branch: !${same.iid}`],
      });
    if (rest.title.length > 255)
      return new Answer(400, { message: { title: ['is too long (maximum is 255 characters)'] } });
    const iid = state.pulls.length + 1;
    state.pulls.push({
      iid,
      web_url: `${server.origin}/acme/data/shop/-/merge_requests/${iid}`,
      state: 'opened',
      author: USERS[0],
      description: null,
      sha: 'a'.repeat(40),
      source_branch,
      source_project_id,
      target_project_id: 7,
      labels: [],
      reviewers: [],
      merged_at: null,
      merge_commit_sha: null,
      squash_commit_sha: null,
    });
    return new Answer(201, change(pull(iid), { ...rest, add_labels: labels }));
  }

  function comment(username, body, more) {
    const id = state.notes.length + 1;
    const author = USERS.find((user) => user.username === username);
    state.notes.push({ id, author, body, system: false, created_at: new Date(id * 60_000).toISOString(), ...more });
    return new Answer(201, state.notes.at(-1));
  }

  const asked = ({ url }, key) => url.searchParams.get(key);
  const server = await serve(
    {
      'GET /api/v4/user': () => USERS[0],
      'GET /api/v4/users': (request) => USERS.filter(({ username }) => username === asked(request, 'username')),
      [`GET ${PROJECT}`]: () => ({ id: 7, path_with_namespace: 'acme/data/shop' }),
      [`GET ${PROJECT}/merge_requests`]: (request) =>
        paged(
          request,
          state.pulls.filter((each) => ['state', 'source_branch'].every((key) => each[key] === asked(request, key))),
        ),
      [`POST ${PROJECT}/merge_requests`]: ({ body }) => open(body),
      [`GET ${PROJECT}/merge_requests/(\\d+)`]: (_, iid) => pull(iid),
      [`PUT ${PROJECT}/merge_requests/(\\d+)`]: ({ body }, iid) => change(pull(iid), body),
      [`GET ${PROJECT}/merge_requests/1/notes`]: (request) =>
        paged(request, asked(request, 'sort') === 'asc' ? state.notes : state.notes.toReversed()),
      [`POST ${PROJECT}/merge_requests/1/notes`]: ({ body }) => comment('bot', runCommands(body.body)),
      [`PUT ${PROJECT}/merge_requests/1/notes/(\\d+)`]: ({ body }, id) =>
        Object.assign(state.notes[id - 1], { body: runCommands(body.body) }),
      [`GET ${PROJECT}/members/all/(\\d+)`]: (_, id) => ACCESS_LEVELS[id] && { access_level: ACCESS_LEVELS[id] },
      [`GET ${PROJECT}/repository/commits/(\\w+)/statuses`]: (request, commit) =>
        paged(
          request,
          (state.statuses[commit] ?? []).map((each) => ({ allow_failure: false, ...each })),
        ),
      [`GET ${PROJECT}/repository/commits/\\w+/merge_requests`]: (request) => paged(request, state.pulls),
      [`GET ${PROJECT}/repository/commits/(\\w+)`]: (_, commit) =>
        state.parents[commit] && { parent_ids: state.parents[commit] },
      [`GET ${PROJECT}/jobs/(\\d+)/trace`]: (_, id) => state.traces[id],
    },
    {
      unauthorized: new Answer(401, { message: '401 Unauthorized' }),
      notFound: new Answer(404, { message: '404 Not found' }),
    },
  );
  return {
    ...server,
    url: `${server.origin}/acme/data/shop.git`,
    state,
    comment,
    open: (head) => open({ source_branch: head, target_branch: 'main', title: 'By a person' }),
    openFromFork: (source_branch) => open({ source_branch, target_branch: 'main', title: 'From a fork' }, 8),
    /** The merge requests, in words that are the same for every forge. */
    pulls: () =>
      state.pulls.map(({ title, description, labels, reviewers }) => ({
        title,
        body: description,
        labels,
        reviewers: reviewers.map(({ username }) => username),
      })),
    bodies: () => state.notes.map(({ body }) => body),
    close: (iid) => Object.assign(pull(iid), { state: 'closed' }),
    merge: (iid, commit, at) => Object.assign(pull(iid), { state: 'merged', squash_commit_sha: commit, merged_at: at }),
  };
}
