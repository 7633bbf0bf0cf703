import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { surfaceOf } from '../releases/surface.mjs';
import { drive } from '../releases/workspace.mjs';
import { git, scratch } from '../support/repos.js';

const RELEASES = join(import.meta.dirname, '../releases');
const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

test('this version has been recorded', () => {
  expect(versions).toContain(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

describe.each(versions)('a workspace that %s left, in another folder', (version) => {
  const read = (name) => readFileSync(join(RELEASES, version, name), 'utf8');
  const runs = JSON.parse(read('runs.json'));
  const folder = scratch();
  let host;
  beforeAll(async () => {
    execFileSync('tar', ['-xzf', join(RELEASES, version, 'workspace.tar.gz'), '--no-same-owner', '-C', folder]);
    host = await drive(folder);
  });
  afterAll(() => host.stop());

  test('still has every export, workflow type, update, query, flag, key and JSON field', async () => {
    const handles = [host.temporal.workflow.getHandle(runs.gated.runId)];
    const now = await surfaceOf({ fieldwork: host.fieldwork, runId: runs.field.runId, handles });
    expect(
      read('surface.txt')
        .trim()
        .split('\n')
        .filter((line) => !now.includes(line)),
    ).toEqual([]);
  });

  test("shows each run's status and diff as they were", async () => {
    for (const { runId, status, diff } of Object.values(runs)) {
      expect([(await host.json('status', runId)).status, await host.fieldwork('diff', runId)]).toEqual([status, diff]);
    }
  });

  test.each([
    ['gated', ['approve', '--by', 'Ann'], 'buyer_email'],
    ['asking', ['answer', 'fields=gift_code'], 'gift_code'],
  ])('finishes the %s run', async (label, [verb, ...rest], field) => {
    const { runId, status } = runs[label];
    expect(status).toBe('waiting');

    await host.fieldwork(verb, runId, ...rest);

    const result = await host.json('status', runId, '--wait');
    expect(result).toMatchObject({ status: 'succeeded', verified: true });
    expect(git(join(folder, 'warehouse'), 'show', `${result.repos[2].branch}:tables/raw_orders.sql`)).toContain(field);
  });

  test('resumes an ended run from its checkpoint', async () => {
    const result = await host.json('resume', runs.field.runId);
    expect(result).toMatchObject({ status: 'succeeded', verified: true });
    expect(await host.fieldwork('diff', result.runId)).toBe(runs.field.diff);
  });

  // 0.1.0 could not revise, so its recording has no revised run to go on with.
  if (runs.revised) {
    test('puts back the edit that a revision dropped', async () => {
      const { runId, diff } = runs.revised;
      const page = 'warehouse/docs/orders.md';
      expect(diff).not.toContain(page);

      const result = await host.json('revise', runId, '--take', page);

      expect(result).toMatchObject({ status: 'succeeded', verified: true });
      expect(await host.fieldwork('diff', runId)).toContain(page);
    });
  } else {
    test('revises an ended run on its own branches', async () => {
      const { runId, diff } = runs.event;
      const [page] = /(?<=^\+\+\+ b\/)\S+\.md$/m.exec(diff);
      const before = await host.json('status', runId);

      const result = await host.json('revise', runId, '--drop', page);

      // The page was the warehouse's only edit.
      const [registry, warehouse] = before.repos;
      expect(result).toMatchObject({ status: before.status, repos: [{ branch: registry.branch }] });
      expect(git(join(folder, 'warehouse'), 'diff', warehouse.base, warehouse.branch)).toBe('');
      expect(await host.fieldwork('diff', runId)).not.toContain(page);
    });
  }
});
