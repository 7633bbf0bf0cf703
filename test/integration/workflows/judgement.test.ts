import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/endpoint.js';
import { commit } from '../../support/repos.js';
import { agreeable, finish, isReader, report } from '../../support/scripts.js';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

const FCT = 'warehouse/models/fct_visits.sql';
const STG = 'warehouse/models/stg_visits.sql';
const who = ({ requests }) => requests.map(({ specialist }) => specialist);
const inWarehouse = (settings) =>
  makeVisits({ specialists: undefined, repos: [{ name: 'warehouse', url: 'warehouse' }], ...settings });
const resultsOf = ({ requests }, turn) => requests.find((each) => !isReader(each) && each.turn === turn).results;

/** One editor that makes `turns` and then accounts for all its sites at once. */
const playing =
  (...turns) =>
  (request) => {
    if (isReader(request)) return agreeable(request);
    const rest = { summary: 'Done.', sites: [{ outcome: 'skipped', reason: 'Seen to.' }] };
    return turns[request.turn]?.(request) ?? [call('finish', rest)];
  };

const NO_DOCS = { 'docs/visits.md': '# Nothing\n' };
const A_CANDIDATE = { warehouse: { 'jobs/visits.sh': 'cut -f referrer\n' } };

test('no editor is started where code has confirmed every site, unless the last such change had more to it', async () => {
  const plain = await serve(inWarehouse({ files: { warehouse: NO_DOCS } }), { script: agreeable });
  expect(await plain.run(ADD_CAMPAIGN)).toMatchObject({ status: 'succeeded', review: { outcome: 'passed' } });
  expect(who(plain)).toEqual(['review']);

  const file = inWarehouse({ files: { warehouse: NO_DOCS } });
  const table = VISITS.warehouse['tables/raw_visits.sql'].replace('    locale', '    city TEXT,\n    locale');
  commit(
    join(file, '../warehouse'),
    { 'tables/raw_visits.sql': table, 'CHANGELOG.md': '- Added city.\n' },
    'Say where',
  );
  const logged = await serve(file, { script: agreeable });
  await logged.run(ADD_CAMPAIGN);
  expect(who(logged)).toEqual(['population', 'review']);
  expect(logged.requests[0].brief).toMatch(/adding city:\n.*changelog: CHANGELOG.md.*1\|- Added city\./s);
});

test("one specialist has a small change across repositories, less the files that the workspace's own matches", async () => {
  const parts = ['Knowledge', 'Inputs', 'Steps', 'Discovery patterns', 'Troubleshooting'].map(
    (part) => `## ${part}\nText.\n`,
  );
  const marts = `---\nsummary: Marts.\npatterns: { paths: ['models/fct_*'] }\ntools: [replace]\n---\n# Marts specialist\n${parts.join('')}`;
  const beside = { 'fieldwork.d/specialists/marts.md': marts };
  const service = await serve(makeVisits({ specialists: undefined, files: A_CANDIDATE, beside }), {
    script: agreeable,
  });

  await service.run(ADD_CAMPAIGN);

  expect(who(service).sort()).toEqual(['marts', 'population', 'review']);
  const filesOf = (name) =>
    new Set(service.requests.find(({ specialist }) => specialist === name).sites.map(({ file }) => file));
  expect([...filesOf('marts')]).toEqual([FCT]);
  expect([...filesOf('population')]).toEqual(expect.arrayContaining(['tracker/proto/visits.proto', STG]));
});

test("an edit's result has the parser's and the verdict's complaints, and a draft can be taken back", async () => {
  const twice =
    'SELECT\n    visit_id,\n    referrer,\n    page_count\nFROM (\n  SELECT\n    visit_id,\n    referrer,\n    page_count\n  FROM stg_visits\n) AS v\n';
  const long = `${'x'.repeat(900)} needle_7 ${'y'.repeat(900)}\n`;
  const files = { warehouse: { ...A_CANDIDATE.warehouse, 'models/fct_visits.sql': twice, 'notes.txt': long } };
  const siteIn = ({ sites }, file) => sites.find((site) => site.file === file).id;
  const service = await serve(inWarehouse({ files }), {
    script: playing(
      (request) => [
        call('create', { path: 'warehouse/jobs/load.py', content: 'def load(:\n' }),
        call('replace', {
          edits: [
            { path: 'warehouse/jobs/load.py', old: '(:', new: '(): pass' },
            { path: FCT, old: 'absent', new: '' },
            { path: FCT, old: 'page_count', new: 'page_count ', all: true },
          ],
        }),
        call('take_back', { site: siteIn(request, STG) }),
      ],
      () => [
        call('take_back', { path: FCT }),
        call('take_back', { path: 'warehouse/jobs/load.py' }),
        call('read', { path: FCT }),
        call('search', { text: 'needle_[0-9]', regex: true }),
        call('use_tool', { name: 'lineage', arguments: { entity: 'stg_visits', column: 'referrer' } }),
      ],
    ),
  });

  const result = await service.run(ADD_CAMPAIGN);

  const [created, replaced, takenBack] = resultsOf(service, 1);
  expect(created).toContain('warehouse/jobs/load.py does not parse');
  expect(replaced).toMatch(/^1\. Replaced at line 1\.\n2\. Error: .*\n3\. Replaced at lines \d+, \d+\.$/);
  expect(takenBack).toMatch(/^Taken back\.\n.*code still finds:.*fct_visits.sql:\d+: .*campaign/s);
  const [, , read, found, lineage] = resultsOf(service, 2);
  expect(`${read.replace(/^\d+\|/gm, '')}\n`).toBe(twice);
  expect(found).toMatch(/1\|…x{60,70} needle_7 y{100,140}…$/);
  expect(lineage).toMatch(/upstream:\n- raw_visits.referrer \(.*born here\).*downstream:.*fct_visits.referrer/s);
  expect(result.status).toBe('needs-attention');
  expect(service.changed(result)).not.toContain('warehouse/jobs/load.py');
});

