import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openAccount } from '../../activities/forge/driver/account.js';
import { createHttp } from '../../activities/forge/driver/http.js';
import { gitea as kind } from '../../activities/forge/forges/gitea.js';
import { writePullRequestBody } from '../../activities/forge/index.js';
import { forgeAt, PROPOSAL } from '../support/forges/connect.js';
import { startGitea } from '../support/forges/gitea.js';
import { HOSTILE, resultWith } from '../support/forges/result.js';
import { commit, git, makeRepo } from '../support/repos.js';
import { eventually } from '../support/service.js';

let gitea;
let bot;
let ann;
let bob;
let eve;

beforeAll(async () => {
  gitea = await startGitea();
  bot = await gitea.createUser('bot');
  ann = await gitea.createUser('ann');
  bob = await gitea.createUser('bob');
  eve = await gitea.createUser('eve');
}, 300_000);
afterAll(() => gitea?.stop());

/** A repository with the branches `main` and `next`, and a function that pushes one more. */
async function pushed(owner, name, access) {
  const repo = await gitea.createRepo(owner, name, access);
  const dir = makeRepo({ 'orders.sql': 'select\n  id\nfrom orders\n' });
  git(dir, 'push', '-q', repo.pushUrl(bot), 'main', 'main:next');
  async function propose(branch, files = {}) {
    git(dir, 'checkout', '-q', '-b', branch, 'main');
    const head = commit(dir, { [`${branch}.sql`]: 'select\n  tip\nfrom orders\n', ...files });
    git(dir, 'push', '-q', repo.pushUrl(bot), branch);
    await repo.received(branch, head);
    return { proposal: { ...PROPOSAL, branch }, head };
  }
  return { repo, propose, forge: forgeAt(repo.url, 'gitea', bot.token) };
}

