import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { sample as RAILS } from '../../activities/flow/extractors/migration-history/sample.js';
import { ALEMBIC, DJANGO } from '../../activities/migrations/projects.js';
import { call } from '../../support/endpoint.js';
import { unmark } from '../../support/flow.js';
import { adding, PARCELS } from '../../support/parcels.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { agreeable, finish, isReader } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';

async function serveParcels({ files = PARCELS, repo = {}, settings = {}, ...options } = {}) {
  const folder = scratch();
  const app = makeRepo(files, join(folder, 'app'));
  const repos = [{ name: 'app', url: 'app', ...(typeof repo === 'function' ? repo(app) : repo) }];
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'post', repos, ...settings }) });
  const service = await serve(join(folder, 'fieldwork.yaml'), options);
  /** The new field's number and the new migration's version, as the branch has them. */
  function readNumbers(result) {
    const [{ name }] = result.request.fields;
    const versions = service.changed(result).flatMap((path) => /db\/(\d+)_.*\.(up|down)\.sql/.exec(path)?.[1] ?? []);
    expect([result.status, versions.length, new Set(versions).size]).toEqual(['succeeded', 2, 1]);
    return `${new RegExp(`${name} = (\\d+)`).exec(service.show(result, 'app/parcels.proto'))[1]} ${versions[0]}`;
  }
  return { ...service, app, readNumbers };
}

const THREE = ['gift_note', 'door_code', 'bay'];
/** It holds only once the draft has written its migration. */
const GATES = [{ action: 'approve', path: 'db/*_add_*' }];
const APART = ['7 0003', '8 0004', '9 0005'];

test.each([
  ['a local repository', {}],
  ['a git URL, with a house rule for branches', (app) => ({ url: `file://${app}`, branch: 'data/{entity}.{run}' })],
])('a run takes the numbers after those of an open branch of %s, and names it', async (_, repo) => {
  const { run, readNumbers } = await serveParcels({ repo });
  const first = await run(adding('gift_note'));
  const second = await run(adding('door_code'));

  expect([first, second].map(readNumbers)).toEqual(APART.slice(0, 2));
  const neighbour = `the open branch ${first.repos[0].branch}`;
  expect(first.warnings).toEqual([]);
  expect(second.warnings).toEqual([
    expect.stringContaining(`${neighbour} has 0003_add_gift_note.up.sql. This change has 0004_add_door_code.up.sql.`),
    expect.stringContaining(`${neighbour} has Parcel.gift_note = 7. This change has Parcel.door_code = 8.`),
  ]);
  expect(second.rollout[0].text).toMatch(/in the order of their versions/);
  expect(second.decisions.fields[0].numbers).toEqual({ 'parcels.proto': 8 });
  expect(JSON.stringify([second.sites, second.rollout])).not.toContain('0003_add_door_code');
});

test('runs at the same moment take numbers of their own', async () => {
  const { run, readNumbers } = await serveParcels();
  const results = await Promise.all(THREE.map((name) => run(adding(name))));
  expect(results.map(readNumbers).sort()).toEqual(APART);
});

test('so do runs on machines that share only a remote store', async () => {
  const store = scratch();
  git(store, 'init', '-q', '--bare');
  const settings = { store, gates: GATES };
  const one = await serveParcels({ repo: (app) => ({ url: `file://${app}` }), settings });
  const others = THREE.slice(1).map(() => {
    const file = join(scratch(), 'fieldwork.yaml');
    cpSync(join(one.folder, 'fieldwork.yaml'), file);
    return serve(file);
  });
  const machines = [one, ...(await Promise.all(others))];
  const waiting = await Promise.all(machines.map((machine, at) => machine.run(adding(THREE[at]))));
  const results = machines.map(async ({ fieldwork, wait }, at) => {
    let result = waiting[at];
    while (result.waitingFor) {
      await fieldwork.approve(result.runId, { by: 'Tester' });
      result = await wait(result.runId);
    }
    return result;
  });
  expect((await Promise.all(results)).map(one.readNumbers).sort()).toEqual(APART);
});

