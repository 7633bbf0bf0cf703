import { describe, expect, test } from 'vitest';
import { findRoute } from '../../../activities/model/openai-client.js';
import { ask } from '../../../activities/tools/ask.js';
import { check } from '../../../activities/tools/check.js';
import * as editing from '../../../activities/tools/editing.js';
import * as finishing from '../../../activities/tools/finish.js';
import { searchTools, useTool } from '../../../activities/tools/rare.js';
import * as reading from '../../../activities/tools/reading.js';
import { shell } from '../../../activities/tools/shell.js';
import { takeBack } from '../../../activities/tools/take-back.js';
import { toJsonSchema } from '../../../activities/tools/tool.js';
import { checkModel } from '../../../cli/doctor/machine.js';
import { addUsage, NO_USAGE } from '../../../contracts/result.js';
import { readSettings } from '../../../contracts/settings.js';
import { call } from '../../support/endpoint.js';
import { answer, answerCalls, endpointOver, OPENING } from './fixture.js';

const define = (tool) => ({ name: tool.name, description: tool.description, parameters: toJsonSchema(tool) });
const TOOLS = [ask, check, searchTools, useTool, shell, takeBack]
  .concat([editing, finishing, reading].flatMap(Object.values).filter((each) => each.schema))
  .map(define);

const NOTE = { role: 'user', text: 'Keep it short.' };
const yes = () => ({ text: 'Yes.' });
const foreignReply = (id) => ({
  role: 'assistant',
  text: '',
  calls: [{ id, name: 'read', arguments: '{}' }],
  raw: { from: 'other', items: [] },
});

describe('with no connection made', () => {
  const modelAt = (url) => readSettings({ FIELDWORK_MODEL: 'any', OPENAI_BASE_URL: url }).model;

  test.each([
    [undefined, 'responses'],
    ['https://api.openai.com/v1', 'responses'],
    ['https://eu.api.openai.com/v1', 'responses'],
    ['https://team.openai.azure.com/openai/v1/', 'responses'],
    ['https://team.services.ai.azure.com/openai/v1', 'responses'],
    ['https://team.openai.azure.com/openai/v1?api-version=preview', 'responses'],
    ['https://team.openai.azure.com/openai/responses?api-version=2025-04-01-preview', 'responses'],
    ['https://team.openai.azure.com/openai?api-version=2024-10-21', 'chat'],
    ['https://team.openai.azure.com/openai/deployments/prod?api-version=2025-04-01-preview', 'chat'],
    ['https://team.services.ai.azure.com/models?api-version=2025-05-01', 'chat'],
    ['https://api.groq.com/openai/v1', 'chat'],
    ['https://bedrock-runtime.us-west-2.amazonaws.com/openai/v1', 'chat'],
    ['https://openai.azure.com.example.org/openai/v1', 'chat'],
    ['https://api.anthropic.com/v1/', 'anthropic'],
    ['http://localhost:11434/v1', 'chat'],
  ])('the API for %s is %s', (url, api) => {
    expect(modelAt(url).api).toBe(api);
  });

  test("an Azure resource's bare address leads to its newer API", () => {
    expect(findRoute(modelAt('https://team.openai.azure.com/')).baseURL).toBe(
      'https://team.openai.azure.com/openai/v1',
    );
  });

  test('a deployment with no version is explained', () => {
    expect(() => findRoute(modelAt('https://team.openai.azure.com/openai/deployments/prod'))).toThrow('?api-version=');
  });

  test.each([
    [{ FIELDWORK_MODEL: 'claude-sonnet-5' }, { api: 'anthropic', apiKey: 'for-anthropic', baseUrl: undefined }],
    [
      { FIELDWORK_MODEL: 'gpt-5', ANTHROPIC_BASE_URL: 'junk' },
      { api: 'responses', apiKey: 'for-openai' },
    ],
    [{ OPENAI_BASE_URL: 'http://gateway.test/v1' }, { api: 'chat', apiKey: 'for-openai' }],
    [{ OPENAI_BASE_URL: 'https://api.anthropic.com/v1' }, { api: 'anthropic', apiKey: 'for-openai' }],
    [{ ANTHROPIC_API_KEY: '' }, { api: 'anthropic', apiKey: undefined }],
    [
      { OPENAI_BASE_URL: 'http://gateway.test/v1', FIELDWORK_MODEL_API: 'anthropic' },
      { apiKey: 'for-anthropic', baseUrl: undefined },
    ],
  ])('with %j, each key goes to its own address', (variables, model) => {
    const keys = { OPENAI_API_KEY: 'for-openai', ANTHROPIC_API_KEY: 'for-anthropic' };
    expect(readSettings({ FIELDWORK_MODEL: 'claude-opus-5', ...keys, ...variables }).model).toMatchObject(model);
  });

  test('a bad ANTHROPIC_BASE_URL is named', () => {
    expect(() => readSettings({ FIELDWORK_MODEL: 'claude-opus-5', ANTHROPIC_BASE_URL: 'junk' })).toThrow(
      'ANTHROPIC_BASE_URL',
    );
  });
});

