import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { fieldwork } from '../cli/fixture.js';
import { startGitea } from '../support/forges/gitea.js';
import { checkOutAlone, makeBranch, makeLibrary, makeMerge, stage } from '../support/library.js';
import { commit, git, scratch, writeFiles } from '../support/repos.js';
import { report } from '../support/scripts.js';
import { serve } from '../support/service.js';

let gitea;
let bot;
let ann;

beforeAll(async () => {
  gitea = await startGitea();
  [bot, ann] = [await gitea.createUser('bot'), await gitea.createUser('ann')];
}, 300_000);
afterAll(() => gitea?.stop());

/** Ann's pull request from a branch of a private repository. */
async function propose(name, branch, dir = makeLibrary()) {
  const repo = await gitea.createRepo('ann', name, { writers: [bot] });
  async function push(files) {
    git(dir, 'switch', '-q', branch);
    const head = commit(dir, files);
    git(dir, 'push', '-qf', repo.pushUrl(ann), 'main', branch, `${makeMerge(dir, branch)}:refs/heads/merge`);
    await repo.received(branch, head);
  }
  await push({});
  const { number } = await gitea.call(ann, 'POST', `${repo.path}/pulls`, { head: branch, base: 'main', title: branch });
  /** As a job does it, with the token in the checkout's settings. */
  function review({ token } = bot) {
    const header = { [`http.${gitea.origin}/.extraheader`]: `Authorization: token ${bot.token}` };
    const checkout = checkOutAlone(repo.url, 'refs/heads/merge', scratch(), header);
    const args = ['review', '--base', 'main', '--forge', 'gitea', '--comment', String(number)];
    return fieldwork(checkout, args, { env: { GITEA_TOKEN: token } });
  }
  return { repo, push, review, comments: () => repo.conversation(number) };
}

test('one comment is kept up to date, and a token that may only read hides nothing', async () => {
  const { push, review, comments } = await propose('library', 'trim');
  const answer = 'long_loans reads stg_loans.branch, which the branch removes.';
  const scopes = ['read:repository', 'read:issue', 'read:user'];
  const { sha1: token } = await gitea.call({ ...bot, token: '' }, 'POST', '/users/bot/tokens', {
    name: 'read',
    scopes,
  });
  expect(await review({ token })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(answer),
    stderr: expect.stringContaining('No comment was written'),
  });
  expect(await comments()).toEqual([]);

  expect((await review()).status).toBe(1);
  const [first] = await comments();
  for (const words of [answer, '`library/models/long_loans.sql:3`', '```mermaid']) expect(first.body).toContain(words);

  await push(stage('loan_id', 'branch', 'days', 'fee'));
  expect((await review()).status).toBe(0);
  expect(await comments()).toMatchObject([{ id: first.id, body: expect.stringContaining('Nothing breaks.') }]);
});

test("users' names stay text, as Gitea renders them", async () => {
  const dir = makeLibrary();
  // Backticks would otherwise be taken for the sign of a dialect in which double quotes hold a string.
  commit(dir, { 'requirements.txt': 'dbt-duckdb\n' });
  const name = '"@ann <img src=x> [a](b) **b** ` ``` #1 ]; click n0 href"';
  const path = 'models/@ann `<b>`.sql';
  commit(dir, { 'models/odd.sql': `select 1 as id, 2 as ${name}`, [path]: `select ${name} from {{ ref('odd') }}` });
  makeBranch(dir, 'odd', { 'models/odd.sql': 'select 1 as id' });
  const { repo, review, comments } = await propose('odd', 'odd', dir);
  await review();
  const [{ body }] = await comments();
  // Asked with no repository, Gitea 1.25 crashes on a commit's id.
  const html = await gitea.call(gitea.admin, 'POST', `${repo.path}/markdown`, { Text: body, Mode: 'comment' });
  expect(html).toContain('&lt;img src=x&gt;');
  expect(html).not.toMatch(/<img|<b>|<strong>b|href="(?!#|[^"]*\/commit\/)/);
  const [, graph] = /```mermaid\n(.*?)\n```/s.exec(body);
  expect(graph.match(/^ {2}n\d+\[.*/gm)).toEqual(Array(2).fill(expect.stringMatching(/^ {2}n\d\["[\w .#;]+"\]$/)));
});

test("a run finds the branch's pull request, and its comment has the model's findings too", async () => {
  const { repo, push, comments } = await propose('served', 'fee');
  const folder = scratch();
  const repos = [{ name: 'dw', url: repo.pushUrl(bot), forge: 'gitea' }];
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'library', repos }) });
  const finding = { path: 'dw/models/long_loans.sql', line: 2, message: 'It should have the fee.' };
  const script = () => [report('A hop is missing.', [finding])];
  const service = await serve(join(folder, 'fieldwork.yaml'), { script, env: { GITEA_TOKEN: bot.token } });
  const request = { template: 'review-branch', branch: 'fee' };

  await service.run(request);
  expect(await comments()).toEqual([]);
  await service.run({ ...request, comment: 'yes' });
  const [first] = await comments();
  for (const words of ['stg_loans.fee is added.', finding.message]) expect(first.body).toContain(words);

  await push(stage('loan_id', 'days'));
  await service.run({ ...request, comment: 'yes' });
  expect(await comments()).toMatchObject([{ id: first.id, body: expect.stringContaining('The branch breaks') }]);
});
