import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { toFollowId } from '../../contracts/follow.js';
import { fieldwork, fieldworkJson, makeHeldWorkspace, makeWorkspace, requestFor } from '../cli/fixture.js';
import { git, writeFiles } from '../support/repos.js';
import { editWorkspace, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';
import { anotherMachine, shareThroughGit } from '../worker/apart.js';

const runsIn = (dir, prefix) => [
  ...new Set(git(dir, 'for-each-ref', '--format=%(refname)', prefix).match(new RegExp(`(?<=${prefix}/)[^/]+`, 'g'))),
];

test('prune frees ended runs here and on the remote, and keeps what is still needed', async () => {
  const folder = makeWorkspace({ repo: { checks: [] } });
  const file = join(folder, 'fieldwork.yaml');
  const remote = shareThroughGit(file);
  const { run, wait, env, fieldwork: client } = await serve(file);
  const gated = (action, name) => {
    editWorkspace(file, (workspace) => Object.assign(workspace, { gates: action ? [{ action }] : [] }));
    return run(requestFor(name));
  };
  // The first run fetches the base, and the others find it there.
  const ended = (await gated(undefined, 'depot')).runId;
  const blocked = (await gated('block', 'lane')).runId;
  const open = (await gated('approve', 'dock')).runId;
  const followed = (await gated(undefined, 'bay')).runId;
  const follower = await client.temporal.workflow.start('following', {
    workflowId: toFollowId(followed),
    taskQueue: 'nobody',
  });
  const home = join(folder, '.fieldwork');
  writeFiles(home, { 'store/forgotten/blob': '' });
  utimesSync(join(home, 'store/forgotten'), 0, 0);
  const repoDir = join(home, 'repos', readdirSync(join(home, 'repos'))[0]);
  const prune = async (...flags) => {
    const { json } = await fieldworkJson(folder, ['prune', ...flags], { env });
    return json.flatMap(({ runId, keep }) => (keep ? [] : runId)).sort();
  };

  const { stdout } = await fieldwork(folder, ['prune', '--dry-run'], { env });
  expect(stdout).toContain('1 would be freed, 4 kept.');
  expect(stdout).toContain('its pull requests are still followed');
  expect(existsSync(join(home, 'store', ended))).toBe(true);

  expect(await prune()).toEqual([ended]);
  const kept = [blocked, open, followed].sort();
  expect(readdirSync(join(home, 'store')).sort()).toEqual([...kept, 'forgotten']);
  expect(runsIn(remote, 'refs/fieldwork/runs')).toEqual(kept);
  expect(runsIn(join(home, 'store.git'), 'refs/runs')).toEqual(kept);
  expect(runsIn(repoDir, 'refs/runs')).not.toContain(ended);

  await follower.terminate();
  expect(await prune('--older-than', '1d')).toEqual([followed, 'forgotten']);
  // As after an hour, when git lets go of all that has no ref.
  git(repoDir, 'gc', '-q', '--prune=now');
  expect(git(repoDir, 'cat-file', '-t', git(join(folder, 'warehouse'), 'rev-parse', 'main'))).toBe('commit');
  await client.approve(open, { by: 'Ada' });
  expect((await client.wait(open)).status).toBe('succeeded');
  expect(await prune('--older-than', '1ms')).toEqual([blocked, open].sort());

  expect((await wait((await gated(undefined, 'depot')).runId)).status).toBe('succeeded');
});

test('prune leaves a run that is at work alone', async () => {
  const { folder, held, release } = makeHeldWorkspace();
  const service = await serve(join(folder, 'fieldwork.yaml'));
  const planned = await service.run(requestFor('lane'), { dryRun: true });
  const runId = await service.start(requestFor('depot'));
  await held();
  const { json, stderr } = await fieldworkJson(folder, ['prune'], { env: service.env });
  expect(json).toEqual([
    { runId: planned.runId, keep: false, reason: 'planned' },
    { runId, keep: true, reason: 'it is open' },
  ]);
  expect(stderr).toBe('');
  release();
  expect((await service.wait(runId)).status).toBe('succeeded');
});

test('a run that was pruned from another machine can be asked for again, and shares all it needs', async () => {
  const file = join(makeWorkspace({ repo: { checks: [] } }), 'fieldwork.yaml');
  shareThroughGit(file);
  const service = await serve(file);
  const { runId } = await service.run(requestFor('depot'));
  const elsewhere = anotherMachine(file);
  const { json } = await fieldworkJson(elsewhere, ['prune'], { env: service.env });
  expect(json).toEqual([{ runId, keep: false, reason: 'succeeded' }]);

  expect((await service.run(requestFor('depot'))).status).toBe('succeeded');
  expect((await fieldwork(elsewhere, ['diff', runId], { env: service.env })).stdout).toContain('+  depot TEXT');
});

test('prune frees the mirror and the checkouts of a repository that no workspace file or kept run needs', async () => {
  const check = { checks: [{ name: 'fine', run: 'true' }] };
  const file = makeVisits({ tracker: check, warehouse: check });
  const [folder, whole] = [dirname(file), readFileSync(file, 'utf8')];
  const { run, env, fieldwork: client } = await serve(file);
  const kept = await run({ ...ADD_CAMPAIGN, fields: [{ name: 'medium', type: 'string' }] });
  const home = join(folder, '.fieldwork');
  const listMirrors = () => readdirSync(join(home, 'repos')).map((name) => name.split('-')[0]);
  const hasCheckout = () => existsSync(join(home, 'checkouts/1/git/tracker'));
  const prune = async (...flags) => (await fieldwork(folder, ['prune', ...flags], { env })).stdout;
  editWorkspace(file, (workspace) => workspace.repos.shift());
  const follower = await client.temporal.workflow.start('following', {
    workflowId: toFollowId(kept.runId),
    taskQueue: 'nobody',
  });

  expect(await prune()).toMatch(/repos\/tracker-\w+\.git +kept +a run that is kept has commits in it/);
  await follower.terminate();
  writeFiles(folder, { 'other.yaml': whole, '.pre-commit-config.yaml': 'repos:\n  - repo: local\n' });
  expect(await prune()).not.toContain('tracker');
  writeFiles(folder, { 'other.yaml': `${whole}\nhalf: [` });
  expect(await prune()).toMatch(/kept +other.yaml cannot be read/);
  writeFiles(folder, { 'other.yaml': null });
  expect(await prune('--dry-run')).toMatch(/repos\/tracker-\w+\.git +would be freed/);
  expect([listMirrors(), hasCheckout()]).toEqual([['tracker', 'warehouse'], true]);

  await prune();
  expect([listMirrors(), hasCheckout()]).toEqual([['warehouse'], false]);
  editWorkspace(file, (workspace) => workspace.repos.unshift({ name: 'tracker', url: 'tracker', ...check }));
  expect((await run(ADD_CAMPAIGN)).verified).toBe(true);
});
