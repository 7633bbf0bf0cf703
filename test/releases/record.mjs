// npm run record: saves what this version stores and offers, in a folder named after it, for later versions to open.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { runnerImport } from 'vite';
import { parse, stringify } from 'yaml';
import { copyExample } from '../../examples/copy.mjs';
import { surfaceOf } from './surface.mjs';
import { drive } from './workspace.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { version } = JSON.parse(readFileSync(here('../../package.json'), 'utf8'));
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fieldwork-record-')));
const file = copyExample('shop', folder);

// With no C++ build and no proof, the recording needs nothing but Python to go on.
const workspace = { ...parse(readFileSync(file, 'utf8')), proof: undefined, follow: '1s' };
workspace.repos[1].checks = [{ name: 'sources', run: 'test -d src' }];
workspace.commands.parity = 'test -d "$FIELDWORK_REPOS/warehouse/models"';
workspace.gates = [{ pii: true, action: 'approve', reason: 'Personal data' }];
const setUp = (warehouse = {}) =>
  writeFileSync(
    file,
    stringify({ ...workspace, repos: workspace.repos.with(2, { ...workspace.repos[2], ...warehouse }) }),
  );
setUp();

const { mockGitHub } = (await runnerImport(here('../support/forges/github.ts'))).module;
const { TOKEN } = (await runnerImport(here('../support/forges/server.ts'))).module;
const forge = await mockGitHub();
const { fieldwork, json, temporal, stop } = await drive(folder, { GITHUB_TOKEN: TOKEN });

function run(request) {
  writeFileSync(join(folder, 'request.json'), JSON.stringify(request));
  return json('run', 'request.json');
}
const adding = (name, more) => ({
  template: 'field-onboarding',
  entity: 'orders',
  like: 'discount_code',
  fields: [{ name, type: 'string', ...more }],
});
async function approve({ runId }) {
  await fieldwork('approve', runId, '--by', 'Recorder');
  return json('status', runId, '--wait');
}

const runs = {
  field: await json('run', 'requests/coupon-code.yaml'),
  event: await json('run', 'requests/order-refunded.yaml'),
  migration: await approve(await json('run', 'requests/leave-legacy-sales.yaml')),
  report: await run({ template: 'impact-report', entity: 'orders', field: 'discount_code' }),
  asking: await run({ template: 'field-onboarding', entity: 'orders', like: 'discount_code' }),
  gated: await run(adding('buyer_email', { pii: true })),
};
await run([adding('gift_note'), adding('channel')]);
const { runId: revisedId, sites } = await run(adding('referrer'));
const page = sites.find(({ path, outcome }) => path.endsWith('.md') && outcome === 'changed');
runs.revised = await json('revise', revisedId, '--drop', `${page.repo}/${page.path}`);

setUp({ forge: { kind: 'github', api: `${forge.origin}/api/v3`, project: 'acme/shop' } });
runs.proposed = await run(adding('campaign'));
await sleep(3000);
for (const { number } of forge.state.pulls) forge.close(number);
await temporal.workflow.result(`${runs.proposed.runId}/pull-requests`);
setUp();

const out = here(version);
rmSync(out, { recursive: true, force: true });
mkdirSync(join(out, 'histories'), { recursive: true });
const kept = new Set();
for await (const { workflowId, runId, type, status } of temporal.workflow.list()) {
  const label = Object.keys(runs).find((key) => runs[key].runId === workflowId) ?? type;
  if (kept.has(label)) continue;
  kept.add(label);
  const history = JSON.parse(historyToJSON(await temporal.workflow.getHandle(workflowId, runId).fetchHistory()));
  // A worker's identity holds the name of the machine.
  const text = JSON.stringify({ workflowId, history }, (key, value) => (key === 'identity' ? undefined : value));
  writeFileSync(join(out, 'histories', `${label}.json`), `${text}\n`);
  console.log(`${label}: ${type}, ${status.name}, ${runs[label]?.status ?? ''}`);
}

const handles = [temporal.workflow.getHandle(runs.gated.runId)];
writeFileSync(
  join(out, 'surface.txt'),
  `${(await surfaceOf({ fieldwork, runId: runs.field.runId, handles })).join('\n')}\n`,
);
const summaries = {};
for (const [label, { runId }] of Object.entries(runs)) {
  summaries[label] = { runId, status: (await json('status', runId)).status, diff: await fieldwork('diff', runId) };
}
writeFileSync(join(out, 'runs.json'), `${JSON.stringify(summaries, null, 2)}\n`);
await stop();
forge.stop();

const caches = ['checkouts', '*.log', 'host.json', '*.sample', 'logs'].flatMap((name) => ['--exclude', name]);
execFileSync('tar', ['-czf', join(out, 'workspace.tar.gz'), ...caches, '-C', folder, '.']);
rmSync(folder, { recursive: true });
