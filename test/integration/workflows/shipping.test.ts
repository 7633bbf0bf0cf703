import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchOfRun } from '../../../activities/result/diff.js';
import { commit, git } from '../../support/repos.js';
import { diligent, filesAfter } from '../../support/scripts.js';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

const WITHOUT_LOCALE = [
  { repo: 'tracker', path: 'proto/visits.proto', find: 'string locale = 3;', replace: 'reserved 3;' },
  { repo: 'warehouse', path: 'models/stg_visits.sql', find: '    locale,\n', replace: '' },
];
const PASSES = { checks: [{ name: 'ok', run: 'test -d .' }] };
const filesOn = (service, repo, from, to) =>
  git(join(service.folder, repo), 'diff', '--name-only', from, to).split('\n');

describe('a repository that pins another', () => {
  // The "package" is a copy of the schema, which set-up installs from the release that `pin` names.
  const files = { warehouse: { pin: '1.0.0\n', '.gitignore': 'package\n' } };
  const pinning = (need, more) => ({
    setup: 'if [ "$(cat pin)" = 1.0.0 ]; then echo referrer; else echo referrer campaign; fi > package',
    checks: [{ name: 'builds', run: '! grep -q campaign models/stg_visits.sql || grep -q campaign package' }],
    needs: [{ repo: 'tracker', ...need }],
    ...more,
  });
  const LINK = 'cp "$FIELDWORK_REPOS/tracker/proto/visits.proto" package && echo linked > pin';

  test('is checked against the linked checkout, commits nothing of the link, and waits for the release', async () => {
    const generate = [{ run: 'cp models/stg_visits.sql copy', inputs: ['models/**'], outputs: ['copy', 'pin'] }];
    const warehouse = pinning({ link: LINK, bump: 'echo $FIELDWORK_VERSION > pin' }, { generate });
    const service = await serve(makeVisits({ tracker: PASSES, warehouse, files }));

    const result = await service.run(ADD_CAMPAIGN);

    expect(result).toMatchObject({ status: 'succeeded', verified: true });
    expect(result.repos).toMatchObject([
      { name: 'tracker', draft: false },
      { name: 'warehouse', draft: true, waitsFor: ['the merge of tracker', 'a release of tracker'] },
    ]);
    expect(service.changed(result)).toContain('warehouse/copy');
    expect(service.show(result, 'warehouse/pin')).toBe('1.0.0\n');
    expect(result.rollout.slice(0, 5).map(({ kind, repo }) => `${kind} ${repo}`)).toEqual([
      'ddl warehouse',
      'merge tracker',
      'release tracker',
      'bump warehouse',
      'merge warehouse',
    ]);
  });

  test('is never verified against the old package, and is not blamed for failing on it', async () => {
    const checks = [...pinning().checks, ...PASSES.checks];
    const service = await serve(makeVisits({ tracker: PASSES, warehouse: pinning({}, { checks }), files }));

    const result = await service.run(ADD_CAMPAIGN);

    expect(result).toMatchObject({ status: 'succeeded', verified: false });
    const pending = 'It has the old package of tracker.';
    expect(result.checks.slice(1)).toMatchObject([
      { name: 'builds', outcome: 'failed', pending },
      { name: 'ok', outcome: 'passed', pending },
    ]);
  });

  test('is checked against a removal through the link, and is merged before it', async () => {
    const checks = [{ name: 'reads', run: 'grep -q locale package' }];
    const warehouse = pinning({ link: LINK }, { checks, setup: 'echo locale > package' });
    const script = (request) => diligent(filesAfter(service.folder, WITHOUT_LOCALE))(request);
    const service = await serve(makeVisits({ tracker: PASSES, warehouse, files, budget: { repairs: 0 } }), { script });

    const result = await service.run({ template: 'remove-field', entity: 'visits', field: 'locale' });

    expect(result.checks).toContainEqual(expect.objectContaining({ name: 'reads', outcome: 'failed' }));
    expect(result.repos.map(({ waitsFor }) => waitsFor)).toEqual([['the merge of warehouse'], undefined]);
  });

  test('has its pin raised at once where the field is released already, to the newest release', async () => {
    const service = await serve(
      makeVisits({ tracker: PASSES, warehouse: pinning({ bump: 'echo $FIELDWORK_VERSION > pin' }), files }),
    );
    const tracker = join(service.folder, 'tracker');
    git(tracker, 'tag', 'v1.9.0');
    const first = await service.run(ADD_CAMPAIGN);
    git(tracker, 'merge', '--ff-only', first.repos[0].branch);

    const unreleased = await service.run(ADD_CAMPAIGN);
    expect(unreleased).toMatchObject({ verified: false, repos: [{ waitsFor: ['a release of tracker'] }] });

    git(tracker, 'tag', '-a', '-m', 'Release', 'v1.10.0');
    commit(tracker, { NEWS: 'Next.' });
    git(tracker, 'tag', 'v2.0.0-rc1');
    const released = await service.run(ADD_CAMPAIGN);
    expect(released).toMatchObject({ verified: true, repos: [{ name: 'warehouse', draft: false }] });
    expect(service.show(released, 'warehouse/pin')).toBe('1.10.0\n');
  });
});

