import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSpecialists } from '../../activities/workspace/pages.js';
import { PARTS } from '../../contracts/specialist.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { commit, git } from '../support/repos.js';
import { agreeable, diligent, filesAfter, report } from '../support/scripts.js';
import { serve } from '../support/service.js';
import { makeVisits, VISITS } from '../support/visits.js';

const PROTO = 'tracker/proto/visits.proto';
const READER = 'tracker/src/visits.py';
const EVENTS = 'tracker/src/visit_events.py';
const RAW = 'warehouse/tables/raw_visits.sql';
const STG = 'warehouse/models/stg_visits.sql';
const FCT = 'warehouse/models/fct_visits.sql';
const DOCS = 'warehouse/docs/visits.md';

const place = (key) => ({ repo: key.split('/')[0], path: key.split('/').slice(1).join('/') });
const swap = (key, find, replace) => ({ ...place(key), find, replace });
const add = (key, find, added) => swap(key, find, find + added);
const create = (key, content) => ({ ...place(key), content });

const requestOf = (name) => ({ template: name, ...TEMPLATES.find((each) => each.name === name).example });

/** What each example must lead to. With `drafted`, no model is there, and the edits are what the draft must make. */
const CHANGES = {
  'field-onboarding': {
    drafted: true,
    edits: [
      add(PROTO, '  Device device = 5;\n', ''),
      add(READER, '        "referrer": payload["referrer"],\n', '        "campaign": payload["campaign"],\n'),
      add(RAW, '    referrer TEXT,\n', '    campaign TEXT,\n'),
      add(STG, '    referrer,\n', '    campaign,\n'),
      add(FCT, '    referrer,\n', '    campaign,\n'),
      add(DOCS, '| referrer | The page that led here. |\n', '| campaign | Campaign that led here. |\n'),
    ],
    holds: { [PROTO]: 'string campaign = 6;' },
  },
  'event-onboarding': { drafted: true, edits: [add(EVENTS, '    "visit_ended",\n', '    "visit_paused",\n')] },
  'propagate-field': { drafted: true, edits: [add(FCT, '    referrer,\n', '    locale,\n')] },
  'add-enum-value': {
    drafted: true,
    edits: [add(PROTO, '  PHONE = 1;\n', '  TABLET = 2;\n'), add(READER, '    "PHONE",\n', '    "TABLET",\n')],
  },
  'derive-field': {
    edits: [
      add(STG, '    referrer,\n', '    referrer IS NULL AS is_direct,\n'),
      add(FCT, '    referrer,\n', '    is_direct,\n'),
      add(DOCS, '| referrer | The page that led here. |\n', '| is_direct | No page led here. |\n'),
    ],
  },
  'rename-field': {
    edits: [
      add(PROTO, '  Device device = 5;\n', '  string referrer_url = 6;\n'),
      add(READER, '        "referrer": payload["referrer"],\n', '        "referrer_url": payload["referrer"],\n'),
      add(RAW, '    referrer TEXT,\n', '    referrer_url TEXT,\n'),
      add(STG, '    referrer,\n', '    referrer_url,\n'),
      add(FCT, '    referrer,\n', '    referrer_url,\n'),
    ],
  },
  'widen-type': { edits: [swap(PROTO, 'int32 page_count', 'int64 page_count'), swap(RAW, 'INTEGER', 'BIGINT')] },
  'deprecate-field': {
    edits: [
      swap(
        PROTO,
        'string locale = 3',
        '// Deprecated. Browsers no longer send it.\n  string locale = 3 [deprecated = true]',
      ),
      swap(RAW, 'locale TEXT,', 'locale TEXT, -- Deprecated: Browsers no longer send it.'),
      swap(DOCS, 'The language', 'Deprecated. The language'),
    ],
  },
  'remove-field': {
    edits: [
      swap(PROTO, 'string locale = 3;', 'reserved 3;'),
      swap(READER, '        "locale": payload["locale"],\n', ''),
      swap(RAW, '    locale TEXT,\n', ''),
      swap(STG, '    locale,\n', ''),
      swap(DOCS, '| locale | The language of the browser. |\n', ''),
    ],
  },
  backfill: {
    edits: [
      create('warehouse/backfills/visits.sql', "UPDATE raw_visits SET referrer = '' WHERE visit_id >= '2026-01-01';\n"),
    ],
  },
  'onboard-table': {
    edits: [
      create('warehouse/tables/raw_signups.sql', 'CREATE TABLE raw_signups (\n    signup_id TEXT NOT NULL\n);\n'),
      create('warehouse/models/stg_signups.sql', 'SELECT\n    signup_id\nFROM raw_signups\n'),
    ],
    drafted: true,
  },
  'deprecate-event': {
    edits: [
      swap(EVENTS, '"visit_ended",', '"visit_ended",  # Deprecated.'),
      swap('tracker/src/send_visits.py', 'bus.emit("visit_ended", visit)', 'pass'),
    ],
  },
  'document-columns': { edits: [swap(DOCS, '| page_count | |', '| page_count | Pages seen in the visit. |')] },
  'classify-personal-data': {
    edits: [
      swap(PROTO, 'string referrer', '// Personal data.\n  string referrer'),
      swap(RAW, 'referrer TEXT,', 'referrer TEXT, -- Personal data.'),
      swap(DOCS, 'led here.', 'led here. Personal data.'),
    ],
  },
  'add-tests': {
    // Code cannot tell that an assertion means what a sentence does.
    repeated: { expect: undefined },
    edits: [create('tracker/tests/test_visits.py', 'def test_visit(visit):\n    assert visit["page_count"] >= 0\n')],
  },
  'add-monitor': {
    edits: [create('warehouse/monitors/visits.sql', 'SELECT 1 FROM fct_visits HAVING avg(referrer IS NULL) > 0.5\n')],
  },
};

