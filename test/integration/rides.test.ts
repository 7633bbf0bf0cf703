import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Result } from '../../contracts/result.js';
import { copyExample } from '../../examples/copy.mjs';
import { git, scratch } from '../support/repos.js';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const CHOOSES_A_SERVICE = /^(FIELDWORK_MODEL|OPENAI_|TEMPORAL_)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !CHOOSES_A_SERVICE.test(name)));
const folder = dirname(copyExample('rides', scratch()));

const fieldwork = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

describe('a plain field on the rides example, with no model', () => {
  let run: { status: number; stdout: string; stderr: string };
  let result: Result;

  const branchOf = (repo) => result.repos.find(({ name }) => name === repo).branch;
  const changedIn = (repo) => git(join(folder, repo), 'diff', '--name-status', 'main', branchOf(repo)).split('\n');
  const published = (repo, path) => git(join(folder, repo), 'show', `${branchOf(repo)}:${path}`);

  // Set-up installs buf and dbt first, which takes minutes on a busy machine.
  beforeAll(async () => {
    run = await fieldwork('run', 'requests/referral-code.yaml', '--yes', '--json');
    if (!run.stdout) throw new Error(run.stderr);
    result = JSON.parse(run.stdout);
  }, 1_200_000);
  afterAll(() => fieldwork('stop'));

  test('succeeds, checked by buf, tsc, node and dbt, and is unverified for want of CI', () => {
    expect(result, run.stderr).toMatchObject({ status: 'succeeded', verified: false, usage: { modelCalls: 0 } });
    expect(run.status).toBe(0);
    expect(result.checks.map(({ repo, name, outcome }) => `${repo} ${name} ${outcome}`).sort()).toEqual([
      'analytics ci:ci / staging* not-run',
      'analytics ci:ci / staging* not-run',
      'analytics dbt passed',
      'analytics dbt passed',
      'producer test passed',
      'producer typecheck passed',
      'protos breaking passed',
      'protos lint passed',
    ]);
  });

  test('finds the sample in the mart', () => {
    expect(result.proof).toBe('passed');
  });

  test('skips the reserved number, generates the package, and leaves the other message alone', () => {
    expect(published('protos', 'proto/rides/v1/trip.proto')).toContain('optional string referral_code = 8;');
    expect(changedIn('protos')).toEqual([
      'M\tgen/rides/v1/trip_pb.d.ts',
      'M\tgen/rides/v1/trip_pb.js',
      'M\tproto/rides/v1/trip.proto',
    ]);
  });

  test("fills the field in the producer's own spelling", () => {
    expect(published('producer', 'src/trips.ts')).toContain('referralCode: trip.referralCode,');
  });

  test('adds a migration and edits none', () => {
    const migration = 'migrations/V3__add_referral_code.sql';
    expect(changedIn('analytics').filter((line) => line.includes('migrations/'))).toEqual([`A\t${migration}`]);
    expect(published('analytics', migration)).toBe('alter table raw.trips add column referral_code varchar;');
  });

  test('documents the column of the mart', () => {
    expect(published('analytics', 'models/marts/schema.yml')).toContain(
      '- name: referral_code\n        description: The code of the rider who invited this one.',
    );
  });

  test('says that the incremental model needs a full refresh', () => {
    expect(result.rollout.filter(({ kind }) => kind === 'refresh')).toMatchObject([
      { repo: 'analytics', path: 'models/marts/fct_trips.sql', command: expect.stringContaining('--full-refresh') },
    ]);
  });

  test("leaves the user's checkouts as they were", () => {
    for (const repo of ['protos', 'producer', 'analytics']) {
      expect(git(join(folder, repo), 'status', '--short', '--branch', '--ignored')).toBe('## main');
    }
  });
});
