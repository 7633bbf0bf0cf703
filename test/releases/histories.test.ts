import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { BUNDLE, changeBundle, RESHOWN } from '../support/bundles.js';

// The SDK would log every mismatch that the last test provokes.
Runtime.install({
  logger: new DefaultLogger('ERROR'),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

const files = readdirSync(import.meta.dirname, { recursive: true }).filter((path) => /histories\/.*\.json$/.test(path));
const histories = files.map((path) => {
  const { workflowId, history } = JSON.parse(readFileSync(join(import.meta.dirname, path), 'utf8'));
  return { workflowId, history: historyFromJSON(history) };
});

async function replayAll(code) {
  const failures = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: { code } }, histories)) {
    if (error) failures.push(`${workflowId}: ${error.message}`);
  }
  return failures;
}

test("every release's histories replay, those of waiting runs among them", async () => {
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect(types).toEqual(
    expect.arrayContaining([
      'fieldOnboarding',
      'eventOnboarding',
      'pipelineMigration',
      'specialist',
      'batch',
      'followPullRequests',
    ]),
  );
  expect(await replayAll(BUNDLE)).toEqual([]);
});

test.each(Object.keys(RESHOWN))('they replay with %s', async (change) => {
  expect(await replayAll(RESHOWN[change])).toEqual([]);
});

test('a workflow that takes another step does not replay them', async () => {
  const changed = changeBundle([').lookForTarget)', ').search)']);
  expect(await replayAll(changed)).toContainEqual(expect.stringContaining('lookForTarget'));
});
