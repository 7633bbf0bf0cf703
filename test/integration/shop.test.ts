import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyExample } from '../../examples/copy.mjs';
import { call } from '../support/endpoint.js';
import { derivedFieldEdits, eventEdits, migrationEdits } from '../support/examples.js';
import { git, scratch, writeFiles } from '../support/repos.js';
import { agreeable, diligent, filesAfter, finish } from '../support/scripts.js';
import { editWorkspace, readYaml, serve } from '../support/service.js';

const REPOS = ['registry', 'service', 'warehouse'];
const CONSUMER = 'service/src/sources/orders_consumer.cpp';

function shop(name) {
  const file = copyExample('shop', join(scratch(), 'shop'));
  return { file, folder: dirname(file), request: readYaml(join(dirname(file), 'requests', `${name}.yaml`)) };
}

/** Leaves the C++ build as the one slow command. */
const onlyBuild = (workspace) => {
  workspace.proof = undefined;
  workspace.repos[1].checks.length = 1;
};

test('a plain field goes all the way with no model, and leaves the checkouts alone', async () => {
  const { file, folder, request } = shop('coupon-code');
  writeFiles(join(folder, 'warehouse'), { 'notes.txt': 'mine', 'README.md': 'edited' });
  git(join(folder, 'warehouse'), 'add', 'notes.txt');
  const checkouts = () =>
    REPOS.map((name) => [
      git(join(folder, name), 'status', '--porcelain=v2', '--branch'),
      readFileSync(join(folder, name, 'README.md'), 'utf8'),
    ]);
  const before = checkouts();
  const service = await serve(file);

  const result = await service.run(request);

  expect(result).toMatchObject({ status: 'succeeded', verified: true, proof: 'passed', usage: { modelCalls: 0 } });
  expect(result.repos.map(({ name }) => name)).toEqual(REPOS);
  expect(service.show(result, 'registry/gen/orders.h')).toContain('coupon_code');
  expect(service.show(result, 'warehouse/models/marts/fct_orders.sql')).toContain('orders.coupon_code,');
  expect(service.changed(result).join()).not.toContain('subscriptions');
  expect(result.sites).toContainEqual(expect.objectContaining({ path: 'config/subscriptions.py', outcome: 'skipped' }));
  expect(checkouts()).toEqual(before);
  expect((await service.run(request)).repos).toEqual(result.repos);

  git(join(folder, 'warehouse'), 'reset', '--hard');
  service.merge(result);
  expect((await service.run(request)).status).toBe('exists');
});

