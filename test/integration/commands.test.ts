import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { atTerminal, fieldwork, fieldworkJson, makeHeldWorkspace, makeWorkspace, requestFor } from '../cli/fixture.js';
import { git, scratch, writeFiles } from '../support/repos.js';

const RUN = ['run', 'request.json'];
const GATE = { entity: 'parcels', action: 'approve', reason: 'Billing reads this table.' };
const branchesOf = (folder) => git(join(folder, 'warehouse'), 'branch', '--format=%(refname:short)').split('\n');

describe('commands', () => {
  it('plans, runs and reports a change, and finds the run again', async () => {
    const folder = makeWorkspace();
    const plan = await fieldwork(folder, [...RUN, '--dry-run']);
    expect(plan.status, plan.stderr).toBe(0);
    expect(plan.stdout).toMatch(/: planned[\s\S]*Plan[\s\S]*warehouse\/models\/stg_parcels\.sql:3/);
    expect(branchesOf(folder)).toEqual(['main']);

    const run = await fieldwork(folder, RUN);
    expect(run.status, run.stdout).toBe(0);
    expect(run.stderr).toMatch(/✓ population/);
    expect(run.stdout).toMatch(/succeeded, verified[\s\S]*Branches[\s\S]*passed +warehouse\/lint[\s\S]*fieldwork diff/);

    const { json: result } = await fieldworkJson(folder, ['status', 'add-depot']);
    expect(branchesOf(folder)).toContain(result.repos[0].branch);
    expect((await fieldwork(folder, ['diff', 'add-'])).stdout).toContain('+  depot TEXT,');

    const again = await fieldworkJson(folder, ['run', '-'], { input: JSON.stringify(requestFor('depot')) });
    expect(again.json).toMatchObject({ runId: result.runId, status: 'succeeded', repos: result.repos });

    const listed = await fieldworkJson(scratch(), ['list', '--workspace', join(folder, 'fieldwork.yaml')]);
    expect(listed.json.map(({ status }) => status)).toEqual(['succeeded', 'planned']);
  });

  it('waits for an approval that --yes does not give, across a stop of the host', async () => {
    const folder = makeWorkspace({ gates: [GATE] });
    const { status, json, stderr } = await fieldworkJson(folder, [...RUN, '--yes']);
    expect({ status, json }).toMatchObject({
      status: 3,
      json: { status: 'waiting', waitingFor: { kind: 'approval' } },
    });
    expect(stderr).toContain(`fieldwork approve ${json.runId}`);
    expect((await fieldwork(folder, ['tell', json.runId, 'Keep it nullable.'])).status).toBe(0);
    await fieldwork(folder, ['stop']);

    expect((await fieldwork(folder, ['status', json.runId])).stdout).toContain(GATE.reason);
    expect(await fieldwork(folder, ['answer', json.runId, 'yes'])).toMatchObject({ status: 2 });
    const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'user.name', GIT_CONFIG_VALUE_0: 'Ada' };
    expect(await fieldwork(folder, ['approve', json.runId, '--reason', 'Agreed.'], { env })).toMatchObject({
      status: 0,
    });

    const ended = await fieldworkJson(folder, ['status', json.runId, '--wait']);
    expect(ended.json).toMatchObject({ status: 'succeeded', approvals: [{ by: 'Ada', reason: 'Agreed.' }] });
    expect((await fieldwork(folder, ['approve', json.runId])).stderr).toContain('has ended');
  });

  it('collects missing inputs through answer, and publishes nothing after reject', async () => {
    const folder = makeWorkspace({ gates: [GATE] });
    writeFiles(folder, { 'request.json': JSON.stringify({ ...requestFor('depot'), fields: undefined }) });
    const asked = await fieldwork(folder, RUN);
    expect(asked).toMatchObject({ status: 3, stdout: expect.stringMatching(/fieldwork answer \S+ fields=VALUE/) });
    expect((await fieldwork(folder, ['answer', 'add', 'feilds=depot'])).stderr).toContain('answers nothing');
    expect((await fieldwork(folder, ['answer', 'add', 'fields={name: depot, type: text}'])).status).toBe(0);
    expect((await fieldwork(folder, ['status', 'add', '--wait'])).stdout).toContain('Waiting for approval');

    expect((await fieldwork(folder, ['reject', 'add', '--reason', 'Not now.'])).status).toBe(0);
    const ended = await fieldworkJson(folder, ['status', 'add', '--wait']);
    expect(ended).toMatchObject({ status: 1, json: { approvals: [{ approved: false, reason: 'Not now.' }] } });
    expect(branchesOf(folder)).toEqual(['main']);
  });

  it('asks for inputs and approvals at a terminal', () => {
    const folder = makeWorkspace({ gates: [GATE] });
    writeFiles(folder, { 'request.json': JSON.stringify({ ...requestFor('depot'), fields: undefined }) });
    const { status, shown } = atTerminal(folder, RUN, [
      ['Which fields', 'depot\r'],
      ['decide later', '\u001b[B\r'],
      ['Why?', 'Agreed.\r'],
    ]);
    expect(shown).toMatch(/succeeded, verified[\s\S]*approved by .*Agreed\./);
    expect(status).toBe(0);
  });

  it('leaves a run going on Ctrl-C, cancels it during a check, and resumes it', async () => {
    const { folder, held, release } = makeHeldWorkspace();
    const run = fieldwork(folder, RUN);
    await held();
    run.child.kill('SIGINT');
    expect(await run).toMatchObject({ status: 130, stderr: expect.stringMatching(/--wait[\s\S]*fieldwork cancel/) });
    expect(await fieldworkJson(folder, [...RUN, '--detach'])).toMatchObject({ status: 0, json: { status: 'running' } });

    expect((await fieldworkJson(folder, ['cancel', 'add'])).json.status).toBe('cancelled');
    expect(branchesOf(folder)).toEqual(['main']);
    release();
    expect(await fieldworkJson(folder, ['resume', 'add'])).toMatchObject({ status: 0, json: { verified: true } });
  });

  it('runs a batch, in which one failure stops no other', async () => {
    const folder = makeWorkspace();
    const requests = [{ ...requestFor('dock'), like: 'nowhere' }, requestFor('depot')];
    writeFiles(folder, { 'batch.json': JSON.stringify(requests) });
    const { status, json } = await fieldworkJson(folder, ['run', 'batch.json']);
    expect([status, ...json.map((result) => result.status)]).toEqual([1, 'failed', 'succeeded']);
    expect((await fieldwork(folder, ['run', 'batch.json'])).stdout).toMatch(/RUN +STATUS.*\n.*failed.*\n.*succeeded/);
    expect((await fieldwork(folder, ['status', 'add-d'])).stderr).toContain('begins several runs');
  });

  it('lists templates with no workspace, and writes one with init', async () => {
    const { json } = await fieldworkJson(scratch(), ['templates']);
    expect(json.find(({ name }) => name === 'field-onboarding').stages).toHaveLength(4);

    const folder = makeWorkspace();
    expect((await fieldwork(folder, ['init', 'warehouse', '--out', 'other.yaml', '--no-checks'])).status).toBe(0);
    expect((await fieldwork(folder, ['templates', '--workspace', 'other.yaml'])).stdout).toContain('schema → ');
  });
});