test('a deleted or merged branch holds nothing, and a run that is started again keeps its numbers', async () => {
  const { run, readNumbers, app } = await serveParcels();
  const [first, second] = [await run(adding('gift_note')), await run(adding('door_code'))];
  git(app, 'branch', '-D', first.repos[0].branch);
  commit(app, { 'README.md': 'Parcels\n' });

  const again = await run(adding('door_code'));
  expect([again.repos[0].base, again.warnings]).toEqual([git(app, 'rev-parse', 'main'), []]);
  expect(readNumbers(again)).toBe('8 0004');

  git(app, 'merge', '--squash', second.repos[0].branch);
  commit(app, {});
  const third = await run(adding('bay'));
  expect([readNumbers(third), third.warnings]).toEqual(['9 0005', []]);
});

test('a run holds its numbers while it waits, and not once it is rejected; resumed, it gives way', async () => {
  const { run, wait, fieldwork, readNumbers, folder } = await serveParcels({ settings: { gates: GATES } });
  const waiting = await run(adding('gift_note'));
  editWorkspace(join(folder, 'fieldwork.yaml'), (workspace) => Object.assign(workspace, { gates: [] }));
  const second = await run(adding('door_code'));
  expect(readNumbers(second)).toBe('8 0004');
  expect(second.warnings.join()).toContain(`the open run ${waiting.runId} has Parcel.gift_note = 7`);

  await fieldwork.reject(waiting.runId, { by: 'Tester' });
  await fieldwork.wait(waiting.runId);
  expect(readNumbers(await run(adding('bay')))).toBe('7 0005');

  await fieldwork.resume(waiting.runId);
  expect(readNumbers(await wait(waiting.runId))).toBe('9 0003');
});

test.each([
  ['Django', DJANGO, 'app/depot/migrations/0004_add_door_code.py', /makemigrations --merge/],
  ['Alembic', ALEMBIC, expect.stringMatching(/versions\/\w+_add_door_code/), /set down_revision to the head/],
])('the rollout says what the second merge needs in a chain of %s', async (_, files, path, advice) => {
  const { run, changed } = await serveParcels({ files });
  const [first, second] = [await run(adding('gift_note')), await run(adding('door_code'))];
  expect([second.status, changed(second)]).toEqual(['succeeded', expect.arrayContaining([path])]);
  expect(second.rollout[0].text).toContain(first.repos[0].branch);
  expect(second.rollout[0].text).toMatch(advice);
  expect(second.warnings).toEqual([second.rollout[0].text]);
});

/** Two runs, in each of which a specialist also writes the second migration of another series. */
async function runWithSpecialist(content) {
  const script = (request) => {
    const name = request.text.includes('door_code') ? 'door_code' : 'gift_note';
    const ownsProto = request.sites.some(({ file }) => file === 'app/parcels.proto');
    if (isReader(request) || !ownsProto) return agreeable(request);
    return [call('create', { path: `app/cache/migrations/2_${name}.sql`, content }), finish(request)];
  };
  const files = { ...PARCELS, 'cache/migrations/1_make.sql': 'CREATE TABLE hits (n INTEGER);\n' };
  const service = await serveParcels({ files, settings: { specialists: 'all' }, script });
  await service.run(adding('gift_note'));
  return { ...service, result: await service.run(adding('door_code')) };
}

test("a specialist's version gives way too", async () => {
  const { result, readNumbers, changed } = await runWithSpecialist('DELETE FROM hits;\n');
  expect(readNumbers(result)).toBe('8 0004');
  expect(changed(result).filter((path) => path.includes('cache'))).toEqual(['app/cache/migrations/3_door_code.sql']);
});

test('a version that the migration itself quotes goes back to its owner', async () => {
  const { result, requests } = await runWithSpecialist('PRAGMA user_version = 2;\n');
  expect(requests.some(({ brief }) => brief.includes('has taken 2. Give door_code 3'))).toBe(true);
  expect(result.status).toBe('needs-attention');
});