describe("a person's repository", () => {
  let repo;
  let propose;
  let forge;
  beforeAll(async () => {
    ({ repo, propose, forge } = await pushed('ann', 'shop', { writers: [bot, bob], readers: [eve] }));
  });
  const openOn = async (branch) =>
    (await repo.pulls()).filter(({ head, state }) => head.label === branch && state === 'open');

  it('knows the token, and says what is wrong with another', async () => {
    expect(await forge.whoami()).toBe('bot');
    await expect(forgeAt(repo.url, 'gitea', 'wrong').whoami()).rejects.toMatchObject({ final: true, status: 401 });
    await expect(forge.pullRequest(999)).rejects.toMatchObject({ final: true, status: 404 });
  });

  it('opens a draft, brings it up to date, and sees it merged', async () => {
    const { proposal, head } = await propose('fieldwork/tip');
    const draft = { ...proposal, draft: true, labels: ['data'], reviewers: ['bot', 'nobody', 'no/team', 'bob'] };
    const { number, ...opened } = await forge.ensurePullRequest(draft);
    expect(opened).toEqual({
      url: `${gitea.origin}/ann/shop/pulls/${number}`,
      state: 'open',
      draft: true,
      head,
      base: 'main',
    });
    const ready = { ...draft, draft: false, title: 'New title', body: 'New body.', base: 'next' };
    expect(await forge.ensurePullRequest(ready)).toMatchObject({ number, draft: false, base: 'next' });
    expect(await repo.pull(number)).toMatchObject({
      title: 'New title',
      body: 'New body.',
      labels: [{ name: 'data' }],
      requested_reviewers: [{ login: 'bob' }],
    });
    await repo.merge(ann, number, 'squash');
    const merged = await forge.pullRequest(number);
    expect(merged).toMatchObject({ state: 'merged', head, mergedAt: expect.any(String) });
    await repo.received('next', merged.mergeCommit);
  });

  it('makes a label that the repository lacks, and none twice', async () => {
    const labels = ['size/small', 'size/large'];
    for (const name of labels)
      await gitea.call(ann, 'POST', `${repo.path}/labels`, { name, color: '#ededed', exclusive: true });
    const proposal = { ...(await propose('labels')).proposal, labels: [...labels, 'new'] };
    await forge.ensurePullRequest(proposal);
    const { number } = await forge.ensurePullRequest(proposal);
    expect((await repo.pull(number)).labels).toMatchObject([{ name: 'new' }, { exclusive: true }]);
    const names = (await gitea.call(ann, 'GET', `${repo.path}/labels?limit=50`)).map(({ name }) => name);
    expect(names).toEqual([...new Set(names)]);
  });

  it('leaves one open when several workers open it at the same moment', async () => {
    const { proposal } = await propose('race');
    // Spellings of one project, which therefore do not wait for each other in this process.
    const workers = ['ann/shop', 'Ann/shop', 'ann/Shop'].map((project) =>
      forgeAt(repo.url, { kind: 'gitea', project }, bot.token),
    );
    const opened = await Promise.all(workers.map((worker) => worker.ensurePullRequest(proposal)));
    const [only, ...more] = await openOn('race');
    expect(more).toEqual([]);
    expect(opened.map(({ number }) => number)).toEqual(Array(3).fill(only.number));
    await repo.close(ann, only.number);
    expect(await forge.pullRequest(only.number)).toMatchObject({ state: 'closed' });
  });

  it('reads all pages of what people wrote, and replies once', async () => {
    const { number } = await forge.ensurePullRequest((await propose('talk')).proposal);
    await repo.comment(ann, number, 'By the owner');
    await repo.comment(eve, number, 'By a reader');
    for (const round of [1, 2, 3]) await repo.review(bob, number, { body: `Review ${round}` });
    await repo.review(bob, number, { comments: [{ path: 'talk.sql', line: 2, body: 'On a line' }] });
    await repo.review(bot, number, { event: 'PENDING', body: 'Not sent yet' });
    await forge.reply(number, 'a', 'Done.');
    await forge.reply(number, 'a', 'Done.');
    expect(await repo.conversation(number)).toHaveLength(3);
    expect(await forge.comments(number)).toMatchObject([
      { author: 'ann', canWrite: true, body: 'By the owner' },
      { author: 'eve', canWrite: false },
      ...[1, 2, 3].map((round) => ({ author: 'bob', canWrite: true, body: `Review ${round}` })),
      { body: 'On a line', path: 'talk.sql', line: 2 },
    ]);
  });

  it('finds a pull request by its branch, and keeps one comment on it up to date', async () => {
    const { number } = await forge.ensurePullRequest((await propose('kept')).proposal);
    expect(await forge.findPullRequest('kept')).toMatchObject({ number });
    for (const markdown of ['**Two** findings.', '**No** findings.']) await forge.keepComment(number, 'a', markdown);
    expect(await gitea.call(bot, 'GET', `${repo.path}/issues/${number}/comments`)).toMatchObject([
      { body: expect.stringMatching(/\*\*No\*\* findings\.$/) },
    ]);
  });

  it('reads the latest status of each job, for that commit only', async () => {
    const [{ head }, other] = [await propose('ci'), await propose('other')];
    await repo.setStatus(other.head, { name: 'build', state: 'success' });
    for (const name of ['build', 'lint', 'slow', 'deploy']) await repo.setStatus(head, { name, state: 'pending' });
    await repo.setStatus(head, {
      name: 'build',
      state: 'failure',
      description: 'no column tip',
      url: `${gitea.origin}/1`,
    });
    await repo.setStatus(head, { name: 'lint', state: 'success' });
    await repo.setStatus(head, { name: 'deploy', state: 'skipped' });
    await repo.setStatus(head, { name: 'slow', state: 'failure', description: 'Has been cancelled' });
    const statuses = await forge.statuses(head);
    expect(statuses).toMatchObject([
      { name: 'build', state: 'failed', url: `${gitea.origin}/1` },
      { name: 'lint', state: 'passed' },
      { name: 'slow', state: 'pending' },
      { name: 'deploy', state: 'skipped' },
    ]);
    expect(await statuses[0].log()).toBe('no column tip');
  });

  it('finds the job of Gitea Actions behind a status', async () => {
    const workflow = 'name: ci\non: push\njobs:\n  build:\n    runs-on: none\n    steps:\n      - run: "true"\n';
    const { head } = await propose('actions', { '.gitea/workflows/ci.yaml': workflow });
    const status = await eventually(async () => (await forge.statuses(head))[0]);
    expect(status).toMatchObject({ name: 'ci / build (push)', state: 'pending' });
    expect(await status.log()).toBe('Waiting to run');
    // No runner is there to end the job, so the list is made to say that it has ended.
    const http = createHttp(kind, gitea.api, { getToken: async () => ann.token }, openAccount(kind));
    const list = async (...args) =>
      (await http.list(...args)).map((item) => ('context' in item ? item : { ...item, status: 'completed' }));
    const [ended] = await kind.connect({ ...http, list, log: async (path) => path }, repo.project).statuses(head);
    expect(await ended.log()).toBe('/repos/ann/shop/actions/jobs/1/logs');
  });

  it('shows hostile text, and acts on none of it', async () => {
    const issue = await gitea.call(ann, 'POST', `${repo.path}/issues`, { title: 'Stays open' });
    const hostile = HOSTILE.replace('#1', `#${issue.number}`);
    const body = writePullRequestBody({ result: resultWith(hostile), repo: 'warehouse', others: [] });
    const render = (Text) =>
      gitea.call(gitea.admin, 'POST', '/markdown', { Text, Mode: 'comment', Context: '/ann/shop' });
    const acting = /<(a|img|h1|input)\b|<strong>b</;
    expect(await render(hostile)).toMatch(acting);
    expect(await render(body)).not.toMatch(acting);
    const { number } = await forge.ensurePullRequest({ ...(await propose('hostile')).proposal, body });
    await forge.reply(number, 'a', hostile);
    const [reply] = await repo.conversation(number);
    expect(await render(reply.body)).not.toMatch(acting);
    expect(await render(reply.body)).not.toContain('fieldwork:');
    await repo.merge(ann, number);
    expect(await gitea.call(ann, 'GET', `${repo.path}/issues/${issue.number}/timeline`)).toBeNull();
  });
});

