import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fieldwork, fieldworkJson, makeWorkspace } from '../cli/fixture.js';
import { git, scratch, writeFiles } from '../support/repos.js';
import { editWorkspace, ownQueue, serve } from '../support/service.js';
import { shareThroughGit } from '../worker/apart.js';

/** Answers every request alike, as a model endpoint or as a forge. */
async function answering(status, body) {
  const server = createServer((_, response) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

async function doctor(folder, env) {
  const { status, json } = await fieldworkJson(folder, ['doctor'], { env });
  const lines = json.map(({ subject, outcome, detail, mend = '' }) => [subject, `${outcome}: ${detail} ${mend}`]);
  return { status, ...Object.fromEntries(lines) };
}

const like = (pattern) => expect.stringMatching(pattern);
const modelAt = (url) => ({ FIELDWORK_MODEL: 'small', OPENAI_BASE_URL: url, OPENAI_API_KEY: 'a-secret-key' });

test('a sound set-up passes, and the store is left as it was', async () => {
  const forge = {
    kind: 'gitea',
    api: await answering(200, { id: 1, login: 'robot', full_name: 'data/warehouse' }),
    project: 'data/warehouse',
  };
  const toolCalls = [{ id: 'one', type: 'function', function: { name: 'ready', arguments: '{}' } }];
  const model = await answering(200, { choices: [{ message: { role: 'assistant', tool_calls: toolCalls } }] });
  const folder = makeWorkspace({ repo: { forge } });
  const remote = shareThroughGit(join(folder, 'fieldwork.yaml'));
  const { env } = await serve(join(folder, 'fieldwork.yaml'));

  expect(await doctor(folder, { ...env, ...modelAt(model), GITEA_TOKEN: 'a-forge-token' })).toEqual({
    status: 0,
    git: like(/^ok/),
    workspace: like(/^ok/),
    'repository warehouse': like(/^ok.*from main/),
    'forge warehouse': like(/^ok.*as robot/),
    store: like(/^ok/),
    temporal: like(/^ok/),
    worker: like(/^ok/),
    retention: like(/^ok/),
    'search attributes': like(/^ok/),
    sandbox: like(/^note.*Unset FIELDWORK_SANDBOX/),
    model: like(/^ok.*calls tools/),
  });
  expect(git(remote, 'for-each-ref')).toBe('');
  expect(readdirSync(join(folder, '.fieldwork/store'))).toEqual([]);
});

test('every fault is found at once, each with its mend', async () => {
  const refusing = await answering(401, { message: 'Who?', error: { message: 'Bad key a-secret-key.' } });
  const forge = { kind: 'gitea', api: refusing, project: 'data/warehouse' };
  const folder = makeWorkspace({ store: 'absent.git', repo: { base: 'mian', forge } });
  editWorkspace(join(folder, 'fieldwork.yaml'), ({ repos }) =>
    repos.push({ name: 'lost', url: `file://${folder}/lost` }),
  );
  writeFiles(folder, { 'fieldwork.d/knowledge/notes.md': 'No front matter.\n' });

  const found = await doctor(folder, { ...ownQueue(), ...modelAt(refusing), GITEA_TOKEN: 'a-forge-token' });
  expect(found).toMatchObject({
    status: 1,
    workspace: like(/^fault.*notes\.md:1/),
    'repository warehouse': like(/^fault.*Did you mean "main"/),
    'repository lost': like(/^fault.*Check its "url"/s),
    'forge warehouse': like(/^fault.*GITEA_TOKEN/),
    store: like(/^fault.*check its URL/s),
    worker: like(/^fault.*fieldwork worker/),
    model: like(/^fault.*OPENAI_API_KEY/),
  });
  expect(found.model).not.toContain('a-secret-key');
});

test('with no workspace, an old git and no Temporal, the rest is still checked', async () => {
  const folder = scratch();
  writeFiles(folder, { 'bin/git': '#!/bin/sh\necho git version 2.9.5\n' });
  chmodSync(join(folder, 'bin/git'), 0o755);
  const address = (await answering(404, {})).replace('http://', '');
  const env = { PATH: [join(folder, 'bin'), process.env.PATH].join(delimiter), TEMPORAL_ADDRESS: address };
  const { status, stdout } = await fieldwork(folder, ['doctor'], { env });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^fault +git +Version 2\.9\.5 is too old\.\n +Install git 2\.38/m);
  expect(stdout).toMatch(/^fault +workspace .*fieldwork init/m);
  expect(stdout).toMatch(/^fault +temporal .*Check TEMPORAL_ADDRESS/m);
  expect(stdout).toMatch(/^note +model/m);
});

test('with no cluster, it tries the embedded host', async () => {
  expect(await doctor(makeWorkspace())).toMatchObject({ status: 0, temporal: like(/^ok: The embedded host/) });
});