test('a large repository, whose draft has a thread of its own, sees which runs have ended', async () => {
  const models = Array.from({ length: 201 }, (_, at) => [`reports/r${at}.sql`, 'SELECT 1 AS one\n']);
  const { run, readNumbers, app } = await serveParcels({ files: { ...PARCELS, ...Object.fromEntries(models) } });
  git(app, 'branch', '-D', (await run(adding('gift_note'))).repos[0].branch);
  expect(readNumbers(await run(adding('door_code')))).toBe('7 0003');
});

test('what was merged while a run waited to start is taken too', async () => {
  const gates = [{ action: 'approve' }];
  const { run, wait, merge, fieldwork, readNumbers, app, folder } = await serveParcels({ settings: { gates } });
  const { runId } = await run(adding('door_code'));
  editWorkspace(join(folder, 'fieldwork.yaml'), (workspace) => Object.assign(workspace, { gates: [] }));
  const other = await run(adding('gift_note'));
  merge(other);
  git(app, 'branch', '-D', other.repos[0].branch);
  await fieldwork.approve(runId, { by: 'Tester' });
  expect(readNumbers(await wait(runId))).toBe('8 0004');
});

test('a version that the base takes after the last check is given up', async () => {
  const { run, wait, fieldwork, readNumbers, app } = await serveParcels({ settings: { gates: GATES } });
  let result = await run(adding('door_code'));
  commit(app, {
    'db/0003_other.up.sql': 'CREATE TABLE bays (n INTEGER);\n',
    'db/0003_other.down.sql': 'DROP TABLE bays;\n',
  });
  while (result.waitingFor) {
    await fieldwork.approve(result.runId, { by: 'Tester' });
    result = await wait(result.runId);
  }
  expect(readNumbers(result)).toBe('7 0004');
});

test("Thrift's ids and values give way, with a program's copy of the enum", async () => {
  const files = {
    'parcels.thrift': 'enum Size {\n  SMALL = 1,\n}\n\nstruct Parcel {\n  1: optional string ship_code\n}\n',
    'sizes.py': 'from enum import IntEnum\n\n\nclass Size(IntEnum):\n    SMALL = 1\n',
  };
  // In stages, the program's enum is drafted after Thrift's has given way.
  const { run, show } = await serveParcels({ files, settings: { specialists: 'all' } });
  const addValue = (value) => run({ template: 'add-enum-value', entity: 'Size', like: 'SMALL', value });
  await Promise.all([run(adding('gift_note')), addValue('LARGE')]);
  const [field, value] = await Promise.all([run(adding('door_code')), addValue('HUGE')]);
  expect(show(field, 'app/parcels.thrift')).toContain('3: optional string door_code');
  expect(show(value, 'app/parcels.thrift')).toContain('HUGE = 3');
  expect(show(value, 'app/sizes.py')).toContain('HUGE = 3');
});

test('a run keeps its one migration and its version when the first of two neighbours is merged under it', async () => {
  const gates = [{ action: 'approve', path: 'db/migrate/*_add_bay*' }];
  const files = unmark(RAILS).before;
  const { run, wait, merge, changed, fieldwork } = await serveParcels({ files, settings: { gates } });
  const [first] = [await run(adding('gift_note')), await run(adding('door_code'))];
  let result = await run(adding('bay'));
  merge(first);
  while (result.waitingFor) {
    await fieldwork.approve(result.runId, { by: 'Tester' });
    result = await wait(result.runId);
  }
  // Both changed the version at the top of the dump, which is Rails's to write again.
  const open = result.sites.flatMap(({ outcome, path }) => (outcome === 'open' ? path : []));
  expect(new Set(open)).toEqual(new Set(['db/schema.rb']));
  expect([result.status, result.repos[0].base]).toEqual(['needs-attention', first.repos[0].commit]);
  const [taken] = /\d+/.exec(changed(first)[0]);
  expect(changed(result)).toEqual([`app/db/migrate/${BigInt(taken) + 2n}_add_bay.rb`]);
});
