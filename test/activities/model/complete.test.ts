import { describe, expect, test } from 'vitest';
import { MODEL_APIS } from '../../../contracts/settings.js';
import { call } from '../../support/endpoint.js';
import { answer, answerCalls, endpointOver, OPENING } from './fixture.js';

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
    await send([...OPENING, reply, ...answerCalls(reply)]);

    expect(new Set(reply.calls.map(({ id }) => id).filter(Boolean)).size).toBe(3);
    expect(reply.calls.map(({ problem }) => problem)).toEqual([
      expect.stringContaining('not a JSON object'),
      undefined,
      undefined,
    ]);
    const sent = JSON.stringify(requests[1].body);
    for (const kept of ['thought-1', ...reply.calls.map(({ id }) => id)]) expect(sent).toContain(kept);
    expect(sent).not.toMatch(
      api === 'anthropic' ? /path|temperature|tool_choice/ : /path|temperature|max_|tool_choice/,
    );
  });

  test('a call that was cut off is not to be run', async () => {
    const { send } = await endpointWith({ calls: [call('delete', { path: 'a' })], cutOff: true });
    expect((await send()).reply.calls[0].problem).toContain('cut off');
  });

  test('usage that comes as strings is counted as numbers', async () => {
    const usage = {
      ...{ prompt_tokens: '100', completion_tokens: '10', prompt_tokens_details: { cached_tokens: '40' } },
      ...{ input_tokens: api === 'anthropic' ? '60' : '100', output_tokens: '10', cache_read_input_tokens: '40' },
      input_tokens_details: { cached_tokens: '40' },
    };
    const { send } = await endpointWith(answer(200, { choices: [{ message: {} }], output: [], content: [], usage }));
    expect((await send()).usage).toEqual({ modelCalls: 1, inputTokens: 100, cachedTokens: 40, outputTokens: 10 });
  });

  test.each(MODEL_APIS.filter((other) => other !== api))('a transcript that began over %s goes on', async (other) => {
    const first = await endpointOver(other, () => [{ ...call('read'), id: 'functions.read:0' }]);
    const { reply } = await first.send();
    const { send, requests } = await endpointWith({ text: 'Yes.' });

    await send([...OPENING, reply, ...answerCalls(reply)]);

    expect(requests[0].results).toEqual(['Done.']);
    expect(JSON.stringify(requests[0].body)).not.toContain('thought-1');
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
    ['a 529', { status: 529, error: { type: 'overloaded_error', message: 'Overloaded' } }, undefined],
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
    [
      'spent quota',
      {
        status: 429,
        error: {
          message: 'No more.',
          code: 'insufficient_quota',
          details: { error_code: 'enforced_spend_limit_reached' },
        },
      },
      /quota is spent/,
    ],
    [
      'a wrong key',
      { status: 401, error: { message: 'Bad key test-key.' } },
      api === 'anthropic' ? /Bad key \*\*\*\..* Check ANTHROPIC_API_KEY/ : /Bad key \*\*\*\. Check OPENAI_API_KEY/,
    ],
    [
      'a full context',
      {
        status: 400,
        error:
          api === 'anthropic'
            ? { message: 'prompt is too long: 210000 tokens > 200000 maximum' }
            : { message: 'Long.', code: 'context_length_exceeded' },
      },
      /context is full/,
    ],
    [
      'a request over the allowance',
      { status: 429, error: { message: 'Request too large for m.' } },
      /context is full/,
    ],
    ['a 413', { status: 413 }, /context is full/],
    ['a method that is not implemented', { status: 501 }, /501/],
    [
      'an error in a list',
      answer(400, [{ error: { message: 'No such tool' } }]),
      api === 'anthropic' ? /No such tool/ : /400 No such tool\.$/,
    ],
    [
      'an error at the top',
      answer(400, { message: 'Over the maximum context length' }),
      /length.*\. The context is full/,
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
        content: [],
        stop_reason: 'refusal',
        stop_details: { explanation: 'The content filter stopped it.' },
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