test.each([
  [
    { gates: [{ action: 'block', template: 'field-onbording' }] },
    'there is no template "field-onbording". Did you mean',
  ],
  [{ tracker: { checks: [{ name: 'a', run: 'a', after: 'shema' }] } }, 'repos[0].checks: there is no stage "shema"'],
  [{ tracker: { title: { 'remove-feild': 'a' } } }, 'repos[0].title: there is no template "remove-feild"'],
])('a name that would never match is refused: %j', async (settings, message) => {
  await expect((await serve(makeVisits(settings))).run(ADD_CAMPAIGN)).rejects.toThrow(message);
});

describe('parts', () => {
  const parts = [
    { name: 'table', paths: ['tables/**'], deployed: 'person' },
    { name: 'unused', paths: ['macros/**'] },
  ];

  test('are stacked branches, each checked by itself, in the order that the workspace states', async () => {
    const file = makeVisits({ tracker: PASSES, warehouse: { ...PASSES, parts }, order: ['warehouse', 'tracker'] });
    const service = await serve(file);

    const result = await service.run(ADD_CAMPAIGN);

    expect(result).toMatchObject({ status: 'succeeded', verified: true });
    const [tracker, warehouse] = result.repos;
    const [table, rest] = warehouse.parts;
    expect(warehouse.parts).toMatchObject([
      { part: 'table', baseBranch: 'main', draft: false },
      { branch: warehouse.branch, baseBranch: table.branch, waitsFor: ['the merge of warehouse/table'] },
    ]);
    expect(filesOn(service, 'warehouse', 'main', table.branch)).toEqual(['tables/raw_visits.sql']);
    expect(filesOn(service, 'warehouse', table.branch, rest.branch)).toEqual([
      'docs/visits.md',
      'models/fct_visits.sql',
      'models/stg_visits.sql',
    ]);
    expect(tracker.waitsFor).toEqual(['the merge of warehouse/table', 'the merge of warehouse']);
    expect(result.checks).toContainEqual(expect.objectContaining({ part: 'table', outcome: 'passed' }));
    expect(result.rollout.slice(0, 5).map(({ kind, repo, part }) => [kind, repo, part])).toEqual([
      ['merge', 'warehouse', 'table'],
      ['ddl', 'warehouse', undefined],
      ['deploy', 'warehouse', 'table'],
      ['merge', 'warehouse', undefined],
      ['merge', 'tracker', undefined],
    ]);
  });

  test('a part that fails without the later ones is reported, unless the check is not among its own', async () => {
    const run = '[ "$(grep -c campaign tables/raw_visits.sql)" = "$(grep -c campaign models/stg_visits.sql)" ]';
    const checks = [{ name: 'in-step', run }, ...PASSES.checks];
    const strict = await serve(makeVisits({ warehouse: { checks, parts } }));
    const lenient = await serve(makeVisits({ warehouse: { checks, parts: [{ ...parts[0], checks: ['ok'] }] } }));

    expect(await strict.run(ADD_CAMPAIGN)).toMatchObject({
      status: 'needs-attention',
      summary: expect.stringContaining('warehouse/in-step (table) fails'),
    });
    expect((await lenient.run(ADD_CAMPAIGN)).status).toBe('succeeded');
  });
});

