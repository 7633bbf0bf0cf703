import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commit, git, writeFiles } from '../../support/repos.js';
import { agreeable } from '../../support/scripts.js';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

test("a branch that is checked out, or has a person's commit, is left as it is", async () => {
  const service = await serve(makeVisits());
  const [tracker, warehouse] = ['tracker', 'warehouse'].map((name) => join(service.folder, name));
  const first = await service.run(ADD_CAMPAIGN);
  const { branch } = first.repos[0];
  commit(tracker, { 'README.md': 'The base moves.' });
  git(tracker, 'switch', '-q', branch);
  git(warehouse, 'switch', '-q', branch);
  const theirs = commit(warehouse, { 'notes.md': 'Mine.' });
  git(warehouse, 'switch', '-q', 'main');

  const second = await service.run(ADD_CAMPAIGN);

  expect(second.repos.map((repo) => repo.branch)).toEqual([`${branch}-2`, `${branch}-2`]);
  expect(second.warnings.join('\n')).toMatch(/is checked out.*someone else's commit/s);
  expect([git(tracker, 'rev-parse', 'HEAD'), git(warehouse, 'rev-parse', branch)]).toEqual([
    first.repos[0].commit,
    theirs,
  ]);
});

test('a field that is there in part gets the rest', async () => {
  const proto = VISITS.tracker['proto/visits.proto'].replace('device = 5;', 'device = 5;\n  string campaign = 6;');
  const service = await serve(makeVisits({ files: { tracker: { 'proto/visits.proto': proto } } }));

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.status).toBe('succeeded');
  expect(service.changed(result).filter((key) => key.startsWith('tracker'))).toEqual(['tracker/src/visits.py']);
});

test('a field that is there with another type exists, with a warning', async () => {
  const service = await serve(makeVisits());
  const result = await service.run({ ...ADD_CAMPAIGN, fields: [{ name: 'page_count', type: 'decimal' }] });
  expect(result).toMatchObject({ status: 'exists', warnings: ['page_count is declared as int32, not as decimal.'] });
});

test('with no model, a computed value and a stale output are left open on a draft branch', async () => {
  const tracker = { generate: [{ inputs: ['proto/**'], outputs: ['gen/**'] }] };
  const service = await serve(makeVisits({ tracker, files: { tracker: { 'gen/visits.txt': 'old' } } }));

  const result = await service.run({
    ...ADD_CAMPAIGN,
    fields: [{ name: 'host', type: 'string', expression: 'the host of the referrer' }],
  });

  expect(result.status).toBe('needs-attention');
  expect(result.sites.filter(({ outcome }) => outcome === 'open').map(({ path }) => path)).toEqual([
    'src/visits.py',
    'gen/**',
  ]);
  expect(git(join(service.folder, 'tracker'), 'log', '-1', '--format=%s', result.repos[0].branch)).toBe(
    'Draft: Add host to visits',
  );
});

test('a proof that passes on the base too proves nothing', async () => {
  const service = await serve(makeVisits({ proof: 'true' }));
  expect(await service.run(ADD_CAMPAIGN)).toMatchObject({ status: 'needs-attention', proof: 'failed' });
});

test('the formatter is given the changed files, and what it does to others is dropped', async () => {
  const format = `sh -c 'for f in "$@" models/traffic.sql; do echo "-- formatted" >> "$f"; done' format`;
  const service = await serve(makeVisits({ warehouse: { format: `${format} "$@"` } }));

  const result = await service.run(ADD_CAMPAIGN);

  expect(service.show(result, 'warehouse/models/fct_visits.sql')).toMatch(/> 0\n-- formatted\n$/);
  expect(service.changed(result)).not.toContain('warehouse/models/traffic.sql');
});

