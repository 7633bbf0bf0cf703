import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { findTemporalCli } from '../../cli/host/temporal-cli.js';
import { mockSsh, SSH } from '../activities/store/ssh.js';
import { fieldwork } from '../cli/fixture.js';
import { addWorkerWith, BUNDLE, changeBundle, RESHOWN } from '../support/bundles.js';
import { mockGitHub } from '../support/forges/github.js';
import { TOKEN } from '../support/forges/server.js';
import { agreeable } from '../support/scripts.js';
import { editWorkspace, eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

/** It takes a step twice, with no patch, so it cannot replay what the other version began. */
const INCOMPATIBLE = changeBundle([/\(await (\(0,\w+\.discover\)\(run\))\) \?\?/, '$& $&']);

const adding = (name) => ({ ...ADD_CAMPAIGN, fields: [{ name, type: 'string' }] });

/** A fleet whose runs all wait at a gate. Each build asks for a model of its own name, which shows who made a call. */
async function startFleet(env, editRepo = () => {}) {
  const file = makeVisits({ gates: [{ action: 'approve' }], follow: '1s' });
  editWorkspace(file, ({ repos }) => {
    repos.shift();
    editRepo(repos[0], join(file, '../warehouse'));
  });
  const service = await serve(file, { script: agreeable, worker: false, env });
  const deployment = service.env.FIELDWORK_TASK_QUEUE;
  const temporal = async (...args) =>
    promisify(execFile)(await findTemporalCli(), [...args, '--address', service.env.TEMPORAL_ADDRESS]);
  const describe = (id) => service.fieldwork.temporal.workflow.getHandle(id).describe();
  return {
    ...service,
    deployment,
    temporal,
    async deploy(build, code) {
      const settings = { FIELDWORK_DEPLOYMENT: deployment, FIELDWORK_BUILD_ID: build, FIELDWORK_MODEL: build };
      const worker = await addWorkerWith(service, code, settings);
      const version = ['--deployment-name', deployment, '--build-id', build];
      const succeeds = (...args) => temporal('worker', 'deployment', ...args, ...version).catch(() => undefined);
      await eventually(async () => {
        const described = await succeeds('describe-version');
        return ['-model', '-checks'].every((queue) => described?.stdout.includes(deployment + queue));
      });
      await eventually(() => succeeds('set-current-version', '--yes'));
      return worker;
    },
    findBuild: async (id) => (await describe(id)).raw.workflowExecutionInfo.versioningInfo?.deploymentVersion?.buildId,
    /** Gives the run's status, and the builds that made its model calls. */
    async finish(runId) {
      const before = service.requests.length;
      for (;;) {
        const { status } = await service.wait(runId);
        if (status !== 'waiting')
          return [status, ...new Set(service.requests.slice(before).map(({ body }) => body.model))];
        await service.fieldwork.approve(runId, { by: 'Ada' });
      }
    },
  };
}

test('open runs end on the version that they began on, while new ones take a version that could not replay them', async () => {
  const fleet = await startFleet();
  await fleet.deploy('one', BUNDLE);
  const early = await fleet.run(adding('campaign'));
  await fleet.deploy('two', INCOMPATIBLE);
  const late = await fleet.run(adding('medium'));

  expect([early.status, late.status]).toEqual(['waiting', 'waiting']);
  expect(await fleet.finish(early.runId)).toEqual(['succeeded', 'one']);
  expect(await fleet.finish(late.runId)).toEqual(['succeeded', 'two']);
  expect((await fieldwork(fleet.folder, ['replay', late.runId], { env: fleet.env })).stdout).toContain('differs');
  const doctor = await fieldwork(fleet.folder, ['doctor'], { env: fleet.env });
  expect(doctor.stdout).toContain('is polled by');
});

test('with auto-upgrade, an open run moves to the current version', async () => {
  const fleet = await startFleet({ FIELDWORK_VERSIONING: 'auto-upgrade' });
  await fleet.deploy('one', BUNDLE);
  const { runId } = await fleet.run(adding('campaign'));
  await fleet.deploy('two', RESHOWN['an added and a reworded show']);

  expect(await fleet.finish(runId)).toEqual(['succeeded', 'two']);
});

test('a pinned run is moved off a version with a bug, and the following of its pull request moves by itself', async () => {
  const [forge, ssh] = [await mockGitHub(), mockSsh(SSH.up)];
  onTestFinished(forge.stop);
  const fleet = await startFleet({ GITHUB_TOKEN: TOKEN }, (repo, folder) => {
    repo.url = ssh.urlOf(folder);
    repo.forge = { kind: 'github', api: `${forge.origin}/api/v3`, project: 'acme/shop' };
  });
  await fleet.deploy('one', changeBundle(['async function discover(run) {', '$& run.nothing.here;']));
  const runId = await fleet.start(adding('campaign'));
  await eventually(async () => (await fleet.fieldwork.progress(runId)).outage);

  await fleet.deploy('two', BUNDLE);
  await fleet.temporal(
    ...['workflow', 'update-options', '--workflow-id', runId, '--versioning-override-behavior', 'pinned'],
    ...['--versioning-override-deployment-name', fleet.deployment, '--versioning-override-build-id', 'two'],
  );
  expect(await fleet.finish(runId)).toEqual(['succeeded', 'two']);

  const follower = `${runId}/pull-requests`;
  await eventually(async () => (await fleet.findBuild(follower)) === 'two');
  await fleet.deploy('three', BUNDLE);
  await eventually(async () => (await fleet.findBuild(follower)) === 'three');
  forge.close(1);
  expect(await fleet.fieldwork.temporal.workflow.getHandle(follower).result()).toMatchObject([{ state: 'closed' }]);
});
