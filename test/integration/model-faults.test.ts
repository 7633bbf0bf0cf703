import { describe, expect, test } from 'vitest';
import { MODEL_APIS } from '../../contracts/settings.js';
import { call } from '../support/endpoint.js';
import { agreeable, finish, isReader, report } from '../support/scripts.js';
import { editWorkspace, eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const MODEL = 'warehouse/models/fct_visits.sql';
const FULL = { status: 400, error: { message: 'The prompt is too long.', code: 'context_length_exceeded' } };

/** A change with one specialist and the review. */
function serveSmall(api, script, env) {
  const file = makeVisits();
  editWorkspace(file, ({ repos }) => repos.shift());
  return serve(file, { script, env: { FIELDWORK_MODEL_API: api, ...env } });
}

test('a specialist whose thinking Claude no longer takes starts again, and the key stays out of the history', async () => {
  const key = 'a-key-for-claude-alone';
  const stale = 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.';
  const replies = [
    { status: 529, error: { type: 'overloaded_error', message: `No luck with ${key}.` } },
    [call('search', { text: 'visit' })],
    { status: 400, error: { type: 'invalid_request_error', message: stale } },
  ];
  const script = (request) => replies.shift() ?? agreeable(request);
  const service = await serveSmall('anthropic', script, { ANTHROPIC_API_KEY: key });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.status).toBe('succeeded');
  const fresh = service.requests[3];
  expect(fresh).toMatchObject({ turn: 0, headers: { authorization: `Bearer ${key}` } });
  expect(fresh.told).toEqual([expect.stringContaining('no longer takes your earlier replies')]);
  const { workflow } = service.fieldwork.temporal;
  const histories = [];
  for await (const { history } of workflow.list().intoHistories()) histories.push(JSON.stringify(history));
  expect(histories.join()).toContain('No luck with ***');
  expect(histories.join()).not.toContain(key);
});

describe.each(MODEL_APIS)('over %s', (api) => {
  test('passing faults are retried, and broken replies are answered, in a run that succeeds', async () => {
    const json = { 'content-type': 'application/json' };
    // Each fault has a turn of its own, so that none waits out the pauses of those before it.
    const turns = [
      [{ status: 429 }, [{ id: '', name: 'read', arguments: '{"path": ' }]],
      [{ status: 429, headers: { 'retry-after-ms': '10' } }, [call('read', { path: 7 }), call('shell')]],
      [{ status: 503 }, { calls: [call('delete', { path: MODEL })], cutOff: true }],
      [{ raw: () => {} }, { text: 'I would add it.', usage: null }],
      [
        { raw: (response) => response.writeHead(200, json).write('{"', () => response.destroy()) },
        [call('search', { text: 'a\0b' }), call('search', { text: 'a'.repeat(200_000) })],
      ],
    ];
    const replies = turns.flat();
    const service = await serveSmall(api, (request) => replies.shift() ?? agreeable(request), {
      FIELDWORK_MODEL_TIMEOUT: '3',
    });

    const result = await service.run(ADD_CAMPAIGN);

    expect(result).toMatchObject({ status: 'succeeded', usage: { modelCalls: turns.length + 2 } });
    expect(service.show(result, MODEL)).toContain('campaign');
    const { text } = service.requests.findLast((request) => !isReader(request));
    const answers = [
      'not a JSON object',
      'expected string',
      'no tool "shell"',
      'cut off',
      'Plain text',
      'NUL',
      'Too big',
    ];
    expect(answers.filter((answer) => !text.includes(answer))).toEqual([]);
  });

  test('each final fault stops the run at once with its cause, and resume keeps what was done', async () => {
    const finals = [
      [
        { status: 429, error: { message: 'No more.', code: 'insufficient_quota', type: 'billing_error' } },
        'quota is spent',
      ],
      [{ status: 401 }, `Check ${api === 'anthropic' ? 'ANTHROPIC' : 'OPENAI'}_API_KEY`],
      [FULL, 'context is full'],
      [{ refusal: 'I will not.' }, 'refused: I will not.'],
    ];
    const faults = finals.map(([fault]) => fault);
    const service = await serveSmall(api, (request) => (isReader(request) && faults.shift()) || agreeable(request));
    const runId = await service.start(ADD_CAMPAIGN);

    for (const [index, [, cause]] of finals.entries()) {
      const failed = await service.wait(runId);
      expect(failed).toMatchObject({ status: 'failed', repos: [], summary: expect.stringContaining(cause) });
      expect(service.requests).toHaveLength(index + 2);
      await service.fieldwork.resume(runId);
    }

    // The editor, the refusal and the review.
    expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', usage: { modelCalls: 3 } });
  });

  test('a context that fills up is begun again, with the edits and what people said', async () => {
    const edit = call('replace', { path: MODEL, old: '    campaign,', new: '    trim(campaign) AS campaign,' });
    const finding = { path: MODEL, line: 1, message: 'Look again.' };
    const service = await serveSmall(api, async (request) => {
      if (isReader(request)) return [report('One thing.', [finding])];
      if (request.text.includes('There is more for you') || request.results.length) return FULL;
      if (request.brief.includes('Look again.')) {
        return [call('replace', { path: MODEL, old: 'trim(', new: 'lower(' }), finish(request, () => true)];
      }
      if (request.brief.includes('+    trim(campaign)')) return [finish(request)];
      await service.fieldwork.tell(await started, { text: 'Keep it short.' });
      return [edit];
    });
    const started = service.start(ADD_CAMPAIGN);

    const result = await service.wait(await started);

    expect(result.status).toBe('succeeded');
    expect(service.show(result, MODEL)).toContain('lower(campaign) AS campaign');
    const last = service.requests.at(-1);
    expect(last.text).toContain('# Request');
    expect(last.told).toEqual([
      expect.stringContaining('context filled up'),
      expect.stringContaining('Keep it short.'),
    ]);
  });

  test('a specialist that goes round in a circle is stopped', async () => {
    const service = await serveSmall(api, (request) =>
      isReader(request) ? agreeable(request) : [call('search', { text: request.turn % 2 ? 'visit' : 'locale' })],
    );

    const result = await service.run(ADD_CAMPAIGN);

    expect(result).toMatchObject({ status: 'needs-attention', usageBySpecialist: { population: { modelCalls: 5 } } });
  });

  test('specialists side by side pass the budget by no more than one call each', async () => {
    const [budget, cost] = [1000, 110];
    const owners = { schema: ['proto/**'], storage: ['tables/**'] };
    const file = makeVisits({ budget: { tokens: budget }, tracker: { owners }, warehouse: { owners } });
    const service = await serve(file, {
      env: { FIELDWORK_MODEL_API: api },
      async script({ turn }) {
        await eventually(() => service.requests.length >= 2);
        return [call('search', { text: `turn ${turn}` })];
      },
    });

    const result = await service.run(ADD_CAMPAIGN);

    expect(result.status).toBe('needs-attention');
    expect(new Set(service.requests.map(({ specialist }) => specialist))).toEqual(new Set(['schema', 'storage']));
    expect(result.usage.inputTokens + result.usage.outputTokens).toBe(service.requests.length * cost);
    expect(service.requests.length * cost).toBeGreaterThanOrEqual(budget);
    expect((service.requests.length - 2) * cost).toBeLessThan(budget);
  });
});