const OWN_TESTS = ['pipeline-migration', 'impact-report', 'drift-report', 'review-branch', 'validate-branch'];

test('every template has an example, and a test here that runs it', () => {
  expect(
    TEMPLATES.filter(({ example }) => example)
      .map(({ name }) => name)
      .sort(),
  ).toEqual([...Object.keys(CHANGES), ...OWN_TESTS].sort());
});

test('there are fourteen specialists, each with five parts and a template that uses it', async () => {
  const specialists = await readSpecialists(undefined);
  expect(specialists).toHaveLength(14);
  for (const { name, body } of specialists) {
    expect(body.match(/^## .*/gm), name).toEqual(PARTS.map((part) => `## ${part}`));
    expect(TEMPLATES.flatMap(({ stages }) => stages.flatMap((stage) => stage.specialists))).toContain(name);
  }
});

test.each(Object.keys(CHANGES))('%s makes its change, and finds it there once merged', async (name) => {
  const { edits, drafted, repeated, holds = {} } = CHANGES[name];
  const file = makeVisits();
  const wanted = filesAfter(join(file, '..'), edits);
  const isNew = (key) => edits.some((edit) => edit.content && key.endsWith(edit.path));
  const service = await serve(file, { script: drafted ? undefined : diligent(wanted, (_, key) => isNew(key)) });

  const result = await service.run(requestOf(name));

  expect(result.status, JSON.stringify(result.sites, null, 1) + result.summary).toBe('succeeded');
  expect(result.verified).toBe(false);
  expect(service.changed(result)).toEqual([...wanted.keys()].sort());
  for (const [key, text] of wanted) {
    if (holds[key]) expect(service.show(result, key)).toContain(holds[key]);
    else expect(service.show(result, key)).toBe(text);
  }
  service.merge(result);
  const again = await service.run({ ...requestOf(name), ...repeated });
  expect(again.status, JSON.stringify(again.sites, null, 1)).toBe('exists');
  expect(again.usage.modelCalls).toBe(0);
});

test('rename-field contracts only once the other name stands, and remove-field is refused while logic reads the field', async () => {
  const file = makeVisits();
  const wanted = filesAfter(join(file, '..'), CHANGES['remove-field'].edits);
  const service = await serve(file, { script: diligent(wanted) });

  const refused = await service.run({ template: 'remove-field', entity: 'visits', field: 'page_count' });
  expect(refused).toMatchObject({ status: 'blocked', repos: [], sites: [{ path: 'models/fct_visits.sql', line: 6 }] });
  expect(refused.summary).toContain('Searched: tracker, warehouse');

  const contract = { template: 'rename-field', entity: 'visits', field: 'locale', phase: 'contract' };
  await expect(service.run({ ...contract, to: 'language' })).rejects.toThrow('to: visits has no "language"');
  const result = await service.run({ ...contract, to: 'referrer' });
  expect(service.requests[0].brief).toContain('Contract: remove');
  expect(service.show(result, STG)).not.toContain('locale');
});

test('pipeline-migration says what does not map, and a breach gives the way back', async () => {
  const monitor = {
    run: 'echo x >> seen; [ "$(wc -l < seen)" -lt 3 ] || { echo "error: 12 rows behind"; exit 1; }',
    every: '100ms',
    window: '1h',
  };
  const file = makeVisits({
    commands: { parity: 'grep -q visit_count "$FIELDWORK_REPOS/warehouse/models/traffic.sql"', monitor },
  });
  const wanted = filesAfter(join(file, '..'), [
    swap('warehouse/models/traffic.sql', 'n\nFROM visit_totals', 'visit_count AS n\nFROM visit_totals_v2'),
  ]);
  const service = await serve(file, { script: diligent(wanted) });

  const { runId, waitingFor } = await service.run(requestOf('pipeline-migration'));
  expect(waitingFor.plan).toContain('warehouse/models/traffic.sql:3');
  expect(waitingFor.plan).toContain('What does not map:\n- newest: no reader names it');
  await service.fieldwork.approve(runId, { by: 'Tester' });
  const result = await service.fieldwork.wait(runId);

  expect(result.status).toBe('needs-attention');
  expect(service.show(result, 'warehouse/models/traffic.sql')).toContain('FROM visit_totals_v2');
  expect(result.checks).toMatchObject([
    { name: 'parity', outcome: 'passed' },
    { name: 'monitor', excerpt: 'error: 12 rows behind' },
  ]);
  expect(result.rollout).toMatchObject([{ kind: 'revert', command: `git revert ${result.repos[0].commit}` }]);
});

test('impact-report follows every layer of the entity, with the assessment, and changes nothing', async () => {
  const service = await serve(makeVisits(), { script: agreeable });

  const result = await service.run(requestOf('impact-report'));

  expect(result).toMatchObject({ status: 'succeeded', repos: [] });
  expect(result.reports[0].text).toContain(`
Visit.referrer
└─ Visit  (described)  tracker/proto/visits.proto:10
raw_visits.referrer
├─ stg_visits.referrer  (copied, BREAKS)  warehouse/models/stg_visits.sql:3
│  └─ fct_visits.referrer  (copied, BREAKS)  warehouse/models/fct_visits.sql:3
└─ raw_visits  (described)  warehouse/tables/raw_visits.sql:3
\`\`\``);
  expect(result.reports[1].text).toContain('Filled in:\n- tracker/src/visits.py:12');
  expect(result.reports[2]).toEqual({ title: 'Assessment', text: 'The assessment report.' });
  expect(service.requests[0].body.tools.map((tool) => tool.function.name)).not.toContain('replace');
});

test('drift-report names the field that a declaration lacks, until they agree', async () => {
  const service = await serve(makeVisits());

  const result = await service.run(requestOf('drift-report'));
  expect(result.status).toBe('needs-attention');
  expect(result.sites).toMatchObject([
    { path: 'tables/raw_visits.sql', outcome: 'open', reason: expect.stringContaining('Lacks device') },
  ]);

  const table = VISITS.warehouse['tables/raw_visits.sql'].replace('locale TEXT,', 'locale TEXT,\n    device TEXT,');
  commit(join(service.folder, 'warehouse'), { 'tables/raw_visits.sql': table });
  expect((await service.run(requestOf('drift-report'))).status).toBe('exists');
});

function branchWith(file, field) {
  const dir = join(file, '../tracker');
  git(dir, 'switch', '-qc', 'add-campaign');
  commit(dir, {
    'proto/visits.proto': VISITS.tracker['proto/visits.proto'].replace('device = 5;', `device = 5;\n  ${field}`),
  });
  git(dir, 'switch', '-q', 'main');
  return dir;
}

test("review-branch reports code's findings and the reviewer's, and edits nothing", async () => {
  const file = makeVisits();
  const dir = branchWith(file, 'string campaign = 2;');
  const service = await serve(file, {
    script: () => [report('A hop is missing.', [{ path: RAW, line: 3, message: 'No column.' }])],
  });

  const result = await service.run(requestOf('review-branch'));

  expect(result).toMatchObject({ status: 'needs-attention', repos: [], review: { summary: 'A hop is missing.' } });
  expect(result.review.findings.map(({ path }) => path)).toEqual(['proto/visits.proto', 'tables/raw_visits.sql']);
  expect(service.requests.map(({ brief }) => brief.includes('+  string campaign = 2;'))).toEqual([true]);
  git(dir, 'merge', '-q', 'add-campaign');
  expect((await service.run(requestOf('review-branch'))).status).toBe('exists');
});

test('validate-branch tells a new failure from an old one', async () => {
  const checks = [
    { name: 'new', run: '! grep -q campaign proto/visits.proto' },
    { name: 'old', run: 'false' },
    { name: 'fine', run: 'true' },
  ];
  const file = makeVisits({ tracker: { checks } });
  branchWith(file, 'string campaign = 6;');
  const service = await serve(file);

  const result = await service.run(requestOf('validate-branch'));

  expect(result).toMatchObject({ status: 'needs-attention', verified: false, repos: [] });
  expect(result.checks.map(({ outcome, alreadyFailing }) => [outcome, alreadyFailing])).toEqual([
    ['failed', undefined],
    ['failed', true],
    ['passed', undefined],
  ]);
});