describe('Azure', () => {
  const azureAt = (path, more) =>
    endpointOver(undefined, yes, (origin) => ({ OPENAI_BASE_URL: origin + path, ...more }));
  const PROD = '/openai/deployments/prod';

  test.each([
    [`${PROD}?api-version=2024-10-21`, `${PROD}/chat/completions`],
    [`${PROD}/chat/completions?api-version=2025-01-01-preview`, `${PROD}/chat/completions`],
    ['/?api-version=2024-10-21', '/openai/deployments/scripted/chat/completions'],
    ['/openai?api-version=2025-04-01-preview', '/openai/responses'],
    ['/openai/responses?api-version=2025-04-01-preview', '/openai/responses'],
    ['/models/chat/completions?api-version=2024-05-01-preview', '/models/chat/completions'],
  ])('%s is called at %s, with its version and the key in api-key', async (path, called) => {
    const { send, requests } = await azureAt(path);
    await send();
    const [{ url, headers }] = requests;
    expect([url.pathname, url.search]).toEqual([called, path.slice(path.indexOf('?'))]);
    expect([headers['api-key'], headers.authorization]).toEqual(['test-key', undefined]);
  });

  test.each([
    ['/openai/v1/?api-version=preview', 'test-key'],
    [`${PROD}?api-version=2024-10-21`, 'eyJhbGci.entra.token'],
  ])('%s gets %s as a bearer token', async (path, key) => {
    const { send, requests } = await azureAt(path, { OPENAI_API_KEY: key });
    await send();
    expect(requests[0].headers.authorization).toBe(`Bearer ${key}`);
  });

  test('over responses, the deployment is the model', async () => {
    const { send, requests } = await azureAt(`${PROD}?api-version=2025-04-01-preview`, {
      FIELDWORK_MODEL_API: 'responses',
    });
    await send();
    expect([requests[0].url.pathname, requests[0].body.model]).toEqual(['/openai/responses', 'prod']);
  });

  test("a specialist's own model is a deployment", async () => {
    const { send, requests } = await azureAt(`${PROD}?api-version=2024-10-21`, {
      FIELDWORK_MODEL_BY_SPECIALIST: 'review=careful',
    });
    await send(OPENING, [], 'review');
    expect(requests[0].url.pathname).toBe('/openai/deployments/careful/chat/completions');
  });
});

describe.each([
  ['anthropic', 'claude-sonnet-5'],
  ['chat', 'anthropic/claude-sonnet-5'],
])('Claude over %s', (api, name) => {
  test('the system prompt, the end, and the end of the turn before are marked for the cache', async () => {
    const { send, requests } = await endpointOver(api, () => [call('read'), call('search')], { FIELDWORK_MODEL: name });
    const messages = [...OPENING];
    for (const turn of [1, 2, 3]) {
      const { reply, usage } = await send(messages, TOOLS);
      expect(usage.cachedTokens).toBe(40);
      messages.push(reply, ...answerCalls(reply).map((result, at) => ({ ...result, text: `Result ${turn}.${at}` })));
    }
    const marked = (body) =>
      [...JSON.stringify(body).matchAll(/"([^"]*)","cache_control":\{"type":"ephemeral"/g)].map(([, text]) => text);
    expect(requests.map(({ body }) => marked(body))).toEqual([
      ['Be brief.', 'Go.'],
      ['Be brief.', 'Go.', 'Result 1.1'],
      ['Be brief.', 'Result 1.1', 'Result 2.1'],
    ]);
  });

  test.each([
    ['2/0.2/10/2.5', 500 * 2 + 40 * 0.2 + 500 * 2.5 + 100 * 10],
    ['2/0.2/10', 1000 * 2 + 40 * 0.2 + 100 * 10],
  ])('writes to the cache are counted, and priced at %s', async (price, millionths) => {
    const { send } = await endpointOver(api, () => ({ text: 'Yes.', usage: [1040, 100, 500] }), {
      FIELDWORK_MODEL: name,
      FIELDWORK_MODEL_PRICES: `${name}=${price}`,
    });
    const { usage } = await send();
    expect(usage).toMatchObject({ inputTokens: 1040, cachedTokens: 40, dollars: millionths / 1e6 });
    expect([NO_USAGE, usage, usage].reduce(addUsage).cacheWriteTokens).toBe(1000);
  });
});

