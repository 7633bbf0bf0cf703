import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { call } from '../../support/endpoint.js';
import { commit, writeFiles } from '../../support/repos.js';
import { agreeable, finish, isReader, report } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const FCT = 'warehouse/models/fct_visits.sql';
const TRAFFIC = 'warehouse/models/traffic.sql';
const who = (requests) => requests.map(({ specialist }) => specialist);

test("writes to another's, a generated and a protected file are refused, as is a finish that leaves a site out", async () => {
  const file = makeVisits({
    tracker: {
      generate: [{ run: 'cp proto/visits.proto gen/visits.txt', inputs: ['proto/**'], outputs: ['gen/**'] }],
      protect: ['LICENSE'],
      checks: [{ name: 'lint', run: 'sh lint.sh' }],
    },
    files: {
      tracker: {
        'gen/visits.txt': 'old\n',
        LICENSE: 'old\n',
        'lint.sh': ': old\n',
        '.github/workflows/ci.yml': 'old: 1\n',
      },
    },
  });
  const paths = [
    FCT,
    'tracker/gen/visits.txt',
    'tracker/LICENSE',
    'tracker/lint.sh',
    'tracker/.github/workflows/ci.yml',
  ];
  const service = await serve(file, {
    script(request) {
      if (request.specialist !== 'schema' || request.turn === 2) return agreeable(request);
      if (request.turn) return [finish({ sites: [] })];
      return [...paths.map((path) => call('replace', { path, old: 'old', new: 'new' })), finish(request)];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  const [, refusals, unaccounted] = service.requests
    .filter(({ specialist }) => specialist === 'schema')
    .map(({ results }) => results);
  const expected = [
    'belongs to transformation',
    'is generated',
    'is protected',
    'is protected',
    'is protected',
    'an edit in this turn failed',
  ];
  expect(refusals).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(unaccounted[0]).toMatch(/Site \d+ \(tracker\/proto\/visits.proto\) is not accounted for/);
  expect(service.changed(result).filter((key) => key.startsWith('tracker'))).toEqual([
    'tracker/gen/visits.txt',
    'tracker/proto/visits.proto',
    'tracker/src/visits.py',
  ]);
  expect(service.show(result, 'tracker/gen/visits.txt')).toContain('campaign');
});

test('a check that fails on the base, or only once, reaches no model', async () => {
  const file = makeVisits();
  const marker = join(file, '../ran');
  const flaky = `! grep -q campaign models/fct_visits.sql || [ -e ${marker} ] || { touch ${marker}; exit 1; }`;
  editWorkspace(file, ({ repos }) => {
    repos[0].checks = [{ name: 'rotten', run: 'echo "src/visits.py:3: error: rotten"; exit 1' }];
    repos[1].checks = [{ name: 'flaky', run: flaky }];
  });
  const service = await serve(file, { script: agreeable });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({
    status: 'succeeded',
    verified: false,
    checks: [
      { outcome: 'failed', alreadyFailing: true },
      { outcome: 'passed', flaky: true },
    ],
  });
  expect(service.requests.filter(({ text }) => text.includes('error: rotten'))).toEqual([]);
  expect(new Set(who(service.requests)).size).toBe(service.requests.length);
});

test("review's findings get one round of repair, and one that its owner disputes stays open", async () => {
  const findings = [
    { path: FCT, line: 4, message: 'Lower its case.' },
    { path: 'warehouse/docs/visits.md', line: 7, message: 'Say more.' },
  ];
  const service = await serve(makeVisits(), {
    script(request) {
      if (request.specialist === 'review') return [report('Two things.', findings)];
      if (!request.brief.includes('Lower its case.')) return agreeable(request);
      return [
        call('replace', { path: FCT, old: 'campaign,', new: 'lower(campaign) AS campaign,' }),
        finish(request, () => true),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result).toMatchObject({
    status: 'needs-attention',
    review: { outcome: 'findings', findings: [{ resolved: true }, { resolved: false }] },
  });
  expect(result.summary).toContain('warehouse/docs/visits.md:7');
  expect(who(service.requests).filter((name) => name === 'review')).toHaveLength(2);
  expect(service.show(result, FCT)).toContain('lower(campaign)');
});

test('where two specialists claim one file, the later runs again', async () => {
  const service = await serve(makeVisits(), {
    script(request) {
      if (!['schema', 'storage'].includes(request.specialist) || request.turn) return agreeable(request);
      return [
        call('replace', { path: TRAFFIC, old: 'SELECT', new: `SELECT -- ${request.specialist}` }),
        finish(request),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(service.show(result, TRAFFIC)).toMatch(/^SELECT -- schema\n/);
  expect(service.requests.findLast(({ specialist }) => specialist === 'storage').results[0]).toContain(
    'belongs to schema',
  );
});

test("the first editor's amendment steers the later draft, and a later one's is an objection", async () => {
  const service = await serve(makeVisits(), {
    script(request) {
      const amend = (more) =>
        finish(request, undefined, { decisions: [{ field: 'campaign', reason: 'House style.', ...more }] });
      if (request.specialist === 'documentation') return [amend({ name: 'campaign_name' })];
      if (request.specialist !== 'storage') return agreeable(request);
      return [
        call('replace', { path: 'warehouse/tables/raw_visits.sql', old: 'campaign', new: 'utm_campaign' }),
        amend({ name: 'utm_campaign' }),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(service.show(result, FCT)).toContain('    utm_campaign,');
  expect(result.decisions.fields.map(({ repo, name }) => [repo, name])).toEqual([
    ['tracker', 'campaign'],
    ['warehouse', 'utm_campaign'],
  ]);
  expect(result.decisions.notes).toMatchObject([
    { kind: 'departure', by: 'storage' },
    { kind: 'objection', by: 'documentation' },
  ]);
});

test('code catches a reused number that a model wrote, and sends it back', async () => {
  const path = 'tracker/proto/visits.proto';
  const service = await serve(makeVisits(), {
    script(request) {
      if (request.specialist !== 'schema') return agreeable(request);
      const [old, next] = request.brief.includes('There is more') ? [2, 6] : [6, 2];
      return [
        call('replace', { path, old: `campaign = ${old}`, new: `campaign = ${next}` }),
        finish(request, () => true),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.status, result.summary).toBe('succeeded');
  expect(result.lessons.map(({ rule }) => rule)).toContain('number-reused');
  expect(service.show(result, path)).toContain('campaign = 6');
});

test("a wire number can be amended, and a neighbour's finding may be met already", async () => {
  const path = 'tracker/proto/visits.proto';
  const service = await serve(makeVisits(), {
    script(request) {
      if (request.brief.includes('From documentation')) return [finish(request, () => true)];
      if (request.specialist === 'documentation')
        return [finish(request, undefined, { findings: [{ path: FCT, message: 'Add it.' }] })];
      if (request.specialist !== 'schema') return agreeable(request);
      const decisions = [{ field: 'campaign', number: 20, reason: 'Marketing fields start there.' }];
      return [
        call('replace', { path, old: 'campaign = 6', new: 'campaign = 20' }),
        finish(request, undefined, { decisions, rollout: ['Release the schema package.'] }),
      ];
    },
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(result.status).toBe('succeeded');
  expect(result.rollout.at(-1)).toEqual({ kind: 'deploy', repo: 'tracker', text: 'Release the schema package.' });
  expect(result.decisions.fields[0].numbers).toEqual({ 'proto/visits.proto': 20 });
  expect(service.requests.filter(({ turn }) => turn > 0)).toEqual([]);
  expect(service.requests[0].brief).toContain(`${FCT} (transformation, yet to do line 3`);
});

test("a brief shows a long file's settings, the house rules, and where the new name stands already", async () => {
  const filler = Array.from({ length: 300 }, (_, index) => `    measure_${index},\n`).join('');
  const warehouse = {
    'models/fct_visits.sql': `{{ config(materialized='incremental') }}\nSELECT\n${filler}    referrer,\n    visit_id\nFROM stg_visits\n`,
    'docs/glossary.md': 'A campaign is a paid promotion.\n',
    'AGENTS.md': '# Rules\nEvery new column is lower case.\n',
  };
  const file = makeVisits({ files: { warehouse } });
  editWorkspace(file, ({ repos }) => repos.shift());
  const service = await serve(file, { script: agreeable });

  await service.run(ADD_CAMPAIGN);

  const [{ brief }] = service.requests;
  for (const text of [
    "1|{{ config(materialized='incremental') }}",
    'warehouse/docs/glossary.md:1',
    'Every new column is lower case.',
  ]) {
    expect(brief).toContain(text);
  }
  expect(brief).not.toContain('measure_100,');
});

test('a small change in one repository is not split, and a budget stops a specialist that goes on', async () => {
  const file = makeVisits({ budget: { turns: 3 } });
  editWorkspace(file, ({ repos }) => repos.shift());
  const service = await serve(file, {
    script: (request) => (isReader(request) ? agreeable(request) : [call('search', { text: `turn ${request.turn}` })]),
  });

  const result = await service.run(ADD_CAMPAIGN);

  expect(who(service.requests)).toEqual(['population', 'population', 'population', 'review']);
  expect(result.status).toBe('needs-attention');
  expect(result.sites.find(({ outcome }) => outcome === 'open').reason).toContain('budget.turns');
});

test('rarer tools are found and called through the two fixed ones', async () => {
  const commands = { sample: { run: 'printf "[%s]"', description: 'Prints a sample of a live table.' } };
  const use = (name, input) => call('use_tool', { name, arguments: input });
  const service = await serve(makeVisits({ commands }), {
    script: (request) =>
      request.turn
        ? agreeable(request)
        : [
            call('search_tools', { query: 'live sample' }),
            use('sample', { args: ['$(echo no); a b'] }),
            use('lineage', { entity: 'stg_visits' }),
            use('history', { path: 'warehouse/models' }),
            use('knowledge', { name: 'storage/clickhouse' }),
            use('knowledge', { name: 'sources/kafka' }),
          ],
  });

  commit(join(service.folder, 'warehouse'), { 'models/one.sql': 'SELECT 1\n' }, 'Count to one');

  const result = await service.run({ template: 'impact-report', entity: 'visits', field: 'referrer' });

  const expected = [
    '"name":"sample"',
    '[$(echo no); a b]',
    'fct_visits (warehouse/models/fct_visits.sql)',
    'Count to one',
    'Distributed',
    'is not among the pages',
  ];
  expect(service.requests[1].results).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(Object.keys(result.versions)).toContain('knowledge/storage/clickhouse');
});

test('a workspace adds a specialist, a data source and a template with no code, and edits to them need no restart', async () => {
  const page = (frontMatter, body) => `---\n${stringify(frontMatter)}---\n${body}\n`;
  const parts = ['Knowledge', 'Inputs', 'Steps', 'Discovery patterns', 'Troubleshooting'].map(
    (part) => `## ${part}\nMind the panels.`,
  );
  const source = (advice) => page({ summary: 'MQTT', patterns: { content: ['paho\\.mqtt'] } }, `# MQTT\n${advice}`);
  const file = makeVisits({
    files: {
      tracker: {
        'src/kiosk_visits.py':
          'import paho.mqtt\n\n\ndef read_visit(message):\n    return {\n        "referrer": message["referrer"],\n    }\n',
      },
      warehouse: {
        'panels/visits.json': '{\n  "table": "visits",\n  "columns": [\n    "visit_id",\n    "referrer"\n  ]\n}\n',
      },
    },
    beside: {
      'fieldwork.d/knowledge/sources/mqtt.md': source('Retained messages come twice.'),
      'fieldwork.d/specialists/dashboards.md': page(
        {
          summary: 'Dashboards.',
          tools: ['read', 'replace'],
          patterns: { paths: ['panels/**'], content: ['"columns"'] },
          inputs: { panel: { ask: 'Which panel?' } },
        },
        `# Dashboards specialist\n${parts.join('\n')}`,
      ),
      'fieldwork.d/templates/chart-field.yaml': stringify({
        name: 'chart-field',
        summary: 'Adds a field and charts it.',
        goal: 'Add the field, and show it on the panel.',
        inputs: {
          entity: { kind: 'entity', ask: 'Which?' },
          like: { kind: 'name', ask: 'Like?' },
          fields: { kind: 'fields', ask: 'What?' },
        },
        search: { follow: 'like', adds: 'fields' },
        alreadyThere: { rule: 'added', meaning: 'It is charted.' },
        draft: true,
        stages: [
          { name: 'fill', specialists: ['population'] },
          { name: 'chart', specialists: ['dashboards'] },
        ],
        owner: 'population',
      }),
    },
  });
  const service = await serve(file, { script: agreeable });
  const request = { ...ADD_CAMPAIGN, template: 'chart-field' };

  const { runId, waitingFor } = await service.run(request);
  expect(waitingFor.questions).toMatchObject([{ id: 'panel', text: 'Which panel?' }]);
  await service.fieldwork.answer(runId, { answers: { panel: 'Traffic' } });
  const result = await service.wait(runId);

  expect(result.status).toBe('succeeded');
  expect(result.stages.flatMap(({ specialists }) => specialists)).toEqual(
    expect.arrayContaining(['population:mqtt', 'dashboards']),
  );
  expect(service.show(result, 'warehouse/panels/visits.json')).toContain('"campaign"');
  expect(service.requests.find(({ specialist }) => specialist === 'dashboards').brief).toContain('panel: Traffic');
  expect(service.requests.filter(({ system }) => system.includes('come twice'))).toHaveLength(1);

  writeFiles(service.folder, { 'fieldwork.d/knowledge/sources/mqtt.md': source('Topics are case-sensitive.') });
  const next = await service.run({ ...request, panel: 'Traffic' });
  expect(service.requests.filter(({ system }) => system.includes('case-sensitive.'))).toHaveLength(1);
  expect(next.versions['knowledge/sources/mqtt']).not.toBe(result.versions['knowledge/sources/mqtt']);
});
