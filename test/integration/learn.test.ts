import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { atTerminal, fieldwork, fieldworkJson, makeWorkspace } from '../cli/fixture.js';
import { agreeable } from '../support/scripts.js';
import { serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const NOTE = 'Trim every string that comes from the payload.';

test("a correction that a person accepts is in that specialist's next brief", async () => {
  const gates = [{ action: 'approve', entity: 'visits' }];
  const service = await serve(makeVisits({ gates }), { script: agreeable });
  const { folder, env } = service;
  async function runApproved(name, note) {
    const { runId } = await service.run({ ...ADD_CAMPAIGN, fields: [{ name, type: 'string' }] });
    if (note) await service.fieldwork.tell(runId, note);
    await service.fieldwork.approve(runId, { by: 'Ada' });
    return service.fieldwork.wait(runId);
  }
  const { runId } = await runApproved('campaign', { to: 'population', text: NOTE });

  const { json } = await fieldworkJson(folder, ['learn'], { env });
  expect(json).toMatchObject([{ kind: 'correction', specialists: ['population'], evidence: { runs: [runId] } }]);
  const refused = await fieldwork(folder, ['learn', '--accept', json[0].id, '0123456789'], { env });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('no proposal "0123456789"') });
  expect(existsSync(join(folder, 'fieldwork.d'))).toBe(false);
  expect(await fieldwork(folder, ['learn', '--accept', json[0].id], { env })).toMatchObject({ status: 0 });

  const before = service.requests.length;
  await runApproved('medium');
  const briefOf = (name) => service.requests.slice(before).find(({ specialist }) => specialist === name).system;
  expect(briefOf('population')).toContain(NOTE);
  expect(briefOf('schema')).not.toContain(NOTE);
  expect((await fieldwork(folder, ['learn'], { env })).stdout).toBe('There is nothing new to learn from 2 runs.\n');
});

test('at a terminal, Enter skips a proposal and only a choice accepts it', async () => {
  const folder = makeWorkspace({ gates: [{ action: 'approve', entity: 'parcels' }] });
  const { runId } = (await fieldworkJson(folder, ['run', 'request.json'])).json;
  await fieldwork(folder, ['reject', runId, '--by', 'Ada', '--reason', 'Depots get a table of their own.']);
  await fieldwork(folder, ['status', runId, '--wait']);

  atTerminal(folder, ['learn'], [['Add this', '\r']]);
  expect(existsSync(join(folder, 'fieldwork.d'))).toBe(false);
  const shown = atTerminal(folder, ['learn'], [['Add this', '\u001b[B\r']]);
  expect(JSON.stringify(shown)).toMatch(/Depots get a table of their own.*Accepted/);
  expect((await fieldworkJson(folder, ['learn'])).json).toEqual([]);
});
