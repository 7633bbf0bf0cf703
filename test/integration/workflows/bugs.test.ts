import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { addWorkerWith, changeBundle, RESHOWN } from '../../support/bundles.js';
import { agreeable } from '../../support/scripts.js';
import { editWorkspace, eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const BUGS = {
  run: changeBundle(['async function handleResult(run, returns = 0) {', '$& run.nothing.inTheRun;']),
  specialist: changeBundle(['handback.work = work;', '$& handback.nothing.inTheSpecialist;']),
};

test('a bug in a specialist or a run holds it and is named, and a mended worker goes on with no work lost', async () => {
  const file = makeVisits();
  editWorkspace(file, ({ repos }) => repos.shift());
  const service = await serve(file, { script: agreeable, worker: false });
  const runId = await service.start(ADD_CAMPAIGN);
  const causes = [];
  const ending = service.fieldwork.wait(runId, { onProgress: ({ outage }) => causes.push(outage?.cause) });

  for (const [code, cause] of [
    [BUGS.specialist, 'inTheSpecialist'],
    [BUGS.run, 'inTheRun'],
  ]) {
    const worker = await addWorkerWith(service, code);
    await eventually(() => causes.at(-1)?.includes(cause));
    expect(await service.fieldwork.status(runId)).toMatchObject({
      status: 'running',
      summary: expect.stringMatching(`Waiting for a mended worker .*${cause}`),
    });
    await worker.stop();
  }
  await addWorkerWith(service, RESHOWN['an added and a reworded show']);

  expect(await ending).toMatchObject({ status: 'succeeded', usage: { modelCalls: 2 } });
  expect(service.requests.map(({ specialist }) => specialist)).toEqual(['population', 'review']);
  // What this version records is as free of what was shown as a release's history is.
  const history = await service.fieldwork.temporal.workflow.getHandle(runId).fetchHistory();
  for (const code of Object.values(RESHOWN))
    await Worker.runReplayHistory({ workflowBundle: { code } }, history, runId);
});
