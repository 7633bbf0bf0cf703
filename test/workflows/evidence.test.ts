import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, git } from '../support/repos.js';
import { agreeable } from '../support/scripts.js';
import { editWorkspace, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const SINK = { tracker: { 'src/sink.py': 'WANTED = ["visit_id", "referrer", "locale", "page_count"]\n' } };
const inSink = ({ sites }) => sites.filter(({ path }) => path === 'src/sink.py');

test('with no model a candidate is open and undrafted, until a proof passes', async () => {
  const file = makeVisits({ files: SINK });
  const service = await serve(file);

  const doubted = await service.run(ADD_CAMPAIGN);
  expect(doubted.status).toBe('needs-attention');
  expect(inSink(doubted)).toMatchObject([{ outcome: 'open', basis: 'hint' }]);
  expect(service.changed(doubted)).not.toContain('tracker/src/sink.py');
  expect(doubted.sites.filter(({ basis }) => !basis)).toEqual([]);

  editWorkspace(file, (workspace) => {
    workspace.proof = 'grep -q medium "$FIELDWORK_REPOS/warehouse/models/fct_visits.sql"';
  });
  const proved = await service.run({ ...ADD_CAMPAIGN, fields: [{ name: 'medium', type: 'string' }] });
  expect(proved).toMatchObject({ status: 'succeeded', proof: 'passed' });
  expect(inSink(proved)).toMatchObject([{ outcome: 'skipped', basis: 'hint' }]);
});

test("a specialist's account of a candidate is a judgement", async () => {
  const service = await serve(makeVisits({ files: SINK }), { script: agreeable });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.status).toBe('succeeded');
  expect(inSink(result)).toMatchObject([{ outcome: 'skipped', basis: 'judgement' }]);
});

test('a report lists its candidates, and needs attention only for what it could not read', async () => {
  const service = await serve(makeVisits({ files: SINK }));
  const request = { template: 'impact-report', entity: 'visits', field: 'referrer' };

  const listed = await service.run(request);
  expect(listed.status).toBe('succeeded');
  expect(inSink(listed)).toMatchObject([{ outcome: 'open', basis: 'hint' }]);

  commit(join(service.folder, 'warehouse'), {
    'old.sql': Buffer.from('\ufeffselect referrer from fct_visits', 'utf16le'),
    'old.ps1': Buffer.from('\ufeff$visit.referrer', 'utf16le'),
  });
  const cut = await service.run(request);
  expect(cut).toMatchObject({ status: 'needs-attention', summary: expect.stringContaining('old.ps1') });
  expect(cut.impact).toContainEqual(expect.objectContaining({ path: 'old.sql', breaks: true }));
});

test('a report on a branch says what it did not read or check', async () => {
  const service = await serve(makeVisits());
  const dir = join(service.folder, 'tracker');
  git(dir, 'switch', '-qc', 'notes');
  commit(dir, { 'notes.txt': 'Hello.\n' });
  git(dir, 'switch', '-q', 'main');

  for (const [template, status, words] of [
    ['review-branch', 'succeeded', '1 changed file lies outside the flow'],
    ['validate-branch', 'needs-attention', 'was not validated in tracker'],
  ]) {
    const result = await service.run({ template, branch: 'notes' });
    expect(result).toMatchObject({ status, summary: expect.stringContaining(words) });
  }
});
