import { expect, it } from 'vitest';
import { forgeAt, PROPOSAL } from '../../support/forges/connect.js';
import { mockGitHub } from '../../support/forges/github.js';
import { checkRequest, completeAnswer } from '../../support/forges/openapi.js';
import { Answer, TOKEN } from '../../support/forges/server.js';

function request(method, path, body) {
  const url = new URL(`http://mock/api/v3/repos/acme/shop${path}`);
  return { line: `${method} ${url.pathname}`, url, body, headers: { 'x-github-api-version': '2022-11-28' } };
}

it.each([
  [request('GET', '/pull/1'), 'no such operation'],
  [request('GET', '/pulls?limit=100'), 'no parameter limit'],
  [request('GET', '/pulls?state=opened'), 'allowed values'],
  [request('POST', '/pulls', { head: 'tip' }), "property 'base'"],
  [request('PATCH', '/pulls/1', { draft: true }), 'additional properties draft'],
])('the check of requests finds fault %#', (wrong, problem) => {
  expect(checkRequest(wrong)).toEqual([expect.stringContaining(problem)]);
});

it('the mock fails the test in which it gave an answer that GitHub does not', async () => {
  const mock = await mockGitHub();
  mock.open('tip');
  mock.state.pulls[0].is_draft = true;
  await forgeAt(mock.url, 'github', TOKEN).pullRequest(1);
  expect(mock.stop).toThrow('additional properties is_draft');
});

it('the barest answers that the description allows are understood', async ({ onTestFinished }) => {
  const mock = await mockGitHub();
  onTestFinished(mock.stop);
  const bare = [
    [/GET .*pulls$/, [{ number: 1, state: 'open' }]],
    [/GET .*pulls\/1$/, {}],
    [/GET .*issues\/1\/comments$/, [{}]],
    [/GET .*reviews$/, [{}]],
    [/GET .*pulls\/1\/comments$/, [{}]],
    [/check-runs$/, { check_runs: [{}, {}] }],
    [/actions\/runs$/, { workflow_runs: [{}] }],
    [/status$/, { statuses: [{ context: 'test' }] }],
  ];
  for (const [pattern, body] of bare) {
    mock.once(pattern, (asked) => {
      const answer = completeAnswer(asked, new Answer(200, body));
      expect(answer.problems).toEqual([]);
      return answer.body;
    });
  }
  const forge = forgeAt(mock.url, 'github', TOKEN);
  expect(await forge.findPullRequest(PROPOSAL.branch)).toMatchObject({ number: 1 });
  expect(await forge.pullRequest(1)).toMatchObject({ state: 'open', draft: false });
  expect(await forge.comments(1)).toEqual([]);
  expect(await forge.statuses('abc')).toHaveLength(2);
});
