import { describe, expect, it, vi } from 'vitest';
import { printJson } from '../../../cli/terminal/print.js';
import { printReport } from '../../../cli/terminal/report.js';
import { buildResult, queued } from '../../../client/execution.js';
import { openRollout } from '../../../contracts/report.js';

function captured(print) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  print();
  const text = write.mock.calls.map(([chunk]) => chunk).join('');
  write.mockRestore();
  return text;
}

const repo = (name) => ({ name, base: 'a', baseBranch: 'main', branch: 'b', commit: 'c', draft: false });
const blank = buildResult(queued('run-1'), { template: 'field-onboarding' }, 'Done.');
const reportOf = (changes, options = {}) =>
  captured(() => printReport({ ...blank, status: 'succeeded', ...changes }, options));

describe('the rollout', () => {
  const merge = { kind: 'merge', repo: 'app', text: 'Merge.' };
  const open = (changes) => openRollout({ ...blank, status: 'succeeded', rollout: [merge], ...changes });

  it('opens with what is left for as long as the first branch is a draft', () => {
    const checks = [{ repo: 'app', name: 'ci', outcome: 'not-run', pending: 'It is running.' }];
    const rollout = open({ repos: [{ ...repo('app'), draft: true }], checks });
    expect(rollout).toMatchObject([
      { kind: 'finish', text: expect.stringContaining('app/ci does not count yet') },
      merge,
    ]);
    expect(open({ repos: [repo('app')], rollout })).toEqual([merge]);
  });

  it('opens with a merge where only a later branch waits for it', () => {
    expect(open({ repos: [repo('app'), { ...repo('dbt'), draft: true, waitsFor: ['the merge of app'] }] })).toEqual([
      merge,
    ]);
  });
});

describe('the report', () => {
  it('opens with departures, then says why the change is not verified', () => {
    const text = reportOf({
      repos: [repo('app'), repo('warehouse')],
      checks: [{ repo: 'app', name: 'build', outcome: 'failed', alreadyFailing: true, excerpt: 'no compiler' }],
      decisions: { fields: [], notes: [{ kind: 'departure', by: 'schema', text: 'uint32, not int64' }] },
    });
    expect(text).toMatch(/not verified\nDone\.\n\nDepartures from the request\n {2}uint32, not int64/);
    expect(text).toMatch(/Not verified\n {2}warehouse has no checks.*\n {2}app\/build fails, as it does on the base/);
  });

  it('has no list of checks where there is nothing to list', () => {
    expect(reportOf({ repos: [repo('app')] })).not.toContain('\nChecks\n');
    expect(reportOf({ repos: [repo('app')], proof: 'passed' })).toContain('\nChecks\n  passed   proof');
  });

  it('offers a new request where a run failed before it found a site', () => {
    const site = { repo: 'app', path: 'a.sql', line: 1, outcome: 'open', reason: 'It is declared here.' };
    expect(reportOf({ status: 'failed' })).toMatch(/Next\n {2}fieldwork run REQUEST.*\n {2}fieldwork resume run-1/);
    expect(reportOf({ status: 'failed', sites: [site] })).toContain('Next\n  fieldwork resume run-1');
  });

  it('groups a long list of sites by folder', () => {
    const site = (index) => ({
      repo: 'app',
      path: `models/m${index}.sql`,
      line: 1,
      outcome: 'changed',
      reason: 'copied',
    });
    const text = reportOf({ sites: Array.from({ length: 50 }, (_, index) => site(index)) });
    expect(text).toContain('Changed (50)\n  app/models/  50 sites in 50 files');
  });

  it('quotes the workspace in the next command', () => {
    const text = reportOf({ status: 'failed' }, { workspace: "it's $(here).yaml" });
    expect(text).toContain(`fieldwork resume run-1 --workspace 'it'\\''s $(here).yaml'`);
  });

  it('shows control characters as text, and lets no line pass for a heading', () => {
    const hostile = 'a\u001b[2J\u009b\r\u202eb\nNext';
    expect(reportOf({ warnings: [hostile] })).toContain('  a\\u001b[2J\\u009b\\u000d\\u202eb\n      Next');
    const json = captured(() => printJson({ hostile }));
    expect(json).toMatch(/^[ -~\n]+$/);
    expect(JSON.parse(json)).toEqual({ hostile });
  });
});
