import { workspace as schema } from '../../../contracts/workspace.js';

/**
 * Opens a pull request on a mock, with as much of a run's state as polling reads. `look(env)` calls `poll` as the worker with
 * those variables. The run has no git repository, so no branch is taken in.
 */
export function followOn(poll, mock, kind, settings = {}) {
  const number = mock.state.pulls.length + 1;
  const [branch, commit] = [`fieldwork/${number}`, String(number).padStart(40, '0')];
  mock.open(branch);
  const workspace = schema.parse({ name: 'shop', repos: [{ name: 'shop', url: mock.url, forge: kind, ...settings }] });
  const followed = { comments: [], repairs: {}, pins: [], landing: { repo: 'shop', state: 'open' } };
  const run = {
    live: { workspace, folder: '', home: '' },
    snapshot: { workspace, bases: { shop: { branch: 'main', commit: 'base' } } },
    template: {},
    change: { commits: { shop: commit }, pins: {} },
    sites: { all: [] },
    evidence: { checks: [], warnings: [] },
    shipping: {
      published: [{ repo: 'shop', branch, commit, pullRequest: { number } }],
      landed: {},
      releases: {},
      following: { pulls: { shop: followed }, conflicted: [] },
    },
  };
  return { number, commit, run, followed, look: (env) => poll({ ...run, env }, async () => {}) };
}
