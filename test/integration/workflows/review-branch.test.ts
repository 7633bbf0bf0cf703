import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { makeBranch, makeLibrary, stage } from '../../support/library.js';
import { makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { report } from '../../support/scripts.js';
import { serve } from '../../support/service.js';

async function serveLibrary(options) {
  const folder = scratch();
  const dw = makeLibrary(join(folder, 'dw'));
  makeRepo({ 'report.sql': 'select\n  branch\nfrom stg_loans\n' }, join(folder, 'bi'));
  makeBranch(dw, 'spread', stage('loan_id', 'branch', 'days', '{{ acme.spread() }}'));
  const repos = ['dw', 'bi'].map((name) => ({ name, url: name }));
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'library', repos }) });
  const service = await serve(join(folder, 'fieldwork.yaml'), options);
  return { ...service, review: (branch, more) => service.run({ template: 'review-branch', branch, ...more }) };
}

test('with no model, a branch succeeds only if nothing breaks or is unread', async () => {
  const { review } = await serveLibrary();
  expect(await review('fee', { comment: 'yes' })).toMatchObject({
    status: 'succeeded',
    summary: expect.stringContaining('Nothing breaks.'),
    comparison: { outcome: 'passed', changes: [{ change: 'added', relation: 'stg_loans', column: 'fee' }] },
    warnings: [expect.stringContaining('names no "forge"')],
  });
  const places = [
    { repo: 'dw', path: 'models/long_loans.sql', line: 3 },
    { repo: 'bi', path: 'report.sql', line: 2 },
  ];
  expect(await review('trim')).toMatchObject({
    status: 'needs-attention',
    comparison: { outcome: 'breaks', breaks: places },
    review: { findings: places },
    reports: [{ text: expect.stringContaining('```mermaid') }],
  });
  expect(await review('spread')).toMatchObject({ status: 'needs-attention', comparison: { outcome: 'unknown' } });
});

test("a model's review comes on top, and is given the comparison", async () => {
  const finding = { path: 'dw/models/long_loans.sql', line: 2, message: 'It should have the fee.' };
  const { review, requests } = await serveLibrary({ script: () => [report('A hop is missing.', [finding])] });
  expect(await review('fee')).toMatchObject({
    status: 'needs-attention',
    comparison: { outcome: 'passed' },
    review: { summary: 'A hop is missing.', findings: [{ message: expect.stringContaining(finding.message) }] },
  });
  expect(requests[0].brief).toContain('stg_loans.fee is added.');
});
