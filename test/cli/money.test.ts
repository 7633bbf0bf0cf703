import { expect, it, onTestFinished, vi } from 'vitest';
import { examineModels } from '../../cli/doctor/models.js';
import { measure } from '../../cli/eval/measure.js';
import { printEvaluation } from '../../cli/eval/report.js';
import { formatMoney } from '../../cli/terminal/money.js';
import { NO_USAGE } from '../../contracts/result.js';
import { readSettings } from '../../contracts/settings.js';
import { call, startEndpoint } from '../support/endpoint.js';

const spend = (dollars, pricedCalls = 2) => ({ ...NO_USAGE, modelCalls: 2, pricedCalls, dollars });

it.each([
  [NO_USAGE, undefined],
  [spend(0), '$0.00'],
  [spend(0.00312), '$0.0031'],
  [spend(1234.567), '$1,234.57'],
  [spend(2, 1), 'at least $2.00'],
])('writes %j as %s', (usage, text) => expect(formatMoney(usage)).toBe(text));

it('gives an evaluation a column of money only where there are prices', () => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const show = (...usages) => {
    write.mockClear();
    const own = {
      name: 'a',
      status: 'succeeded',
      verdict: 'none',
      evidence: [],
      seconds: 1,
      pairs: [],
      ...measure([], undefined),
    };
    printEvaluation({ model: 'm', checks: false, cases: usages.map((usage) => ({ ...own, usage })) }, false);
    return write.mock.calls.join('');
  };
  expect(show(spend(1), spend(0.5))).toMatch(/TOKENS +COST +TIME[\s\S]*\nall .* \$1\.50 +2s/);
  expect(show(NO_USAGE)).toMatch(/TOKENS +TIME/);
});

it("has the doctor try each specialist's model, and point out a wrong name and a missing price", async () => {
  const endpoint = await startEndpoint(({ body }) => (body.model === 'gone' ? { status: 404 } : [call('ready')]));
  onTestFinished(endpoint.stop);
  const { model } = readSettings({
    ...endpoint.env,
    FIELDWORK_MODEL_BY_SPECIALIST: 'review=careful,testing=gone,reveiw=careful',
    FIELDWORK_MODEL_PRICES: 'scripted=1/1/1',
  });
  expect(await Promise.all(examineModels(model))).toMatchObject([
    { subject: 'model', outcome: 'ok' },
    { subject: 'model review', outcome: 'note', detail: expect.stringContaining('no price') },
    { subject: 'model testing', outcome: 'fault' },
    { subject: 'model reveiw', outcome: 'note', mend: expect.stringContaining('"review"') },
  ]);
});