test('no other model is sent a mark', async () => {
  const { send, requests } = await endpointOver('chat', yes);
  await send();
  expect(JSON.stringify(requests[0].body)).not.toContain('cache_control');
});

describe("Anthropic's API", () => {
  test('blocks go back whole and in order, and results and notes make one turn', async () => {
    const content = [
      { type: 'redacted_thinking', data: 'sealed' },
      { type: 'text', text: 'Reading.', citations: null },
      { type: 'tool_use', id: 'toolu_1', name: 'read', input: { path: 'a' }, caller: { type: 'direct' } },
    ];
    const { send, requests } = await endpointOver('anthropic', () => answer(200, { content, stop_reason: 'tool_use' }));
    const { reply } = await send();

    await send([...OPENING, reply, ...answerCalls(reply), NOTE]);

    expect(reply.calls).toEqual([{ id: 'toolu_1', name: 'read', arguments: '{"path":"a"}' }]);
    const [, replied, told] = requests[1].body.messages;
    expect(replied).toEqual({ role: 'assistant', content });
    expect(told.content.map(({ type }) => type)).toEqual(['tool_result', 'text']);
  });

  test.each([
    ['only thinking', { cutOff: true }],
    ['an empty text', { text: '\n' }],
    ['nothing', answer(200, { content: [], stop_reason: 'end_turn' })],
    ['unsigned thinking', answer(200, { content: [{ type: 'thinking', thinking: 'Hm', signature: '' }] })],
  ])('a reply with %s does not spoil the next turn', async (_, first) => {
    const { send } = await endpointOver('anthropic', ({ told }) => (told.includes(NOTE.text) ? yes() : first));
    const { reply } = await send();
    expect((await send([...OPENING, reply, NOTE])).reply.text).toBe('Yes.');
  });

  test('a call at the end of the context window is not to be run', async () => {
    const content = [{ type: 'tool_use', id: 'toolu_1', name: 'delete', input: {} }];
    const reply = answer(200, { content, stop_reason: 'model_context_window_exceeded' });
    const { send } = await endpointOver('anthropic', () => reply);
    expect((await send()).reply.calls[0].problem).toContain('cut off');
  });

  test('thinking that was signed with other tools calls for a new transcript', async () => {
    const { send } = await endpointOver('anthropic', yes);
    const { reply } = await send(OPENING, TOOLS);
    await expect(send([...OPENING, reply, NOTE], TOOLS.slice(1))).rejects.toMatchObject({ type: 'StaleReasoning' });
  });

  test.each([
    ['none', { thinking: { type: 'disabled' } }],
    ['minimal', { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }],
  ])('the effort %s is put in its terms', async (effort, sent) => {
    const { send, requests } = await endpointOver('anthropic', yes, { FIELDWORK_MODEL_EFFORT: effort });
    await send();
    expect(requests[0].body).toMatchObject(sent);
  });

  test.each(['/v1/', '/v1/messages'])('an address may end in %s', async (path) => {
    const { send, requests } = await endpointOver('anthropic', yes, (origin) => ({
      ANTHROPIC_BASE_URL: origin + path,
    }));
    await send();
    expect(requests[0].url.pathname).toBe('/v1/messages');
  });
});