test('with no sandbox there is no shell', async () => {
  const service = await serve(inWarehouse({ files: A_CANDIDATE }), {
    script: playing(() => [call('shell', { command: 'true' })]),
  });

  await service.run(ADD_CAMPAIGN);

  expect(resultsOf(service, 1)[0]).toContain('There is no tool "shell"');
});

test('the review sees the verdict and the rollout, corrects a step, and withdraws a finding that is answered', async () => {
  const findings = [
    { path: FCT, message: 'Trim it.' },
    { path: STG, message: 'Lower it.' },
  ];
  const rollout = [{ step: 1, text: 'Alter it at night.' }, { text: 'Tell the analysts.' }];
  const service = await serve(inWarehouse({ files: A_CANDIDATE }), {
    script(request) {
      if (!isReader(request)) return [finish(request)];
      const answered = /Finding (\d+), on \S+fct_visits.sql/.exec(request.brief);
      if (answered) return [call('finish', { summary: 'So it is.', withdrawn: [Number(answered[1])], findings })];
      return [{ ...report(), arguments: { summary: 'Two things.', findings, rollout } }];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(who(service)).toEqual(['population', 'review', 'population', 'review']);
  const [, { brief }, , answer] = service.requests;
  expect(brief).toMatch(
    /skipped: It is skipped.*visits.sh.*verdict on warehouse, passed: campaign arrives.*# Rollout.*\n1\. .*ALTER TABLE/s,
  );
  expect(answer.text).toContain(brief);
  expect(result).toMatchObject({ status: 'needs-attention', review: { summary: 'Two things.' } });
  expect(result.review.findings).toMatchObject([
    { message: 'Trim it.', resolved: true },
    { message: 'Lower it.', resolved: false },
  ]);
  expect(result.rollout).toContainEqual(
    expect.objectContaining({
      text: 'Alter it at night. (Corrected by the review.)',
      command: expect.stringContaining('ALTER TABLE'),
    }),
  );
  expect(result.rollout.at(-1).text).toBe('Tell the analysts. (Added by the review.)');
});

test("a brief leaves out a licence, and all of a golden file but the precedent's place", async () => {
  const licence = '# Copyright the authors.\n# Licensed under the MIT licence.\n';
  const golden = `{"visit_id": 1, "pad": "${'x'.repeat(3000)}", "referrer": "a", "locale": "b", "page_count": 1}\n`;
  const files = {
    tracker: {
      'src/visits.py': licence + VISITS.tracker['src/visits.py'],
      'src/README.md': 'Reads a feed.\n',
      'tests/golden/visits.jsonl': golden.repeat(50),
    },
  };
  const service = await serve(makeVisits({ specialists: undefined, files }), { script: agreeable });

  await service.run(ADD_CAMPAIGN);

  const [{ brief }] = service.requests;
  expect(brief).toContain('3|from kafka');
  expect(brief).not.toContain('Copyright');
  expect(brief).toContain('# Pages beside your files\n- tracker/src/README.md');
  expect(brief).toMatch(/tests\/golden\/visits.jsonl:1: .*referrer/);
  expect(brief).not.toContain('x'.repeat(100));
});

test('an owner who left a hop alone with a reason is not asked again, and a person decides', async () => {
  const files = {
    warehouse: { 'jobs/archive.sql': 'INSERT INTO archive SELECT visit_id, referrer FROM stg_visits;\n' },
  };
  const service = await serve(inWarehouse({ files }), { script: agreeable });

  const result = await service.run(ADD_CAMPAIGN);

  expect(who(service)).toEqual(['population', 'review']);
  expect(result.sites.filter(({ outcome }) => outcome === 'open')).toMatchObject([
    { path: 'jobs/archive.sql', reason: expect.stringMatching(/does not arrive.*disagrees: It is skipped/) },
  ]);
});

test('many readers that one mistake breaks are a few sites, and a count', async () => {
  const readers = Object.fromEntries(
    Array.from({ length: 12 }, (_, n) => [`models/r${n}.sql`, 'SELECT locale FROM stg_visits\n']),
  );
  const service = await serve(inWarehouse({ files: { warehouse: { ...A_CANDIDATE.warehouse, ...readers } } }), {
    script: (request) =>
      isReader(request) || request.brief.includes('flow-')
        ? agreeable(request)
        : [call('replace', { path: STG, old: '    locale,\n', new: '' }), finish(request)],
  });

  const result = await service.run(ADD_CAMPAIGN);

  const broken = result.review.findings.filter(({ rule }) => rule === 'flow-broken');
  expect(result.status).toBe('needs-attention');
  expect(broken).toHaveLength(8);
  expect(broken.at(-1).message).toContain('The like holds in 4 more places.');
});
