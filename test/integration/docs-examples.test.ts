import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findTemporalCli } from '../../cli/host/temporal-cli.js';
import { ENV } from '../cli/fixture.js';
import { blocks } from '../support/docs.js';
import { call } from '../support/endpoint.js';
import { git, makeRepo, scratch, writeFiles } from '../support/repos.js';
import { agreeable, finish } from '../support/scripts.js';
import { serve } from '../support/service.js';

const PYTHON = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fieldwork/python-sdk/bin/python');
const AUDITED = { gates: [{ action: 'approve', reason: 'Audited table' }] };

const WAREHOUSE = {
  'tables/orders.sql': 'create table orders (\n  id integer,\n  discount_code text,\n  total integer\n);\n',
  'models/stg_orders.sql': 'select\n  id,\n  discount_code,\n  total\nfrom orders\n',
  'tables/errors.sql': 'create table errors (\n  id integer,\n  duration double precision,\n  message text\n);\n',
  'models/stg_errors.sql': 'select\n  id,\n  duration,\n  message\nfrom errors\n',
  'models/fct_errors.sql': 'select\n  id,\n  duration\nfrom stg_errors\n',
};

/** The pipeline that the docs speak of, with a worker. */
async function shop({ settings, files, beside, script } = {}) {
  const folder = scratch();
  makeRepo({ ...WAREHOUSE, ...files }, join(folder, 'warehouse'));
  const repos = [{ name: 'warehouse', url: 'warehouse' }];
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'shop', repos, ...settings }), ...beside });
  const service = await serve(join(folder, 'fieldwork.yaml'), { script });
  const PATH = [join(folder, 'node_modules/.bin'), dirname(findTemporalCli()), ENV.PATH].join(':');
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(resolve('.'), join(folder, 'node_modules/fieldwork'));
  symlinkSync(resolve('dist/cli/main.js'), join(folder, 'node_modules/.bin/fieldwork'));
  return {
    ...service,
    /** What a shell line prints, where the package is installed. A run that needs attention exits with 1. */
    async shell(line) {
      const options = { cwd: folder, env: { ...ENV, ...service.env, PATH } };
      const ended = await promisify(execFile)('sh', ['-c', line], options).catch((error) => error);
      return ended.stdout + ended.stderr;
    },
    /** The server is shared with other tests, so only an example's address and names are changed. */
    localised: (example) =>
      example
        .replace('localhost:7233', service.env.TEMPORAL_ADDRESS)
        .replace(/(?<=task.queue[ =]"?)fieldwork/, service.env.FIELDWORK_TASK_QUEUE)
        .replace(/(?<=["'])shop(?=["'])/, service.workspace)
        .replaceAll('ticket-4821', `ticket-${service.workspace}`),
    published: (path) => git(join(folder, 'warehouse'), 'show', `${service.branches('warehouse')[0]}:${path}`),
  };
}

describe('integrating.md', () => {
  const examples = (language) => blocks('docs/integrating.md', language);
  const types = `--types node --typeRoots '${resolve('node_modules/@types')}'`;
  const tsc = `'${resolve('node_modules/.bin/tsc')}' --strict --skipLibCheck --module nodenext ${types}`;

  test('the TypeScript example compiles, and approves and ends a run', async () => {
    const { folder, shell, localised, published } = await shop({ settings: AUDITED });
    writeFiles(folder, { 'example.mts': localised(examples('ts')[0]) });

    expect(await shell(`${tsc} example.mts && node example.mjs`)).toMatch(/^succeeded \[/);
    expect(published('models/stg_orders.sql')).toContain('coupon_code,');
  });

  test("the worker's example compiles, polls and lets its process end", async () => {
    const { folder, shell } = await shop();
    writeFiles(folder, { 'example.mts': examples('ts')[1] });

    expect(await shell(`${tsc} example.mts && node example.mjs && echo Ended.`)).toMatch(
      /^The worker is polling.\nEnded/,
    );
  });

  test('the Python example ends a run', async () => {
    const { folder, shell, localised, published } = await shop();
    writeFiles(folder, { 'example.py': localised(examples('python')[0]) });

    expect(await shell(`'${PYTHON}' example.py`)).toMatch(/^succeeded \[/);
    expect(published('models/stg_orders.sql')).toContain('coupon_code,');
  });

  test("the lines for Temporal's CLI start, query, approve and end a run", async () => {
    const { shell, localised, wait, published } = await shop({ settings: AUDITED });
    const [start, query, approve, result] = localised(examples('sh')[0]).split(/\n(?=temporal)/);

    await shell(start);
    const { digest } = (await wait(localised('ticket-4821'))).waitingFor;
    expect(await shell(query)).toContain(digest);
    await shell(approve.replace('…', digest));

    expect(await shell(result)).toContain('"status":"succeeded"');
    expect(published('models/stg_orders.sql')).toContain('coupon_code,');
  });
});

test('the requests and sentences of requests.md do what it says', async () => {
  const [plain, hopping] = blocks('docs/requests.md', 'yaml');
  const [add, ask] = blocks('docs/requests.md', 'sh')[0].trim().split('\n');
  const { shell, show } = await shop({ beside: { 'plain.yaml': plain, 'hopping.yaml': hopping } });
  const lines = ['fieldwork run plain.yaml', 'fieldwork run hopping.yaml', add, ask];

  const [described, hopped, added, impact] = await Promise.all(
    lines.map(async (line) => JSON.parse(await shell(`${line} --json 2>/dev/null`))),
  );

  for (const result of [described, added]) {
    expect(result.status).toBe('succeeded');
    expect(show(result, 'warehouse/models/stg_orders.sql')).toContain('coupon_code,');
  }
  expect(show(hopped, 'warehouse/tables/errors.sql')).toContain('wait_ms double');
  expect(show(hopped, 'warehouse/models/fct_errors.sql')).toContain('wait_seconds');
  expect(show(hopped, 'warehouse/models/stg_errors.sql')).toMatch(/wait_ms \/ 1000 as wait_seconds/i);
  expect(impact).toMatchObject({ template: 'impact-report', repos: [] });
  expect(impact.sites.map(({ path }) => path)).toContain('models/stg_orders.sql');
});

test("extending.md's template gives a panel to its specialist, and an MQTT reader its page", async () => {
  const files = {
    'panels/orders.json': '{\n  "columns": [\n    "id",\n    "discount_code",\n    "total"\n  ]\n}\n',
    'read_orders.py':
      'import paho.mqtt.client\n\ndef read_order(message):\n    return {\n        "id": message["id"],\n        "discount_code": message["discount_code"],\n    }\n',
  };
  const [specialist, source] = blocks('docs/extending.md', 'markdown');
  const [workspace, template] = blocks('docs/extending.md', 'yaml');
  const beside = {
    'fieldwork.yaml': workspace,
    'fieldwork.d/specialists/dashboards.md': specialist,
    'fieldwork.d/knowledge/sources/mqtt.md': source,
    'fieldwork.d/templates/chart-field.yaml': template,
  };
  const column = { path: 'warehouse/panels/orders.json', old: '"total"', new: '"coupon_code",\n    "total"' };
  const script = (request) =>
    request.specialist === 'dashboards' ? [call('replace', column), finish(request, () => true)] : agreeable(request);
  const { shell, requests, published } = await shop({ files, beside, script });

  expect(await shell(blocks('docs/extending.md', 'sh')[0])).toContain(': succeeded');

  const briefed = (name) => requests.filter(({ specialist }) => specialist === name);
  expect(briefed('dashboards')).toMatchObject([{ sites: [{ file: 'warehouse/panels/orders.json' }] }]);
  expect(briefed('dashboards')[0].text).toMatch(/Add the column to the panel's list.*sales/s);
  expect(briefed('population').map(({ text }) => text)).toContainEqual(expect.stringContaining('A retained message'));
  expect(published('panels/orders.json')).toContain('"coupon_code",');
});
