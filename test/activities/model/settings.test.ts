import { describe, expect, it, onTestFinished } from 'vitest';
import { complete } from '../../../activities/model/call/complete.js';
import { chooseModel } from '../../../activities/model/settings.js';
import { addUsage, NO_USAGE, usageSince } from '../../../contracts/result.js';
import { MODEL_APIS, readSettings } from '../../../contracts/settings.js';
import { startEndpoint } from '../../support/endpoint.js';

const CHOICES = {
  FIELDWORK_MODEL: 'large',
  FIELDWORK_MODEL_EFFORT: 'medium',
  FIELDWORK_MODEL_BY_SPECIALIST: 'documentation=acme/small:8b, population=mid, population:kafka=large,',
  FIELDWORK_MODEL_EFFORT_BY_SPECIALIST: 'review=high,documentation=default',
  FIELDWORK_MODEL_PRICES: 'large=2/.5/10,acme/small:8b=0/0/0',
};

it.each([
  ['schema', 'large', 'medium'],
  ['constructor', 'large', 'medium'],
  ['review', 'large', 'high'],
  ['population:rest', 'mid', 'medium'],
  ['population:kafka', 'large', 'medium'],
])('%s calls %s with the effort %s', (owner, name, effort) => {
  expect(chooseModel(readSettings(CHOICES).model, owner)).toMatchObject({ name, effort });
});

it.each([
  [{ FIELDWORK_MODEL_EFFORT: 'hard' }, /FIELDWORK_MODEL_EFFORT: .*"high"/],
  [{ FIELDWORK_MODEL_EFFORT_BY_SPECIALIST: 'review=hard' }, /SPECIALIST\.review: .*"high"/],
  [{ FIELDWORK_MODEL_BY_SPECIALIST: 'small' }, /write it as review=MODEL/],
  [{ FIELDWORK_MODEL_BY_SPECIALIST: 'review=a,review=b' }, /twice/],
  [{ FIELDWORK_MODEL_PRICES: 'large=2/10' }, /PRICES\.large: write INPUT\/CACHED\/OUTPUT/],
  [{ FIELDWORK_MODEL: '' }, /FIELDWORK_MODEL is not/],
])('refuses %j', (variables, message) => {
  expect(() => readSettings({ ...CHOICES, ...variables })).toThrow(message);
});

describe.each(MODEL_APIS)('over %s', (api) => {
  async function callAs(owner, reply = { text: 'Yes.', usage: [1040, 100] }) {
    const endpoint = await startEndpoint(() => reply);
    onTestFinished(endpoint.stop);
    const model = chooseModel(readSettings({ ...endpoint.env, ...CHOICES, FIELDWORK_MODEL_API: api }).model, owner);
    const messages = [{ role: 'user', text: 'Go.' }];
    const { usage } = await complete({
      model,
      messages,
      tools: [],
      cacheKey: 'k',
      signal: new AbortController().signal,
    });
    return { usage, body: endpoint.requests[0].body };
  }

  it('the effort is sent, unless it is left to the provider', async () => {
    const sent = {
      chat: { reasoning_effort: 'high' },
      responses: { reasoning: { effort: 'high' } },
      anthropic: { output_config: { effort: 'high' } },
    };
    expect((await callAs('review')).body).toMatchObject({ model: 'large', ...sent[api] });
    const { body } = await callAs('documentation');
    expect(body.model).toBe('acme/small:8b');
    expect(JSON.stringify(body)).not.toContain('effort');
  });

  it('cached input is charged at its own price, and a model with no price has no cost', async () => {
    const dollars = (1000 * 2 + 40 * 0.5 + 100 * 10) / 1e6;
    expect((await callAs('schema')).usage).toMatchObject({ cachedTokens: 40, pricedCalls: 1, dollars });
    expect((await callAs('documentation')).usage).toMatchObject({ pricedCalls: 1, dollars: 0 });
    expect((await callAs('population')).usage).not.toHaveProperty('dollars');
  });

  it('a refusal is paid for', async () => {
    await expect(callAs('schema', { refusal: 'No.' })).rejects.toMatchObject({ details: [{ pricedCalls: 1 }] });
  });
});

it('sums money over the calls that had a price', () => {
  const unpriced = { ...NO_USAGE, modelCalls: 1 };
  const priced = (dollars) => ({ ...unpriced, pricedCalls: 1, dollars });
  const total = [priced(0.1), unpriced, priced(0.2)].reduce(addUsage);
  expect(total).toMatchObject({ modelCalls: 3, pricedCalls: 2, dollars: 0.3 });
  expect(usageSince(priced(0.1), total)).toMatchObject({ modelCalls: 2, pricedCalls: 1, dollars: 0.2 });
  expect(addUsage(NO_USAGE, unpriced)).toStrictEqual(unpriced);
});
