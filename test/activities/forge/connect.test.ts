import { describe, expect, it } from 'vitest';
import { ForgeError } from '../../../activities/forge/driver/error.js';
import { forgeAt, mocked, PROPOSAL } from '../../support/forges/connect.js';
import { Answer, TOKEN } from '../../support/forges/server.js';

const OPENING = /^POST .*(pulls|merge_requests)$/;
const LISTING = /^GET .*(pulls|merge_requests)$/;

// Concurrent, since GitHub's writes are a second apart.
describe.concurrent.each(['github', 'gitlab'])('%s', (kind) => {
  const variable = `${kind.toUpperCase()}_TOKEN`;

  it('opens a pull request, and writes nothing when asked for the same again', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    const proposal = { ...PROPOSAL, labels: ['data'], reviewers: ['ann'] };
    const opened = await forge.ensurePullRequest(proposal);
    const url = expect.stringMatching(/\/1$/);
    const { revision: _, ...facts } = opened;
    expect(facts).toEqual({ number: 1, url, state: 'open', draft: false, head: 'a'.repeat(40), base: 'main' });
    const writes = mock.writes().length;
    expect(await forge.ensurePullRequest(proposal)).toEqual(opened);
    expect(mock.writes()).toHaveLength(writes);
    expect(mock.pulls()).toEqual([
      { title: PROPOSAL.title, body: PROPOSAL.body, labels: ['data'], reviewers: ['ann'] },
    ]);
  });

  it('brings the title, body, base and draft state up to date', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    expect(await forge.ensurePullRequest({ ...PROPOSAL, draft: true })).toMatchObject({ draft: true });
    const ready = { ...PROPOSAL, title: 'New title', body: 'New body.', base: 'next' };
    expect(await forge.ensurePullRequest(ready)).toMatchObject({ number: 1, draft: false, base: 'next' });
    expect(mock.pulls()).toMatchObject([{ title: 'New title', body: 'New body.' }]);
    expect(await forge.ensurePullRequest({ ...ready, draft: true })).toMatchObject({ number: 1, draft: true });
  });

  it('moves a pull request to another base, and leaves its text', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    await forge.ensurePullRequest(PROPOSAL);
    await forge.retarget(1, 'next');
    expect(await forge.pullRequest(1)).toMatchObject({ base: 'next' });
    expect(mock.pulls()).toMatchObject([{ title: PROPOSAL.title, body: PROPOSAL.body }]);
  });

  it('opens no second one when the answer to the first is lost', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    mock.once(OPENING, (_, usual) => void usual());
    await expect(forge.ensurePullRequest(PROPOSAL)).rejects.toMatchObject({ final: false });
    expect(await forge.ensurePullRequest(PROPOSAL)).toMatchObject({ number: 1 });
    expect(mock.pulls()).toHaveLength(1);
  });

  it('takes the one that another worker opened first, or waits for it to be listed', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    await forge.ensurePullRequest(PROPOSAL);
    mock.once(LISTING, () => []);
    expect(await forge.ensurePullRequest(PROPOSAL)).toMatchObject({ number: 1 });
    mock.once(LISTING, () => []);
    mock.once(LISTING, () => []);
    await expect(forge.ensurePullRequest(PROPOSAL)).rejects.toMatchObject({ final: false });
    expect(mock.pulls()).toHaveLength(1);
  });

  it("leaves alone a fork's branch of the same name", async (context) => {
    const { mock, forge } = await mocked(kind, context);
    mock.openFromFork(PROPOSAL.branch);
    expect(await forge.ensurePullRequest(PROPOSAL)).toMatchObject({ number: 2 });
    expect(mock.pulls()[0].title).toBe('From a fork');
  });

  it('asks the reviewers who can be asked', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    await forge.ensurePullRequest({ ...PROPOSAL, reviewers: ['bot', 'left-the-firm', 'bob'] });
    expect(mock.pulls()[0].reviewers).toEqual(['bob']);
  });

  it('fits the title and the body to the forge', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    const long = { ...PROPOSAL, title: `Draft: a\n${'b'.repeat(300)}`, body: 'A line.\n'.repeat(50_000) };
    expect(await forge.ensurePullRequest(long)).toMatchObject({ draft: false });
    expect(mock.pulls()[0].title).toMatch(/^a b{238}$/);
    expect(mock.pulls()[0].body.slice(-100)).toMatch(/A line\.\n\n… The rest is left out/);
  });

  it('tells closed from merged', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    await forge.ensurePullRequest(PROPOSAL);
    mock.close(1);
    expect(await forge.pullRequest(1)).toMatchObject({ state: 'closed' });
    expect(await forge.pullRequest(1)).not.toHaveProperty('mergeCommit');
    mock.merge(1, 'c0ffee', '2027-01-04T09:00:00Z');
    expect(await forge.pullRequest(1)).toMatchObject({
      state: 'merged',
      mergeCommit: 'c0ffee',
      mergedAt: '2027-01-04T09:00:00Z',
    });
  });

  it('reads every page of comments, and says who may write', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    const authors = ['ann', 'eve', 'bob', 'stranger', 'ann'];
    for (const author of authors) mock.comment(author, `By ${author}`);
    const comments = await forge.comments(1);
    expect(comments.map(({ body }) => body)).toEqual(authors.map((author) => `By ${author}`));
    expect(comments.map(({ canWrite }) => canWrite)).toEqual([true, false, true, false, true]);
  });

  it('replies once for each key, and does not list its replies', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    await Promise.all([forge.reply(1, 'a', 'Done.'), forge.reply(1, 'a', 'Done.'), forge.reply(1, 'b', 'Also done.')]);
    expect(mock.bodies()).toHaveLength(2);
    // The token may be a person's own, and people quote what they answer.
    mock.comment('bot', `> ${mock.bodies()[0]}\n\nNot quite.`);
    expect(await forge.comments(1)).toMatchObject([{ author: 'bot', body: expect.stringContaining('Not quite.') }]);
  });

  it("finds a person's pull request by its branch, and keeps one comment on it up to date", async (context) => {
    const { mock, forge } = await mocked(kind, context);
    mock.open('tip');
    mock.openFromFork('forked');
    expect(await forge.findPullRequest('forked')).toBeUndefined();
    const { number } = await forge.findPullRequest('tip');
    await forge.keepComment(number, 'review', '**Two** findings.');
    mock.comment('eve', mock.bodies()[0]);
    await forge.keepComment(number, 'review', '**No** findings.');
    await forge.keepComment(number, 'review', '**No** findings.');
    expect(mock.bodies().map((body) => body.split('\n').at(-1))).toEqual(['**No** findings.', '**Two** findings.']);
    expect(mock.writes()).toHaveLength(2);
  });

  it("does not take another's copy of the marker for its own reply", async (context) => {
    const [first, second] = [await mocked(kind, context), await mocked(kind, context)];
    await first.forge.reply(1, 'a', 'Done.');
    second.mock.comment('eve', first.mock.bodies()[0]);
    await second.forge.reply(1, 'a', 'Done.');
    expect(second.mock.bodies()).toHaveLength(2);
  });

  it('says whose the token is, if it sees the repository', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    expect(await forge.whoami()).toBe('bot');
    const elsewhere = forgeAt(mock.url.replace('shop', 'other'), kind, TOKEN);
    await expect(elsewhere.whoami()).rejects.toMatchObject({
      final: true,
      message: expect.stringMatching(/404.*workspace file/),
    });
  });

  it.for([
    ['', 'is not set'],
    ['a-wrong-token', 'is wrong or has expired'],
  ])('says what to do about the token %j', async ([token, advice], context) => {
    const { forge } = await mocked(kind, context, token);
    await expect(forge.whoami()).rejects.toMatchObject({
      final: true,
      message: expect.stringContaining(`${variable} ${advice}`),
    });
  });

  it('keeps a token that is no valid header out of the error', async (context) => {
    const { forge } = await mocked(kind, context, 'first-half\nsecond-half');
    await expect(forge.whoami()).rejects.toMatchObject({ final: true, message: expect.not.stringContaining('-half') });
  });

  const date = 'Mon, 04 Jan 2027 09:00:00 GMT';
  const reset = String(Date.parse(date) / 1000 + 90);
  it.for([
    [
      'a spent limit',
      new Answer(
        403,
        { message: 'API rate limit exceeded' },
        { date, 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
      ),
      false,
      90_000,
    ],
    ['a secondary limit', new Answer(403, { message: 'You have exceeded a secondary rate limit.' }), false, 60_000],
    ['429 with seconds', new Answer(429, 'Retry later', { 'retry-after': '7' }), false, 7000],
    [
      '429 with a reset',
      new Answer(429, 'Retry later', { date, 'ratelimit-remaining': '0', 'ratelimit-reset': reset }),
      false,
      90_000,
    ],
    ['503 with a date', new Answer(503, '', { date, 'retry-after': 'Mon, 04 Jan 2027 09:00:30 GMT' }), false, 30_000],
    ["a proxy's 502", new Answer(502, '<html>Bad gateway</html>'), false, undefined],
    [
      'a lacking scope',
      new Answer(403, { error: 'insufficient_scope' }, { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': reset }),
      true,
      undefined,
    ],
    ['a refusal that echoes the token', new Answer(422, { message: `No use for ${TOKEN}` }), true, undefined],
    ['a sign-in page', new Answer(200, '<html>Sign in</html>'), true, undefined],
  ])('fails once, and says whether to try again, for %s', async ([, answer, final, retryAfterMs], context) => {
    const { mock, forge } = await mocked(kind, context);
    mock.once(/GET/, () => answer);
    const error = await forge.pullRequest(1).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ForgeError);
    expect(error).toMatchObject({ final, retryAfterMs });
    expect(error.stack).not.toMatch(new RegExp(`${TOKEN}|<html>`));
    expect(mock.requests).toHaveLength(1);
  });

  it('does not take a rate limit for a lack of write access', async (context) => {
    const { mock, forge } = await mocked(kind, context);
    mock.comment('ann', 'Rename it.');
    mock.once(/permission|members/, () => new Answer(429, ''));
    await expect(forge.comments(1)).rejects.toMatchObject({ final: false });
  });
});
