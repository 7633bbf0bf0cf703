import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { WORKFLOW_BUNDLE } from '../../worker/bundle.js';

// The SDK would log every mismatch that the second test provokes.
Runtime.install({
  logger: new DefaultLogger('ERROR'),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

const files = readdirSync(import.meta.dirname, { recursive: true }).filter((path) => /histories\/.*\.json$/.test(path));
const histories = files.map((path) => {
  const { workflowId, history } = JSON.parse(readFileSync(join(import.meta.dirname, path), 'utf8'));
  return { workflowId, history: historyFromJSON(history) };
});

async function failuresOf(code) {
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
  expect(await failuresOf(readFileSync(WORKFLOW_BUNDLE, 'utf8'))).toEqual([]);
});

test('a workflow that takes another step does not replay them', async () => {
  const changed = readFileSync(WORKFLOW_BUNDLE, 'utf8').replace(').lookForTarget)', ').search)');
  expect(await failuresOf(changed)).toContainEqual(expect.stringContaining('lookForTarget'));
});
