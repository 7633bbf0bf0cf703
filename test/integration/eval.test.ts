import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { eventually, fieldwork, fieldworkJson } from '../cli/fixture.js';
import { startEndpoint } from '../support/endpoint.js';
import { commit, git, scratch, writeFiles } from '../support/repos.js';
import { agreeable } from '../support/scripts.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../support/visits.js';

/** Some files with the line of `referrer` copied for `campaign`. */
const withCampaign = (repo, ...paths) =>
  Object.fromEntries(
    paths.map((path) => [
      path,
      VISITS[repo][path].replace(/^.*referrer.*\n/m, (line) => {
        return line + line.replaceAll('referrer', 'campaign').replace('= 2', '= 6');
      }),
    ]),
  );

/** A workspace in which people have added `campaign`, in three commits with other work between them. */
function makePast(settings) {
  const folder = dirname(makeVisits({ gates: [{ action: 'block' }], ...settings }));
  const [tracker, warehouse] = ['tracker', 'warehouse'].map((name) => join(folder, name));
  const emitted = commit(tracker, withCampaign('tracker', 'proto/visits.proto', 'src/visits.py'));
  const stored = commit(warehouse, withCampaign('warehouse', 'tables/raw_visits.sql', 'docs/visits.md'));
  const unrelated = commit(warehouse, { 'models/traffic.sql': 'SELECT 1\n' });
  const modelled = commit(warehouse, {
    ...withCampaign('warehouse', 'models/stg_visits.sql', 'models/fct_visits.sql'),
    VERSION: '2\n',
  });
  const commits = { tracker: emitted, warehouse: [stored, modelled] };
  const cases = [
    { name: 'lost', commit: unrelated, request: 'add depot to parcels like carrier' },
    { name: 'campaign', commits, request: ADD_CAMPAIGN, ignore: ['warehouse/VERSION'] },
  ];
  writeFiles(folder, { 'cases.yaml': stringify(cases) });
  const state = () => [tracker, warehouse].map((dir) => git(dir, 'for-each-ref') + git(dir, 'count-objects'));
  return { folder, state };
}

test('replays a change across repositories, past a case that fails, and leaves nothing behind', async () => {
  const { folder, state } = makePast({ proof: 'false' });
  const before = state();
  const endpoint = await startEndpoint(agreeable);
  onTestFinished(() => endpoint.stop());
  const env = { ...endpoint.env, TMPDIR: scratch() };

  const { status, json } = await fieldworkJson(folder, ['eval', 'cases.yaml'], { env });

  expect(json.cases).toMatchObject([
    { name: 'lost', status: 'failed', summary: expect.stringContaining('parcels'), files: { recall: 0 } },
    {
      name: 'campaign',
      status: 'succeeded',
      verdict: 'passed',
      likeness: 'same',
      files: { real: 6 },
      sites: { recall: 1 },
    },
  ]);
  expect(json).toMatchObject({
    model: endpoint.env.FIELDWORK_MODEL,
    totals: { failed: 1, falseClaims: 0, usage: { modelCalls: endpoint.requests.length } },
  });
  expect(status).toBe(1);
  expect(state()).toEqual(before);
  expect(existsSync(join(folder, '.fieldwork'))).toBe(false);
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith('fieldwork'))).toEqual([]);
});

test("runs the workspace's commands when asked, and shows the diffs side by side", async () => {
  const { folder } = makePast({
    tracker: { checks: [{ name: 'lint', run: '! grep campaign src/visits.py' }] },
  });

  const { status, stdout } = await fieldwork(folder, [
    'eval',
    'cases.yaml',
    '--only',
    'campaign',
    '--checks',
    '--diffs',
  ]);

  expect(stdout).toContain('tracker/lint fails.');
  expect(stdout).toMatch(/\+ +campaign TEXT, +│ \+ +campaign TEXT,/);
  expect(stdout).toMatch(/campaign +needs-attention .*\nall .*\n\nModel: none\. Checks: run\./);
  expect(status).toBe(0);
});

test('reports the cases that have ended when it is interrupted', async () => {
  const { folder } = makePast({ tracker: { checks: [{ name: 'slow', run: 'sleep 100' }] } });
  const env = { TMPDIR: scratch() };
  const running = fieldwork(folder, ['eval', 'cases.yaml', '--checks', '--json'], { env });
  await eventually(() => running.printed.stderr).toContain('Case 2');

  running.child.kill('SIGINT');

  const { status, stdout } = await running;
  expect(status).toBe(130);
  expect(JSON.parse(stdout).cases).toMatchObject([{ name: 'lost' }]);
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith('fieldwork'))).toEqual([]);
});

test('exits 2 for a commit that is not there', async () => {
  const folder = dirname(
    makeVisits({ beside: { 'cases.json': JSON.stringify([{ commit: 'f00', request: ADD_CAMPAIGN }]) } }),
  );
  expect(await fieldwork(folder, ['eval', 'cases.json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cases.json:1: [0].commit: there is no commit f00'),
  });
});