describe("an organisation's repository", () => {
  it('asks a team, and never takes a member who only reads for a writer', async () => {
    const asAdmin = (...args) => gitea.call(gitea.admin, ...args);
    async function team(name, permission, member) {
      const units_map = { 'repo.code': permission, 'repo.pulls': permission, 'repo.issues': permission };
      const { id } = await asAdmin('POST', '/orgs/acme/teams', {
        name,
        permission,
        units_map,
        includes_all_repositories: true,
      });
      await asAdmin('PUT', `/teams/${id}/members/${member.name}`);
      return id;
    }
    await asAdmin('POST', '/orgs', { username: 'acme' });
    const data = await team('data', 'write', bob);
    await team('robots', 'write', bot);
    const { repo, propose, forge } = await pushed('acme', 'shop');
    const { number } = await forge.ensurePullRequest({ ...(await propose('tip')).proposal, reviewers: ['acme/data'] });
    expect(await repo.pull(number)).toMatchObject({ requested_reviewers_teams: [{ name: 'data' }] });
    await repo.comment(bob, number, 'By a writer');
    expect(await forge.comments(number)).toMatchObject([{ canWrite: true }]);

    await team('guests', 'read', eve);
    await repo.comment(eve, number, 'By a reader');
    expect(await forge.comments(number)).toMatchObject([{ canWrite: false }, { canWrite: false }]);
    await asAdmin('PUT', `/teams/${data}/members/bot`);
    expect(await forge.comments(number)).toMatchObject([{ canWrite: true }, { canWrite: false }]);
  });
});
