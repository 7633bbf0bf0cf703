import { describe, expect, onTestFinished, test } from 'vitest';
import { complete } from '../../../activities/model/call/complete.js';
import { MODEL_APIS, readSettings } from '../../../contracts/settings.js';
import { call, startEndpoint } from '../../support/endpoint.js';

const OPENING = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'Go.' },
];

test.each([
  [undefined, 'responses'],
  ['https://api.openai.com/v1', 'responses'],
  ['https://team.openai.azure.com/openai/v1/', 'responses'],
  ['http://localhost:11434/v1', 'chat'],
])('the API for %s is %s', (url, api) => {
  expect(readSettings({ FIELDWORK_MODEL: 'any', OPENAI_BASE_URL: url }).model.api).toBe(api);
});

const answer = (status, body) => ({
  raw: (response) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
});

async function endpointOver(api, script, more) {
  const endpoint = await startEndpoint(script);
  onTestFinished(endpoint.stop);
  const { model } = readSettings({ ...endpoint.env, FIELDWORK_MODEL_API: api, ...more });
  const send = (messages = OPENING) =>
    complete({ model, messages, tools: [], cacheKey: 'key', signal: new AbortController().signal });
  return { ...endpoint, send };
}

test('a model that will not give its reasoning is asked without', async () => {
  const refusal = { status: 400, error: { message: 'Not supported with this model.', param: 'include' } };
  const { send } = await endpointOver('responses', ({ body }) => (body.include ? refusal : { text: 'Yes.' }));
  expect((await send()).reply.text).toBe('Yes.');
});

test('content in parts is read, and reasoning that only the total shows is counted', async () => {
  const content = [
    { type: 'thinking', thinking: [] },
    { type: 'text', text: 'Yes.' },
  ];
  const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 50 };
  const { send } = await endpointOver('chat', () => answer(200, { choices: [{ message: { content } }], usage }));
  expect(await send()).toMatchObject({ reply: { text: 'Yes.' }, usage: { outputTokens: 40 } });
});

