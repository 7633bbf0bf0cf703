import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readTemplates } from '../../../activities/workspace/index.js';
import { readRequests } from '../../../cli/requests/index.js';
import { BadInput } from '../../../contracts/bad-input.js';
import { parseRequest } from '../../../contracts/request.js';
import { TEMPLATES } from '../../../workflows/templates/index.js';
import { SENTENCES } from './sentences.js';

const retention = {
  name: 'set-retention',
  summary: 'Sets how long rows are kept.',
  goal: 'Keep rows for that long.',
  alreadyThere: { rule: 'marked', meaning: 'It is set.' },
  keywords: ['retention', 'expire'],
  inputs: {
    entity: { kind: 'entity', ask: 'Which table?' },
    days: { kind: 'text', ask: 'For how many days?' },
    tier: { kind: 'choice', choices: ['hot', 'cold'], optional: true, ask: 'Which tier?' },
    steward: { kind: 'name', optional: true, ask: 'Who looks after it?' },
  },
  stages: [{ name: 'storage', specialists: ['storage'] }],
  owner: 'storage',
};
const templates = await readTemplates(undefined, [...TEMPLATES, retention]);
const read = async (sentence, ask) => (await readRequests(sentence, templates, ask)).requests[0];

describe.each(templates)('sentences for $name', ({ name, inputs }) => {
  it('has sentences in sentences.ts', () => expect(SENTENCES).toHaveProperty(name));

  it.each(SENTENCES[name] ?? [])('%s', async (sentence, meant) => {
    expect(await read(sentence)).toEqual(parseRequest(inputs, { template: name, ...meant }, 'the table'));
  });
});

it.each([
  ['add tip to orders for ticket DATA-12', { ticket: 'DATA-12', entity: ['orders'], fields: [{ name: 'tip' }] }],
  ['deprecate tip in orders because it is unused (ticket #34)', { ticket: '#34', reason: 'it is unused' }],
  ['add fare to tickets', { entity: ['tickets'] }],
  ['add tip to orders ticket=abc', { ticket: 'abc' }],
  ['add ticket int64 to orders', { fields: [{ name: 'ticket', type: 'int64' }] }],
  ['add tip described as "see ticket 7" to orders', { fields: [{ description: 'see ticket 7' }] }],
])('tells a ticket from other words in: %s', async (sentence, meant) => {
  const request = await read(sentence);
  expect(request).toMatchObject(meant);
  expect(request.ticket).toBe(meant.ticket);
});

describe('an ambiguous sentence', () => {
  it.each([
    ['add description to products', ['field-onboarding', 'document-columns'], { fields: [{ name: 'description' }] }],
    [
      'add value decimal to orders',
      ['field-onboarding', 'add-enum-value'],
      { fields: [{ name: 'value', type: 'decimal' }] },
    ],
    ['add tests to orders', ['field-onboarding', 'add-tests'], { entity: ['orders'] }],
    ['add retention to orders', ['field-onboarding', 'set-retention'], { entity: ['orders'] }],
    ['add not null tests to orders', ['field-onboarding', 'add-tests'], { fields: [{ name: 'tests' }] }],
    ['document orders', ['entity', 'columns'], { entity: ['orders'] }],
    ['write tests for page_count', ['entity', 'columns'], { entity: ['page_count'] }],
    ['coupon_code in orders', templates.map(({ name }) => name), { fields: [{ name: 'coupon_code' }] }],
  ])('gets a question: %s', async (sentence, choices, firstChoiceGives) => {
    const asked = [];
    const request = await read(sentence, async (question) => {
      asked.push(question.choices);
      return question.choices[0];
    });
    expect(asked).toEqual([choices]);
    expect(request).toMatchObject(firstChoiceGives);
    await expect(read(sentence)).rejects.toThrow(`The choices are: ${choices.join(', ')}.`);
  });

  it('suggests the keyword that was misspelt', async () => {
    await expect(read('renmae a to b in orders')).rejects.toThrow('Did you mean "rename"?');
  });

  it('refuses an answer that is not among the choices', async () => {
    await expect(read('document orders', async () => 'both')).rejects.toThrow('"both" is not among the choices');
  });
});

describe('words that are not understood', () => {
  it.each([
    ["don't add coupon_code to orders", "don't"],
    ['add coupon code to orders', 'coupon code'],
    ['add coupon_code strng to orders', 'strng'],
    ['add unit price to orders', 'unit price'],
    ['can you say if ip in visits is pii?', 'if'],
    ['remove soft delete from orders', 'soft delete'],
    ['add coupon_code to orders but not refunds', 'but not'],
    ['add coupon_code to orders tomorrow', 'tomorrow'],
    ['add coupon_code to orders and backfill', 'backfill'],
    ['add coupon_code to orders, refunds', 'refunds'],
    ['add tip to orders and fee to refunds', 'to refunds'],
    ['add coupon_code to orders like', 'like'],
    ['add tip int to orders as a string', 'as a string'],
    ['add tip int default soon to orders', 'default soon'],
    ['add a timestamp column to orders', 'timestamp'],
    ['remove tip and tax from orders', 'tax'],
    ['add coupon_code to orders lik=discount_code', 'lik=discount_code'],
    ['add coupon_code to orders; rm -rf $HOME', '$'],
  ])('are named: %s', async (sentence, words) => {
    const error = await read(sentence).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(BadInput);
    expect(/Not understood: (.*) The rest/.exec(error.message)?.[1]).toContain(words);
  });

  it('can be put another way', async () => {
    const request = await read('add coupon code to orders', async () => 'add coupon_code to orders');
    expect(request.fields).toMatchObject([{ name: 'coupon_code' }]);
  });

  it('are left out only when a person says so', async () => {
    const request = await read('add coupon_code to orders tomorrow', async () => 'ignore');
    expect(request).toMatchObject({ entity: ['orders'], fields: [{ name: 'coupon_code' }] });
  });

  it('end in the request or in an error, wherever they stand', async () => {
    const sentences = Object.values(SENTENCES).flatMap((rows) => rows.map(([sentence]) => sentence.split(' ')));
    const property = fc.asyncProperty(fc.constantFrom(...sentences), fc.nat(), async (words, at) => {
      const outcome = await read(words.toSpliced(at % (words.length + 1), 0, 'zebra').join(' ')).catch(
        (error) => error,
      );
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(BadInput);
      else expect(JSON.stringify(outcome)).toContain('zebra');
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});