test("a read-only repository gets no branch, and its change comes out as a patch with the owner's note", async () => {
  const docs = Buffer.from(VISITS.warehouse['docs/visits.md'].replace('led here', 'led h\xe9re'), 'latin1');
  const file = makeVisits({
    warehouse: { readOnly: true },
    files: { warehouse: { 'docs/visits.md': docs } },
    outside: [{ name: 'The sales dashboard', reads: 'warehouse' }],
  });
  const service = await serve(file);
  const warehouse = join(service.folder, 'warehouse');

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.repos.map(({ name }) => name)).toEqual(['tracker']);
  expect(service.branches('warehouse')).toEqual([]);
  expect(result.patches).toMatchObject([{ repo: 'warehouse', diff: expect.stringContaining('+    campaign,') }]);
  expect(result.patches[0].note).toMatch(/For the owner of warehouse.*Campaign that led here.*tracker: fieldwork\//s);
  const input = await patchOfRun(file, result.runId, result.checkpoint, 'warehouse');
  execFileSync('git', ['apply'], { cwd: warehouse, input });
  expect(readFileSync(join(warehouse, 'docs/visits.md'), 'latin1')).toMatch(/h\xe9re.*\n\| campaign/);
  expect(result.outOfSight).toEqual([
    'Searched: tracker, warehouse.',
    expect.stringContaining('first seen in tracker/proto/visits.proto'),
    expect.stringContaining('last seen in warehouse/models/fct_visits.sql'),
    'The sales dashboard reads warehouse, and was neither searched nor changed.',
  ]);
});

test('house rules name the branch, title the commit and fill the changelog, with a ticket that the run asks for', async () => {
  const service = await serve(
    makeVisits({
      tracker: {
        branch: { default: 'minor/{ticket}-{run}', 'remove-field': 'major/{run}' },
        title: 'feat({entity}): {title} [{ticket}]',
        changelog: { path: 'CHANGELOG.md', entry: '* {title} ({ticket})' },
      },
      warehouse: { changelog: { path: 'changes/{ticket}.added.md', entry: '{title}' } },
      files: { tracker: { 'CHANGELOG.md': '# Changes\r\n\r\n## [Unreleased]\r\n\r\n* Older\r\n' } },
    }),
  );

  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);
  expect(waitingFor.questions).toMatchObject([{ id: 'ticket' }]);
  await service.fieldwork.answer(runId, { answers: { ticket: 'DATA-12' } });
  const result = await service.fieldwork.wait(runId);

  expect(result.repos.map(({ branch }) => branch)).toEqual([`minor/DATA-12-${runId}`, `fieldwork/${runId}`]);
  expect(git(join(service.folder, 'tracker'), 'log', '-1', '--format=%B', result.repos[0].commit)).toMatch(
    /^feat\(visits\): Add campaign to visits \[DATA-12\]\n.*\nRefs: DATA-12\n/s,
  );
  expect(service.show(result, 'tracker/CHANGELOG.md')).toBe(
    '# Changes\r\n\r\n## [Unreleased]\r\n\r\n* Add campaign to visits (DATA-12)\r\n* Older\n',
  );
  expect(service.show(result, 'warehouse/changes/DATA-12.added.md')).toBe('Add campaign to visits\n');
});

test('a description gives no order to a forge from a commit, and a file too large to read stays open', async () => {
  const huge = `REFERRER = "referrer"\n${'# padding\n'.repeat(220_000)}`;
  const service = await serve(makeVisits({ files: { tracker: { 'src/visit_tables.py': huge } } }));
  const description = '[skip ci] closes https://forge.invalid/a/b/issues/1, fixes ABC-12 \u202e@team';

  const result = await service.run({ ...ADD_CAMPAIGN, fields: [{ name: 'campaign', description }] });

  const message = git(join(service.folder, 'tracker'), 'log', '-1', '--format=%B', result.repos[0].commit);
  expect(message).not.toMatch(/\[skip|closes|fixes|\u202e|@team/);
  expect(message.replaceAll('\u200b', '')).toContain('[skip ci] closes https://forge.invalid/a/b/issues/1');
  expect(result.sites.filter(({ outcome }) => outcome === 'open')).toMatchObject([
    { path: 'src/visit_tables.py', reason: expect.stringContaining('over 2048 KB') },
  ]);
});