describe.each(MODEL_APIS)('over %s', (api) => {
  const endpointWith = (reply, more) => endpointOver(api, () => reply, more);

  test('a reply goes back whole, with broken arguments and ids mended', async () => {
    const calls = [
      { id: 'same', name: 'read', arguments: '{"path": ' },
      { ...call('read'), id: 'same' },
      { ...call('read'), id: '' },
    ];
    const { send, requests } = await endpointWith({ calls });

    const { reply } = await send();
    await send([...OPENING, reply]);

    expect(new Set(reply.calls.map(({ id }) => id).filter(Boolean)).size).toBe(3);
    expect(reply.calls.map(({ problem }) => problem)).toEqual([
      expect.stringContaining('not a JSON object'),
      undefined,
      undefined,
    ]);
    const sent = JSON.stringify(requests[1].body);
    for (const kept of ['thought-1', ...reply.calls.map(({ id }) => id)]) expect(sent).toContain(kept);
    expect(sent).not.toMatch(/path|temperature|max_|tool_choice/);
  });

  test('a call that was cut off is not to be run', async () => {
    const { send } = await endpointWith({ calls: [call('delete', { path: 'a' })], cutOff: true });
    expect((await send()).reply.calls[0].problem).toContain('cut off');
  });

  test('missing usage is estimated', async () => {
    const { send } = await endpointWith({ text: 'x'.repeat(400), usage: null });
    expect((await send()).usage).toEqual({ modelCalls: 1, inputTokens: 6, cachedTokens: 0, outputTokens: 102 });
  });

  test("another model's replies go as plain messages, in well-formed text", async () => {
    const { send, requests } = await endpointWith({ text: 'Yes.' });
    const calls = [{ id: 'one', name: 'read', arguments: '{}' }];
    const foreign = { role: 'assistant', text: 'Reading.', calls, raw: { from: 'other', items: ['its own'] } };

    await send([...OPENING, foreign, { role: 'tool', callId: 'one', text: 'Cut 🎉'.slice(0, -1) }]);

    expect(requests[0].results).toEqual(['Cut \ufffd']);
    expect(requests[0].messages[2]).toMatchObject({
      content: 'Reading.',
      ...(api === 'responses' && { type: 'message' }),
    });
    expect(JSON.stringify(requests[0].body)).not.toContain('its own');
  });

  const cutBody = (response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).write('{"cho', () => response.destroy());

  test.each([
    ['a 429 with no delay', { status: 429 }, undefined],
    ['a 429 with a delay in seconds', { status: 429, headers: { 'retry-after': '7' } }, 7000],
    ['a 429 with both delays', { status: 429, headers: { 'retry-after': '7', 'retry-after-ms': '250' } }, 250],
    ['a 429 with a date gone by', { status: 429, headers: { 'retry-after': 'Wed, 01 Jan 2020 00:00:00 GMT' } }, 1],
    ['a 429 that speaks of tokens', { status: 429, error: { message: 'Too many tokens, please wait.' } }, undefined],
    ["a gateway's page", { raw: (response) => response.writeHead(502).end('<html>') }, undefined],
    ['a 200 with a passing error', answer(200, { error: { message: 'Sorry.', code: 'server_error' } }), undefined],
    [
      'a reply that broke off',
      answer(200, { status: 'failed', output: [], choices: [{ message: {}, finish_reason: 'error' }] }),
      undefined,
    ],
    ['a 503', { status: 503 }, undefined],
    ['a cut body', { raw: cutBody }, undefined],
    [
      'a body with no reply in it',
      { raw: (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{}') },
      undefined,
    ],
  ])('%s is left for Temporal to retry', async (_, reply, nextRetryDelay) => {
    const { send, requests } = await endpointWith(reply);
    await expect(send()).rejects.toMatchObject({ nonRetryable: false, nextRetryDelay });
    expect(requests).toHaveLength(1);
  });

  test('a stall after the headers ends at the time limit', async () => {
    const { send } = await endpointWith(
      { raw: (response) => response.writeHead(200).flushHeaders() },
      { FIELDWORK_MODEL_TIMEOUT: '0.3' },
    );
    await expect(send()).rejects.toMatchObject({
      nonRetryable: false,
      message: expect.stringContaining('FIELDWORK_MODEL_TIMEOUT'),
    });
  });

  test.each([
    ['spent quota', { status: 429, error: { message: 'No more.', code: 'insufficient_quota' } }, /quota is spent/],
    ['a wrong key', { status: 401, error: { message: 'Bad key test-key.' } }, /Bad key \*\*\*\. Check OPENAI_API_KEY/],
    [
      'a full context',
      { status: 400, error: { message: 'Long.', code: 'context_length_exceeded' } },
      /context is full/,
    ],
    [
      'a request over the allowance',
      { status: 429, error: { message: 'Request too large for m.' } },
      /context is full/,
    ],
    ['a 413', { status: 413 }, /context is full/],
    ['a method that is not implemented', { status: 501 }, /501/],
    ['an error in a list', answer(400, [{ error: { message: 'No such tool' } }]), /400 No such tool\.$/],
    [
      'an error at the top',
      answer(400, { message: 'Over the maximum context length' }),
      /length\. The context is full/,
    ],
    ["a gateway's 200 with a 402 in it", answer(200, { error: { message: 'Pay.', code: 402 } }), /Add credit/],
    [
      'a 200 that rejects the prompt',
      answer(200, { error: { message: 'No.', code: 'invalid_prompt' } }),
      /failed: No\./,
    ],
    [
      'a filtered reply',
      answer(200, {
        output: [],
        incomplete_details: { reason: 'content_filter' },
        choices: [{ message: {}, finish_reason: 'content_filter' }],
      }),
      /content filter/,
    ],
    ['a refusal', { refusal: 'I will not.' }, /refused: I will not/],
  ])('%s is final, and says why', async (_, reply, message) => {
    const { send } = await endpointWith(reply);
    await expect(send()).rejects.toMatchObject({ nonRetryable: true, message: expect.stringMatching(message) });
  });
});
