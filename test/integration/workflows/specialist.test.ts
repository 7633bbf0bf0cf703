import { expect, test } from 'vitest';
import { call } from '../../support/endpoint.js';
import { agreeable, isReader } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

/** The warehouse alone: a small change, with one specialist and the review. */
function small(settings) {
  const file = makeVisits(settings);
  editWorkspace(file, ({ repos }) => repos.shift());
  return file;
}

test.each([
  ['repeats itself', [call('search', { text: 'visit' })], 4],
  ['only talks', { text: 'I would add the column.' }, 3],
])('a specialist that %s is stopped, and its sites are left open', async (_, reply, calls) => {
  const service = await serve(small(), { script: (request) => (isReader(request) ? agreeable(request) : reply) });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({ status: 'needs-attention', usageBySpecialist: { population: { modelCalls: calls } } });
  expect(result.sites.find(({ outcome }) => outcome === 'open').reason).toContain('kept repeating itself');
});

test('no call starts once the tokens are spent', async () => {
  const service = await serve(small({ budget: { tokens: 200 } }), {
    script: ({ turn }) => [call('search', { text: `turn ${turn}` })],
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({ status: 'needs-attention', usage: { modelCalls: 2 }, review: { outcome: 'not-run' } });
});
