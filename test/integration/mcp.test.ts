import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { ENV, fieldwork } from '../cli/fixture.js';
import { ADD_SHELF, LIBRARY, LONG_LOANS, makeLibrary, STAGING } from '../support/loans.js';
import { git, scratch } from '../support/repos.js';
import { serve } from '../support/service.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Starts the server as an editor does, in a folder that is not the workspace's. */
async function connectAgent(file, env = {}) {
  const client = new Client({ name: 'editor', version: '1' });
  const faults = [];
  // The transport reports here any line of standard output that is not the protocol's.
  client.onerror = (error) => faults.push(error);
  const args = [MAIN, 'mcp', '--workspace', file];
  const server = { command: process.execPath, args, cwd: scratch(), env: { ...ENV, ...env }, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(async () => {
    await client.close();
    expect(faults).toEqual([]);
  });
  async function call(name, input, isError) {
    const result = await client.callTool({ name, arguments: input }, undefined, { timeout: 300_000 });
    const [{ text }] = result.content;
    expect(result.isError ?? false, text).toBe(isError);
    return text;
  }
  return {
    client,
    text: (name, input) => call(name, input, false),
    json: async (name, input) => JSON.parse(await call(name, input, false)),
    refusal: (name, input) => call(name, input, true),
  };
}

const waitSeconds = 200;

test('no other command loads the SDK', () => {
  const bundled = join(MAIN, '../../bundled');
  const files = readdirSync(bundled, { recursive: true }).filter((file) => file.endsWith('.js'));
  const loading = files.filter((file) => readFileSync(join(bundled, file), 'utf8').includes('@modelcontextprotocol'));
  expect(loading).toEqual([join('commands', 'mcp.js')]);
});

test('an agent turns a ticket into branches on the embedded host, and a gate waits for a person', async () => {
  const file = makeLibrary({ gates: [{ action: 'approve', reason: 'Audit' }] });
  const folder = join(file, '..');
  const { client, json, text, refusal } = await connectAgent(file);
  await fieldwork(folder, ['templates']);

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['templates', 'impact', 'start', 'status', 'diff', 'answer', 'revise']);
  const inputs = tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties));
  expect(inputs.filter(({ description }) => !description)).toEqual([]);
  expect((await json('templates', {})).templates).toContainEqual(expect.objectContaining({ name: 'rename-field' }));
  expect(await json('templates', { name: 'field-onboarding' })).toMatchObject({
    required: expect.arrayContaining(['entity', 'fields']),
    request: { properties: { like: { description: expect.any(String) }, fields: { type: 'array' } } },
    example: { template: 'field-onboarding' },
  });

  const { impact } = await json('impact', { entity: 'loan', field: 'branch', waitSeconds });
  expect(impact).toContainEqual(expect.objectContaining({ at: 'dw/models/busy.sql:1', breaks: true }));

  const asking = await json('start', { request: { ...ADD_SHELF, fields: undefined }, waitSeconds });
  const { runId, waitingFor } = asking;
  expect(waitingFor.questions).toMatchObject([{ id: 'fields' }]);
  const gated = await json('answer', { runId, digest: waitingFor.digest, answers: { fields: 'shelf' }, waitSeconds });
  expect(gated).toMatchObject({ status: 'waiting', waitingFor: { kind: 'approval', reasons: ['Audit'] } });
  const approve = `fieldwork approve ${runId} --workspace ${file}`;
  expect(gated.next).toContain(approve);

  expect(await refusal('answer', { runId, answers: { approve: true } })).toContain(approve);
  expect(await refusal('revise', { runId, drop: [LONG_LOANS] })).toContain('waits for approval');
  expect(await refusal('start', { request: ADD_SHELF, approved: true })).toContain('unknown key');
  expect(await refusal('approve', { runId })).toContain('not found');
  expect((await json('status', { runId })).status).toBe('waiting');
  expect(git(join(folder, 'dw'), 'branch', '--list', 'fieldwork/*')).toBe('');

  await fieldwork(folder, ['approve', runId, '--by', 'Ada']);
  const done = await json('status', { runId: 'add-', waitSeconds });
  expect(done).toMatchObject({ status: 'succeeded', verified: true, branches: [{ branch: `fieldwork/${runId}` }] });
  expect((await text('diff', { runId, path: 'dw/models' })).match(/^\+ {2}shelf,$/gm)).toHaveLength(2);

  const { at } = done.sites.find((site) => site.at.includes(LONG_LOANS));
  expect((await json('revise', { runId, drop: [at], waitSeconds })).next).toContain(approve);
  expect(git(join(folder, 'dw'), 'rev-parse', `fieldwork/${runId}`)).toBe(done.branches[0].commit);
  await fieldwork(folder, ['approve', runId, '--by', 'Ada']);
  expect((await json('status', { runId, waitSeconds })).status).toBe('succeeded');
  expect(await text('diff', { runId })).not.toContain(LONG_LOANS);
});

test('a secret in the code reaches the agent masked', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const file = makeLibrary({ files: { [STAGING]: LIBRARY[STAGING].replace('raw.loan', `raw.loan -- ${token}`) } });
  const service = await serve(file);
  const { runId } = await service.run(ADD_SHELF);
  const { text, refusal } = await connectAgent(file, service.env);

  const diff = await text('diff', { runId });

  expect(diff).toContain('-- ***');
  expect(diff).not.toContain(token);
  expect(await refusal('status', { runId: token })).not.toContain(token);
});

test('on a server, a large result comes in pages, and every fault is a result', async () => {
  const model = `select\n  loan_id,\n  -- ${'a long remark '.repeat(30)}\n  branch\nfrom {{ ref('stg_desk__loan') }}\n`;
  const files = Object.fromEntries(Array.from({ length: 90 }, (_, index) => [`models/m${index}.sql`, model]));
  const file = makeLibrary({ files });
  const { env } = await serve(file);
  const { json, text, refusal } = await connectAgent(file, env);

  const { runId, status } = await json('start', { request: ADD_SHELF, waitSeconds: 0 });
  expect(status).toBe('running');
  const first = await json('status', { runId, waitSeconds });
  const rest = await json('status', { runId, from: Number(/from: (\d+)/.exec(first.more)[1]) });
  const changed = [...first.sites, ...rest.sites].filter(({ outcome }) => outcome === 'changed');
  expect([first.status, new Set(changed.map(({ at }) => at)).size]).toEqual(['succeeded', 93]);

  const head = await text('diff', { runId });
  const tail = await text('diff', { runId, from: Number(/Go on with from: (\d+)/.exec(head)[1]) });
  expect(head.length).toBeLessThan(41_000);
  expect(tail).toContain(`+++ b/dw/${STAGING}`);

  expect(await refusal('start', { request: { template: 'feild-onboarding' } })).toContain('Did you mean');
  expect(await refusal('start', { request: { ...ADD_SHELF, like: 'brnch' }, waitSeconds })).toContain('branch');
  expect(await refusal('status', { runId: 'no-such-run' })).toContain('There is no run');
  expect(await refusal('status', {})).toContain('runId');
  expect(await refusal('answer', { runId, answers: {} })).toContain('has ended');
  expect(await refusal('revise', { runId, drop: ['nothing.sql'] })).toContain('no file of that name has an edit');
  expect(await (await connectAgent(join(scratch(), 'none.yaml'))).refusal('templates', {})).toContain('none.yaml');
});