describe.each(['chat', 'responses'])('OpenRouter over %s', (api) => {
  const failing = async (status, code, metadata) => {
    const error = { code, message: 'Provider returned error', metadata: { provider_name: 'Acme', ...metadata } };
    const { send } = await endpointOver(api, () => answer(status, { error }));
    return send().catch((fault) => fault);
  };

  test.each([
    ['JSON in a string', 400, '{\n "error": { "message": "No such tool" } }'],
    ['a list', 400, '[{"error":{"message":"No such tool"}}]'],
    ['an object', 400, { message: 'No such tool' }],
    ['plain text', 400, 'No such tool'],
    ['the body of a 200', 200, '{"error":"No such tool"}'],
  ])("the provider's cause is read from %s", async (_, status, raw) => {
    expect(await failing(status, 400, { raw })).toMatchObject({
      nonRetryable: true,
      message: expect.stringContaining('Provider returned error (Acme): No such tool.'),
    });
  });

  test.each([400, 200])('a full context behind a %i is known for one', async (status) => {
    const raw = '{"type":"error","error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}';
    expect(await failing(status, '400', { raw })).toMatchObject({ type: 'ContextFull' });
  });

  test.each([true, false])("a provider's spent quota is final if the key is the user's own: %s", async (isOwn) => {
    const raw = '{"error":{"message":"No more for test-key.","code":"insufficient_quota"}}';
    expect(await failing(429, 429, { raw, is_byok: isOwn })).toMatchObject({
      nonRetryable: isOwn,
      message: expect.stringContaining('No more for ***.'),
    });
  });

  test("moderation's reasons are given", async () => {
    expect((await failing(403, 403, { reasons: ['violence'] })).message).toContain('violence');
  });
});

describe('Gemini', () => {
  const gemini = (script) => endpointOver('chat', script, { FIELDWORK_MODEL: 'gemini-3-pro' });

  test('takes the schema of every tool', async () => {
    const { send, requests } = await gemini(yes);
    await send(OPENING, TOOLS);
    const { parameters } = requests[0].body.tools.find((tool) => tool.function.name === 'replace').function;
    expect(parameters.properties.edits.items.required).toEqual(['path', 'old', 'new']);
  });

  test('writes an open value as JSON, which the tool gets as the value and Gemini gets back as it wrote it', async () => {
    const calls = [
      call('use_tool', { name: '7', arguments: '{"args":["x"]}' }),
      call('finish', { decisions: [{ sample: '42' }, { sample: 'SAVE10' }, { sample: null }] }),
    ];
    const tools = [useTool, finishing.finishEditing].map(define);
    const { send, requests } = await gemini(() => calls);

    const { reply } = await send(OPENING, tools);
    await send([...OPENING, reply, ...answerCalls(reply)], tools);

    expect(reply.calls.map((each) => JSON.parse(each.arguments))).toEqual([
      { name: '7', arguments: { args: ['x'] } },
      { decisions: [{ sample: 42 }, { sample: 'SAVE10' }, { sample: null }] },
    ]);
    expect(requests[1].messages[2].tool_calls[0].function.arguments).toBe(JSON.stringify(calls[0].arguments));
  });

  test("takes another model's calls", async () => {
    const { send } = await gemini(yes);
    const reply = foreignReply('one');
    expect((await send([...OPENING, reply, ...answerCalls(reply)])).reply.text).toBe('Yes.');
  });
});

describe('Mistral', () => {
  const mistral = (script) => endpointOver('chat', script, { FIELDWORK_MODEL: 'devstral-medium' });

  test("gets no user's message after a tool's or another of the user's, and loses none", async () => {
    const { send, requests } = await mistral(() => [{ ...call('read'), id: 'aB3dE6gH9' }]);
    const { reply } = await send([...OPENING, NOTE]);

    await send([...OPENING, NOTE, reply, ...answerCalls(reply), NOTE, NOTE]);

    const { messages, text } = requests[1];
    expect(messages.map(({ role }) => role).join(' ')).toBe('system user assistant tool assistant user');
    expect(messages[3].tool_call_id).toBe('aB3dE6gH9');
    expect(text.split(NOTE.text)).toHaveLength(4);
  });

  test("takes a mended id, and another model's", async () => {
    const { send, requests } = await mistral(() => [{ ...call('read'), id: '' }]);
    const { reply } = await send();
    const other = foreignReply('toolu_01A09q90qw90lq917835lq9');

    await send([...OPENING, reply, ...answerCalls(reply), other, ...answerCalls(other)]);

    expect(new Set(requests[1].messages.flatMap((message) => message.tool_call_id ?? [])).size).toBe(2);
  });
});

test.each([
  ['anthropic', 'claude-sonnet-5'],
  ['chat', 'gemini-3-pro'],
])("doctor's call is taken over %s by %s", async (api, name) => {
  const { model } = await endpointOver(api, () => [call('ready')], { FIELDWORK_MODEL: name });
  expect(await checkModel(model)).toEqual({
    outcome: 'ok',
    detail: `${name} answers over the ${api} API, and calls tools.`,
  });
});
