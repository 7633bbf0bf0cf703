import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/endpoint.js';
import { commit, git, scratch } from '../support/repos.js';
import { agreeable, finish } from '../support/scripts.js';
import { editWorkspace, eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';
import { anotherMachine, shareThroughGit } from '../worker/apart.js';
import { workerProcess } from '../worker/process.js';

const SOURCE = 'tracker/src/visits.py';
const edit = (old, text) => call('replace', { path: SOURCE, old, new: text });

test('when one worker is removed with its folder, another finishes the run', async () => {
  const file = makeVisits({ tracker: { checks: [{ name: 'tidy', run: '! grep -n FIXME /dev/null src/visits.py' }] } });
  shareThroughGit(file);
  let isCutOff = false;
  const model = new EventEmitter();
  const cutOff = once(model, 'cut off');
  const script = (request) => {
    if (!request.sites.some((site) => site.file === SOURCE)) return agreeable(request);
    if (request.brief.includes('tidy fails')) return [edit('  # FIXME', ''), finish(request, () => true)];
    if (request.turn === 0) return [edit('payload["campaign"],', 'payload.get("campaign"),  # FIXME')];
    if (isCutOff) return [finish(request)];
    // The first worker is lost in this call, when an edit exists that no checkpoint holds yet.
    isCutOff = model.emit('cut off');
    return { raw() {} };
  };
  const service = await serve(file, { script, worker: false });
  const [here, there] = [anotherMachine(file), anotherMachine(file)];
  const first = await workerProcess(here, service.env);
  const runId = await service.start(ADD_CAMPAIGN);
  await cutOff;

  await workerProcess(there, service.env);
  first.kill('SIGKILL');
  await first.ended;
  rmSync(here, { recursive: true, maxRetries: 5 });
  // The base has moved on meanwhile; the run stays on the one that it pinned.
  commit(join(service.folder, 'tracker'), { 'README.md': 'Later.\n' });

  const result = await service.wait(runId);
  expect(result).toMatchObject({ status: 'succeeded', checks: [{ name: 'tidy', outcome: 'passed' }] });
  expect(service.show(result, SOURCE)).toContain('"campaign": payload.get("campaign"),\n');
  expect(service.show(result, 'warehouse/tables/raw_visits.sql')).toContain('campaign TEXT');
  expect(service.changed(result)).not.toContain('tracker/README.md');
  expect(
    service.requests.filter(({ turn, brief }) => turn === 0 && /^## tracker\/src\/visits\.py/m.test(brief)),
  ).toHaveLength(2);
  expect(existsSync(join(service.folder, '.fieldwork'))).toBe(false);
});

test("a run about a person's branch goes on from another machine", async () => {
  const file = makeVisits({
    tracker: { checks: [{ name: 'has-note', run: 'test -f NOTE' }] },
    gates: [{ action: 'block', template: 'validate-branch', reason: 'A freeze.' }],
  });
  shareThroughGit(file);
  const tracker = join(dirname(file), 'tracker');
  git(tracker, 'switch', '-q', '-c', 'noted');
  commit(tracker, { NOTE: 'Noted.\n' });
  git(tracker, 'switch', '-q', 'main');
  const service = await serve(file, { worker: false });
  const first = await service.addWorker({}, [join(anotherMachine(file), 'fieldwork.yaml')]);
  const { runId } = await service.run({ template: 'validate-branch', branch: 'noted' });
  await first.stop();

  editWorkspace(file, (workspace) => Object.assign(workspace, { gates: [] }));
  await service.addWorker({}, [join(anotherMachine(file), 'fieldwork.yaml')]);
  await service.fieldwork.resume(runId);
  expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', checks: [{ outcome: 'passed' }] });
});

test('a run with no model pushes to the store at its start, its numbers, publishing and its end, and leaves one ref', async () => {
  const file = makeVisits();
  const store = shareThroughGit(file);
  writeFileSync(join(store, 'hooks/post-receive'), '#!/bin/sh\ncut -d/ -f3 | uniq >>pushes\n', { mode: 0o755 });
  const service = await serve(file);
  const result = await service.run(ADD_CAMPAIGN);

  expect(service.show(result, 'warehouse/tables/raw_visits.sql')).toContain('campaign TEXT');
  expect(readFileSync(join(store, 'pushes'), 'utf8')).toBe('runs\nnumbers\nruns\nruns\n');
  expect(git(store, 'for-each-ref', '--format=%(refname)').split('\n')).toEqual([
    'refs/fieldwork/numbers',
    expect.stringMatching(/^refs\/fieldwork\/runs\//),
  ]);
});

test('a worker takes again the steps that a lost one had not pushed', async () => {
  const started = join(scratch(), 'started');
  const hold = `test -e '${started}' || { touch '${started}'; sleep 600; }`;
  const file = makeVisits({ warehouse: { checks: [{ name: 'has-it', run: `${hold}; grep -rq campaign tables` }] } });
  shareThroughGit(file);
  const service = await serve(file, { worker: false });
  const here = anotherMachine(file);
  const first = await workerProcess(here, service.env);
  const runId = await service.start(ADD_CAMPAIGN);
  await eventually(() => existsSync(started));
  const { events } = await service.fieldwork.temporal.workflow.getHandle(runId).fetchHistory();
  const scheduled = events.findLast((event) => event.activityTaskScheduledEventAttributes);
  const ref = JSON.parse(Buffer.from(scheduled.activityTaskScheduledEventAttributes.input.payloads[0].data));
  expect(ref.ahead.steps).toEqual(expect.arrayContaining([['lookForTarget'], ['discover']]));
  first.kill('SIGKILL');
  await first.ended;
  rmSync(here, { recursive: true, maxRetries: 5 });

  await service.addWorker({}, [join(anotherMachine(file), 'fieldwork.yaml')]);
  const result = await service.wait(runId);
  expect(result.checks).toMatchObject([{ name: 'has-it', outcome: 'passed' }]);
  expect(service.show(result, 'warehouse/tables/raw_visits.sql').match(/campaign TEXT/g)).toHaveLength(1);
});