test.each(['chat', 'responses', 'anthropic'])(
  'a derived field is finished over %s, by specialists that see only their own',
  async (api) => {
    const { file, folder, request } = shop('net-cents');
    if (api !== 'chat') editWorkspace(file, onlyBuild);
    const wanted = filesAfter(folder, derivedFieldEdits);
    const service = await serve(file, { script: diligent(wanted), env: { FIELDWORK_MODEL_API: api } });

    const result = await service.run(request);

    expect(result).toMatchObject({ status: 'succeeded', verified: true, proof: api === 'chat' ? 'passed' : 'not-run' });
    expect(result.review.outcome).toBe('passed');
    for (const [key, text] of wanted) expect(service.show(result, key)).toBe(text);
    const { requests } = service;
    const count = requests.length;
    expect(result.usage).toEqual({
      modelCalls: count,
      inputTokens: 100 * count,
      cachedTokens: 40 * count,
      outputTokens: 10 * count,
    });
    expect(requests.find(({ specialist }) => specialist === 'population').brief).toContain('Draft: open');

    for (const [index, sent] of requests.entries()) {
      expect(sent.api).toBe(api);
      const earlier = requests.slice(0, index).findLast(({ system }) => system === sent.system);
      if (earlier) {
        expect(sent.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
        expect(sent.body.tools).toEqual(earlier.body.tools);
      }
      // Every reply holds a thought that is numbered by its request, and must come back to its own specialist alone.
      const thoughts = [...JSON.stringify(sent.body).matchAll(/thought-(\d+)/g)].map(
        ([, number]) => Number(number) - 1,
      );
      const own = requests.slice(0, index).flatMap(({ system }, at) => (system === sent.system ? at : []));
      expect(thoughts).toEqual(own);
    }
  },
);

test('population runs once for each source, with that source alone in its knowledge', async () => {
  const { file, request } = shop('coupon-code');
  editWorkspace(file, (workspace) => {
    workspace.proof = undefined;
    workspace.repos[1].checks = [];
  });
  request.fields.push({ name: 'courier_note', type: 'string', source: 'the shipping REST API' });
  const service = await serve(file, { script: agreeable });

  const { stages } = await service.run(request);

  expect(stages[2].specialists).toEqual(expect.arrayContaining(['population:kafka', 'population:rest']));
  const page = (name) =>
    readFileSync(`knowledge/sources/${name}.md`, 'utf8').split('## Traps')[1].trim().split('\n')[0];
  const holders = (name) =>
    service.requests.filter(({ text }) => text.includes(page(name))).map(({ sites }) => sites[0].file);
  expect(new Set(holders('kafka'))).toEqual(new Set([CONSUMER]));
  expect(new Set(holders('rest'))).toEqual(new Set(['service/src/sources/shipping_client.cpp']));
});

const breakBuild = (request) => [
  call('replace', { path: CONSUMER, old: 'order.coupon_code', new: 'order.cupon' }),
  finish(request),
];

test('a wrong edit fails the build, goes back to its owner and is mended', async () => {
  const { file, request } = shop('coupon-code');
  editWorkspace(file, onlyBuild);
  const service = await serve(file, {
    script(sent) {
      if (sent.specialist !== 'population') return agreeable(sent);
      if (!sent.brief.includes('service/build fails')) return breakBuild(sent);
      return [
        call('replace', { path: CONSUMER, old: 'order.cupon', new: 'order.coupon_code' }),
        finish(sent, () => true),
      ];
    },
  });

  const result = await service.run(request);

  expect(result).toMatchObject({ status: 'succeeded', verified: true });
  const repairs = service.requests.filter(({ brief }) => brief.includes('service/build fails'));
  expect(repairs.map(({ specialist }) => specialist)).toEqual(['population']);
  expect(repairs[0].brief).toMatch(/has no member named .cupon./);
  expect(result.lessons).toMatchObject([{ kind: 'check', rule: 'service/build', specialist: 'population' }]);
});

test('an edit that is never mended ends as a draft that needs attention', async () => {
  const { file, request } = shop('coupon-code');
  editWorkspace(file, (workspace) => {
    onlyBuild(workspace);
    workspace.budget = { repairs: 1 };
  });
  const service = await serve(file, {
    script(sent) {
      if (sent.specialist !== 'population') return agreeable(sent);
      if (!sent.brief.includes('service/build fails')) return breakBuild(sent);
      return [call('replace', { path: CONSUMER, old: 'order.cupon', new: 'order.cupon2' }), finish(sent, () => true)];
    },
  });

  const result = await service.run(request);

  expect(result).toMatchObject({ status: 'needs-attention', verified: false });
  expect(result.checks).toContainEqual(
    expect.objectContaining({ name: 'build', outcome: 'failed', excerpt: expect.stringContaining('cupon2') }),
  );
  expect(result.sites).toContainEqual(
    expect.objectContaining({ path: 'src/sources/orders_consumer.cpp', outcome: 'open' }),
  );
  expect(result.repos.map(({ draft }) => draft)).toEqual([true, true, true]);
  expect(service.requests.filter(({ specialist }) => specialist === 'population')).toHaveLength(2);
});

test("with no model, an event passes every check and the proof, and only its handler's logic is open", async () => {
  const { file, request } = shop('order-refunded');
  const service = await serve(file);

  const result = await service.run(request);

  expect(result).toMatchObject({ status: 'needs-attention', proof: 'passed' });
  expect(result.checks.map(({ outcome }) => outcome)).toEqual(['passed', 'passed', 'passed', 'passed']);
  expect(result.sites.filter(({ outcome }) => outcome === 'open')).toMatchObject([
    { repo: 'service', reason: expect.stringMatching(/handlers\/order_refunded\.cpp.*add the logic/) },
  ]);
  expect(service.show(result, 'registry/config/events/order_refunded.py')).not.toMatch(/reason|called off/);
});

test('an event is declared, emitted, routed, handled and stored', async () => {
  const { file, folder, request } = shop('order-refunded');
  const wanted = filesAfter(folder, eventEdits);
  const claims = ({ sites }, key) =>
    key.includes('refunded') && sites.some((site) => site.file === key.replace('refunded', 'cancelled'));
  const service = await serve(file, { script: diligent(wanted, claims) });

  const result = await service.run(request);

  expect(result).toMatchObject({ status: 'succeeded', verified: true, proof: 'passed' });
  expect(result.stages.map(({ name }) => name)).toEqual([
    'schema',
    'population',
    'validation',
    'testing',
    'event-handling',
  ]);
  for (const [key, text] of wanted) expect(service.show(result, key)).toBe(text);
  service.merge(result);
  expect((await service.run(request)).status).toBe('exists');
});

test('a migration waits for its plan to be approved, then moves the readers, compares and watches', async () => {
  const { file, folder, request } = shop('leave-legacy-sales');
  const wanted = filesAfter(folder, migrationEdits);
  const claims = ({ specialist }, key) => specialist === (key.includes('monitor') ? 'monitoring' : 'population');
  const service = await serve(file, { script: diligent(wanted, claims) });

  const { runId, waitingFor } = await service.run(request);
  expect(waitingFor.plan).toMatch(
    /customer_value\.sql.*daily_revenue\.sql.*The assessment report.*The planning report/s,
  );
  expect(service.requests.map(({ specialist }) => specialist)).toEqual(['assessment', 'planning']);
  await service.fieldwork.approve(runId, { by: 'Tester', reason: 'It reads well.' });
  const result = await service.fieldwork.wait(runId);

  expect(result).toMatchObject({
    status: 'succeeded',
    verified: true,
    approvals: [{ by: 'Tester', reason: 'It reads well.' }],
  });
  for (const name of ['parity', 'monitor'])
    expect(result.checks).toContainEqual(expect.objectContaining({ name, outcome: 'passed' }));
  for (const [key, text] of wanted) expect(service.show(result, key)).toBe(text);
  service.merge(result);
  expect((await service.run(request)).status).toBe('exists');
});

test('a worker that is killed during a model call is replaced, and no recorded call is made again', async () => {
  const treesOf = (folder, { repos }) =>
    repos.map(({ name, commit }) => git(join(folder, name), 'rev-parse', `${commit}^{tree}`));
  async function runOnce(disturb) {
    const { file, folder, request } = shop('net-cents');
    editWorkspace(file, (workspace) => {
      workspace.proof = undefined;
      workspace.specialists = 'all';
      workspace.repos[1].checks = [];
    });
    const script = diligent(filesAfter(folder, derivedFieldEdits));
    let victim;
    const service = await serve(file, {
      worker: !disturb,
      async script(sent) {
        if (!victim || victim.killed || sent.specialist !== 'schema' || sent.turn !== 1) return script(sent);
        victim.kill('SIGKILL');
        await service.addWorker();
        return { raw: (response) => response.destroy() };
      },
    });
    if (disturb) {
      const program = `(await import('./dist/worker.js')).startWorker({ workspaces: [process.argv[1]] })`;
      victim = spawn(process.execPath, ['--input-type=module', '-e', program, file], {
        env: { ...process.env, ...service.env },
        stdio: 'inherit',
      });
      onTestFinished(() => victim.kill('SIGKILL'));
    }
    const result = await service.run(request);
    return {
      result,
      victim,
      trees: treesOf(folder, result),
      calls: service.requests.map(({ specialist, turn }) => `${specialist} ${turn}`),
    };
  }

  const calm = await runOnce(false);
  const killed = await runOnce(true);

  expect(killed.victim.signalCode).toBe('SIGKILL');
  expect(killed.result.status).toBe('succeeded');
  expect(killed.trees).toEqual(calm.trees);
  expect(killed.result.usage).toEqual(calm.result.usage);
  // Only the calls that were in flight come twice: the one that the kill cut, and perhaps its neighbour's in the stage.
  const repeated = killed.calls.filter((each, index) => killed.calls.indexOf(each) < index);
  expect(repeated.filter((each) => !each.startsWith('storage'))).toEqual(['schema 1']);
  expect(repeated.length).toBeLessThanOrEqual(2);
  expect(new Set(killed.calls)).toEqual(new Set(calm.calls));
});