test('bad input fails the workflow at once, with the key and the nearest name', async () => {
  const service = await serve(makeVisits());
  const refusal = async (workflowId, argument, type = 'fieldOnboarding') => {
    const options = { workflowId, taskQueue: service.env.FIELDWORK_TASK_QUEUE, args: [argument] };
    const error = await service.fieldwork.temporal.workflow.execute(type, options).catch((each) => each);
    return `${error.cause.type}: ${error.cause.message}`;
  };
  const { workspace } = service;

  expect(await refusal('bad-1', 'orders')).toMatch(/^BadInput: The workflow's argument: .*expected object/);
  expect(await refusal('bad-0', {}, 'field-onboarding')).toMatch(/Did you mean "fieldOnboarding"/);
  expect(await refusal('bad-2', { workspace, requets: {} })).toMatch(/Did you mean "request"/);
  expect(await refusal('bad-3', { workspace: 'none', request: ADD_CAMPAIGN })).toMatch(
    /^BadInput: workspace: the worker does not serve/,
  );
  expect(await refusal('bad-4', { workspace, request: { ...ADD_CAMPAIGN, like: 'referer' } })).toMatch(
    /^BadInput: like: .*referrer/,
  );
  expect(await refusal('bad-5', { workspace, request: { ...ADD_CAMPAIGN, run: 'rm' } })).toMatch(/unknown key "run"/);
  expect(await refusal('../bad', { workspace, request: ADD_CAMPAIGN })).toMatch(/also names branches/);
  expect(service.branches('tracker')).toEqual([]);
});

function executable(folder, path, script) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, path), 0o755);
}

test('with no sandbox, a run with a model refuses to start, and one with none goes ahead', async () => {
  const file = makeVisits({ warehouse: { checks: [{ name: 'fine', run: 'true' }] } });
  for (const program of ['bwrap', 'sandbox-exec']) executable(join(file, '..'), `bin/${program}`, 'exit 1');
  vi.stubEnv('PATH', `${join(file, '../bin')}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());

  const withModel = await serve(file, { script: agreeable, env: { FIELDWORK_SANDBOX: 'on' } });
  await expect(withModel.run(ADD_CAMPAIGN)).rejects.toThrow('FIELDWORK_SANDBOX=off');
  expect(withModel.requests).toEqual([]);

  const without = await serve(file, { env: { FIELDWORK_SANDBOX: 'on' } });
  expect(await without.run(ADD_CAMPAIGN)).toMatchObject({
    status: 'succeeded',
    warnings: [expect.stringContaining('unconfined')],
  });
});

test('a refused push names the branches that went before, and resume survives a broken workspace', async () => {
  const file = makeVisits();
  const service = await serve(file, { script: agreeable });
  const hook = (script) => executable(service.folder, 'warehouse/.git/hooks/pre-receive', script);
  const resume = async (runId) => service.wait((await service.fieldwork.resume(runId)).runId);
  hook('echo "The repository is frozen."; exit 1');

  const failed = await service.run(ADD_CAMPAIGN);
  expect(failed).toMatchObject({
    status: 'failed',
    repos: [{ name: 'tracker' }],
    summary: expect.stringContaining('frozen'),
  });

  hook('exit 0');
  const good = readFileSync(file);
  writeFiles(service.folder, { 'fieldwork.yaml': 'name: [' });
  await expect(resume(failed.runId)).rejects.toThrow('Mend the YAML');
  writeFiles(service.folder, { 'fieldwork.yaml': good });
  expect(await resume(failed.runId)).toMatchObject({
    status: 'succeeded',
    usage: failed.usage,
    repos: [failed.repos[0], { name: 'warehouse' }],
  });
  expect(service.requests).toHaveLength(failed.usage.modelCalls);
});

test('generated code that the workspace cannot make again is left open', async () => {
  const generated =
    '# Generated by the protocol buffer compiler.  DO NOT EDIT!\nclass Visit:\n    visit_id: str\n    referrer: str\n';
  const service = await serve(makeVisits({ files: { tracker: { 'src/visits_pb2.py': generated } } }));

  const { status, sites } = await service.run(ADD_CAMPAIGN);

  expect([status, sites.filter(({ outcome }) => outcome === 'open').map(({ path }) => path)]).toEqual([
    'needs-attention',
    ['src/visits_pb2.py'],
  ]);
});

test("a computed field's sample is not copied into test data", async () => {
  const fixture = { 'tests/fixtures/expected_visits.csv': 'visit_id,referrer,locale,page_count\nv1,a.example,en,2\n' };
  const service = await serve(makeVisits({ files: { warehouse: fixture } }));

  const result = await service.run({
    ...ADD_CAMPAIGN,
    fields: [{ name: 'host', type: 'string', expression: 'the host' }],
  });

  expect(result.sites).toContainEqual(
    expect.objectContaining({ path: 'tests/fixtures/expected_visits.csv', outcome: 'open' }),
  );
  expect(service.changed(result).join()).not.toContain('fixtures');
});
